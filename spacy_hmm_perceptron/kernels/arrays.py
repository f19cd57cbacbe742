"""Small array operations that several models need."""

import numpy as np
from numpy.typing import NDArray

from .jit import compile_inline


@compile_inline
def find_argmax(values: np.ndarray) -> int:
    """The index of the first maximum."""
    best = 0
    for index in range(1, len(values)):
        best = index if values[index] > values[best] else best
    return best


def merge_key_counts(
    keys: NDArray[np.int64], counts: NDArray[np.int64], occurrences: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Count `occurrences` on top of sorted, distinct, non-negative `keys` and their `counts`."""
    new_keys, new_counts = np.unique(occurrences, return_counts=True)
    keys = np.concatenate([keys, new_keys])
    order = np.argsort(keys, kind="stable")  # Linear on two sorted runs.
    keys, counts = keys[order], np.concatenate([counts, new_counts])[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    return keys[starts], np.add.reduceat(counts, starts)
