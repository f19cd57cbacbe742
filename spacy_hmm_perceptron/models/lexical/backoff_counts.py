"""Label counts in each of a word's back-off contexts: its form, affixes, classes and entry."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import (
    HashTable,
    combine_hashes,
    create_hash_table,
    find_key,
    find_or_insert_key,
    prefetch_slot,
)
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from . import columns
from .columns import LexicalAttributes
from .lexicon import WordLabelCounts

# A back-off chain is a range of contexts, from the general to the specific.
WORD_CONTEXT = 0
LOWER_CONTEXT = 1
SUFFIX_CONTEXTS = 2  # The orthographic class alone, then with ever longer suffixes.
PREFIX_CONTEXTS = SUFFIX_CONTEXTS + 1 + columns.MAX_AFFIX_LENGTH
CLASS_CONTEXTS = PREFIX_CONTEXTS + columns.MAX_AFFIX_LENGTH
DICTIONARY_CONTEXTS = CLASS_CONTEXTS + columns.CLASS_LEVEL_COUNT
CONTEXT_COUNT = DICTIONARY_CONTEXTS + 2

_CONTEXT_COLUMNS = np.array(
    [
        *(columns.WORD, columns.LOWER, columns.ORTHOGRAPHIC_CLASS),
        *range(columns.SUFFIX, columns.PREFIX + columns.MAX_AFFIX_LENGTH),
        *range(columns.CLASS, columns.PAIRED_COLUMN_COUNT),
        *(columns.DICTIONARY_ENTRY, columns.DICTIONARY_ENTRY_AND_SUFFIX),
    ],
    np.uint8,
)

_RARE_FREQUENCY = 20

ENTRY = np.dtype([("outcome", np.uint32), ("weight", np.float32)])


class BackoffCounts(NamedTuple):
    """Outcomes are labels up to the suffix contexts, and coarse tags from the prefix contexts."""

    # From a context's key to the start and stop of its entries, 32 bits each.
    hash_table: HashTable
    entries: np.ndarray  # Of dtype ENTRY.
    coarse_tag_ids: NDArray[np.uint16]  # (label_count,)
    label_prior: NDArray[np.float32]  # (label_count,), among rare words.
    coarse_tag_prior: NDArray[np.float32]  # (coarse_tag_count,), among word types.
    word_pseudo_count: float = 0.4  # For each distinct label of a word.


class ContextIndex:
    """The contexts of a lexicon's words, ready to be counted under any counts of its entries."""

    def __init__(
        self,
        lex_attrs: LexicalAttributes,
        entries: WordLabelCounts,
        coarse_tag_ids: NDArray[np.uint16],
    ) -> None:
        max_contexts = int(np.count_nonzero(lex_attrs[:, _CONTEXT_COLUMNS]))
        # Words share over half of their contexts. If they shared none, the table would hold all.
        self._hash_table = create_hash_table(max_contexts // 2 + 1)
        self._context_ids = np.full((len(lex_attrs), CONTEXT_COUNT), -1, np.int32)
        entry_counts = np.bincount(entries.words, minlength=len(lex_attrs))
        capacities = np.zeros(max_contexts, np.uint32)
        context_count = _assign_context_ids(
            lex_attrs, entry_counts, self._hash_table, self._context_ids, capacities
        )
        capacities = np.minimum(capacities[:context_count], len(coarse_tag_ids))
        self._stops = np.cumsum(capacities, dtype=np.uint32)
        self._used_slots = np.flatnonzero(self._hash_table[:, 1] != 0)
        self._slot_context_ids = self._hash_table[self._used_slots, 1].astype(np.int64) - 1
        # In this order equal outcomes are consecutive, be they labels or coarse tags.
        self._order = np.argsort(coarse_tag_ids[entries.labels], kind="stable")
        self._words = entries.words[self._order]
        self._labels = entries.labels[self._order]
        self._coarse_tag_ids = coarse_tag_ids

    def count_labels(self, entry_counts: NDArray[np.int64]) -> BackoffCounts:
        """entry_counts: a count for each of the lexicon's entries."""
        words, labels, coarse_tag_ids = self._words, self._labels, self._coarse_tag_ids
        counts = entry_counts[self._order].astype(np.float64)
        frequencies = np.maximum(np.bincount(words, counts), 1)[words]
        # Unknown words resemble rare ones, so a word type counts once, and less if it is frequent.
        type_counts = counts / frequencies
        rare_counts = type_counts * np.minimum(1, _RARE_FREQUENCY / frequencies) ** 2
        ranges = np.zeros((len(self._stops), 2), np.uint32)
        ranges[1:] = self._stops[:-1, None]
        entries = np.empty(self._stops[-1], ENTRY)
        weights = np.stack([counts, rare_counts, type_counts], axis=1)
        _count_outcomes(self._context_ids, words, labels, coarse_tag_ids, weights, ranges, entries)
        label_prior = np.bincount(labels, rare_counts, len(coarse_tag_ids)) + 1e-3
        tag_prior = (
            np.bincount(coarse_tag_ids[labels], type_counts, coarse_tag_ids.max() + 1) + 1e-3
        )
        priors = [(prior / prior.sum()).astype(np.float32) for prior in (label_prior, tag_prior)]
        hash_table = self._hash_table.copy()
        packed_ranges = ranges[:, 0].astype(np.uint64) << 32 | ranges[:, 1]
        hash_table[self._used_slots, 1] = packed_ranges[self._slot_context_ids] + 1
        return BackoffCounts(hash_table, entries, coarse_tag_ids, priors[0], priors[1])


@compile_inline
def _get_context_key(lex_attrs: LexicalAttributes, context: int) -> int:
    value = lex_attrs[_CONTEXT_COLUMNS[context]]
    if not value:
        return value
    # A suffix means one thing in a name and another in a number.
    is_suffix = SUFFIX_CONTEXTS < context < PREFIX_CONTEXTS
    orthographic_class = i64(lex_attrs[columns.ORTHOGRAPHIC_CLASS]) if is_suffix else 0
    return combine_hashes(value, context + CONTEXT_COUNT * orthographic_class)


@compile_inline
def _find_entries(counts: BackoffCounts, key: int) -> tuple[int, int]:
    packed_range = find_key(counts.hash_table, key) if key else -1
    packed_range = packed_range if packed_range > 0 else 0
    return u64(packed_range >> 32), u64(packed_range & 0xFFFFFFFF)


@compile_inline
def prefetch_contexts(hash_table: HashTable, lex_attrs: LexicalAttributes) -> None:
    """Prefetch the slots of one word's contexts. Saves about 7% of a first pass."""
    for context in range(CONTEXT_COUNT):
        prefetch_slot(hash_table, _get_context_key(lex_attrs, context))


@compile_inline
def prefetch_affix_words(hash_table: HashTable, lex_attrs: LexicalAttributes) -> None:
    """Prefetch the slots that `find_affix_word_entries` reads. Saves about 8% of a first pass."""
    for column in range(columns.SUFFIX, columns.PREFIX + columns.MAX_AFFIX_LENGTH):
        prefetch_slot(hash_table, combine_hashes(lex_attrs[column], i64(LOWER_CONTEXT)))


@compile_inline
def find_context_entries(
    counts: BackoffCounts, lex_attrs: LexicalAttributes, context: int
) -> tuple[int, int]:
    """The start and stop of the entries for one of a word's contexts."""
    return _find_entries(counts, _get_context_key(lex_attrs, context))


@compile_inline
def find_affix_word_entries(counts: BackoffCounts, affix: int) -> tuple[int, int]:
    """The start and stop of the entries for the hash of an affix, taken as a word."""
    return _find_entries(counts, combine_hashes(affix, i64(LOWER_CONTEXT)))


@compile_kernel
def _assign_context_ids(
    lex_attrs: LexicalAttributes,
    entry_counts: NDArray[np.int64],
    hash_table: HashTable,
    context_ids: NDArray[np.int32],
    capacities: NDArray[np.uint32],
) -> int:
    """Fill `context_ids`, and sum each context's entries in `capacities`. Counts the contexts."""
    context_count = i64(0)
    for word in range(len(lex_attrs)):
        if word + 1 < len(lex_attrs):
            prefetch_contexts(hash_table, lex_attrs[word + 1])
        for context in range(CONTEXT_COUNT):
            key = _get_context_key(lex_attrs[word], context)
            if key:
                context_id = find_or_insert_key(hash_table, key, context_count)
                context_ids[word, context] = context_id
                capacities[context_id] += entry_counts[word]
                context_count += context_id == context_count
    return context_count


@compile_kernel
def _count_outcomes(
    context_ids: NDArray[np.int32],
    words: NDArray[np.int64],
    labels: NDArray[np.int64],
    coarse_tag_ids: NDArray[np.uint16],
    weights: NDArray[np.float64],
    ranges: NDArray[np.uint32],
    entries: np.ndarray,
) -> None:
    """`weights` (entry_count, 3) are for whole words, for suffixes, and for the other contexts."""
    for index in range(len(words)):
        for context in range(CONTEXT_COUNT):
            context_id = context_ids[words[index], context]
            weight = weights[index, (context >= SUFFIX_CONTEXTS) + (context >= PREFIX_CONTEXTS)]
            if context_id < 0 or not weight:
                continue
            outcome = labels[index] if context < PREFIX_CONTEXTS else coarse_tag_ids[labels[index]]
            stop = ranges[context_id, 1]
            if stop > ranges[context_id, 0] and entries[stop - 1].outcome == outcome:
                entries[stop - 1].weight += weight
            else:
                entries[stop].outcome = outcome
                entries[stop].weight = weight
                ranges[context_id, 1] += 1
