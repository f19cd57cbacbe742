"""The generic perceptron, on data that has nothing to do with words."""

import numpy as np
import pytest

from spacy_hmm_perceptron.models.decoding.lattice import Candidates, build_lattice
from spacy_hmm_perceptron.models.learning.ranking import RankingDataset, fit_ranker
from spacy_hmm_perceptron.models.learning.sequence_training import SequenceDataset, SequenceTrainer
from spacy_hmm_perceptron.models.learning.weights import (
    allocate_weight_vector,
    compute_transitions,
    create_weights,
    decode_weight_vector,
    encode_weight_vector,
)

BOUNDARY = 2
# Labels alternate from 0. Every position has the same feature, so only transitions can tell.
GOLD = np.array([BOUNDARY, 0, 1, 0, 1, BOUNDARY, 0, 1, 0, BOUNDARY])


def make_dataset():
    type_ids = (GOLD != BOUNDARY).astype(np.uint32)
    states = np.array([[BOUNDARY, 0], [0, 1]], np.uint16)
    candidates = Candidates(np.array([1, 2], np.uint8), states, np.zeros((2, 2), np.float32))
    lattice = build_lattice(type_ids, candidates)
    return SequenceDataset(
        features=np.array([0], np.uint32),
        group_offsets=np.array([0, 1]),
        position_groups=np.zeros((len(GOLD), 1), np.uint32),
        full_group_count=1,
        lattice=lattice,
        gold_candidates=lattice.find_candidates(GOLD),
        sequences=np.array([[0, 5], [5, 9]]),
    )


def create_trainer(dataset, order, **settings):
    vector = allocate_weight_vector(200)
    vector[:2] = 5, -3  # Starting from other weights than zero covers continued training.
    weights = create_weights(vector, [[0], [1], [2]], np.array([32, 64, 96]))
    return SequenceTrainer(
        weights, [dataset], margins=[20] * 3, dropout=0.2, order=order, **settings
    )


@pytest.mark.parametrize("order", [0, 1])
def test_the_lazy_average_equals_the_naive_one(order):
    trainer, snapshots = create_trainer(dataset := make_dataset(), order), []
    for step_index in range(12):
        trainer.train_on_sequences(dataset, dataset.sequences[[step_index % 2]], seed=0)
        snapshots.append(trainer.state.weights.vector.copy())
    average = trainer.compute_average()
    assert (average != snapshots[-1]).any()
    assert np.abs(average - np.mean(snapshots, axis=0)).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("order", [0, 1])
def test_transitions_are_learned_only_at_order_one(order):
    trainer = create_trainer(dataset := make_dataset(), order)
    trainer.train_on_sequences(dataset, np.tile(dataset.sequences, (10, 1)), seed=0)
    scores = compute_transitions(trainer.state.weights).scores
    assert (scores[0, 1] > scores[0, 0] and scores[1, 0] > scores[1, 1]) == bool(order)
    assert scores.any() == bool(order)


@pytest.mark.parametrize("beam_threshold, expected", [(np.inf, [0, 1] * 4), (50.0, [0, 0, 1] * 2)])
def test_the_beam_drops_candidates_that_are_far_behind_but_never_the_gold_one(
    beam_threshold, expected
):
    dataset = make_dataset()
    dataset.lattice.scores[dataset.lattice.states == 1] = -100
    trainer = create_trainer(dataset, 1, beam_threshold=beam_threshold)
    trainer.train_on_sequences(dataset, dataset.sequences[:1], seed=0)
    lattice = trainer.state.lattice
    assert lattice.states[lattice.offsets[1] : lattice.offsets[5]].tolist() == expected


def test_transition_scores_sum_over_vectorized_and_scalar_factors():
    rng = np.random.default_rng(0)
    vector = allocate_weight_vector(1000)
    vector[:] = rng.integers(-100, 100, len(vector))
    label_factors = [[150], [3], [199, 0, 119, 120], [*range(110, 125)]]
    features = rng.integers(0, 700, 200)
    scores = compute_transitions(create_weights(vector, label_factors, features)).scores
    expected = [
        [vector[features[previous][:, None] + factors].sum() for factors in label_factors]
        for previous in label_factors
    ]
    assert scores.tolist() == expected


def test_the_ranker_learns_shared_and_candidate_features_and_skips_unsolvable_examples():
    dataset = RankingDataset(
        shared_features=np.array([0, 10], np.uint32),
        shared_offsets=np.array([0, 1, 1, 2]),
        candidate_offsets=np.array([0, 2, 4, 6]),
        labels=np.array([0, 1] * 3, np.uint32),
        candidate_features=np.array([20, 21], np.uint32),
        feature_offsets=np.array([0, 0, 0, 1, 2, 2, 2]),
        gold_candidates=np.array([1, 2, -1]),
    )
    settings = {"epoch_count": 5, "margin": 10, "dropout": 0.0, "seed": 0}
    vector = fit_ranker(dataset, allocate_weight_vector(30), **settings)
    assert np.flatnonzero(vector > 0).tolist() == [1, 20]
    assert np.flatnonzero(vector < 0).tolist() == [0, 21]


def test_a_weight_vector_round_trips():
    vector = np.array([0, -32767, 0, 5, 0, 0, 0, 0, 0, 7], np.int16)
    assert decode_weight_vector(encode_weight_vector(vector), 10).tolist() == vector.tolist()
