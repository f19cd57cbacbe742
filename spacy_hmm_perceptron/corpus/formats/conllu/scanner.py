"""The kernel that classifies the lines of CoNLL-U, and checks their structure."""

import numpy as np
from numpy.typing import NDArray

from ....kernels.jit import compile_inline, compile_kernel, i64, u64
from .line_kinds import (
    BAD_FIELD,
    BAD_ID,
    BAD_RANGE,
    BLANK,
    COMMENT,
    EMPTY_NODE,
    INNER_COMMENT,
    NO_WORDS,
    RANGE,
    TOO_LONG,
    UNFINISHED_RANGE,
    WORD,
    WRONG_FIELD_COUNT,
)

_SPACE, _TAB, _CARRIAGE_RETURN, _HASH, _HYPHEN, _PERIOD, _ZERO, _NINE = b" \t\r#-.09"
_MAX_DIGITS = 9


@compile_inline
def _is_blank(data: NDArray[np.uint8], start: int, stop: int) -> bool:
    while start < stop and (data[start] == _SPACE or _TAB <= data[start] <= _CARRIAGE_RETURN):
        start += 1
    return start == stop


@compile_inline
def _parse_number(data: NDArray[np.uint8], start: int) -> tuple[int, int]:
    """The number at `data[start]`, or -1 if there is none, and the offset after it."""
    number, stop = i64(0), start
    while _ZERO <= data[u64(stop)] <= _NINE and stop - start < _MAX_DIGITS:
        number = 10 * number + i64(data[u64(stop)]) - _ZERO
        stop += 1
    has_leading_zero = data[u64(start)] == _ZERO and stop > start + 1
    return -1 if stop == start or has_leading_zero else number, stop


@compile_inline
def _find_bad_field(data: NDArray[np.uint8], separators: NDArray[np.int64], misc_field: int) -> int:
    """The first field of a line that is blank or, except for MISC, has a space at an edge."""
    for field in range(len(separators) - 1):
        start, stop = separators[u64(field)] + 1, separators[u64(field + 1)]
        if (start == stop or data[u64(start)] == _SPACE or data[u64(stop - 1)] == _SPACE) and (
            field != misc_field or _is_blank(data, start, stop)
        ):
            return field
    return -1


@compile_inline
def _classify_id(
    data: NDArray[np.uint8], start: int, stop: int, word_count: int, range_end: int
) -> tuple[int, int]:
    """The kind of the line with this ID, and its detail."""
    first, offset = _parse_number(data, start)
    if offset == stop:
        return WORD if first == word_count + 1 else BAD_ID, word_count + 1
    last, last_stop = _parse_number(data, offset + 1)
    if first >= 0 and last > 0 and last_stop == stop:
        if data[offset] == _PERIOD and first == word_count:
            return EMPTY_NODE, i64(0)
        if data[offset] == _HYPHEN:
            if first == word_count + 1 and range_end < first < last:
                return RANGE, last - word_count
            return BAD_RANGE, word_count + 1
    return BAD_ID, word_count + 1


@compile_kernel
def classify_lines(
    data: NDArray[np.uint8],
    separators: NDArray[np.int64],
    first_cells: NDArray[np.int64],
    field_count: int,
    id_field: int,
    misc_field: int,
    max_rows: int,
    kinds: NDArray[np.int64],
    details: NDArray[np.int64],
) -> None:
    """Write the kind and detail of each line, which `line_kinds` describes.

    The first three arguments are those of a `Cells` whose last line is blank. The index of a
    field that the file lacks is -1. Only the first error in a sentence is meaningful.
    """
    word_count = row_count = range_end = range_line = first_line = i64(0)
    has_error = False
    for line in range(len(kinds)):
        cell, stop_cell = first_cells[line], first_cells[line + 1]
        start, kind, detail = separators[cell] + 1, i64(WORD), i64(0)
        if _is_blank(data, start, separators[stop_cell]):
            if not has_error and row_count > max_rows:
                kinds[first_line] = TOO_LONG
            elif not has_error and range_end > word_count:
                kinds[range_line], details[range_line] = UNFINISHED_RANGE, range_end
            elif not has_error and row_count and not word_count:
                kinds[line - 1] = NO_WORDS
            kind, first_line, has_error = BLANK, line + 1, False
            word_count = row_count = range_end = 0
        elif data[start] == _HASH:
            kind = INNER_COMMENT if row_count else COMMENT
        else:
            row_count += 1
            detail = _find_bad_field(data, separators[cell : stop_cell + 1], misc_field)
            if stop_cell - cell != field_count:
                kind = WRONG_FIELD_COUNT
            elif detail >= 0:
                kind = BAD_FIELD
            elif id_field >= 0:
                start, stop = separators[cell + id_field] + 1, separators[cell + id_field + 1]
                kind, detail = _classify_id(data, start, stop, word_count, range_end)
        if kind == RANGE:
            range_end, range_line = word_count + detail, line
        word_count += kind == WORD
        has_error |= kind < 0
        kinds[line], details[line] = kind, detail
