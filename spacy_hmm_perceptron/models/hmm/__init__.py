"""The hidden Markov model tagger."""
