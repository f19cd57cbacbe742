"""`update` on a trained model."""

import gzip

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.training import create_corpus
from spacy_hmm_perceptron.models.tagging import trainer

from .helpers import (
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    make_examples,
    read_sample_examples,
)
from .released_models import RELEASED


@pytest.mark.parametrize("saves", [True, False])
@pytest.mark.parametrize("word", ["zorb", "book"])
def test_the_latest_annotation_of_the_same_words_wins(factory, word, saves):
    nlp, tagger = create_pipeline(factory)
    nlp.initialize(lambda: read_sample_examples(nlp))
    for tag in ("NOUN", "ADV", "NOUN", "ADV"):
        if saves:
            tagger.from_bytes(tagger.to_bytes())
        nlp.update(make_examples(nlp, f"They/PRON like/VERB the/DET {word}/{tag} ./PUNCT"))
        assert nlp(f"They like the {word} .")[3].pos_ == tag


def test_a_partial_revision_keeps_the_other_words_annotation(factory):
    nlp, tagger = create_pipeline(factory)
    nlp.update(make_examples(nlp, "zib/NOUN zab/VERB"))
    nlp.update(make_examples(nlp, "zib/ zab/ADV"))
    assert tagger.labels == ("ADV", "NOUN")
    assert get_pos_tags(nlp("zib zab")) == ["NOUN", "ADV"]


def test_a_format_1_model_counts_no_sentence_twice_and_takes_updates():
    nlp, tagger = create_pipeline("hmm_tagger", smoothing="add-one")
    tagger.from_bytes(gzip.decompress((RELEASED / "hmm-add-one-1.msgpack.gz").read_bytes()))
    expected = tagger.to_bytes()
    nlp.update(read_sample_examples(nlp)[::3])
    assert tagger.to_bytes() == expected
    nlp.update(make_examples(nlp, "zorb/INTJ"))
    assert tagger.from_bytes(tagger.to_bytes()).training_tag_counts(["zorb"]).tolist() == [1]


def test_reading_labels_after_an_update_does_not_refit(factory, monkeypatch):
    nlp, tagger = create_pipeline(factory)
    nlp.initialize(lambda: read_sample_examples(nlp))
    nlp.update(make_examples(nlp, "zorb/X"))
    with monkeypatch.context() as patch:
        patch.delattr(trainer, "fit_calibrated_model")
        labels = tagger.labels
        assert nlp.meta["labels"][factory] == list(labels) and "X" in labels
    assert tagger.from_bytes(tagger.to_bytes()).labels == labels


def test_a_label_first_learned_in_a_memory_zone_outlasts_it(factory):
    nlp, _ = load_trained_pipeline(factory, ("pos", "tag", "morph"))
    with nlp.memory_zone():
        gold = Doc(nlp.vocab, ["Zib"], pos=["X"], tags=["NEWTAG"], morphs=["New=Yes"])
        nlp.update([Example(Doc(nlp.vocab, ["Zib"]), gold)])
        assert nlp("Zib")[0].tag_ == "NEWTAG"
    token = nlp("Zib")[0]
    assert (token.tag_, str(token.morph), token.morph.get("New")) == ("NEWTAG", "New=Yes", ["Yes"])


@pytest.mark.parametrize("name", ["en_ewt", "fr_sequoia"])
def test_rounds_of_corrections_fix_their_errors_and_harm_nothing_else(test_data_directory, name):
    nlp = spacy.blank("xx")
    tagger = nlp.add_pipe("perceptron_tagger")
    directory = test_data_directory / "treebanks" / name
    train, dev, test = (
        list(create_corpus(directory / f"{name}-ud-{split}.conllu", gold_preproc=True)(nlp))
        for split in ("train", "dev", "test")
    )

    def find_errors(example):
        return nlp(example.predicted.copy()).to_array("POS") != example.reference.to_array("POS")

    def compute_test_accuracy():
        return 1 - np.concatenate(list(map(find_errors, test))).mean()

    tagger.initialize(lambda: train)
    initial_accuracy, remaining, corrected = compute_test_accuracy(), iter(dev), []
    for round_index in range(1, 11):
        tagger.from_bytes(tagger.to_bytes())
        batch = []
        while len(corrected) < 20 * round_index and (example := next(remaining, None)) is not None:
            if (errors := find_errors(example)).any():
                batch.append(example)
                corrected.append((example, errors))
        nlp.update(batch)
    is_still_wrong = np.concatenate([find_errors(example)[errors] for example, errors in corrected])
    assert is_still_wrong.mean() <= 0.15
    assert compute_test_accuracy() >= initial_accuracy - 0.001
