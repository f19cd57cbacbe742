"""A dictionary as evidence for the taggers."""

import numpy as np
import pytest

from .helpers import create_pipeline, make_examples

rng = np.random.default_rng(0)
# Nothing but the dictionary can tell these words' tags.
WORDS = ["".join(letters) for letters in rng.choice([*"abcdefgh"], (600, 9))]
TAGS = rng.choice(["NOUN", "VERB"], len(WORDS)).tolist()


def train_with_dictionary(factory, tmp_path, dictionary_tags, suffix=""):
    nlp, tagger = create_pipeline(factory)
    rows = (f"{word.upper()}\t{tag}\n" for word, tag in zip(WORDS, dictionary_tags, strict=True))
    (path := tmp_path / "dictionary.tsv").write_text("".join(rows))
    sentences = [f"{word}{suffix}/{tag}" for word, tag in zip(WORDS, TAGS, strict=True)]
    tagger.initialize(lambda: make_examples(nlp, *sentences[:400]), dictionary=path)
    tagger.from_bytes(tagger.to_bytes())
    return nlp, tagger, nlp.evaluate(make_examples(nlp, *sentences[400:]))["pos_acc"]


@pytest.mark.parametrize("suffix", ["", "s"])
def test_a_saved_dictionary_in_another_tag_set_tags_unknown_words(factory, tmp_path, suffix):
    dictionary_tags = [f"{tag[0].lower()}." for tag in TAGS]
    assert train_with_dictionary(factory, tmp_path, dictionary_tags, suffix)[2] > 0.95


def test_training_data_overrules_the_dictionary(factory, tmp_path):
    swapped = ["NOUN" if tag == "VERB" else "VERB" for tag in TAGS]
    assert train_with_dictionary(factory, tmp_path, swapped)[2] > 0.95


def test_explanations_name_dictionary_features(tmp_path):
    nlp, tagger, _ = train_with_dictionary("perceptron_tagger", tmp_path, TAGS)
    evidence = dict(tagger.explain(nlp(WORDS[-1])[0]).evidence)
    assert evidence[f"dictionary={TAGS[-1]}"] > 0 and evidence[f"dictionary tag={TAGS[-1]}"] > 0
