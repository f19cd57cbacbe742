"""Compiling kernels ahead of their use, in several processes."""
