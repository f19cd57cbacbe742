import pytest
import spacy
from spacy.tokens import Doc

from spacy_hmm_perceptron.pipeline.tokenization.sentencizer import set_sentence_starts


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Lee left.", "He came back!!!", "why?"],
        ["he left.", "we stayed.", "It rained."],
        ["He said so.", '"Go home."', "(We went.)", "Fine"],
        ['"Why?" she asked.', "Wait... what is 3.5?"],
        ["« Oui ! »", "« Non. »"],
        ["„Ja.“", "»Nein.«", "Gut."],
        ["no punctuation at all"],
        ["We saw approx. ten cases, as fig. 3 shows."],
        ["Lee et al. met at the temp. office.", "3 of them left."],
        ["we saw approx. ten.", "they saw two."],
    ],
)
def test_sentences_are_split_alike_in_any_batch(nlp, sentences):
    docs = [nlp(""), nlp(" ".join(sentences)), nlp("So."), nlp("\n".join(sentences)), nlp("")]
    set_sentence_starts(docs)
    for doc in docs[1::2]:
        assert [sentence.text.strip() for sentence in doc.sents] == sentences


def test_sentences_are_split_without_spaces(nlp):
    text = "他走了。“好。”你呢？"
    doc = Doc(nlp.vocab, words=list(text), spaces=[False] * len(text))
    set_sentence_starts([doc])
    assert [sentence.text for sentence in doc.sents] == ["他走了。", "“好。”", "你呢？"]
