"""Units: the runs of graphemes that the token model joins into tokens.

A unit is a run of letters, of digits or of one repeated mark, a URL or another conventional
token, or any other grapheme. In a script that is written without spaces, each letter is a unit.
"""

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import HashTable
from ....kernels.jit import compile_inline, compile_macro, compile_subroutine, i64, u64
from ..unicode.characters import (
    DASH,
    DIGIT,
    EDGE,
    HYPHEN,
    LOWERCASE,
    OPENING,
    PERIOD,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    TERMINAL,
    UPPERCASE,
    URL,
    is_letter,
)
from ..unicode.graphemes import Graphemes, hash_graphemes, hash_shape
from ..unicode.urls import find_url
from ..vocabulary.lookup import (
    FIRST_PART_OFFSET,
    LAST_PART_OFFSET,
    TAG_MASK,
    WordInfo,
    look_up_word,
)
from .conventional import has_inner_mark, match_conventional_token

UNIT = np.dtype(
    [
        ("key", np.uint64),
        ("scale", np.uint64),
        ("shape", np.uint64),
        ("suffix", np.uint64),  # The key of the last two graphemes.
        ("first", np.int32),  # The unit is `graphemes[first:stop]`.
        ("stop", np.int32),
        ("category", np.uint8),
        ("ascii", np.uint8),
        ("length", np.uint8),  # In characters, up to _MAX_LENGTH.
        ("follows_space", np.uint8),
        ("is_unspaced", np.uint8),  # Whether it is a letter of a script without spaces.
        ("is_abbreviation", np.uint8),
        # The unit as a known word, as `_encode_word` gives it.
        ("word", np.int32),
        # The longest known words of several units that begin with it, end with it or contain it.
        ("beginning_word", np.int32),
        ("ending_word", np.int32),
        ("containing_word", np.int32),
        # The unit as the first and as the last part of known words.
        ("first_part", np.int32),
        ("last_part", np.int32),
    ],
    align=True,
)
type Units = NDArray[np.void]  # UNIT, with PADDING records of category EDGE at each end.

PADDING = 2
UNIT_COUNT_SHIFT, FREQUENCY_SHIFT = 18, 16  # Above the bits of TAG_MASK.
_MAX_WORD_UNITS = 7
_MAX_LENGTH = 6
REPEATED_CATEGORIES = (PERIOD, TERMINAL, HYPHEN, DASH, PUNCTUATION, SYMBOL)


@compile_inline
def _is_unspaced(script: int, unspaced_scripts: NDArray[np.uint32]) -> bool:
    is_unspaced = False
    for unspaced_script in unspaced_scripts:
        is_unspaced |= script == unspaced_script
    return is_unspaced


@compile_inline
def _is_in_run(graphemes: Graphemes, index: int, unspaced_scripts: NDArray[np.uint32]) -> bool:
    """Whether the grapheme at `index` continues the unit of the one before it."""
    previous, current = graphemes[index - 1], graphemes[index]
    if is_letter(previous.category) and is_letter(current.category):
        is_unspaced = _is_unspaced(previous.script, unspaced_scripts)
        return not (is_unspaced or _is_unspaced(current.script, unspaced_scripts))
    if previous.category != current.category:
        return False
    if current.category == DIGIT or current.category == PERIOD:
        return True
    return previous.key == current.key and current.category in REPEATED_CATEGORIES


@compile_inline
def _write_edge(units: Units, index: int, shape: int) -> None:
    unit = units[index]
    unit.key, unit.shape, unit.suffix, unit.category, unit.length = 0, shape, 0, EDGE, 0
    unit.ascii = unit.follows_space = unit.is_abbreviation = unit.first_part = unit.last_part = 0
    unit.word = unit.beginning_word = unit.ending_word = unit.containing_word = 0


