"""Raw text to tokens, sentence starts and the words of multiword tokens."""
