"""A linear model over hashed features and factored labels: storage and scoring.

All weights lie in one flat int16 vector. A feature is an index into it, and its weight for a label
factor is at index + factor. Few weights are ever set, so rows can overlap: there are no keys to
compare, and new labels need no new memory. A label scores the sum over its factors.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ...kernels.simd import (
    CACHE_LINE_BYTES,
    VECTOR_LENGTH,
    accumulate_row,
    allocate_aligned_zeros,
    create_accumulator,
    prefetch_element,
    store_accumulator,
)
from ...serialization import State, decode_array, encode_array, validate_field
from ..decoding.viterbi import Transitions, build_first_order_transitions

# Its length must be the largest feature index plus the number of factors plus VECTOR_LENGTH.
type WeightVector = NDArray[np.int16]
type FeatureIndices = NDArray[np.uint32]

_MAX_VECTORIZED_FACTORS = 5 * VECTOR_LENGTH
WEIGHTS_PER_CACHE_LINE = CACHE_LINE_BYTES // 2
_UNROLL_COUNT = 4


class Weights(NamedTuple):
    """A weight vector, with the factors of each label. The last label is the boundary."""

    vector: WeightVector
    factor_offsets: NDArray[np.uint32]  # (label_count + 1,): each label's range of `factor_ids`.
    factor_ids: NDArray[np.uint32]  # Ascending within each label.
    # (factor_count,): the feature that is active if the previous label has the factor.
    transition_features: FeatureIndices
    # The first factors, a multiple of VECTOR_LENGTH, are summed with SIMD. The rest are *scalar*
    # factors, which are summed on demand.
    vectorized_factor_count: int
    # (label_count, a multiple of _UNROLL_COUNT): each label's vectorized factors, padded with an
    # index whose factor score is always zero. A constant width avoids mispredicted branches.
    vectorized_ids: NDArray[np.uint32]
    scalar_offsets: NDArray[np.uint32]  # (label_count,): where its scalar `factor_ids` start.


class ScoreBuffers(NamedTuple):
    """Scratch arrays for scoring one position."""

    features: FeatureIndices
    factor_scores: NDArray[np.int32]


def allocate_weight_vector(length: int) -> WeightVector:
    """A vector of zeros, aligned to a cache line."""
    return allocate_aligned_zeros((length,), np.int16)


def create_weights(
    vector: WeightVector, label_factors: Sequence[Sequence[int]], transition_features: np.ndarray
) -> Weights:
    """label_factors: the factor ids of each label. Without shared factors, label i has [i]."""
    vectorized_count = -(-len(transition_features) // VECTOR_LENGTH) * VECTOR_LENGTH
    vectorized_count = min(vectorized_count, _MAX_VECTORIZED_FACTORS)
    factor_offsets = np.cumsum([0, *map(len, label_factors)])
    factor_ids = np.array([*sorted(factors) for factors in label_factors], np.uint32)
    is_vectorized = factor_ids < vectorized_count
    counts = np.add.reduceat(is_vectorized, factor_offsets[:-1])
    width = -(-counts.max() // _UNROLL_COUNT) * _UNROLL_COUNT
    padding_id = len(transition_features) + VECTOR_LENGTH - 1
    vectorized_ids = np.full((len(counts), width), padding_id, np.uint32)
    vectorized_ids[np.arange(width) < counts[:, None]] = factor_ids[is_vectorized]
    return Weights(
        vector,
        factor_offsets.astype(np.uint32),
        factor_ids,
        transition_features.astype(np.uint32),
        vectorized_count,
        vectorized_ids,
        (factor_offsets[:-1] + counts).astype(np.uint32),
    )


def allocate_score_buffers(weights: Weights, max_features: int) -> ScoreBuffers:
    """max_features: the most features of one position, or factors of one label."""
    factor_count = len(weights.transition_features) + VECTOR_LENGTH
    return ScoreBuffers(np.empty(max_features, np.uint32), np.zeros(factor_count, np.int32))


def compute_transitions(weights: Weights) -> Transitions:
    """The score of each label after each label."""
    label_count = len(weights.factor_offsets) - 1
    scores = np.zeros((label_count, label_count), np.float32)
    _score_transitions(weights, allocate_score_buffers(weights, len(weights.factor_ids)), scores)
    return build_first_order_transitions(scores, label_count - 1)


def encode_weight_vector(vector: WeightVector) -> State:
    """The fields that store a sparse vector: a bit mask, and the weights that are not zero."""
    mask = vector != 0
    return {
        "weight_mask": np.packbits(mask).tobytes(),
        "weights": encode_array(vector[np.flatnonzero(mask)], "<i2"),
    }


def decode_weight_vector(state: State, length: int) -> WeightVector:
    """The inverse of `encode_weight_vector`, for a vector that must have `length`."""
    packed_mask = decode_array(state, "weight_mask", "u1")
    validate_field(len(packed_mask) == -(-length // 8), "weight_mask")
    values = decode_array(state, "weights", "<i2").astype(np.int16)
    validate_field(len(values) == np.bitwise_count(packed_mask).sum(), "weights")
    vector = allocate_weight_vector(8 * len(packed_mask))
    _scatter_weights(packed_mask, values, vector)
    return vector[:length]


@compile_kernel
def _scatter_weights(
    packed_mask: NDArray[np.uint8], values: NDArray[np.int16], vector: WeightVector
) -> None:
    count = 0
    for byte in range(len(packed_mask)):
        if packed_mask[byte]:
            for bit in range(8):
                is_set = packed_mask[byte] >> 7 - bit & 1
                vector[8 * byte + bit] = values[min(count, len(values) - 1)] * is_set
                count += is_set


@compile_inline
def sum_vectorized_factors(
    weights: Weights, features: FeatureIndices, feature_count: int, factor_scores: NDArray[np.int32]
) -> None:
    """Set the vectorized factors' scores to their sums over `features[:feature_count]`."""
    for first_factor in range(0, weights.vectorized_factor_count, VECTOR_LENGTH):
        sums = create_accumulator()
        for index in range(u64(feature_count)):
            sums = accumulate_row(sums, weights.vector, i64(features[index]) + first_factor)
        store_accumulator(sums, factor_scores, first_factor)


