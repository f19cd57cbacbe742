import gzip

import numpy as np
import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.resources import word_classes
from spacy_hmm_perceptron.corpus.resources.word_classes import read_word_classes, write_word_classes

CLASSES_OUTPUT = "the\t7\t3\t9\nThe\t7\t3\t2\nhà nội\t1\t0\t5\n"
CLASSES_OUTPUT_READ = (["the", "The", "hà nội"], [[0, 0, 0], [0, 0, 1], [1, 1, 2]])


@pytest.fixture
def read(tmp_path):
    def read(content, name="classes.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        words, classes = read_word_classes(path)
        assert classes.dtype == np.int32
        return words, classes.tolist()

    return read


def test_what_is_written_is_read_back(tmp_path):
    words = ["#", '"', "0", "101", "a b", "\xa0a", "a", "a\u2028b", "\x1c!", "🙂"]
    classes = np.arange(len(words))[:, None] // [5, 2, 1]
    write_word_classes(tmp_path / "classes", words, classes)
    found_words, found_classes = read_word_classes(tmp_path / "classes")
    assert found_words == words
    assert np.array_equal(found_classes, classes)


def test_words_that_would_break_a_line_are_left_out(tmp_path):
    words = ["\ufeffa", "a", "b\tc", "d\n"]
    write_word_classes(tmp_path / "classes", words, np.arange(12).reshape(4, 3))
    assert (tmp_path / "classes").read_bytes() == b"a\t3\t4\t5\n"


@pytest.mark.parametrize(
    "content",
    [
        CLASSES_OUTPUT,
        "\ufeff" + CLASSES_OUTPUT,
        CLASSES_OUTPUT.rstrip(),
        CLASSES_OUTPUT.replace("\n", "\r\n"),
        CLASSES_OUTPUT.replace("\n", " \t\n"),
        "\n" + CLASSES_OUTPUT.replace("\n", "\n \n"),
        CLASSES_OUTPUT + CLASSES_OUTPUT,
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == CLASSES_OUTPUT_READ


def test_gzip(read):
    assert read(gzip.compress(CLASSES_OUTPUT.encode()), "classes.gz") == CLASSES_OUTPUT_READ


@pytest.mark.parametrize("separator", ["\t", " "])
def test_mkcls(read, separator):
    content = "1\t10\ncat\t3\n0\t10\n".replace("\t", separator)
    assert read(content) == (["1", "cat", "0"], [[0], [1], [0]])


def test_brown_levels_are_prefixes_of_the_bits(read):
    content = "0\tthe\t90\n1000000010\tcat\t5\n1000000011\tdog\t4\n10001\trun\t3\n"
    assert read(content) == (
        ["the", "cat", "dog", "run"],
        [[0, 0, 0], [1, 1, 1], [1, 1, 2], [1, 2, 3]],
    )


def test_numbers_as_words_do_not_confuse_the_formats(read):
    assert read("0\t11\t5\n1\t10\t5\n")[0] == ["11", "10"]
    assert read("0\t11\t5\t1\n1\t10\t5\t1\n")[0] == ["0", "1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n\n", "txt: the file has no word classes"),
        ("\nword\n", "txt:2: expected word<TAB>class"),
        ("a\t1\t2\t3\t4\n", "txt:1: expected word<TAB>class"),
        ("a\t1\n\nb\t1\t2\t3\n", "txt:3: expected 2 columns"),
        ("a\t1\n0101\tcat\n", "txt:2: 2 columns must be word<TAB>class"),
        ("a\t1\n\t1\n", "txt:2: 2 columns must be"),
        ("a\t1\t-2\t3\n", "txt:1: 4 columns must be"),
        ("cat\t1\t2\n", "txt:1: 3 columns must be bits<TAB>word<TAB>count"),
        ("01\tcat\tmany\n", "txt:1: 3 columns must be"),
        ("a\t1\nb\t1\na\t2\n", "txt:3: 'a' is listed earlier with another class"),
        ("a\t1\né\t2\n".encode("latin-1"), "txt:2: not UTF-8"),
    ],
)
def test_errors_give_file_and_line(read, content, message):
    with pytest.raises(CorpusError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "noun"), [("MAX_LISTED_WORDS", "words"), ("MAX_CLASSES", "classes")]
)
def test_limits(read, monkeypatch, limit, noun):
    monkeypatch.setattr(word_classes, limit, 2)
    assert read("a\t1\nb\t2\n")[0] == ["a", "b"]
    with pytest.raises(CorpusError, match=f"txt:3: more than 2 {noun}"):
        read("a\t1\nb\t2\nc\t3\n")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(CorpusError, match="absent: no such file"):
        read_word_classes(tmp_path / "absent")
