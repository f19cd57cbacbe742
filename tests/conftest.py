import os
from pathlib import Path

import pytest
from hypothesis import settings

from .corpus.helpers import FRENCH, write_file
from .helpers import TRAIN, run_cli

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data_directory():
    """The directory that holds `treebanks/` and `conllu-cases/`."""
    directory = os.environ.get("TAGGER_TEST_DATA")
    if not directory:
        pytest.skip("set TAGGER_TEST_DATA to a directory with treebanks/ and conllu-cases/")
    return Path(directory).resolve()


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    """A perceptron for `pos`."""
    directory = tmp_path_factory.mktemp("models") / "pos"
    run_cli("train", TRAIN, "--output", directory)
    return directory


@pytest.fixture(scope="session")
def joint_model(tmp_path_factory):
    """An HMM for all three attributes."""
    directory = tmp_path_factory.mktemp("models") / "joint"
    run_cli("train", TRAIN, "--output", directory, "--tagger", "hmm", "--attrs", "morph,pos,tag")
    return directory


@pytest.fixture(scope="session")
def full_model(tmp_path_factory):
    """A tokenizer that knows `du`, a tagger of all attributes, and a lemmatizer."""
    directory = tmp_path_factory.mktemp("full")
    french = write_file(directory, FRENCH * 5)
    arguments = ["--attrs", "all", "--tokenizer", "learned", "--lang", "en"]
    run_cli("train", TRAIN, french, "--output", directory / "model", *arguments)
    return directory / "model"


@pytest.fixture(scope="session")
def rule_model(tmp_path_factory):
    """A perceptron for `pos`, behind spaCy's tokenizer."""
    directory = tmp_path_factory.mktemp("rules") / "model"
    run_cli("train", TRAIN, "--output", directory, "--tokenizer", "spacy")
    return directory


@pytest.fixture(scope="session")
def corpora_directory():
    if "NLTK_DATA" not in os.environ:
        pytest.skip("set NLTK_DATA to a directory with NLTK's corpora/")
    return Path(os.environ["NLTK_DATA"], "corpora")
