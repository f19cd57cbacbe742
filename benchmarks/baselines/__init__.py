"""The other tools that we compare with."""
