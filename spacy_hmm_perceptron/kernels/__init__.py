"""Numba options, and data structures for compiled code."""
