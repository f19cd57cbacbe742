"""Features of an infrequent word, from the labels of the training words that share its stem.

A *stem* is a word's lower case without an *ending* of up to three characters. Forms of one lemma
share features that their own endings do not show, such as gender and aspect.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import (
    HashTable,
    assign_key_ids,
    combine_hashes,
    create_hash_table,
    find_key,
    prefetch_slot,
)
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ..learning.weights import Weights
from ..lexical import columns
from ..lexical.characters import HASH_BASE
from ..lexical.columns import FIELD_BITS, LexicalAttributes
from ..lexical.lexicon_features import is_infrequent_word

_MAX_ENDING_LENGTH, _MIN_STEM_LENGTH, _MAX_RELATED_WORDS = 3, 2, 3
# hash(word) = hash(stem) * HASH_BASE ** ending_length + hash(ending), modulo 2 ** 64.
_INVERSE_POWERS = np.array(
    [pow(int(HASH_BASE), -length, 1 << 64) for length in range(_MAX_ENDING_LENGTH + 1)], np.uint64
)
# An attribute is a factor id plus _OWN_MARK or _RELATED_MARK, for the word that has the factor. Or
# it is _ENDINGS_MARK plus three fields: a coarse tag, the length of the word's own ending, and a
# 24-bit hash of both endings.
_OWN_MARK, _RELATED_MARK, _ENDINGS_MARK = 1 << 58, 1 << 59, 1 << 60
_ENDINGS_HASH_SHIFT = u64(40)


class StemIndex(NamedTuple):
    """Stem i has the entries from `offsets[i]` to `offsets[i + 1]`, shortest ending first."""

    hash_table: HashTable  # From the hash of a stem to i.
    offsets: NDArray[np.int32]
    words: NDArray[np.int32]  # (entry_count,): ids in the lexicon.
    endings: NDArray[np.uint64]  # (entry_count,): their hashes.


class StemLabels(NamedTuple):
    """A stem index, with the labels of its words."""

    stems: StemIndex
    top_labels: NDArray[np.int64]  # (word_count,): the most frequent label, or -1 to skip a word.
    coarse_tag_ids: NDArray[np.uint16]  # (label_count,)


def build_stem_index(lex_attrs: LexicalAttributes) -> StemIndex:
    """lex_attrs: the orthographic attributes of the lexicon's words."""
    lengths = np.arange(_MAX_ENDING_LENGTH + 1)[:, None]
    endings = np.zeros((len(lengths), len(lex_attrs)), np.uint64)
    endings[1:] = lex_attrs[:, columns.SUFFIX : columns.SUFFIX + _MAX_ENDING_LENGTH].T
    stems = (lex_attrs[:, columns.LOWER] - endings) * _INVERSE_POWERS[:, None]
    has_stem = lex_attrs[:, columns.LENGTH] >= lengths + _MIN_STEM_LENGTH
    keys = stems[has_stem]
    # Words share many stems. If they shared none, the table would be three quarters full.
    hash_table, stem_ids = create_hash_table(len(keys) * 2 // 3 + 1), np.empty(len(keys), np.int64)
    assign_key_ids(hash_table, keys, 0, stem_ids)
    order = np.argsort(stem_ids, kind="stable")
    offsets = np.append(0, np.cumsum(np.bincount(stem_ids))).astype(np.int32)
    words = has_stem.nonzero()[1][order].astype(np.int32)
    return StemIndex(hash_table, offsets, words, endings[has_stem][order])


def set_stem_attributes(labels: StemLabels, weights: Weights, lex_attrs: LexicalAttributes) -> None:
    """Fill the STEM columns of the infrequent words of `lex_attrs`, once FREQUENCY is set."""
    related_words = np.empty(_MAX_RELATED_WORDS, np.int64)
    stem_fields = tuple(labels.stems), labels.top_labels, labels.coarse_tag_ids
    _set_stem_attributes(*stem_fields, tuple(weights), related_words, lex_attrs)


def format_stem_attribute(
    value: int, word: str, factors: tuple[str, ...], coarse_tag_names: tuple[str, ...]
) -> str:
    """A value of one of the STEM columns of `word`, for explanations."""
    ending_length, index = divmod(value % (1 << 2 * FIELD_BITS), 1 << FIELD_BITS)
    if value & _ENDINGS_MARK:
        return f"{coarse_tag_names[index]} ({word[: len(word) - ending_length].lower()}-)"
    name = factors[index].partition(":")[2].replace("\t", " ")
    return f"{name} (this form)" if value & _OWN_MARK else name


@compile_inline
def _split_word(lex_attrs: LexicalAttributes, ending_length: int) -> tuple[int, int]:
    """The hashes of a word's stem and ending."""
    ending = lex_attrs[columns.SUFFIX + ending_length - 1] if ending_length else u64(0)
    return (lex_attrs[columns.LOWER] - ending) * _INVERSE_POWERS[ending_length], ending


@compile_inline
def _insert_unique(values: np.ndarray, value: int) -> bool:
    """Replace the first zero of `values`, unless `value` is present. Returns whether it did."""
    for index in range(len(values)):
        if values[index] == value:
            break
        if not values[index]:
            values[index] = value
            return True
    return False


@compile_inline
def _add_factors(weights: Weights, label: int, mark: int, attributes: LexicalAttributes) -> None:
    """Add an attribute for each vectorized factor of `label`."""
    for offset in range(weights.factor_offsets[label], weights.scalar_offsets[label]):
        _insert_unique(attributes, u64(mark | weights.factor_ids[offset]))


@compile_inline
def _add_related_words(
    labels: StemLabels,
    weights: Weights,
    ending_length: int,
    related_words: NDArray[np.int64],
    lex_attrs: LexicalAttributes,
) -> None:
    """Add the attributes from one stem of a word, until `related_words` (ids plus 1) is full."""
    stem, ending = _split_word(lex_attrs, ending_length)
    stems, attributes = labels.stems, lex_attrs[columns.STEM : columns.STEM + columns.STEM_COUNT]
    stem_id = find_key(stems.hash_table, stem)
    if stem_id < 0:
        return
    for entry in range(stems.offsets[stem_id], stems.offsets[stem_id + 1]):
        if related_words[-1]:
            break
        word, other_ending = stems.words[entry], stems.endings[entry]
        label = labels.top_labels[word]
        if label < 0:
            continue
        if other_ending != ending:
            if _insert_unique(related_words, word + 1):
                endings = i64(combine_hashes(ending, other_ending) >> _ENDINGS_HASH_SHIFT)
                fields = (endings << FIELD_BITS | ending_length) << FIELD_BITS
                tag = labels.coarse_tag_ids[label]
                _insert_unique(attributes, u64(_ENDINGS_MARK | fields | tag))
                _add_factors(weights, label, i64(_RELATED_MARK), attributes)
        elif not ending_length:
            _add_factors(weights, label, i64(_OWN_MARK), attributes)


@compile_kernel
def _set_stem_attributes(
    stem_fields: tuple,
    top_labels: NDArray[np.int64],
    coarse_tag_ids: NDArray[np.uint16],
    weight_fields: tuple,
    related_words: NDArray[np.int64],
    lex_attrs: LexicalAttributes,
) -> None:
    labels = StemLabels(StemIndex(*stem_fields), top_labels, coarse_tag_ids)
    weights = Weights(*weight_fields)
    for word in range(len(lex_attrs)):
        row = lex_attrs[word]
        if not is_infrequent_word(row):
            continue
        stem_count = min(i64(row[columns.LENGTH]) - _MIN_STEM_LENGTH, _MAX_ENDING_LENGTH) + 1
        for ending_length in range(stem_count):
            prefetch_slot(labels.stems.hash_table, _split_word(row, ending_length)[0])
        for index in range(len(related_words)):
            related_words[index] = 0
        for ending_length in range(stem_count):
            _add_related_words(labels, weights, ending_length, related_words, row)
