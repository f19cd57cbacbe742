"""Entries indexed by form and by lemma, for kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, find_key, index_keys
from ...kernels.jit import compile_inline, compile_kernel, compile_view, i64, u64
from ..text.code_points import CodePoints, hash_strings
from .words import FIRST_MORPH_FEATURE, POS, TAG, WordArrays

HEADWORD_SALT = u64(0x5851F42D4C957F2D)


class LemmaIndex(NamedTuple):
    """The corpus's entries, and those of an external dictionary, whose counts are zero."""

    words: WordArrays
    lemmas: CodePoints  # Normalized, in lower case. Empty for a headword without a lemma.
    lemma_hashes: NDArray[np.uint64]
    counts: NDArray[np.int64]
    form_table: HashTable  # From a folded form's hash to its index in `form_offsets`.
    form_offsets: NDArray[np.int64]  # Each form's range of `sorted_entries`.
    sorted_entries: NDArray[np.int64]  # By form, then lemma.
    # The hash of a lemma, alone or plus that of a pos or tag, has the number of its forms in the
    # corpus. That of a headword plus HEADWORD_SALT has a hash of its tags in the dictionary.
    lemma_table: HashTable
    lemma_values: NDArray[np.uint64]


def build_lemma_index(
    words: WordArrays, lemmas: CodePoints, counts: NDArray[np.int64]
) -> LemmaIndex:
    """Index the entries with these forms, folded lemmas and counts."""
    form_hashes, lemma_hashes = words.form_hashes[:, 0], hash_strings(lemmas)
    form_table, form_ids = index_keys(form_hashes)
    lemma_ids = index_keys(lemma_hashes)[1]
    sorted_entries = np.argsort(form_ids * len(counts) + lemma_ids, stable=True).astype(np.int64)
    form_offsets = np.concatenate([[0], np.cumsum(np.bincount(form_ids))])

    in_corpus = counts > 0
    label_hashes = words.label_hashes[:, :2][words.label_ids]
    corpus_keys = np.pad(label_hashes[in_corpus], ((0, 0), (0, 1))) + lemma_hashes[in_corpus, None]
    headwords = np.where(np.diff(lemmas.offsets) > 0, lemma_hashes, form_hashes)[~in_corpus]
    keys = np.concatenate([corpus_keys.ravel(), headwords + HEADWORD_SALT])
    members = np.concatenate([form_hashes[in_corpus].repeat(3), label_hashes[~in_corpus, POS]])
    lemma_table, key_ids = index_keys(keys)
    member_ids = index_keys(keys * HEADWORD_SALT + members)[1]
    is_distinct = np.diff(np.maximum.accumulate(member_ids), prepend=-1) > 0
    members[: corpus_keys.size] = 0
    lemma_values = np.zeros(key_ids.max(initial=0) + 1, np.uint64)
    np.add.at(lemma_values, key_ids[is_distinct], members[is_distinct] + np.uint64(1))
    return LemmaIndex(
        words,
        lemmas,
        lemma_hashes,
        counts,
        form_table,
        form_offsets,
        sorted_entries,
        lemma_table,
        lemma_values,
    )


@compile_view
def find_entries(lexicon: LemmaIndex, folded_hash: int) -> NDArray[np.int64]:
    """The entries of a folded form, with those of one lemma adjacent."""
    form_id = find_key(lexicon.form_table, folded_hash)
    start, stop = lexicon.form_offsets[max(form_id, 0)], lexicon.form_offsets[form_id + 1]
    return lexicon.sorted_entries[start:stop]


@compile_inline
def find_lemma_value(lexicon: LemmaIndex, key: int) -> int:
    """The value of a key of `lemma_table`, or zero."""
    key_id = find_key(lexicon.lemma_table, key)
    return lexicon.lemma_values[key_id] if key_id >= 0 else u64(0)


@compile_view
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
    score = 1
    for column in range(1, 3):
        score += 4 * (lexicon.words.form_hashes[entry, column] == words.form_hashes[index, column])
    for column in range(FIRST_MORPH_FEATURE):
        score += label[column] != 0 and label[column] == entry_label[column]
    return score * is_entry_compatible(lexicon, entry, label)


@compile_kernel
def look_up_words(lexicon: LemmaIndex, words: WordArrays, found: NDArray[np.int64]) -> None:
    """Set `found` to an entry of the most frequent lemma among each word's best matches, or -1."""
    for index in range(len(found)):
        entries = find_entries(lexicon, words.form_hashes[index, 0])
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
