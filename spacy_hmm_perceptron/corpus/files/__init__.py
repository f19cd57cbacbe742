"""Finding input files, and streaming their bytes."""
