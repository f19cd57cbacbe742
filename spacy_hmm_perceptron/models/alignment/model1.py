"""The textbook IBM Model 1 (Brown et al. 1993): any source word, or null, emits a target word."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_kernel, i64
from .bitext import Bitext, BitextOffsets
from .links import Links
from .translation import (
    TypeIndex,
    add_rows,
    build_type_index,
    clear_sums,
    get_row_cells,
    get_row_types,
)


class Model1:
    """Starts from uniform translation probabilities t(f | e).

    posteriors: for each cell, the probability that its source token generated its target token.
    null_posteriors: for each target token, the probability that null did.
    """

    def __init__(self, bitext: Bitext) -> None:
        self._layout, target = bitext.layout, bitext.target.assign_types()
        self._index = build_type_index(bitext.layout, bitext.source.assign_types(), target)
        uniform = 1 / max(len(target.types), 1)
        self.posteriors = np.full(bitext.layout.cell_offsets[-1], uniform, np.float32)
        self.null_posteriors = np.full(len(target.type_ids), uniform)
        self._run_e_step()

    def run_iteration(self) -> None:
        """Reestimate t from the posteriors, and then the posteriors from t."""
        target_ids = self._index.target_ids
        _replace_with_probabilities(
            self._index, self.posteriors, np.zeros(len(self._index.target_counts))
        )
        null_counts = np.bincount(target_ids, self.null_posteriors)
        self.null_posteriors = null_counts[target_ids] / null_counts.sum()
        self._run_e_step()

    def find_best_links(self) -> Links:
        """Link each target token to its most probable source token, unless null is more so."""
        sources = np.full(len(self.null_posteriors), -1, np.int64)
        best = self.null_posteriors.astype(np.float32)
        _find_best_sources(self._layout, self.posteriors, best, sources)
        targets = np.flatnonzero(sources >= 0)
        return Links(sources[targets], targets, best[targets]).sort()

    def _run_e_step(self) -> None:
        """Turn the values of t into posteriors."""
        totals = self.null_posteriors.copy()
        _normalize_columns(self._index, self.posteriors, totals)
        self.null_posteriors /= totals


@compile_kernel
def _replace_with_probabilities(
    index: TypeIndex, cells: NDArray[np.float32], sums: NDArray[np.float64]
) -> None:
    """Replace each cell's posterior with t(f | e) = c(e, f) / c(e)."""
    for source_type in range(len(index.type_offsets) - 1):
        first, end = index.type_offsets[source_type], index.type_offsets[source_type + 1]
        add_rows(index, first, end, cells, i64(1), sums)
        total = 0.0
        for row in range(first, end):
            for value in get_row_cells(index, row, cells):
                total += value
        for row in range(first, end):
            values = get_row_cells(index, row, cells)
            for column, target_type in enumerate(get_row_types(index, row)):
                values[column] = sums[target_type] / total
        clear_sums(index, first, end, sums)


@compile_kernel
def _normalize_columns(
    index: TypeIndex, cells: NDArray[np.float32], totals: NDArray[np.float64]
) -> None:
    """Add each target token's cells to its total, and then divide them by it."""
    for row in range(len(index.rows)):
        for column, value in enumerate(get_row_cells(index, row, cells)):
            totals[index.rows[row, 1] + column] += value
    for row in range(len(index.rows)):
        values = get_row_cells(index, row, cells)
        for column in range(len(values)):
            values[column] /= totals[index.rows[row, 1] + column]


@compile_kernel
def _find_best_sources(
    layout: BitextOffsets,
    cells: NDArray[np.float32],
    best: NDArray[np.float32],
    sources: NDArray[np.int64],
) -> None:
    """Where a cell beats its target token's `best`, record its source. The first wins ties."""
    cell = 0
    for pair in range(len(layout.cell_offsets) - 1):
        for source in range(layout.source_offsets[pair], layout.source_offsets[pair + 1]):
            for target in range(layout.target_offsets[pair], layout.target_offsets[pair + 1]):
                if cells[cell] > best[target] or (
                    cells[cell] == best[target] and sources[target] < 0
                ):
                    best[target], sources[target] = cells[cell], source
                cell += 1
