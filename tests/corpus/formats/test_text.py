import io
import unicodedata
from collections import namedtuple

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.files.streams import InputFile, ReadOptions
from spacy_hmm_perceptron.corpus.formats import select_format
from spacy_hmm_perceptron.corpus.formats.text.paragraphs import (
    ParagraphSplitter,
    read_paragraph_chunks,
)
from spacy_hmm_perceptron.corpus.writing import write_conllu
from spacy_hmm_perceptron.pipeline.tokenization.language import tokenize_in_chunks

from ..helpers import FRENCH, conllu, write_file
from ..tagging import tag_content, tag_to_records

TextSegment = namedtuple("TextSegment", "text line offset starts_paragraph")


def list_text_segments(text_segments):
    return list(map(TextSegment, *text_segments[:4], strict=True))


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_any_space_separates_tokens_except_inside_a_number(tmp_path):
    (record,) = tag_to_records(tmp_path, "a\u00a0b\u3000c 100\u00a0000 5", "a.tok")
    assert record["words"] == ["a", "b", "c", "100\u00a0000", "5"]


@pytest.mark.parametrize("line_break", ["\n", " "])
def test_long_paragraphs_are_cut_at_sentence_ends(tmp_path, monkeypatch, line_break):
    text = f"A line that goes{line_break}on and ends.{line_break}" * 10_000
    path = write_file(tmp_path, text, "a.txt")

    def read_text_segments():
        return [
            *list_text_segments(chunk.text_segments)
            for chunk in read_paragraph_chunks(InputFile(path))
        ]

    expected = read_text_segments()
    assert len(expected) > 3 and all(
        text_segment.text.rstrip()[-1] == "." for text_segment in expected
    )
    assert "".join(text_segment.text for text_segment in expected).strip() == text.strip()
    assert [text_segment.starts_paragraph for text_segment in expected] == [True] + [False] * (
        len(expected) - 1
    )
    monkeypatch.setattr(streams, "READ_BYTES", 1000)
    assert read_text_segments() == expected


@given(st.lists(st.sampled_from(["\n", " \r\n", "a\n", " b c \n"])))
def test_paragraphs_do_not_depend_on_how_lines_arrive(lines):
    splitter, text = ParagraphSplitter(), "".join(lines)
    text_segments = [*list_text_segments(splitter.split(line)) for line in lines]
    text_segments += list_text_segments(splitter.split("", is_last=True))
    assert text_segments == list_text_segments(ParagraphSplitter().split(text, is_last=True))
    assert [*text_segment.text.split() for text_segment in text_segments] == text.split()
    for text_segment in text_segments:
        assert (
            text.startswith(text_segment.text, text_segment.offset)
            and text_segment.starts_paragraph
        )
        assert text_segment.line == text.count("\n", 0, text_segment.offset) + 1


def test_long_runs_are_tokenized_in_parts_and_keep_their_text(nlp):
    doc = tokenize_in_chunks(nlp, text := f"See {'x' * 4500} and {'y' * 2000} now")
    assert doc.text == text and list(map(len, doc)) == [3, 2000, 2000, 500, 3, 2000, 3]


def test_each_line_is_exactly_one_sentence(tmp_path):
    records = tag_to_records(tmp_path, "Opening\nGo. Now!\n\nEnd", "a.txt", format="lines")
    assert [(record["source_line"], record["words"]) for record in records] == [
        (1, ["Opening"]),
        (2, ["Go", ".", "Now", "!"]),
        (4, ["End"]),
    ]


@pytest.mark.parametrize("format", ["text", "lines", "tokens"])
@pytest.mark.parametrize("read_bytes", [2, 1 << 20])
def test_offsets_count_the_characters_as_saved(tmp_path, monkeypatch, format, read_bytes):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    text = "\ufeff  Thé 😀 ici\r\nlà\r\n\r\n\ufeffe\u0301 x\ry\r\n"
    records = tag_to_records(tmp_path, text, "a.txt", format=format)
    assert [*record["words"] for record in records] == [
        "Thé",
        "😀",
        "ici",
        "là",
        "e\u0301",
        "x",
        "y",
    ]
    for record in records:
        assert [text[start:stop] for start, stop in record["offsets"]] == record["words"]
        assert record["source_file"] == "a.txt"


