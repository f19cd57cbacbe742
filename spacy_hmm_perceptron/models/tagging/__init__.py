"""What the two taggers share."""
