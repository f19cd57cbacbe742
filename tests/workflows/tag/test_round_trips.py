"""`train` reads back what `tag` writes, and learns the same from every format."""

import csv

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from spacy_hmm_perceptron.corpus.data.batch import make_batch
from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.corpus.data.string_ids import Slices
from spacy_hmm_perceptron.corpus.formats import FORMATS
from spacy_hmm_perceptron.corpus.formats.base import OutputBatch, WriteOptions
from spacy_hmm_perceptron.corpus.formats.tables import xlsx
from spacy_hmm_perceptron.corpus.formats.tables.writer import list_headings, render_table
from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.kernels.string_table import StringTable

from ...corpus.formats.tables.helpers import get_tagged_words, read_file, write_sheets
from ...helpers import TRAIN, run_cli

FRAGMENTS = [*"a7/_\\\"',;=<>&#[]é", "<r>", "</r>", "<s>", "&#47;", "_x0041_", "=1+1", "007", "1/2"]
VALUES = st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=3).map("".join)
LABELS = (VALUES | st.just("a b")).filter(lambda value: value != "_")
SENTENCES = st.lists(
    st.lists(st.tuples(VALUES, LABELS, LABELS), min_size=2, max_size=4), min_size=1
)


def write_workbook(sentences, path, options):
    batch = make_batch(StringTable(), sentences)
    batch.columns["confidence"] = np.array(
        [*(x.confidences or [1] * len(x.words)) for x in sentences]
    )
    output = OutputBatch(
        render_table(batch, options),
        sent_ids=["1"] * len(sentences),
        field_names=list_headings(batch, options),
    )
    xlsx.write_workbook([output], path, options)


@pytest.mark.parametrize("format", ["tagged", "underscore", "xlsx"])
@given(SENTENCES)
def test_words_tags_and_lemmas_are_read_back(tmp_path_factory, format, rows):
    expected = [[list(column) for column in zip(*sentence, strict=True)] for sentence in rows]
    sentences = [
        Sentence(words, columns={"tag": tags, "lemma": lemmas}) for words, tags, lemmas in expected
    ]
    path = tmp_path_factory.getbasetemp() / f"round-trip.{format}"
    options = WriteOptions(("tag", "lemma"), ("word", "tag", "lemma"))
    if format == "xlsx":
        write_workbook(sentences, path, options)
        result = read_file(path)
    else:
        path.write_bytes(FORMATS[format].render(make_batch(StringTable(), sentences), options).data)
        result = read_file(path, format.replace("tagged", "slash"), "word,tag,lemma")
    assert [[read.words, read.columns["tag"], read.columns["lemma"]] for read in result] == expected


def test_every_format_trains_the_same_tagger(model, tmp_path):
    sentences = get_tagged_words(read_file(TRAIN), "pos")
    rows = [("Sentence", "Token", "POS")]
    rows += [(index, *pair) for index, sentence in enumerate(sentences) for pair in sentence]
    inputs = [TRAIN, write_sheets(tmp_path / "typed.xlsx", rows)]
    for index, delimiter in enumerate("\t;, "):
        with (path := tmp_path / f"{index}.csv").open("w", encoding="utf-8") as file:
            if delimiter == " ":
                file.writelines(" ".join(map(str, row)) + "\n" for row in rows)
            else:
                csv.writer(file, delimiter=delimiter).writerows(rows)
        inputs.append(path)
    for format in ("tagged", "underscore", "xlsx", "vertical", "jsonl", "spacy"):
        path = tmp_path / f"written-{format}{FORMATS[format].extensions[0]}"
        run_cli("tag", model, TRAIN, "--keep-tags", "--output-format", format, "--output", path)
        inputs.append(path)
    model_files = {}
    for path in inputs:
        run_cli("train", path, "--tagger", "hmm", "--tokenizer", "learned", "-o", tmp_path / "m")
        model_files[path] = (tmp_path / "m" / "hmm_tagger" / "model.msgpack").read_bytes()
    assert [path for path, data in model_files.items() if data != model_files[TRAIN]] == []


def test_workbook_keeps_text_as_text_and_highlights_tags_of_low_confidence(tmp_path):
    sentence = Sentence(["=1+1", "007"], columns={"pos": ["SYM", "NUM"]}, confidences=[0.5, 0.99])
    write_workbook([sentence], tmp_path / "a.xlsx", WriteOptions(("pos",), confidence=True))
    header, *rows = openpyxl.load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.value for cell in header] == ["sent_id", "word_id", "word", "pos", "confidence"]
    assert [(row[2].value, row[2].data_type, row[4].value) for row in rows] == [
        ("=1+1", "s", 0.5),
        ("007", "s", 0.99),
    ]
    assert [row[3].fill.fill_type for row in rows] == ["solid", None]


@pytest.mark.parametrize(
    "word", ["<r>a</r>", "<r>_x0041_", "<r>a\x01b", "_x0041__x0042_", "😀" * 16_383], ids=len
)
def test_workbook_keeps_text_that_resembles_its_markup(tmp_path, word):
    sentence = Sentence(["a", word], columns={"tag": ["A", "B"]})
    write_workbook([sentence], path := tmp_path / "a.xlsx", WriteOptions(("tag",)))
    assert get_tagged_words(read_file(path)) == [[("a", "A"), (word, "B")]]


@pytest.mark.parametrize(
    "word", ["_x0041_x0042_", "_x0041\x01", "a" * 32_768, "😀" * 16_384], ids=len
)
def test_workbook_refuses_text_that_a_cell_would_change(tmp_path, word):
    sentence = Sentence(["a", word], columns={"tag": ["A", "B"]})
    with pytest.raises(UserError, match="give another --output-format"):
        write_workbook([sentence], tmp_path / "a.xlsx", WriteOptions(("tag",)))
    assert list(tmp_path.iterdir()) == []


def test_workbook_refuses_more_columns_than_a_sheet_has(tmp_path):
    output = OutputBatch(Slices.join([]), sent_ids=[], field_names=tuple(map(str, range(16_385))))
    with pytest.raises(UserError, match="16,384 columns"):
        xlsx.write_workbook([output], tmp_path / "a.xlsx", WriteOptions(("tag",)))


def test_workbook_continues_on_another_sheet(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 6)
    sentences = [Sentence(["a", "b"], columns={"tag": ["A", "B"]})] * 3
    write_workbook(sentences, path := tmp_path / "a.xlsx", WriteOptions(("tag",)))
    assert len(CalamineWorkbook.from_path(path).sheet_names) == 2
    assert get_tagged_words(read_file(path)) == [[("a", "A"), ("b", "B")]] * 3


def test_partly_tagged_sheet_is_completed_around_its_tags(model, tmp_path):
    rows = [("Word", "POS"), ("The", None), ("train", "PROPN"), ("left", None)]
    path = write_sheets(tmp_path / "a.xlsx", rows)
    result = run_cli("tag", model, path, "--keep-tags", "--output-format", "underscore")
    assert result.stdout == "The_DET train_PROPN left_VERB\n"
