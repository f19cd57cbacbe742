"""Text without annotation."""
