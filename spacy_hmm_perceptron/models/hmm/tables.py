"""An HMM's probabilities as labeled arrays, for inspection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ..tagging.model import WordTypes
from .model import HMM

BOUNDARY_NAME = "<boundary>"
_MAX_ENTRIES = 100_000_000


class LabeledArray(NamedTuple):
    """An array, and the names along each of its axes."""

    values: NDArray[np.float32]
    axes: tuple[tuple[str, ...], ...]

    def get(self, *names: str) -> float:
        """The value at one name from each axis."""
        indices = tuple(axis.index(name) for axis, name in zip(self.axes, names, strict=True))
        return float(self.values[indices])


def get_state_names(model: HMM) -> tuple[str, ...]:
    """Each state's label, followed by any word or case that the state is restricted to."""
    labels, space = [*model.labels.names, BOUNDARY_NAME], model.state_space
    suffixes = ["", " (capitalized)", *(f" [{word}]" for word in model.lexicalized_words)]
    pairs = zip(space.labels.tolist(), space.lexicalization_ids.tolist(), strict=True)
    return tuple(labels[label] + suffixes[index] for label, index in pairs)


def compute_transition_table(model: HMM) -> LabeledArray:
    """p(state | history), with an axis for each state of the history and last for the state."""
    names, transitions = get_state_names(model), model.transitions
    _check_size(len(names) ** (model.order + 1), "Train with order = 1.")
    rows = (
        transitions.rows[transitions.history_classes] if model.order == 2 else transitions.rows[0]
    )
    return LabeledArray(np.exp(transitions.scores)[rows], (names,) * (model.order + 1))


def compute_emission_table(model: HMM, words: Sequence[str]) -> LabeledArray:
    """p(word | state), by state and word. The boundary emits nothing."""
    names, normalized_words = get_state_names(model), model.normalize_words(words)
    _check_size(len(names) * len(words), "Pass fewer words.")
    table = np.zeros((len(names), len(words)), np.float32)
    if model.is_add_one:
        table[:-1] = model.compute_add_one_emissions(normalized_words).T
    else:
        word_types = WordTypes.from_words(normalized_words)
        counts, states, scores = model.encode_word_types(word_types, 0.0).candidates
        indices, ranks = np.nonzero(np.arange(states.shape[1]) < counts[:, None])
        log_factors = model.compute_log_word_probabilities(normalized_words)[indices]
        table[states[indices, ranks], indices] = np.exp(scores[indices, ranks] + log_factors)
    return LabeledArray(table, (names, tuple(words)))


def _check_size(entry_count: int, remedy: str) -> None:
    if entry_count > _MAX_ENTRIES:
        raise UserError(
            f"The table would have {entry_count:,} entries, "
            f"and the limit is {_MAX_ENTRIES:,}. {remedy}"
        )
