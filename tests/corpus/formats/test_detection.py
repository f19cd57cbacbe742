"""One format, and one reading of a table, for the same bytes."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import read_sentences

from ...helpers import run_cli
from ..helpers import FRENCH, write_file
from ..tagging import tag_content, tag_to_records

WORDS = ["Dogs", "bark", "she", "Why", "?", ".", "!", ",", ")", "''", "..."]


@pytest.mark.parametrize(
    "content",
    [
        "Dogs\tNNS\nbark\tVBP\n.\t.\n\nGo\tVB\n",
        "word,pos\nDogs,NOUN\nbark,VERB\n",
        "a/b c/d e/f\nis a list of pairs\n",
        "Dogs/NNS\nbark/VBP\n./.\n",
    ],
)
def test_the_format_does_not_depend_on_how_fast_lines_arrive(tmp_path, monkeypatch, content):
    expected = tag_content(tmp_path, content, "a.txt")
    monkeypatch.setattr(streams, "READ_BYTES", 3)
    assert tag_content(tmp_path, content, "a.txt") == expected


def test_a_format_chosen_by_content_is_printed(model):
    assert "<stdin>: format conllu" in run_cli("tag", model, stdin=FRENCH).stderr


@settings(max_examples=25)
@given(
    runs=st.lists(st.lists(st.sampled_from(WORDS), min_size=3, max_size=9), min_size=1, max_size=3),
    header=st.sampled_from(["", "word\tpos\tlemma\n"]),
    tag=st.sampled_from(["NOUN", "noun", "NN"]),
    ending=st.sampled_from(["", "\n", "\n\n"]),
    read_bytes=st.sampled_from([3, 1 << 20]),
)
def test_a_table_reads_alike_under_every_extension_and_in_both_commands(
    tmp_path_factory, runs, header, tag, ending, read_bytes
):
    directory, results = tmp_path_factory.mktemp("tables"), []
    lines = [[f"{word}\t{tag}\t{word.lower()}" for word in ("Go", "on", *run)] for run in runs]
    lines[0][0] = f"Go\t{tag}\t<unknown>"
    content = header + "\n\n".join(map("\n".join, lines)) + ending
    with patch.object(streams, "READ_BYTES", read_bytes):
        for name in ("a.tsv", "a.vrt", "a.txt"):
            sentences = list(read_sentences(write_file(directory, content, name)))
            results.append([(sentence.words, sentence.columns) for sentence in sentences])
            records = tag_to_records(
                directory, content, name, keep_tags=True, columns=("word", "tag")
            )
            expected = [(sentence.words, sentence.columns["tag"]) for sentence in sentences]
            assert [(record["words"], record["tag"]) for record in records] == expected
    assert results[0] == results[1] == results[2]
    assert results[0][0][1]["lemma"][:2] == ["", "on"]


@pytest.mark.parametrize(
    "content",
    [
        "sentence\tword\ttag\n1\tGo\tVB\n1\t.\t.\n1\tOn\tRP\n2\tNow\tRB\n",
        "My corpus\nGo\tVB\n.\t.\nOn\tRP\n\nNow\tRB\n",
        "word\ttag\nGo\tVB\n.\t.\nOn\tRP\nword\ttag\nNow\tRB\n",
    ],
)
@pytest.mark.parametrize("name", ["a.tsv", "a.vrt"])
def test_ids_titles_and_repeated_headers_hold_under_every_extension(tmp_path, content, name):
    sentences = read_sentences(write_file(tmp_path, content, name))
    assert [sentence.words for sentence in sentences] == [["Go", ".", "On"], ["Now"]]


def test_columns_separated_by_spaces_are_a_table_in_both_commands(tmp_path):
    content = "The DT B-NP\ndog NN I-NP\nand CC O\nthe DT B-NP\ncat NN I-NP\n\n"
    (record,) = tag_to_records(tmp_path, content, "a.txt")
    (sentence,) = read_sentences(tmp_path / "a.txt")
    assert record["words"] == sentence.words == ["The", "dog", "and", "the", "cat"]
