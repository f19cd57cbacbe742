"""The candidate states of each position of a sequence, and their scores."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import bind_kernel, compile_inline, compile_kernel, u64

type PositionCount = NDArray[np.int64]  # (1,): how much of some reused buffers is filled.


class Candidates(NamedTuple):
    """The candidates of some types, most probable first. Every type has at least one."""

    counts: NDArray[np.uint8]  # (type_count,)
    states: NDArray[np.uint16]  # (type_count, max_candidates)
    scores: NDArray[np.float32]  # (type_count, max_candidates)

    def get_score(self, type_id: int, state: int) -> float:
        """The score of a state. One that is no candidate gets the lowest score of any."""
        states = self.states[type_id, : self.counts[type_id]].tolist()
        scores = self.scores[type_id, : len(states)]
        return float(scores[states.index(state)] if state in states else scores.min())


class Lattice(NamedTuple):
    """The candidates of position i are those from `offsets[i]` to `offsets[i + 1]`.

    The first and last positions, and any between sequences, hold only the boundary state.
    """

    offsets: NDArray[np.uint32]  # (position_count + 1,)
    states: NDArray[np.uint16]  # (candidate_count,)
    scores: NDArray[np.float32]  # (candidate_count,)

    def get_candidate_positions(self) -> NDArray[np.int64]:
        """The position of each candidate."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def find_candidates(self, states: np.ndarray) -> NDArray[np.int64]:
        """For each position, the candidate that has the given state, or -1."""
        candidates = np.full(len(states), -1)
        _find_candidates(self.offsets, self.states, states.astype(np.int64, copy=False), candidates)
        return candidates

    def fix_states(self, states: np.ndarray, is_fixed: NDArray[np.bool_]) -> Lattice:
        """The lattice in which each position that `is_fixed` has only its entry of `states`."""
        positions = self.get_candidate_positions()
        mask = ~is_fixed[positions] | (self.states == states[positions])
        offsets = np.append(0, np.cumsum(mask))[self.offsets].astype(np.uint32)
        return Lattice(offsets, self.states[mask], self.scores[mask])


def allocate_lattice(position_count: int, max_candidates: int) -> Lattice:
    """An uninitialized lattice for a kernel to fill. Only the part that is used is paged in."""
    return Lattice(
        np.empty(position_count + 1, np.uint32),
        np.empty(position_count * max_candidates, np.uint16),
        np.empty(position_count * max_candidates, np.float32),
    )


def trim_lattice(lattice: Lattice) -> Lattice:
    """The filled part of a lattice from `allocate_lattice`."""
    candidate_count = lattice.offsets[-1]
    return Lattice(
        lattice.offsets, lattice.states[:candidate_count], lattice.scores[:candidate_count]
    )


def build_lattice(type_ids: NDArray[np.uint32], candidates: Candidates) -> Lattice:
    """Give each position the candidates of its type."""
    lattice = allocate_lattice(len(type_ids), candidates.states.shape[1])
    bind_lattice_builder(type_ids, np.array([len(type_ids)]), candidates, lattice)()
    return trim_lattice(lattice)


def bind_lattice_builder(
    type_ids: NDArray[np.uint32],
    position_count: PositionCount,
    candidates: Candidates,
    lattice: Lattice,
) -> Callable[[], object]:
    """A function that fills `lattice` from what `type_ids` then holds."""
    return bind_kernel(_fill_lattice, type_ids, position_count, candidates, lattice)


def concatenate_lattices(lattices: Sequence[Lattice]) -> Lattice:
    """A lattice with the positions of each of `lattices` in turn."""
    offsets, states, scores = zip(*lattices, strict=True)
    counts = np.concatenate([np.zeros(1, np.uint32), *map(np.diff, offsets)])
    return Lattice(counts.cumsum(dtype=np.uint32), np.concatenate(states), np.concatenate(scores))


@compile_inline
def copy_candidates(candidates: Candidates, type_id: int, lattice: Lattice, first: int) -> int:
    """Write a type's candidates to `lattice` from index `first`. Returns the index after them."""
    count = u64(candidates.counts[type_id])
    rank = u64(0)
    while True:  # LLVM would vectorize a counted loop, which is slower for so few items.
        lattice.states[first + rank] = candidates.states[type_id, rank]
        lattice.scores[first + rank] = candidates.scores[type_id, rank]
        rank += u64(1)
        if rank >= count:
            return first + rank


@compile_inline
def prune_candidates(
    lattice: Lattice, first: int, stop: int, threshold: float, kept_state: int
) -> int:
    """Drop the candidates from `first` to `stop` that score below `threshold`. Returns their end.

    kept_state: a state that is never dropped, or -1.
    """
    end = first
    for candidate in range(first, stop):
        state, score = lattice.states[candidate], lattice.scores[candidate]
        lattice.states[end], lattice.scores[end] = state, score
        end += u64((score >= threshold) | (state == kept_state))
    return end


@compile_kernel
def _find_candidates(
    offsets: NDArray[np.uint32],
    candidate_states: NDArray[np.uint16],
    states: NDArray[np.int64],
    candidates: NDArray[np.int64],
) -> None:
    for position in range(len(states)):
        for candidate in range(offsets[position], offsets[position + 1]):
            if candidate_states[candidate] == states[position]:
                candidates[position] = candidate


@compile_kernel
def _fill_lattice(
    type_ids: NDArray[np.uint32],
    position_count: PositionCount,
    candidates: Candidates,
    lattice: Lattice,
) -> Iterator[int]:
    while True:
        stop = u64(0)
        for position in range(position_count[0]):
            lattice.offsets[position] = stop
            stop = copy_candidates(candidates, type_ids[position], lattice, stop)
        lattice.offsets[position_count[0]] = stop
        yield stop
