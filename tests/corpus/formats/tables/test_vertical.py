import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.formats import read_sentences

from ...helpers import FRENCH, write_file
from ...tagging import tag_content

ANNOTATED = """\
<doc id="one">
<p>
<s n="1">
<name>
Dogs\tNNS\tdog
</name>
bark\tVBP\tbark
<g/>
.\tSENT\t.
</s>
</p>
<p>
<s n="2">
AT&amp;T\tNP\t<unknown>
&lt;\tSYM\t&lt;
&copy=1\tSYM
</s>
</p>
</doc>
"""


def read_file(directory, text, **options):
    return list(read_sentences(write_file(directory, text, "a.vrt"), ReadOptions(**options)))


@pytest.mark.parametrize("read_bytes", [3, 1 << 20])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\t \n"])
def test_structure_glue_and_entities(tmp_path, monkeypatch, read_bytes, line_end):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    first, second = read_file(tmp_path, ANNOTATED.replace("\n", line_end))
    assert (first.text, second.words) == ("Dogs bark.", ["AT&T", "<", "&copy=1"])
    assert first.columns == {"tag": ["NNS", "VBP", "SENT"], "lemma": ["dog", "bark", "."]}
    assert second.columns == {"tag": ["NP", "SYM", "SYM"], "lemma": ["", "<", ""]}
    assert (second.starts_document, second.starts_paragraph, second.origin[1]) == (False, True, 14)


def test_columns_are_recognized_by_their_values(tmp_path):
    text = "Dogs\tdog\t0.981\tNumber=Plur\tNNS\tNOUN\nbark\tbark\t1.000\t_\tVBP\tVERB\n"
    assert read_file(tmp_path, text)[0].columns == {
        "pos": ["NOUN", "VERB"],
        "tag": ["NNS", "VBP"],
        "morph": ["Number=Plur", "_"],
        "lemma": ["dog", "bark"],
    }


def test_a_header_or_the_option_names_the_columns(tmp_path):
    (by_header,) = read_file(tmp_path, "tag\tword\nVB\tGo\n")
    (by_option,) = read_file(tmp_path, "VB\tGo\n", columns=("tag", "word"))
    for sentence in (by_header, by_option):
        assert (sentence.words, sentence.columns) == (["Go"], {"tag": ["VB"]})


@pytest.mark.parametrize(
    ("line", "message"),
    [("Go VB", "expected word<TAB>tag"), ("Go\tVB\tx", "expected word<TAB>tag"), ("\tVB", "empty")],
)
def test_a_malformed_line_is_rejected(tmp_path, line, message):
    with pytest.raises(CorpusError, match=f"a.vrt:4: .*{message}"):
        read_file(tmp_path, f"a\tDT\ndog\tNN\n\n{line}\n")


@pytest.mark.parametrize("read_bytes", [3, 1 << 20])
def test_unmarked_sentences_end_at_final_punctuation(tmp_path, monkeypatch, read_bytes):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    sentences = read_file(tmp_path, "Go\tVB\n.\tSENT\nWhy\tWRB\n?\tSENT\nNo\tUH\n")
    assert [sentence.words for sentence in sentences] == [["Go", "."], ["Why", "?"], ["No"]]


def test_a_file_without_tags_is_not_a_corpus(tmp_path):
    with pytest.raises(CorpusError, match="in separate columns"):
        read_file(tmp_path, "<s>\nGo VB\n</s>\n")


@pytest.mark.parametrize("read_bytes", [3, 1 << 20])
def test_tagging_passes_markup_through(tmp_path, monkeypatch, read_bytes):
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    lines = tag_content(tmp_path, ANNOTATED, "a.vrt", "vertical").split("\n")
    assert [line.split("\t")[0] for line in lines] == [
        line.split("\t")[0].replace("&copy", "&amp;copy") for line in ANNOTATED.split("\n")
    ]
    assert lines[4] == "Dogs\tNOUN\tdogs"


def test_sentence_and_text_tags_are_added_where_missing(tmp_path):
    output = tag_content(tmp_path, "<u>\nGo\n\nNow\n</u>\n", "a.vrt", "vertical", columns=("word",))
    assert output == '<text id="a.vrt">\n<u>\n<s>\nGo\n</s>\n<s>\nNow\n</s>\n</u>\n</text>\n'


def test_raw_text_gets_structure_glue_and_escapes(tmp_path):
    output = tag_content(tmp_path, "R&D!\n\n< x", "a&b.txt", "vertical", columns=("pos", "word"))
    assert output.split("\n") == [
        '<text id="a&amp;b.txt">',
        *("<p>", "<s>", "PUNCT\tR&amp;D", "<g/>", "PUNCT\t!", "</s>", "</p>"),
        *("<p>", "<s>", "PUNCT\t&lt;", "NOUN\tx", "</s>", "</p>"),
        *("</text>", ""),
    ]


def test_conllu_keeps_its_documents_words_and_other_columns(tmp_path):
    output = tag_content(tmp_path, FRENCH, "a.conllu", "vertical", columns=("word", "tag"))
    assert output.startswith(
        '<text id="one">\n<s>\nElle\tP\nparle\tV\nde\tE\nle\tD\nthé\tN\n<g/>\n'
    )
    assert "do\tV\n<g/>\nn't\tR\n" in output


def test_skipping_a_sentence_keeps_the_markup_balanced(tmp_path):
    content = b"<s>\ncaf\xe9\nnoir\n</s>\n<s>\nGo\n</s>\n"
    output = tag_content(tmp_path, content, "a.vrt", "vertical", skip_invalid=True)
    assert output == '<text id="a.vrt">\n<s>\n</s>\n<s>\nGo\tNOUN\tgo\n</s>\n</text>\n'
