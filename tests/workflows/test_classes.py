import gzip
import os
import subprocess
from itertools import product

import pytest
import spacy

from spacy_hmm_perceptron.corpus.files.streams import InputFile, ReadOptions
from spacy_hmm_perceptron.corpus.resources.word_classes import read_word_classes
from spacy_hmm_perceptron.workflows.classes import read_file_words

from ..corpus.helpers import conllu, write_file
from ..helpers import PROGRAM, run_cli, run_failing_cli

GROUPS = [("the", "a"), ("cat", "dog", "Hen"), ("runs", "sleeps", "eats"), (".", "!")]
EXPECTED_GROUPS = set(map(frozenset, GROUPS))
TOKENIZED = "".join(" ".join(words) + "\n" for words in product(*GROUPS))


@pytest.fixture(autouse=True)
def text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "text.txt"
    path.write_text(TOKENIZED, encoding="utf-8")
    return path


def run_classes(arguments):
    return run_cli("classes", *arguments.split())


def read_groups(path):
    words, classes = read_word_classes(path)
    finest = dict(zip(words, classes[:, -1], strict=True))
    return {frozenset(word for word in words if finest[word] == index) for index in finest.values()}


def test_words_with_the_same_contexts_share_a_class(text):
    text.write_text(TOKENIZED + "the unicorn runs .\n")
    result = run_classes("text.txt --output out --n-classes 4")
    assert read_groups("out") == EXPECTED_GROUPS
    assert read_word_classes("out")[0][:2] == ["the", "."]
    assert result.stdout == "" and "Exchanging" not in result.stderr


def test_raw_text_gives_the_classes_of_its_tokens(text):
    text.write_text(TOKENIZED.replace(" .", ".").replace(" !", "!").replace("\n", "\n\n"))
    run_classes("text.txt --output out --lang en --n-classes 4")
    assert read_groups("out") == EXPECTED_GROUPS


def test_several_inputs_are_read_as_one(tmp_path):
    lines = TOKENIZED.splitlines()
    (tmp_path / "windows.txt").write_bytes("\r\n\r\n".join(lines[:9]).encode("utf-8-sig"))
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "rest.txt.gz").write_bytes(gzip.compress("\n".join(lines[9:]).encode()))
    result = run_classes("windows.txt more --output out --n-classes 4")
    assert "Read 144 tokens" in result.stderr and read_groups("out") == EXPECTED_GROUPS


def test_treebank_gives_the_words_of_its_train_split_only(tmp_path):
    (directory := tmp_path / "treebank").mkdir()
    rows = (
        [f"{index} {word}" for index, word in enumerate(words, 1)] for words in product(*GROUPS)
    )
    (directory / "x-ud-train.conllu").write_text("".join(conllu("\n".join(row)) for row in rows))
    (directory / "x-ud-test.conllu").write_text(conllu("1 secret\n2 secret"))
    (directory / "LICENSE.txt").write_text("licensed under the licensed terms")
    run_classes("treebank --output out --n-classes 4")
    assert read_groups("out") == EXPECTED_GROUPS


def test_output_is_compressed_by_its_extension(tmp_path):
    run_classes("text.txt --output out.tsv.gz")
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).startswith(b"the\t")


def test_dash_is_standard_output():
    assert run_classes("text.txt -o -").stdout.startswith("the\t")
    assert os.listdir() == ["text.txt"]


def test_another_process_appends_the_same_classes_to_dev_stdout(tmp_path):
    expected = run_classes("text.txt -o -").stdout
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run(
            [*PROGRAM, "classes", "-", "--output", "/dev/stdout"],
            input=TOKENIZED.encode(),
            stdout=stream,
            env={**os.environ, "PYTHONHASHSEED": "7"},
            check=True,
        )
    assert log.read_text() == "earlier\n" + expected


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"", "text.txt", "too little text"),
        (b"every word just once\n", "text.txt", "too little text"),
        (b"a b\ncaf\xe9\n", "text.txt", "text.txt:2: not UTF-8"),
        (b"a b a b\n", "text.txt absent.txt", "absent.txt: no such file"),
        (b"a b a b\n", "text.txt --lang klingon", "no language 'klingon'"),
        (b"Well, the cat sleeps.\n" * 2, "text.txt", "not tokenized: many words end in a comma"),
        (b"a b a b\n", "text.txt out", "would overwrite the input"),
        (b"a b a b\n", "text.txt --output .", "is a directory"),
    ],
)
def test_failures_are_short_and_keep_the_earlier_output(text, content, arguments, message):
    text.write_bytes(content)
    output = text.with_name("out")
    output.write_text("earlier")
    assert message in run_failing_cli("classes", "--output", "out", *arguments.split())
    assert output.read_text() == "earlier"
    assert sorted(os.listdir()) == ["out", "text.txt"]


def test_words_of_raw_and_tokenized_text(tmp_path):
    path = write_file(tmp_path, "\ufeffI don't\r\n know. \t\r\n \r\nhọc sinh \tđi", "a.tok")
    assert list(read_file_words(InputFile(path, ReadOptions(for_tagging=True)), None)) == [
        ["I", "don't"],
        ["know."],
        ["học sinh", "đi"],
    ]
    assert list(
        read_file_words(InputFile(path, ReadOptions(for_tagging=True)), spacy.blank("en"))
    ) == [
        ["I", "do", "n't", "know", "."],
        ["học", "sinh", "đi"],
    ]
