"""The perceptron tagger."""
