"""Reading text tables and workbooks."""

import csv
import datetime
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.corpus.errors import CorpusError, ReadStatistics
from spacy_hmm_perceptron.corpus.formats.tables import xlsx
from spacy_hmm_perceptron.corpus.formats.tables.layout import parse_columns_option
from spacy_hmm_perceptron.errors import UserError

from ...helpers import write_file
from .helpers import get_tagged_words, read_file, write_sheets

EXPECTED = [[("Dogs", "NNS"), (",", ","), ('"', "QT")], [("Go", "VB"), ("on", "RP")]]


@pytest.mark.parametrize(
    ("name", "text", "columns"),
    [
        ("a.tsv", 'Dogs\tNNS\n,\t,\n"\tQT\n \n\nGo\tVB\non\tRP', None),
        ("a.tsv", 'Word\tPOS tag\nDogs\tNNS\n,\t,\n""""\tQT\n\t\nGo\tVB\non\tRP\n', None),
        ("a.tsv", '<s>\nDogs\tNNS\n,\t,\n"\tQT\n</s>\n# sent_id = 2\nGo\tVB\non\tRP\n', None),
        ("a.tsv", 'My corpus\n# Source: notes\nDogs\tNNS\n,\t,\n"\tQT\n\nGo\tVB\non\tRP\n', None),
        ("a.tsv", 'Tag\tWord\nNNS\tDogs\n,\t,\nQT\t"\n\nVB\tGo\nRP\ton\n', None),
        ("a.txt", 'Dogs\tNNS\n,\t,\n"\tQT\n\nGo\tVB\non\tRP\n', None),
        ("a.csv", '\ufeffToken;POS\r\nDogs;NNS\r\n,;,\r\n"""";QT\r\n;\r\nGo;VB\r\non;RP\r\n', None),
        ("a.csv", 'Notes,\n,\nWORD,TAG\nDogs,NNS\n",",","\n"""",QT\n,\nGo,VB\non,RP\n', None),
        ("a.csv", 'Sentence #;Word;Tag\ns1;Dogs;NNS\n;,;,\n\n;"""";QT\ns2;Go;VB\n;on;RP\n', None),
        ("a.csv", 'word;tag;note\nDogs;NNS;"two\nlines"\n,;,;\n"""";QT;\n\nGo;VB;\non;RP;\n', None),
        ("a.csv", 'word;tag\nDogs;NNS\n,;,\n"""";QT\nword;tag\nGo;VB\non;RP\n', None),
        ("a.txt", 'Dogs NNS B\n, , O\n" QT O\n\nGo  VB B\non RP I\n', "word,pos,_"),
        ("a.tsv", '1\tNNS\tDogs\n1\t,\t,\n1\tQT\t"\n2\tVB\tGo\n2\tRP\ton\n', "sent_id,tag,word"),
    ],
)
def test_layouts_give_the_same_sentences(tmp_path, name, text, columns):
    sentences = read_file(write_file(tmp_path, text, name), columns=columns)
    assert get_tagged_words(sentences) == EXPECTED
    assert [list(sentence.columns) for sentence in sentences] == [["tag"], ["tag"]]


