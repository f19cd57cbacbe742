"""The structured perceptron over lattices, with a margin and feature dropout."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_inline, compile_kernel, f32, i64, u64
from ...kernels.simd import prefetch_element
from ..decoding.lattice import Lattice, prune_candidates
from ..decoding.viterbi import NODE, Nodes, Transitions, build_first_order_transitions, run_viterbi
from .updates import (
    UPDATE_SIZE,
    AveragedWeights,
    append_with_dropout,
    compute_dropout_threshold,
    create_averaged_weights,
    update_weight,
)
from .weights import (
    FeatureIndices,
    ScoreBuffers,
    Weights,
    WeightVector,
    allocate_score_buffers,
    prefetch_vectorized_factors,
    score_label,
    score_scalar_factors,
    score_vectorized_factors,
    sum_transition_features,
    sum_vectorized_factors,
)

_PREFETCH_POSITIONS, _FEATURES_PER_CACHE_LINE = 3, 16


class SequenceDataset(NamedTuple):
    """Training sequences. Features come in groups, which positions can share.

    Group g is `features[group_offsets[g] : group_offsets[g + 1]]`. The states of `lattice` are
    labels, and its scores are added to those of the weights.
    """

    features: FeatureIndices
    group_offsets: NDArray[np.int64]
    position_groups: NDArray[np.uint32]  # (position_count, groups_per_position)
    # A position's first groups, this many, apply to all factors; the rest to vectorized ones only.
    full_group_count: int
    lattice: Lattice
    gold_candidates: NDArray[np.int64]  # (position_count,): an index into the lattice, or -1.
    sequences: NDArray[np.int64]  # (sequence_count, 2): the boundary positions around each.


class TrainingState(NamedTuple):
    """The settings and mutable arrays of one training run."""

    weights: Weights
    averaged: AveragedWeights  # Its vector is that of `weights`.
    transitions: Transitions
    order: int
    margins: NDArray[np.int64]  # (factor_count,)
    dropout_threshold: int
    beam_threshold: float
    buffers: ScoreBuffers
    lattice: Lattice  # These three hold one sequence.
    nodes: Nodes
    path: NDArray[np.uint32]


class SequenceTrainer:
    """One run of the structured perceptron. Each sequence is one step."""

    def __init__(
        self,
        weights: Weights,
        datasets: Sequence[SequenceDataset],
        *,
        margins: Sequence[int] | np.ndarray,
        dropout: float,
        order: int = 1,
        beam_threshold: float = np.inf,
    ) -> None:
        """Start from a copy of `weights`.

        datasets: all that `train_on_sequences` will be given.
        margins: for each factor, the score by which it must win where it is gold.
        order: 1 learns transitions, and 0 does not.
        beam_threshold: how far below the best of its position a candidate may score on the
            vectorized factors, and still be decoded. The gold candidate always is.
        """
        label_count = len(weights.factor_offsets) - 1
        position_count = max(np.diff(data.sequences).max(initial=0) for data in datasets) + 1
        candidate_count = max(map(_count_max_candidates, datasets))
        feature_count = max(map(_count_max_features, datasets)) + len(weights.factor_ids)
        averaged = create_averaged_weights(weights.vector)
        self.step_count = 0
        self.state = TrainingState(
            weights._replace(vector=averaged.vector),
            averaged,
            build_first_order_transitions(
                np.zeros((label_count,) * 2, np.float32), label_count - 1
            ),
            order,
            np.array(margins, np.int64),
            compute_dropout_threshold(dropout),
            beam_threshold,
            allocate_score_buffers(weights, feature_count),
            Lattice(
                np.zeros(position_count + 1, np.uint32),
                np.empty(candidate_count, np.uint16),
                np.empty(candidate_count, np.float32),
            ),
            np.empty(candidate_count, NODE),
            np.empty(position_count, np.uint32),
        )

    def train_on_sequences(
        self, dataset: SequenceDataset, sequences: NDArray[np.int64], seed: int
    ) -> None:
        """Take a step on each row of `sequences`, such as a permutation of `dataset.sequences`."""
        _train(self.state, dataset, sequences, self.step_count, seed)
        self.step_count += len(sequences)

    def compute_average(self) -> WeightVector:
        """The mean of the weights over all steps so far."""
        return self.state.averaged.compute_average(self.step_count)


def _count_max_candidates(dataset: SequenceDataset) -> int:
    offsets, (starts, stops) = dataset.lattice.offsets, dataset.sequences.T
    return int((offsets[stops + 1] - offsets[starts]).max(initial=1))


def _count_max_features(dataset: SequenceDataset) -> int:
    return int(np.diff(dataset.group_offsets).max(initial=0)) * dataset.position_groups.shape[1]


@compile_inline
def _collect_features(
    state: TrainingState, dataset: SequenceDataset, position: int, seed: int
) -> tuple[int, int]:
    """List the features that survive dropout. Returns the count for full groups, and for all."""
    rng_state = combine_hashes(seed, position) | u64(1)
    full_count = count = i64(0)
    for column in range(dataset.position_groups.shape[1]):
        group = u64(dataset.position_groups[position, column])
        count, rng_state = append_with_dropout(
            dataset.features,
            dataset.group_offsets[group],
            dataset.group_offsets[group + u64(1)],
            state.buffers.features,
            count,
            state.dropout_threshold,
            rng_state,
        )
        full_count = count if column < dataset.full_group_count else full_count
    return full_count, count


@compile_inline
def _prefetch_features(dataset: SequenceDataset, position: int) -> None:
    """Saves about 10% of training."""
    for group in dataset.position_groups[position]:
        start, stop = dataset.group_offsets[group], dataset.group_offsets[group + 1]
        for index in range(start, stop, _FEATURES_PER_CACHE_LINE):
            prefetch_element(dataset.features, index)


@compile_inline
def _apply_margin(state: TrainingState, gold_label: int, sign: int) -> None:
    """Subtract `sign * margin` from each factor of `gold_label`, for cost-augmented decoding."""
    weights = state.weights
    for index in range(weights.factor_offsets[gold_label], weights.factor_offsets[gold_label + 1]):
        factor = weights.factor_ids[index]
        state.buffers.factor_scores[factor] -= sign * state.margins[factor]


@compile_inline
def _score_position(
    state: TrainingState, dataset: SequenceDataset, position: int, first: int, stop: int, seed: int
) -> int:
    """Score and prune the candidates of `state.lattice` from `first` to `stop`. Returns their end.

    Each weight of a scalar factor is in a cache line of its own, so those are read only for the
    candidates that the vectorized factors leave within the beam.
    """
    weights, lattice, (features, factor_scores) = state.weights, state.lattice, state.buffers
    full_count, count = _collect_features(state, dataset, position, seed)
    prefetch_vectorized_factors(weights, features[:count])
    sum_vectorized_factors(weights, features, count, factor_scores)
    gold = dataset.gold_candidates[position]
    gold_label, sign = i64(dataset.lattice.states[gold]), i64(gold >= 0)
    kept_label = gold_label if sign else i64(-1)
    _apply_margin(state, gold_label, sign)
    best_score = f32(-np.inf)
    for candidate in range(first, stop):
        label = i64(lattice.states[candidate])
        lattice.scores[candidate] += score_vectorized_factors(weights, label, factor_scores)
        best_score = max(best_score, lattice.scores[candidate])
    threshold = best_score - f32(state.beam_threshold)
    stop = prune_candidates(lattice, first, stop, threshold, kept_label)
    for candidate in range(first, stop if stop - first > 1 else first):
        label = i64(lattice.states[candidate])
        score = score_scalar_factors(weights, label, features, full_count, factor_scores)
        lattice.scores[candidate] += score
    _apply_margin(state, gold_label, -sign)
    return stop


@compile_inline
def _refresh_transitions(state: TrainingState, index: int) -> None:
    """Recompute the transitions into one position of `state.lattice`, for decoding to read."""
    (offsets, states, _), (features, factor_scores) = state.lattice, state.buffers
    for previous in range(offsets[index - 1], offsets[index]):
        previous_label = i64(states[previous])
        count = sum_transition_features(state.weights, previous_label, state.buffers)
        for candidate in range(offsets[index], offsets[index + 1]):
            label = i64(states[candidate])
            score = score_label(state.weights, label, features, count, factor_scores)
            state.transitions.scores[previous_label, label] = score


@compile_inline
def _score_sequence(
    state: TrainingState, dataset: SequenceDataset, start: int, stop: int, seed: int
) -> None:
    """Fill `state.lattice` and its transitions for the positions from `start` to `stop`."""
    source, lattice = dataset.lattice, state.lattice
    end = u64(0)
    for position in range(start, stop + 1):
        first = end
        for candidate in range(u64(source.offsets[position]), u64(source.offsets[position + 1])):
            lattice.states[end] = source.states[candidate]
            lattice.scores[end] = source.scores[candidate]
            end += u64(1)
        if position + _PREFETCH_POSITIONS < stop:
            _prefetch_features(dataset, position + _PREFETCH_POSITIONS)
        if end - first > 1:
            end = _score_position(state, dataset, position, first, end, seed)
        lattice.offsets[position - start + 1] = end
        if state.order and position > start:
            _refresh_transitions(state, position - start)


@compile_inline
def _has_factor(weights: Weights, label: int, factor: int) -> bool:
    is_found = False
    for index in range(weights.factor_offsets[label], weights.factor_offsets[label + 1]):
        is_found |= weights.factor_ids[index] == factor
    return is_found


@compile_inline
def _update_features(
    state: TrainingState,
    label: int,
    competing_label: int,
    counts: tuple[int, int],
    amount: int,
    step_index: int,
) -> None:
    """Update the collected features, for the factors of `label` that `competing_label` lacks."""
    weights, (full_count, count) = state.weights, counts
    for offset in range(weights.factor_offsets[label], weights.factor_offsets[label + 1]):
        factor = weights.factor_ids[offset]
        if not _has_factor(weights, competing_label, factor):
            for index in range(count if factor < weights.vectorized_factor_count else full_count):
                feature = state.buffers.features[index]
                update_weight(state.averaged, feature + factor, amount, step_index)


@compile_inline
def _update_transition(
    state: TrainingState, previous_label: int, label: int, amount: int, step_index: int
) -> None:
    offsets, factor_ids = state.weights.factor_offsets, state.weights.factor_ids
    for previous_index in range(offsets[previous_label], offsets[previous_label + 1]):
        feature = state.weights.transition_features[factor_ids[previous_index]]
        for index in range(offsets[label], offsets[label + 1]):
            update_weight(state.averaged, feature + factor_ids[index], amount, step_index)


@compile_kernel
def _train(
    state: TrainingState,
    dataset: SequenceDataset,
    sequences: NDArray[np.int64],
    step_index: int,
    seed: int,
) -> None:
    increase, decrease = i64(UPDATE_SIZE), i64(-UPDATE_SIZE)
    for sequence in range(len(sequences)):
        start, stop = sequences[sequence, 0], sequences[sequence, 1]
        step_seed, path = combine_hashes(seed, step_index), state.path[: stop + 1 - start]
        _score_sequence(state, dataset, start, stop, step_seed)
        run_viterbi(state.lattice, state.transitions, np.inf, state.nodes, path)
        previous_gold = previous_predicted = state.lattice.states[0]
        for position in range(start + 1, stop + 1):
            predicted = state.lattice.states[path[position - start]]
            # A position without a gold label counts as correct, so nothing is learned about it.
            gold_candidate = dataset.gold_candidates[position]
            gold = predicted if gold_candidate < 0 else dataset.lattice.states[gold_candidate]
            if gold != predicted:
                counts = _collect_features(state, dataset, position, step_seed)
                _update_features(state, gold, predicted, counts, increase, step_index)
                _update_features(state, predicted, gold, counts, decrease, step_index)
            if state.order and (gold != predicted or previous_gold != previous_predicted):
                _update_transition(state, previous_gold, gold, increase, step_index)
                _update_transition(state, previous_predicted, predicted, decrease, step_index)
            previous_gold, previous_predicted = gold, predicted
        step_index += 1
