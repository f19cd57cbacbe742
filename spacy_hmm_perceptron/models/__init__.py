"""Strings and arrays in, arrays out. Nothing here imports spaCy."""
