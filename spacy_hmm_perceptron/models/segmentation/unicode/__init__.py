"""Characters, graphemes and spans of text."""
