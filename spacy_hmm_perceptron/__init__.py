"""Averaged-perceptron and HMM taggers for spaCy."""

lazy from .models.alignment.aligner import align_words
lazy from .pipeline.word_lists import tag_words

__all__ = ["align_words", "tag_words"]