@given(
    rows=st.lists(
        st.tuples(*[st.text("a\"',;<>#/ ", min_size=1, max_size=4).map("x{}y".format)] * 2)
    ),
    delimiter=st.sampled_from("\t;,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_csv_is_read_back(tmp_path_factory, rows, delimiter, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("word", "tag"), *rows])
    path = write_file(tmp_path_factory.getbasetemp(), text.getvalue(), "property.csv")
    assert [*words for words in get_tagged_words(read_file(path, columns="word,tag"))] == rows


@pytest.mark.parametrize("words", [["a", '""', "b"], ['"', '"a"', '""""', '""', "b"]])
def test_quotation_marks_in_an_unquoted_file_with_tabs_are_words(tmp_path, words):
    text = "".join(f"{word}\tX\n" for word in words)
    (sentence,) = read_file(write_file(tmp_path, text, "a.tsv"))
    assert sentence.words == words


def test_quotation_mark_does_not_join_the_rows_of_an_unquoted_file(tmp_path):
    text = 'word\ttag\tlemma\n"\tX\tq\na\tX\t"a\nb\tX\tb"\nc\tX\tc\n'
    (sentence,) = read_file(write_file(tmp_path, text, "a.tsv"))
    assert sentence.words == ['"', "a", "b", "c"]
    assert sentence.columns["lemma"] == ["q", '"a', 'b"', "c"]


def test_full_width_digits_in_ids_are_digits(tmp_path):
    text = "sent_id,word_id,word\n\uff11,1,a\n1,\uff12,b\n2,\uff12,d\n2,1,c\n"
    sentences = read_file(write_file(tmp_path, text, "a.csv"))
    assert [sentence.words for sentence in sentences] == [["a", "b"], ["c", "d"]]


def test_header_names_every_attribute(tmp_path):
    text = "ID,Form,Lemma,UPOS,XPOS,Feats\n1,Dogs,dog,noun,NNS,Number=Plur\n2,bark,,VERB,_,_\n"
    (sentence,) = read_file(write_file(tmp_path, text, "a.csv"))
    assert sentence.columns == {
        "pos": ["NOUN", "VERB"],
        "tag": ["NNS", ""],
        "morph": ["Number=Plur", "_"],
        "lemma": ["dog", ""],
    }


def test_header_with_an_unknown_heading_is_not_data(tmp_path):
    sentences = read_file(write_file(tmp_path, "Kata,Tag\n" + "a,DT\nb,NN\n\n" * 30, "a.csv"))
    assert get_tagged_words(sentences) == [[("a", "DT"), ("b", "NN")]] * 30


@pytest.mark.parametrize(
    ("text", "columns", "attrs"),
    [
        ("Dogs\tNOUN\nbark\tVERB\n", None, {"pos", "tag"}),
        ("Dogs\tNOUN\nbark\tVERB\n", "word,tag", {"tag"}),
        ("Dogs\tNNS\tdog\nbark\tVBP\tbark\n", None, {"tag", "lemma"}),
        ("Dogs\tNNS\tB-NP\nrun\tVBP\tB-VP\n", None, {"tag"}),
    ],
)
def test_values_decide_the_attributes(tmp_path, text, columns, attrs):
    (sentence,) = read_file(write_file(tmp_path, text, "a.tsv"), columns=columns)
    assert set(sentence.columns) == attrs


@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
def test_table_without_sentence_marks_is_split_at_final_punctuation(tmp_path, line_end):
    sentences = read_file(write_file(tmp_path, f"Go\tVB{line_end}!\t.{line_end}" * 40, "a.tsv"))
    assert get_tagged_words(sentences) == [[("Go", "VB"), ("!", ".")]] * 40


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"T{index % 3}\tw{index}\n" for index in range(40)), "swapped.* --columns"),
        ("1\tDogs\tNNS\n2\tbark\tVBP\n3\t.\t.\n", "only numbers.* --columns"),
        ("".join(f"w{index}s\tw{index}\n" for index in range(40)), "holds lemmas.* --columns"),
        ("a\tDET\n\n" * 40 + "a\tDET\nb\tNUON\n", "a.tsv:81: word 2 .* 'NUON' is not a UD tag"),
        ("word,upos,xpos\na,DT,O\n", "'DT' is not a UD tag.* --columns"),
        ("word,pos,feats\na,DET,plural\n", "malformed FEATS 'plural'"),
        ("a,DT\nb,NN\n1,000,CD\n", "a.tsv:3: expected 2 columns separated by commas, found 3"),
        ("a\tDT\n\tNN\n", "a.tsv:2: the cell for the word is empty"),
        ('a\tDT\nb\tNN\n"c\nd"\tNN\n', "a.tsv:3: a cell contains a tab or a line break"),
        ('a\tDT\nb\tNN\n"c\td"\tNN\n', "a.tsv:3: a cell contains a tab or a line break"),
        ("one\ntwo\n", "a.tsv:1: expected a word and a tag"),
        (b"a\tDT\ncaf\xe9\tNN\n", "a.tsv:2: not UTF-8"),
        ("a\tDT\n" * 100_001, "a.tsv:1: sentence longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_table_names_its_cause(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read_file(write_file(tmp_path, text, "a.tsv"))


def test_invalid_sentence_can_be_skipped(tmp_path):
    errors = []
    path = write_file(tmp_path, "a\tDT\n\tNN\n\nb\tNN\nc\t\n", "a.tsv")
    sentences = read_file(path, statistics=ReadStatistics(errors.append))
    assert get_tagged_words(sentences) == [[("b", "NN"), ("c", "")]]
    assert [error.line for error in errors] == [2]


@pytest.mark.parametrize("text", ["tag,lemma", "word,tag,tag", "word,chunk", ""])
def test_invalid_columns_option_is_rejected(text):
    with pytest.raises(UserError, match="--columns must list word"):
        parse_columns_option(text)


def test_workbook_reads_sheets_with_a_header_and_numbers_as_typed(tmp_path):
    today = datetime.date(2024, 1, 2)
    first = [["Field notes"], [], [None, "Word", "POS", "Checked"], [None, 7, "CD", today]]
    second = [["Token", "Tag"], [2.5, "CD"], [], [True, "JJ"], ["007", "CD"]]
    path = write_sheets(tmp_path / "a.xlsx", [["Tag", "Meaning"], ["CD", "number"]], first, second)
    assert get_tagged_words(read_file(path)) == [
        [("7", "CD")],
        [("2.5", "CD")],
        [("TRUE", "JJ"), ("007", "CD")],
    ]


def test_workbook_without_a_header_reads_its_first_sheet(tmp_path):
    path = write_sheets(tmp_path / "a.xlsx", [], [["a", "DT"]], [["notes", "here"]])
    assert get_tagged_words(read_file(path)) == [[("a", "DT")]]


def test_word_that_became_a_date_is_reported_with_its_row(tmp_path):
    rows = [[], [], ["word", "tag"], [datetime.date(2024, 1, 2), "CD"]]
    with pytest.raises(CorpusError, match=r"a\.xlsx:4: .* to a date"):
        read_file(write_sheets(tmp_path / "a.xlsx", rows))


def test_corrupt_workbook_is_rejected(tmp_path):
    with pytest.raises(CorpusError, match=r"not an \.xlsx workbook"):
        read_file(write_file(tmp_path, "word,tag\n", "a.xlsx"))


def test_workbook_past_the_size_limit_is_rejected(tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_UNCOMPRESSED_BYTES", 1000)
    with pytest.raises(CorpusError, match="larger than 1,000 bytes"):
        read_file(write_sheets(tmp_path / "a.xlsx", [["a", "DT"]]))
