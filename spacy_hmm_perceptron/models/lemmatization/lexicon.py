"""Entries indexed by form and by lemma, for kernels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import (
    HashTable,
    create_hash_table,
    factorize_keys,
    find_key,
    index_keys,
)
from ...kernels.jit import compile_inline, compile_kernel, compile_macro, i64, u64
from ..text.code_points import CodePoints, encode_code_points, hash_strings
from .dictionary import LemmaDictionary
from .words import FIRST_MORPH_FEATURE, POS, TAG, WordArrays, hash_labels

HEADWORD_SALT = u64(0x5851F42D4C957F2D)

type EntryRanges = tuple[NDArray[np.int64], NDArray[np.int64]]  # Starts and stops.


class LemmaIndex(NamedTuple):
    """The corpus's entries, and then those of an external dictionary, whose counts are zero."""

    words: WordArrays  # Has the labels of all entries, but only the corpus's forms.
    counts: NDArray[np.int64]
    lemma_ids: NDArray[np.int64]  # Into the next three fields. A corpus entry's is its index.
    lemma_hashes: NDArray[np.uint64]  # Of the folded lemmas.
    unmarked: CodePoints  # Folded, without marks. Empty for a headword without a lemma.
    unmarked_hashes: NDArray[np.uint64]
    sorted_entries: NDArray[np.int64]  # By the hash of the folded form, then by lemma.
    sorted_form_hashes: NDArray[np.uint64]
    # The hash of an unmarked lemma, alone or plus that of a pos or tag, has the number of its forms
    # in the corpus. That of a headword plus HEADWORD_SALT has a hash of its tags in the dictionary.
    lemma_table: HashTable
    lemma_values: NDArray[np.uint64]


def build_form_index(
    words: WordArrays,
    counts: NDArray[np.int64],
    lemma_hashes: NDArray[np.uint64],
    dictionary: LemmaDictionary,
) -> LemmaIndex:
    """Index by form the corpus's entries, which have `words` and `counts`, and the dictionary's.

    lemma_hashes: of the folded lemma of each of the corpus's entries, and then of the dictionary's.
    RETURNS: An index for `find_best_entries`, whose unmarked lemmas and `lemma_table` are empty.
    """
    lemma_ids = np.concatenate([np.arange(len(counts)), dictionary.lemma_ids + len(counts)])
    # A stable sort takes linear time on the dictionary's entries, which are sorted already.
    form_hashes = np.concatenate([words.form_hashes[:, 0], dictionary.form_hashes])
    entries = np.argsort(form_hashes, stable=True).astype(np.int64, copy=False)
    form_hashes = form_hashes[entries]
    sort_keys = index_keys(lemma_hashes)[1][lemma_ids[entries]]
    sort_keys[1:] += np.cumsum(form_hashes[1:] != form_hashes[:-1]) * len(lemma_hashes)
    all_words = words._replace(
        label_ids=np.concatenate([words.label_ids, dictionary.tag_ids + len(words.label_hashes)]),
        label_hashes=np.concatenate(
            [words.label_hashes, hash_labels([(tag, "", "") for tag in dictionary.tags])]
        ),
    )
    return LemmaIndex(
        words=all_words,
        counts=np.pad(counts, (0, len(dictionary.lemma_ids))),
        lemma_ids=lemma_ids,
        lemma_hashes=lemma_hashes,
        unmarked=encode_code_points([]),
        unmarked_hashes=np.zeros(0, np.uint64),
        sorted_entries=entries[np.argsort(sort_keys, stable=True)],
        sorted_form_hashes=form_hashes,
        lemma_table=create_hash_table(0),
        lemma_values=np.zeros(0, np.uint64),
    )


