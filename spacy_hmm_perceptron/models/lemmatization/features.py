"""A word's candidate lemmas, and the features by which the perceptron ranks them.

Saved weights depend on every template here, and on the order of the templates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import combine_hashes, find_key
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ..learning.ranking import RankingDataset, allocate_dataset
from ..text.code_points import get_codes, hash_codes, hash_range, hash_suffix
from .edit_scripts import MAX_TRUNCATION, MAX_WORD_LENGTH, ScriptIndex, apply_edit_script
from .lexicon import (
    HEADWORD_SALT,
    LemmaIndex,
    find_entries,
    find_lemma_value,
    get_label,
    is_entry_compatible,
)
from .words import FIRST_MORPH_FEATURE, LABEL_WIDTH, MORPH, POS, TAG, WordArrays

FEATURE_COUNT = 1 << 20
_MAX_CANDIDATES = 64
_MAX_ENTRIES = 16  # Of one form, that supply candidates and features.
_SHARED_TEMPLATES = 40
_CANDIDATE_TEMPLATES = 26
# The first template number of each group.
_SUFFIX, _TAGGED_SUFFIX, _LABELED_SUFFIX, _PREFIX, _LABEL = 0, 10, 20, 30, 40
_TAGGED_LEMMA_SUFFIX, _LEMMA_SUFFIX, _KNOWN_LEMMA, _EDIT = 100, 110, 120, 124
_OTHER_READING, _HEADWORD = 140, 142


class LemmaCandidates(NamedTuple):
    """The ranking examples of some words. A candidate's label is its source plus one, or 0."""

    dataset: RankingDataset
    # Each candidate's script; script_count - 1 + n for cutting off n characters; or -1 - entry for
    # a lemma that only the lexicon gives.
    sources: NDArray[np.int64]
    lemma_hashes: NDArray[np.uint64]  # Of each candidate's folded lemma.


class _Example(NamedTuple):
    form: NDArray[np.uint32]
    label: NDArray[np.uint64]
    coarse_tag: int  # The hash of the pos, or else of the tag.
    entries: NDArray[np.int64]
    form_hash: int
    uses_dictionary: bool


def generate_candidates(
    lexicon: LemmaIndex,
    scripts: ScriptIndex,
    words: WordArrays,
    indices: NDArray[np.int64],
    unlisted_count: int = 0,
) -> LemmaCandidates:
    """The candidates of the words at `indices`, which have at most MAX_WORD_LENGTH characters.

    The features leave out what the lexicon would answer with, so that training words look unknown.
    For the first `unlisted_count` words they also leave out the external dictionary.
    """
    candidate_limit = _MAX_CANDIDATES + MAX_TRUNCATION + _MAX_ENTRIES
    dataset = allocate_dataset(
        len(indices), _SHARED_TEMPLATES, candidate_limit, _CANDIDATE_TEMPLATES
    )
    capacity = len(dataset.labels)
    candidates = LemmaCandidates(
        dataset, np.empty(capacity, np.int64), np.empty(capacity, np.uint64)
    )
    buffer = np.empty(3 * MAX_WORD_LENGTH, np.uint32)
    _generate_candidates(lexicon, scripts, words, indices, unlisted_count, candidates, buffer)
    return candidates


@compile_inline
def append_feature(features: NDArray[np.uint32], count: int, template: int, value: int) -> int:
    """Write the index of a template's value to `features[count]`. Returns the new count."""
    features[count] = combine_hashes(value, template) & u64(FEATURE_COUNT - 1)
    return count + 1


@compile_inline
def _append_shared_features(
    example: _Example, is_capitalized: bool, features: NDArray[np.uint32], count: int
) -> int:
    form, label, coarse_tag = example.form, example.label, example.coarse_tag
    for length in range(7):
        suffix = hash_suffix(form, length)
        count = append_feature(features, count, _SUFFIX + length, suffix)
        count = append_feature(features, count, _TAGGED_SUFFIX + length, suffix + coarse_tag)
        if length < 3:
            count = append_feature(
                features, count, _LABELED_SUFFIX + length, suffix + label[MORPH] + label[TAG]
            )
            count = append_feature(
                features, count, _PREFIX + length, hash_codes(form[: length + 1])
            )
    count = append_feature(features, count, i64(_LABEL), coarse_tag + u64(is_capitalized))
    count = append_feature(features, count, i64(_LABEL + 1), label[TAG])
    for column in range(FIRST_MORPH_FEATURE, LABEL_WIDTH):
        if label[column]:
            count = append_feature(features, count, i64(_LABEL + 2), label[column])
    return count


@compile_inline
def _measure_stem(form: NDArray[np.uint32], lemma: NDArray[np.uint32]) -> int:
    """The length of the longest common prefix."""
    length = 0
    while length < min(len(form), len(lemma)) and form[length] == lemma[length]:
        length += 1
    return length


@compile_inline
def _append_suffix_features(
    example: _Example, lemma: NDArray[np.uint32], features: NDArray[np.uint32], count: int
) -> int:
    form, label, coarse_tag = example.form, example.label, example.coarse_tag
    for length in range(1, 5):
        suffix = hash_suffix(lemma, length)
        count = append_feature(features, count, _TAGGED_LEMMA_SUFFIX + length, suffix + coarse_tag)
        if length > 1:
            count = append_feature(features, count, _LEMMA_SUFFIX + length, suffix)
    stem_length = _measure_stem(form, lemma)
    removed = hash_range(form, stem_length, len(form))
    added = hash_range(lemma, stem_length, len(lemma))
    full_label = label[MORPH] + label[TAG] + label[POS]
    values = (
        coarse_tag + u64(min(len(lemma), 8)),
        coarse_tag + removed,
        full_label + removed,
        coarse_tag + added,
        full_label + u64(len(form) - stem_length),
        combine_hashes(coarse_tag + added, hash_range(form, stem_length, stem_length + 2)),
        combine_hashes(coarse_tag + added, hash_range(form, stem_length, stem_length + 4)),
        combine_hashes(added, hash_range(form, stem_length - 1, stem_length + 2)),
    )
    for template, value in enumerate(values):
        count = append_feature(features, count, _EDIT + template, value)
    return count


