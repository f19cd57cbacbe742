"""Small array operations that several models need."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .jit import compile_inline, compile_subroutine, i64, u64


@compile_inline
def find_argmax(values: np.ndarray) -> int:
    """The index of the first maximum."""
    best, maximum = 0, values[0]
    for index in range(1, len(values)):
        if values[index] > maximum:
            best, maximum = index, values[index]
    return best


@compile_subroutine
def find_most_probable(probabilities: NDArray[np.float32]) -> int:
    """`find_argmax` with SIMD: non-negative floats are in the same order as their bits."""
    bits, maximum = probabilities.view(np.int32), np.int32(0)
    for index in range(u64(len(bits))):
        maximum = max(maximum, bits[index])
    best = last = np.int32(len(bits) - 1)
    for index in range(u64(len(bits))):
        best = min(best, np.int32(index) if bits[index] == maximum else last)
    return i64(best)


@compile_subroutine
def sum_values(values: NDArray[np.float32]) -> float:
    """In four independent chains, and unlike with `fastmath` in the same order on every CPU."""
    first = second = third = fourth = 0.0
    stop = len(values) - len(values) % 4
    for index in range(u64(0), u64(stop), u64(4)):
        first, second = first + values[index], second + values[index + u64(1)]
        third, fourth = third + values[index + u64(2)], fourth + values[index + u64(3)]
    for rest in range(stop, len(values)):
        first += values[rest]
    return (first + second) + (third + fourth)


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


def grow_array(array: np.ndarray, length: int) -> np.ndarray:
    """`array` if it has at least `length` items, otherwise a longer copy padded with zeros."""
    if len(array) >= length:
        return array
    grown = np.zeros(max(length, 2 * len(array)), array.dtype)
    grown.view(np.uint8)[: array.nbytes] = array.view(np.uint8)
    return grown


def factorize_values[Value](values: Sequence[Value]) -> tuple[list[Value], NDArray[np.int64]]:
    """The distinct values in order of first occurrence, and each value's index among them."""
    ids = {value: index for index, value in enumerate(dict.fromkeys(values))}
    return list(ids), np.fromiter(map(ids.__getitem__, values), np.int64, len(values))
