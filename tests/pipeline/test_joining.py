"""`add_trained_components`."""

import pytest
import spacy
from spacy.tokens import Doc

from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.pipeline.joining import add_trained_components

TEXT = "Apple didn't  open a shop in London. I saw geese there, and we're gonna stay."
OURS = ["perceptron_tagger", "perceptron_lemmatizer"]


@pytest.fixture
def english():
    return pytest.importorskip("en_core_web_sm", reason="en_core_web_sm is not installed").load()


def get_values(doc, *names):
    return [tuple(str(getattr(token, name)) for name in names) for token in doc]


def get_structure(doc):
    return [(token.head.i, token.dep_, token.ent_iob_, token.ent_type_) for token in doc]


def run_alone(model, doc):
    nlp = spacy.load(model)
    return nlp(Doc(nlp.vocab, [x.text for x in doc], [bool(x.whitespace_) for x in doc]))


def test_a_published_pipeline_keeps_its_trees_and_entities(english, full_model, tmp_path):
    before = english(TEXT)
    assert add_trained_components(english, full_model) == ["tagger", "lemmatizer"]
    assert english.pipe_names == ["tok2vec", *OURS, "parser", "attribute_ruler", "ner"]
    english.to_disk(tmp_path)
    names = "pos_", "tag_", "morph", "lemma_"
    for nlp in english, spacy.load(tmp_path):
        assert get_structure(nlp(TEXT)) == get_structure(before)
        assert get_values(nlp(TEXT), *names) == get_values(run_alone(full_model, before), *names)


def test_the_attributes_that_the_source_lacks_stay_as_they_were(english, model, full_model):
    before = english(TEXT)
    assert add_trained_components(english, spacy.load(model)) == []
    assert get_values(english(TEXT), "tag_", "morph") == get_values(before, "tag_", "morph")
    assert get_values(english(TEXT), "pos_") == get_values(run_alone(model, before), "pos_")
    add_trained_components(english, full_model)
    assert get_values(english(TEXT), "morph") == get_values(run_alone(full_model, before), "morph")


@pytest.mark.parametrize("is_saved", [False, True])
def test_the_rules_of_the_user_stay(english, full_model, tmp_path, is_saved):
    english.get_pipe("attribute_ruler").add([[{"LOWER": "geese"}]], {"POS": "X", "LEMMA": "bird"})
    english.add_pipe("attribute_ruler", "own").add([[{"LOWER": "shop"}]], {"TAG": "OWN"})
    if is_saved:
        english.to_disk(tmp_path)
        english = spacy.load(tmp_path)
    add_trained_components(english, full_model)
    tokens = {token.text: token for token in english(TEXT)}
    assert (tokens["geese"].pos_, tokens["geese"].lemma_) == ("X", "bird")
    assert tokens["shop"].tag_ == "OWN"


def test_components_precede_the_rules_that_read_them(full_model):
    nlp, source = spacy.blank("en"), spacy.load(full_model)
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": [{"LEMMA": "be"}]}])
    assert add_trained_components(nlp, source) == []
    assert add_trained_components(nlp, source) == OURS
    assert nlp.pipe_names == ["sentencizer", *OURS, "entity_ruler"]
    assert [span.text for span in nlp("It was here.").ents] == ["was"]
    assert nlp.get_pipe(OURS[0]) is not source.get_pipe(OURS[0])


def test_a_model_that_sets_more_attributes_stays_and_is_overwritten(full_model, model):
    nlp = spacy.load(full_model)
    with pytest.raises(UserError, match="rename it"):
        add_trained_components(nlp, model)
    nlp.rename_pipe("perceptron_tagger", "joint")
    assert add_trained_components(nlp, model) == []
    assert nlp.pipe_names == ["joint", *OURS]
    assert nlp.get_pipe(OURS[0]).overwrite


def test_a_source_without_trained_components_changes_nothing(full_model):
    nlp, untrained = spacy.load(full_model), spacy.blank("en")
    with pytest.raises(UserError, match="none of the components"):
        add_trained_components(nlp, untrained)
    untrained.add_pipe("perceptron_lemmatizer")
    with pytest.raises(UserError, match="not trained"):
        add_trained_components(nlp, untrained)
    assert nlp.pipe_names == OURS
