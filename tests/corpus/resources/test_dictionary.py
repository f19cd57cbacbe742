import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.resources.dictionary import read_dictionary

from ..formats.tables.helpers import write_sheets
from ..helpers import write_file

WITH_LEMMAS = [("dogs", "n", "dog"), ("dogs", "v", "dog"), ("dogged", "v", "dog")]
WITHOUT_LEMMAS = [(word, tag, "") for word, tag, _ in WITH_LEMMAS]

BOOK_AND_PLUGIN = [("book", "NOUN", ""), ("book", "VERB", ""), ("plugin", "NOUN", "")]
LOWER_CASE_TAGS = [("book", "n"), ("book", "v"), ("plugin", "n"), ("we", "p")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dogs\tn\tdog\ndogs\tv\tdog\ndogged\tv\tdog", WITH_LEMMAS),
        ("dogs\tdog\tn\ndogs\tdog\tv\ndogged\tdog\tv\n", WITH_LEMMAS),
        ("dog\tdogs\tn\ndog\tdogs\tv\ndog\tdogged\tv\n", WITH_LEMMAS),
        (
            "\ufeffMy list;;\r\nLemma;Form;POS\r\ndog;dogs;n, v\r\n;;\r\ndog;dogged;v\r\n",
            WITH_LEMMAS,
        ),
        ("dogs n\ndogs v\ndogged v\n", WITHOUT_LEMMAS),
        ("dogs\tn\tv\ndogged\tv\n", WITHOUT_LEMMAS),
        ("book NOUN VERB\nplugin NOUN\n", BOOK_AND_PLUGIN),
        ("book\tNOUN\tVERB\nplugin\tNOUN\n", BOOK_AND_PLUGIN),
        ("book n v\nplugin n\nwe p\n", [(*entry, "") for entry in LOWER_CASE_TAGS]),
        ('dogs,"n, v",an animal\ndogged,v,followed\n', WITHOUT_LEMMAS),
        ("Headword,Gloss,Part of speech\nanjing,dog,n\n", [("anjing", "n", "anjing")]),
        ("dog\ncat\nhot dog\n", [("dog", "", ""), ("cat", "", ""), ("hot dog", "", "")]),
    ],
)
def test_layouts(tmp_path, text, expected):
    assert read_dictionary(write_file(tmp_path, text, "dictionary.txt")) == expected


def test_workbook(tmp_path):
    path = write_sheets(tmp_path / "a.xlsx", [("Word", "Tag", "Lemma"), *WITH_LEMMAS])
    assert read_dictionary(path) == WITH_LEMMAS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no entries"),
        ("a\tn\n\tv\n", ":2: the cell for the word is empty"),
        (b"a\tn\ncaf\xe9\tn\n", ":2: not UTF-8 text; save the file as UTF-8"),
        ("".join(f"w{index}\tgloss{index}\tn\n" for index in range(30)), "add a header row"),
        (
            "Part of speech,Gloss\nnoun,a pet\nverb,to go\n",
            ":1: the header names no column of words",
        ),
        ("Entry\tPOS\ndog\tn\ncat\tn\n", ":1: the header names no column of words"),
        ("My list\n\nterm;part of speech\ndog;n\n", ":3: the header names no column of words"),
        ("```csv\ndog,n\ncat,n\n```\n", ":1: Markdown is not a table"),
        ("dog\ncat\n```\n", ":3: Markdown is not a table"),
        ("| dog | n |\n| cat | n |\n", ":1: Markdown is not a table"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_dictionary_names_its_cause(tmp_path, text, message):
    with pytest.raises(CorpusError, match=message):
        read_dictionary(write_file(tmp_path, text, "dictionary.tsv"))


@pytest.mark.parametrize(
    "words", [["ice cream", "hot dog", "New York", "cat"], ["the", "of", "form", "word", "zoo"]]
)
def test_a_list_loses_no_word_or_phrase(tmp_path, words):
    entries = read_dictionary(write_file(tmp_path, "\n".join(words), "a.txt"))
    assert [entry.word for entry in entries] == words


@pytest.mark.parametrize(
    "rows", [[("tag", "n"), ("dog", "n")], [("'s", "POS"), ("dog", "NN")], [("Tag", "NOUN")]]
)
def test_an_entry_that_resembles_a_header_is_kept(tmp_path, rows):
    entries = read_dictionary(write_file(tmp_path, "\n".join(map("\t".join, rows)), "a.tsv"))
    assert [entry[:2] for entry in entries] == rows


def test_every_sheet_is_read(tmp_path):
    sheets = ([("Headword", "POS"), (word, "n")] for word in ("ant", "bee"))
    assert [x.word for x in read_dictionary(write_sheets(tmp_path / "a.xlsx", *sheets))] == [
        "ant",
        "bee",
    ]


@pytest.mark.parametrize(
    "text",
    [
        '<?xml version="1.0"?>\n<lift/>\n',
        '{"dog": "n"}',
        "\\lx dog\n\\ps n\n",
        "dog NOUN\nice cream NOUN\n",
    ],
)
def test_what_is_no_table_is_refused(tmp_path, text):
    with pytest.raises(CorpusError, match=r"not a table|a phrase needs a tab"):
        read_dictionary(write_file(tmp_path, text, "a.txt"))
