"""What holds for any text, whatever the tokenizer has learned."""

import textwrap
import unicodedata
from itertools import accumulate

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.kernels.string_table import StringTable
from spacy_hmm_perceptron.models.segmentation import scanner
from spacy_hmm_perceptron.models.segmentation.unicode.spans import MAX_CHUNK_BYTES
from spacy_hmm_perceptron.pipeline.tokenization import doc_builder

from .helpers import (
    get_sentence_texts,
    get_token_texts,
    get_word_texts,
    load_pipeline,
    tokenize_texts,
)

FRAGMENTS = [
    *(" ", " ", " ", "\n", "\r\n", "\t", "\u00a0", "\u00ad", "\u200d", "\u0301", "\x00", "."),
    *("!", '"', "'", "’", "(", ")", "-", "@", "du", "AU", "des", "don't", "The", "été", "1", "000"),
    *(
        "học",
        "sinh",
        "北京",
        "我",
        "。",
        "🇫🇷",
        "👩",
        "क्",
        "ष",
        "한",
        "ﬁ",
        "www.",
        "http://",
        ".com",
    ),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.characters(codec="utf-8"), max_size=40).map(
    "".join
)


@pytest.fixture(scope="module", params=["en", "fr", "zh", "vi"])
def nlp(request):
    return load_pipeline(request.param)


@pytest.fixture(scope="module")
def english():
    return load_pipeline("en")


@given(TEXTS)
def test_any_string_round_trips(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert all(token.is_space or token.text == token.text.strip() for token in doc)
    assert all(token.is_sent_start is not None for token in doc)


@given(st.lists(TEXTS, max_size=5))
def test_docs_and_arrays_agree_in_any_batch(nlp, texts):
    rows = tokenize_texts(nlp.tokenizer, texts)
    strings = StringTable()
    assert rows == [*tokenize_texts(nlp.tokenizer, [text], strings) for text in texts]
    docs = list(nlp.tokenizer.pipe(texts))
    assert [row[0] for row in rows] == [*get_word_texts(doc) for doc in docs]
    sentences = [*doc.sents for doc in docs if doc.text.strip()]
    first_words = [0, *accumulate(len(get_word_texts(sentence)) for sentence in sentences)]
    assert [index for index, row in enumerate(rows) if row[1]] == first_words[:-1]


@given(TEXTS)
def test_grapheme_clusters_stay_whole(nlp, text):
    inner_offsets = {
        *range(cluster.start + 1, cluster.end)
        for cluster in unicodedata.iter_graphemes(text)
        if not any(map(str.isspace, str(cluster)))
    }
    assert inner_offsets.isdisjoint(token.idx for token in nlp(text))


@given(TEXTS)
def test_canonically_equivalent_texts_are_split_alike(nlp, text):
    composed, decomposed = (nlp(unicodedata.normalize(form, text)) for form in ("NFC", "NFD"))
    assert [(token.text, token.is_sent_start) for token in composed] == [
        (unicodedata.normalize("NFC", token.text), token.is_sent_start) for token in decomposed
    ]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("'", "’").replace("-", "\u2011"),
        lambda text: text.replace("u", "\u00adu").replace("m", "m\u200b"),
        lambda text: text.replace("fi", "ﬁ"),
        str.upper,
    ],
    ids=["NFD", "typographic", "invisible", "ligature", "capitals"],
)
def test_typed_variants_are_split_like_clean_text(retype):
    nlp = load_pipeline("fr")
    text = "L'homme parle du marché à la fin de l'été. Que dit-il?"
    clean, typed = nlp(text), nlp(retype(text))
    assert [token.text for token in typed] == [retype(token.text) for token in clean]
    assert len(get_word_texts(typed)) == len(clean) + 1
    assert [token.is_sent_start for token in typed] == [token.is_sent_start for token in clean]


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/a-b/c_(d)?e=1&f=2#g",
        "www.exemple.fr/l'été",
        "example.com/a.html",
        "first.last+tag@mail.example.co.uk",
        "https://example.org/wiki/北京",
    ],
)
def test_urls_and_addresses_stay_whole(nlp, address):
    assert get_token_texts(nlp(f"({address})")) == ["(", address, ")"]
    assert get_token_texts(nlp(f"{address}.")) == [address, "."]


