"""Model 1 and then the HMM, trained in both directions by agreement (Liang et al. 2006)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, u64
from .bitext import Bitext, BitextOffsets, Vocabulary, get_pair_slice
from .hmm import (
    NULL_PROBABILITY,
    Trellis,
    allocate_trellis,
    create_jump_weights,
    run_forward_backward,
)
from .spelling import compute_spelling_factors
from .translation import POSTERIOR_SCALE, PSEUDO_COUNT, add_association_scores, build_type_index

# Words also count as their prefixes, which stand in for stems. None is the whole word.
_PREFIX_LENGTHS = (None, 2, 4, 6)
_MODEL1_ITERATIONS, _HMM_ITERATIONS = 3, 3
_PRIOR_WEIGHT = 1.2
# Plain EM makes the jumps so peaked that they overrule the words. This flattens them.
_JUMP_EXPONENT = 0.75


class Direction(NamedTuple):
    """The model in which the tokens of one side emit those of the other."""

    priors: NDArray[np.float32]  # For each emitting token: its emission of a word it never met.
    jumps: NDArray[np.float64]
    jump_counts: NDArray[np.float64]
    trellis: Trellis


class CellArrays(NamedTuple):
    """Seven bytes for each cell."""

    scores: NDArray[np.float32]  # Plus a prior and times the spelling factor, the emission.
    spelling_factors: NDArray[np.uint8]
    posteriors: NDArray[np.uint16]  # Times POSTERIOR_SCALE.


def train_by_agreement(
    bitext: Bitext, on_progress: Callable[[float], object]
) -> NDArray[np.uint16]:
    """The posterior of each cell times POSTERIOR_SCALE."""
    layout = bitext.layout
    sources = [bitext.source.assign_types(length) for length in _PREFIX_LENGTHS]
    targets = [bitext.target.assign_types(length) for length in _PREFIX_LENGTHS]
    factors = compute_spelling_factors(layout, sources[0], targets[0])
    cells = CellArrays(
        np.zeros(len(factors), np.float32), factors, np.empty(len(factors), np.uint16)
    )
    forward, reverse = _create_direction(sources[0]), _create_direction(targets[0])
    iteration_count = _MODEL1_ITERATIONS + _HMM_ITERATIONS
    for iteration in range(iteration_count):
        # The first iteration has uniform emissions. Priors there would starve frequent words.
        if iteration:
            cells.scores[:] = 0
            for source, target in zip(sources, targets, strict=True):
                index = build_type_index(layout, source, target)
                add_association_scores(index, cells.posteriors, 1 / len(sources), cells.scores)
            _reestimate_direction(forward, sources)
            _reestimate_direction(reverse, targets)
        _compute_posteriors(layout, cells, forward, reverse, iteration >= _MODEL1_ITERATIONS)
        on_progress(1 / iteration_count)
    return cells.posteriors


def _create_direction(emitting: Vocabulary) -> Direction:
    priors, jumps = np.ones(len(emitting.type_ids), np.float32), create_jump_weights()
    return Direction(priors, jumps, np.zeros_like(jumps), allocate_trellis())


def _reestimate_direction(direction: Direction, emitting: list[Vocabulary]) -> None:
    direction.priors[:] = 0
    for _, type_ids in emitting:
        priors = _PRIOR_WEIGHT / (np.bincount(type_ids) + PSEUDO_COUNT) / len(emitting)
        direction.priors[:] += priors.astype(np.float32)[type_ids]
    if direction.jump_counts.any():
        weights = (direction.jump_counts + 1) ** _JUMP_EXPONENT
        direction.jumps[:] = weights / weights.sum()
        direction.jump_counts[:] = 0


@compile_inline
def _run_model1(trellis: Trellis, n: int, m: int) -> None:
    for j in range(m):
        emissions, posteriors = trellis.emissions[j], trellis.posteriors[j]
        total = n * NULL_PROBABILITY / (1 - NULL_PROBABILITY)
        for i in range(u64(n)):
            total += emissions[i]
        scale = 1 / total
        for i in range(u64(n)):
            posteriors[i] = emissions[i] * scale


@compile_kernel
def _compute_posteriors(
    layout: BitextOffsets, cells: CellArrays, forward: Direction, reverse: Direction, use_hmm: bool
) -> None:
    for pair in range(len(layout.cell_offsets) - 1):
        source_priors = get_pair_slice(forward.priors, layout.source_offsets, pair)
        target_priors = get_pair_slice(reverse.priors, layout.target_offsets, pair)
        n, m = len(source_priors), len(target_priors)
        if n == 0:
            continue
        cell = u64(layout.cell_offsets[pair])
        for i in range(u64(n)):
            for j in range(u64(m)):
                score, factor = cells.scores[cell], cells.spelling_factors[cell]
                forward.trellis.emissions[j, i] = (score + source_priors[i]) * factor
                reverse.trellis.emissions[i, j] = (score + target_priors[j]) * factor
                cell += u64(1)
        for direction, emitting_count, observed_count in ((forward, n, m), (reverse, m, n)):
            _, jumps, jump_counts, trellis = direction
            if use_hmm:
                run_forward_backward(trellis, emitting_count, observed_count, jumps, jump_counts)
            else:
                _run_model1(trellis, emitting_count, observed_count)
        cell = u64(layout.cell_offsets[pair])
        for i in range(u64(n)):
            for j in range(u64(m)):
                product = forward.trellis.posteriors[j, i] * reverse.trellis.posteriors[i, j]
                # Model 1's posteriors are so flat that their plain product would vanish.
                posterior = product if use_hmm else np.sqrt(product)
                cells.posteriors[cell] = min(posterior, 1.0) * POSTERIOR_SCALE + 0.5
                cell += u64(1)
