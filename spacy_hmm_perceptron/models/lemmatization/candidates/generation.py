"""The candidate lemmas of words, as examples for the ranker."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import find_key
from ....kernels.jit import compile_kernel, compile_subroutine
from ...learning.ranking import RankingDataset, allocate_dataset
from ...text.code_points import get_codes, hash_codes, hash_suffix
from ..lexicon import EntryRanges, LemmaIndex, find_entry_ranges, get_label, is_entry_compatible
from ..words import POS, TAG, EncodedWords, WordArrays
from .analogies import AnalogyIndex, is_credible, is_undoubling, measure_stem
from .edit_scripts import MAX_TRUNCATION, MAX_WORD_LENGTH, ScriptIndex, apply_edit_script
from .features import (
    MAX_CANDIDATE_FEATURES,
    MAX_SHARED_FEATURES,
    WordExample,
    append_candidate_features,
    append_shared_features,
    find_lexicon_evidence,
    is_known_lemma,
)
from .variants import ENTRY, MAX_VARIANTS, VariantIndex, Variants, find_variants

_MAX_CANDIDATES = 64
_MAX_ENTRIES = 16  # Of one form, that supply candidates and features.


class LemmaCandidates(NamedTuple):
    """The ranking examples of some words. Most candidates' label is their source plus one."""

    dataset: RankingDataset
    # Each candidate's script; script_count - 1 + n for cutting off n characters; or -1 - entry for
    # a lemma that only the lexicon gives.
    sources: NDArray[np.int64]
    lemma_hashes: NDArray[np.uint64]  # Of each candidate's folded lemma.


class CandidateIndexes(NamedTuple):
    """What candidates and their features come from.

    analogies: empty if the model was trained without that feature group.
    variants: None if the model was trained without that feature group.
    """

    lexicon: LemmaIndex
    scripts: ScriptIndex
    analogies: AnalogyIndex
    variants: VariantIndex | None


def generate_candidates(
    indexes: CandidateIndexes,
    words: EncodedWords,
    indices: NDArray[np.int64],
    dropouts: NDArray[np.bool_] | None = None,
) -> LemmaCandidates:
    """The candidates of the words at `indices`, which have at most MAX_WORD_LENGTH characters.

    The features leave out what the lexicon would answer with, so that training words look unknown.

    dropouts: shape (word_count, 2). Whether a word's features also leave out the dictionary, and
        whether they leave out the corpus's other forms of each candidate.
    """
    candidate_limit = _MAX_CANDIDATES + MAX_TRUNCATION + _MAX_ENTRIES + MAX_VARIANTS
    dataset = allocate_dataset(
        len(indices), MAX_SHARED_FEATURES, candidate_limit, MAX_CANDIDATE_FEATURES
    )
    capacity = len(dataset.labels)
    candidates = LemmaCandidates(
        dataset, np.empty(capacity, np.int64), np.empty(capacity, np.uint64)
    )
    buffer = np.empty(3 * MAX_WORD_LENGTH, np.uint32)
    lexicon, scripts, analogies, variant_index = indexes
    variants = find_variants(variant_index, lexicon, words, indices)
    _generate_candidates(
        lexicon,
        scripts,
        analogies,
        words.arrays,
        indices,
        find_entry_ranges(lexicon, words.arrays.form_hashes[indices, 0]),
        variants,
        np.zeros((len(indices), 2), bool) if dropouts is None else dropouts,
        candidates,
        buffer,
    )
    return candidates


