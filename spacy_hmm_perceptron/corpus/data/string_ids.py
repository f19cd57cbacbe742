"""Arrays of ids in a `StringTable`. A function of a string is computed once for each id."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

lazy from ...kernels.string_table import StringTable

type StringIds = NDArray[np.uint64]
type Indices = NDArray[np.int64]
type Mask = NDArray[np.bool_]

# The components' caches grow with the table, by some hundreds of bytes a string.
_MAX_STRINGS = 100_000
_MAX_BYTES = 1 << 22
_UNKNOWN = np.iinfo(np.int64).min
_results_by_table: WeakKeyDictionary[StringTable, dict[Hashable, Any]] = WeakKeyDictionary()


class Slices(NamedTuple):
    """Byte strings: string i is `data[starts[i]:stops[i]]`."""

    data: bytes
    starts: Indices
    stops: Indices

    @classmethod
    def join(cls, values: Sequence[bytes]) -> Slices:
        """Store `values` one after another."""
        offsets = np.cumsum([0, *map(len, values)], dtype=np.int64)
        return cls(b"".join(values), offsets[:-1], offsets[1:])

    def take(self, indices: Indices | Mask | slice) -> Slices:
        """The strings at `indices`."""
        return Slices(self.data, self.starts[indices], self.stops[indices])

    def split(self) -> list[bytes]:
        """The strings, as a list."""
        data, bounds = self.data, zip(self.starts.tolist(), self.stops.tolist(), strict=True)
        return [data[start:stop] for start, stop in bounds]

    def intern(self, strings: StringTable) -> StringIds:
        """The id of each string, which must be valid UTF-8."""
        return strings.add_slices(*self)


def replace_table_if_full(strings: StringTable | None = None) -> StringTable:
    """`strings`, or a new table if there is none or it is full. This bounds memory."""
    if strings is None or len(strings) > _MAX_STRINGS or strings.byte_count > _MAX_BYTES:
        return StringTable()
    return strings


def get_string_id(strings: StringTable, string: str) -> np.uint64:
    """The id of a constant."""
    results = _results_by_table.setdefault(strings, {})
    if string not in results:
        results[string] = np.uint64(strings.add(string))
    return results[string]


def get_strings(strings: StringTable, ids: StringIds) -> list[str]:
    """The string of each id. Equal strings are one object."""
    results = _results_by_table.setdefault(strings, {})
    decoded = results.get(get_strings, np.empty(0, object))
    if len(decoded) < len(strings):
        added = strings.get_all(range(len(decoded), len(strings)))
        decoded = results[get_strings] = np.append(decoded, np.array(added, object))
    return decoded[ids.view(np.int64)].tolist()


def map_strings(strings: StringTable, ids: StringIds, function: Callable[[str], str]) -> StringIds:
    """The id of `function(string)` for each of `ids`.

    function: the key of the cache, so it must be the same object in each call.
    """

    def compute_ids(new_ids: Indices, values: list[str]) -> Indices:
        results, result_ids = list(map(function, values)), new_ids.copy()
        changed = np.flatnonzero(list(map(str.__ne__, results, values, strict=True)))
        if len(changed):
            result_ids[changed] = strings.add_all([results[index] for index in changed.tolist()])
        return result_ids

    return _map_cached(strings, ids, function, compute_ids).view(np.uint64)


def map_to_integers(
    strings: StringTable, ids: StringIds, function: Callable[[str], int]
) -> Indices:
    """Like `map_strings`, for a function that returns an integer or a Boolean."""
    return _map_cached(strings, ids, function, lambda _, values: list(map(function, values)))


def _map_cached(
    strings: StringTable,
    ids: StringIds,
    key: Hashable,
    compute: Callable[[Indices, list[str]], Any],
) -> Indices:
    results, indices = _results_by_table.setdefault(strings, {}), ids.view(np.int64)
    cache = results.get(key, np.empty(0, np.int64))
    if len(cache) < len(strings):
        cache = results[key] = np.append(cache, np.full(len(strings), _UNKNOWN))
    values = cache.take(indices)
    if len(missing := np.flatnonzero(values == _UNKNOWN)):
        new_ids = np.unique(indices[missing])
        cache[new_ids] = compute(new_ids, strings.get_all(new_ids.tolist()))
        values[missing] = cache[indices[missing]]
    return values
