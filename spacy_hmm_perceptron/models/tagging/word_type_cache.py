"""Encoded word types, found by key, in bounded memory."""

import mmap
import sys
from contextlib import suppress

import numpy as np

from ...kernels.hash_table import index_keys
from ..decoding.lattice import Candidates
from .model import EncodedWordTypes

_MAX_BYTES = 100_000_000
_MAX_TYPES = 1 << 16
_MIN_HUGE_PAGE_BYTES = 10_000_000


class WordTypeCache:
    """Rows are only ever added, so those found earlier stay valid while others are written.

    A kernel numbers new keys in `hash_table` from `size`, and `append_rows` then stores their rows.
    """

    def __init__(self, boundary: EncodedWordTypes, min_capacity: int = 0) -> None:
        """boundary: the encoded boundary, which becomes row 0."""
        row_bytes = sum(array.nbytes for array in _list_arrays(boundary))
        self.capacity = max(min(_MAX_BYTES // row_bytes, _MAX_TYPES), min_capacity + 1)
        self._arrays = [_map_zeros(self.capacity, array) for array in _list_arrays(boundary)]
        flags, counts, states, scores, *model_arrays = self._arrays
        candidates = Candidates(counts, states, scores)
        self.word_types = EncodedWordTypes(flags, candidates, tuple(model_arrays))
        self.hash_table, _ = index_keys(np.zeros(1, np.uint64), self.capacity)
        self.size = np.zeros(1, np.int64)
        self.append_rows(boundary)

    def append_rows(self, word_types: EncodedWordTypes) -> None:
        """Store the word types of the next keys."""
        start = self.size.item()
        stop = self.size[0] = start + len(word_types.flags)
        for stored, new in zip(self._arrays, _list_arrays(word_types), strict=True):
            stored[start:stop] = new


def _map_zeros(row_count: int, row: np.ndarray) -> np.ndarray:
    """Rows like `row`, page-aligned, which take memory only once they are used."""
    buffer = mmap.mmap(-1, row_count * row.nbytes, access=mmap.ACCESS_COPY)
    if len(buffer) >= _MIN_HUGE_PAGE_BYTES and sys.platform == "linux":
        with suppress(OSError):  # The kernel may lack huge pages.
            buffer.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(buffer, row.dtype).reshape(row_count, *row.shape[1:])


def _list_arrays(word_types: EncodedWordTypes) -> list[np.ndarray]:
    return [word_types.flags, *word_types.candidates, *word_types.model_arrays]