@compile_macro
def find_units(
    graphemes: Graphemes,
    grapheme_count: int,
    unspaced_scripts: NDArray[np.uint32],
    lexicon: HashTable,
    feature_groups: int,
    units: Units,
) -> int:
    """Write each unit's bounds, `category` and `is_unspaced`, and return their number."""
    count = index = url_start = url_stop = i64(0)
    has_marks = has_inner_mark(graphemes, index, grapheme_count)
    if not has_marks:
        url_start = url_stop = grapheme_count
    while index < grapheme_count:
        if index == url_stop:
            url_start, url_stop = find_url(graphemes, index, grapheme_count)
        unit = units[PADDING + count]
        unit.first, unit.category = index, graphemes[index].category
        unit.is_unspaced = _is_unspaced(graphemes[index].script, unspaced_scripts)
        group = stop = i64(0)
        if has_marks:
            group, stop = match_conventional_token(
                graphemes, index, url_start, lexicon, feature_groups
            )
        if index == url_start or group & feature_groups:
            index, unit.category = url_stop if index == url_start else stop, URL
        else:
            index += 1
            while index < url_start and _is_in_run(graphemes, index, unspaced_scripts):
                index += 1
        unit.stop = index
        count += unit.category != SPACE
    return count


@compile_subroutine
def encode_units(graphemes: Graphemes, units: Units, count: int, next_category: int) -> None:
    """Fill in the spelling of `count` units. The edge after them shows `next_category`."""
    for index in range(PADDING):
        _write_edge(units, index, i64(EDGE))
        _write_edge(units, PADDING + count + index, next_category)
    for index in range(PADDING, PADDING + count):
        unit = units[index]
        first, stop = i64(unit.first), i64(unit.stop)
        scale, length = u64(1), 0
        for grapheme in graphemes[first:stop]:
            scale, length = scale * grapheme.scale, length + i64(grapheme.length)
        unit.key, unit.scale = hash_graphemes(graphemes, first, stop), scale
        unit.shape = u64(URL) if unit.category == URL else hash_shape(graphemes, first, stop)
        unit.suffix = hash_graphemes(graphemes, max(first, stop - 2), stop)
        unit.ascii, unit.length = graphemes[first].ascii, min(length, _MAX_LENGTH)
        unit.follows_space = index > PADDING and first > units[index - 1].stop
        unit.word = unit.beginning_word = unit.ending_word = unit.containing_word = 0


@compile_inline
def _encode_word(info: WordInfo, unit_count: int) -> int:
    """The number of units, frequency and tag, from the highest bits down; 0 if unknown."""
    word = unit_count << UNIT_COUNT_SHIFT | info.frequency << FREQUENCY_SHIFT | info.tag & TAG_MASK
    return word if info.frequency else 0


@compile_subroutine
def match_words(
    graphemes: Graphemes, units: Units, count: int, lexicon: HashTable, visible_folds: int
) -> None:
    """Record the known words among the sequences of units."""
    for first in range(PADDING, PADDING + count):
        key = u64(0)
        for last in range(first, min(first + _MAX_WORD_UNITS, PADDING + count)):
            unit = units[last]
            if last > first and unit.follows_space:
                space = graphemes[unit.first - 1]
                key = key * space.scale + space.key
            key = key * unit.scale + unit.key
            info = look_up_word(lexicon, key, visible_folds)
            word = _encode_word(info, last + 1 - first)
            if last == first:
                unit.word, unit.is_abbreviation = word, info.is_abbreviation
                first_part = look_up_word(lexicon, key + FIRST_PART_OFFSET, visible_folds)
                last_part = look_up_word(lexicon, key + LAST_PART_OFFSET, visible_folds)
                unit.first_part = _encode_word(first_part, i64(0))
                unit.last_part = _encode_word(last_part, i64(0))
            elif word:
                units[first].beginning_word = word
                unit.ending_word = max(unit.ending_word, word)
                for inner in units[first + 1 : last]:
                    inner.containing_word = max(inner.containing_word, word)


@compile_inline
def continue_after_abbreviation(units: Units, count: int, next_category: int) -> None:
    """Split `U.K.`, and any abbreviation before a bracket or a text's end, as inside a sentence.

    A text may be a pattern such as `Acme Inc.`, which must have the tokens that it is to match.
    """
    last = PADDING + count - 1
    period, word = units[last], units[last - 1]
    is_initial = (
        word.length == 1 and is_letter(word.category) and units[last - 2].category == PERIOD
    )
    is_abbreviated = period.category == PERIOD and (word.is_abbreviation > 0 or is_initial)
    is_name = is_initial and word.category == UPPERCASE
    if is_abbreviated and period.length == 1 and (is_name or next_category in (EDGE, OPENING)):
        for edge in units[last + 1 : last + 1 + PADDING]:
            edge.shape = LOWERCASE
