"""Interned UTF-8 strings with dense ids, for kernels and for Python."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import grow_array
from .hash_table import (
    FNV_OFFSET,
    FNV_PRIME,
    HashTable,
    create_hash_table,
    find_or_insert_key,
    index_keys,
)
from .jit import compile_inline, compile_kernel, i64, u64


class StringArrays(NamedTuple):
    """What kernels see of a `StringTable`. String i is `data[offsets[i] : offsets[i + 1]]`."""

    hash_table: HashTable
    hashes: NDArray[np.uint64]  # (capacity,)
    offsets: NDArray[np.int64]  # (capacity + 1,)
    data: NDArray[np.uint8]
    size: NDArray[np.int64]  # (1,): the number of strings.


@compile_inline
def hash_bytes(data: NDArray[np.uint8], start: int, stop: int) -> int:
    """The 64-bit FNV-1a hash of `data[start:stop]`."""
    value = FNV_OFFSET
    for index in range(u64(start), u64(stop)):
        value = (value ^ u64(data[index])) * FNV_PRIME
    return value


@compile_inline
def intern_bytes(strings: StringArrays, data: NDArray[np.uint8], start: int, stop: int) -> int:
    """The id of the UTF-8 string `data[start:stop]`. Call `StringTable.reserve` first."""
    key, size = hash_bytes(data, start, stop), strings.size[0]
    string_id = find_or_insert_key(strings.hash_table, key, size)
    if string_id == size:
        first, length = strings.offsets[size], i64(stop) - i64(start)
        for index in range(length):
            strings.data[first + index] = data[i64(start) + index]
        strings.hashes[size], strings.offsets[size + 1] = key, first + length
        strings.size[0] += 1
    return string_id


@compile_kernel
def _intern_slices(
    string_fields: tuple,
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    stops: NDArray[np.int64],
    ids: NDArray[np.uint64],
) -> None:
    """Write the id of each `data[starts[i]:stops[i]]` to `ids`."""
    strings = StringArrays(*string_fields)
    for index in range(len(ids)):
        ids[index] = intern_bytes(strings, data, starts[index], stops[index])


class StringTable:
    """Takes the role of spaCy's StringStore where there are no Docs. Not thread-safe.

    Id 0 is the empty string. As in spaCy, two strings with one 64-bit hash are one string. A table
    only grows, so its owner bounds memory by replacing it.
    """

    def __init__(self) -> None:
        hashes, offsets, size = np.zeros(0, np.uint64), np.zeros(1, np.int64), np.zeros(1, np.int64)
        self._arrays = StringArrays(
            create_hash_table(0), hashes, offsets, np.zeros(0, np.uint8), size
        )
        self._decoded: list[str] = []
        self.add("")

    def __len__(self) -> int:
        return self._arrays.size.item()

    @property
    def byte_count(self) -> int:
        """The total length of the strings."""
        return int(self._arrays.offsets[len(self)])

    def reserve(self, string_count: int = 0, byte_count: int = 0) -> StringArrays:
        """The arrays for a kernel, with capacity for this many more strings and bytes.

        Adding a string or reserving again may replace them, so do not keep them.
        """
        hash_table, hashes, offsets, data, size = self._arrays
        count = size.item()
        used_bytes = offsets.item(count)
        if count + string_count > len(hashes):
            hash_table, _ = index_keys(hashes[:count], count + string_count)
            hashes = grow_array(hashes[:count], len(hash_table) // 2)[: len(hash_table) // 2]
            offsets = grow_array(offsets[: count + 1], len(hashes) + 1)
            self._arrays = StringArrays(hash_table, hashes, offsets, data, size)
        if used_bytes + byte_count > len(data):
            data = grow_array(data[:used_bytes], 2 * (used_bytes + byte_count))
            self._arrays = self._arrays._replace(data=data)
        return self._arrays

    def add_all(self, strings: Sequence[str]) -> NDArray[np.uint64]:
        """The id of each string."""
        encoded = [string.encode() for string in strings]
        offsets = np.fromiter(accumulate(map(len, encoded), initial=0), np.int64, len(encoded) + 1)
        data = b"".join(encoded)
        return self._intern(data, offsets[:-1], offsets[1:], len(data))

    def add_slices(self, data: bytes, starts: np.ndarray, stops: np.ndarray) -> NDArray[np.uint64]:
        """The id of each `data[starts[i]:stops[i]]`, which must be valid UTF-8."""
        starts, stops = np.ascontiguousarray(starts), np.ascontiguousarray(stops)
        return self._intern(data, starts, stops, int((stops - starts).sum()))

    def _intern(
        self, data: bytes, starts: np.ndarray, stops: np.ndarray, byte_count: int
    ) -> NDArray[np.uint64]:
        ids = np.empty(len(starts), np.uint64)
        arrays = self.reserve(len(ids), byte_count)
        _intern_slices(tuple(arrays), np.frombuffer(data, np.uint8), starts, stops, ids)
        return ids

    def add(self, string: str) -> int:
        """The id of a string. `add_all` is much faster for many."""
        return int(self.add_all([string])[0])

    def __getitem__(self, key: Any) -> Any:
        """The string of an id, or the id of a string."""
        if isinstance(key, str):
            return self.add(key)
        if key < len(self._decoded):
            return self._decoded[key]
        offsets = self._arrays.offsets.data[: len(self) + 1]
        return str(self._arrays.data.data[offsets[key] : offsets[key + 1]], "utf-8")

    def get_all(self, ids: Iterable[int]) -> list[str]:
        """The string of each id."""
        if len(self._decoded) < len(self):
            offsets = self._arrays.offsets[len(self._decoded) : len(self) + 1]
            data = self._arrays.data[offsets[0] : offsets[-1]].tobytes()
            bounds = pairwise((offsets - offsets[0]).tolist())
            self._decoded += [data[start:stop].decode() for start, stop in bounds]
        return list(map(self._decoded.__getitem__, ids))
