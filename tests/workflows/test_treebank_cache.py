"""`ud:NAME`, against a local repository that git's `insteadOf` substitutes for GitHub."""

import json
import shutil
import subprocess

import pytest

from ..helpers import SAMPLE, run_cli, run_failing_cli

README = "=== Machine-readable metadata ===\nLicense: CC BY-SA 4.0\nIncludes text: yes\n"


def run_git(repository, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", "-C", repository, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """UD_English-Sample, whose branch lacks the test split that its release r2.16 has."""
    shutil.copytree(SAMPLE, repository := tmp_path / "remote" / "UD_English-Sample")
    (repository / "README.md").write_text(README)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "r2.16"]):
        run_git(repository, *arguments)
    run_git(repository, "rm", "en_sample-ud-test.conllu")
    run_git(repository, "commit", "-m", "Remove the test split")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{repository.parent.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/UniversalDependencies/")
    return repository


def list_cached_treebanks(tmp_path):
    return [path.name for path in tmp_path.glob("cache/spacy-hmm-perceptron/treebanks/*")]


def test_train_records_the_name_commit_and_license(repository, tmp_path):
    result = run_cli("train", "ud:English-Sample", "--tagger", "hmm", "--output", "en")
    assert "license: CC BY-SA 4.0" in result.stderr and "Read 240 sentences" in result.stderr
    meta = json.loads((tmp_path / "en" / "meta.json").read_text())
    assert (meta["lang"], meta["license"]) == ("en", "CC BY-SA 4.0")
    assert meta["sources"] == [
        {
            "name": "UD_English-Sample",
            "url": "https://github.com/UniversalDependencies/UD_English-Sample",
            "commit": run_git(repository, "rev-parse", "HEAD"),
            "license": "CC BY-SA 4.0",
        }
    ]


def test_release_is_pinned_and_a_second_run_needs_no_remote(repository, model):
    assert "Wrote 2 files" in run_cli("convert", "ud:English-Sample", "latest").stderr
    assert "Wrote 3 files" in run_cli("convert", "ud:English-Sample@r2.16", "pinned").stderr
    shutil.rmtree(repository)
    stderr = run_cli("evaluate", model, "ud:English-Sample@2.16").stderr
    assert "@r2.16/en_sample-ud-test.conllu\n" in stderr and "Cloning" not in stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ud:English-Absent", "there is no treebank UD_English-Absent"),
        ("ud:English-Sample@r9.9", "has no release 'r9.9'"),
        ("ud:English", "expected one such as ud:English-EWT"),
    ],
)
def test_unknown_name_leaves_no_clone(tmp_path, name, message):
    assert message in run_failing_cli("convert", name, "out")
    assert not list_cached_treebanks(tmp_path)


def test_unreachable_remote_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "none")
    assert "is the network available?" in run_failing_cli("convert", "ud:English-Sample", "out")
    assert not list_cached_treebanks(tmp_path)


def test_missing_git_is_one_line(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs git" in run_failing_cli("convert", "ud:English-Sample", "out")


def test_treebank_without_words_is_rejected(repository):
    (repository / "README.md").write_text(README.replace("yes", "no"))
    run_git(repository, "commit", "-am", "Remove the text")
    assert "without its words" in run_failing_cli("convert", "ud:English-Sample", "out")


def test_missing_model_suggests_training_one():
    error = run_failing_cli("tag", "en", stdin="Hello")
    assert "train ud:English-EWT --attrs all --output en" in error
