"""Sentence pairs as arrays, and the layout of their cells.

A cell is a source token with a target token of the same pair. Arrays of cells hold each pair's
matrix in turn, with a row for each source token.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...kernels.arrays import factorize_values
from ...kernels.jit import compile_macro
from ..text.code_points import fold_case
from ..text.normalization import normalize_words

MAX_SENTENCE_LENGTH = 500  # In tokens. A pair has up to its square in cells.


class Side(NamedTuple):
    """The sentences of one language."""

    words: list[str]  # The distinct words, as written.
    word_ids: NDArray[np.int32]  # (token_count,)
    offsets: NDArray[np.int64]  # (pair_count + 1,), into `word_ids`.

    def get_sentence(self, index: int) -> list[str]:
        """The words of one sentence."""
        ids = self.word_ids[self.offsets[index] : self.offsets[index + 1]]
        return list(map(self.words.__getitem__, ids.tolist()))

    def assign_types(self, prefix_length: int | None = None) -> Vocabulary:
        """Identify words that are equal once normalized, in lower case and cut to a length."""
        folded = fold_case(normalize_words(self.words))
        types, ids = factorize_values([word[:prefix_length] for word in folded])
        return Vocabulary(types, ids.astype(np.uint32)[self.word_ids])


class Vocabulary(NamedTuple):
    """The word types of a side, and the type of each token."""

    types: list[str]
    type_ids: NDArray[np.uint32]


class BitextOffsets(NamedTuple):
    """Where each pair's tokens and cells begin. Each array has pair_count + 1 elements."""

    source_offsets: NDArray[np.int64]
    target_offsets: NDArray[np.int64]
    cell_offsets: NDArray[np.int64]


class Bitext(NamedTuple):
    """Sentence pairs. One with an empty or overlong side has no tokens on either."""

    source: Side
    target: Side
    layout: BitextOffsets
    overlong_pairs: list[int]

    @property
    def pair_count(self) -> int:
        """The number of sentence pairs."""
        return len(self.layout.cell_offsets) - 1

    def get_lengths(self) -> list[tuple[int, int]]:
        """The number of source and target tokens of each pair."""
        lengths = (np.diff(side.offsets).tolist() for side in (self.source, self.target))
        return list(zip(*lengths, strict=True))


def encode_bitext(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Bitext:
    """Read (source words, target words) pairs once, keeping four bytes for each token."""
    vocabularies: list[defaultdict[str, int]] = [defaultdict(count().__next__) for _ in range(2)]
    ids, offsets = [array("i"), array("i")], [array("q", [0]), array("q", [0])]
    overlong_pairs = []
    for index, pair in enumerate(pairs):
        if len(pair) != 2 or isinstance(pair[0], str) or isinstance(pair[1], str):
            raise UserError(f"each pair must be two lists of words, but got {pair!r:.60}")
        if is_overlong := max(map(len, pair)) > MAX_SENTENCE_LENGTH:
            overlong_pairs.append(index)
        is_alignable = not is_overlong and all(map(len, pair))
        for words, vocabulary, side_ids, side_offsets in zip(
            pair, vocabularies, ids, offsets, strict=True
        ):
            if is_alignable:
                side_ids.extend(map(vocabulary.__getitem__, words))
            side_offsets.append(len(side_ids))
    source, target = (
        Side([*vocabulary], np.array(side_ids, np.int32), np.array(side_offsets, np.int64))
        for vocabulary, side_ids, side_offsets in zip(vocabularies, ids, offsets, strict=True)
    )
    cell_counts = np.diff(source.offsets) * np.diff(target.offsets)
    layout = BitextOffsets(
        source.offsets, target.offsets, np.concatenate([[0], np.cumsum(cell_counts)])
    )
    return Bitext(source, target, layout, overlong_pairs)


@compile_macro
def get_pair_slice(values: np.ndarray, offsets: NDArray[np.int64], pair: int) -> np.ndarray:
    """The part of an array that belongs to one pair."""
    return values[offsets[pair] : offsets[pair + 1]]
