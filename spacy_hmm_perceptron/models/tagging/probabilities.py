"""Marginals, n-best lists and the partition function, for the positions of a sequence."""

import numpy as np
from numpy.typing import NDArray

from ..decoding.lattice import Lattice
from ..decoding.posteriors import find_nbest_paths, run_forward_backward
from ..decoding.viterbi import decode_lattice, get_path_transition_scores
from .model import EncodedSequence, TaggerModel

# Paths that fall this many nats behind are left out of marginals.
_MARGINAL_BEAM_THRESHOLD = 14.0


def _compute_posteriors(model: TaggerModel, lattice: Lattice) -> NDArray[np.float64]:
    threshold = _MARGINAL_BEAM_THRESHOLD * model.temperature
    nodes = decode_lattice(lattice, model.transitions, threshold).nodes
    return run_forward_backward(lattice, model.transitions, nodes, 1 / model.temperature)[0]


def compute_marginals(model: TaggerModel, sequence: EncodedSequence) -> NDArray[np.float32]:
    """(position_count, label_count). Position 0, which whitespace has, is uniform."""
    lattice, label_count = model.build_lattice(sequence), len(model.labels)
    marginals = np.zeros((len(sequence.type_ids), label_count + 1), np.float32)
    cells = lattice.get_candidate_positions(), model.state_labels.take(lattice.states)
    marginals[cells] = _compute_posteriors(model, lattice)
    marginals[0] = 1 / label_count
    return marginals[:, :label_count]


def decode_with_confidence(
    model: TaggerModel, sequence: EncodedSequence
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The label of each position, and its marginal probability."""
    states, lattice = model.decode_states(sequence), model.build_lattice(sequence)
    confidences = _compute_posteriors(model, lattice)[lattice.find_candidates(states)]
    return model.state_labels[states], confidences.clip(max=1)


def compute_log_partition(model: TaggerModel, lattice: Lattice, temperature: float) -> float:
    """The log of the sum over all paths of exp(score / temperature)."""
    nodes = decode_lattice(lattice, model.transitions, np.inf).nodes
    return run_forward_backward(lattice, model.transitions, nodes, 1 / temperature)[1]


def decode_nbest(
    model: TaggerModel, sequence: EncodedSequence, positions: NDArray[np.int64], path_count: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Up to `path_count` labelings of `positions`, and their log probabilities.

    The first is that of tagging. The others are the best ones given its labels at all other
    positions. Probabilities sum over the labels of those other positions.
    """
    lattice, best_states = model.build_lattice(sequence), model.decode_states(sequence)
    is_selected = np.zeros(len(best_states), bool)
    is_selected[positions] = True
    restricted = lattice.fix_states(best_states, ~is_selected)
    nodes = decode_lattice(restricted, model.transitions, np.inf).nodes
    paths, scores = find_nbest_paths(restricted, model.transitions, nodes, path_count)
    # Ties may come in any order, and the beam of tagging occasionally misses a better path.
    is_other = (restricted.states[paths] != best_states).any(axis=1)
    states = np.vstack([best_states, restricted.states[paths[is_other]]])[:path_count]
    if len(restricted.states) == len(lattice.states):
        best_score = get_path_transition_scores(model.transitions, best_states).sum()
        best_score += lattice.scores[lattice.find_candidates(best_states)].sum(dtype=np.float64)
        log_weights = np.append(best_score, scores[is_other])[:path_count] / model.temperature
    else:
        lattices = (lattice.fix_states(row, is_selected) for row in states)
        log_weights = np.array(
            [compute_log_partition(model, x, model.temperature) for x in lattices]
        )
    order = np.append(0, 1 + np.argsort(-log_weights[1:], kind="stable"))
    log_partition = compute_log_partition(model, lattice, model.temperature)
    labels = model.state_labels[states[order][:, positions]]
    return labels, np.minimum(log_weights[order] - log_partition, 0)
