"""An open-addressing hash table from 64-bit keys to ids, for use inside kernels."""

import numpy as np
from numpy.typing import NDArray

from .jit import compile_inline, compile_kernel, i64, u64
from .simd import prefetch_element

# Shape (a power of two, 2). A slot holds a key and its id plus one, so zeros are an empty slot.
type HashTable = NDArray[np.uint64]

FNV_OFFSET, FNV_PRIME = u64(0xCBF29CE484222325), u64(0x100000001B3)
_GOLDEN_RATIO = u64(0x9E3779B97F4A7C15)
_HALF_BITS = u64(32)


def create_hash_table(key_count: int) -> HashTable:
    """An empty table that `key_count` keys fill no more than half."""
    return np.zeros((1 << int(2 * max(key_count, 1) - 1).bit_length(), 2), np.uint64)


@compile_inline
def combine_hashes(first: int, second: int) -> int:
    """Hash two integers into a uint64. Saved weights depend on this function."""
    value = (u64(first) * _GOLDEN_RATIO + u64(second)) * _GOLDEN_RATIO
    return value ^ (value >> _HALF_BITS)


@compile_inline
def _get_initial_slot(table: HashTable, key: int) -> int:
    return ((key * _GOLDEN_RATIO) >> _HALF_BITS) & u64(len(table) - 1)


@compile_inline
def prefetch_slot(table: HashTable, key: int) -> None:
    """Prefetch the slot of a uint64 key that will soon be looked up."""
    prefetch_element(table[_get_initial_slot(table, key)], 0)


@compile_inline
def _find_slot(table: HashTable, key: int) -> int:
    slot = _get_initial_slot(table, key)
    while table[slot, 0] != key and table[slot, 1]:
        slot = (slot + u64(1)) & u64(len(table) - 1)
    return slot


@compile_inline
def find_key(table: HashTable, key: int) -> int:
    """The id of a uint64 key, or -1."""
    return i64(table[_find_slot(table, key), 1]) - 1


@compile_inline
def find_or_insert_key(table: HashTable, key: int, next_id: int) -> int:
    """The id of a uint64 key, which is `next_id` if the key is new."""
    slot = _find_slot(table, key)
    if not table[slot, 1]:
        table[slot, 0] = key
        table[slot, 1] = next_id + 1
    return i64(table[slot, 1]) - 1


@compile_kernel
def assign_key_ids(
    table: HashTable, keys: NDArray[np.uint64], next_id: int, ids: NDArray[np.int64]
) -> int:
    """Write each key's id to `ids`, numbering new keys from `next_id`. Returns the next id."""
    for index in range(len(keys)):
        ids[index] = find_or_insert_key(table, keys[index], next_id)
        next_id += ids[index] == next_id
    return next_id


def argsort_hashes(hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
    """A stable `np.argsort`, several times as fast: it first sorts the indices by the high bits."""
    index_mask = np.uint64((1 << len(hashes).bit_length()) - 1)
    packed = hashes & ~index_mask | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    order = np.bitwise_and(packed, index_mask, out=packed).view(np.int64)
    return order.take(np.argsort(hashes.take(order), stable=True))


def index_keys(keys: NDArray[np.uint64], capacity: int = 0) -> tuple[HashTable, NDArray[np.int64]]:
    """A table for at least `capacity` keys, and the id of each of `keys` by first occurrence."""
    table, ids = create_hash_table(max(capacity, len(keys))), np.empty(len(keys), np.int64)
    assign_key_ids(table, np.ascontiguousarray(keys), 0, ids)
    return table, ids


def factorize_keys(keys: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Number distinct keys in order of first occurrence.

    RETURNS: The id of each key, and the index of each id's first occurrence.
    """
    ids = index_keys(keys)[1]
    maxima = np.maximum.accumulate(ids)
    return ids, maxima.searchsorted(np.arange(maxima[-1] + 1 if len(ids) else 0))


def hash_rows(rows: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each row of a matrix. Saved sentence fingerprints depend on this function."""
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes = (hashes + column) * _GOLDEN_RATIO
        hashes ^= hashes >> np.uint64(29)
    return hashes


@compile_kernel
def _insert_entries(table: HashTable, keys: NDArray[np.uint64], entries: NDArray[np.int64]) -> None:
    for index in range(len(keys)):
        find_or_insert_key(table, keys[index], entries[index])


def build_lookup_table(keys: NDArray[np.uint64], entries: NDArray[np.int64]) -> HashTable:
    """A table from each key to its first entry, which must not be negative."""
    table = create_hash_table(len(keys))
    _insert_entries(table, np.array(keys, np.uint64), np.array(entries, np.int64))
    return table
