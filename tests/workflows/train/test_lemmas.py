"""The lemmas that training learns from: corrected words, and spaCy's lemma tables."""

from importlib import metadata

import pytest
import spacy
from spacy.tokens import Doc

from spacy_hmm_perceptron.corpus.training import create_corpus

from ...corpus.helpers import conllu, write_file
from ...helpers import TRAIN, run_cli, run_failing_cli

PACKAGE = "spacy-lookups-data"
CORRECTED = conllu("""
    1 Amanda AmandaH@example PROPN _ _ 3 nsubj
    2 H@example _ X _ _ 1 goeswith
    3 leaned learn VERB _ Typo=Yes 0 root
    4 things thing NOUN _ Number=Plur 3 obj
""")
WORDS = ["Amanda", "leaned", "things"]


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def hide_package(monkeypatch):
    find_distribution = metadata.distribution
    monkeypatch.setattr(
        metadata, "distribution", lambda name: find_distribution(name.replace(PACKAGE, "absent"))
    )


def test_corrected_words_teach_no_lemma_without_morph(tmp_path):
    run_cli("train", write_file(tmp_path, CORRECTED), "--attrs", "lemma", "-o", "model")
    lemmatizer = spacy.load("model").get_pipe("perceptron_lemmatizer")
    assert lemmatizer.training_lemma_counts(WORDS).tolist() == [0, 0, 1]


def test_corrected_words_teach_no_lemma_through_the_corpus_reader(tmp_path):
    nlp = spacy.blank("en")
    lemmatizer = nlp.add_pipe("perceptron_lemmatizer")
    nlp.initialize(lambda: create_corpus(write_file(tmp_path, CORRECTED))(nlp))
    assert lemmatizer.training_lemma_counts(WORDS).tolist() == [0, 0, 1]


def test_lookups_are_saved_with_their_source(monkeypatch):
    pytest.importorskip("spacy_lookups_data")
    run_cli("train", TRAIN, "--attrs", "pos,lemma", "--dictionary", "lookups", "-o", "model")
    hide_package(monkeypatch)
    nlp = spacy.load("model")
    doc = nlp(Doc(nlp.vocab, ["geese", "fled"], pos=["NOUN", "VERB"]))
    assert [token.lemma_ for token in doc] == ["goose", "flee"]
    assert [(x["name"], x["license"]) for x in nlp.meta["sources"]] == [(PACKAGE, "MIT")]


@pytest.mark.parametrize("factory", ["hmm_tagger", "perceptron_tagger", "perceptron_lemmatizer"])
def test_lookups_in_a_config(factory):
    pytest.importorskip("spacy_lookups_data")
    sizes = []
    for dictionary in (None, "lookups"):
        nlp = spacy.blank("cs")
        component = nlp.add_pipe(factory)
        nlp.config["initialize"]["components"][factory] = {"dictionary": dictionary}
        nlp.initialize(lambda nlp=nlp: create_corpus(TRAIN)(nlp))
        sizes.append(len(component.to_bytes()))
    assert sizes[1] > sizes[0] + 300_000
    assert [source["name"] for source in nlp.meta["sources"]] == [PACKAGE]


def test_language_without_lookups_is_refused():
    pytest.importorskip("spacy_lookups_data")
    error = run_failing_cli("train", TRAIN, "--lang", "vi", "--dictionary", "lookups", "-o", "out")
    assert "no lemma tables for the language 'vi'" in error and " en, " in error


def test_missing_lookups_package_is_named(monkeypatch):
    hide_package(monkeypatch)
    error = run_failing_cli("train", TRAIN, "--dictionary", "lookups", "-o", "model")
    assert "spacy-hmm-perceptron[lookups]" in error


def test_file_named_lookups_is_read_through_its_path(tmp_path):
    write_file(tmp_path, "a\tn\nb\tv\n", "lookups")
    messages = run_cli("train", TRAIN, "--dictionary", "./lookups", "-o", "model").stderr
    assert "Read 2 entries" in messages
    assert "sources" not in spacy.load("model").meta
