"""The arrays that models take: tokens, sequences and labels."""
