"""The formats that have a row, or an item, for each word."""
