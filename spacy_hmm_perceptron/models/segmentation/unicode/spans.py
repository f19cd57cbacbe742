"""Chunks: the stretches of text between forced token boundaries, which are tokenized alone.

Whitespace ends a chunk, except between categories of characters that it also separates inside
the training data's tokens, as in Vietnamese words and French numbers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import FNV_OFFSET, FNV_PRIME
from ....kernels.jit import compile_inline, i64, u64
from .characters import (
    ANY_CLUSTER,
    EDGE,
    LINE_BREAK,
    PERIOD,
    SPACE,
    CharacterTable,
    decode_code_point,
)

# What separates a token from the one before. A text starts with PARAGRAPH_SEPARATOR.
NO_SEPARATOR, SPACE_SEPARATOR, PARAGRAPH_SEPARATOR = range(3)

# A longer chunk is tokenized a window at a time, so no token is longer than this.
MAX_CHUNK_BYTES = 8192

_TAB, _LINE_FEED, _CARRIAGE_RETURN, _PARAGRAPH_SEPARATOR = 0x09, 0x0A, 0x0D, 0x2029


class Separator(NamedTuple):
    """A run of whitespace, which may be empty."""

    stop: int
    kind: int  # NO_SEPARATOR, SPACE_SEPARATOR or PARAGRAPH_SEPARATOR.
    next_category: int  # Of the character after it; EDGE at the end of a paragraph.
    is_joinable: bool  # One space, or one line break with any spaces around it.


class TextSpan(NamedTuple):
    """A chunk and the separator after it. If that is empty mid-text, so is the window."""

    stop: int
    key: int  # A hash of all that the chunk's tokens depend on.
    next_category: int  # That of the separator after a final period, otherwise EDGE.
    separator: Separator


@compile_inline
def read_separator(
    characters: CharacterTable, data: NDArray[np.uint8], start: int, stop: int
) -> Separator:
    """The whitespace at byte `start` of a text that ends at `stop`."""
    index, character_count, line_break_count, previous = start, 0, 0, u64(0)
    category = i64(EDGE)
    while index < stop:
        code_point, after = decode_code_point(data, index)
        category = i64(characters[code_point].category)
        if category < SPACE:
            break
        if category == LINE_BREAK and (code_point != _LINE_FEED or previous != _CARRIAGE_RETURN):
            line_break_count += 2 if code_point == _PARAGRAPH_SEPARATOR else 1
        index, character_count, previous = after, character_count + 1, code_point
    if index == stop or line_break_count > 1:
        return Separator(index, i64(PARAGRAPH_SEPARATOR), i64(EDGE), False)
    is_joinable = line_break_count == 1 or (character_count == 1 and previous != _TAB)
    return Separator(
        index, i64(SPACE_SEPARATOR if character_count else NO_SEPARATOR), category, is_joinable
    )


@compile_inline
def read_chunk(
    characters: CharacterTable,
    joinable_categories: NDArray[np.bool_],
    data: NDArray[np.uint8],
    start: int,
    stop: int,
) -> TextSpan:
    """The chunk at byte `start`, which is not whitespace, of a text that ends at `stop`."""
    limit = min(stop, start + MAX_CHUNK_BYTES)
    index, key, category = start, FNV_OFFSET, i64(EDGE)
    while True:
        while index < limit:
            code_point, after = decode_code_point(data, index)
            character = characters[code_point]
            if character.category >= SPACE:
                break
            category = category if character.accepts & ANY_CLUSTER else i64(character.category)
            index, key = after, (key ^ code_point) * FNV_PRIME
        separator = read_separator(characters, data, index, stop)
        is_joined = separator.is_joinable and joinable_categories[category, separator.next_category]
        if not is_joined or separator.stop >= limit:
            break
        for byte in data[index : separator.stop]:
            key = (key ^ u64(byte)) * FNV_PRIME
        index = separator.stop
    next_category = separator.next_category if category == PERIOD else i64(EDGE)
    return TextSpan(index, (key ^ u64(next_category)) * FNV_PRIME, next_category, separator)
