import numpy as np
import pytest

from spacy_hmm_perceptron.models.lexical import columns
from spacy_hmm_perceptron.models.lexical.characters import encode_characters
from spacy_hmm_perceptron.models.lexical.orthography import extract_orthographic_attributes


def extract_attributes(*words, is_caseless=False):
    mask = np.full(len(words), is_caseless)
    return extract_orthographic_attributes(encode_characters(words, True), mask)[0]


@pytest.mark.parametrize(
    "word, shape, orthographic_class",
    [
        ("McCain-08", "XxXx-d", columns.NUMERIC),
        ("Éva", "Xx", columns.CAPITALIZED),
        ("किताब", "x", columns.LOWERCASE),
        ("می\u200cروم", "x", columns.LOWERCASE),
        ("?!", "?!", columns.SYMBOLIC),
        ("\U0001f3f4\U000e0067\U000e0062\U000e007f", "~", columns.SYMBOLIC),
    ],
)
def test_shape_and_orthographic_class(word, shape, orthographic_class):
    (row,) = extract_attributes(word)
    assert int(row[columns.SHAPE]).to_bytes(len(shape)).decode() == shape
    assert row[columns.ORTHOGRAPHIC_CLASS] == orthographic_class


def test_affixes_and_segments_hash_like_the_words_that_they_equal():
    compound, first, last = extract_attributes("Book-shelf", "book", "shelf")
    assert compound[columns.PREFIX + 3] == compound[columns.FIRST_SEGMENT] == first[columns.LOWER]
    assert compound[columns.SUFFIX + 4] == compound[columns.LAST_SEGMENT] == last[columns.LOWER]
    assert not first[columns.SUFFIX + 4]


def test_digits_differ_only_in_the_word_attribute():
    first, second = extract_attributes("1984", "2027")
    assert np.flatnonzero(first != second).tolist() == [columns.WORD]


def test_caseless_variants_have_equal_attributes():
    upper, title, lower = extract_attributes("DOGS", "Dogs", "dogs", is_caseless=True)
    assert upper.tolist() == title.tolist() == lower.tolist()
    assert upper[columns.ORTHOGRAPHIC_CLASS] == columns.CASELESS
