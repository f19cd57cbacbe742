"""Translation scores for every cell, from the posteriors of all cells.

There is no table of word pairs. The kernels visit one source type at a time, and sum its rows of
posteriors into an array over the target types. So memory is linear in the number of cells.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, compile_macro, i64, u64
from .bitext import BitextOffsets, Vocabulary

# Stored posteriors are fixed-point numbers, so subtracting one from a sum is exact.
POSTERIOR_SCALE = 65535
PSEUDO_COUNT = 0.5


class TypeIndex(NamedTuple):
    """The rows of cells, grouped by the type of their source token."""

    type_offsets: NDArray[np.int64]  # (source_type_count + 1,), into `rows`.
    # (source_token_count, 3): the row's first cell, its pair's first target token, and its length.
    rows: NDArray[np.int64]
    target_ids: NDArray[np.uint32]  # (target_token_count,)
    target_counts: NDArray[np.int64]  # (target_type_count,)


def build_type_index(layout: BitextOffsets, source: Vocabulary, target: Vocabulary) -> TypeIndex:
    """Sort the source tokens by type, and then by position."""
    type_offsets = np.zeros(len(source.types) + 1, np.int64)
    np.cumsum(np.bincount(source.type_ids, minlength=len(source.types)), out=type_offsets[1:])
    rows = np.empty((len(source.type_ids), 3), np.int64)
    _sort_rows(layout, source.type_ids, type_offsets.copy(), rows)
    target_counts = np.bincount(target.type_ids, minlength=len(target.types))
    return TypeIndex(type_offsets, rows, target.type_ids, target_counts)


@compile_kernel
def _sort_rows(
    layout: BitextOffsets,
    type_ids: NDArray[np.uint32],
    cursors: NDArray[np.int64],
    rows: NDArray[np.int64],
) -> None:
    cell = 0
    for pair in range(len(layout.cell_offsets) - 1):
        first_target = layout.target_offsets[pair]
        length = layout.target_offsets[pair + 1] - first_target
        for token in range(layout.source_offsets[pair], layout.source_offsets[pair + 1]):
            row = cursors[type_ids[token]]
            rows[row, 0], rows[row, 1], rows[row, 2] = cell, first_target, length
            cursors[type_ids[token]] += 1
            cell += length


@compile_macro
def get_row_cells(index: TypeIndex, row: int, cells: np.ndarray) -> np.ndarray:
    """One row of an array of cells."""
    return cells[index.rows[row, 0] : index.rows[row, 0] + index.rows[row, 2]]


@compile_macro
def get_row_types(index: TypeIndex, row: int) -> NDArray[np.uint32]:
    """The target type of each cell of a row."""
    return index.target_ids[index.rows[row, 1] : index.rows[row, 1] + index.rows[row, 2]]


@compile_inline
def add_rows(
    index: TypeIndex, start: int, stop: int, cells: np.ndarray, sign: int, sums: np.ndarray
) -> None:
    """Add or subtract the cells of some rows, by target type."""
    for row in range(start, stop):
        values, types = get_row_cells(index, row, cells), get_row_types(index, row)
        for column in range(u64(len(types))):
            sums[types[column]] += sign * values[column]


@compile_inline
def clear_sums(index: TypeIndex, start: int, stop: int, sums: np.ndarray) -> None:
    """Undo `add_rows`, in time that is bounded by its own."""
    if len(sums) < 64 * (stop - start):
        sums[:] = 0
        return
    for row in range(start, stop):
        for target_type in get_row_types(index, row):
            sums[target_type] = 0


def count_translations(
    index: TypeIndex, source_type: int, posteriors: np.ndarray
) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
    """The target types that have a posterior with `source_type`, and the sum for each."""
    rows = index.rows[index.type_offsets[source_type] : index.type_offsets[source_type + 1]]
    first_cells, first_targets, lengths = rows.T
    starts = np.cumsum(lengths) - lengths
    steps = np.arange(lengths.sum())
    values = posteriors[(first_cells - starts).repeat(lengths) + steps]
    nonzero = np.flatnonzero(values)
    targets = (first_targets - starts).repeat(lengths)[nonzero] + nonzero
    target_types, inverse = np.unique(index.target_ids[targets], return_inverse=True)
    return target_types, np.bincount(inverse, values[nonzero]).astype(np.float64)


def add_association_scores(
    index: TypeIndex, posteriors: NDArray[np.uint16], weight: float, scores: NDArray[np.float32]
) -> None:
    """Add weight * c(e, f) / (count(e) * unigram(f)) to each cell, with smoothed counts.

    c(e, f) sums the posteriors of all other sentence pairs. Leaving a pair's own out keeps a rare
    word from confirming whatever it was linked to first.
    """
    token_count = (len(index.rows) + len(index.target_ids)) / 2
    scales = weight * token_count / POSTERIOR_SCALE / (index.target_counts + PSEUDO_COUNT)
    sums = np.zeros(len(scales), np.int64)
    _add_association_scores(index, posteriors, scales.astype(np.float32), sums, scores)


@compile_kernel
def _add_association_scores(
    index: TypeIndex,
    posteriors: NDArray[np.uint16],
    target_scales: NDArray[np.float32],
    sums: NDArray[np.int64],
    scores: NDArray[np.float32],
) -> None:
    for source_type in range(len(index.type_offsets) - 1):
        first, end = index.type_offsets[source_type], index.type_offsets[source_type + 1]
        add_rows(index, first, end, posteriors, i64(1), sums)
        scale, start = np.float32(1 / (end - first + PSEUDO_COUNT)), first
        while start < end:
            stop = start + 1
            while stop < end and index.rows[stop, 1] == index.rows[start, 1]:
                stop += 1
            add_rows(index, start, stop, posteriors, i64(-1), sums)
            types = get_row_types(index, start)
            for row in range(start, stop):
                row_scores = get_row_cells(index, row, scores)
                for column in range(u64(len(types))):
                    target_type = types[column]
                    count = np.float32(sums[target_type])
                    row_scores[column] += count * target_scales[target_type] * scale
            add_rows(index, start, stop, posteriors, i64(1), sums)
            start = stop
        clear_sums(index, first, end, sums)