def build_lemma_index(
    words: WordArrays,
    counts: NDArray[np.int64],
    lemmas: Sequence[str],
    unmarked: Sequence[str],
    dictionary: LemmaDictionary,
) -> LemmaIndex:
    """`build_form_index`, also by lemma.

    lemmas: the folded lemma of each of the corpus's entries, and then the dictionary's lemmas.
    unmarked: the same without marks.
    """
    unmarked_codes = encode_code_points(unmarked)
    unmarked_hashes = hash_strings(unmarked_codes)
    lemma_hashes = unmarked_hashes if lemmas is unmarked else hash_strings(lemmas)
    tag_hashes = np.pad(words.label_hashes[:, :2][words.label_ids], ((0, 0), (0, 1)))
    keys = (tag_hashes + unmarked_hashes[: len(counts), None]).ravel()
    keys = keys[factorize_keys(keys * HEADWORD_SALT + words.form_hashes[:, 0].repeat(3))[1]]
    keys, form_counts = np.unique(keys, return_counts=True)
    keys = np.concatenate([keys, dictionary.headword_hashes + HEADWORD_SALT])
    return build_form_index(words, counts, lemma_hashes, dictionary)._replace(
        unmarked=unmarked_codes,
        unmarked_hashes=unmarked_hashes,
        lemma_table=index_keys(keys)[0],
        lemma_values=np.concatenate([form_counts.astype(np.uint64), dictionary.headword_tags]),
    )


def find_entry_ranges(lexicon: LemmaIndex, folded_hashes: NDArray[np.uint64]) -> EntryRanges:
    """Each folded form's range of `sorted_entries`, in which those of one lemma are adjacent."""
    hashes = lexicon.sorted_form_hashes
    return hashes.searchsorted(folded_hashes), hashes.searchsorted(folded_hashes, "right")


@compile_inline
def find_lemma_value(lexicon: LemmaIndex, key: int) -> int:
    """The value of a key of `lemma_table`, or zero."""
    key_id = find_key(lexicon.lemma_table, key)
    return lexicon.lemma_values[key_id] if key_id >= 0 else u64(0)


@compile_macro
def get_label(words: WordArrays, index: int) -> NDArray[np.uint64]:
    """The hashes of a word's label."""
    return words.label_hashes[words.label_ids[index]]


@compile_inline
def is_entry_compatible(lexicon: LemmaIndex, entry: int, label: NDArray[np.uint64]) -> bool:
    """Whether `entry` is the corpus's, and agrees with `label` in pos or else in tag."""
    entry_label = get_label(lexicon.words, entry)
    column = POS if label[POS] and entry_label[POS] else TAG
    is_missing = label[column] == 0 or entry_label[column] == 0
    return lexicon.counts[entry] > 0 and (is_missing or label[column] == entry_label[column])


@compile_inline
def _score_match(lexicon: LemmaIndex, entry: int, words: WordArrays, index: int) -> int:
    """Zero for an incompatible entry; more for a closer spelling, then for more equal values."""
    label, entry_label = get_label(words, index), get_label(lexicon.words, entry)
    if not is_entry_compatible(lexicon, entry, label):
        return 0
    score = 1
    for column in range(1, 3):
        score += 4 * (lexicon.words.form_hashes[entry, column] == words.form_hashes[index, column])
    for column in range(FIRST_MORPH_FEATURE):
        score += label[column] != 0 and label[column] == entry_label[column]
    return score


def find_best_entries(lexicon: LemmaIndex, words: WordArrays) -> NDArray[np.int64]:
    """A corpus entry of the most frequent lemma among each word's best matches, or -1."""
    found = np.empty(len(words.label_ids), np.int64)
    _find_best_entries(lexicon, words, find_entry_ranges(lexicon, words.form_hashes[:, 0]), found)
    return found


@compile_kernel
def _find_best_entries(
    lexicon: LemmaIndex, words: WordArrays, entry_ranges: EntryRanges, found: NDArray[np.int64]
) -> None:
    starts, stops = entry_ranges
    for index in range(len(found)):
        entries = lexicon.sorted_entries[starts[index] : stops[index]]
        best_score = 1
        for entry in entries:
            best_score = max(best_score, _score_match(lexicon, entry, words, index))
        best = representative = i64(-1)
        best_count = lemma_count = 0
        for entry in entries:
            if _score_match(lexicon, entry, words, index) < best_score:
                continue
            if representative < 0 or (
                lexicon.lemma_hashes[entry] != lexicon.lemma_hashes[representative]
            ):
                representative, lemma_count = entry, 0
            elif lexicon.counts[entry] >= lexicon.counts[representative]:
                representative = entry  # Entries of one folded lemma may differ in case.
            lemma_count += lexicon.counts[entry]
            if lemma_count > best_count or (lemma_count == best_count and entry > best):
                best, best_count = representative, lemma_count
        found[index] = best
