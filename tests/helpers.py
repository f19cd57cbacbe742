import contextlib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import spacy
from typer.testing import CliRunner

from spacy_hmm_perceptron.cli import app

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample"
TRAIN, DEV, TEST = (SAMPLE / f"en_sample-ud-{split}.conllu" for split in ("train", "dev", "test"))
PROGRAM = [sys.executable, "-m", "spacy_hmm_perceptron"]


def run_cli(*arguments, stdin=None, exit_code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == exit_code, result.stderr
    return result


def run_failing_cli(*arguments, stdin=None):
    """The one line of error from a command that must fail."""
    result = run_cli(*arguments, stdin=stdin, exit_code=1)
    assert not result.stdout
    (error,) = [line for line in result.stderr.split("\n") if line.startswith("error: ")]
    return error


def snapshot_directory(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


def get_examples(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run_in_directory(directory, *command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, cwd=directory, env={**os.environ, "PATH": path}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def add_component(model, directory, name, **options):
    nlp = spacy.load(model)
    nlp.add_pipe(name, **options)
    nlp.to_disk(directory)
    return directory


def run_shell_examples(directory, page):
    """The output of a page's `sh` blocks. Our own commands run in this process."""
    printed = []
    with contextlib.chdir(directory):
        for line in "".join(get_examples(page, "sh")).replace("\\\n", "").splitlines():
            source, is_ours, arguments = line.partition("spacy-hmm-perceptron ")
            if not is_ours or ">" in arguments or "|" in arguments:
                printed.append(run_in_directory(directory, "sh", "-ec", line))
                continue
            stdin = source and run_in_directory(directory, "sh", "-ec", source.removesuffix("| "))
            printed.append(run_cli(*shlex.split(arguments), stdin=stdin).stdout)
    return "".join(printed)
