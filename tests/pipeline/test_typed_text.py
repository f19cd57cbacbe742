"""Text as people type it: other Unicode forms, typographic marks and letter case."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from .helpers import (
    DEV,
    FACTORIES,
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    make_examples,
    read_sample_examples,
)

SPELLINGS = {
    "plain": "l'été/NOUN fini/VERB là-bas/ADV",
    "typed": "l’e\u0301te\u0301/NOUN ﬁ\u00adni/VERB la\u0300\u2011bas\u200b/ADV",
}


def tag_words(nlp, words):
    return get_pos_tags(nlp(Doc(nlp.vocab, words)))


@pytest.mark.parametrize("training", SPELLINGS)
@pytest.mark.parametrize("text", SPELLINGS)
def test_either_spelling_is_known_whichever_was_trained_on(factory, training, text):
    nlp, tagger = create_pipeline(factory)
    nlp.initialize(lambda: make_examples(nlp, SPELLINGS[training]))
    words = [item.split("/")[0] for item in SPELLINGS[text].split()]
    doc = nlp(Doc(nlp.vocab, words))
    assert [token.text for token in doc] == words
    assert get_pos_tags(doc) == ["NOUN", "VERB", "ADV"]
    assert tagger.training_tag_counts(words).tolist() == [1, 1, 1]


@pytest.mark.parametrize("factory", FACTORIES)
def test_canonically_equivalent_texts_get_equal_tags_and_marginals(factory):
    nlp, tagger = load_trained_pipeline(factory)
    characters = st.sampled_from("aAeÉé\u0301\u0323\u0327ệÅΩ한.") | st.characters(categories="LMP")

    @given(st.lists(st.text(characters, min_size=1, max_size=6), min_size=1, max_size=6))
    def check_equivalence(words):
        docs = [
            nlp(Doc(nlp.vocab, [unicodedata.normalize(form, word) for word in words]))
            for form in ("NFC", "NFD")
        ]
        assert get_pos_tags(docs[0]) == get_pos_tags(docs[1]) == tag_words(nlp, words)
        assert (tagger.marginals(docs[0]) == tagger.marginals(docs[1])).all()

    check_equivalence()


@pytest.mark.parametrize("change_case", [str.upper, str.capitalize, str.lower])
def test_changing_the_case_of_every_word_costs_little(factory, change_case):
    nlp, _ = load_trained_pipeline(factory)
    references = [example.reference for example in read_sample_examples(nlp, DEV)]

    def compute_accuracy(convert_word):
        tags = [*tag_words(nlp, [convert_word(token.text) for token in doc]) for doc in references]
        gold = [*get_pos_tags(doc) for doc in references]
        return sum(map(str.__eq__, tags, gold, strict=True)) / len(gold)

    assert compute_accuracy(change_case) > compute_accuracy(str) - 0.04


def test_capitals_in_ordinary_text_keep_their_meaning(factory):
    nlp, _ = create_pipeline(factory)
    sentences = ["They/PRON met/VERB us/PRON"] * 9 + ["They/PRON met/VERB US/PROPN"] * 2
    nlp.initialize(lambda: make_examples(nlp, *sentences))
    assert tag_words(nlp, ["They", "met", "US"])[2] == "PROPN"
    assert tag_words(nlp, ["THEY", "MET", "US"])[2] == "PRON"


def test_a_user_lexicon_applies_to_typed_variants(factory):
    nlp, tagger = load_trained_pipeline(factory)
    tagger.add_lexicon({"cafe\u0301’s": ["INTJ"]})
    assert tag_words(nlp, ["The", "café's", "open"])[1] == "INTJ"
    assert tag_words(nlp, ["THE", "CAFÉ'S", "OPEN"])[1] == "INTJ"
    assert tag_words(nlp, ["The", "Café's", "doors", "opened"])[1] != "INTJ"


def test_word_classes_apply_to_typed_variants(factory, tmp_path):
    nlp, tagger = create_pipeline(factory)
    pairs = [
        (f"{first}{second}", "AB"[(ord(first) + ord(second)) % 2])
        for first in "abcdefghij"
        for second in "klmnopqrstuvwx"
    ]
    entries = [*pairs, ("e\u0301", "A"), ("ô", "B")]
    (path := tmp_path / "classes").write_text(
        "".join(f"{w}\t{ord(t)}\n" for w, t in entries), "utf-8"
    )
    tags = {"A": "NOUN", "B": "VERB"}
    examples = make_examples(nlp, *(f"{word}/{tags[tag]}" for word, tag in pairs))
    tagger.initialize(lambda: examples, word_classes=path)
    assert tag_words(nlp, ["é"]) + tag_words(nlp, ["o\u0302"]) == ["NOUN", "VERB"]


def test_a_flag_sequence_is_tagged_like_the_flag(factory):
    nlp, _ = load_trained_pipeline(factory)
    flag, words = "\U0001f3f4", ["We", "won", "the", "match"]
    sequence = flag + "\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    assert tag_words(nlp, [*words, sequence, "!"]) == tag_words(nlp, [*words, flag, "!"])
