"""Forward-backward for the HMM alignment model (Vogel et al. 1996), on one sentence pair.

Each observed word is emitted by a word of the other sentence, or by null. The state is an index:
0 before the sentence, and 1 to n for its words. A null emission keeps the index. A jump by d has
the weight near[d] + far / n, normalized over the n words, so a step costs O(n) and not O(n * n).
The final jump, to n + 1, has its weight unnormalized. Emissions are relative to the observed
word's unigram probability, which is also null's emission, so that one is 1.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, u64
from .bitext import MAX_SENTENCE_LENGTH

NULL_PROBABILITY = 0.02
MAX_JUMP = 7
# Jump weights have near[d] at index MAX_JUMP + d, and far at index FAR.
FAR = 2 * MAX_JUMP + 1


class Trellis(NamedTuple):
    """Buffers for one pair."""

    emissions: NDArray[np.float64]  # [j, i]: of observed word j by word i, with i from 0.
    posteriors: NDArray[np.float64]  # [j, i], as `emissions`.
    forward: NDArray[np.float64]  # [j, index]: the probability of the index before word j.
    scales: NDArray[np.float64]  # [j]: the inverse of word j's probability given those before.
    inverse_totals: NDArray[np.float64]  # [index]: normalizes the jumps from the index.
    backward: NDArray[np.float64]  # [index]
    padded: NDArray[np.float64]  # [MAX_JUMP + index], with zeros around.


def allocate_trellis() -> Trellis:
    """Buffers for the longest pair."""
    length = MAX_SENTENCE_LENGTH
    return Trellis(
        np.zeros((length, length)),
        np.zeros((length, length)),
        np.zeros((length + 1, length + 1)),
        np.zeros(length),
        np.zeros(length + 1),
        np.zeros(length + 1),
        np.zeros(length + 2 * FAR),
    )


def create_jump_weights() -> NDArray[np.float64]:
    """The weights before training, which favor the next word."""
    weights = np.exp(-0.5 * np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 2) - 1))
    weights[FAR] = 0.2
    return weights / weights.sum()


@compile_inline
def _run_forward(trellis: Trellis, n: int, m: int, jumps: NDArray[np.float64]) -> None:
    """Fill `forward` and `scales`, and set `posteriors` to the forward probabilities of words."""
    padded, inverse_totals = trellis.padded, trellis.inverse_totals
    padded[: n + 2 * FAR] = 0
    trellis.forward[0, : n + 1] = 0
    trellis.forward[0, 0] = 1
    for j in range(m):
        previous, current = trellis.forward[j], trellis.forward[j + 1]
        emissions, words = trellis.emissions[j], trellis.posteriors[j]
        far = 0.0
        for index in range(u64(n + 1)):
            weight = previous[index] * inverse_totals[index]
            padded[index + u64(MAX_JUMP)] = weight
            far += weight
        far *= jumps[FAR] / n
        for i in range(u64(n)):
            arriving = far
            for tap in range(FAR):
                arriving += padded[i + u64(FAR - tap)] * jumps[tap]
            words[i] = arriving * emissions[i]
        total = NULL_PROBABILITY
        for i in range(u64(n)):
            total += words[i]
        scale = trellis.scales[j] = 1 / total
        current[0] = previous[0] * NULL_PROBABILITY * scale
        for i in range(u64(n)):
            current[i + u64(1)] = (words[i] + previous[i + u64(1)] * NULL_PROBABILITY) * scale


@compile_inline
def run_forward_backward(
    trellis: Trellis, n: int, m: int, jumps: NDArray[np.float64], jump_counts: NDArray[np.float64]
) -> None:
    """Set `posteriors` for n emitting and m observed words, and add the expected `jump_counts`."""
    padded, inverse_totals, backward = trellis.padded, trellis.inverse_totals, trellis.backward
    for index in range(n + 1):
        total = jumps[FAR]
        for jump in range(max(1 - index, -MAX_JUMP), min(n - index, MAX_JUMP) + 1):
            total += jumps[MAX_JUMP + jump]
        inverse_totals[index] = (1 - NULL_PROBABILITY) / total
    _run_forward(trellis, n, m, jumps)

    total = 0.0
    for index in range(n + 1):
        jump = n + 1 - index
        backward[index] = jumps[FAR] / n + (jumps[MAX_JUMP + jump] if jump <= MAX_JUMP else 0.0)
        total += backward[index] * trellis.forward[m, index]
    for index in range(n + 1):
        backward[index] /= total
    padded[MAX_JUMP] = 0
    for j in range(m - 1, -1, -1):
        previous, emissions, words = trellis.forward[j], trellis.emissions[j], trellis.posteriors[j]
        scale, far = trellis.scales[j], 0.0
        for i in range(u64(n)):
            following = backward[i + u64(1)] * scale
            words[i] *= following
            padded[i + u64(MAX_JUMP + 1)] = following * emissions[i]
            far += following * emissions[i]
        far *= jumps[FAR] / n
        null = NULL_PROBABILITY * scale
        for index in range(u64(n + 1)):
            leaving = far
            for tap in range(FAR):
                leaving += padded[index + u64(tap)] * jumps[tap]
            backward[index] = leaving * inverse_totals[index] + backward[index] * null
        for index in range(u64(n + 1)):
            if previous[index] > 0.0:
                weight = previous[index] * inverse_totals[index]
                jump_counts[FAR] += weight * far
                for tap in range(FAR):
                    jump_counts[tap] += weight * padded[index + u64(tap)] * jumps[tap]
