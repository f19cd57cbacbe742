"""Tables as people save them: each is read as it was meant, or refused with its cause."""

import csv
import io

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.corpus.errors import CorpusError

from ...helpers import write_file
from .helpers import get_tagged_words, read_file, write_sheets

SENTENCES = [[f"Word{index}", "is", "here", "."] for index in range(12)]
TAGS = ["NOUN", "AUX", "ADV", "PUNCT"]
ROWS = [f"{word},{tag}\n" for words in SENTENCES for word, tag in zip(words, TAGS, strict=True)]
CELLS = st.text("a7\"',;<>#/=+ é", min_size=1, max_size=4).filter(lambda text: text == text.strip())


def read_words(path, **options):
    return [list(sentence.words) for sentence in read_file(path, **options)]


@given(
    sentences=st.lists(st.lists(CELLS, min_size=1, max_size=4), min_size=1, max_size=4),
    note=st.sampled_from(["", 'say "a"', "two\nlines", "a,b;c\td"]),
    delimiter=st.sampled_from("\t;,"),
    quoting=st.sampled_from(
        [
            csv.QUOTE_MINIMAL,
            csv.QUOTE_ALL,
            csv.QUOTE_NONNUMERIC,
            csv.QUOTE_STRINGS,
            csv.QUOTE_NOTNULL,
        ]
    ),
)
def test_any_table_from_csv_writer_is_read_back(
    tmp_path_factory, sentences, note, delimiter, quoting
):
    text = io.StringIO()
    rows = [(index, word, "X", note) for index, words in enumerate(sentences) for word in words]
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("Sentence", "Word", "POS", "Notes"), *rows])
    path = write_file(tmp_path_factory.getbasetemp(), text.getvalue(), "property.csv")
    assert read_words(path, columns="sent_id,word,pos,_") == sentences


@pytest.mark.parametrize(
    ("delimiter", "options"),
    [
        (",", {}),
        (";", {"quoting": csv.QUOTE_ALL}),
        ("\t", {}),
        ("\t", {"quoting": csv.QUOTE_NONE, "quotechar": None}),
    ],
)
def test_each_treebank_is_read_back(test_data_directory, tmp_path, delimiter, options):
    for source in sorted(test_data_directory.glob("treebanks/*/*-dev.conllu")):
        expected = get_tagged_words(read_file(source), "pos")
        with (path := tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
            rows = [*[*pairs, ()] for pairs in expected]
            csv.writer(file, delimiter=delimiter, **options).writerows([("word", "pos"), *rows])
        assert get_tagged_words(read_file(path), "pos") == expected, source


def test_the_dialect_is_chosen_at_the_first_quotation_mark(tmp_path):
    path = write_file(tmp_path, "a\tX\nb\tY\n\n" * 1000 + '"\tQ\nc\tX\n"\tQ\n', "a.tsv")
    assert read_words(path)[-1] == ['"', "c", '"']


def test_a_quotation_mark_in_the_last_column_is_a_word(tmp_path):
    path = write_file(
        tmp_path, 'Word,POS,Lemma\r\n"""",PUNCT,""""\r\nGo,VERB,go\r\n"""",PUNCT,""""\r\n', "a.csv"
    )
    assert read_file(path)[0].columns["lemma"] == ['"', "go", '"']


@pytest.mark.parametrize("position", [2, 4, 23])
def test_a_stray_blank_row_changes_no_sentence(tmp_path, position):
    text = "".join(["Word,POS\n", *ROWS[:position], ",\n", *ROWS[position:]])
    assert read_words(write_file(tmp_path, text, "a.csv")) == SENTENCES


@pytest.mark.parametrize(
    "text",
    [
        "Doc,Sentence,Word,POS\na,1,Dogs,NOUN\na,1,bark,VERB\n\nb,1,Cats,NOUN\nb,1,purr,VERB\n",
        "Doc,Sentence,Word,POS\na,1,Dogs,NOUN\n\na,1,bark,VERB\nb,1,Cats,NOUN\nb,1,purr,VERB\n",
        "Sentence,Word,POS\n1,Dogs,NOUN\n1,bark,VERB\n\n1,Cats,NOUN\n1,purr,VERB\n",
        "sent_id,word_id,word,pos\n1,1,Dogs,NOUN\n1,2,bark,VERB\n1,1,Cats,NOUN\n\n1,2,purr,VERB\n",
        "sent_id,word_id,word,pos\ns10,2,purr,VERB\ns9,2,bark,VERB\ns10,1,Cats,NOUN\ns9,1,Dogs,NOUN\n",
    ],
)
def test_repeated_ids_and_sorting_change_no_sentence(tmp_path, text):
    assert read_words(write_file(tmp_path, text, "a.csv")) == [["Dogs", "bark"], ["Cats", "purr"]]


def test_ids_that_start_again_in_each_document_are_no_sorting(tmp_path):
    rows = (f"{index // 4 % 3},{row}" for index, row in enumerate(ROWS))
    assert (
        read_words(write_file(tmp_path, "Sentence,Word,POS\n" + "".join(rows), "a.csv"))
        == SENTENCES
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "Sentence,Word,POS,POS (corrected)\n1,Dogs,VERB,NOUN\n",
            "columns 3 and 4 could each be the pos.*sent_id,word,_,pos",
        ),
        (
            "a.csv",
            "Kata,Kelas\nSaya,PRON\nmakan,VERB\nikan,NOUN\n",
            "a.csv:1: the headings 'Kata, Kelas'.*--columns",
        ),
        ("a.csv", "Kata,Kelas\nSaya,pr\nmakan,v\nikan,n\nitu,pr\nkue,n\n", "the headings"),
        (
            "a.txt",
            "word@A\tA\t00:01\tSaya\nword@A\tA\t00:02\tini\npos@A\tA\t00:01\tpro\n",
            "could each be the tag",
        ),
        (
            "a.vrt",
            "<s>\nDogs\tDogs\tdog\tNOUN\ngeese\tgeese\tgoose\tNOUN\n</s>\n",
            "could each be the lemma",
        ),
        (
            "a.tsv",
            "text\tlabel\nI left early.\tneg\nIt was great.\tpos\n",
            "column 1 holds whole texts",
        ),
        (
            "a.tsv",
            "word\ttag\nI left early.\tneg\nIt was great.\tpos\n",
            "column 1 holds whole texts",
        ),
        ("a.csv", 'word,tag\na,DT\n",QT\nb,NN\n', "a.csv:3: a quotation mark is unmatched"),
        (
            "a.csv",
            "Word,POS\n" + "".join(sorted(ROWS, key=lambda row: row.split(",")[1])),
            "the rows are sorted",
        ),
        (
            "a.csv",
            "sent_id,word,pos,confidence\n2,b,X,0.3\n1,d,X,0.4\n2,a,X,0.8\n2,e,X,0.9\n1,c,X,1\n1,f,X,1\n",
            "the rows are sorted",
        ),
        ("a.csv", "id,author\n1,ann\n2,bob\n", "holds only numbers"),
        ("a.txt", "Just some prose.\nAnd more of it.\n", "annotation is needed"),
    ],
    ids=lambda value: value[:20],
)
def test_what_would_be_a_guess_is_refused(tmp_path, name, text, message):
    with pytest.raises(CorpusError, match=message):
        read_file(write_file(tmp_path, text, name))


