"""The HMM's states: labels, split by the kind of word that they emit.

Training counts *packed states*: lexicalization_id << LABEL_BITS | label. The lexicalization id
says whether the word is plain, capitalized, or one of the most frequent words. A trigram key packs
three of them. The model's states are derived from those counts.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .transitions import UNKNOWN_STATE, TrigramCounts

LABEL_BITS, PACKED_STATE_BITS = 14, 21
_LABEL_MASK = (1 << LABEL_BITS) - 1
PACKED_BOUNDARY, PACKED_UNKNOWN = _LABEL_MASK, _LABEL_MASK - 1
PLAIN_ID, CAPITALIZED_ID, FIRST_WORD_ID = range(3)
CASELESS_ID = -1  # Only in `StateSpace.state_ids`.
_MAX_SPLIT_STATES = 1500  # Transitions take memory as the square of the number of states.


class StateSpace(NamedTuple):
    """The states are each label, then the boundary, then the frequent packed states."""

    labels: NDArray[np.int64]  # (state_count,)
    lexicalization_ids: NDArray[np.int64]  # (state_count,)
    state_ids: NDArray[np.uint16]  # By lexicalization id and label.
    trigrams: TrigramCounts
    frequencies: NDArray[np.float64]  # (state_count,)
    log_priors: NDArray[np.float32]  # (state_count,)


def pack_trigrams(packed_states: NDArray[np.int64]) -> NDArray[np.int64]:
    """The keys of the trigrams in a sequence that end in a known state."""
    previous, current = packed_states[:-1], packed_states[1:]
    second_previous = np.where(previous == PACKED_BOUNDARY, previous, np.roll(previous, 1))
    keys = second_previous << 2 * PACKED_STATE_BITS | previous << PACKED_STATE_BITS | current
    return keys[current != PACKED_UNKNOWN]


def unpack_trigrams(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """The packed states of each trigram, with shape (3, trigram_count)."""
    shifts = np.array([[2 * PACKED_STATE_BITS], [PACKED_STATE_BITS], [0]])
    return keys >> shifts & (1 << PACKED_STATE_BITS) - 1


def are_valid_trigrams(keys: NDArray[np.int64], label_count: int, id_count: int) -> bool:
    """Whether `keys` refer only to existing labels and lexicalization ids."""
    packed = unpack_trigrams(keys)
    is_valid = (packed >> LABEL_BITS < id_count) & (packed & _LABEL_MASK < label_count)
    is_valid |= packed == PACKED_BOUNDARY
    is_valid[:2] |= packed[:2] == PACKED_UNKNOWN
    return bool(is_valid.all())


def build_state_space(
    keys: NDArray[np.int64], counts: NDArray[np.int64], label_count: int, id_count: int
) -> StateSpace:
    """Split off a state for each packed state that occurs often enough."""
    packed = unpack_trigrams(keys)
    ids, labels = packed >> LABEL_BITS, np.minimum(packed & _LABEL_MASK, label_count)
    packed_counts = np.zeros((id_count, label_count + 1))
    np.add.at(packed_counts, (ids[2], labels[2]), counts.astype(np.float64))
    is_mostly_capitalized = packed_counts[CAPITALIZED_ID] > 4 * packed_counts[PLAIN_ID]
    packed_counts[PLAIN_ID] = 0
    threshold = np.sort(packed_counts, axis=None)[-min(_MAX_SPLIT_STATES + 1, packed_counts.size)]
    split_ids, split_labels = np.nonzero(packed_counts > max(threshold, 1))
    plain_states = np.arange(label_count + 1)
    state_ids = np.tile(plain_states.astype(np.uint16), (id_count + 1, 1))
    state_ids[split_ids, split_labels] = len(plain_states) + np.arange(len(split_labels))
    state_ids[CASELESS_ID, is_mostly_capitalized] = state_ids[CAPITALIZED_ID, is_mostly_capitalized]
    states = np.where(
        packed == PACKED_UNKNOWN, UNKNOWN_STATE, state_ids[ids, labels].astype(np.int64)
    )
    state_labels = np.concatenate([plain_states, split_labels])
    frequencies = np.bincount(states[2], counts, len(state_labels)) + 0.5
    log_priors = np.log(frequencies / frequencies.sum()).astype(np.float32)
    log_priors[label_count] = 0
    return StateSpace(
        state_labels,
        np.concatenate([np.zeros_like(plain_states), split_ids]),
        state_ids,
        TrigramCounts(states[0], states[1], states[2], counts),
        frequencies,
        log_priors,
    )
