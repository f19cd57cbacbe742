import os

import pytest

from ...corpus.helpers import write_file
from ...helpers import run_cli, run_failing_cli


@pytest.fixture
def texts(tmp_path):
    for name in ("1990/t.txt", "2000/t.txt"):
        (path := tmp_path / "texts" / name).parent.mkdir(parents=True)
        path.write_text(f"We left in {name[:4]}.")
    return tmp_path / "texts"


def test_each_input_gets_its_own_output(model, texts, tmp_path):
    run_cli(
        "tag",
        model,
        texts,
        "--output-directory",
        tmp_path / "out",
        "--output-format",
        "vertical",
        "-j",
        2,
    )
    for year in ("1990", "2000"):
        lines = (tmp_path / "out" / year / "t.vrt").read_text().split("\n")
        assert lines[0].endswith(f'{year}/t.txt">') and lines[6].startswith(f"{year}\t")


def test_a_second_run_resumes_after_an_error(model, texts, tmp_path):
    command = ["tag", model, texts, "--output-directory", texts / "out"]
    write_file(texts / "2000", b"caf\xe9", "t.txt")
    assert "t.txt:1: not UTF-8" in run_failing_cli(*command)
    first = texts / "out/1990/t.conllu"
    assert list((texts / "out").rglob("*.conllu")) == [first]
    first.write_text("corrected")
    write_file(texts / "2000", "café", "t.txt")
    assert "1 of 2 files are already tagged" in run_cli(*command).stderr
    assert first.read_text() == "corrected" and "café" in (texts / "out/2000/t.conllu").read_text()


def test_a_changed_input_or_option_is_tagged_again(model, texts, tmp_path):
    command = ["tag", model, texts, "--output-directory", tmp_path / "out"]
    run_cli(*command)
    write_file(texts / "1990", "They came back.", "t.txt")
    assert "Tagged 4 words" in run_cli(*command).stderr
    run_cli(*command, "--confidence")
    assert "Confidence=" in (tmp_path / "out/2000/t.conllu").read_text()


def test_an_edited_or_foreign_file_is_never_replaced(model, texts, tmp_path):
    command = ["tag", model, texts / "1990", "--output-directory", tmp_path / "out"]
    run_cli(*command)
    (output := tmp_path / "out/t.conllu").write_text("corrected")
    os.utime(texts / "1990/t.txt", (0, 0))
    assert "has been edited" in run_failing_cli(*command)
    assert "was not tagged from" in run_failing_cli("tag", model, texts / "2000", *command[3:])
    assert output.read_text() == "corrected"


def test_inputs_with_one_output_name_are_rejected(model, texts, tmp_path):
    write_file(texts / "1990", "We go", "t.tok")
    assert "would be written to" in run_failing_cli(
        "tag", model, texts, "--output-directory", tmp_path / "out"
    )


def test_a_skipped_file_has_no_output(model, texts, tmp_path):
    write_file(texts, "<r><p>Go</r>", "a.xml")
    write_file(texts, "We go", "b.tok")
    run_cli("tag", model, texts, "--output-directory", tmp_path / "out", "--skip-invalid")
    assert [path.name for path in (tmp_path / "out").glob("*.conllu")] == ["b.conllu"]


def test_an_output_edited_after_a_failed_run_is_not_replaced(model, texts, tmp_path):
    command = ["tag", model, texts / "1990", "--output-directory", tmp_path / "out"]
    run_cli(*command)
    write_file(texts / "1990", b"caf\xe9", "t.txt")
    run_failing_cli(*command)
    (output := tmp_path / "out/t.conllu").write_text("corrected")
    write_file(texts / "1990", "café", "t.txt")
    assert "has been edited" in run_failing_cli(*command)
    assert output.read_text() == "corrected"
