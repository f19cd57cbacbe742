"""Selecting each word type's most probable labels, which are all that decoding considers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import find_most_probable, sum_values
from ...kernels.jit import compile_inline, compile_kernel, f32
from ..decoding.lattice import Candidates
from . import columns
from .backoff_counts import BackoffCounts, prefetch_contexts
from .columns import LexicalAttributes
from .estimation import SCRATCH_ROW_COUNT, estimate_labels
from .lexicon_features import Distribution, set_ambiguity_class

_MIN_ALLOWED_PROBABILITY = f32(1e-30)
_BOUNDARY_ATTRIBUTE = (1 << columns.FIELD_BITS) - 1


class LabelConstraints(NamedTuple):
    """The labels that words may take."""

    rows: NDArray[np.int64]  # Each word's row of `masks`, or -1. Empty if no word is constrained.
    masks: NDArray[np.bool_]  # (mask_count, label_count)


NO_CONSTRAINTS = LabelConstraints(np.zeros(0, np.int64), np.zeros((0, 0), bool))


def select_candidates(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    constraints: LabelConstraints,
    *,
    max_candidates: int,
    min_probability_ratio: float,
    fill_attributes: bool,
) -> Candidates:
    """Each word's most probable labels, with log p(label | word) as their scores.

    min_probability_ratio: the lowest probability of a candidate, relative to the highest.
    fill_attributes: also set the columns of `lex_attrs` that depend on the lexicon.
    """
    label_count = len(counts.coarse_tag_ids)
    shape = len(lex_attrs), min(max_candidates, label_count)
    candidates = Candidates(
        np.empty(len(lex_attrs), np.uint8), np.zeros(shape, np.uint16), np.zeros(shape, np.float32)
    )
    scratch = np.empty((SCRATCH_ROW_COUNT, label_count), np.float32)
    _select_candidates(
        counts, lex_attrs, constraints, min_probability_ratio, fill_attributes, scratch, candidates
    )
    return candidates


@compile_inline
def _select_top_labels(
    estimate: Distribution, min_ratio: float, labels: NDArray[np.uint16], scores: Distribution
) -> int:
    """Insertion-sort the most probable labels into `labels` and `scores`. Returns their number."""
    threshold = estimate[find_most_probable(estimate)] * min_ratio
    total, count = f32(sum_values(estimate)), 0
    for label in range(len(estimate)):
        if estimate[label] > threshold:
            count += count < len(labels)
            index = count - 1
            while index and scores[index - 1] < estimate[label]:
                labels[index], scores[index] = labels[index - 1], scores[index - 1]
                index -= 1
            labels[index], scores[index] = label, estimate[label]
            if count == len(labels):
                threshold = scores[count - 1]
    for index in range(count):
        scores[index] /= total
    return count


@compile_kernel
def _select_candidates(
    counts: BackoffCounts,
    lex_attrs: LexicalAttributes,
    constraints: LabelConstraints,
    min_ratio: float,
    fill_attributes: bool,
    scratch: NDArray[np.float32],
    candidates: Candidates,
) -> None:
    estimate, tag_probabilities = scratch[0], scratch[1, : len(counts.coarse_tag_prior)]
    for word in range(len(lex_attrs)):
        row, labels, scores = lex_attrs[word], candidates.states[word], candidates.scores[word]
        if not row[columns.LENGTH]:  # The boundary has the label after the last.
            candidates.counts[word], labels[0] = 1, len(estimate)
            for column in range(columns.CLASS):
                row[column] = _BOUNDARY_ATTRIBUTE
            continue
        if word + 1 < len(lex_attrs):
            prefetch_contexts(counts.hash_table, lex_attrs[word + 1])
        frequency = estimate_labels(counts, row, fill_attributes, scratch)
        if len(constraints.rows) and constraints.rows[word] >= 0:
            for label in range(len(estimate)):
                is_allowed = constraints.masks[constraints.rows[word], label]
                estimate[label] = estimate[label] + _MIN_ALLOWED_PROBABILITY if is_allowed else 0
        count = candidates.counts[word] = _select_top_labels(estimate, min_ratio, labels, scores)
        if fill_attributes:
            row[columns.TOP_LABEL] = labels[0] + 1
            for tag in range(len(tag_probabilities)):
                tag_probabilities[tag] = 0
            for rank in range(count):
                tag_probabilities[counts.coarse_tag_ids[labels[rank]]] += scores[rank]
            set_ambiguity_class(row, tag_probabilities, frequency)
        for rank in range(count):
            scores[rank] = np.log(scores[rank])
