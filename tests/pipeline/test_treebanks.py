"""Accuracy floors on real treebanks, through the shipped configs."""

import pytest
import spacy
from spacy.training.initialize import init_nlp

from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.training import create_corpus
from spacy_hmm_perceptron.workflows.train.fitting import PipelineSettings, fit_pipeline

from ..helpers import ROOT


@pytest.mark.parametrize(
    "config, treebank, floors",
    [
        ("perceptron", "en_ewt", {"pos": 95.6}),
        ("hmm", "en_ewt", {"pos": 94.6}),
        ("perceptron", "fr_sequoia", {"pos": 97.9}),
        ("hmm", "fr_sequoia", {"pos": 97.4}),
        ("perceptron", "fr_sequoia", {"pos": 97.9, "morph": 96.5}),
        ("perceptron", "cs_cltt", {"pos": 97.1, "tag": 83.4, "morph": 83.9}),
    ],
)
def test_accuracy(test_data_directory, config, treebank, floors):
    stem = test_data_directory / "treebanks" / treebank / f"{treebank}-ud"
    overrides = {
        "paths.train": f"{stem}-train.conllu",
        "paths.dev": f"{stem}-dev.conllu",
        "nlp.lang": treebank[:2],
        f"components.{config}_tagger.attrs": list(floors),
    }
    nlp = init_nlp(spacy.util.load_config(ROOT / "configs" / f"{config}.cfg", overrides))
    scores = nlp.evaluate(create_corpus(f"{stem}-test.conllu", gold_preproc=True)(nlp))
    for attr, floor in floors.items():
        assert 100 * scores[f"{attr}_acc"] >= floor


@pytest.mark.parametrize("dictionary", [None, "lookups"])
def test_context_can_give_a_rare_word_a_tag_that_it_lacked(test_data_directory, dictionary):
    sentences = list(
        read_sentences(test_data_directory / "treebanks/en_ewt/en_ewt-ud-train.conllu")
    )
    nlp = fit_pipeline(
        PipelineSettings(("pos", "tag", "morph", "lemma"), "en", "learned", dictionary=dictionary),
        sentences,
    )
    token = nlp("She is entertaining the heroes.")[2]
    assert (token.pos_, token.lemma_) == ("VERB", "entertain")
