import sys

import pytest
import spacy
from spacy.language import Language

from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.pipeline.tokenization.language import (
    DeferredTokenizer,
    create_blank_pipeline,
    load_pipeline,
)


@pytest.fixture
def without_sudachi(monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)


def test_a_deferred_tokenizer_loads_and_names_the_missing_package(tmp_path, without_sudachi):
    create_blank_pipeline("ja").to_disk(tmp_path)
    with pytest.raises(UserError, match=r"raw text in 'ja' needs a package.*SudachiPy"):
        spacy.load(tmp_path)("日本語")


def test_a_pipeline_loads_without_its_tokenizer_package(tmp_path, without_sudachi):
    nlp = create_blank_pipeline("ja")
    nlp.config["nlp"]["tokenizer"] = nlp.default_config["nlp"]["tokenizer"]
    nlp.to_disk(tmp_path)
    assert isinstance(load_pipeline(str(tmp_path)).tokenizer, DeferredTokenizer)


def test_another_import_error_is_not_retried(tmp_path):
    calls = []

    @Language.factory("needs_a_missing_package")
    def create_component(nlp, name):
        calls.append(name)
        if len(calls) > 1:
            raise ImportError("no module named 'other'")
        return lambda doc: doc

    nlp = spacy.blank("en")
    nlp.add_pipe("needs_a_missing_package")
    nlp.to_disk(tmp_path)
    with pytest.raises(ImportError, match="other"):
        load_pipeline(str(tmp_path))
    assert len(calls) == 2


def test_an_unknown_language_is_a_user_error():
    with pytest.raises(UserError, match="no language 'klingon'"):
        create_blank_pipeline("klingon")
