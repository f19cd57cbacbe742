"""`tag` from and to tables and records, and what it keeps of them."""

import csv
import json
from compression import zstd
from unittest.mock import patch

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import FORMATS
from spacy_hmm_perceptron.workflows.tag import run as tag

from ...corpus.formats.tables.helpers import read_file, write_sheets
from ...corpus.helpers import conllu, write_file
from ...corpus.tagging import NLP, tag_file, tag_to_records
from ...helpers import TEST, run_cli, run_failing_cli

REVIEWS = 'id,label,text\n1,pos,"I left early, and so did he."\n2,neg,"It was ""fine""."\n'
WORDS = st.sampled_from(
    [*"a7_\"',;=-@<&", "=1+1", "'=x", "-SUM(1)", "007", "a b", "<s>", "word", "#"]
)


def read_records(path):
    if path.suffix == ".xlsx":
        header, *rows = openpyxl.load_workbook(path).active.values
        return [dict(zip(header, row, strict=True)) for row in rows if any(row)]
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="," if path.suffix == ".csv" else "\t"))


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_the_texts_of_a_table_are_tagged_with_its_other_columns(tmp_path, name):
    records = tag_to_records(tmp_path, REVIEWS, name)
    assert [(x["text"], x["id"], x["label"], x["source_line"]) for x in records] == [
        ("I left early, and so did he.", "1", "pos", 2),
        ('It was "fine".', "2", "neg", 3),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "My reviews\nid\tBody\n7\tWe left.\n"),
        ("a.jsonl", '{"id": "7", "Body": "We left."}'),
    ],
)
def test_text_field_names_the_texts(tmp_path, name, content):
    (record,) = tag_to_records(tmp_path, content, name, text_field="Body")
    assert (record["words"], record["id"]) == (["We", "left", "."], "7")
    with pytest.raises(CorpusError, match="Body"):
        tag_to_records(tmp_path, content, name, text_field="other")


def test_texts_under_another_heading_are_refused(tmp_path):
    with pytest.raises(CorpusError, match=r"column 2 holds whole texts.*--text-field"):
        tag_to_records(tmp_path, "id,review\n1,We left early.\n2,It was fine.\n", "a.csv")


def test_a_workbook_of_texts(model, tmp_path):
    path = write_sheets(tmp_path / "a.xlsx", [("Text", "Year"), ("We left.", 1990)])
    assert "# meta::Year = 1990\n" in run_cli("tag", model, path).stdout


def test_a_dialogue_with_tabs_is_prose(tmp_path):
    (record,) = tag_to_records(tmp_path, "JOHN:\tHello\nMARY:\tHi\nJOHN:\tBye\n", "a.txt")
    assert "Bye" in record["words"]


@pytest.mark.parametrize("output_format", ["csv", "tsv", "xlsx"])
def test_records_with_different_fields_share_one_header(tmp_path, output_format):
    paths = [
        write_file(tmp_path, REVIEWS, "a.csv"),
        write_file(tmp_path, '{"text": "Go", "pos": [1]}', "b.jsonl"),
    ]
    with patch.object(tag, "load_with_compile_jobs", return_value=NLP):
        tag.tag_files(
            "stub", paths, tag.TagSettings(), output=(output := tmp_path / f"out.{output_format}")
        )
    first, *_, last = read_records(output)
    assert list(first) == ["sent_id", "word_id", "word", "pos", "lemma", "id", "label", "input_pos"]
    assert (first["word"], first["label"], last["word"], last["input_pos"]) == (
        "I",
        "pos",
        "Go",
        "[1]",
    )
    assert [set(sentence.columns) for sentence in read_file(output)] == [
        {"pos", "tag", "lemma"}
    ] * 3


@pytest.mark.parametrize("output_format", ["csv", "tsv", "xlsx"])
@settings(max_examples=20)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=4))
def test_every_sheet_that_tag_writes_is_read_back(tmp_path_factory, output_format, sentences):
    lines = "".join(json.dumps({"words": words}) + "\n" for words in sentences)
    output = tag_file(
        write_file(tmp_path_factory.getbasetemp(), lines, "sheet.jsonl"), output_format
    )
    assert [sentence.words for sentence in read_file(output)] == sentences


