"""Inducing word classes from untagged text."""
