"""The `align` and `project-tags` commands."""
