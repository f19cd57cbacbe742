"""Averaged-perceptron and HMM taggers for spaCy."""

lazy from .models.alignment.aligner import align_words
lazy from .pipeline.joining import add_trained_components
lazy from .pipeline.word_lists import tag_words

__all__ = ["add_trained_components", "align_words", "tag_words"]
