"""How many of the corpus's words support a candidate, by its ending and by its edit."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import (
    HashTable,
    build_lookup_table,
    combine_hashes,
    factorize_keys,
    find_key,
    hash_rows,
)
from ....kernels.jit import compile_inline, compile_kernel, i64, u64
from ...text.code_points import get_codes, hash_range
from ..lexicon import LemmaIndex

MAX_ENDING_LENGTH, MAX_CONTEXT_LENGTH = 7, 4
ENDING_SEED, _CONTEXT_SALT = u64(1), u64(1)
_ONSET_LENGTH = 3
_MAX_ALPHABET_SIZE = 64
_MIN_CONTEXT_COUNT, _MIN_DOUBLE_LETTER_COUNT = 2, 16


class AnalogyIndex(NamedTuple):
    """Counts over the corpus's distinct pairs of form and lemma.

    A key is a seed, extended by characters from right to left: ENDING_SEED by the end of the lemma,
    or the `hash_edit` of the pair by the end of its stem. A `hash_edit` plus _CONTEXT_SALT instead
    counts the distinct characters that the edit follows. A `_hash_onset` is a key too.
    """

    counts: HashTable  # From a key to its count.
    is_empty: bool
    is_vowel: NDArray[np.bool_]  # By code point. Higher ones are not vowels.
    is_regular: bool  # The language has few distinct edits; see `is_credible`.
    is_pruned: bool  # The same.


def build_analogy_index(
    lexicon: LemmaIndex, entry_count: int, is_regular: bool, is_pruned: bool
) -> AnalogyIndex:
    """Index the first `entry_count` entries, which must be the corpus's."""
    pairs = lexicon.words.form_hashes[:entry_count, 0], lexicon.unmarked_hashes[:entry_count]
    entries = factorize_keys(hash_rows(np.column_stack(pairs)))[1]
    keys = np.empty(len(entries) * (MAX_ENDING_LENGTH + MAX_CONTEXT_LENGTH + 3), np.uint64)
    contexts = np.empty((len(entries), 2), np.uint64)
    keys = keys[: _list_keys(lexicon, entries, keys, contexts)]
    context_keys = contexts[factorize_keys(hash_rows(contexts))[1], 0] + _CONTEXT_SALT
    keys, counts = np.unique(np.concatenate([keys, context_keys]), return_counts=True)
    codes, offsets = lexicon.words.folded
    is_vowel = _find_vowels(codes[: offsets[entry_count]], offsets[: entry_count + 1])
    table = build_lookup_table(keys, counts)
    return AnalogyIndex(table, not len(keys), is_vowel, is_regular, is_pruned)


