"""Why a token has its label rather than another."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ..data.sequences import MAX_CONTEXT_DISTANCE
from ..data.token_array import ORTH_COLUMN, StringLookup, TokenArray
from ..decoding.lattice import Candidates
from ..decoding.viterbi import get_path_transition_scores
from ..lexical.candidates import LabelConstraints
from .model import TaggerModel, WordTypes
from .predictor import Predictor

_CENTER = MAX_CONTEXT_DISTANCE  # Of the window of words that features can read.
_WINDOW_LENGTH = 2 * _CENTER + 1


@dataclass(frozen=True)
class Explanation:
    """Why a token has `label` rather than `runner_up`, all other labels staying as they are.

    `margin` is the log of how many times more probable `label` is. `evidence` divides it into
    named terms, largest first, where a positive one favors `label`.
    """

    word: str
    label: str
    runner_up: str | None
    margin: float
    evidence: list[tuple[str, float]]

    def __str__(self) -> str:
        if self.runner_up is None:
            return f"{self.word!r} is {self.label}, the only label open to it"
        lines = [f"{self.word!r} is {self.label} rather than {self.runner_up} by {self.margin:.2f}"]
        return "\n".join(lines + [f"{weight:+8.2f}  {name}" for name, weight in self.evidence])


def explain_prediction(
    predictor: Predictor, tokens: TokenArray, strings: StringLookup, index: int, name: str | None
) -> Explanation:
    """Compare token `index`'s label with the best that has `name`, or else another coarse tag."""
    model, word = predictor.model, strings[int(tokens[index, ORTH_COLUMN])]
    sequence, positions, readings = predictor.encode_tokens(tokens, strings)
    if not (position := positions[index]):
        return Explanation(word, "SPACE", None, 0.0, [])
    window_slice = slice(position, position + _WINDOW_LENGTH)
    window_tokens = _get_window(tokens, positions, position)
    readings = np.pad(readings, _CENTER)[window_slice] * window_tokens.any(axis=1)
    window = predictor.get_word_types(window_tokens, readings, strings)
    states = np.pad(model.decode_states(sequence), _CENTER, "edge")[window_slice]
    predicted_state = int(states[_CENTER])
    label_id = model.state_labels[predicted_state]
    label = model.labels.names[label_id]
    predicted_terms = _compute_terms(model, window, states, predicted_state)

    candidates, type_id = sequence.word_types.candidates, sequence.type_ids[position]
    if name is not None:
        competing_states = _list_states(_select_named_candidates(model, window, name, label_id))
    else:
        competing_states = _select_other_tags(model, _list_states(candidates, type_id), label_id)
    is_only_candidate = name is None and not competing_states
    if is_only_candidate:
        all_states = _list_states(model.encode_word_types(window, 0.0).candidates)
        others = [state for state in all_states if state != predicted_state]
        competing_states = (_select_other_tags(model, others, label_id) or others)[:1]
    competing_terms = {
        state: _compute_terms(model, window, states, state) for state in competing_states
    }
    totals = {state: sum(terms.values()) for state, terms in competing_terms.items()}
    # If a label that is no candidate scores higher, it was candidate selection that decided.
    is_outscored = max(totals.values(), default=np.inf) > sum(predicted_terms.values())
    if not totals or (is_only_candidate and is_outscored):
        return Explanation(word, label, None, 0.0, [])
    competitor = max(totals, key=totals.__getitem__)
    differences = [
        (term, difference / model.temperature)
        for term, score in predicted_terms.items()
        if (difference := score - competing_terms[competitor][term])
    ]
    return Explanation(
        word,
        label,
        model.labels.names[model.state_labels[competitor]],
        sum(difference for _, difference in differences),
        sorted(differences, key=lambda item: -abs(item[1])),
    )


def _list_states(candidates: Candidates, type_id: int = _CENTER) -> list[int]:
    return candidates.states[type_id, : candidates.counts[type_id]].tolist()


def _select_other_tags(model: TaggerModel, states: list[int], label_id: int) -> list[int]:
    """The states whose part of speech is not that of the label."""
    tag_ids = model.labels.coarse_tag_ids
    return [state for state in states if tag_ids[model.state_labels[state]] != tag_ids[label_id]]


def _select_named_candidates(
    model: TaggerModel, window: WordTypes, name: str, label_id: int
) -> Candidates:
    """The window's candidates if its center could take only the other labels that have `name`."""
    mask = model.labels.get_name_mask(name)
    if not mask.any():
        raise UserError(f"label must be one of `labels`, or a value in them, not {name!r}.")
    mask[label_id] = False
    if not mask.any():
        raise UserError(f"label must differ from the token's own, {name!r}.")
    rows = np.where(np.arange(_WINDOW_LENGTH) == _CENTER, 0, -1)
    constraints = LabelConstraints(rows, mask[None])
    return model.encode_word_types(window._replace(constraints=constraints), 0.0).candidates


def _compute_terms(
    model: TaggerModel, window: WordTypes, states: np.ndarray, center_state: int
) -> dict[str, float]:
    """The named terms of the score of `states` that depend on the state of the center."""
    names = [*model.labels.names, "<boundary>"]
    states = states[_CENTER - 2 : _CENTER + 3].copy()
    _, previous, _, following, second_following = (names[i] for i in model.state_labels[states])
    states[2] = center_state
    _, entering, leaving, skipping = get_path_transition_scores(model.transitions, states).tolist()
    return model.compute_score_contributions(window, center_state) | {
        f"transition from {previous}": entering,
        f"transition to {following}": leaving,
        f"transition on to {second_following}": skipping,
    }


def _get_window(tokens: TokenArray, positions: NDArray[np.int64], position: int) -> TokenArray:
    """The rows of the tokens around a position, with zeros from a boundary outwards."""
    window = np.zeros((_WINDOW_LENGTH, tokens.shape[1]), np.uint64)
    for direction in (-1, 1):
        for offset in range(0, (_CENTER + 1) * direction, direction):
            indices = np.flatnonzero(positions == position + offset)
            if not len(indices) or position + offset == 0:
                break
            window[_CENTER + offset] = tokens[indices[0]]
    return window
