"""The averaged perceptron's update rule (Collins 2002), and feature dropout.

With update d_t at step t, the mean of the weights over T steps is w - sum(t * d_t) / T. Keeping
that sum makes averaging cost nothing for the weights that a step leaves alone.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, u64
from .weights import FeatureIndices, WeightVector, allocate_weight_vector

UPDATE_SIZE = 8  # Weights are fixed-point numbers, so that their mean keeps some precision.
MAX_WEIGHT = 32767
_RNG_MULTIPLIER = u64(0xD1342543DE82EF95)  # Of a multiplicative congruential generator.


class AveragedWeights(NamedTuple):
    """The current weights, and enough to give their mean over all steps so far."""

    vector: WeightVector
    weighted_updates: NDArray[np.int64]  # The sum of each update times its step index.

    def compute_average(self, step_count: int) -> WeightVector:
        """The rounded mean of the weights after each of `step_count` steps."""
        average = allocate_weight_vector(len(self.vector))
        average[:] = self.vector
        changed = np.flatnonzero(self.weighted_updates != 0)
        average[changed] = np.rint(average[changed] - self.weighted_updates[changed] / step_count)
        return average


def create_averaged_weights(initial_vector: WeightVector) -> AveragedWeights:
    """Start from a copy of `initial_vector`."""
    vector = allocate_weight_vector(len(initial_vector))
    vector[:] = initial_vector
    return AveragedWeights(vector, np.zeros(len(vector), np.int64))


def compute_dropout_threshold(dropout: float) -> int:
    """The probability `dropout` as a fraction of 2 ** 64, for `append_with_dropout`."""
    return u64(dropout * 2**64)


@compile_inline
def update_weight(weights: AveragedWeights, index: int, amount: int, step_index: int) -> None:
    """Add `amount` to one weight, unless it would overflow."""
    if -MAX_WEIGHT <= weights.vector[index] + amount <= MAX_WEIGHT:
        weights.vector[index] += amount
        weights.weighted_updates[index] += amount * step_index


@compile_inline
def append_with_dropout(
    source: FeatureIndices,
    start: int,
    stop: int,
    target: FeatureIndices,
    count: int,
    threshold: int,
    rng_state: int,
) -> tuple[int, int]:
    """Append to `target[:count]` the features of `source[start:stop]` that survive dropout.

    rng_state: an odd uint64.
    RETURNS: The new `count` and `rng_state`.
    """
    for index in range(u64(start), u64(stop)):
        target[u64(count)] = source[index]
        rng_state *= _RNG_MULTIPLIER
        count += rng_state >= threshold
    return count, rng_state
