"""The reused buffers in which a batch of tokens is tagged, with the kernels bound to them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, combine_hashes, find_or_insert_key, prefetch_slot
from ...kernels.jit import bind_kernel, compile_inline, compile_kernel, i64
from ...kernels.simd import PREFETCH_DISTANCE
from ..data.casing import AS_WRITTEN, Readings, mark_readings
from ..data.sequences import TypeIds, WordFlags, fill_sequence
from ..data.token_array import FIRST_ATTR_COLUMN, ORTH_COLUMN, TokenArray
from ..decoding.lattice import PositionCount, allocate_lattice
from ..decoding.viterbi import Decoder
from .model import EncodedSequence, TaggerModel
from .word_type_cache import WordTypeCache

CACHE_FULL = -1
_NODES_PER_POSITION = 4


class TokenBuffers(NamedTuple):
    """A batch of tokens, and its sequence."""

    token_count: NDArray[np.int64]  # (1,)
    tokens: TokenArray
    rows: NDArray[np.int64]  # Each token's row of the cache.
    new_tokens: NDArray[np.int64]  # The index of a token of each new word type.
    positions: NDArray[np.int64]  # Of each token.
    position_count: PositionCount
    type_ids: TypeIds  # These two are by position.
    readings: Readings


class Workspace:
    """For up to `capacity` tokens, in one thread at a time.

    find_word_types: call it twice for each batch; see `_find_word_types`.
    """

    def __init__(
        self, model: TaggerModel, cache: WordTypeCache, capacity: int, column_count: int
    ) -> None:
        self.cache, self.capacity, self.column_count = cache, capacity, column_count
        max_positions, word_types = 2 * capacity + 1, cache.word_types
        rows, new_tokens, positions, self._labels = np.empty((4, capacity), np.int64)
        token_count, position_count = np.zeros((2, 1), np.int64)
        buffers = self.buffers = TokenBuffers(
            token_count,
            np.empty((capacity, column_count), np.uint64),
            rows,
            new_tokens,
            positions,
            position_count,
            np.empty(max_positions, np.uint32),
            np.empty(max_positions, np.uint8),
        )
        self.token_count = token_count.data  # A memoryview is quicker to write than an array.
        self.find_word_types = bind_kernel(
            _find_word_types, cache.hash_table, cache.size, word_types.flags, buffers
        )
        lattice = allocate_lattice(max_positions, word_types.candidates.states.shape[1])
        sequence, threshold = EncodedSequence(buffers.type_ids, word_types), model.beam_threshold
        self._build_lattice = model.bind_lattice_builder(
            sequence, position_count, lattice, threshold
        )
        node_capacity = _NODES_PER_POSITION * max_positions
        decoder = Decoder(lattice, position_count, model.transitions, threshold, node_capacity)
        self._find_best_path = decoder.find_best_path
        self._map_path_to_labels = bind_kernel(
            _map_path_to_labels,
            buffers,
            decoder.path,
            lattice.states,
            model.state_labels,
            self._labels,
        )

    def decode_labels(self) -> NDArray[np.int64]:
        """The best label for each token, once its word type is found."""
        self._build_lattice()
        self._find_best_path()
        return self._labels[: self._map_path_to_labels()].copy()


@compile_inline
def _assign_rows(
    hash_table: HashTable, size: int, capacity: int, is_second_step: bool, buffers: TokenBuffers
) -> int:
    """Set the rows of all tokens, or of those with another reading. Returns how many are new."""
    tokens, next_row = buffers.tokens, size
    for token in range(buffers.token_count[0]):
        reading = buffers.readings[buffers.positions[token]] if is_second_step else AS_WRITTEN
        if is_second_step and reading == AS_WRITTEN:
            continue
        if token + PREFETCH_DISTANCE < buffers.token_count[0]:
            prefetch_slot(hash_table, tokens[token + PREFETCH_DISTANCE, ORTH_COLUMN])
        key = tokens[token, ORTH_COLUMN]
        key = combine_hashes(key, i64(reading)) if is_second_step else key
        # A word with preset values is a type of its own, so constraints cost nothing per token.
        for column in range(FIRST_ATTR_COLUMN, tokens.shape[1]):
            if tokens[token, column]:
                key = combine_hashes(combine_hashes(key, column), tokens[token, column])
        row = buffers.rows[token] = find_or_insert_key(hash_table, key, next_row)
        if row == next_row:
            if row == capacity:
                return CACHE_FULL
            buffers.new_tokens[next_row - size] = token
            next_row += 1
        if is_second_step:
            buffers.type_ids[buffers.positions[token]] = row
    return next_row - size


@compile_kernel
def _find_word_types(
    hash_table: HashTable, size: NDArray[np.int64], flags: WordFlags, buffers: TokenBuffers
) -> Iterator[int]:
    """In turn, find the tokens' word types, and build their sequence with its other readings.

    YIELDS: CACHE_FULL, or the number of `new_tokens`, whose rows must then be added to the cache.
    """
    is_second_step = False
    while True:
        if is_second_step:
            tokens, type_ids = buffers.tokens[: buffers.token_count[0]], buffers.type_ids
            count = fill_sequence(tokens, buffers.rows, flags, type_ids, buffers.positions)
            buffers.position_count[0] = count
            mark_readings(type_ids[:count], flags, buffers.readings)
        yield _assign_rows(hash_table, size[0], len(flags), is_second_step, buffers)
        is_second_step = not is_second_step


@compile_kernel
def _map_path_to_labels(
    buffers: TokenBuffers,
    path: NDArray[np.uint32],
    states: NDArray[np.uint16],
    state_labels: NDArray[np.int64],
    labels: NDArray[np.int64],
) -> Iterator[int]:
    """YIELDS: The number of tokens."""
    while True:
        for token in range(buffers.token_count[0]):
            labels[token] = state_labels[states[path[buffers.positions[token]]]]
        yield buffers.token_count[0]
