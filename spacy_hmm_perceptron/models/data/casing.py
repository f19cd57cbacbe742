"""Finding the words whose letter case says nothing about them.

Such a word is *caseless*: it is in a headline, a run of capitals, or a sentence typed in lower
case. The taggers treat it as a word type of its own, which stands for all its cases. A capital
after a title, on the contrary, shows a name.
"""

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, compile_macro, i64
from .sequences import (
    BOUNDARY,
    HAS_CASE,
    IS_LONG,
    IS_LOWER_CASE,
    IS_POSSIBLE_NAME,
    IS_TITLE,
    IS_TITLE_CASE,
    IS_UPPER_CASE,
    IS_USUALLY_LOWER_CASE,
    STARTS_WITH_LETTER,
    TypeIds,
    WordFlags,
)

# How tagging reads the word at a position. The first two are also the values of `is_caseless`.
type Readings = NDArray[np.uint8]
AS_WRITTEN, CASELESS, IN_NAME = range(3)

# Without a word that is usually lower case, shorter runs are more often acronyms or names.
_MIN_UPPER_CASE_RUN, _MIN_HEADLINE_WORDS = 3, 4


def find_caseless_positions(type_ids: TypeIds, flags: WordFlags) -> NDArray[np.bool_]:
    """Whether the word at each position is caseless."""
    is_caseless = np.empty(len(type_ids), bool)
    _mark_caseless_positions(type_ids, flags, is_caseless)
    return is_caseless


def split_caseless_types(
    type_ids: TypeIds, is_caseless: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], TypeIds]:
    """Renumber the word types that occur, giving caseless occurrences types of their own.

    RETURNS: For each new type, 2 * its old id + 1 if it is caseless; and the new `type_ids`.
    """
    variants = 2 * type_ids.astype(np.int64) + is_caseless
    occurs = np.bincount(variants) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1).astype(np.uint32)[variants]


@compile_inline
def _mark_words(
    type_ids: TypeIds, flags: WordFlags, case_flag: int, is_caseless: NDArray[np.bool_]
) -> None:
    for position in range(len(type_ids)):
        is_caseless[position] |= flags[type_ids[position]] & case_flag != 0


@compile_inline
def _mark_upper_case_runs(
    type_ids: TypeIds, flags: WordFlags, is_caseless: NDArray[np.bool_]
) -> None:
    """Mark shouting: `US` in "THE US WON", but not in "the US won"."""
    start = word_count = evidence = i64(0)
    for position in range(len(type_ids) + 1):
        word_flags = flags[type_ids[position]] if position < len(type_ids) else STARTS_WITH_LETTER
        if word_flags & IS_UPPER_CASE:
            word_count += 1
            evidence += (word_flags & IS_TITLE_CASE == 0) + (
                word_flags & IS_USUALLY_LOWER_CASE != 0
            )
        elif word_flags & STARTS_WITH_LETTER:
            if word_count > 1 and evidence >= _MIN_UPPER_CASE_RUN:
                run = slice(start, position)
                _mark_words(type_ids[run], flags, i64(IS_UPPER_CASE), is_caseless[run])
            start, word_count, evidence = position + 1, 0, 0


@compile_inline
def _is_titled_name(previous_flags: int, word_flags: int) -> bool:
    """Whether two adjacent words are a title and a name."""
    return (previous_flags & IS_TITLE != 0) & (word_flags & IS_POSSIBLE_NAME != 0)


@compile_macro
def _mark_sentence(type_ids: TypeIds, flags: WordFlags, is_caseless: NDArray[np.bool_]) -> None:
    word_count = lower_count = title_count = upper_count = unusual_count = 0
    has_long_lower_case, word_flags = False, flags[BOUNDARY]
    for type_id in type_ids:
        previous_flags, word_flags = word_flags, flags[type_id]
        is_lower = word_flags & IS_LOWER_CASE != 0
        has_long_lower_case |= is_lower & (word_flags & IS_LONG != 0)
        is_unusual = (word_count > 0) & (word_flags & IS_USUALLY_LOWER_CASE != 0)
        unusual_count += is_unusual & (not _is_titled_name(previous_flags, word_flags))
        word_count += word_flags & STARTS_WITH_LETTER != 0
        lower_count += is_lower
        title_count += word_flags & IS_TITLE_CASE != 0
        upper_count += word_flags & IS_UPPER_CASE != 0
    is_headline = not has_long_lower_case and 3 * (title_count + upper_count) >= 2 * word_count
    if lower_count == word_count or (upper_count == word_count and word_count > 1):
        _mark_words(type_ids, flags, i64(HAS_CASE), is_caseless)
    elif (
        is_headline
        and title_count > upper_count
        and (unusual_count or (title_count >= _MIN_HEADLINE_WORDS and not lower_count))
    ):
        _mark_words(type_ids, flags, i64(IS_TITLE_CASE), is_caseless)
    elif upper_count > 1:
        _mark_upper_case_runs(type_ids, flags, is_caseless)


@compile_inline
def _set_caseless_positions(type_ids: TypeIds, flags: WordFlags, is_caseless: np.ndarray) -> None:
    """Set `is_caseless` at each position of `type_ids`."""
    start, is_caseless[0] = 1, False
    for position in range(1, len(type_ids)):
        is_caseless[position] = False
        if type_ids[position] == BOUNDARY:
            _mark_sentence(type_ids[start:position], flags, is_caseless[start:position])
            start = position + 1


@compile_inline
def mark_readings(type_ids: TypeIds, flags: WordFlags, readings: Readings) -> None:
    """Set `readings` at each position of `type_ids`."""
    _set_caseless_positions(type_ids, flags, readings)
    for position in range(1, len(type_ids)):
        is_name = _is_titled_name(flags[type_ids[position - 1]], flags[type_ids[position]])
        if is_name and readings[position] != CASELESS:
            readings[position - 1] = readings[position] = IN_NAME


@compile_kernel
def _mark_caseless_positions(
    type_ids: TypeIds, flags: WordFlags, is_caseless: NDArray[np.bool_]
) -> None:
    _set_caseless_positions(type_ids, flags, is_caseless)
