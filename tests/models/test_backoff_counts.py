import numpy as np
import pytest

from spacy_hmm_perceptron.models.lexical.backoff_counts import ContextIndex
from spacy_hmm_perceptron.models.lexical.characters import encode_characters
from spacy_hmm_perceptron.models.lexical.lexicon import WordLabelCounts
from spacy_hmm_perceptron.models.lexical.orthography import extract_orthographic_attributes


@pytest.mark.parametrize("length", [1, 8, 30])
@pytest.mark.parametrize("word_count", [1, 2, 23, 46, 186])
def test_words_that_share_no_contexts_leave_an_empty_slot(word_count, length):
    """A search for an unknown context would never end in a full table."""
    words = [chr(0x4E00 + index) * length for index in range(word_count)]
    ids = np.arange(word_count)
    lex_attrs, _ = extract_orthographic_attributes(encode_characters(words, True), ids < 0)
    entries = WordLabelCounts(ids, np.zeros_like(ids), np.ones_like(ids))
    counts = ContextIndex(lex_attrs, entries, np.zeros(1, np.uint16)).count_labels(entries.counts)
    # Each word has its form, lower case and affixes. All share their orthographic class.
    expected = word_count * (2 + 2 * min(length, 8)) + 1
    assert np.count_nonzero(counts.hash_table[:, 1]) == expected < len(counts.hash_table)