def test_a_formula_stays_text_in_csv(tmp_path):
    output = tag_file(write_file(tmp_path, "=1+1 @ann -5 @SUM(1)", "a.tok"), "csv")
    assert [record["word"] for record in read_records(output)] == [
        "'=1+1",
        "@ann",
        "-5",
        "'@SUM(1)",
    ]


def test_a_sheet_that_was_sorted_reads_as_before(model, tmp_path):
    run_cli("tag", model, TEST, "--confidence", "--output", output := tmp_path / "a.xlsx")
    records = sorted(read_records(output), key=lambda record: record["confidence"])
    path = write_sheets(
        tmp_path / "b.xlsx", [list(records[0]), *(list(x.values()) for x in records)]
    )
    assert [x.words for x in read_file(path)] == [x.words for x in read_file(TEST)]


def test_a_word_with_a_line_break_is_read_back(tmp_path):
    path = write_file(tmp_path, json.dumps({"words": ["15\n000", "euros"]}), "a.jsonl")
    assert read_file(tag_file(path, "xlsx"))[0].words == ["15 000", "euros"]


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_keep_tags_keeps_the_other_columns_and_ids(model, tmp_path, name):
    rows = [
        ("Sentence", "Word", "POS", "Lemma", "Gloss"),
        ("s7", "The", "X", "the", "x"),
        (None, "train", None, None, "a, b"),
    ]
    run_cli(
        "tag", model, write_sheets(tmp_path / "a.xlsx", rows), "--keep-tags", "-o", tmp_path / name
    )
    assert [
        [record[key] or "" for key in ("sent_id", "word", "pos", "lemma", "Gloss")]
        for record in read_records(tmp_path / name)
    ] == [
        ["s7", "The", "X", "the", "x"],
        ["s7", "train", "NOUN", "", "a, b"],
    ]


@pytest.mark.parametrize("options", [{}, {"keep_tags": True}])
def test_a_record_keeps_all_its_fields(tmp_path, options):
    fields = {"words": ["keyword"], "tag": "news", "source_file": "a.pdf", "input_tag": 1}
    (record,) = tag_to_records(
        tmp_path, json.dumps({"text": "We left.", **fields}), "a.jsonl", **options
    )
    assert record["words"] == ["We", "left", "."]
    assert [value for name, value in record.items() if name.startswith("input_")] == [
        *fields.values()
    ]


@pytest.mark.parametrize("text", [None, 7, ["We", "left"]])
def test_a_list_of_keywords_does_not_replace_a_missing_text(model, tmp_path, text):
    path = write_file(tmp_path, json.dumps({"text": text, "words": ["keyword"]}), "a.jsonl")
    assert 'a string in the field "text"' in run_failing_cli("tag", model, path, "--keep-tags")


def test_an_annotated_record_keeps_its_other_fields(tmp_path):
    content = '{"tokens": ["Go"], "pos": ["VERB"], "id": 7}'
    (record,) = tag_to_records(tmp_path, content, "a.jsonl", keep_tags=True)
    assert (record["pos"], record["id"]) == (["VERB"], 7)


def test_least_confident_replaces_no_file(model, tmp_path):
    output = write_file(tmp_path, "corrected", "round1.csv")
    assert "exists" in run_failing_cli("tag", model, TEST, "--least-confident", 2, "-o", output)
    assert output.read_text() == "corrected"


@pytest.mark.parametrize(
    ("output_format", "expected"),
    [("vertical", "\ndu\tADP|DET\tE|D\t_||Definite=Def\tde|le\n"), ("tagged", " du/ADP|DET ")],
)
def test_a_multiword_token_is_written_as_it_was_typed(
    full_model, tmp_path, output_format, expected
):
    options = ["--output-format", output_format]
    text = run_cli("tag", full_model, *options, stdin="Elle parle du thé.").stdout
    assert expected in text
    columns = "word,pos,tag,morph,lemma" if output_format == "vertical" else None
    path = write_file(tmp_path, text, "a" + FORMATS[output_format].extensions[0])
    (sentence,) = read_file(path, columns=columns)
    assert (sentence.words[2], sentence.columns["pos"][2]) == ("du", "ADP")
    assert (
        expected
        in run_cli(
            "tag",
            full_model,
            path,
            "--keep-tags",
            *options,
            *(["--input-columns", columns] if columns else []),
        ).stdout
    )


