import gzip
import lzma
from compression import bz2, zstd

import pytest
import spacy
from spacy.vocab import Vocab

from spacy_hmm_perceptron.corpus.data.sentence import MAX_SENTENCE_WORDS
from spacy_hmm_perceptron.corpus.errors import CorpusError, ReadStatistics
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.building import make_doc
from spacy_hmm_perceptron.corpus.spacy_docs.extraction import extract_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.multiword_records import get_words

from ..helpers import FRENCH, conllu, list_token_values, list_words, read_docs, write_file


def test_keeps_text_and_annotation(tmp_path):
    statistics = ReadStatistics()
    (doc,) = read_docs(write_file(tmp_path, FRENCH), statistics=statistics)
    assert [sent.text for sent in doc.sents] == ["Elle parle du thé.", "I don't."]
    assert list_words(doc) == ["Elle", "parle", "du", "thé", ".", "I", "do", "n't", "."]
    assert [token.head.i for token in doc] == [1, 1, 3, 1, 1, 6, 6, 6, 6]
    assert (doc[2].pos_, doc[2].tag_, doc[2].lemma_, doc[2].dep_) == ("ADP", "E", "de", "case")
    assert (doc[1].dep_, str(doc[1].morph)) == ("ROOT", "Mood=Ind|Number=Sing")
    assert doc[2].has_morph() and not doc[2].morph
    assert (statistics.sentences, statistics.words, statistics.merged_tokens) == (2, 10, 1)
    assert statistics.dropped == {"empty nodes": 2}


@pytest.mark.parametrize(
    ("mode", "lang", "expected"),
    [
        ("split", None, "Elle parle de le thé . I do n't ."),
        ("merge", None, "Elle parle du thé . I don't ."),
        ("auto", "en", "Elle parle du thé . I do n't ."),
        ("auto", "xx", "Elle parle du thé . I don't ."),
    ],
)
def test_multiword_modes(tmp_path, mode, lang, expected):
    tokenizer = lang and spacy.blank(lang).tokenizer
    (doc,) = read_docs(write_file(tmp_path, FRENCH), mode, tokenizer=tokenizer)
    assert list_words(doc) == expected.split()
    assert doc.text == f"Elle parle {'de le' if mode == 'split' else 'du'} thé. I don't. "


def test_mixed_shows_each_form_both_ways_and_each_sentence_once(tmp_path):
    docs = read_docs(write_file(tmp_path, FRENCH * 4), "mixed")
    assert [doc[2].text for doc in docs] == ["de", "du", "de", "du"]


def test_merged_token_takes_its_head_word(tmp_path):
    text = conllu("""
        1-2 auquel
        1 à à ADP _ _ 2 case
        2 lequel lequel PRON _ _ 3 obl
        3 penser penser VERB _ _ 0 root
    """)
    (doc,) = read_docs(write_file(tmp_path, text))
    assert [(token.pos_, token.dep_, token.head.i) for token in doc] == [
        ("PRON", "obl", 1),
        ("VERB", "ROOT", 1),
    ]


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n"),
        lambda text: "\n \n" + text.replace("\n\n", "\n \t\n\n\n"),
        lambda text: text.replace("\n\n", "\n\n\ufeff"),
        lambda text: text.replace("\n\n", "\n\n# alone\n\n"),
        lambda text: text.rstrip(),
    ],
)
@pytest.mark.parametrize("read_bytes", [3, 1 << 18])
def test_line_endings_marks_and_blank_lines_change_nothing(
    tmp_path, monkeypatch, transform, read_bytes
):
    expected = list_token_values(read_docs(write_file(tmp_path, FRENCH)))
    monkeypatch.setattr(streams, "READ_BYTES", read_bytes)
    assert list_token_values(read_docs(write_file(tmp_path, transform(FRENCH)))) == expected


@pytest.mark.parametrize("encoding", ["latin-1", "gb18030", "utf-16"])
def test_encodings_and_gzip(tmp_path, encoding):
    path = write_file(tmp_path, gzip.compress(FRENCH.encode(encoding)), "corpus.conllu.gz")
    assert read_docs(path, encoding=encoding)[0][3].text == "thé"


