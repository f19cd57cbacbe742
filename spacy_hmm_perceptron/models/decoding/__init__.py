"""Inference over lattices of any states."""
