"""The features by which the perceptron ranks a word's candidate lemmas.

Saved weights depend on every template here, and on the order of the templates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import combine_hashes
from ....kernels.jit import compile_inline, compile_macro, i64, u64
from ...text.code_points import hash_codes, hash_range, hash_suffix
from ..lexicon import HEADWORD_SALT, LemmaIndex, find_lemma_value, get_label, is_entry_compatible
from ..words import FIRST_MORPH_FEATURE, LABEL_WIDTH, MORPH, POS, TAG
from .analogies import (
    ENDING_SEED,
    MAX_CONTEXT_LENGTH,
    MAX_ENDING_LENGTH,
    AnalogyIndex,
    encode_vowel_pattern,
    hash_edit,
    is_undoubling,
    measure_stem,
    measure_support,
)
from .variants import CHARACTERS, DELETIONS, DISTANCE_FROM_END, ENTRY, SIMILARITY

FEATURE_COUNT = 1 << 20
MAX_SHARED_FEATURES, MAX_CANDIDATE_FEATURES = 40, 49
# The first template number of each group.
_SUFFIX, _TAGGED_SUFFIX, _LABELED_SUFFIX, _PREFIX, _LABEL = 0, 10, 20, 30, 40
_TAGGED_LEMMA_SUFFIX, _LEMMA_SUFFIX, _KNOWN_LEMMA, _EDIT = 100, 110, 120, 124
_OTHER_READING, _HEADWORD, _ANALOGY, _VARIANT = 140, 142, 150, 170


class WordExample(NamedTuple):
    """A word whose candidates are ranked."""

    form: NDArray[np.uint32]
    label: NDArray[np.uint64]
    coarse_tag: int  # The hash of the pos, or else of the tag.
    entries: NDArray[np.int64]
    form_hash: int
    uses_dictionary: bool
    is_listed: bool  # The dictionary is used, and has the form.
    uses_corpus_lemmas: bool
    undoubling_label: int  # Shared by the candidates that cut off a doubled letter and a suffix.
    variants: NDArray[np.int64]


class LexiconEvidence(NamedTuple):
    """What the corpus and the dictionary have on one candidate."""

    own_count: int  # 1 if the corpus has the form with this lemma, as it does in training.
    hidden_count: int  # The corpus's forms of the lemma that the features leave out.
    form_count: int  # The corpus's other forms of the lemma, up to 3.
    tagged_count: int  # Those that also have the word's coarse tag.
    listed_as: int  # The tags with which other readings of the form have the lemma.
    headword_tags: int


@compile_inline
def append_feature(features: NDArray[np.uint32], count: int, template: int, value: int) -> int:
    """Write the index of a template's value to `features[count]`. Returns the new count."""
    features[count] = combine_hashes(value, template) & u64(FEATURE_COUNT - 1)
    return count + 1


@compile_inline
def append_shared_features(
    example: WordExample, is_capitalized: bool, features: NDArray[np.uint32], count: int
) -> int:
    """Write the features of the word itself from `features[count]`. Returns the new count."""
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
def _append_suffix_features(
    example: WordExample, lemma: NDArray[np.uint32], features: NDArray[np.uint32], count: int
) -> int:
    form, label, coarse_tag = example.form, example.label, example.coarse_tag
    for length in range(1, 5):
        suffix = hash_suffix(lemma, length)
        count = append_feature(features, count, _TAGGED_LEMMA_SUFFIX + length, suffix + coarse_tag)
        if length > 1:
            count = append_feature(features, count, _LEMMA_SUFFIX + length, suffix)
    stem_length = measure_stem(form, lemma)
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
def find_lexicon_evidence(
    lexicon: LemmaIndex, example: WordExample, lemma_hash: int
) -> LexiconEvidence:
    """Look up the candidate whose folded, unmarked lemma has `lemma_hash`."""
    has_own_entry = has_own_tagged_entry = False
    listed_as = headword_tags = u64(0)
    for entry in example.entries:
        if lexicon.unmarked_hashes[lexicon.lemma_ids[entry]] == lemma_hash:
            entry_label = get_label(lexicon.words, entry)
            if is_entry_compatible(lexicon, entry, example.label):
                has_own_entry = has_own_tagged_entry = True
            elif example.uses_dictionary or lexicon.counts[entry] > 0:
                has_own_entry |= lexicon.counts[entry] > 0
                listed_as = max(listed_as, u64(2) * entry_label[POS] + u64(2))
                listed_as |= u64(lexicon.counts[entry] == 0)
    pair_count = i64(find_lemma_value(lexicon, lemma_hash))
    hidden_count = i64(has_own_entry) if example.uses_corpus_lemmas else pair_count
    form_count = min(pair_count - hidden_count, 3)
    tagged_count = 0
    if form_count:
        tagged_value = find_lemma_value(lexicon, lemma_hash + example.coarse_tag)
        tagged_count = min(i64(tagged_value) - has_own_tagged_entry, 3)
    if example.uses_dictionary:
        headword_tags = find_lemma_value(lexicon, lemma_hash + HEADWORD_SALT)
    return LexiconEvidence(
        i64(has_own_entry), hidden_count, form_count, tagged_count, listed_as, headword_tags
    )


