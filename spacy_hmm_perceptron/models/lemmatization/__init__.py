"""Lemmas from a lexicon, and from edit scripts that a perceptron ranks."""
