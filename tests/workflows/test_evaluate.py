import json
import re

import pytest
from udtools import udeval

from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.evaluation.segmentation import build_paragraph_texts

from ..corpus.helpers import write_file
from ..helpers import TEST, TRAIN, run_cli, run_failing_cli

WORD_SCORES = ["UPOS", "XPOS", "UFeats", "AllTags", "Lemmas"]


def load_with_flat_trees(text, directory):
    """`udeval` needs trees, so every word gets the first as its head."""
    rows = [line.split("\t") for line in text.split("\n")]
    for row in rows:
        if row[0].isdigit():
            row[6:9] = ["0", "root", "_"] if row[0] == "1" else ["1", "dep", "_"]
    path = write_file(directory, "\n".join(map("\t".join, rows)), "flat.conllu")
    return udeval.load_conllu_file(str(path))


def assert_scores_equal_udeval(train_path, gold_path, directory):
    run_cli(
        "train", train_path, "-o", model := directory / "m", "--tagger", "hmm", "--attrs", "all"
    )
    metrics = json.loads(run_cli("evaluate", model, gold_path, "--output", "-").stdout)
    gold_text = gold_path.read_text(encoding="utf-8")
    raw_text = "\n\n".join(build_paragraph_texts(list(read_sentences(gold_path))))
    for key, text, names in [
        ("ud", gold_text, WORD_SCORES),
        ("raw_text", raw_text, ["Tokens", "Sentences", "Words", *WORD_SCORES]),
    ]:
        tagged = run_cli("tag", model, stdin=text).stdout
        expected = udeval.evaluate(
            load_with_flat_trees(gold_text, directory), load_with_flat_trees(tagged, directory)
        )
        assert metrics[key] == pytest.approx({name: expected[name].f1 for name in names}, abs=1e-12)


def test_scores_equal_udeval_on_a_real_treebank(test_data_directory, tmp_path):
    treebank = test_data_directory / "treebanks" / "tr_imst"
    assert_scores_equal_udeval(treebank, treebank / "tr_imst-ud-test.conllu", tmp_path)


def test_scores_equal_udeval_on_the_sample(tmp_path):
    assert_scores_equal_udeval(TRAIN, TEST, tmp_path)


def test_printed_scores_are_those_of_the_json(model, tmp_path):
    printed = run_cli("evaluate", model, TEST, "--output", tmp_path / "scores.json").stdout
    scores = json.loads((tmp_path / "scores.json").read_text())
    groups = scores["attrs"]["pos"]["groups"]
    assert groups["known"]["words"] + groups["unknown"]["words"] == scores["words"]
    assert 0.7 < scores["pos_acc"] < groups["known"]["accuracy"]
    percentages = (
        f"{100 * score:.2f}" for score in (scores["pos_acc"], scores["raw_text"]["UPOS"])
    )
    assert re.search(r"UPOS +{} +{}\n".format(*percentages), printed)
    assert all(part in printed for part in ("pos ambiguous", "Recall", "Confused", "words/s"))


def test_treebank_directory_is_scored_on_its_test_split(model):
    stderr = run_cli("evaluate", model, TEST.parent).stderr
    assert f"words from {TEST}" in stderr and "warning" not in stderr


def test_sentences_that_were_trained_on_are_counted(model):
    assert "240 of the 270 scored sentences" in run_cli("evaluate", model, TRAIN, TEST).stderr


def test_another_tag_set_is_reported_instead_of_scored(tmp_path):
    run_cli("train", TRAIN, "-o", model := tmp_path / "m", "--tagger", "hmm", "--attrs", "tag")
    gold = write_file(tmp_path, "The/AT train/NN was/BEDZ late/JJ ./.\n" * 10, "brown.pos")
    error = run_failing_cli("evaluate", model, gold)
    assert "another tag set than the model: 40% of its words have tags such as AT BEDZ" in error


def test_corpus_without_the_predicted_attribute_is_rejected(model, tmp_path):
    gold = write_file(tmp_path, "The/DT train/NN", "a.pos")
    assert "has no pos annotation" in run_failing_cli("evaluate", model, gold)


def test_report_does_not_overwrite_the_corpus(model, tmp_path):
    gold = write_file(tmp_path, TEST.read_bytes())
    assert "overwrite the input" in run_failing_cli("evaluate", model, gold, "--report", gold)


def test_output_and_report_must_differ(model, tmp_path):
    options = ["--output", tmp_path / "out", "--report", tmp_path / "out"]
    assert "same file" in run_failing_cli("evaluate", model, TEST, *options)
