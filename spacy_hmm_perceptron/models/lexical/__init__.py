"""Everything that depends on one word type."""
