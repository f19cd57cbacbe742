"""The life cycle that the taggers and the lemmatizer share."""

import pytest
import spacy

from .helpers import (
    FACTORIES,
    create_pipeline,
    get_pos_tags,
    load_trained_pipeline,
    make_examples,
    read_sample_examples,
)

COMPONENTS = (*FACTORIES, "perceptron_lemmatizer")


@pytest.mark.parametrize("name", COMPONENTS)
def test_a_second_epoch_changes_nothing(name):
    nlp, component = create_pipeline(name)
    examples = read_sample_examples(nlp)
    nlp.initialize(lambda: examples)
    expected = component.to_bytes()
    for start in range(0, len(examples), 50):
        nlp.update(examples[start : start + 50][::-1])
    assert component.to_bytes() == expected


def test_a_loaded_tagger_learns_the_same_tokens_as_before_saving(full_model, rule_model):
    assert not spacy.load(full_model).get_pipe("perceptron_tagger").learns_predicted_tokens
    assert spacy.load(rule_model).get_pipe("perceptron_tagger").learns_predicted_tokens


def test_initialize_keeps_a_trained_taggers_lexicon(factory):
    nlp, tagger = load_trained_pipeline(factory)
    tagger.add_lexicon({"train": ["ADV"]})
    nlp.initialize(lambda: read_sample_examples(nlp))
    assert get_pos_tags(nlp("The train left"))[1] == "ADV"


def test_a_sourced_tagger_declares_its_own_attributes(factory):
    source, _ = load_trained_pipeline(factory, ("pos", "tag"))
    create_pipeline(factory, attrs=["morph"])
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, source=source)
    assert nlp.get_pipe_meta(factory).assigns == ["token.pos", "token.tag"]


@pytest.mark.parametrize("text", ["IŞIKLAR VE İNSANLAR", "Işıklar Ve İnsanlar Geldi"])
def test_a_taggers_lexicon_folds_the_dotless_i(factory, text):
    nlp, tagger = create_pipeline(factory)
    sentences = ["kapı/NOUN ve/CCONJ kız/NOUN geldi/VERB", "kız/NOUN hızlı/ADV geldi/VERB"]
    nlp.initialize(lambda: make_examples(nlp, *sentences * 3))
    tagger.add_lexicon({"ışıklar": ["ADV"], "insanlar": ["ADV"]})
    assert get_pos_tags(nlp(text))[:3:2] == ["ADV", "ADV"]


def test_the_lemmatizers_lexicon_folds_the_dotless_i():
    nlp, lemmatizer = create_pipeline("perceptron_lemmatizer")
    sentence = "Kapılar/kapı KIZLAR/kız Irmaklar/ırmak ırklar/ırk İpler/ip"
    nlp.initialize(lambda: make_examples(nlp, sentence, attr="lemmas"))
    lemmatizer.add_lexicon({"ışıklar": "listed", "insanlar": "listed"})
    assert {token.lemma_ for token in nlp("IŞIKLAR İNSANLAR Işıklar")} == {"listed"}


@pytest.mark.parametrize("header", ["", "word\tpos\n"])
def test_a_taggers_lexicon_file_may_have_a_header(factory, tmp_path, header):
    nlp, tagger = create_pipeline(factory)
    (path := tmp_path / "lexicon.tsv").write_text(f"{header}train\tADV\n")
    tagger.initialize(lambda: read_sample_examples(nlp), lexicon=path)
    assert get_pos_tags(nlp("The train left"))[1] == "ADV"
