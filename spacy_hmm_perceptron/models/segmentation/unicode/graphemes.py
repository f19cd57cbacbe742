"""Grapheme clusters, which no token boundary divides."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import combine_hashes
from ....kernels.jit import compile_inline, compile_kernel, i64, u64
from .characters import (
    ANY_CLUSTER,
    CHARACTERS,
    DIGIT,
    EMOJI,
    INVISIBLE,
    JOINER,
    LINKER,
    REGIONAL_INDICATOR,
    SPACE,
    UPPERCASE,
    CharacterTable,
    decode_code_point,
    encode_text,
)

# The key, scale and length of the whole cluster, and the other properties of its base character.
GRAPHEME = np.dtype(
    [
        ("key", np.uint64),
        ("scale", np.uint64),
        ("start", np.int64),  # In bytes. The record after the last grapheme holds its stop.
        ("script", np.uint32),
        ("category", np.uint8),
        ("ascii", np.uint8),
        ("length", np.uint8),
        ("direction", np.int8),
    ],
    align=True,
)
type Record = Any  # An item of a structured array, whose fields kernels read as attributes.
type Graphemes = NDArray[np.void]  # GRAPHEME


@compile_inline
def read_graphemes(
    characters: CharacterTable, data: NDArray[np.uint8], start: int, stop: int, graphemes: Graphemes
) -> int:
    """Write the graphemes of `data[start:stop]`, and return their number.

    A run of whitespace is one grapheme, and invisible characters belong to a neighbor. The length
    of `graphemes` must exceed the number of code points.
    """
    count, offered, category, index = 0, 0, 0, start
    while index < stop:
        code_point, after = decode_code_point(data, index)
        character = characters[code_point]
        shared = offered & character.accepts
        is_space = character.category >= SPACE
        if not (shared or category == (SPACE if is_space else INVISIBLE)):
            grapheme = graphemes[count]
            grapheme.key, grapheme.scale, grapheme.start = 0, 1, index
            count, category = count + 1, INVISIBLE
        grapheme = graphemes[count - 1]
        if category != SPACE:
            grapheme.key = grapheme.key * character.scale + character.key
            grapheme.scale *= character.scale
        if category == INVISIBLE:
            category = grapheme.category = min(i64(character.category), SPACE)
            grapheme.script, grapheme.ascii = character.script, character.ascii
            grapheme.length, grapheme.direction = character.length, character.direction
        inherited = offered & (JOINER | LINKER) if shared & ANY_CLUSTER else 0
        offered = i64(character.offers | inherited) & ~(i64(shared) & REGIONAL_INDICATOR)
        index = after
    graphemes[count].start = stop
    return count


@compile_inline
def hash_graphemes(graphemes: Graphemes, first: int, stop: int) -> int:
    """The key of `graphemes[first:stop]`."""
    key = u64(0)
    for index in range(first, stop):
        key = key * graphemes[index].scale + graphemes[index].key
    return key


@compile_inline
def hash_shape(graphemes: Graphemes, first: int, stop: int) -> int:
    """A hash of the shape of `graphemes[first:stop]`: `Xx.` for `Prof.`, `XX-dd` for `ISO-9000`."""
    shape, previous, repeat_count = u64(0), u64(0), 0
    for index in range(first, stop):
        category = graphemes[index].category
        symbol = u64(category)
        if DIGIT < category < EMOJI:
            symbol = u64(graphemes[index].ascii) or graphemes[index].key
        repeat_count = repeat_count + 1 if symbol == previous else 0
        if repeat_count <= (category in (UPPERCASE, DIGIT)):
            shape = combine_hashes(shape, symbol)
        previous = symbol
    return shape


@compile_kernel
def _read_all(characters: CharacterTable, data: NDArray[np.uint8], graphemes: Graphemes) -> int:
    return read_graphemes(characters, data, i64(0), len(data), graphemes)


def split_graphemes(text: str) -> list[str]:
    """The graphemes of `text`, as `read_graphemes` divides it."""
    if text.isascii():
        return list(text)
    data, graphemes = encode_text(text), np.empty(len(text) + 1, GRAPHEME)
    bounds = graphemes["start"][: _read_all(CHARACTERS, data, graphemes) + 1].tolist()
    return [data[start:stop].tobytes().decode() for start, stop in pairwise(bounds)]


@compile_kernel
def _hash_slices(
    characters: CharacterTable,
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    graphemes: Graphemes,
    keys: NDArray[np.uint64],
) -> None:
    for index in range(len(keys)):
        count = read_graphemes(characters, data, offsets[index], offsets[index + 1], graphemes)
        keys[index] = hash_graphemes(graphemes, i64(0), count)


def hash_texts(texts: Sequence[str]) -> NDArray[np.uint64]:
    """The key of each text."""
    offsets = np.cumsum([0, *map(len, map(str.encode, texts))], dtype=np.int64)
    graphemes = np.empty(np.diff(offsets).max(initial=0) + 1, GRAPHEME)
    keys = np.empty(len(texts), np.uint64)
    _hash_slices(CHARACTERS, encode_text("".join(texts)), offsets, graphemes, keys)
    return keys
