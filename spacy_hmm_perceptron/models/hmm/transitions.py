"""An HMM's transition tables, estimated from counts of state trigrams."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..decoding.viterbi import Transitions, build_first_order_transitions

UNKNOWN_STATE = -1
MAX_TRIGRAM_SCORES = 1 << 22
_MAX_HISTORY_CLASSES = 48
_BIGRAM_BACKOFF, _TRIGRAM_BACKOFF = 5.0, 12.0  # Witten-Bell pseudo-counts.

type Ids = NDArray[np.int64]  # Negative where unknown.
type Matrix = NDArray[np.float32]


class TrigramCounts(NamedTuple):
    """Counts of state trigrams. The first two states may be UNKNOWN_STATE."""

    second_previous: Ids
    previous: Ids
    current: Ids
    counts: NDArray[np.int64]

    def build_count_matrix(self, histories: Ids, outcomes: Ids, shape: tuple[int, int]) -> Matrix:
        """The counts, summed by history and outcome. Unknown histories are left out."""
        cells = _combine_ids(histories, outcomes, shape[1])  # One index is faster than two.
        is_known = cells >= 0
        matrix = np.zeros(shape, np.float32)
        np.add.at(matrix.ravel(), cells[is_known], self.counts[is_known].astype(np.float32))
        return matrix


def _map_ids(mapping: np.ndarray, ids: Ids) -> Ids:
    return np.where(ids == UNKNOWN_STATE, -1, mapping.astype(np.int64)[ids])


def _combine_ids(first: Ids, second: Ids, second_count: int) -> Ids:
    return np.where((first < 0) | (second < 0), -1, first * second_count + second)


def _normalize_rows(weights: np.ndarray) -> np.ndarray:
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def _smooth_counts(counts: Matrix, backoff_distribution: Matrix, weight: float) -> Matrix:
    """Turn rows of counts into probabilities in place, by Witten-Bell interpolation."""
    outcome_counts = (counts > 0).sum(axis=1, keepdims=True, dtype=np.float32)
    pseudo_counts = np.float32(weight) * np.maximum(outcome_counts, 1)
    totals = counts.sum(axis=1, keepdims=True) + pseudo_counts
    counts += pseudo_counts * backoff_distribution
    counts /= totals
    return counts


def estimate_add_one_transitions(
    trigrams: TrigramCounts, label_count: int, order: int
) -> Transitions:
    """The textbook estimate. The boundary is both the start symbol and the stop symbol."""
    state_count, histories = label_count + 1, trigrams.previous
    if order == 2:
        histories = _combine_ids(trigrams.second_previous, trigrams.previous, state_count)
    shape = state_count**order, state_count
    log_table = np.log(
        _normalize_rows(trigrams.build_count_matrix(histories, trigrams.current, shape) + 1)
    )
    if order == 1:
        return build_first_order_transitions(log_table, label_count)
    rows = np.arange(state_count**2, dtype=np.uint32).reshape(state_count, state_count)
    rows[:, label_count] = rows[label_count, label_count]
    return Transitions(log_table, rows, np.arange(state_count, dtype=np.uint16), label_count)


def estimate_interpolated_transitions(
    trigrams: TrigramCounts,
    frequencies: NDArray[np.float64],
    state_labels: Ids,
    coarse_tag_ids: NDArray[np.uint16],
    order: int,
) -> Transitions:
    """Back off from states to labels to history classes, which is all that is kept of two back."""
    boundary = len(coarse_tag_ids)
    state_tags = np.append(coarse_tag_ids, 0)[state_labels]
    # Class 0 is the boundary. Each frequent coarse tag has a class, and the rest share the last.
    tag_ranks = np.argsort(np.argsort(-np.bincount(state_tags, frequencies), kind="stable"))
    classes = np.minimum(tag_ranks + 1, _MAX_HISTORY_CLASSES - 1)[state_tags].astype(np.uint16)
    classes[boundary] = 0
    class_count = int(classes.max()) + 1
    class_prior = _normalize_rows(np.bincount(classes, frequencies) + 1e-9).astype(np.float32)
    class_counts = trigrams.build_count_matrix(
        _map_ids(classes, trigrams.previous),
        _map_ids(classes, trigrams.current),
        (class_count,) * 2,
    )
    class_bigrams = _smooth_counts(class_counts, class_prior, 1)
    bigrams = _estimate_bigrams(
        trigrams, frequencies, state_labels, classes, class_bigrams, boundary
    )
    if order == 1:
        return build_first_order_transitions(np.log(bigrams, out=bigrams), boundary)
    return _estimate_trigrams(trigrams, bigrams, classes, class_bigrams, boundary)


def _estimate_bigrams(
    trigrams: TrigramCounts,
    frequencies: NDArray[np.float64],
    state_labels: Ids,
    classes: NDArray[np.uint16],
    class_bigrams: Matrix,
    boundary: int,
) -> Matrix:
    """p(state | previous state), from p(class | previous class) through ever finer tables."""

    def get_fractions(groups: np.ndarray) -> Matrix:
        return (frequencies / np.bincount(groups, frequencies)[groups]).astype(np.float32)

    def refine_table(histories: Ids, outcomes: Ids, backoff_distribution: Matrix) -> Matrix:
        counts = trigrams.build_count_matrix(histories, outcomes, backoff_distribution.shape)
        return _smooth_counts(counts, backoff_distribution, _BIGRAM_BACKOFF)

    previous, current_labels = trigrams.previous, state_labels[trigrams.current]
    label_classes = classes[: boundary + 1]
    label_fractions = np.bincount(state_labels, get_fractions(classes)).astype(np.float32)
    table = class_bigrams[:, label_classes] * label_fractions
    table = refine_table(_map_ids(classes, previous), current_labels, table)
    table = refine_table(_map_ids(state_labels, previous), current_labels, table[label_classes])
    table = refine_table(previous, current_labels, table[state_labels])[:, state_labels]
    table *= get_fractions(state_labels)
    return refine_table(previous, trigrams.current, table)


def _estimate_trigrams(
    trigrams: TrigramCounts,
    bigrams: Matrix,
    classes: NDArray[np.uint16],
    class_bigrams: Matrix,
    boundary: int,
) -> Transitions:
    class_count, state_count = len(class_bigrams), len(bigrams)
    first_class, second_class, third_class = (_map_ids(classes, ids) for ids in trigrams[:3])
    class_histories = _combine_ids(first_class, second_class, class_count)
    counts = trigrams.build_count_matrix(
        class_histories, third_class, (class_count**2, class_count)
    )
    backoff_distribution = np.tile(class_bigrams, (class_count, 1))
    class_trigrams = _smooth_counts(counts, backoff_distribution, _BIGRAM_BACKOFF)
    trigram_ratios = (class_trigrams / backoff_distribution).reshape((class_count,) * 3)

    # Only the most frequent histories get a row of their own; the others use their bigram row.
    previous = np.where(trigrams.previous == boundary, -1, trigrams.previous)
    histories = _combine_ids(first_class, previous, state_count)
    is_known = histories >= 0
    history_counts = np.bincount(
        histories[is_known], trigrams.counts[is_known], class_count * state_count
    )
    row_count = min(int(np.count_nonzero(history_counts)), MAX_TRIGRAM_SCORES // state_count)
    selected = np.argsort(-history_counts, kind="stable")[:row_count]
    selected_classes, selected_states = np.divmod(selected, state_count)
    history_rows = np.full(len(history_counts), -1)
    history_rows[selected] = np.arange(row_count)
    ratios = trigram_ratios[selected_classes, classes[selected_states]][:, classes]
    backoff_distribution = _normalize_rows(bigrams[selected_states] * ratios)
    shape = row_count, state_count
    counts = trigrams.build_count_matrix(_map_ids(history_rows, histories), trigrams.current, shape)
    scores = np.vstack([bigrams, _smooth_counts(counts, backoff_distribution, _TRIGRAM_BACKOFF)])
    rows = np.tile(np.arange(state_count, dtype=np.uint32), (class_count, 1))
    rows[selected_classes, selected_states] = state_count + np.arange(row_count)
    scores.clip(min=np.finfo(np.float32).tiny, out=scores)
    return Transitions(np.log(scores, out=scores), rows, classes, boundary)