def test_underscore_is_missing_except_as_form(tmp_path):
    (doc,) = read_docs(write_file(tmp_path, conllu("1 _ _ SYM\n2 100~000\n\n1 #\n2 a\u2028b")))
    assert list_words(doc) == ["_", "100 000", "#", "a\u2028b"]
    assert [len(sent) for sent in doc.sents] == [2, 2]
    assert not any(map(doc.has_annotation, ["TAG", "LEMMA", "MORPH", "DEP"]))
    assert doc.has_unknown_spaces


def test_annotation_coverage_holds_from_the_start_of_a_file(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "READ_BYTES", 16)
    doc = read_docs(write_file(tmp_path, conllu("1 so _ ADV\n2 untagged") + FRENCH))[0]
    assert [token.has_morph() for token in doc] == [True, False]
    assert not doc.has_unknown_spaces


def test_docs_never_cross_a_document(tmp_path):
    one = conllu("1 a")
    text = one * 3 + "# newdoc\n\n" + one + "# newdoc id = x\n" + one
    assert list(map(len, read_docs(write_file(tmp_path, text), n_sents=2))) == [2, 1, 1, 1]


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        ("# text = a\u00a0b  c\n1 a\n2 b\n3 c", "a\u00a0b  c "),
        ("# text = a, b\n1 a\n2 ,\n3 b", "a, b "),
        ("1 a _ _ _ _ _ _ _ SpacesAfter=\\s\\t\n2 b", "a \tb "),
        ("# text = a b\n1 a _ _ _ _ _ _ _ CorrectSpaceAfter=No\n2 b", "a b "),
        ("# text = something else\n1 a _ _ _ _ _ _ _ SpaceAfter=No\n2 b", "ab "),
    ],
)
def test_spacing(tmp_path, rows, text):
    path = write_file(tmp_path, conllu(rows))
    assert read_docs(path)[0].text == text
    assert not any(token.is_space or token.text.isspace() for token in read_docs(path, "split")[0])


def test_incomplete_trees_do_not_move_sentence_starts(tmp_path):
    text = conllu("""
        1 a _ X _ _ 2 dep
        2 b _ X _ _ 0 root
        3 c _ X _ _ 0 root

        1 d _ X
        2 e _ X _ _ 0 root

        1 f _ X
        2 g _ X
    """)
    statistics = ReadStatistics()
    docs = read_docs(write_file(tmp_path, text), statistics=statistics)
    assert [sent.text for doc in docs for sent in doc.sents] == ["a b c", "d e", "f g"]
    assert docs[0][0].head.text == "b"
    assert statistics.dropped["heads of incomplete trees"] == 2


INVALID = [
    ("1\ta\t_\n\n", 1, "10 tab-separated columns"),
    (conllu("1 a\n3 b"), 2, "expected word id 2"),
    (conllu("1 a\n1 b"), 2, "blank line missing"),
    (conllu("1 a\n# text = b\n1 b"), 2, "blank line missing"),
    (conllu("# c\n1-2 ab\n1 a\n2 b _ _ _ _ 3"), 4, "HEAD '3' is out of range"),
    (conllu("1 a _ _ _ _ 2\n2 b _ _ _ _ 1"), 1, "cycle"),
    (conllu("1 a\n2-3 bc\n2 b"), 2, "bad range"),
    (conllu("1-2 ab\n1 a\n2-3 bc\n2 b\n3 c"), 3, "bad range"),
    (conllu("1 a\n1.1 e\n2 b _ NN"), 3, "'NN' is not a UD tag.*CoNLL-X"),
    (conllu("1 a _ X _ Foo"), 1, "malformed FEATS"),
    (conllu("1 a _ X _ A=b|A=c"), 1, "malformed FEATS"),
    (conllu("1  a"), 1, "FORM is empty"),
    (conllu("1 a _ X NN~"), 1, "XPOS 'NN ' begins or ends"),
    (conllu("1 a\n2 \udce9"), 2, "not UTF-8.*--encoding"),
    (conllu("1 a\n2 b _ _ _ _ 2"), 2, "cycle"),
    (conllu("0.1 a"), 1, "no words"),
    (conllu("01 a"), 1, "expected word id 1, found '01'"),
    (conllu("1 a\n2 b\0"), 2, "not UTF-8"),
]


