"""Batches to UTF-8."""
