"""Real corpora in formats other than CoNLL-U."""

import re
from itertools import accumulate

import pytest

from spacy_hmm_perceptron.corpus.files.discovery import Split
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.reading import read_corpus_files, select_corpus_files

from .formats.tables.helpers import read_file


@pytest.mark.parametrize(
    ("name", "options", "sentence_count", "word_count"),
    [
        ("brown", {"format": "slash"}, 57_340, 1_161_192),
        ("conll2000", {}, 8_936, 211_727),
        # 50,919 lines are a period, and most of the 2,432 others that are ? or ! end a sentence.
        ("mac_morpho", {"encoding": "latin-1"}, pytest.approx(52_500, abs=1000), 1_221_464),
        ("treebank/tagged", {}, pytest.approx(3_914, rel=0.01), 94_200),
    ],
)
def test_directory_is_read_whole(corpora_directory, name, options, sentence_count, word_count):
    options = ReadOptions(**options)
    files = select_corpus_files(
        [corpora_directory / name], ReadOptions(options.format), split=Split.TRAIN
    ).files
    lengths = [len(sentence.words) for sentence in read_corpus_files(files, options)]
    assert (len(lengths), sum(lengths)) == (sentence_count, word_count)


def test_penn_treebank_sentences_are_those_of_its_parse_trees(corpora_directory):
    match_count = total_count = 0
    for path in (corpora_directory / "treebank" / "tagged").glob("*.pos"):
        parsed = (path.parent.parent / "combined" / f"{path.stem}.mrg").read_text()
        trees = re.split(r"^\(", parsed, flags=re.MULTILINE)[1:]
        lengths = (len(re.findall(r"\((?!-NONE-)[^\s()]+ [^\s()]+\)", tree)) for tree in trees)
        expected = list(accumulate(lengths))
        ends = list(accumulate(len(sentence.words) for sentence in read_file(path)))
        if ends[-1] == expected[-1]:  # A few files have words that their trees lack.
            match_count += 2 * len(set(ends).intersection(expected))
            total_count += len(ends) + len(expected)
    # The tagged and the parsed files themselves divide headlines and addresses differently.
    assert total_count > 6000 and match_count / total_count > 0.98