def test_a_url_ends_where_chinese_text_resumes():
    doc = load_pipeline("zh")("我们喜欢http://example.org/a老师。")
    assert get_token_texts(doc) == ["我们", "喜欢", "http://example.org/a", "老师", "。"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["We saw approx. ten cases, as fig. 3 shows."],
        ["Lee et al. met Dr. Smith.", "They left."],
        ['"Why?" she asked.', '"Go home."', "(We went.)"],
        ["“Off with it!” the queen said.", "It was 3.5 km away."],
        ["It was great! 😀", "We left."],
        ["1. Open the door.", "2. Go in."],
    ],
)
def test_sentence_boundaries(english, sentences):
    assert get_sentence_texts(english(" ".join(sentences))) == sentences


def test_punctuation_of_plain_text_novels_is_split_off(english):
    doc = english("She was _very_ tired--so tired—and late...too late")
    assert (
        "|".join(get_token_texts(doc))
        == "She|was|_|very|_|tired|--|so|tired|—|and|late|...|too|late"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_only_a_blank_line_forces_a_sentence_start(english, newline):
    paragraph = "The old train left the station at noon. We saw approx. ten people on it."
    lines = ["A title", " ", *textwrap.wrap(paragraph, 12)]
    sentences = [
        " ".join(text.split()) for text in get_sentence_texts(english(newline.join(lines)))
    ]
    assert sentences == ["A title", *get_sentence_texts(english(paragraph))]
    assert len(sentences) == 3


def test_whitespace_tokens_are_those_of_spacy(english):
    doc = english("  a  b\n c \n")
    assert [token.text_with_ws for token in doc] == ["  ", "a ", " ", "b", "\n ", "c ", "\n"]


@pytest.mark.parametrize(
    "text",
    ["a" * 1_000_000, "!" * 100_000, "a.@:/" * 20_000, "e" + "\u0301" * 50_000, "学" * 50_000],
    ids=["letters", "marks", "url marks", "one cluster", "han"],
)
def test_a_line_without_spaces_is_split_into_bounded_tokens(nlp, text):
    doc = nlp.tokenizer(text)
    assert doc.text == text
    assert max(len(token.text.encode()) for token in doc) <= MAX_CHUNK_BYTES + 3


def test_windows_do_not_change_the_tokens_of_a_long_chunk():
    doc = load_pipeline("zh")("学生喜欢学习中文。" * 2000)
    assert get_token_texts(doc) == ["学生", "喜欢", "学习", "中文", "。"] * 2000


def test_results_survive_full_and_growing_caches(english, monkeypatch):
    text = " ".join(f"w{index}x, don't" for index in range(40_000))
    expected = get_token_texts(english.tokenizer(text))
    assert expected[-4:] == get_token_texts(load_pipeline("en")(text[-200:]))[-4:]
    monkeypatch.setattr(scanner, "MAX_CACHED_CHUNKS", 1000)
    monkeypatch.setattr(doc_builder, "_MAX_TYPE_COUNT", 1000)
    tokenizer = load_pipeline("en").tokenizer
    assert get_token_texts(tokenizer(text)) == expected
    assert tokenizer._doc_builder is None
    assert [row[0] for row in tokenize_texts(tokenizer, [text])] == expected


def test_offsets_outside_the_data_are_refused(english):
    with pytest.raises(ValueError, match=r"text_offsets must ascend within \[0, 2\]"):
        english.tokenizer.tokenize_bytes(np.zeros(2, np.uint8), np.array([0, 3]), StringTable())
