"""The lexical model: p(label | word), by Witten-Bell interpolation along back-off chains."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import sum_values
from ...kernels.jit import compile_inline, compile_macro, compile_subroutine, f32, i64, u64
from . import columns
from .backoff_counts import (
    CLASS_CONTEXTS,
    CONTEXT_COUNT,
    DICTIONARY_CONTEXTS,
    LOWER_CONTEXT,
    PREFIX_CONTEXTS,
    SUFFIX_CONTEXTS,
    WORD_CONTEXT,
    BackoffCounts,
    find_context_entries,
    prefetch_affix_words,
)
from .columns import LexicalAttributes
from .lexicon_features import (
    MAX_RARE_FREQUENCY,
    Distribution,
    set_backoff_prediction,
    set_class_prediction,
    set_known_affix_tags,
)

SCRATCH_ROW_COUNT = 3

# The pseudo-count for each distinct outcome of a context (Witten and Bell 1991).
_CONTEXT_PSEUDO_COUNT = 1.5
_MAX_OTHER_CASE_WEIGHT = 0.7
# The weight of the suffix chain of the other case, for a capitalized or a caseless word.
_OTHER_CASE_SUFFIX_WEIGHT = f32(0.3)


@compile_inline
def _sum_entries(counts: BackoffCounts, start: int, stop: int) -> float:
    return sum_values(counts.entries["weight"][start:stop])


@compile_inline
def _interpolate(
    estimate: Distribution,
    prior_weight: float,
    counts: BackoffCounts,
    start: int,
    stop: int,
    count_weight: float,
) -> None:
    """estimate = prior_weight * estimate + count_weight * the entries from `start` to `stop`."""
    for outcome in range(len(estimate)):
        estimate[outcome] *= f32(prior_weight)
    for index in range(u64(start), u64(stop)):
        estimate[counts.entries[index].outcome] += f32(count_weight) * counts.entries[index].weight


@compile_subroutine
def _follow_chain(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    first_context: int,
    stop_context: int,
    prior: Distribution,
    estimate: Distribution,
) -> int:
    """Interpolate ever more specific contexts into `estimate`. Returns how many were known."""
    for outcome in range(len(prior)):
        estimate[outcome] = prior[outcome]
    for context in range(first_context, stop_context):
        start, stop = find_context_entries(counts, lex_attrs, context)
        if start == stop:
            return context - first_context
        pseudo_count = _CONTEXT_PSEUDO_COUNT * (stop - start)
        scale = 1 / (_sum_entries(counts, start, stop) + pseudo_count)
        _interpolate(estimate, pseudo_count * scale, counts, start, stop, scale)
    return stop_context - first_context


@compile_inline
def _estimate_from_suffix(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    is_known: bool,
    fill_attributes: bool,
    scratch: NDArray[np.float32],
) -> None:
    """Fill `scratch[0]`. A capital may only mark a sentence start, so lower case counts too."""
    first, stop = i64(SUFFIX_CONTEXTS), i64(PREFIX_CONTEXTS)
    word_class = first_class = i64(lex_attrs[columns.ORTHOGRAPHIC_CLASS])
    other_class = columns.LOWERCASE
    if word_class == columns.CASELESS:
        first_class, other_class = columns.LOWERCASE, columns.CAPITALIZED
    has_other_case = word_class in (columns.CAPITALIZED, columns.CASELESS)
    for variant in range(1 + has_other_case):
        lex_attrs[columns.ORTHOGRAPHIC_CLASS] = other_class if variant else first_class
        depth = _follow_chain(counts, lex_attrs, first, stop, counts.label_prior, scratch[variant])
        if fill_attributes:
            column = columns.SUFFIX_LABEL + variant
            set_backoff_prediction(lex_attrs, column, scratch[variant], depth, is_known)
    lex_attrs[columns.ORTHOGRAPHIC_CLASS] = word_class
    if has_other_case:
        for label in range(scratch.shape[1]):
            scratch[0, label] += _OTHER_CASE_SUFFIX_WEIGHT * scratch[1, label]


@compile_macro
def _estimate_from_form(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    is_known: bool,
    fill_attributes: bool,
    scratch: NDArray[np.float32],
) -> float:
    """Fill `scratch[0]` with weights, from all but the word's own counts. Returns their sum."""
    _estimate_from_suffix(counts, lex_attrs, is_known, fill_attributes, scratch)
    prior, classes, dictionary = (
        counts.coarse_tag_prior,
        i64(CLASS_CONTEXTS),
        i64(DICTIONARY_CONTEXTS),
    )
    estimate, ratios, by_chain = scratch[0], scratch[1, : len(prior)], scratch[2, : len(prior)]
    prefix_depth = _follow_chain(counts, lex_attrs, i64(PREFIX_CONTEXTS), classes, prior, ratios)
    class_depth = _follow_chain(counts, lex_attrs, classes, dictionary, prior, by_chain)
    if fill_attributes:
        column = i64(columns.PREFIX_TAG)
        tag = set_backoff_prediction(lex_attrs, column, ratios, prefix_depth, is_known)
        set_known_affix_tags(counts, lex_attrs, tag)
        if class_depth:
            set_class_prediction(lex_attrs, by_chain)
    # The prefix partly repeats the suffix's evidence, so only the root of its ratio is taken.
    for tag in range(len(prior)):
        ratios[tag] = np.sqrt(ratios[tag] / prior[tag]) * by_chain[tag] / prior[tag]
    if lex_attrs[columns.DICTIONARY_ENTRY]:
        _follow_chain(counts, lex_attrs, dictionary, i64(CONTEXT_COUNT), prior, by_chain)
        for tag in range(len(prior)):
            ratios[tag] *= by_chain[tag] / prior[tag]
    for label in range(len(estimate)):
        estimate[label] *= ratios[counts.coarse_tag_ids[label]]
    return sum_values(estimate)


@compile_macro
def estimate_labels(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    fill_attributes: bool,
    scratch: NDArray[np.float32],
) -> float:
    """Fill `scratch[0]` with p(label | word). Returns the word's frequency.

    The word's counts back off to those of its other cases, and those to its form.

    scratch: (SCRATCH_ROW_COUNT, label_count).
    """
    is_caseless = lex_attrs[columns.ORTHOGRAPHIC_CLASS] == columns.CASELESS
    lower_start, lower_stop = find_context_entries(counts, lex_attrs, i64(LOWER_CONTEXT))
    start, stop = lower_start, lower_stop
    if not is_caseless:
        start, stop = find_context_entries(counts, lex_attrs, i64(WORD_CONTEXT))
    frequency = _sum_entries(counts, start, stop)
    fill_attributes &= frequency <= MAX_RARE_FREQUENCY
    if fill_attributes:
        prefetch_affix_words(counts.hash_table, lex_attrs)
    total = _estimate_from_form(counts, lex_attrs, frequency > 0, fill_attributes, scratch)
    estimate = scratch[0]
    any_case_count = _sum_entries(counts, lower_start, lower_stop)
    other_case_count = any_case_count - frequency if any_case_count > frequency else 0
    weight = _MAX_OTHER_CASE_WEIGHT * other_case_count / (other_case_count + 1)
    count_weight = weight / any_case_count  # NaN for an unknown word, which has no entries.
    _interpolate(estimate, (1 - weight) / total, counts, lower_start, lower_stop, count_weight)
    if frequency:
        pseudo_count = counts.word_pseudo_count * (stop - start)
        scale = 1 / (frequency + pseudo_count)
        _interpolate(estimate, pseudo_count * scale, counts, start, stop, scale)
    return frequency
