"""The examples of docs/lemmatizer.md."""

import shutil
import sys

import pytest

from ..helpers import SAMPLE, get_examples, run_in_directory, run_shell_examples

(LEXICON_SCRIPT,) = get_examples("lemmatizer.md", "python")


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    """Where the page's commands have trained the pipeline `en`."""
    directory = tmp_path_factory.mktemp("lemmatizer")
    shutil.copytree(SAMPLE, directory / "sample")
    printed = run_shell_examples(directory, "lemmatizer.md")
    assert "\tchildren\tchild\tNOUN\t" in printed
    return directory


def test_fixing_a_lemma(directory):
    printed = run_in_directory(directory, sys.executable, "-c", LEXICON_SCRIPT)
    assert f"# {printed}" in LEXICON_SCRIPT
