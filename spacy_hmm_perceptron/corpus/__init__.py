"""Files to sentences to Docs, and back. Errors carry file and line."""
