"""Kernels that score word types, and then the positions of a sequence."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import bind_kernel, compile_inline, compile_kernel, compile_macro, f32, i64, u64
from ...kernels.simd import (
    PREFETCH_DISTANCE,
    VECTOR_LENGTH,
    accumulate_row,
    create_accumulator,
    prefetch_element,
    store_accumulator,
)
from ..data.sequences import TypeIds
from ..decoding.lattice import Candidates, Lattice, PositionCount, copy_candidates, prune_candidates
from ..learning.updates import MAX_WEIGHT
from ..learning.weights import (
    WEIGHTS_PER_CACHE_LINE,
    FeatureIndices,
    ScoreBuffers,
    Weights,
    allocate_score_buffers,
    prefetch_scalar_factors,
    prefetch_vectorized_factors,
    score_label,
    score_vectorized_factors,
    sum_vectorized_factors,
)
from ..lexical.columns import LexicalAttributes
from .features import (
    OFFSETS,
    PAIR_COUNT,
    ContextWindow,
    PairGroups,
    count_full_pairs,
    extract_word_features,
    get_context_window,
    select_paired_attributes,
    write_pair_features,
)

NEIGHBOR_COUNT = len(OFFSETS) - 1


class ContextArrays(NamedTuple):
    """What the perceptron keeps of each word type for scoring the words around it."""

    paired_attributes: LexicalAttributes  # From `select_paired_attributes`.
    # (type_count, NEIGHBOR_COUNT, vectorized_factor_count): its features' sums at OFFSETS[1:].
    neighbor_scores: NDArray[np.int16]


class _Scorer(NamedTuple):
    weights: Weights
    candidates: Candidates
    context: ContextArrays
    groups: PairGroups
    full_pair_count: int
    beam_threshold: float
    buffers: ScoreBuffers


def score_word_types(
    weights: Weights, lex_attrs: LexicalAttributes, candidates: Candidates, groups: PairGroups
) -> ContextArrays:
    """Add each word's center features to its candidates' scores, and sum its other features."""
    shape = len(lex_attrs), NEIGHBOR_COUNT, weights.vectorized_factor_count
    context = ContextArrays(select_paired_attributes(lex_attrs, groups), np.empty(shape, np.int16))
    factor_scores = allocate_score_buffers(weights, 0).factor_scores
    features, group_offsets = extract_word_features(lex_attrs)
    _score_groups(
        weights, features, group_offsets, candidates, factor_scores, context.neighbor_scores
    )
    return context


@compile_kernel
def _score_groups(
    weights: Weights,
    features: FeatureIndices,
    group_offsets: NDArray[np.int64],
    candidates: Candidates,
    factor_scores: NDArray[np.int32],
    neighbor_scores: NDArray[np.int16],
) -> None:
    for group in range(len(group_offsets) - 1):
        word, offset_index = divmod(group, len(OFFSETS))
        next_group = group + len(OFFSETS)
        if next_group < len(group_offsets) - 1:  # Saves about 8% of a first pass.
            start, stop = group_offsets[next_group], group_offsets[next_group + 1]
            prefetch_vectorized_factors(weights, features[start:stop])
        group_features = features[group_offsets[group] : group_offsets[group + 1]]
        count = len(group_features)
        sum_vectorized_factors(weights, group_features, count, factor_scores)
        if offset_index:
            row = neighbor_scores[word, offset_index - 1]
            for factor in range(len(row)):
                row[factor] = max(-MAX_WEIGHT, min(factor_scores[factor], MAX_WEIGHT))
        else:
            for rank in range(candidates.counts[word]):
                label = i64(candidates.states[word, rank])
                score = score_label(weights, label, group_features, count, factor_scores)
                candidates.scores[word, rank] += score


@compile_inline
def _sum_neighbors(
    scores: NDArray[np.int16], window: ContextWindow, factor_scores: NDArray[np.int32]
) -> None:
    for factor in range(0, scores.shape[2], VECTOR_LENGTH):
        sums = accumulate_row(create_accumulator(), scores[window[0], 0], factor)
        sums = accumulate_row(sums, scores[window[1], 1], factor)
        sums = accumulate_row(sums, scores[window[3], 2], factor)
        store_accumulator(accumulate_row(sums, scores[window[4], 3], factor), factor_scores, factor)


@compile_inline
def _add_neighbor_scores(
    weights: Weights, lattice: Lattice, first: int, stop: int, factor_scores: NDArray[np.int32]
) -> float:
    """Add `factor_scores` to the candidates from `first` to `stop`. Returns their best score."""
    best_score = f32(-np.inf)
    for candidate in range(first, stop):
        label = i64(lattice.states[candidate])
        lattice.scores[candidate] += f32(score_vectorized_factors(weights, label, factor_scores))
        best_score = max(best_score, lattice.scores[candidate])
    return best_score


@compile_inline
def _add_pair_scores(
    weights: Weights,
    lattice: Lattice,
    position: int,
    features: FeatureIndices,
    feature_count: int,
    full_count: int,
    factor_scores: NDArray[np.int32],
) -> None:
    if position:
        sum_vectorized_factors(weights, features, feature_count, factor_scores)
        for candidate in range(u64(lattice.offsets[position]), u64(lattice.offsets[position + 1])):
            label = i64(lattice.states[candidate])
            score = score_label(weights, label, features, full_count, factor_scores)
            lattice.scores[candidate] += f32(score)


@compile_inline
def _prefetch_word_type(candidates: Candidates, context: ContextArrays, type_id: int) -> None:
    """Saves about 15% of steady tagging."""
    prefetch_element(candidates.states[type_id], 0)
    prefetch_element(candidates.scores[type_id], 0)
    prefetch_element(context.paired_attributes[type_id], 0)
    prefetch_element(context.paired_attributes[type_id], context.paired_attributes.shape[1] - 1)
    for factor in range(0, context.neighbor_scores.shape[2], WEIGHTS_PER_CACHE_LINE):
        for neighbor in range(NEIGHBOR_COUNT):
            prefetch_element(context.neighbor_scores[type_id, neighbor], factor)


def bind_lattice_scorer(
    weights: Weights,
    type_ids: TypeIds,
    position_count: PositionCount,
    candidates: Candidates,
    context: ContextArrays,
    groups: PairGroups,
    beam_threshold: float,
    lattice: Lattice,
) -> Callable[[], object]:
    """A function that scores the candidates of what `type_ids` then holds, into `lattice`."""
    buffers = allocate_score_buffers(weights, 2 * PAIR_COUNT)
    scorer = _Scorer(
        weights, candidates, context, groups, count_full_pairs(groups), beam_threshold, buffers
    )
    return bind_kernel(_score_lattices, scorer, type_ids, position_count, lattice)


@compile_macro
def _score_lattice(scorer: _Scorer, type_ids: TypeIds, lattice: Lattice) -> int:
    """Score each position's candidates, coarse to fine. Returns the number that remain.

    Neighboring words decide most positions. The pair features, whose weights are seldom in the
    processor's cache, are read only where several candidates are still within `beam_threshold`.
    """
    weights, candidates, context, groups, full_count, beam_threshold, buffers = scorer
    factor_scores, stop = buffers.factor_scores, u64(0)
    pending_position = count = i64(0)
    next_features, pending_features = buffers.features[:PAIR_COUNT], buffers.features[PAIR_COUNT:]
    for position in range(len(type_ids)):
        if position + PREFETCH_DISTANCE < len(type_ids):
            _prefetch_word_type(candidates, context, type_ids[position + PREFETCH_DISTANCE])
        first = lattice.offsets[position] = stop
        stop = copy_candidates(candidates, type_ids[position], lattice, first)
        if stop - first == 1:
            continue
        window = get_context_window(type_ids, position)
        _sum_neighbors(context.neighbor_scores, window, factor_scores)
        best = _add_neighbor_scores(weights, lattice, first, stop, factor_scores)
        stop = prune_candidates(lattice, first, stop, best - f32(beam_threshold), i64(-1))
        if stop - first == 1:
            continue
        # This position's weights are prefetched while the pending one is finished: 10% faster.
        count = write_pair_features(
            context.paired_attributes, type_ids, position, groups, next_features
        )
        prefetch_vectorized_factors(weights, next_features[:count])
        for candidate in range(first, stop):
            prefetch_scalar_factors(
                weights, i64(lattice.states[candidate]), next_features[:full_count]
            )
        _add_pair_scores(
            weights, lattice, pending_position, pending_features, count, full_count, factor_scores
        )
        pending_position = position
        next_features, pending_features = pending_features, next_features
    lattice.offsets[len(type_ids)] = stop
    _add_pair_scores(
        weights, lattice, pending_position, pending_features, count, full_count, factor_scores
    )
    return stop


@compile_kernel
def _score_lattices(
    scorer: _Scorer, type_ids: TypeIds, position_count: PositionCount, lattice: Lattice
) -> Iterator[int]:
    while True:
        yield _score_lattice(scorer, type_ids[: position_count[0]], lattice)
