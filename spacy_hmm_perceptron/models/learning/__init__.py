"""The averaged perceptron, for any features and labels."""
