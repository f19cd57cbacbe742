"""The registered tokenizers."""
