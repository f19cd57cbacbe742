"""Copying tags from source tokens to target tokens."""

import numpy as np
from numpy.typing import NDArray

from .bitext import Side
from .links import Links

NO_TAG = 0
_MIN_PROBABILITY = 0.2
# Of a word type's projected tags. Rarer ones mostly come from free translation and wrong links.
_MIN_TAG_FRACTION = 0.3
_MAX_LOWER_CASE_FRACTION = 0.05  # Of the tokens of a name.
_MIN_CAPITALIZED_FRACTION = 0.01  # Of all tokens. Below it, case says nothing.


def project_tag_ids(
    links: Links, source_tags: NDArray[np.int64], target: Side
) -> NDArray[np.int64]:
    """The tag of each target token's best link, or NO_TAG where the evidence is weak or divided."""
    links = links.select(links.probabilities >= _MIN_PROBABILITY)
    best = links.select_best_per_target()
    tags, probabilities = np.full(len(target.word_ids), NO_TAG), np.zeros(len(target.word_ids))
    tags[best.target_tokens] = source_tags[best.source_tokens]
    probabilities[best.target_tokens] = best.probabilities
    is_competing = links.probabilities == probabilities[links.target_tokens]
    is_competing &= source_tags[links.source_tokens] != tags[links.target_tokens]
    tags[links.target_tokens[is_competing]] = NO_TAG

    tagged = np.flatnonzero(tags != NO_TAG)
    type_ids = target.assign_types().type_ids[tagged].astype(np.int64)
    keys = type_ids * (tags.max(initial=0) + 1) + tags[tagged]
    _, inverse, counts = np.unique(keys, return_inverse=True, return_counts=True)
    tags[tagged[counts[inverse] < _MIN_TAG_FRACTION * np.bincount(type_ids)[type_ids]]] = NO_TAG
    return tags


def find_common_words(side: Side) -> NDArray[np.bool_]:
    """Whether each token is a word that the text also writes in lower case, and so no name."""
    is_capitalized = np.array([word != word.lower() for word in side.words], bool)[side.word_ids]
    if is_capitalized.sum() < _MIN_CAPITALIZED_FRACTION * len(is_capitalized):
        return np.zeros_like(is_capitalized)
    is_lower = np.array([word.islower() for word in side.words], bool)[side.word_ids]
    type_ids = side.assign_types().type_ids
    return (np.bincount(type_ids, is_lower) > _MAX_LOWER_CASE_FRACTION * np.bincount(type_ids))[
        type_ids
    ]