@pytest.mark.parametrize(("text", "line", "message"), INVALID)
def test_invalid_sentences_are_rejected_or_skipped(tmp_path, text, line, message):
    path = write_file(tmp_path, (FRENCH + text + FRENCH).encode(errors="surrogateescape"))
    line += FRENCH.count("\n")
    with pytest.raises(CorpusError, match=f"corpus.conllu:{line}: .*{message}"):
        read_docs(path)
    errors = []
    docs = read_docs(path, statistics=ReadStatistics(on_invalid=errors.append))
    assert [error.line for error in errors] == [line]
    assert list(map(len, docs)) == [9, 9]


def test_conllx(tmp_path):
    text = conllu("1 Hi hi I UH sg|nom 0 ROOT 0 ROOT\n2 you you P PRP _ 1 VMOD 1 VMOD")
    (doc,) = read_docs(write_file(tmp_path, text, "corpus.conllx"))
    assert [(t.pos_, t.tag_, t.head.i) for t in doc] == [("", "UH", 0), ("", "PRP", 0)]


@pytest.mark.parametrize(
    ("make_text", "message"),
    [
        (lambda: "x" * (streams.MAX_BYTES + 1), "line longer than"),
        (lambda: "1\tword\n" * (streams.MAX_BYTES // 6), "sentence longer than"),
        (
            lambda: conllu("".join(f"{n + 1} a\n" for n in range(MAX_SENTENCE_WORDS + 1))),
            "sentence longer than 100,000 words",
        ),
    ],
)
def test_input_past_a_limit_is_rejected(tmp_path, make_text, message):
    with pytest.raises(CorpusError, match=f":1: {message}"):
        read_docs(write_file(tmp_path, make_text()))


@pytest.mark.parametrize(
    ("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma), ("zst", zstd)]
)
def test_compressed_files_are_read_unless_truncated(tmp_path, suffix, module):
    data, name = module.compress(FRENCH.encode()), f"a.conllu.{suffix}"
    assert read_docs(write_file(tmp_path, data, name))[0][3].text == "thé"
    with pytest.raises(CorpusError, match=f"corrupt .{suffix} file"):
        read_docs(write_file(tmp_path, data[:-20], name))


def test_a_file_of_comments_has_no_sentences(tmp_path):
    assert read_docs(write_file(tmp_path, "# nothing\n")) == []


def test_plus_files_are_read_by_their_headers_even_when_joined(tmp_path):
    text = (
        "# global.columns = ID FORM NER UPOS\n1-2\tdu\t_\t_\n1\tde\tO\tADP\n2\tle\tO\tDET\n\n"
        "# global.columns = XPOS FORM\nVB\tGo\n"
    )
    first, second = read_sentences(write_file(tmp_path, text, "a.conllup"))
    assert (first.words, first.columns, first.text) == (["de", "le"], {"pos": ["ADP", "DET"]}, "du")
    assert (second.words, second.columns, second.origin[1]) == (["Go"], {"tag": ["VB"]}, 6)


def test_a_plus_header_must_name_the_form(tmp_path):
    with pytest.raises(CorpusError, match=r":1: global.columns must name FORM"):
        read_docs(write_file(tmp_path, "# global.columns = ID UPOS\n1\tX\n"))


def test_unresolved_multiwords_and_paragraphs_are_kept_in_docs(tmp_path):
    path = write_file(tmp_path, FRENCH.replace("# text = I", "# newpar\n# text = I"))
    sentences = list(read_sentences(path))
    assert [sentence.starts_paragraph for sentence in sentences] == [False, True]
    doc = make_doc(Vocab(), sentences, paragraph_breaks=True)
    assert doc.text == "Elle parle du thé.\n\nI don't. "
    assert [(word.text, word.pos_) for word in get_words(doc[2])] == [("de", "ADP"), ("le", "DET")]
    (restored,) = extract_sentences([doc])
    for sentence, expected in zip(restored, sentences, strict=True):
        assert (sentence.words, sentence.multiwords) == (expected.words, expected.multiwords)
        assert sentence.columns["lemma"] == expected.columns["lemma"]
        assert sentence.starts_paragraph == expected.starts_paragraph
    # A Doc has one head for `du`, so its other word depends on the main one.
    assert (restored[0].heads, restored[1].heads) == ([2, 0, 5, 3, 2, 2], [2, 0, 2, 2])
