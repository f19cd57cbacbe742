"""The syntactic words of multiword tokens."""
