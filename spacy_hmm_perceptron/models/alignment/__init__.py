"""Word alignment of parallel text, and projection of tags along the links."""
