"""How text reaches the models: as an array of 64-bit keys, and a lookup for their strings."""

from collections.abc import Iterable
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...kernels.string_table import StringTable

# Shape (token_count, FIRST_ATTR_COLUMN + attribute_count), with the columns below.
type TokenArray = NDArray[np.uint64]

ORTH_COLUMN = 0
SENT_START_COLUMN = 1  # 1 at a sentence start, NOT_SENT_START elsewhere, or 0 if unknown.
FIRST_ATTR_COLUMN = 2  # From here on, the key of each attribute's value. Zero is no value.

NOT_SENT_START = np.uint64(2**64 - 1)  # spaCy's -1.


class StringLookup(Protocol):
    """Turns a key into its string and a string into its key, as spaCy's StringStore does."""

    def __getitem__(self, key: Any, /) -> Any: ...


def look_up_strings(strings: StringLookup, keys: Iterable[int]) -> list[str]:
    """The string of each key."""
    if isinstance(strings, StringTable):
        return strings.get_all(keys)
    return list(map(strings.__getitem__, keys))