@compile_inline
def _append_lexicon_features(
    lexicon: LemmaIndex,
    example: _Example,
    lemma: NDArray[np.uint32],
    lemma_hash: int,
    features: NDArray[np.uint32],
    count: int,
) -> int:
    form, label, coarse_tag, entries, form_hash, uses_dictionary = example
    has_own_entry = has_own_tagged_entry = False
    listed_as = u64(0)  # The tags with which other readings of the form have this lemma.
    for entry in entries:
        if lexicon.lemma_hashes[entry] == lemma_hash:
            entry_label = get_label(lexicon.words, entry)
            if is_entry_compatible(lexicon, entry, label):
                has_own_entry = has_own_tagged_entry = True
            elif uses_dictionary or lexicon.counts[entry] > 0:
                has_own_entry |= lexicon.counts[entry] > 0
                listed_as = max(listed_as, u64(2) * entry_label[POS] + u64(2))
                listed_as |= u64(lexicon.counts[entry] == 0)
    form_count = min(i64(find_lemma_value(lexicon, lemma_hash)) - has_own_entry, 3)
    tagged_count = 0
    if form_count:
        tagged_value = find_lemma_value(lexicon, lemma_hash + coarse_tag)
        tagged_count = min(i64(tagged_value) - has_own_tagged_entry, 3)
    is_identity = u64(lemma_hash == form_hash)
    known = u64(4 * form_count + tagged_count) * u64(2) + is_identity
    evidence = u64(2 * (form_count > 0) + (tagged_count > 0))
    removed_length = len(form) - _measure_stem(form, lemma)
    values = (
        known,
        combine_hashes(coarse_tag, evidence),
        combine_hashes(min(len(lemma), 6), evidence),
        combine_hashes(min(removed_length, 6), evidence),
    )
    for template, value in enumerate(values):
        count = append_feature(features, count, _KNOWN_LEMMA + template, value)
    if listed_as:
        count = append_feature(features, count, i64(_OTHER_READING), listed_as & u64(1))
        count = append_feature(
            features, count, i64(_OTHER_READING + 1), combine_hashes(coarse_tag, listed_as)
        )
    headword_tags = find_lemma_value(lexicon, lemma_hash + HEADWORD_SALT)
    if headword_tags and uses_dictionary:
        count = append_feature(features, count, i64(_HEADWORD), is_identity)
        count = append_feature(features, count, i64(_HEADWORD + 1), coarse_tag + is_identity)
        count = append_feature(
            features, count, i64(_HEADWORD + 2), combine_hashes(coarse_tag, headword_tags)
        )
    return count


@compile_inline
def _append_candidate(
    lexicon: LemmaIndex,
    example: _Example,
    lemma: NDArray[np.uint32],
    source: int,
    candidates: LemmaCandidates,
    first: int,
    count: int,
) -> int:
    """Add a candidate, unless `lemma` is empty or among those from `first`. Returns the count."""
    if len(lemma) == 0:
        return count
    dataset, lemma_hash, is_new = candidates.dataset, hash_codes(lemma), True
    for previous in range(first, count):
        is_new &= candidates.lemma_hashes[previous] != lemma_hash
    if not is_new:
        return count
    candidates.sources[count], candidates.lemma_hashes[count] = source, lemma_hash
    dataset.labels[count] = max(source + 1, 0)
    features = dataset.candidate_features
    stop = _append_suffix_features(example, lemma, features, dataset.feature_offsets[count])
    stop = _append_lexicon_features(lexicon, example, lemma, lemma_hash, features, stop)
    dataset.feature_offsets[count + 1] = stop
    return count + 1


@compile_kernel
def _generate_candidates(
    lexicon: LemmaIndex,
    scripts: ScriptIndex,
    words: WordArrays,
    indices: NDArray[np.int64],
    unlisted_count: int,
    candidates: LemmaCandidates,
    buffer: NDArray[np.uint32],
) -> None:
    dataset = candidates.dataset
    for row, index in enumerate(indices):
        form, label = get_codes(words.folded, index), get_label(words, index)
        entries = find_entries(lexicon, words.form_hashes[index, 0])[:_MAX_ENTRIES]
        coarse_tag = label[POS] if label[POS] else label[TAG]
        example = _Example(
            form, label, coarse_tag, entries, words.form_hashes[index, 0], row >= unlisted_count
        )
        is_capitalized = words.form_hashes[index, 0] != words.form_hashes[index, 1]
        dataset.shared_offsets[row + 1] = _append_shared_features(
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
                        lexicon, example, lemma, script, candidates, first, count
                    )
        for length in range(1, min(len(form) - 1, MAX_TRUNCATION + 1)):
            lemma, source = form[: len(form) - length], scripts.suffix_offsets[-1] + length - 1
            count = _append_candidate(lexicon, example, lemma, source, candidates, first, count)
        for entry in entries:
            is_visible = example.uses_dictionary or lexicon.counts[entry] > 0
            if is_visible and not is_entry_compatible(lexicon, entry, label):
                lemma = get_codes(lexicon.lemmas, entry)
                count = _append_candidate(
                    lexicon, example, lemma, -1 - entry, candidates, first, count
                )
        dataset.candidate_offsets[row + 1] = count
