"""The candidate lemmas of an unknown word, and the evidence for each."""
