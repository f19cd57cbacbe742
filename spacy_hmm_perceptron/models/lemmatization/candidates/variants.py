"""Spelling variants: the corpus's forms and lemmas that are spelled almost like a word.

Two strings match if they are equal without diacritics, after each loses at most one character.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import FNV_OFFSET, argsort_hashes, combine_hashes
from ....kernels.jit import compile_inline, compile_kernel, i64, u64
from ...text.code_points import CodePoints, encode_code_points, get_codes
from ..lexicon import LemmaIndex, get_label, is_entry_compatible
from ..words import MORPH, TAG, EncodedWords, WordArrays
from .edit_scripts import MAX_WORD_LENGTH

MAX_VARIANTS = 12
# The columns of a variant: the corpus's entry; how closely it matches; which of the two strings
# lost a character; the characters that they lost; and how far from its end the word lost one.
ENTRY, SIMILARITY, DELETIONS, CHARACTERS, DISTANCE_FROM_END = range(5)
_MIN_KEY_LENGTH = 2
_MIN_RHYME_LENGTH = 4  # Shorter words that differ in their first character are unrelated.
_MAX_MATCHES_PER_KEY = 64
# Where a key comes from: a string, and the index that is deleted or else the string's length.
_SOURCE = np.dtype([("string", np.int32), ("deleted", np.uint8)])


class VariantIndex(NamedTuple):
    """Each of the corpus's forms and lemmas, whole and with each character deleted."""

    strings: CodePoints  # Without diacritics: each entry's form, and then each entry's lemma.
    keys: NDArray[np.uint64]  # Sorted.
    sources: NDArray[np.void]  # _SOURCE


class Variants(NamedTuple):
    """The best match of each lemma that matches a word."""

    rows: NDArray[np.int64]  # (word_count, MAX_VARIANTS, 5)
    counts: NDArray[np.int64]  # (word_count,)


def build_variant_index(forms: Sequence[str], lemmas: Sequence[str]) -> VariantIndex:
    """Index the folded forms and unmarked lemmas of the corpus's entries."""
    strings, keys, sources = _list_keys(_remove_diacritics([*forms, *lemmas]))
    order = argsort_hashes(keys)
    return VariantIndex(strings, keys.take(order), sources.take(order))


def _list_keys(strings: CodePoints) -> VariantIndex:
    """The index of `strings`, before sorting."""
    capacity = len(strings.codes) + len(strings.offsets)
    keys, sources = np.empty(capacity, np.uint64), np.empty(capacity, _SOURCE)
    count = _write_keys(strings, keys, sources)
    return VariantIndex(strings, keys[:count], sources[:count])


def find_variants(
    index: VariantIndex | None, lexicon: LemmaIndex, words: EncodedWords, indices: NDArray[np.int64]
) -> Variants:
    """The variants of the words at `indices`, from entries with another form."""
    rows = np.empty((len(indices), MAX_VARIANTS, 5), np.int64)
    variants = Variants(rows, np.zeros(len(indices), np.int64))
    if index:
        queries = _list_keys(_remove_diacritics([words.folded[word] for word in indices.tolist()]))
        first_matches = index.keys.searchsorted(queries.keys)
        _find_variants(index, lexicon, words.arrays, indices, queries, first_matches, variants)
    return variants


def _remove_diacritics(strings: Sequence[str]) -> CodePoints:
    return encode_code_points([x if x.isascii() else x.translate(_BASES) for x in strings])


class _BaseTable(dict[int, str]):
    """For `str.translate`: each code point without its diacritics, computed at first use."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code))
        self[code] = "".join(part for part in parts if not unicodedata.combining(part))
        return self[code]


_BASES = _BaseTable()


@compile_inline
def _hash_without(codes: NDArray[np.uint32], deleted: int) -> int:
    """The hash of `codes` without the index `deleted`, or 0 if that has an unsuitable length."""
    min_length = _MIN_KEY_LENGTH if deleted else _MIN_RHYME_LENGTH
    if not min_length <= len(codes) - (deleted < len(codes)) <= MAX_WORD_LENGTH:
        return u64(0)
    key = FNV_OFFSET
    for index in range(len(codes)):
        if index != deleted:
            key = combine_hashes(key, codes[index])
    return key


@compile_kernel
def _write_keys(strings: CodePoints, keys: NDArray[np.uint64], sources: NDArray[np.void]) -> int:
    count = 0
    for string in range(len(strings.offsets) - 1):
        codes = get_codes(strings, string)
        for deleted in range(len(codes) + 1):
            keys[count] = _hash_without(codes, deleted)
            sources[count].string, sources[count].deleted = string, deleted
            count += keys[count] != 0
    return count


@compile_inline
def _select_row(lexicon: LemmaIndex, rows: NDArray[np.int64], count: int, entry: int) -> int:
    """The row that has the lemma of `entry`, or else the next, or else the least similar."""
    worst = 0
    for row in range(count):
        if lexicon.unmarked_hashes[rows[row, ENTRY]] == lexicon.unmarked_hashes[entry]:
            return row
        worst = row if rows[row, SIMILARITY] < rows[worst, SIMILARITY] else worst
    return count if count < MAX_VARIANTS else worst


@compile_kernel
def _find_variants(
    index: VariantIndex,
    lexicon: LemmaIndex,
    words: WordArrays,
    indices: NDArray[np.int64],
    queries: VariantIndex,
    first_matches: NDArray[np.int64],
    variants: Variants,
) -> None:
    entry_count = len(lexicon.words.form_hashes)
    for key_index, key in enumerate(queries.keys):
        source = queries.sources[key_index]
        query_index, deleted = i64(source.string), i64(source.deleted)
        word, first = indices[query_index], first_matches[key_index]
        query, label = get_codes(queries.strings, query_index), get_label(words, word)
        rows = variants.rows[query_index]
        for match in range(first, min(first + _MAX_MATCHES_PER_KEY, len(index.keys))):
            if index.keys[match] != key:
                break
            string, other_deleted = (
                i64(index.sources[match].string),
                i64(index.sources[match].deleted),
            )
            entry, other = string % entry_count, get_codes(index.strings, string)
            if lexicon.words.form_hashes[entry, 0] == words.form_hashes[word, 0]:
                continue
            character = i64(query[deleted]) if deleted < len(query) else 0
            other_character = i64(other[other_deleted]) if other_deleted < len(other) else 0
            deletions = (character > 0) + 2 * (other_character > 0)
            deletions += deletions == 3 and deleted != other_deleted
            is_form, entry_label = string < entry_count, get_label(lexicon.words, entry)
            has_label = entry_label[TAG] + entry_label[MORPH] == label[TAG] + label[MORPH]
            similarity = 16 * is_entry_compatible(lexicon, entry, label)
            similarity += 4 * (3 - (deletions > 0) - (deletions > 2) - (deletions > 3))
            similarity += 2 * (is_form and has_label) + (not is_form)
            count = variants.counts[query_index]
            row = _select_row(lexicon, rows, count, entry)
            if row == count or similarity > rows[row, SIMILARITY]:
                rows[row, ENTRY], rows[row, SIMILARITY] = entry, similarity
                rows[row, DELETIONS] = deletions
                rows[row, CHARACTERS] = character << 21 | other_character
                rows[row, DISTANCE_FROM_END] = len(query) - deleted
                variants.counts[query_index] += row == count