@compile_subroutine
def _append_candidate(
    lexicon: LemmaIndex,
    analogies: AnalogyIndex,
    example: WordExample,
    lemma: NDArray[np.uint32],
    source: int,
    candidates: LemmaCandidates,
    first: int,
    count: int,
) -> int:
    """Add a candidate, unless `lemma` is empty, not credible or among those from `first`.

    RETURNS: The new `count`.
    """
    if len(lemma) == 0:
        return count
    dataset, lemma_hash, is_new = candidates.dataset, hash_codes(lemma), True
    for previous in range(first, count):
        is_new &= candidates.lemma_hashes[previous] != lemma_hash
    if not is_new:
        return count
    evidence = find_lexicon_evidence(lexicon, example, lemma_hash)
    has_analogies = not analogies.is_empty
    is_filtered = has_analogies and not evidence.listed_as
    if is_filtered and not is_credible(
        analogies, example.form, lemma, is_known_lemma(evidence), evidence.own_count
    ):
        return count
    candidates.sources[count], candidates.lemma_hashes[count] = source, lemma_hash
    dataset.labels[count] = max(source + 1, 0)
    stem_length = measure_stem(example.form, lemma)
    if has_analogies and stem_length == len(lemma) and is_undoubling(example.form, stem_length):
        dataset.labels[count] = example.undoubling_label
    features, start = dataset.candidate_features, dataset.feature_offsets[count]
    dataset.feature_offsets[count + 1] = append_candidate_features(
        lexicon, analogies, example, lemma, lemma_hash, evidence, features, start
    )
    return count + 1


@compile_kernel
def _generate_candidates(
    lexicon: LemmaIndex,
    scripts: ScriptIndex,
    analogies: AnalogyIndex,
    words: WordArrays,
    indices: NDArray[np.int64],
    entry_ranges: EntryRanges,
    variants: Variants,
    dropouts: NDArray[np.bool_],
    candidates: LemmaCandidates,
    buffer: NDArray[np.uint32],
) -> None:
    dataset, (starts, stops) = candidates.dataset, entry_ranges
    for row, index in enumerate(indices):
        form, label = get_codes(words.folded, index), get_label(words, index)
        entries = lexicon.sorted_entries[starts[row] : stops[row]][:_MAX_ENTRIES]
        coarse_tag = label[POS] if label[POS] else label[TAG]
        uses_dictionary, uses_corpus_lemmas = not dropouts[row, 0], not dropouts[row, 1]
        is_listed = False
        for entry in entries:
            is_listed |= lexicon.counts[entry] == 0
        example = WordExample(
            form,
            label,
            coarse_tag,
            entries,
            words.form_hashes[index, 0],
            uses_dictionary,
            uses_dictionary and is_listed,
            uses_corpus_lemmas,
            scripts.suffix_offsets[-1] + MAX_TRUNCATION + 1,
            variants.rows[row, : variants.counts[row] * uses_corpus_lemmas],
        )
        is_capitalized = words.form_hashes[index, 0] != words.form_hashes[index, 1]
        dataset.shared_offsets[row + 1] = append_shared_features(
            example, is_capitalized, dataset.shared_features, dataset.shared_offsets[row]
        )
        first = count = dataset.candidate_offsets[row]
        for length in range(min(len(form) - 1, scripts.max_suffix_length) + 1):
            suffix = find_key(scripts.suffix_table, hash_suffix(form, length))
            if suffix < 0:
                continue
            for script in range(scripts.suffix_offsets[suffix], scripts.suffix_offsets[suffix + 1]):
                if count - first < _MAX_CANDIDATES:
                    lemma = buffer[: apply_edit_script(scripts, script, form, buffer)]
                    count = _append_candidate(
                        lexicon, analogies, example, lemma, script, candidates, first, count
                    )
        for length in range(1, min(len(form) - 1, MAX_TRUNCATION + 1)):
            lemma, source = form[: len(form) - length], scripts.suffix_offsets[-1] + length - 1
            count = _append_candidate(
                lexicon, analogies, example, lemma, source, candidates, first, count
            )
        for position in range(len(entries) + len(example.variants)):
            is_variant = position >= len(entries)
            entry = (
                example.variants[position - len(entries), ENTRY]
                if is_variant
                else entries[position]
            )
            is_visible = example.uses_dictionary or lexicon.counts[entry] > 0
            if is_variant or (is_visible and not is_entry_compatible(lexicon, entry, label)):
                lemma = get_codes(lexicon.unmarked, lexicon.lemma_ids[entry])
                count = _append_candidate(
                    lexicon, analogies, example, lemma, -1 - entry, candidates, first, count
                )
        dataset.candidate_offsets[row + 1] = count
