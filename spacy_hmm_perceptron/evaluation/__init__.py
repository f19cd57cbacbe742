"""Scoring a tagger, analysing its errors, and reporting them."""
