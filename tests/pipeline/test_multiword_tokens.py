"""The taggers on tokens that expand into several words."""

import pytest
from spacy.tokens import Doc

from spacy_hmm_perceptron.corpus.spacy_docs.multiword_records import (
    MultiwordRecord,
    Word,
    set_multiword,
)

from .helpers import create_pipeline, get_pos_tags, make_examples


@pytest.fixture
def nlp(factory):
    nlp, _ = create_pipeline(factory, confidence=True)
    sentences = ["Il/PRON parle/VERB de/ADP le/DET thé/NOUN", "Il/PRON le/PRON boit/VERB"]
    nlp.initialize(lambda: make_examples(nlp, *sentences * 3))
    return nlp


def make_doc(nlp):
    doc = Doc(nlp.vocab, ["Il", "parle", "du", "thé"])
    set_multiword(doc, doc[2].idx, MultiwordRecord(2, 1, 0, [Word("de"), Word("le")]))
    return doc


def test_words_are_tagged_and_the_token_takes_its_main_word(nlp):
    for doc in nlp.pipe([make_doc(nlp), make_doc(nlp)]):
        assert get_pos_tags(doc) == ["PRON", "VERB", "ADP", "NOUN"]
        assert [(word.text, word.pos_) for word in doc[2]._.words] == [("de", "ADP"), ("le", "DET")]
        assert doc[3]._.words == (Word("thé", "NOUN"),)


def test_marginals_are_those_of_the_main_word(nlp):
    tagger, doc = nlp.pipeline[0][1], nlp(make_doc(nlp))
    expected = tagger.marginals(nlp.make_doc("Il parle de le thé"))[[0, 1, 2, 4]]
    assert tagger.marginals(doc) == pytest.approx(expected)
    assert tagger.marginals(doc[2:]) == pytest.approx(expected[2:])
    assert [token._.tag_confidence for token in doc] == pytest.approx(expected.max(axis=1))


def test_a_preset_on_the_token_applies_to_its_main_word(nlp):
    doc = make_doc(nlp)
    doc[2].pos_ = "VERB"
    assert nlp(doc)[2]._.words[0].pos_ == doc[2].pos_ == "VERB"
