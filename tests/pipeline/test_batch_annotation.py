"""`tag` on arrays, and on Docs where the pipeline has other components."""

import io
import json
import random

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_hmm_perceptron.corpus.writing import write_conllu

from ..corpus.helpers import conllu, write_file
from ..helpers import add_component, run_cli
from .helpers import read_sample_examples

TEXT = "They book the room. We didn't go today. Elle parle du thé."


@Language.component("merge_word_pairs")
def merge_word_pairs(doc):
    with doc.retokenize() as retokenizer:
        for token in doc:
            if token.text in ("did", "du"):
                retokenizer.merge(doc[token.i : token.i + 2])
    return doc


def add_rule(nlp, **options):
    ruler = nlp.add_pipe("attribute_ruler", **options)
    ruler.add([[{"ORTH": "book"}], [{"ORTH": "du"}]], {"POS": "NOUN"})


CHANGES = {
    "rule_before": lambda nlp: add_rule(nlp, first=True),
    "rule_after": add_rule,
    "retokenizer_before": lambda nlp: nlp.add_pipe("merge_word_pairs", first=True),
    "retokenizer_after": lambda nlp: nlp.add_pipe("merge_word_pairs"),
}


@pytest.fixture(params=CHANGES)
def nlp(request, full_model, tmp_path):
    """A pipeline with one more component, which is also saved in `tmp_path`."""
    nlp = spacy.load(full_model, config={"components.perceptron_tagger.confidence": True})
    CHANGES[request.param](nlp)
    nlp.to_disk(tmp_path)
    return nlp


def list_rows(text):
    return [line.split("\t") for line in text.split("\n") if line[:1].isdigit()]


def test_tag_writes_what_the_doc_has(nlp, tmp_path):
    doc, file = nlp(TEXT), io.StringIO()
    write_conllu([doc], file)
    rows = list_rows(run_cli("tag", tmp_path, stdin=TEXT).stdout)
    assert rows == list_rows(file.getvalue())
    expected = [[word.text, word.pos_] for token in doc for word in token._.words]
    assert [[row[1], row[3]] for row in rows if row[0].isdigit()] == expected
    assert "".join(row[1] for row in rows).count("thé") == 1


def test_confidence_comes_from_the_pass_that_wrote_the_tag(nlp, tmp_path):
    text = "They book the room."
    output = run_cli("tag", tmp_path, "--confidence", "--output-format", "jsonl", stdin=text)
    expected = [token._.tag_confidence for token in nlp(text)]
    assert json.loads(output.stdout)["confidence"] == pytest.approx(expected, abs=6e-4)


def test_the_confidences_of_two_taggers_multiply_in_docs_too(full_model, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("perceptron_tagger")
    nlp.add_pipe("hmm_tagger", config={"attrs": ["tag"]})
    nlp.initialize(lambda: read_sample_examples(nlp))
    nlp.to_disk(tmp_path / "arrays")
    add_component(tmp_path / "arrays", tmp_path / "docs", "attribute_ruler")
    arrays, docs = (
        run_cli("tag", tmp_path / name, "--confidence", "--format", "lines", stdin=TEXT).stdout
        for name in ("arrays", "docs")
    )
    assert arrays == docs


def test_keep_tags_keeps_an_xpos_that_equals_its_upos(full_model):
    output = run_cli("tag", full_model, "--keep-tags", stdin=conllu("1 Dogs _ NOUN NOUN")).stdout
    assert output.split("\t")[3:5] == ["NOUN", "NOUN"]


@pytest.mark.parametrize("name", ["a.tsv", "a.vrt"])
def test_keep_tags_predicts_the_xpos_of_a_table_with_only_ud_tags(full_model, tmp_path, name):
    path = write_file(tmp_path, "The\tDET\ntrain\tNOUN\n", name)
    rows = list_rows(run_cli("tag", full_model, path, "--keep-tags").stdout)
    assert [row[3:5] for row in rows] == [["DET", "DT"], ["NOUN", "NN"]]


@pytest.mark.parametrize("name", ["a.tsv", "a.vrt"])
def test_a_table_with_only_ud_tags_gives_no_xpos(model, tmp_path, name):
    path = write_file(tmp_path, "The\tDET\ntrain\tNOUN\n", name)
    rows = list_rows(run_cli("tag", model, path, "--keep-tags").stdout)
    assert [row[3:5] for row in rows] == [["DET", "_"], ["NOUN", "_"]]


@Language.component("retokenize_randomly")
def retokenize_randomly(doc):
    """Three rounds of merges and splits, which depend only on the text."""
    rng = random.Random(doc.text)
    for _ in range(3):
        with doc.retokenize() as retokenizer:
            for index in range(rng.randrange(3), len(doc) - 2, 3):
                token, cut = doc[index], rng.randrange(len(doc[index]))
                if rng.random() < 0.5:
                    retokenizer.merge(doc[index : index + rng.choice((2, 3))])
                elif cut and " " not in token.text:
                    parts = [token.text[:cut], token.text[cut:]]
                    retokenizer.split(token, parts, heads=[(token, 0), (token, 1)])
    return doc


def join_written_tokens(conllu_text):
    """The forms of the ranges and of the words outside them, without spaces."""
    forms, range_stop = [], 0
    for word_id, form, *_ in list_rows(conllu_text):
        first, _, last = word_id.partition("-")
        if int(first) > range_stop:
            forms.append(form)
        range_stop = int(last) if last else range_stop * (int(first) < range_stop)
    return "".join(forms).replace(" ", "")


@pytest.mark.parametrize("position", [{"first": True}, {"last": True}])
def test_every_character_survives_random_merges_and_splits(full_model, tmp_path, position):
    nlp, rng = spacy.load(full_model), random.Random(0)
    nlp.add_pipe("retokenize_randomly", **position)
    nlp.to_disk(tmp_path)
    words = ["du", "didn't", "du", "can't", "thé", "Elle", "parle", "room.", "We"]
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 15))) for _ in range(150)]
    docs = list(nlp.pipe(texts))
    stored = DocBin().from_bytes(DocBin(docs=docs, store_user_data=True).to_bytes())
    stored.store_user_data = True
    docs += stored.get_docs(nlp.vocab)
    with nlp.select_pipes(disable="retokenize_randomly"):
        docs += nlp.pipe(doc.copy() for doc in docs[: len(texts)])
    for doc, text in zip(docs, texts * 3, strict=True):
        for token in doc:
            forms = [word.text for word in token._.words]
            assert forms == [token.text] or (token.text, forms) == ("du", ["de", "le"])
        write_conllu([doc], file := io.StringIO())
        assert join_written_tokens(file.getvalue()) == text.replace(" ", "")
    assert sum(len(token._.words) > 1 for doc in docs for token in doc) > 30
    output = run_cli("tag", tmp_path, stdin="\n\n".join(texts)).stdout
    assert join_written_tokens(output) == "".join(texts).replace(" ", "")
