"""All conversion between Docs and corpus data."""
