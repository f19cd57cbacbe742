"""Reading `word/TAG` and `word_TAG`."""

import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError

from ...helpers import write_file
from .helpers import get_tagged_words, read_file


def read_texts(directory, text):
    return [
        " ".join(sentence.words) for sentence in read_file(write_file(directory, text, "a.pos"))
    ]


@pytest.mark.parametrize(
    ("name", "text", "format"),
    [
        ("a.pos", "\n\t1/2/CD a_b/NN\n\n//SYM\n", None),
        ("a.txt", "<S ID=1>\n1/2_CD a_b_NN\n</S>\n/_SYM", None),
        ("ca01", "\ufeff1/2/CD  a_b/NN \r\n//SYM\r\n", "slash"),
        ("a.txt", "1/2_CD\na_b_NN\n\n/_SYM\n", None),
        ("a.pos", "[ 1\\/2/CD ]\n\n[ a_b/NN ]\n====================\n\\//SYM\n", None),
    ],
)
def test_reads_words_and_tags(tmp_path, name, text, format):
    sentences = read_file(write_file(tmp_path, text, name), format)
    assert get_tagged_words(sentences) == [[("1/2", "CD"), ("a_b", "NN")], [("/", "SYM")]]
    assert sentences[0].spaces_after is None and "pos" not in sentences[0].columns


def test_one_word_a_line_is_split_after_final_punctuation(tmp_path):
    expected = ['" Sim . "', '" Quem ? " perguntou .', "( Não ! )", "Fim"]
    text = "".join(f"{word}_N\n" for word in " ".join(expected).split())
    assert read_texts(tmp_path, text) == expected


def test_penn_treebank_quote_after_a_blank_line_closes_its_sentence(tmp_path):
    text = "``/`` Go/VB ./.\n\n''/''\n[ He/PRP ]\nleft/VBD ./.\n"
    assert read_texts(tmp_path, text) == ["`` Go . ''", "He left ."]


def test_ud_tags_give_pos(tmp_path):
    sentences = read_file(write_file(tmp_path, "Dogs/NOUN bark/VERB", "a.pos"))
    assert get_tagged_words(sentences, "pos") == [[("Dogs", "NOUN"), ("bark", "VERB")]]


def test_columns_name_the_fields_of_an_item(tmp_path):
    path = write_file(tmp_path, "and/or/CC/and&#47;or dogs/NNS/dog", "a.pos")
    sentences = read_file(path, columns="word,tag,lemma")
    assert get_tagged_words(sentences, "lemma") == [[("and/or", "and/or"), ("dogs", "dog")]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pos", "a/DT b/NN\nc/DT d\n", "a.pos:2: expected word/TAG, found 'd'"),
        ("a.pos", "a/DT b/NN\nc/\n", "a.pos:2: expected word/TAG"),
        ("a.pos", "a/DT\u00a0b/NN\n", "a.pos:1: expected word/TAG"),
        ("a.pos", "a/b_c\n", "a.pos: .* raw text.* --format"),
        ("a.txt", "Just some prose and/or verse.\n", "a.txt: .* annotation is needed"),
        ("a.pos", "The/DT/the dogs/NNS/dog bark/VBP/bark\n", "a.pos:1: .* give --columns"),
        ("a.pos", "DET/The NOUN/dogs VERB/bark\n", "swapped.* --columns"),
        ("a.pos", b"a/DT b/NN\ncaf\xe9/NN b/NN\n", "a.pos:2: not UTF-8"),
        ("a.dat", "a/DT\n", "give --format"),
    ],
)
def test_invalid_input_names_its_cause(tmp_path, name, text, message):
    with pytest.raises(CorpusError, match=message):
        read_file(write_file(tmp_path, text, name))
