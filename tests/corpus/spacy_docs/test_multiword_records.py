"""A Doc's multiword tokens, after other components have changed the Doc."""

import io

import pytest
import spacy

from spacy_hmm_perceptron.corpus.writing import write_conllu


@pytest.fixture(scope="module")
def nlp(full_model):
    return spacy.load(full_model)


def list_conllu_rows(doc):
    file = io.StringIO()
    write_conllu([doc], file)
    return [line.split("\t") for line in file.getvalue().split("\n") if line[:1].isdigit()]


@pytest.mark.parametrize(
    ("text", "start", "stop", "expected"),
    [
        ("We didn't go.", 0, 2, ["We did", "n't", "go", "."]),
        ("We didn't go.", 1, 3, ["We", "didn't", "go", "."]),
        ("We didn't go.", 2, 4, ["We", "did", "n't go", "."]),
        ("Elle parle du thé.", 2, 4, ["Elle", "parle", "du thé", "."]),
    ],
)
def test_a_record_whose_tokens_were_merged_is_ignored(nlp, text, start, stop, expected):
    doc = nlp(text)
    assert any("-" in row[0] for row in list_conllu_rows(doc))
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:stop])
    assert [row[1] for row in list_conllu_rows(doc)] == expected
    assert [word.text for token in nlp(doc) for word in token._.words] == expected


def test_a_record_whose_token_was_split_is_ignored(nlp):
    doc = nlp("Elle parle du thé.")
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[2], ["d", "u"], heads=[doc[3], doc[3]])
    assert [row[1] for row in list_conllu_rows(doc)] == ["Elle", "parle", "d", "u", "thé", "."]


def test_a_value_set_on_the_token_is_its_main_words(nlp):
    doc = nlp("Elle parle du thé.")
    doc[2].pos_, doc[2].lemma_ = "X", "changed"
    expected = [["de", "changed", "X"], ["le", "le", "DET"]]
    assert [[word.text, word.lemma_, word.pos_] for word in doc[2]._.words] == expected
    assert [row[1:4] for row in list_conllu_rows(doc)[3:5]] == expected