@compile_inline
def prefetch_vectorized_factors(weights: Weights, features: FeatureIndices) -> None:
    """Prefetch the weights that `sum_vectorized_factors` reads for `features`."""
    for factor in range(0, weights.vectorized_factor_count, WEIGHTS_PER_CACHE_LINE):
        for index in range(u64(len(features))):
            prefetch_element(weights.vector, i64(features[index]) + factor)


@compile_inline
def prefetch_scalar_factors(weights: Weights, label: int, features: FeatureIndices) -> None:
    """Prefetch the weights that `score_scalar_factors` reads for `features`."""
    for offset in range(u64(weights.scalar_offsets[label]), u64(weights.factor_offsets[label + 1])):
        for index in range(u64(len(features))):
            prefetch_element(weights.vector, features[index] + weights.factor_ids[offset])


@compile_inline
def score_vectorized_factors(weights: Weights, label: int, factor_scores: NDArray[np.int32]) -> int:
    """Sum `factor_scores` over a label's vectorized factors."""
    score = 0
    for first in range(0, weights.vectorized_ids.shape[1], _UNROLL_COUNT):
        for index in range(_UNROLL_COUNT):
            score += factor_scores[weights.vectorized_ids[u64(label), u64(first + index)]]
    return score


@compile_inline
def score_scalar_factors(
    weights: Weights,
    label: int,
    features: FeatureIndices,
    feature_count: int,
    factor_scores: NDArray[np.int32],
) -> int:
    """Sum `factor_scores` and `features[:feature_count]` over a label's scalar factors."""
    score = 0
    for offset in range(u64(weights.scalar_offsets[label]), u64(weights.factor_offsets[label + 1])):
        factor = weights.factor_ids[offset]
        score += factor_scores[factor]
        for index in range(u64(feature_count)):
            score += weights.vector[features[index] + factor]
    return score


@compile_inline
def score_label(
    weights: Weights,
    label: int,
    features: FeatureIndices,
    feature_count: int,
    factor_scores: NDArray[np.int32],
) -> int:
    """Sum a label's `factor_scores`, and `features[:feature_count]` for its scalar factors."""
    score = score_vectorized_factors(weights, label, factor_scores)
    return score + score_scalar_factors(weights, label, features, feature_count, factor_scores)


@compile_inline
def sum_transition_features(weights: Weights, previous_label: int, buffers: ScoreBuffers) -> int:
    """List the features of `previous_label` in `buffers`, and sum them. Returns their number."""
    first = weights.factor_offsets[previous_label]
    count = i64(weights.factor_offsets[previous_label + 1] - first)
    for index in range(count):
        buffers.features[index] = weights.transition_features[weights.factor_ids[first + index]]
    sum_vectorized_factors(weights, buffers.features, count, buffers.factor_scores)
    return count


@compile_kernel
def _score_transitions(
    weights: Weights, buffers: ScoreBuffers, scores: NDArray[np.float32]
) -> None:
    for previous_label in range(len(scores)):
        count = sum_transition_features(weights, previous_label, buffers)
        for label in range(len(scores)):
            scores[previous_label, label] = score_label(
                weights, label, buffers.features, count, buffers.factor_scores
            )
