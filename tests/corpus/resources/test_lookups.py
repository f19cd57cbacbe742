import pytest

from spacy_hmm_perceptron.corpus.resources.lookups import read_lemma_tables

pytest.importorskip("spacy_lookups_data")


def test_index_exceptions_and_lookup_table_are_read():
    expected = {("solemn", "adj", ""), ("geese", "noun", "goose"), ("leaned", "", "lean")}
    assert expected <= set(read_lemma_tables("en"))


def test_table_for_one_part_of_speech_gives_its_tag():
    assert ("agat", "adp", "ag") in read_lemma_tables("ga")
