"""Special cases: strings that the user has told the tokenizer how to split.

Consecutive tokens that spell one become a single token, whose type has the given words. So no
classifier decides anything inside it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import FNV_OFFSET, FNV_PRIME, HashTable, build_lookup_table, find_key
from ....kernels.jit import compile_inline, compile_subroutine, i64, u64
from ..unicode.spans import PARAGRAPH_SEPARATOR
from .records import Tokens, TokenTypes

MAX_SPECIAL_CASE_BYTES = 255
# The values of a token type's `special_prefix`, which is 0 until it is looked up.
_NOT_PREFIX, _PREFIX = 1, 2


def build_special_case_table(texts: Sequence[str], type_ids: Sequence[int]) -> HashTable:
    """From the hash of each text to its type id, and from that of its other prefixes to 0."""
    entries: dict[int, int] = {}
    for text, type_id in zip(texts, type_ids, strict=True):
        key = int(FNV_OFFSET)
        for byte in text.encode():
            key = (key ^ byte) * int(FNV_PRIME) % 2**64
            entries.setdefault(key, 0)
        entries[key] = type_id
    return build_lookup_table(np.array([*entries], np.uint64), np.array([*entries.values()]))


@compile_inline
def _find_longest_match(
    table: HashTable, data: NDArray[np.uint8], tokens: Tokens, types: TokenTypes, first: int
) -> tuple[int, int]:
    """The type id and last token of the special case that starts at `first`, or 0 and `first`."""
    key, position, index, match = FNV_OFFSET, tokens[first].start, first, (i64(0), first)
    while index == first or tokens[index].separator != PARAGRAPH_SEPARATOR:
        for byte in data[position : tokens[index].stop]:
            key = (key ^ u64(byte)) * FNV_PRIME
        type_id = find_key(table, key)
        if index == first:
            types[tokens[first].type_id].special_prefix = _NOT_PREFIX if type_id < 0 else _PREFIX
        if type_id < 0:
            break
        match = (type_id, index) if type_id else match
        position, index = tokens[index].stop, index + 1
    return match


@compile_subroutine
def merge_special_cases(
    table: HashTable, data: NDArray[np.uint8], tokens: Tokens, types: TokenTypes, count: int
) -> int:
    """Merge in place, and return the new count. `tokens[count]` must start a paragraph."""
    index = new_count = i64(0)
    while index < count:
        token = tokens[u64(index)]
        if types[u64(token.type_id)].special_prefix != _NOT_PREFIX:
            type_id, index = _find_longest_match(table, data, tokens, types, index)
            if type_id:
                token.type_id, token.stop = type_id, tokens[index].stop
        if new_count != index:
            tokens[u64(new_count)] = token
        index, new_count = index + 1, new_count + 1
    tokens[new_count] = tokens[count]
    return new_count