@compile_inline
def _append_lexicon_features(
    example: WordExample,
    lemma: NDArray[np.uint32],
    lemma_hash: int,
    lexicon_evidence: LexiconEvidence,
    features: NDArray[np.uint32],
    count: int,
) -> int:
    form, coarse_tag, form_hash = example.form, example.coarse_tag, example.form_hash
    _, _, form_count, tagged_count, listed_as, headword_tags = lexicon_evidence
    is_identity = u64(lemma_hash == form_hash)
    known = u64(4 * form_count + tagged_count) * u64(2) + is_identity
    evidence = u64(2 * (form_count > 0) + (tagged_count > 0))
    removed_length = len(form) - measure_stem(form, lemma)
    values = (
        known,
        combine_hashes(coarse_tag, evidence),
        combine_hashes(min(len(lemma), 6), evidence),
        combine_hashes(min(removed_length, 6), evidence),
    )
    if example.uses_corpus_lemmas:
        for template, value in enumerate(values):
            count = append_feature(features, count, _KNOWN_LEMMA + template, value)
    if listed_as:
        count = append_feature(features, count, i64(_OTHER_READING), listed_as & u64(1))
        count = append_feature(
            features, count, i64(_OTHER_READING + 1), combine_hashes(coarse_tag, listed_as)
        )
    if headword_tags:
        count = append_feature(features, count, i64(_HEADWORD), is_identity)
        count = append_feature(features, count, i64(_HEADWORD + 1), coarse_tag + is_identity)
        count = append_feature(
            features, count, i64(_HEADWORD + 2), combine_hashes(coarse_tag, headword_tags)
        )
    return count


@compile_inline
def is_known_lemma(evidence: LexiconEvidence) -> bool:
    """Whether the candidate is the lemma of another form, or a headword."""
    return evidence.form_count > 0 or evidence.headword_tags != 0


@compile_inline
def _bucket_count(count: int) -> int:
    return min(count, 2) + (count > 3) + (count > 9) + (count > 39)


