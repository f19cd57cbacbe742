from functools import partial

import numpy as np
import pytest

from spacy_hmm_perceptron.models.hmm.tables import compute_emission_table, compute_transition_table
from spacy_hmm_perceptron.models.tagging.model import WordTypes

from .helpers import fit_hmm

SENTENCES = ("the/D dog/N barks/V", "the/D dog/N", "dogs/N bark/V")
D, N, V, BOUNDARY = range(4)


fit_add_one = partial(fit_hmm, smoothing="add-one")


def test_add_one_bigrams_match_a_worked_example():
    expected = [
        # D     N      V      stop
        [1 / 6, 3 / 6, 1 / 6, 1 / 6],  # after D, seen twice
        [1 / 7, 1 / 7, 3 / 7, 2 / 7],  # after N, seen three times
        [1 / 6, 1 / 6, 1 / 6, 3 / 6],  # after V, seen twice
        [3 / 7, 2 / 7, 1 / 7, 1 / 7],  # at the start of three sentences
    ]
    assert np.exp(fit_add_one(*SENTENCES).transitions.scores) == pytest.approx(np.array(expected))


def test_add_one_trigrams_match_a_worked_example():
    scores, rows, _, _ = fit_add_one(*SENTENCES, order=2).transitions
    assert np.exp(scores[rows[D, N]]) == pytest.approx([1 / 6, 1 / 6, 2 / 6, 2 / 6])
    assert np.exp(scores[rows[BOUNDARY, N]]) == pytest.approx([1 / 5, 1 / 5, 2 / 5, 1 / 5])
    assert np.exp(scores[rows[V, V]]) == pytest.approx([1 / 4] * 4)


def test_add_one_emissions_match_a_worked_example():
    # Five known words and one unknown add 6 to the counts of D (2), N (3) and V (2).
    candidates = (
        fit_add_one(*SENTENCES).encode_word_types(WordTypes.from_words(["dog", "cat"])).candidates
    )
    emissions = [[np.exp(candidates.get_score(word, tag)) for tag in (D, N, V)] for word in (0, 1)]
    assert emissions[0] == pytest.approx([1 / 8, 3 / 9, 1 / 8])
    assert emissions[1] == pytest.approx([1 / 8, 1 / 9, 1 / 8])


def test_no_transition_is_counted_across_a_missing_label():
    scores = fit_add_one("a/D b/ c/N").transitions.scores
    assert np.exp(scores[D]) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("order", [1, 2])
def test_interpolated_rows_are_distributions(order):
    sentences = [*SENTENCES, "The/D Dog/N barks/", "Rex/N barks/V"] * 20
    model = fit_hmm(*sentences, order=order)
    assert len(model.state_labels) > len(model.labels) + 1
    assert np.exp(model.transitions.scores).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_add_one_trigrams_over_many_labels_are_refused_before_training():
    with pytest.raises(ValueError, match=r"300 labels.*interpolated"):
        fit_add_one(" ".join(f"w/T{i}" for i in range(300)), order=2)


def test_labeled_tables_match_the_worked_example():
    model = fit_add_one(*SENTENCES)
    assert compute_transition_table(model).get("<boundary>", "D") == pytest.approx(3 / 7)
    assert compute_emission_table(model, ["dog"]).get("N", "dog") == pytest.approx(3 / 9)
    trigrams = compute_transition_table(fit_add_one(*SENTENCES, order=2))
    assert trigrams.get("D", "N", "V") == pytest.approx(2 / 6)


def test_labeled_tables_name_split_states():
    model = fit_hmm(*["the/D dog/N", "Rex/N barks/V"] * 40, "a/D Max/N", "a/D Tom/N")
    assert compute_transition_table(model).get("D [the]", "N [dog]") > 0.8
    emissions = compute_emission_table(model, ["the", "Tom"])
    assert emissions.get("D [the]", "the") == pytest.approx(1, abs=0.05)
    assert emissions.get("N (capitalized)", "Tom") > emissions.get("N", "Tom") == 0
