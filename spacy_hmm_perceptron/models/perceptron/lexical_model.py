"""The perceptron's candidates, and the lexical attributes that depend on label counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..decoding.lattice import Candidates
from ..learning.updates import UPDATE_SIZE
from ..learning.weights import Weights
from ..lexical import columns
from ..lexical.backoff_counts import BackoffCounts, ContextIndex
from ..lexical.candidates import NO_CONSTRAINTS, LabelConstraints, select_candidates
from ..lexical.columns import LexicalAttributes
from ..tagging.model import WordTypes
from .distant_words import compute_tag_roles
from .feature_groups import FeatureGroup
from .stems import StemLabels, build_stem_index, set_stem_attributes
lazy from .model import Perceptron

# The most candidates of a word, and their lowest probability relative to the highest.
_CANDIDATE_LIMITS, _MORE_CANDIDATE_LIMITS = (32, 3e-4), (48, 5e-5)
_SMOOTHED_PSEUDO_COUNT = 2.5
_PRIOR_WEIGHT = 6 * UPDATE_SIZE  # For each nat of the lexical model's estimate.


@dataclass(frozen=True, eq=False)
class LexicalModel:
    """A lexicon under one set of counts. A field is None if the model lacks its feature group."""

    counts: BackoffCounts
    max_candidates: int
    min_probability_ratio: float
    weights: Weights  # Only its factor ids are read.
    stem_labels: StemLabels | None
    tag_roles: NDArray[np.uint64] | None

    @property
    def min_score(self) -> int:
        """The score of a candidate at `min_probability_ratio`."""
        return round(np.log(self.min_probability_ratio) * _PRIOR_WEIGHT)

    def select_candidates(
        self,
        lex_attrs: LexicalAttributes,
        constraints: LabelConstraints = NO_CONSTRAINTS,
        min_ratio: float | None = None,
    ) -> Candidates:
        """Complete `lex_attrs`, and score candidates by the lexical model alone."""
        candidates = select_candidates(
            self.counts,
            lex_attrs,
            constraints,
            max_candidates=self.max_candidates,
            min_probability_ratio=self.min_probability_ratio if min_ratio is None else min_ratio,
            fill_attributes=True,
        )
        # Whole numbers keep float32 sums exact.
        np.rint(candidates.scores * _PRIOR_WEIGHT, out=candidates.scores)
        if self.stem_labels is not None:
            set_stem_attributes(self.stem_labels, self.weights, lex_attrs)
        if self.tag_roles is not None:
            top_tags = lex_attrs[:, columns.TOP_TAG].view(np.int64)
            lex_attrs[:, columns.ROLE] = self.tag_roles.take(top_tags, mode="clip")
        return candidates


class LexiconIndex:
    """The part of a perceptron's lexical model that does not depend on counts."""

    def __init__(self, model: Perceptron) -> None:
        lexicon, groups = model.lexicon, model.feature_groups
        lex_attrs, _ = model.extract_attributes(WordTypes.from_words(lexicon.words))
        self._model = model
        self._contexts = ContextIndex(lex_attrs, lexicon.entries, model.labels.coarse_tag_ids)
        self._stems = build_stem_index(lex_attrs) if FeatureGroup.STEMS in groups else None

    def count_labels(self, entry_counts: NDArray[np.int64]) -> LexicalModel:
        """entry_counts: a count for each of the lexicon's entries."""
        model, stem_labels, tag_roles = self._model, None, None
        if self._stems is not None:
            top_labels = model.lexicon.find_top_labels(entry_counts)
            stem_labels = StemLabels(self._stems, top_labels, model.labels.coarse_tag_ids)
        if FeatureGroup.DISTANT_WORDS in model.feature_groups:
            tag_roles = compute_tag_roles(model.labels.coarse_tag_names)
        has_more_candidates = FeatureGroup.MORE_CANDIDATES in model.feature_groups
        limits = _MORE_CANDIDATE_LIMITS if has_more_candidates else _CANDIDATE_LIMITS
        counts = self._contexts.count_labels(entry_counts)
        if FeatureGroup.SMOOTHING in model.feature_groups:
            counts = counts._replace(word_pseudo_count=_SMOOTHED_PSEUDO_COUNT)
        return LexicalModel(counts, *limits, model.weights, stem_labels, tag_roles)
