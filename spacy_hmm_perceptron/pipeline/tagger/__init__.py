"""The tagger components."""
