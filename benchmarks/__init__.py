"""Measurements of our taggers and their peers. Run them from the root of the checkout."""
