"""What all commands share."""

import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from spacy_hmm_perceptron.workflows import convert

from ..corpus.helpers import FRENCH, write_file
from ..helpers import TRAIN, run_cli


def test_help_imports_neither_numba_nor_spacy():
    command = [sys.executable, "-X", "importtime", "-m", "spacy_hmm_perceptron", "train", "--help"]
    result = subprocess.run(command, capture_output=True, check=True)
    assert b"--dictionary" in result.stdout
    assert b" numpy\n" in result.stderr
    assert b" numba\n" not in result.stderr and b" spacy\n" not in result.stderr


def test_error_that_is_not_the_users_keeps_its_traceback(tmp_path, monkeypatch):
    def raise_value_error(*arguments):
        raise ValueError("a bug")

    monkeypatch.setattr(convert, "write_shards", raise_value_error)
    with pytest.raises(ValueError, match="a bug"):
        run_cli("convert", TRAIN, tmp_path)


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("output_format", ["vertical", "tagged"])
def test_tag_reports_dropped_empty_nodes(model, jobs, output_format):
    options = ["--output-format", output_format, "--jobs", jobs]
    assert "dropped: 2 empty nodes" in run_cli("tag", model, *options, stdin=FRENCH).stderr


@pytest.mark.parametrize("command", ["train", "evaluate", "classes"])
def test_every_command_reports_dropped_title_lines(model, tmp_path, command):
    path = write_file(tmp_path, "My corpus\n" + "The\tDET\ndog\tNOUN\n\n" * 3, "a.tsv")
    arguments = [model, path] if command == "evaluate" else [path]
    assert "1 title lines" in run_cli(command, *arguments, "-o", tmp_path / "out").stderr


def test_help_has_whole_descriptions_and_no_python_types():
    overview = run_cli("--help").stdout
    names = re.findall(r"^  ([a-z-]+)  ", overview.partition("Commands:")[2], re.MULTILINE)
    assert names[:2] == ["train", "tag"] and "...\n" not in overview.partition("\n")[2]
    for name in names:
        assert not re.search(
            r"<(str|int|int range|path|list\[\w+\])>|\[\[", run_cli(name, "--help").stdout
        )


def test_version_is_that_of_the_package():
    assert (
        run_cli("--version").stdout == f"spacy-hmm-perceptron {version('spacy-hmm-perceptron')}\n"
    )
