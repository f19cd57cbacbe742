"""Aligning a bitext with either model."""

import reprlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from .agreement import train_by_agreement
from .bitext import MAX_SENTENCE_LENGTH, Bitext, encode_bitext
from .links import Links, attach_function_words, find_links, iter_sentence_links
from .model1 import Model1
from .translation import POSTERIOR_SCALE, build_type_index, count_translations

_LINK_THRESHOLD = 0.09
_MODEL1_ITERATIONS = 5
_MIN_TRANSLATION_PROBABILITY = 0.001


class Translation(NamedTuple):
    """The probability of a target word given a source word, both in lower case."""

    source: str
    target: str
    probability: float


class Alignment(NamedTuple):
    """A bitext with its sorted links, and the posterior of each cell, in any scale."""

    bitext: Bitext
    links: Links
    posteriors: np.ndarray

    def iter_links(self) -> Iterator[list[tuple[int, int]]]:
        """For each sentence pair, its links as (source index, target index), from 0."""
        return iter_sentence_links(self.bitext.layout, self.links)

    def compute_pair_scores(self) -> NDArray[np.float64]:
        """For each pair, the product of the posteriors of its target words' best links."""
        links = self.links.select(self.links.probabilities > 0).select_best_per_target()
        pairs = self.bitext.target.offsets.searchsorted(links.target_tokens, "right") - 1
        return np.exp(np.bincount(pairs, np.log(links.probabilities), self.bitext.pair_count))

    def iter_translations(self) -> Iterator[Translation]:
        """Each source word's translations with a probability of 0.001 or more, best first."""
        source, target = self.bitext.source.assign_types(), self.bitext.target.assign_types()
        index = build_type_index(self.bitext.layout, source, target)
        for source_type in sorted(range(len(source.types)), key=source.types.__getitem__):
            target_types, counts = count_translations(index, source_type, self.posteriors)
            probabilities = counts / counts.sum()
            indices = np.flatnonzero(probabilities >= _MIN_TRANSLATION_PROBABILITY)
            indices = indices[np.argsort(-probabilities[indices], stable=True)]
            rows = zip(target_types[indices].tolist(), probabilities[indices].tolist(), strict=True)
            for target_type, probability in rows:
                yield Translation(source.types[source_type], target.types[target_type], probability)


def align_words(
    pairs: Iterable[tuple[Sequence[str], Sequence[str]]], *, model: str = "hmm"
) -> list[list[tuple[int, int]]]:
    """Link the words of sentences to those of their translations, learning from all the pairs.

    pairs (Iterable[tuple[Sequence[str], Sequence[str]]]): The source and target words of each.
    model (str): "hmm", or "ibm1" for the textbook IBM Model 1.
    RETURNS (list[list[tuple[int, int]]]): For each pair, its sorted (source index, target index)
        links. A pair with more than 500 words on a side has none, and is named in a warning.
    """
    bitext = encode_bitext(pairs)
    if bitext.overlong_pairs:
        warnings.warn(
            f"The pairs at the indices {reprlib.repr(bitext.overlong_pairs)} have more than "
            f"{MAX_SENTENCE_LENGTH} words on one side, and get no links.",
            stacklevel=2,
        )
    return list(align_bitext(bitext, model, lambda fraction: None).iter_links())


def align_bitext(bitext: Bitext, model: str, on_progress: Callable[[float], object]) -> Alignment:
    """Train the `model` "hmm" or "ibm1" on `bitext`, and link its words.

    on_progress: called with each further fraction of the work.
    """
    if model == "hmm":
        posteriors = train_by_agreement(bitext, on_progress)
        links = find_links(bitext.layout, posteriors, _LINK_THRESHOLD, POSTERIOR_SCALE)
        return Alignment(bitext, attach_function_words(bitext, links), posteriors)
    if model != "ibm1":
        raise UserError(f"model must be 'hmm' or 'ibm1', not {model!r}")
    model1 = Model1(bitext)
    for _ in range(_MODEL1_ITERATIONS):
        model1.run_iteration()
        on_progress(1 / _MODEL1_ITERATIONS)
    return Alignment(bitext, model1.find_best_links(), model1.posteriors)
