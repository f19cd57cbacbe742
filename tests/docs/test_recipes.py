"""The examples of the README and the manual, and project.yml."""

import json
import shutil
import sys

import pytest
import spacy

from ..helpers import ROOT, SAMPLE, get_examples, run_in_directory, run_shell_examples


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "sample")
    return tmp_path


def test_readme(checkout):
    shutil.copytree(ROOT / "configs", checkout / "configs")
    printed = run_in_directory(checkout, "sh", "-ec", "".join(get_examples("../README.md", "sh")))
    assert "1\tThey\tthey\tPRON" in printed and "Results" in printed
    (script,) = get_examples("../README.md", "python")
    assert "('the', 'DET')" in run_in_directory(checkout, sys.executable, "-c", script)


def test_inference_page(checkout):
    printed = run_in_directory(
        checkout, sys.executable, "-c", "".join(get_examples("inference.md", "python"))
    )
    assert "emission of 'book'" in printed
    assert (checkout / "adapted").is_dir()


def test_word_classes_page(checkout):
    assert "Dev scores" in run_shell_examples(checkout, "word-classes.md")


def test_distillation_recipe(joint_model, tmp_path):
    (tmp_path / "raw.jsonl").write_text('{"text": "The old train left.  We did not."}\n' * 3)
    _, *commands = (
        get_examples("word-classes.md", "console")[0].replace("$ ", "").splitlines(keepends=True)
    )
    run_in_directory(
        tmp_path, "sh", "-ec", "".join(commands).replace("en_core_web_sm", str(joint_model))
    )
    teacher, student = (
        spacy.load(path)("We left.") for path in (joint_model, tmp_path / "student")
    )
    assert [token.tag_ for token in student] == [token.tag_ for token in teacher]


def test_corpora_page(checkout):
    (script,) = get_examples("training-data.md", "python")
    assert "# sent_id = 1\n" in run_in_directory(checkout, sys.executable, "-c", script)


def test_commands_page(checkout):
    printed = run_shell_examples(checkout, "commands.md")
    assert "# text = We didn't." in printed and "5-fold cross-validation" in printed
    assert (checkout / "report.html").exists()
    assert len(list(checkout.glob("corpus/*.spacy"))) == 3


def test_tutorial(checkout):
    shutil.copytree(ROOT / "docs" / "tutorial", checkout / "docs" / "tutorial")
    printed = run_shell_examples(checkout, "tutorial.md")
    assert "Dokter/NOUN menutup/VERB jendela/NOUN ./PUNCT" in printed
    assert "Petani/NOUN membeli/VERB kuda/NOUN ./PUNCT" in printed


def test_project_with_a_local_repository(checkout):
    repository = checkout / "sample"
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "r2.16"]):
        run_in_directory(repository, *git, *arguments)
    # The pinned release, not the branch, must be fetched.
    run_in_directory(repository, *git, "rm", "en_sample-ud-train.conllu")
    run_in_directory(repository, *git, "commit", "-m", "Later")
    shutil.copy(ROOT / "project.yml", checkout)
    overrides = ["--vars.treebank", "en_sample", "--vars.repo", str(repository)]
    run_in_directory(checkout, sys.executable, "-m", "spacy", "project", "assets", ".", *overrides)
    run_in_directory(
        checkout, sys.executable, "-m", "spacy", "project", "run", "all", ".", *overrides
    )
    for tagger in ("perceptron", "hmm"):
        assert json.loads((checkout / "metrics" / f"{tagger}.json").read_text())["pos_acc"] > 0.7
        assert list(checkout.glob(f"packages/en_{tagger}-*/dist/*.tar.gz"))


def test_spacy_page(checkout):
    pytest.importorskip("en_core_web_sm", reason="en_core_web_sm is not installed")
    run_shell_examples(checkout, "spacy.md")
    script = "".join(get_examples("spacy.md", "python"))
    lines = run_in_directory(checkout, sys.executable, "-c", script).splitlines()
    assert len(lines) == 3 and all(f"# {line}\n" in script for line in lines)
