"""Normalization, case folding and hashing of strings."""
