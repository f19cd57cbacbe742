"""Token boundaries within a chunk: the features and candidate labels of each unit."""

import numpy as np

from ....kernels.hash_table import combine_hashes as combine
from ....kernels.jit import compile_inline, compile_subroutine, i64, u64
from ...decoding.lattice import Lattice
from ...learning.weights import FeatureIndices
from ..unicode.characters import (
    APOSTROPHE,
    CLOSING,
    COMMA,
    DIGIT,
    EDGE,
    EMOJI,
    HYPHEN,
    LOWERCASE,
    OPENING,
    PERIOD,
    QUOTE,
    TERMINAL,
    UPPERCASE,
    URL,
    is_letter,
)
from ..unicode.graphemes import Record
from ..vocabulary.lookup import TAG_MASK
from ..weight_layout import (
    ABBREVIATION_RULE_FEATURE,
    BEGIN,
    BOUNDARY,
    END,
    JOIN_RULE_FEATURE,
    MIDDLE,
    SINGLE,
    SPLIT_RULE_FEATURE,
    UNIT_REGION,
    write_features,
)
from .units import FREQUENCY_SHIFT, UNIT_COUNT_SHIFT, Units

MAX_UNIT_FEATURES = 48
_ISOLATED_CATEGORIES = EDGE, EMOJI, URL
_DELIMITER_CATEGORIES = QUOTE, OPENING, CLOSING, COMMA, TERMINAL
_CONTINUATIONS = LOWERCASE, DIGIT, COMMA
_MENTION_MARKS = tuple(b"#@")


@compile_inline
def _is_connector(units: Units, index: int) -> bool:
    """Whether a unit is punctuation that usually lies inside a token: `3.5`, `e-mail`, `it's`."""
    before, category, after = (
        units[index - 1].category,
        units[index].category,
        units[index + 1].category,
    )
    if units[index].length > 1 or units[index].follows_space or units[index + 1].follows_space:
        return False
    if before == DIGIT and after == DIGIT:
        return category in (PERIOD, COMMA)
    is_between_letters = is_letter(before) and is_letter(after)
    is_initial = category == PERIOD and units[index - 1].length == 1
    return is_between_letters and (category in (HYPHEN, APOSTROPHE) or is_initial)


@compile_inline
def _choose_rule_feature(units: Units, index: int) -> int:
    """Whether a conventional tokenizer starts a token at a unit."""
    previous, unit = units[index - 1], units[index]
    if previous.category == EDGE or unit.follows_space:
        is_digit_group = previous.category == unit.category == DIGIT and unit.length == 3
        return JOIN_RULE_FEATURE if is_digit_group and previous.length <= 3 else SPLIT_RULE_FEATURE
    is_period = unit.category == PERIOD and unit.length == 1 and is_letter(previous.category)
    # The shape of the edge after a final period is the category that follows the chunk.
    after = units[index + 1]
    next_category = after.category if after.category != EDGE else np.uint8(after.shape)
    is_title = previous.category == UPPERCASE and next_category == UPPERCASE
    if is_period and previous.is_abbreviation and (is_title or next_category in _CONTINUATIONS):
        return ABBREVIATION_RULE_FEATURE
    ends_initials = previous.length == 1 and units[index - 2].category == PERIOD
    is_alphanumeric = previous.category <= DIGIT and unit.category <= DIGIT
    is_mention = units[index - 2].category == EDGE and previous.ascii in _MENTION_MARKS
    if (
        (is_period and (previous.is_abbreviation or ends_initials))
        or (is_alphanumeric and (previous.category == DIGIT or unit.category == DIGIT))
        or (is_mention and is_letter(unit.category))
        or previous.category == unit.category == TERMINAL
    ):
        return JOIN_RULE_FEATURE
    is_joined = _is_connector(units, index - 1) or _is_connector(units, index)
    return JOIN_RULE_FEATURE if is_joined else SPLIT_RULE_FEATURE


@compile_inline
def _hash_usage(unit: Record) -> int:
    """How often a unit is a word, the first part of one and the last part of one."""
    first, last = unit.first_part >> FREQUENCY_SHIFT, unit.last_part >> FREQUENCY_SHIFT
    return u64(unit.word >> FREQUENCY_SHIFT << 4 | first << 2 | last)


