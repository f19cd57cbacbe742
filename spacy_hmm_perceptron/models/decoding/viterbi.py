"""The one decoder: Viterbi search over a lattice, of order one or two."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import (
    bind_kernel,
    compile_inline,
    compile_kernel,
    compile_subroutine,
    f32,
    i64,
    u64,
)
from ...kernels.simd import PREFETCH_DISTANCE, prefetch_element
from .lattice import Lattice, PositionCount


class Transitions(NamedTuple):
    """State c after states a and b scores `scores[rows[history_classes[a], b], c]`.

    A first-order model has one history class. If b is the boundary, the row must not depend on a.
    """

    scores: NDArray[np.float32]  # (row_count, state_count)
    rows: NDArray[np.uint32]  # (history_class_count, state_count)
    history_classes: NDArray[np.uint16]  # (state_count,)
    boundary: int


# A node is a candidate (at second order, with the one before it) that survived the beam. Its
# predecessors are the nodes from `first` to `stop`, of which `backpointer` is the best. `row` is
# its row of `Transitions.scores`.
NODE = np.dtype(
    [(field, np.uint32) for field in ("candidate", "row", "first", "stop", "backpointer")]
    + [("score", np.float32)]
)
type Nodes = np.ndarray  # Of dtype NODE.

_ONE = u64(1)
_IMPOSSIBLE = f32(-np.inf)


class Decoding(NamedTuple):
    """The result of a search."""

    path: NDArray[np.uint32]  # The best candidate of each position.
    nodes: Nodes


def build_first_order_transitions(scores: NDArray[np.float32], boundary: int) -> Transitions:
    """Transitions in which `scores[b, c]` is the score of state c after state b."""
    rows = np.arange(len(scores), dtype=np.uint32)[None]
    return Transitions(scores, rows, np.zeros(len(scores), np.uint16), boundary)


class Decoder:
    """Decodes whatever a lattice's buffers hold, into `path` and `nodes`."""

    def __init__(
        self,
        lattice: Lattice,
        position_count: PositionCount,
        transitions: Transitions,
        beam_threshold: float,
        node_capacity: int,
    ) -> None:
        """node_capacity: a first estimate."""
        self.path = np.empty(len(lattice.offsets) - 1, np.uint32)
        self._arguments = lattice, position_count, transitions, beam_threshold, self.path
        self._allocate_nodes(node_capacity)

    def _allocate_nodes(self, capacity: int) -> None:
        self.nodes = np.empty(capacity, NODE)
        self._decode = bind_kernel(_decode, *self._arguments, self.nodes)

    def find_best_path(self) -> int:
        """Returns the number of nodes."""
        while not (node_count := self._decode()):
            self._allocate_nodes(4 * len(self.nodes))
        return node_count


def decode_lattice(lattice: Lattice, transitions: Transitions, beam_threshold: float) -> Decoding:
    """Find the best path, dropping partial paths more than `beam_threshold` below the best."""
    capacity = (8 if len(transitions.rows) > 1 else 1) * len(lattice.states) + 256
    position_count = np.array([len(lattice.offsets) - 1])
    decoder = Decoder(lattice, position_count, transitions, beam_threshold, capacity)
    node_count = decoder.find_best_path()
    return Decoding(decoder.path, decoder.nodes[:node_count])


def get_path_transition_scores(transitions: Transitions, states: np.ndarray) -> NDArray[np.float64]:
    """The score for entering each of a path's states but the first, which is the boundary."""
    second_previous = np.concatenate([states[:1], states[:-2]])
    rows = transitions.rows[transitions.history_classes[second_previous], states[:-1]]
    return transitions.scores[rows, states[1:]].astype(np.float64)


@compile_inline
def _prefetch_trigrams(lattice: Lattice, transitions: Transitions, position: int) -> None:
    """Prefetch the scores between the two best candidates of two positions. Saves about 6%."""
    offsets, states = lattice.offsets, lattice.states
    rows = transitions.rows[transitions.history_classes[states[offsets[position - 2]]]]
    previous, first, stop = offsets[position - 1], offsets[position], offsets[position + 1]
    for rank in range(2):
        scores = transitions.scores[rows[states[previous + (rank and previous + 1 < first)]]]
        prefetch_element(scores, states[first])
        prefetch_element(scores, states[first + (first + 1 < stop)])


@compile_inline
def _append_nodes(
    lattice: Lattice, transitions: Transitions, position: int, nodes: Nodes, first: int, stop: int
) -> tuple[int, float]:
    """Append the successors of the nodes from `first` to `stop`. Returns their end and maximum."""
    end, max_score = stop, _IMPOSSIBLE
    for candidate in range(lattice.offsets[position], lattice.offsets[position + 1]):
        state = lattice.states[candidate]
        is_second_order = len(transitions.rows) > 1 and state != transitions.boundary
        best_score, backpointer, run_start = _IMPOSSIBLE, first, first
        for previous in range(first, stop):
            score = nodes[previous].score + transitions.scores[nodes[previous].row, state]
            if score > best_score:
                best_score, backpointer = score, previous
            after = previous + _ONE
            if after == stop or (
                is_second_order and nodes[after].candidate != nodes[previous].candidate
            ):
                node = nodes[end]
                node.candidate, node.backpointer = candidate, backpointer
                node.first, node.stop = run_start, after
                node.score = best_score + lattice.scores[candidate]
                previous_state = lattice.states[nodes[backpointer].candidate]
                node.row = transitions.rows[transitions.history_classes[previous_state], state]
                max_score = node.score if node.score > max_score else max_score
                end += _ONE
                best_score, backpointer, run_start = _IMPOSSIBLE, after, after
    return end, max_score


@compile_subroutine
def run_viterbi(
    lattice: Lattice,
    transitions: Transitions,
    beam_threshold: float,
    nodes: Nodes,
    path: NDArray[np.uint32],
) -> int:
    """Fill `path`, whose length is the number of positions, and `nodes`.

    RETURNS: The number of nodes, or 0 if they do not fit. First order needs one for each candidate.
    """
    offsets = lattice.offsets
    nodes[0].candidate, nodes[0].score = offsets[0], 0
    nodes[0].row = transitions.rows[0, transitions.boundary]
    first, stop = u64(0), _ONE
    for position in range(1, len(path)):
        max_new_nodes = u64(offsets[position + 1] - offsets[position])
        if len(transitions.rows) > 1:
            max_new_nodes *= u64(offsets[position] - offsets[position - 1])
            if position + PREFETCH_DISTANCE < len(path):
                _prefetch_trigrams(lattice, transitions, position + PREFETCH_DISTANCE)
        if stop + max_new_nodes > u64(len(nodes)):
            return 0
        end, max_score = _append_nodes(lattice, transitions, position, nodes, first, stop)
        first = stop
        for new in range(first, end):
            # Relative scores let a sequence start from zero at any position.
            score = nodes[new].score - max_score
            nodes[stop] = nodes[new]
            nodes[stop].score = score
            stop += u64(not score < f32(-beam_threshold))
    node = first
    for position in range(len(path) - 1, -1, -1):
        path[position] = nodes[node].candidate
        node = nodes[node].backpointer
    return i64(stop)


@compile_kernel
def _decode(
    lattice: Lattice,
    position_count: PositionCount,
    transitions: Transitions,
    beam_threshold: float,
    path: NDArray[np.uint32],
    nodes: Nodes,
) -> Iterator[int]:
    while True:
        yield run_viterbi(lattice, transitions, beam_threshold, nodes, path[: position_count[0]])