@pytest.mark.parametrize("name", ["a.vrt", "a.csv"])
def test_tokens_with_their_words_are_read_back_as_multiword_tokens(full_model, tmp_path, name):
    columns = "token,word,pos,morph"
    run_cli(
        "tag", full_model, "--columns", columns, "-o", tmp_path / name, stdin="Elle parle du thé."
    )
    (sentence,) = read_file(tmp_path / name, columns=columns if name == "a.vrt" else None)
    assert sentence.multiwords == [(2, 4, "du")] and sentence.words[2:4] == ["de", "le"]
    assert sentence.columns["morph"][2:4] == ["_", "Definite=Def"]


def test_a_large_field_is_not_repeated_without_limit(model, tmp_path):
    record = {"text": "Go.\n\n" * 20_000, "html": "x" * 500_000}
    path = write_file(tmp_path, json.dumps(record), "a.jsonl")
    assert "a.jsonl:1: the output would repeat" in run_failing_cli(
        "tag", model, path, "--output-format", "jsonl"
    )
    assert run_cli("tag", model, path).stdout.count("meta::html") == 1


@pytest.mark.parametrize("name", ["a.xlsx.zst", "a.spacy.zst"])
def test_a_compressed_file_is_refused_once_it_is_past_the_limit(model, tmp_path, monkeypatch, name):
    monkeypatch.setattr(streams, "MAX_BINARY_BYTES", 1000)
    path = write_file(tmp_path, zstd.compress(bytes(10_000_000)), name)
    assert "larger than 1,000 bytes" in run_failing_cli("tag", model, path)


@pytest.mark.parametrize("command", ["tag", "convert"])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.conllu"])
def test_metadata_beside_a_corpus_is_skipped(model, tmp_path, command, name):
    (corpus := tmp_path / "corpus").mkdir()
    contents = {
        "a.txt": "We/PRON left/VERB ./PUNCT",
        "a.csv": "word,pos\nWe,PRON\n",
        "a.conllu": conllu("1 We"),
    }
    write_file(corpus, contents[name], name)
    write_file(corpus, '{\n "title": "Letters"\n}', "info.json")
    write_file(corpus, '{"title": "Letters"}', "metadata.json")
    write_file(corpus, "name,sex\nann,F\nbob,M\ncat,F\ndan,M\n", "speakers.csv")
    arguments = [model, corpus] if command == "tag" else [corpus, tmp_path / "out"]
    result = run_cli(command, *arguments)
    assert "Skipped (has no words or texts)" in result.stderr and "ann" not in result.stdout
    assert len(list(tmp_path.glob("out/*"))) == (command == "convert")


@pytest.mark.parametrize(("content", "expected"), [("a\rb\r\nc\n", 2), ("a\rb\rc", 3)])
@pytest.mark.parametrize("read_bytes", [1, 1 << 20])
def test_a_carriage_return_ends_a_line_only_without_line_feeds(
    tmp_path, monkeypatch, content, expected, read_bytes
):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    assert len(tag_to_records(tmp_path, content, "a.txt", format="lines")) == expected


@pytest.mark.parametrize("name", ["config.cfg", "meta.json"])
@pytest.mark.parametrize("fraction", [0, 0.1, 0.5, 0.8])
def test_a_truncated_model_is_one_line_of_error(model, tmp_path, name, fraction):
    data = (model.copy(tmp_path / "model") / name).read_bytes()
    (tmp_path / "model" / name).write_bytes(data[: int(fraction * len(data))])
    assert f"{name} is truncated" in run_failing_cli("tag", tmp_path / "model", stdin="Go")
