"""The known words."""
