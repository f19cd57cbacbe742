"""The averaged perceptron as a ranker: it chooses one of each example's candidates.

A candidate scores the weights of its example's shared features at index + label, and those of its
own features at their index. A binary classifier is a ranker with the labels 0 and 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from .updates import (
    UPDATE_SIZE,
    AveragedWeights,
    append_with_dropout,
    compute_dropout_threshold,
    create_averaged_weights,
    update_weight,
)
from .weights import FeatureIndices, WeightVector


class RankingDataset(NamedTuple):
    """Examples and their candidates. Item i spans `offsets[i]` to `offsets[i + 1]`."""

    shared_features: FeatureIndices
    shared_offsets: NDArray[np.int64]  # (example_count + 1,), into `shared_features`.
    candidate_offsets: NDArray[np.int64]  # (example_count + 1,), into `labels`.
    labels: NDArray[np.uint32]  # (candidate_count,)
    candidate_features: FeatureIndices
    feature_offsets: NDArray[np.int64]  # (candidate_count + 1,), into `candidate_features`.
    gold_candidates: NDArray[np.int64]  # (example_count,), into `labels`; -1 skips it.

    def truncate(self, example_count: int) -> RankingDataset:
        """The first examples."""
        return self._replace(
            shared_offsets=self.shared_offsets[: example_count + 1],
            gold_candidates=self.gold_candidates[:example_count],
        )


def allocate_dataset(
    example_count: int, shared_count: int, candidate_count: int, candidate_feature_count: int
) -> RankingDataset:
    """An uninitialized dataset, for these numbers of features and candidates in each."""
    candidate_count *= example_count
    return RankingDataset(
        np.empty(example_count * shared_count, np.uint32),
        np.zeros(example_count + 1, np.int64),
        np.zeros(example_count + 1, np.int64),
        np.empty(candidate_count, np.uint32),
        np.empty(candidate_count * candidate_feature_count, np.uint32),
        np.zeros(candidate_count + 1, np.int64),
        np.empty(example_count, np.int64),
    )


def allocate_classification_dataset(
    example_count: int, feature_count: int, label_count: int
) -> RankingDataset:
    """A candidate for each label in each example, whose shared features are uninitialized."""
    candidate_count = example_count * label_count
    labels = np.empty((example_count, label_count), np.uint32)
    labels[:] = np.arange(label_count, dtype=np.uint32)
    return RankingDataset(
        np.empty(example_count * feature_count, np.uint32),
        np.arange(0, example_count * feature_count + 1, feature_count),
        np.arange(0, candidate_count + 1, label_count),
        labels.ravel(),
        np.empty(0, np.uint32),
        np.zeros(candidate_count + 1, np.int64),
        np.empty(example_count, np.int64),
    )


def fit_ranker(
    dataset: RankingDataset,
    initial_vector: WeightVector,
    *,
    epoch_count: int,
    margin: int,
    dropout: float,
    seed: int,
) -> WeightVector:
    """Train from a copy of `initial_vector`, and return the averaged weights.

    margin: the score by which the gold candidate must win. One update changes a weight by
        UPDATE_SIZE.
    dropout: the probability that a step leaves out a shared feature.
    """
    weights, rng = create_averaged_weights(initial_vector), np.random.default_rng(seed)
    solvable = np.flatnonzero(dataset.gold_candidates >= 0)
    example_count, threshold = len(solvable), compute_dropout_threshold(dropout)
    buffer = np.empty(np.diff(dataset.shared_offsets).max(initial=0), np.uint32)
    for epoch in range(epoch_count):
        examples = rng.permutation(solvable)
        _train(weights, dataset, examples, epoch * example_count, margin, threshold, seed, buffer)
    return weights.compute_average(epoch_count * example_count)


@compile_inline
def sum_weights(
    vector: WeightVector, features: FeatureIndices, start: int, stop: int, label: int
) -> int:
    """The sum of the weights at `features[start:stop] + label`."""
    score = 0
    for index in range(u64(start), u64(stop)):
        score += vector[u64(features[index]) + u64(label)]
    return score


@compile_inline
def _find_best_candidate(
    vector: WeightVector,
    dataset: RankingDataset,
    example: int,
    shared_features: FeatureIndices,
    margin: int,
) -> int:
    """The first candidate with the highest score, when the gold one loses `margin`."""
    offsets, zero = dataset.feature_offsets, i64(0)
    best, best_score = zero, -np.inf
    for index in range(dataset.candidate_offsets[example], dataset.candidate_offsets[example + 1]):
        label, start, stop = i64(dataset.labels[index]), offsets[index], offsets[index + 1]
        score = sum_weights(vector, shared_features, zero, len(shared_features), label)
        score += sum_weights(vector, dataset.candidate_features, start, stop, zero)
        score -= margin * (index == dataset.gold_candidates[example])
        if score > best_score:
            best, best_score = index, score
    return best


def choose_candidates(vector: WeightVector, dataset: RankingDataset) -> NDArray[np.int64]:
    """The best candidate of each example, as an index into `dataset.labels`."""
    choices = np.empty(len(dataset.gold_candidates), np.int64)
    _choose_candidates(vector, dataset, choices)
    return choices


@compile_kernel
def _choose_candidates(
    vector: WeightVector, dataset: RankingDataset, choices: NDArray[np.int64]
) -> None:
    for example in range(len(choices)):
        start, stop = dataset.shared_offsets[example], dataset.shared_offsets[example + 1]
        features = dataset.shared_features[start:stop]
        choices[example] = _find_best_candidate(vector, dataset, example, features, i64(0))


@compile_inline
def _update_candidate(
    weights: AveragedWeights,
    dataset: RankingDataset,
    candidate: int,
    shared_features: FeatureIndices,
    amount: int,
    step_index: int,
) -> None:
    for feature in shared_features:
        update_weight(weights, i64(feature + dataset.labels[candidate]), amount, step_index)
    for index in range(dataset.feature_offsets[candidate], dataset.feature_offsets[candidate + 1]):
        update_weight(weights, i64(dataset.candidate_features[index]), amount, step_index)


@compile_kernel
def _train(
    weights: AveragedWeights,
    dataset: RankingDataset,
    examples: NDArray[np.int64],
    step_index: int,
    margin: int,
    dropout_threshold: int,
    seed: int,
    buffer: FeatureIndices,
) -> None:
    for example in examples:
        start, stop = dataset.shared_offsets[example], dataset.shared_offsets[example + 1]
        rng_state = combine_hashes(seed, step_index) | u64(1)
        count, _ = append_with_dropout(
            dataset.shared_features, start, stop, buffer, i64(0), dropout_threshold, rng_state
        )
        gold = dataset.gold_candidates[example]
        best = _find_best_candidate(weights.vector, dataset, example, buffer[:count], margin)
        if best != gold:
            _update_candidate(weights, dataset, gold, buffer[:count], i64(UPDATE_SIZE), step_index)
            _update_candidate(weights, dataset, best, buffer[:count], i64(-UPDATE_SIZE), step_index)
        step_index += 1
