"""The examples of docs/lemmatizer.md."""

import shutil
import sys

import pytest
import spacy

from ..helpers import SAMPLE, get_examples, run_in_directory, run_shell_examples

LEXICON_SCRIPT, REPLACEMENT_SCRIPT = get_examples("lemmatizer.md", "python")
TEXT = "The children went to Paris with her friends."


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Where the page's commands have trained the pipeline `en`."""
    directory = tmp_path_factory.mktemp("lemmatizer")
    shutil.copytree(SAMPLE, directory / "sample")
    printed = run_shell_examples(directory, "lemmatizer.md")
    assert "\tchildren\tchild\tNOUN\t" in printed
    return directory


def get_analyses(doc):
    return [(token.pos_, token.tag_, str(token.morph), token.lemma_) for token in doc]


def replace_components(directory, pipeline):
    """Follow the recipe, and check that the result has exactly our analyses."""
    script = REPLACEMENT_SCRIPT.replace("en_core_web_sm", str(pipeline))
    run_in_directory(directory, sys.executable, "-c", script)
    doc = spacy.load(directory / "en-combined")(TEXT)
    assert get_analyses(doc) == get_analyses(spacy.load(directory / "en")(TEXT))
    assert [entity.text for entity in doc.ents] == ["Paris"]
    return doc


def test_fixing_a_lemma(directory):
    printed = run_in_directory(directory, sys.executable, "-c", LEXICON_SCRIPT)
    assert f"# {printed}" in LEXICON_SCRIPT


def test_replacing_components_beside_an_attribute_ruler(directory):
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"POS": "X", "LEMMA": "rule"})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "Paris"}])
    nlp.to_disk(directory / "rules")
    assert nlp(TEXT)[0].pos_ == "X"
    replace_components(directory, directory / "rules")


def test_replacing_the_components_of_en_core_web_sm(directory):
    pytest.importorskip("en_core_web_sm", reason="en_core_web_sm is not installed")
    doc = replace_components(directory, "en_core_web_sm")
    assert [chunk.text for chunk in doc.noun_chunks] == ["The children", "Paris", "her friends"]
