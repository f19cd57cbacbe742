"""The perceptron tagger's feature templates, and how they hash into its weight vector."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ..data.sequences import BOUNDARY, TypeIds
from ..learning.weights import FeatureIndices
from ..lexical import columns
from ..lexical.columns import (
    AMBIGUITY_CLASS,
    CLASS,
    LOWER,
    SHAPE,
    SUFFIX_2,
    TOP_LABEL,
    TOP_TAG,
    LexicalAttributes,
)
from .distant_words import find_distant_words

_INDEX_BITS = 22
MAX_FACTORS = 1 << 16
WEIGHT_COUNT = (1 << _INDEX_BITS) + MAX_FACTORS
MAX_CUSTOM_FEATURES = 200


class PairTemplate(NamedTuple):
    """A feature that joins two lexical attributes, each of the word at an offset."""

    first_column: int
    first_offset: int
    second_column: int
    second_offset: int


class PairGroups(NamedTuple):
    """Which of the optional pair templates a model has."""

    has_classes: bool = False
    has_distant_words: bool = False


# For each offset from the word being tagged, the lexical attributes that are features. Custom
# features apply at the offsets -1, 0 and 1.
OFFSETS = (0, -2, -1, 1, 2)
_CLASS_COLUMNS = tuple(range(CLASS, columns.PAIRED_COLUMN_COUNT))
_CENTER_COLUMNS = (
    *(columns.WORD, LOWER, SHAPE, columns.LENGTH),
    *(columns.FIRST_SEGMENT, columns.LAST_SEGMENT, AMBIGUITY_CLASS),
    *range(columns.SUFFIX, columns.SUFFIX + 6),
    *range(columns.PREFIX, columns.PREFIX + 5),
    *range(columns.TOP_LABEL, columns.ROLE),
    *_CLASS_COLUMNS,
)
_NEAR_COLUMNS = (
    *(LOWER, SHAPE, SUFFIX_2, columns.SUFFIX + 2, TOP_TAG, AMBIGUITY_CLASS, columns.TOP_LABEL),
    *(*_CLASS_COLUMNS, columns.DICTIONARY_ENTRY),
)
_FAR_COLUMNS = (LOWER, TOP_TAG, CLASS)
WORD_TEMPLATES = (_CENTER_COLUMNS, _FAR_COLUMNS, _NEAR_COLUMNS, _NEAR_COLUMNS, _FAR_COLUMNS)

# In a pair template, the offsets after 2 stand for the words from `find_distant_words`.
DISTANT_OFFSETS = _PREVIOUS_HEAD, _NEXT_HEAD, _NEAREST_VERB, _PREVIOUS_NOUN = 3, 4, 5, 6
LEXICAL_PAIRS = (
    PairTemplate(LOWER, -1, LOWER, 0),
    PairTemplate(LOWER, 0, LOWER, 1),
    PairTemplate(TOP_TAG, -1, LOWER, 0),
    PairTemplate(LOWER, 0, TOP_TAG, 1),
    PairTemplate(LOWER, -1, AMBIGUITY_CLASS, 0),
    PairTemplate(AMBIGUITY_CLASS, 0, LOWER, 1),
)
_LOCAL_PAIRS = (
    *LEXICAL_PAIRS,
    PairTemplate(TOP_TAG, -1, AMBIGUITY_CLASS, 0),
    PairTemplate(AMBIGUITY_CLASS, 0, TOP_TAG, 1),
    PairTemplate(TOP_TAG, -1, TOP_TAG, 1),
    PairTemplate(TOP_TAG, -2, TOP_TAG, -1),
    PairTemplate(TOP_TAG, 1, TOP_TAG, 2),
    PairTemplate(TOP_TAG, -1, SUFFIX_2, 0),
    PairTemplate(SUFFIX_2, 0, TOP_TAG, 1),
    PairTemplate(SHAPE, -1, SHAPE, 0),
    PairTemplate(SHAPE, 0, SHAPE, 1),
)
_CLASS_PAIRS = (
    PairTemplate(CLASS + 1, -1, CLASS + 1, 0),
    PairTemplate(CLASS + 1, 0, CLASS + 1, 1),
    PairTemplate(CLASS + 2, 0, SHAPE, 0),
    PairTemplate(CLASS + 1, 0, SUFFIX_2, 0),
)
_DISTANT_PAIRS = (
    PairTemplate(LOWER, _PREVIOUS_HEAD, TOP_TAG, 0),
    PairTemplate(LOWER, _PREVIOUS_HEAD, SUFFIX_2, 0),
    PairTemplate(TOP_LABEL, _PREVIOUS_HEAD, TOP_LABEL, 0),
    PairTemplate(TOP_LABEL, _NEXT_HEAD, TOP_TAG, 0),
    PairTemplate(SUFFIX_2, _NEXT_HEAD, SUFFIX_2, 0),
    PairTemplate(LOWER, _NEXT_HEAD, TOP_TAG, 0),
    PairTemplate(LOWER, _NEAREST_VERB, TOP_TAG, 0),
    PairTemplate(TOP_LABEL, _NEAREST_VERB, TOP_LABEL, 0),
    PairTemplate(TOP_LABEL, _PREVIOUS_NOUN, TOP_TAG, 0),
    PairTemplate(TOP_LABEL, _PREVIOUS_NOUN, SUFFIX_2, 0),
    PairTemplate(TOP_LABEL, -1, TOP_LABEL, 0),
    PairTemplate(TOP_LABEL, 0, TOP_LABEL, 1),
)
_PAIR_TEMPLATES = (*_LOCAL_PAIRS, *_CLASS_PAIRS, *_DISTANT_PAIRS)
PAIR_COUNT = len(_PAIR_TEMPLATES)
_FIRST_CLASS_PAIR, _FIRST_DISTANT_PAIR = len(_LOCAL_PAIRS), PAIR_COUNT - len(_DISTANT_PAIRS)
# The attributes that pairs read. Only the distant pairs need those after PAIRED_COLUMN_COUNT.
_PAIRED_COLUMNS = (*range(columns.PAIRED_COLUMN_COUNT), TOP_LABEL, columns.ROLE)
_ROLE_INDEX = _PAIRED_COLUMNS.index(columns.ROLE)

_WORD_COLUMNS = np.concatenate(WORD_TEMPLATES).astype(np.uint8)
_WORD_COLUMN_OFFSETS = np.cumsum([0, *map(len, WORD_TEMPLATES)]).astype(np.uint8)
_PAIRS = np.array(
    [
        (_PAIRED_COLUMNS.index(first), first_offset + 2, _PAIRED_COLUMNS.index(second), offset + 2)
        for first, first_offset, second, offset in _PAIR_TEMPLATES
    ],
    np.int8,
)
_PAIR_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, k + 2, 1 << 64) for k in range(2 * PAIR_COUNT)], np.uint64
)
_INDEX_SHIFT = u64(64 - _INDEX_BITS)
_TRANSITION_SALT = 1000

type ContextWindow = tuple[int, int, int, int, int]  # The word types at the offsets -2 to 2.


def extract_word_features(lex_attrs: LexicalAttributes) -> tuple[FeatureIndices, NDArray[np.int64]]:
    """The features of each word at each of OFFSETS, and where each of those groups starts."""
    group_offsets = np.zeros(len(lex_attrs) * len(OFFSETS) + 1, np.int64)
    max_count = len(_WORD_COLUMNS) + 3 * (lex_attrs.shape[1] - columns.COLUMN_COUNT)
    features = np.empty(len(lex_attrs) * max_count, np.uint32)
    _list_word_features(lex_attrs, features, group_offsets)
    return features[: group_offsets[-1]], group_offsets


def get_pair_templates(groups: PairGroups) -> tuple[PairTemplate, ...]:
    """The template of each pair feature of a position."""
    return (
        _LOCAL_PAIRS + _CLASS_PAIRS * groups.has_classes + _DISTANT_PAIRS * groups.has_distant_words
    )


def count_full_pairs(groups: PairGroups) -> int:
    """How many of the first pair features apply to scalar factors too.

    Each such weight costs a cache miss, which would make the distant pairs too slow.
    """
    return len(LEXICAL_PAIRS if groups.has_distant_words else get_pair_templates(groups))


def select_paired_attributes(lex_attrs: LexicalAttributes, groups: PairGroups) -> LexicalAttributes:
    """A copy of the columns that the pair templates of `groups` read."""
    if groups.has_distant_words:
        return lex_attrs.take(_PAIRED_COLUMNS, axis=1)
    return lex_attrs[:, : columns.PAIRED_COLUMN_COUNT].copy()


def extract_pair_features(
    paired_attributes: LexicalAttributes,
    type_ids: TypeIds,
    positions: NDArray[np.int64],
    groups: PairGroups,
    out: FeatureIndices | None = None,
) -> FeatureIndices:
    """The pair features of some word positions, with a row for each, in `out` if it is given."""
    shape = len(positions), len(get_pair_templates(groups))
    features = np.empty(shape, np.uint32) if out is None else out.reshape(shape)
    _list_pair_features(paired_attributes, type_ids, positions, groups, features)
    return features


def compute_transition_features(factor_count: int) -> FeatureIndices:
    """For each factor, the feature that is active if the previous label has it."""
    features = np.empty(factor_count, np.uint32)
    _list_transition_features(features)
    return features


@compile_inline
def _to_feature_index(hashed: int) -> int:
    # A row starts within the first 8 of a cache line's 32 weights, so its first vector fits in it.
    return (hashed >> _INDEX_SHIFT) & ~u64(0b11000)


@compile_inline
def _hash_word_feature(lex_attrs: LexicalAttributes, column: int, offset_index: int) -> int:
    template = min(i64(column), columns.INFIX)
    salt = template * len(OFFSETS) + offset_index
    return _to_feature_index(combine_hashes(lex_attrs[column], salt))


@compile_inline
def _append_word_features(
    lex_attrs: LexicalAttributes, offset_index: int, features: FeatureIndices, count: int
) -> int:
    """Append a word's features at `OFFSETS[offset_index]` to `features[:count]`, and count."""
    for index in range(_WORD_COLUMN_OFFSETS[offset_index], _WORD_COLUMN_OFFSETS[offset_index + 1]):
        column = u64(_WORD_COLUMNS[u64(index)])
        features[u64(count)] = _hash_word_feature(lex_attrs, column, offset_index)
        count += lex_attrs[column] != 0
    is_near = -2 < OFFSETS[offset_index] < 2
    for index in range(columns.COLUMN_COUNT, len(lex_attrs) if is_near else 0):
        features[u64(count)] = _hash_word_feature(lex_attrs, u64(index), offset_index)
        count += lex_attrs[index] != 0
    return count


