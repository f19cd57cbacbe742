"""Encoded word types, found by key, in bounded memory."""

import mmap

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import (
    HashTable,
    assign_key_ids,
    combine_hashes,
    create_hash_table,
    find_key,
)
from ...kernels.jit import compile_kernel, i64
from ..data.token_array import FIRST_ATTR_COLUMN, ORTH_COLUMN, TokenArray
from ..decoding.lattice import Candidates
from .model import EncodedWordTypes

_MAX_BYTES = 100_000_000
_MAX_TYPES = 1 << 16


class WordTypeCache:
    """Rows are only ever added, so those found earlier stay valid while others are written."""

    def __init__(self, boundary: EncodedWordTypes, min_capacity: int = 0) -> None:
        """boundary: the encoded boundary, which becomes row 0."""
        row_bytes = sum(array.nbytes for array in _list_arrays(boundary))
        self.capacity = max(min(_MAX_BYTES // row_bytes, _MAX_TYPES), min_capacity + 1)
        flags, counts, states, scores, *model_arrays = (
            _map_zeros(self.capacity, array) for array in _list_arrays(boundary)
        )
        candidates = Candidates(counts, states, scores)
        self.word_types = EncodedWordTypes(flags, candidates, tuple(model_arrays))
        self._hash_table = create_hash_table(self.capacity)
        self.size = 0
        self.add_word_types(np.zeros(1, np.uint64), boundary)

    def find_rows(
        self, tokens: TokenArray, is_caseless: bool
    ) -> tuple[NDArray[np.int64], NDArray[np.uint64]]:
        """Each token's row or -1, and the keys of the tokens that have none."""
        rows, missing_keys = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.uint64)
        missing_count = _find_rows(self._hash_table, tokens, is_caseless, rows, missing_keys)
        return rows, missing_keys[:missing_count]

    def add_word_types(self, keys: NDArray[np.uint64], word_types: EncodedWordTypes) -> None:
        """Add word types whose `keys` are new and distinct."""
        for stored, new in zip(*map(_list_arrays, (self.word_types, word_types)), strict=True):
            stored[self.size : self.size + len(keys)] = new
        self.size = assign_key_ids(self._hash_table, keys, self.size, np.empty(len(keys), np.int64))


def _map_zeros(row_count: int, row: np.ndarray) -> np.ndarray:
    """Rows like `row`, page-aligned. Unlike NumPy's, these take memory only once they are used."""
    buffer = mmap.mmap(-1, row_count * row.nbytes, access=mmap.ACCESS_COPY)
    return np.frombuffer(buffer, row.dtype).reshape(row_count, *row.shape[1:])


def _list_arrays(word_types: EncodedWordTypes) -> list[np.ndarray]:
    return [word_types.flags, *word_types.candidates, *word_types.model_arrays]


@compile_kernel
def _find_rows(
    hash_table: HashTable,
    tokens: TokenArray,
    is_caseless: bool,
    rows: NDArray[np.int64],
    missing_keys: NDArray[np.uint64],
) -> int:
    missing_count = 0
    for token in range(len(tokens)):
        key = tokens[token, ORTH_COLUMN]
        key = combine_hashes(key, i64(1)) if is_caseless else key
        # A word with preset values is a type of its own, so constraints cost nothing per token.
        for column in range(FIRST_ATTR_COLUMN, tokens.shape[1]):
            if tokens[token, column]:
                key = combine_hashes(combine_hashes(key, column), tokens[token, column])
        rows[token] = find_key(hash_table, key)
        if rows[token] < 0:
            missing_keys[missing_count] = key
            missing_count += 1
    return missing_count
