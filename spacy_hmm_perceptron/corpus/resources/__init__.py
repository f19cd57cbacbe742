"""Dictionaries, word classes and parallel text."""