@compile_subroutine
def write_unit_features(units: Units, index: int, features: FeatureIndices, start: int) -> int:
    """Write the features of `units[index]` from `start`. Returns the index after them."""
    left2, left, unit = units[index - 2], units[index - 1], units[index]
    right, right2 = units[index + 1], units[index + 2]
    space, right_space = u64(unit.follows_space), u64(right.follows_space)
    key, left_key, right_key = unit.key + space, left.key, right.key + right_space
    shape, left_shape, right_shape = (
        unit.shape + space,
        left.shape,
        combine(right.shape, right_space),
    )
    left_bigram, right_bigram = combine(left_key, key), combine(key, right_key)
    shapes = combine(combine(left_shape, shape), right_shape)
    categories = u64(left.category << 16 | unit.category << 8 | right.category) + (space << u64(24))
    # Lengths in units of the longest known words, and the frequencies of the single units.
    beginning = u64(unit.beginning_word >> UNIT_COUNT_SHIFT)
    ending = u64(unit.ending_word >> UNIT_COUNT_SHIFT)
    containing = u64(unit.containing_word >> UNIT_COUNT_SHIFT)
    matches = beginning | ending << u64(4) | containing << u64(8)
    left_ending = u64(left.ending_word >> UNIT_COUNT_SHIFT)
    right_beginning = u64(right.beginning_word >> UNIT_COUNT_SHIFT)
    neighbor_matches = left_ending | right_beginning << u64(4)
    frequency, left_frequency = u64(unit.word >> FREQUENCY_SHIFT), u64(left.word >> FREQUENCY_SHIFT)
    right_frequency = u64(right.word >> FREQUENCY_SHIFT)
    # The tags of the unit, and of the longest known words on each side of it.
    tag = u64(unit.word & TAG_MASK)
    left_tag = u64((left.ending_word or left.word) & TAG_MASK) + (left_ending << u64(16))
    right_tag = u64((right.beginning_word or right.word) & TAG_MASK) + (right_beginning << u64(16))
    parts, left_parts, right_parts = _hash_usage(unit), _hash_usage(left), _hash_usage(right)
    repeats = u64(
        (unit.key == left.key) + 2 * (unit.key == left2.key) + 4 * (unit.key == right.key)
    )
    keys = (
        key,
        combine(left_key, space),
        right_key,
        left2.key,
        right2.key,
        left_bigram,
        right_bigram,
        combine(left2.key, left_key),
        combine(right_key, right2.key),
        combine(left_key, right_key),
        combine(left_bigram, right_key),
        combine(left2.key, left_bigram),
        categories >> u64(8),
        categories,
        shapes,
        combine(left_shape, shape),
        combine(shape, right_shape),
        combine(combine(left2.shape, shapes), right2.shape),
        combine(combine(left_key, shape), right_shape),
        combine(combine(left_shape, key), right_shape),
        combine(combine(left_shape, shape), right_key),
        combine(combine(left.suffix, key), u64(right.category)),
        combine(combine(u64(left.length), left_frequency), shapes),
        combine(combine(u64(unit.length), frequency), combine(shapes, right2.shape)),
        combine(combine(u64(left.is_abbreviation), key), right_shape),
        combine(repeats, categories),
        matches,
        combine(matches, key),
        combine(matches, categories),
        combine(matches, neighbor_matches),
        combine(combine(matches, frequency), combine(left_frequency, right_frequency)),
        u64(unit.beginning_word),
        u64(unit.ending_word),
        combine(
            u64(unit.beginning_word >> FREQUENCY_SHIFT), u64(unit.ending_word >> FREQUENCY_SHIFT)
        ),
        combine(left_tag, key),
        combine(key, right_tag),
        combine(combine(left_tag, tag), matches),
        combine(combine(tag, right_tag), matches),
        combine(combine(left_tag, shapes), right_tag),
        combine(u64(left.first_part), u64(unit.last_part)),
        combine(u64(unit.first_part), u64(right.last_part)),
        combine(combine(parts, left_parts), matches),
        combine(combine(parts, right_parts), matches),
        combine(u64(unit.word), parts),
    )
    features[start] = _choose_rule_feature(units, index)
    return write_features(keys, i64(0), UNIT_REGION, features, start + 1)


@compile_inline
def is_forced_boundary(units: Units, index: int) -> bool:
    """Whether a token must start at `index`, whatever the training data has."""
    previous, unit = units[index - 1], units[index]
    if previous.category in _ISOLATED_CATEGORIES or unit.category in _ISOLATED_CATEGORIES:
        return True
    # A mark that a Chinese corpus lacks would otherwise pass for a rare character.
    is_before_mark = previous.is_unspaced > 0 and unit.category in _DELIMITER_CATEGORIES
    return is_before_mark or (unit.is_unspaced > 0 and previous.category in _DELIMITER_CATEGORIES)


@compile_inline
def append_unit_candidates(units: Units, index: int, lattice: Lattice, position: int) -> None:
    """Give `position` the labels that `units[index]` may take, with score 0."""
    must_start, must_end = is_forced_boundary(units, index), is_forced_boundary(units, index + 1)
    stop = i64(lattice.offsets[position])
    for label in range(BOUNDARY):
        lattice.states[stop], lattice.scores[stop] = label, 0
        starts, ends = label in (BEGIN, SINGLE), label in (END, SINGLE)
        stop += (starts or not must_start) and (ends or not must_end)
    lattice.offsets[position + 1] = stop


@compile_inline
def append_boundary(lattice: Lattice, position: int) -> None:
    """Give `position` the boundary state alone."""
    first = lattice.offsets[position]
    lattice.states[first], lattice.scores[first] = BOUNDARY, 0
    lattice.offsets[position + 1] = first + 1


@compile_inline
def get_unit_label(starts_token: bool, ends_token: bool) -> int:
    """The label of a unit."""
    return (SINGLE if ends_token else BEGIN) if starts_token else (END if ends_token else MIDDLE)
