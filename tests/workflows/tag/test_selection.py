import json

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc

from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.pipeline.batch_annotation import BatchAnnotator
from spacy_hmm_perceptron.workflows.tag.selection import (
    LeastConfidentSelector,
    Uncertainties,
    compute_scores,
)

from ...corpus.helpers import conllu, write_file
from ...helpers import TEST, run_cli


def select_least_confident(sentences, count):
    confidences = np.array([*sentence.confidences for sentence in sentences])
    offsets = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
    keys = [tuple(sentence.words) for sentence in sentences]
    selector = LeastConfidentSelector(count)
    selector.add(Uncertainties(compute_scores(confidences, offsets), keys), int)
    return selector.get_items()


def test_sentences_are_ranked_by_expected_errors_for_their_cost():
    sentences = [
        Sentence(["a"], confidences=[0.5]),  # 0.5 / 4
        Sentence(["b", "c"], confidences=[0.5, 0.5]),  # 1 / 5
        Sentence(["b", "c"], confidences=[0.5, 0.5]),
        Sentence(list("defghij"), confidences=[0.0, *[1.0] * 6]),  # 1 / 10
        Sentence(["k"], confidences=[0.5]),
    ]
    assert select_least_confident(sentences, 2) == [1, 0]
    assert select_least_confident(sentences, 9) == [1, 0, 4, 3]


@pytest.mark.parametrize("name", ["out.conllu", "out.jsonl", "out.vrt", "out.xlsx"])
def test_least_confident_writes_distinct_sentences_from_all_batches(
    model, tmp_path, monkeypatch, name
):
    words = [sentence.words for sentence in read_sentences(TEST)]
    tagged = BatchAnnotator(spacy.load(model), confidence=True).tag_sentences(words)
    source = write_file(tmp_path, TEST.read_bytes() * 2)
    monkeypatch.setattr(streams, "READ_BYTES", 2000)
    run_cli("tag", model, source, "--least-confident", 5, "--output", tmp_path / name, "-j", 2)
    selected = [list(sentence.words) for sentence in read_sentences(tmp_path / name)]
    assert selected == [words[index] for index in select_least_confident(tagged, 5)]


def test_confidence_is_the_marginal_probability_of_the_tag(model):
    nlp, words = spacy.load(model), ["Zorbs", "glim", "."]
    doc = nlp(Doc(nlp.vocab, words))
    tagger = nlp.pipeline[0][1]
    expected = tagger.marginals(doc)[range(len(doc)), tagger.predict([doc])[0]]
    options = ["--format", "tokens", "--confidence", "--output-format", "jsonl"]
    record = json.loads(run_cli("tag", model, *options, stdin=" ".join(words)).stdout)
    np.testing.assert_allclose(record["confidence"], expected, atol=6e-4)
    assert min(record["confidence"]) < 0.99


def test_confidence_replaces_its_previous_value_in_misc(model):
    text = conllu("1 . _ _ _ _ _ _ _ Confidence=0.123|SpaceAfter=No")
    misc = run_cli("tag", model, "--confidence", stdin=text).stdout.split()[-1]
    assert misc.startswith("Confidence=") and misc[16:] == "|SpaceAfter=No" and "0.123" not in misc


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conllu", conllu("1 The\n2 train _ X\n3 left")),
        ("a.vrt", "The\ntrain\tX\nleft\n"),
        ("a.csv", "word,pos\nThe,\ntrain,X\nleft,\n"),
        (
            "a.jsonl",
            '{"text": "The train left", "words": ["The", "train", "left"], "pos": ["_", "X", "_"]}',
        ),
    ],
)
def test_keep_tags_fills_in_only_what_is_missing(joint_model, tmp_path, name, content):
    command = ["tag", joint_model, write_file(tmp_path, content, name), "--output-format", "jsonl"]
    assert json.loads(run_cli(*command).stdout)["pos"][:2] == ["DET", "NOUN"]
    record = json.loads(run_cli(*command, "--keep-tags").stdout)
    assert record["pos"][:2] == ["DET", "X"] and record["tag"][1] != "X"


def test_kept_tags_constrain_the_other_attributes(joint_model):
    text = conllu("1 The\n2 train _ VERB\n3 left")
    record = json.loads(
        run_cli("tag", joint_model, "--keep-tags", "--output-format", "jsonl", stdin=text).stdout
    )
    assert record["pos"][1] == "VERB" and record["tag"][1].startswith("VB")
