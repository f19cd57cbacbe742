"""Passive-aggressive updates (Crammer et al. 2006) that fix single errors and little else.

An error gets the smallest update that makes the gold label win. The update is divided among the
features that name a word, in inverse proportion to how often each is expected to occur.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.sequences import BOUNDARY, NO_LABEL, EncodedCorpus
from ..learning.updates import MAX_WEIGHT, UPDATE_SIZE
from ..learning.weights import FeatureIndices, allocate_weight_vector
from ..lexical import columns
from ..tagging.model import EncodedSequence, WordTypes
from .features import (
    LEXICAL_PAIRS,
    OFFSETS,
    WORD_TEMPLATES,
    PairGroups,
    extract_pair_features,
    extract_word_features,
)
from .model import Perceptron
from .scoring import ContextArrays

_MAX_PASSES = 12
_MARGIN = 10 * UPDATE_SIZE
_TAG_PROBABILITY = 0.1  # About that of a coarse tag, or of the boundary.


def fit_corrections(model: Perceptron, corpus: EncodedCorpus) -> Perceptron:
    """A new model that tags `corpus` as annotated, wherever the gold label is a candidate."""
    vector = allocate_weight_vector(len(model.weight_vector))
    vector[:] = model.weight_vector
    model = replace(model, weight_vector=vector)  # Not yet shared, so the vector can change.
    for _ in range(_MAX_PASSES):
        sequence = model.encode_corpus(corpus)
        lattice, predicted = model.build_lattice(sequence), model.decode_states(sequence)
        gold = np.where(corpus.labels == NO_LABEL, predicted, corpus.labels)
        gold_candidates = lattice.find_candidates(gold)
        errors = np.flatnonzero((gold != predicted) & (gold_candidates >= 0))
        if not len(errors):
            break
        scores, transitions = lattice.scores, model.transitions.scores
        deficits = (
            scores[lattice.find_candidates(predicted)[errors]] - scores[gold_candidates[errors]]
        )
        for states, sign in ((predicted[errors], 1), (gold[errors], -1)):
            entering = transitions[predicted[errors - 1], states]
            deficits += sign * (entering + transitions[states, predicted[errors + 1]])
        features, rates = _rate_features(model, corpus, sequence, errors)
        # Tagging reads no pair features for a label that the word's own features rule out.
        pruned_lattice = model.build_lattice(sequence, model.beam_threshold)
        is_pruned = pruned_lattice.find_candidates(gold)[errors] < 0
        amounts = rates * (deficits.clip(min=0) + _MARGIN)[:, None]
        amounts[is_pruned] = 0
        amounts[is_pruned, -1] = model.beam_threshold / 4
        for index, position in enumerate(errors.tolist()):
            _update_weights(
                model, gold[position], predicted[position], features[index], amounts[index]
            )
    return replace(model)  # Without the properties that were cached for earlier weights.


def _rate_features(
    model: Perceptron,
    corpus: EncodedCorpus,
    sequence: EncodedSequence,
    positions: NDArray[np.int64],
) -> tuple[FeatureIndices, NDArray[np.float64]]:
    """Each position's lexical pair features and then LOWER, with rates that sum to 1."""
    paired_attributes = ContextArrays(*sequence.word_types.model_arrays).paired_attributes
    pairs = extract_pair_features(paired_attributes, sequence.type_ids, positions, PairGroups())
    words = [corpus.words[type_id] for type_id in corpus.type_ids[positions].tolist()]
    lex_attrs, _ = model.extract_attributes(WordTypes.from_words(words))
    word_features, group_offsets = extract_word_features(lex_attrs)
    lower_indices = group_offsets[: -1 : len(OFFSETS)] + WORD_TEMPLATES[0].index(columns.LOWER)
    features = np.column_stack([pairs[:, : len(LEXICAL_PAIRS)], word_features[lower_indices]])

    lexicon, lower_words = model.lexicon, [word.lower() for word in corpus.words]
    counts = np.maximum(lexicon.get_word_counts(corpus.words), lexicon.get_word_counts(lower_words))
    probabilities = counts / lexicon.token_count
    probabilities[BOUNDARY] = _TAG_PROBABILITY

    def get_probability(column: int, offset: int) -> np.ndarray | float:
        is_word = column == columns.LOWER
        return probabilities[corpus.type_ids[positions + offset]] if is_word else _TAG_PROBABILITY

    pair_probabilities = [
        get_probability(*pair[:2]) * get_probability(*pair[2:]) for pair in LEXICAL_PAIRS
    ]
    feature_probabilities = np.column_stack(
        [*pair_probabilities, get_probability(columns.LOWER, 0)]
    )
    rates = 1 / (1 + lexicon.token_count * feature_probabilities) ** 2
    return features, rates / rates.sum(axis=1, keepdims=True)


def _update_weights(
    model: Perceptron, gold: int, predicted: int, features: FeatureIndices, amounts: np.ndarray
) -> None:
    """Raise the score of `gold` over that of `predicted` by `amounts`, one for each feature."""
    gold_factors, predicted_factors = model.get_factor_ids(gold), model.get_factor_ids(predicted)
    factors = np.setxor1d(gold_factors, predicted_factors)
    signs = np.where(np.isin(factors, gold_factors), 1, -1)
    indices = features[:, None] + factors
    updated = model.weight_vector[indices] + np.rint(amounts[:, None] / len(factors)) * signs
    model.weight_vector[indices] = updated.clip(-MAX_WEIGHT, MAX_WEIGHT)