def test_only_conllu_from_raw_text_is_composed(tmp_path):
    word = unicodedata.normalize("NFD", "été")
    assert "# text = été\n1\tété\tété\t" in tag_content(tmp_path, word, "a.txt")
    assert f"# text = {word}\n1\t{word}\t" in tag_content(tmp_path, word, "a.tok")
    for output_format in ("jsonl", "vertical", "tagged"):
        assert "é" not in tag_content(tmp_path, word, "a.txt", output_format)


@pytest.mark.parametrize("format", ["text", "lines", "tokens"])
def test_undecodable_text_is_rejected_or_skipped(tmp_path, capsys, format):
    content = b"One\n\ncaf\xe9\n\nTwo\n"
    with pytest.raises(CorpusError, match=r"a.txt:3: not UTF-8.*--encoding"):
        tag_content(tmp_path, content, "a.txt", format=format)
    records = tag_to_records(tmp_path, content, "a.txt", format=format, skip_invalid=True)
    assert [record["offsets"] for record in records] == [[[0, 3]], [[11, 14]]]
    assert "skipped a.txt:3: not UTF-8" in capsys.readouterr().err


@pytest.mark.parametrize("format", ["lines", "tokens"])
def test_a_sentence_past_the_limit_is_rejected(tmp_path, format):
    with pytest.raises(CorpusError, match=":2: sentence longer than 100,000"):
        tag_content(tmp_path, "Go\n" + "a " * 100_001, "a.txt", format=format)


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (FRENCH, "a.txt", "conllu"),
        ("# global.columns = ID FORM UPOS\n1\tGo\t_\n", "a", "conllu"),
        ('{"text": "Go."}\n', "a.txt", "jsonl"),
        ('<?xml version="1.0"?>\n<s>\nGo\n</s>\n', "a.txt", "xml"),
        ("<play>\n<line>Go home.</line>\n</play>\n", "a.txt", "xml"),
        ("<s>\nGo\nhome\n</s>\n", "a.txt", "vertical"),
        ("Go\tVB\nhome\tNN\n.\t.\n", "a.txt", "tsv"),
        ("Go/VB home/NN ./.\n", "a.txt", "tagged"),
        ("Dogs\nbark\n\nGo\n", "a.tok", "vertical"),
        ("Go\nDogs bark\n", "a.tok", "tokens"),
        ("# Title\n\n1\tA numbered line.\n", "a.txt", "text"),
        ("<ann> hi there\n<bob> hello\n", "a.txt", "text"),
        ("他走了。\n你呢？\n好。\n", "a.txt", "text"),
    ],
)
def test_structured_input_is_not_taken_for_prose(tmp_path, text, name, expected):
    assert (
        select_format(
            InputFile(write_file(tmp_path, text, name), ReadOptions(for_tagging=True))
        ).name
        == expected
    )


def test_writing_docs_with_whitespace_tokens(nlp):
    doc = Doc(
        nlp.vocab,
        words=["\n", "Go", "\n", "on", "!"],
        spaces=[False, True, False, False, False],
        morphs=["", "NumType=Card|Number=Sing", "", "", ""],
        heads=[1, 1, 1, 2, 1],
        deps=["dep", "ROOT", "dep", "prt", "punct"],
    )
    file = io.StringIO()
    write_conllu([nlp(""), nlp(" "), doc, nlp("Hi")], file)
    # The last word of a document never has SpaceAfter=No.
    assert file.getvalue() == conllu(r"""
        # newdoc
        # sent_id = 1
        # text = Go on!
        1 Go _ _ _ Number=Sing|NumType=Card 0 root _ SpacesAfter=\s\n
        2 on _ _ _ _ 1 prt _ SpaceAfter=No
        3 ! _ _ _ _ 1 punct

        # newdoc
        # sent_id = 2
        # text = Hi
        1 Hi
    """)
