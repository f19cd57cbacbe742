import pytest

from spacy_hmm_perceptron.corpus.resources.lookups import read_lemma_tables

pytest.importorskip("spacy_lookups_data")


def test_index_exceptions_and_lookup_table_are_read():
    expected = {("solemn", "adj", ""), ("geese", "noun", "goose"), ("nodded", "", "nod")}
    assert expected <= set(read_lemma_tables("en"))


def test_table_for_one_part_of_speech_gives_its_tag():
    assert ("agat", "adp", "ag") in read_lemma_tables("ga")


def test_rules_give_an_inflected_form_its_tags():
    rows = {row for row in read_lemma_tables("en") if row[0] in ("discovers", "models")}
    assert rows == {
        ("discovers", "verb", "discover"),
        ("models", "noun", "model"),
        ("models", "verb", "model"),
    }


def test_a_function_word_is_not_listed_as_its_rare_homograph():
    rows = {row for row in read_lemma_tables("fr") if row[0] in ("tu", "vas") and row[1]}
    assert rows - {("vas", "aux", "aller")} == {
        ("tu", "function word", ""),
        ("tu", "pron", ""),
        ("vas", "verb", "aller"),
    }
    assert ("dio", "function word", "") not in read_lemma_tables("es")