@compile_inline
def _append_analogy_features(
    analogies: AnalogyIndex,
    example: WordExample,
    lemma: NDArray[np.uint32],
    evidence: LexiconEvidence,
    features: NDArray[np.uint32],
    count: int,
) -> int:
    form, coarse_tag, own_count = example.form, example.coarse_tag, evidence.own_count
    stem_length = measure_stem(form, lemma)
    removed_length, added_length = len(form) - stem_length, len(lemma) - stem_length
    edit, stem = hash_edit(form, lemma, stem_length), form[:stem_length]
    context_length, pair_count = measure_support(
        analogies, edit, stem, i64(MAX_CONTEXT_LENGTH), own_count
    )
    ending_length, _ = measure_support(
        analogies, ENDING_SEED, lemma, i64(MAX_ENDING_LENGTH), evidence.hidden_count
    )
    edit_kind = 0 if stem_length == 0 else 1 + (removed_length > 0) + 2 * (added_length > 0)
    is_known = is_known_lemma(evidence)
    kind = 2 * edit_kind + is_known
    is_doubled = len(lemma) > 1 and lemma[-1] == lemma[-2]
    doubling = u64(is_doubled + 2 * is_undoubling(form, stem_length))
    _, ending_count = measure_support(analogies, ENDING_SEED, lemma, i64(2), evidence.hidden_count)
    listing = evidence.listed_as & u64(1)
    listing += u64(2 * (evidence.headword_tags != 0) + 4 * (evidence.form_count > 0))
    listing += u64(8 * example.is_listed)
    stem_pattern, syllable_count = encode_vowel_pattern(analogies, stem)
    lemma_pattern, lemma_syllable_count = encode_vowel_pattern(analogies, lemma)
    values = (
        combine_hashes(doubling + u64(4 * is_known), _bucket_count(ending_count // 4)),
        combine_hashes(coarse_tag + u64(edit_kind), listing),
        combine_hashes(min(len(lemma), 6), listing),
        combine_hashes(example.is_listed, listing & u64(3)),
        combine_hashes(edit, stem_pattern),
        combine_hashes(edit, 64 * syllable_count + stem_pattern + 256),
        combine_hashes(coarse_tag, 64 * lemma_syllable_count + lemma_pattern),
        combine_hashes(coarse_tag + hash_suffix(lemma, i64(2)), lemma_pattern),
        combine_hashes(edit_kind + 8 * lemma_syllable_count, lemma_pattern),
        combine_hashes(kind, context_length),
        combine_hashes(kind, 8 * context_length + _bucket_count(pair_count)),
        combine_hashes(kind, 8 * min(removed_length, 6) + min(context_length, 3)),
        combine_hashes(is_known, 16 * min(len(lemma), 9) + ending_length),
        combine_hashes(kind, max(ending_length - added_length, 0)),
        combine_hashes(coarse_tag + u64(is_known), ending_length),
        combine_hashes(edit_kind, doubling),
        combine_hashes(hash_range(form, stem_length + 1, len(form)), doubling),
        combine_hashes(edit, doubling + u64(4 * is_known)),
    )
    for template, value in enumerate(values):
        count = append_feature(features, count, _ANALOGY + template, value)
    return count


@compile_inline
def _append_variant_features(
    example: WordExample,
    lemma: NDArray[np.uint32],
    variant: NDArray[np.int64],
    features: NDArray[np.uint32],
    count: int,
) -> int:
    similarity, deletions = variant[SIMILARITY], variant[DELETIONS]
    values = (
        combine_hashes(similarity, deletions),
        combine_hashes(similarity, min(len(example.form), 8)),
        combine_hashes(similarity, min(variant[DISTANCE_FROM_END], 4)),
        combine_hashes(variant[CHARACTERS], deletions),
        combine_hashes(example.coarse_tag, similarity),
        combine_hashes(min(measure_stem(example.form, lemma), 3), deletions),
        combine_hashes(min(len(example.form) - variant[DISTANCE_FROM_END], 2), deletions),
    )
    for template, value in enumerate(values):
        count = append_feature(features, count, _VARIANT + template, value)
    return count


@compile_macro
def append_candidate_features(
    lexicon: LemmaIndex,
    analogies: AnalogyIndex,
    example: WordExample,
    lemma: NDArray[np.uint32],
    lemma_hash: int,
    evidence: LexiconEvidence,
    features: NDArray[np.uint32],
    count: int,
) -> int:
    """Write the features of the candidate `lemma` from `features[count]`. Returns the new count."""
    count = _append_suffix_features(example, lemma, features, count)
    count = _append_lexicon_features(example, lemma, lemma_hash, evidence, features, count)
    if not analogies.is_empty:
        count = _append_analogy_features(analogies, example, lemma, evidence, features, count)
    for row in range(len(example.variants)):
        if lexicon.unmarked_hashes[example.variants[row, ENTRY]] == lemma_hash:
            count = _append_variant_features(example, lemma, example.variants[row], features, count)
    return count
