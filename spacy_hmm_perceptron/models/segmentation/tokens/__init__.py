"""Tokens, and the boundaries between them."""
