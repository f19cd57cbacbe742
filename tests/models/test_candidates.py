import numpy as np
import pytest

from spacy_hmm_perceptron.models.lexical.candidates import (
    NO_CONSTRAINTS,
    LabelConstraints,
    select_candidates,
)
from spacy_hmm_perceptron.models.tagging.model import WordTypes

from .helpers import fit_hmm

SENTENCES = (
    "the/D walking/V talking/V singing/V dog/N Rex/P",
    "the/D kindness/N darkness/N dog/N dog/V",
)


def get_probabilities(word, constraints=NO_CONSTRAINTS, max_candidates=4, min_ratio=0.0):
    model = fit_hmm(*SENTENCES)
    (count,), (labels,), (scores,) = select_candidates(
        model.backoff_counts,
        model.extract_attributes(WordTypes.from_words([word]))[0],
        constraints,
        max_candidates=max_candidates,
        min_probability_ratio=min_ratio,
        fill_attributes=False,
    )
    return {model.labels.names[labels[rank]]: np.exp(scores[rank]) for rank in range(count)}


@pytest.mark.parametrize(
    "word, expected",
    [("dog", "N"), ("The", "D"), ("jumping", "V"), ("softness", "N"), ("Max", "P")],
)
def test_candidates_are_a_sorted_distribution(word, expected):
    probabilities = get_probabilities(word)
    assert next(iter(probabilities)) == expected
    assert list(probabilities.values()) == sorted(probabilities.values(), reverse=True)
    assert sum(probabilities.values()) == pytest.approx(1)


def test_a_known_word_has_labels_that_it_never_had():
    assert get_probabilities("walking")["N"] > 0


def test_both_limits_keep_the_most_probable_labels():
    assert list(get_probabilities("dog", max_candidates=2)) == ["N", "V"]
    assert list(get_probabilities("dog", min_ratio=0.9)) == ["N"]


def test_constraints_renormalize_over_the_allowed_labels():
    constraints = LabelConstraints(np.array([0]), np.array([[True, False, False, False]]))
    assert get_probabilities("dog", constraints) == {"D": 1}
