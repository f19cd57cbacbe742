"""Sentences and batches in memory. Knows neither spaCy nor files."""
