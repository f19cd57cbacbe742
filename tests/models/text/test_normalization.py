import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.models.text.normalization import normalize_word, normalize_words

TEXT = st.text(st.characters(max_codepoint=0x2100) | st.sampled_from("e\u0301\u00ad\u200d ﬁ"))


@pytest.mark.parametrize(
    "typed, expected",
    [
        ("e\u0301te\u0301", "été"),
        ("n’t", "n't"),
        ("aujourd’ hui", "aujourd'hui"),
        ("quelqu ' un", "quelqu'un"),
        ("“", '"'),
        ("well\u2011known", "well-known"),
        ("ﬁnd", "find"),
        ("Ｔｏｋｙｏ２", "Tokyo2"),
        ("re\u00adport\u200b", "report"),
        ("e\u00ad\u0301", "é"),
        ("Auf\u200clage", "Auflage"),
        ("học\r\nsinh", "học sinh"),
    ],
)
def test_typed_variants_get_the_plain_spelling(typed, expected):
    assert normalize_word(typed) == expected


@pytest.mark.parametrize("word", ["می\u200cروم", "👩\u200d👧", "m²", "™", "US", "\u200b", "\n\n"])
def test_meaningful_characters_are_kept(word):
    assert normalize_word(word) == word


@given(TEXT.filter(lambda word: any(map(str.isalnum, word))))
def test_canonically_equivalent_words_normalize_alike(word):
    assert normalize_word(unicodedata.normalize("NFD", word)) == normalize_word(word)


@given(st.lists(TEXT))
def test_a_batch_normalizes_as_its_words_do(words):
    assert list(normalize_words(words)) == list(map(normalize_word, words))