def test_columns_make_an_unknown_header_readable(tmp_path):
    path = write_file(tmp_path, "Kata,Kelas\nSaya,PRON\nmakan,VERB\nikan,NOUN\n", "a.csv")
    assert read_words(path, columns="word,pos") == [["Saya", "makan", "ikan"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Sentence #,Word,POS,Tag\nSentence: 1,Ann,NNP,B-per\n,bakes,VBZ,O\n"),
        ("a.conll", "-DOCSTART- -X- -X- O\n\nAnn NNP B-NP B-PER\nbakes VBZ B-VP O\n"),
        (
            "a.cupt",
            "# global.columns = ID FORM XPOS PARSEME:MWE\n1\tAnn\tNNP\t*\n2\tbakes\tVBZ\t*\n",
        ),
    ],
)
def test_other_annotation_is_not_taken_for_tags(tmp_path, name, text):
    (sentence,) = read_file(write_file(tmp_path, text, name))
    assert (sentence.words, sentence.columns) == (["Ann", "bakes"], {"tag": ["NNP", "VBZ"]})


@pytest.mark.parametrize("first_header", [("Kata", "Kelas"), ("Word", "POS")])
def test_a_legend_is_never_read_as_the_corpus(tmp_path, first_header):
    legend = [("Tag", "Meaning", "Form"), ("NOUN", "a noun", "dogs")]
    path = write_sheets(tmp_path / "a.xlsx", [first_header, ("Dogs", "NOUN")], legend)
    with pytest.raises(CorpusError, match=r"the sheets .* have different headers"):
        read_file(path)


@pytest.mark.parametrize(("value", "number_format"), [(0.5, "0%"), (7, "000"), (3.5, "0.00")])
def test_a_word_that_is_shown_as_another_number_is_refused(tmp_path, value, number_format):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as workbook:
        sheet, cell_format = (
            workbook.add_worksheet(),
            workbook.add_format({"num_format": number_format}),
        )
        sheet.write_row(1, 2, ["Score", "Word", "POS"])
        sheet.write_row(2, 2, [None, 7, "NUM"])
        sheet.write_row(3, 2, [None, None, "NUM"])
        sheet.write_number(2, 2, value, cell_format)
        sheet.write_number(3, 3, value, cell_format)
    with pytest.raises(CorpusError, match=r"a\.xlsx:4: .* formatted number"):
        read_file(path)
