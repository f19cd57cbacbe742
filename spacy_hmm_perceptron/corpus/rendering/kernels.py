"""The kernel that turns string ids, slices and numbers into bytes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, i64, u64

# The kinds of fragment.
STRING, SLICE, NUMBER = range(3)
# Bytes are copied 16 at a time, so a buffer has spare ones after the last that matters.
MAX_SUFFIX_BYTES, PADDING = 16, 64
# In row r, a fragment has the value `values[offset + stride * r]`: a string id, a number, or the
# start of a slice that stops at `values[stop_offset + r]`. A constant suffix follows it, whose
# length is `last_suffix_length` in the last row of a sentence.
FRAGMENT = np.dtype(
    [
        *((name, np.int64) for name in ("kind", "offset", "stride", "stop_offset")),
        *((name, np.int64) for name in ("suffix_length", "last_suffix_length")),
        *((name, np.uint64) for name in ("suffix_low", "suffix_high")),
    ]
)


class Template(NamedTuple):
    """What to write: for each sentence, for each section, for each of its rows, some fragments.

    fragment_offsets: shape (sections + 1,), the index of each section's first fragment.
    row_offsets: shape (sections, sentences + 1), the index of each sentence's first row.
    """

    fragments: np.ndarray  # Of dtype FRAGMENT.
    fragment_offsets: NDArray[np.int64]
    row_offsets: NDArray[np.int64]
    values: NDArray[np.int64]


def view_overlapping(buffer: Any) -> NDArray[np.uint64]:
    """A view whose element i is the eight bytes from `buffer[i]`."""
    return np.ndarray((len(buffer) - 7,), np.uint64, buffer, strides=(1,))


@compile_inline
def _write_number(number: int, output: NDArray[np.uint8], position: int) -> int:
    """Write a non-negative `number` in decimal. Returns the position after it."""
    remainder, power, stop = u64(number), u64(10), position + 1
    while remainder >= power:
        power *= u64(10)
        stop += 1
    for index in range(stop - 1, position - 1, -1):
        output[u64(index)] = u64(ord("0")) + remainder % u64(10)
        remainder //= u64(10)
    return stop


@compile_inline
def _copy_bytes(
    source: NDArray[np.uint64], start: int, stop: int, output: NDArray[np.uint64], position: int
) -> int:
    """Copy between overlapping views. Returns the position after the copy, which may not fit."""
    stop_position = position + stop - start
    while stop_position + PADDING <= len(output):
        output[u64(position)] = source[u64(start)]
        output[u64(position + 8)] = source[u64(start + 8)]
        position, start = position + 16, start + 16
        if start >= stop:
            break
    return stop_position


@compile_kernel
def fill_template(
    template: Template,
    string_offsets: NDArray[np.int64],
    string_view: NDArray[np.uint64],
    source_view: NDArray[np.uint64],
    output: NDArray[np.uint8],
    output_view: NDArray[np.uint64],
    sentence_offsets: NDArray[np.int64],
) -> bool:
    """Write the fragments to `output`, and where each sentence stops to `sentence_offsets[1:]`.

    The views come from `view_overlapping`, of the string table's data, the data that slices
    index, and `output`.

    RETURNS: False if `output` is too small.
    """
    fragments, fragment_offsets, row_offsets, values = template
    position = i64(0)
    for sentence in range(len(sentence_offsets) - 1):
        for section in range(len(row_offsets)):
            stop_row = row_offsets[section, sentence + 1]
            for row in range(row_offsets[section, sentence], stop_row):
                for index in range(
                    u64(fragment_offsets[section]), u64(fragment_offsets[section + 1])
                ):
                    fragment = fragments[index]
                    value = values[u64(fragment.offset + fragment.stride * row)]
                    if fragment.kind == STRING:
                        start, stop = string_offsets[u64(value)], string_offsets[u64(value + 1)]
                        position = _copy_bytes(string_view, start, stop, output_view, position)
                    elif fragment.kind == SLICE:
                        stop = values[u64(fragment.stop_offset + row)]
                        position = _copy_bytes(source_view, value, stop, output_view, position)
                    else:
                        position = _write_number(value, output, position)
                    if position + PADDING > len(output_view):
                        return False
                    output_view[u64(position)] = fragment.suffix_low
                    output_view[u64(position + 8)] = fragment.suffix_high
                    is_last = row + 1 == stop_row
                    position += fragment.last_suffix_length if is_last else fragment.suffix_length
        sentence_offsets[sentence + 1] = position
    return True
