"""Forward-backward and n-best search over the nodes of a Viterbi search."""

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...kernels.jit import compile_inline, compile_kernel, f32
from .lattice import Lattice
from .viterbi import Nodes, Transitions

# The n-best search keeps n scores for each node.
_MAX_NBEST_ENTRIES = 50_000_000


def run_forward_backward(
    lattice: Lattice, transitions: Transitions, nodes: Nodes, scale: float
) -> tuple[NDArray[np.float64], float]:
    """Give each path the weight exp(scale * score).

    RETURNS: The posterior probability of each candidate, and the log partition function.
    """
    log_forward, node_posteriors = np.zeros((2, len(nodes)))
    posteriors = np.zeros(len(lattice.states))
    _sum_paths(lattice, transitions, nodes, scale, log_forward, node_posteriors, posteriors)
    return posteriors, float(log_forward[-1])


def find_nbest_paths(
    lattice: Lattice, transitions: Transitions, nodes: Nodes, path_count: int
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """Up to `path_count` paths, as rows of candidates, and their scores, best first."""
    possible_count = np.exp(min(np.log(np.diff(lattice.offsets)).sum(), 40))
    path_count = min(path_count, round(possible_count))
    if path_count * len(nodes) > _MAX_NBEST_ENTRIES:
        raise UserError(
            f"n = {path_count:,} is too large for a text this long. "
            "Ask for fewer sequences, or pass one sentence at a time."
        )
    scores = np.full((len(nodes), path_count + 1), -np.inf)
    scores[0, 0] = 0
    backpointers = np.zeros((len(nodes), path_count, 2), np.uint32)
    paths = np.zeros((path_count, len(lattice.offsets) - 1), np.uint32)
    next_ranks = np.zeros(len(nodes), np.int64)
    _merge_paths(lattice, transitions, nodes, scores, backpointers, next_ranks, paths)
    is_found = scores[-1, :-1] > -np.inf
    return paths[is_found], scores[-1, :-1][is_found]


@compile_inline
def _score_edge(
    lattice: Lattice, transitions: Transitions, nodes: Nodes, previous: int, node: int
) -> float:
    candidate = nodes[node].candidate
    transition = transitions.scores[nodes[previous].row, lattice.states[candidate]]
    return np.float64(transition) + lattice.scores[candidate]


@compile_kernel
def _sum_paths(
    lattice: Lattice,
    transitions: Transitions,
    nodes: Nodes,
    scale: float,
    log_forward: NDArray[np.float64],
    node_posteriors: NDArray[np.float64],
    posteriors: NDArray[np.float64],
) -> None:
    for node in range(1, len(nodes)):
        best = nodes[node].backpointer
        log_best = log_forward[best] + scale * _score_edge(lattice, transitions, nodes, best, node)
        others = 0.0
        for previous in range(nodes[node].first, nodes[node].stop):
            if previous != best:
                edge = scale * _score_edge(lattice, transitions, nodes, previous, node)
                others += np.exp(log_forward[previous] + edge - log_best)
        log_forward[node] = log_best + np.log(1 + others) if others else log_best
    # A node's posterior is divided among its predecessors in proportion to their forward scores.
    node_posteriors[len(nodes) - 1] = 1
    for node in range(len(nodes) - 1, 0, -1):
        posteriors[nodes[node].candidate] += node_posteriors[node]
        best, remainder = nodes[node].backpointer, 1.0
        for previous in range(nodes[node].first, nodes[node].stop):
            if previous != best:
                edge = scale * _score_edge(lattice, transitions, nodes, previous, node)
                fraction = np.exp(f32(log_forward[previous] + edge - log_forward[node]))
                node_posteriors[previous] += node_posteriors[node] * fraction
                remainder -= fraction
        # The best one takes the remainder, so that single-precision errors do not accumulate.
        node_posteriors[best] += node_posteriors[node] * remainder if remainder > 0 else 0
    posteriors[nodes[0].candidate] = 1


@compile_kernel
def _merge_paths(
    lattice: Lattice,
    transitions: Transitions,
    nodes: Nodes,
    scores: NDArray[np.float64],
    backpointers: NDArray[np.uint32],
    next_ranks: NDArray[np.int64],
    paths: NDArray[np.uint32],
) -> None:
    """Merge the sorted `scores` (node_count, n + 1) of each node's predecessors into its row.

    `backpointers` (node_count, n, 2) records the node and rank that each score came from.
    """
    for node in range(1, len(nodes)):
        for previous in range(nodes[node].first, nodes[node].stop):
            next_ranks[previous] = 0
        for rank in range(len(paths)):
            for previous in range(nodes[node].first, nodes[node].stop):
                score = scores[previous, next_ranks[previous]]
                score += _score_edge(lattice, transitions, nodes, previous, node)
                if score > scores[node, rank]:
                    scores[node, rank] = score
                    backpointers[node, rank, 0] = previous
                    backpointers[node, rank, 1] = next_ranks[previous]
            next_ranks[backpointers[node, rank, 0]] += 1
    for path in range(len(paths)):
        node, rank = len(nodes) - 1, path
        for position in range(paths.shape[1] - 1, -1, -1):
            paths[path, position] = nodes[node].candidate
            node, rank = backpointers[node, rank, 0], backpointers[node, rank, 1]