@compile_inline
def get_context_window(type_ids: TypeIds, position: int) -> ContextWindow:
    """The word types around a word position. Beyond a boundary, all are the boundary."""
    previous, following = type_ids[position - 1], type_ids[position + 1]
    second_previous = previous if previous == BOUNDARY else type_ids[position - 2]
    second_following = following if following == BOUNDARY else type_ids[position + 2]
    return second_previous, previous, type_ids[position], following, second_following


@compile_inline
def _hash_pair_feature(lex_attrs: LexicalAttributes, window: tuple[int, ...], pair: int) -> int:
    first = lex_attrs[window[_PAIRS[pair, 1]], _PAIRS[pair, 0]] * _PAIR_MULTIPLIERS[2 * pair]
    second = lex_attrs[window[_PAIRS[pair, 3]], _PAIRS[pair, 2]] * _PAIR_MULTIPLIERS[2 * pair + 1]
    return _to_feature_index(first + second)


@compile_inline
def write_pair_features(
    paired_attributes: LexicalAttributes,
    type_ids: TypeIds,
    position: int,
    groups: PairGroups,
    features: FeatureIndices,
) -> int:
    """Write a position's pair features to the start of `features`. Returns their number."""
    window = get_context_window(type_ids, position)
    # With constant bounds, LLVM unrolls the loops and folds the templates in.
    for pair in range(_FIRST_CLASS_PAIR):
        features[pair] = _hash_pair_feature(paired_attributes, window, pair)
    count = _FIRST_CLASS_PAIR
    if groups.has_classes:
        for pair in range(_FIRST_CLASS_PAIR, _FIRST_DISTANT_PAIR):
            features[count] = _hash_pair_feature(paired_attributes, window, pair)
            count += 1
    if groups.has_distant_words:
        distant_words = find_distant_words(paired_attributes[:, _ROLE_INDEX], type_ids, position)
        for pair in range(_FIRST_DISTANT_PAIR, PAIR_COUNT):
            features[count] = _hash_pair_feature(paired_attributes, window + distant_words, pair)
            count += 1
    return count


@compile_kernel
def _list_word_features(
    lex_attrs: LexicalAttributes, features: FeatureIndices, group_offsets: NDArray[np.int64]
) -> None:
    for group in range(len(group_offsets) - 1):
        word, offset_index = divmod(group, len(OFFSETS))
        count = group_offsets[group]
        group_offsets[group + 1] = _append_word_features(
            lex_attrs[word], offset_index, features, count
        )


@compile_kernel
def _list_pair_features(
    paired_attributes: LexicalAttributes,
    type_ids: TypeIds,
    positions: NDArray[np.int64],
    groups: PairGroups,
    features: FeatureIndices,
) -> None:
    for index in range(len(positions)):
        write_pair_features(paired_attributes, type_ids, positions[index], groups, features[index])


@compile_kernel
def _list_transition_features(features: FeatureIndices) -> None:
    for factor in range(len(features)):
        features[factor] = _to_feature_index(combine_hashes(u64(factor), i64(_TRANSITION_SALT)))
