"""`tag` on arrays, and on Docs where the pipeline has other components."""

import io
import json

import pytest
import spacy
from spacy.language import Language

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
