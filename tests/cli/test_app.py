"""What all commands share."""

import subprocess
import sys

import pytest

from spacy_hmm_perceptron.workflows import convert

from .helpers import TRAIN, run_cli


def test_help_does_not_import_numba():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_hmm_perceptron", "train", "--help"]
    result = subprocess.run(command, capture_output=True, check=True)
    assert b"--dictionary" in result.stdout
    assert b" numpy\n" in result.stderr and b" numba\n" not in result.stderr


def test_error_that_is_not_the_users_keeps_its_traceback(tmp_path, monkeypatch):
    def raise_value_error(*arguments):
        raise ValueError("a bug")

    monkeypatch.setattr(convert, "write_shards", raise_value_error)
    with pytest.raises(ValueError, match="a bug"):
        run_cli("convert", TRAIN, tmp_path)
