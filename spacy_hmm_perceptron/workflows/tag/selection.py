"""Choosing the sentences that are most worth correcting."""

import heapq
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...corpus.data.batch import Batch
from ...corpus.data.string_ids import Indices
from ...corpus.rendering.templates import Rows, render_sentences

# Correcting a sentence costs its words, and about this many more for starting on it.
_SENTENCE_COST = 3


class Uncertainties(NamedTuple):
    """For each sentence, its score and a key that is equal for equal words."""

    scores: NDArray[np.float64]
    keys: Sequence[Hashable]


def compute_scores(confidences: np.ndarray, sentence_offsets: Indices) -> NDArray[np.float64]:
    """Each sentence's expected number of errors, divided by the cost of correcting it."""
    expected_errors = np.add.reduceat(1.0 - confidences, sentence_offsets[:-1])
    return expected_errors / (np.diff(sentence_offsets) + _SENTENCE_COST)


def measure_uncertainties(batch: Batch) -> Uncertainties:
    """The uncertainties of a batch that has confidences."""
    keys = render_sentences(batch, Rows(batch.columns["orth"], "\t")).split()
    return Uncertainties(compute_scores(batch.columns["confidence"], batch.sentence_offsets), keys)


class LeastConfidentSelector[Item]:
    """Keeps the `count` distinct sentences with the highest scores. The earlier wins a tie."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._heap: list[tuple[float, int, Hashable, Item]] = []
        self._keys: set[Hashable] = set()
        self._seen_count = 0

    def add(self, uncertainties: Uncertainties, get_item: Callable[[int], Item]) -> None:
        """Consider further sentences. `get_item` makes what is kept of the one at an index."""
        heap, (scores, keys) = self._heap, uncertainties
        for index in np.argsort(-scores, kind="stable").tolist():
            if len(heap) == self.count and (not heap or scores[index] <= heap[0][0]):
                break
            if keys[index] not in self._keys:
                self._keys.add(keys[index])
                rank = float(scores[index]), -self._seen_count - index
                heapq.heappush(heap, (*rank, keys[index], get_item(index)))
                if len(heap) > self.count:
                    self._keys.remove(heapq.heappop(heap)[2])
        self._seen_count += len(scores)

    def get_items(self) -> list[Item]:
        """What was kept, least confident first."""
        return [item for *_, item in sorted(self._heap, reverse=True)]
