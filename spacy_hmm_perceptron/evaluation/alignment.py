"""Precision, recall and alignment error rate (Och and Ney 2003)."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..corpus.resources.parallel_text import Link, SentenceLinks


class AlignmentScores(NamedTuple):
    """Fractions. Precision accepts possible links, and recall asks only for sure ones."""

    precision: float
    recall: float
    error_rate: float


def score_links(
    predicted: Iterable[Sequence[Link]], gold: Iterable[SentenceLinks]
) -> AlignmentScores:
    """Score the first sentence pairs, as many as `gold` has."""
    predicted_count = sure_count = sure_matches = matches = 0
    for (sure, possible), links in zip(gold, predicted, strict=False):
        predicted_count += len(links)
        sure_count += len(set(sure))
        sure_matches += len(set(sure).intersection(links))
        matches += len({*sure, *possible}.intersection(links))
    return AlignmentScores(
        matches / max(predicted_count, 1),
        sure_matches / max(sure_count, 1),
        1 - (sure_matches + matches) / max(predicted_count + sure_count, 1),
    )