def _find_vowels(codes: NDArray[np.uint32], offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Sukhotin's algorithm: a vowel is next to consonants more often than to vowels."""
    code_counts = np.bincount(codes, minlength=1)
    frequent = np.argsort(-code_counts, stable=True)[:_MAX_ALPHABET_SIZE].tolist()
    letters = [code for code in frequent if code_counts[code] and chr(code).isalpha()]
    size = len(letters) + 1  # The last id is for other characters, and for the ends of words.
    id_by_code = np.full(len(code_counts), size - 1)
    id_by_code[letters] = np.arange(size - 1)
    ids = np.insert(id_by_code[codes], offsets, size - 1)
    adjacency = np.bincount(ids[:-1] * size + ids[1:], minlength=size * size).reshape(size, size)
    adjacency = (adjacency + adjacency.T)[:-1, :-1]
    np.fill_diagonal(adjacency, 0)
    # A score is the number of adjacent consonants, minus twice that of adjacent vowels.
    scores, is_vowel = adjacency.sum(axis=1), np.zeros(len(code_counts), bool)
    while scores.max(initial=0) > 0:
        vowel = scores.argmax()
        is_vowel[letters[vowel]], scores[vowel] = True, 0
        scores -= 3 * adjacency[vowel]
    return is_vowel


@compile_inline
def encode_vowel_pattern(analogies: AnalogyIndex, codes: NDArray[np.uint32]) -> tuple[int, int]:
    """Which of the last three `codes` are vowels, and the number of runs of vowels, up to 3."""
    pattern = run_count = 0
    for code in codes:
        is_vowel = code < len(analogies.is_vowel) and analogies.is_vowel[code]
        run_count += is_vowel and pattern & 3 != 2
        pattern = (pattern << 2 | 1 + is_vowel) & 63
    return pattern, min(run_count, 3)


@compile_inline
def measure_stem(form: NDArray[np.uint32], lemma: NDArray[np.uint32]) -> int:
    """The length of the longest common prefix."""
    length = 0
    while length < min(len(form), len(lemma)) and form[length] == lemma[length]:
        length += 1
    return length


@compile_inline
def is_undoubling(form: NDArray[np.uint32], stem_length: int) -> bool:
    """Whether the stem of `form` ends between two equal characters."""
    return 0 < stem_length < len(form) and form[stem_length] == form[stem_length - 1]


@compile_inline
def hash_edit(form: NDArray[np.uint32], lemma: NDArray[np.uint32], stem_length: int) -> int:
    """A hash of what `form` and `lemma` have after their stem. Undoubled letters are alike."""
    is_doubled = stem_length == len(lemma) and is_undoubling(form, stem_length)
    removed = hash_range(form, stem_length + is_doubled, len(form)) + u64(is_doubled)
    return combine_hashes(removed, hash_range(lemma, stem_length, len(lemma)))


@compile_inline
def _hash_onset(form: NDArray[np.uint32], stem_length: int) -> int:
    """A hash of how the ending after the stem of `form` starts."""
    start = stem_length + is_undoubling(form, stem_length)
    return hash_range(form, start, start + _ONSET_LENGTH)


@compile_inline
def measure_support(
    analogies: AnalogyIndex, key: int, codes: NDArray[np.uint32], max_length: int, own_count: int
) -> tuple[int, int]:
    """Extend the seed `key` by up to `max_length` of the last `codes`, while pairs have the key.

    own_count: the number of pairs to leave out.
    RETURNS: The length of the last such key, with 1 for the seed alone, and its number of pairs.
    """
    length = pair_count = 0
    for extension in range(min(len(codes), max_length) + 1):
        if extension:
            key = combine_hashes(key, codes[len(codes) - extension])
        other_count = find_key(analogies.counts, key) - own_count
        if other_count <= 0:
            break
        length, pair_count = extension + 1, other_count
    return length, pair_count


@compile_inline
def _is_well_formed(
    analogies: AnalogyIndex, form: NDArray[np.uint32], lemma: NDArray[np.uint32], is_known: bool
) -> bool:
    """Whether `lemma` keeps a vowel and, unless it `is_known`, ends in no rare double letter."""
    if encode_vowel_pattern(analogies, lemma)[1] == 0:
        return encode_vowel_pattern(analogies, form)[1] == 0
    if is_known or len(lemma) < 2 or lemma[-1] != lemma[-2]:
        return True
    length, pair_count = measure_support(analogies, ENDING_SEED, lemma, i64(2), i64(0))
    return length > 2 and pair_count >= _MIN_DOUBLE_LETTER_COUNT


@compile_inline
def is_credible(
    analogies: AnalogyIndex,
    form: NDArray[np.uint32],
    lemma: NDArray[np.uint32],
    is_known: bool,
    own_count: int,
) -> bool:
    """Whether `lemma` is possible: an edit that has followed only one character needs that one.

    In a regular language, an edit that no pair has must also give a known lemma, and do more than
    cut off an ending, since a word can start with an unrelated one. In another, a pruned model
    cuts off only an ending that starts as one of a pair does, or that leaves a known lemma.

    is_known: the corpus or the dictionary has `lemma`.
    """
    stem_length, is_regular = measure_stem(form, lemma), analogies.is_regular
    is_truncation = stem_length == len(lemma)
    if is_truncation and stem_length == len(form):
        return True
    if is_truncation and not is_regular:
        if is_known or not analogies.is_pruned:
            return True
        return find_key(analogies.counts, _hash_onset(form, stem_length)) > own_count
    if is_regular and not _is_well_formed(analogies, form, lemma, is_known):
        return False
    if stem_length == 0 or (is_known and not is_truncation):
        return True
    edit, stem = hash_edit(form, lemma, stem_length), form[:stem_length]
    length, _ = measure_support(analogies, edit, stem, i64(1), own_count)
    if length != 1:
        return length > 1 or not is_regular
    _, context_count = measure_support(analogies, edit + _CONTEXT_SALT, stem, i64(0), own_count)
    return context_count >= _MIN_CONTEXT_COUNT


@compile_inline
def _append_keys(
    key: int, codes: NDArray[np.uint32], max_length: int, keys: NDArray[np.uint64], count: int
) -> int:
    for extension in range(min(len(codes), max_length) + 1):
        if extension:
            key = combine_hashes(key, codes[len(codes) - extension])
        keys[count] = key
        count += 1
    return count


@compile_kernel
def _list_keys(
    lexicon: LemmaIndex,
    entries: NDArray[np.int64],
    keys: NDArray[np.uint64],
    contexts: NDArray[np.uint64],
) -> int:
    """Write the keys of `entries`, and to `contexts` each edit and the character before it."""
    count = i64(0)
    for row, entry in enumerate(entries):
        form, lemma = get_codes(lexicon.words.folded, entry), get_codes(lexicon.unmarked, entry)
        stem_length = measure_stem(form, lemma)
        edit = hash_edit(form, lemma, stem_length)
        contexts[row, 0], contexts[row, 1] = edit, hash_range(form, stem_length - 1, stem_length)
        count = _append_keys(ENDING_SEED, lemma, i64(MAX_ENDING_LENGTH), keys, count)
        count = _append_keys(edit, form[:stem_length], i64(MAX_CONTEXT_LENGTH), keys, count)
        keys[count] = _hash_onset(form, stem_length)
        count += stem_length == len(lemma) < len(form)
    return count
