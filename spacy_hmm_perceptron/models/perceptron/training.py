"""Fitting the perceptron tagger: its hyperparameters, datasets and runs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...errors import UserError
from ..data.casing import find_caseless_positions
from ..data.sequences import BOUNDARY, HAS_CASE, NO_LABEL, EncodedCorpus
from ..learning.sequence_training import SequenceTrainer
from ..learning.updates import UPDATE_SIZE
from ..learning.weights import allocate_weight_vector
from ..lexical import columns
from ..tagging.model import WordTypes
from .feature_groups import choose_feature_groups
from .features import MAX_FACTORS, WEIGHT_COUNT
from .lexical_model import LexiconIndex
from .model import BOUNDARY_FACTOR, Perceptron
from .training_data import (
    JackknifedWords,
    build_dataset,
    jackknife_words,
    split_long_sentences,
    substitute_names,
)


class _JackknifeSetting(NamedTuple):
    fold_count: int
    # The fraction of words that keep their classes. A rare word's class may have been induced from
    # this very sentence, and so fit it better than it will fit new text.
    class_fraction: float
    # The same for the dictionary entries of words that occur once.
    dictionary_fraction: float


_MIN_EPOCHS, _MAX_EPOCHS = 6, 12
_BEAM_FRACTION = 0.5  # Of the narrow tagging beam.
_COARSE_MARGIN, _FINE_MARGIN = 50 * UPDATE_SIZE, 40 * UPDATE_SIZE
_DROPOUT = 0.2
# Epochs cycle through these, so that a word is known in some and unknown in others.
_JACKKNIFE_SETTINGS = (
    _JackknifeSetting(8, 1.0, 0.8),
    _JackknifeSetting(2, 0.3, 0.5),
    _JackknifeSetting(4, 0.7, 0.7),
    _JackknifeSetting(16, 0.5, 0.6),
)
_MAX_WORDS_FOR_SEVERAL_DATASETS = 500_000  # Each takes about 200 bytes a word.
_CASELESS_FRACTION = 0.08  # Of each dataset's sentences.
# A small corpus is learned in several runs, whose weights are averaged.
_MAX_RUNS = 3
# Of all epochs of all runs, in words times factors per label. Only _MIN_EPOCHS can exceed it.
_MAX_TRAINING_COST = 5_280_000
# A trained model takes the whole change in its weights only from this fraction of new words up.
# It would overfit a smaller corpus, and from less than the minimum it takes only counts.
_FULL_UPDATE_FRACTION, _MIN_UPDATE_FRACTION = 0.25, 0.03


def fit_perceptron(
    base_model: Perceptron, corpus: EncodedCorpus, seed: int, single_run: bool
) -> Perceptron:
    """A new model that has also learned `corpus`."""
    lexicon = base_model.lexicon.with_corpus(corpus)
    model = replace(base_model, lexicon=lexicon, factors=_extend_factors(base_model, corpus))
    if not base_model.is_trained:
        groups = choose_feature_groups(model.labels, bool(model.dictionary.tag_sets))
        model = replace(model, feature_groups=groups)
    new_fraction = corpus.count_labels() / lexicon.token_count
    if new_fraction < _MIN_UPDATE_FRACTION:
        return model
    training_cost = int(len(corpus.type_ids) * model.factors_per_label)
    epoch_budget = _MAX_TRAINING_COST // training_cost
    epoch_count = min(max(_MIN_EPOCHS, epoch_budget), _MAX_EPOCHS)
    run_count = 1 if single_run else min(max(1, epoch_budget // _MAX_EPOCHS), _MAX_RUNS)
    rng = np.random.default_rng(seed)
    corpus = split_long_sentences(corpus)
    dataset_count = 1 if len(corpus.type_ids) > _MAX_WORDS_FOR_SEVERAL_DATASETS else run_count + 1
    datasets = [
        build_dataset(words, corpus, model.pair_groups)
        for words in list(_iter_jackknifed_words(model, corpus, dataset_count, rng))
    ]
    margins = [_COARSE_MARGIN if x.startswith("coarse:") else _FINE_MARGIN for x in model.factors]
    total = np.zeros(WEIGHT_COUNT, np.float32)
    for run in range(run_count):
        trainer = SequenceTrainer(
            model.weights,
            datasets,
            margins=margins,
            dropout=_DROPOUT,
            order=model.order,
            beam_threshold=_BEAM_FRACTION * model.narrow_beam_threshold,
        )
        dropout_seed = int(rng.integers(1 << 62))
        for epoch in range(epoch_count):
            dataset = datasets[(run + epoch) % len(datasets)]
            trainer.train_on_sequences(dataset, rng.permutation(dataset.sequences), dropout_seed)
        total += trainer.compute_average()
    step_size = min(1.0, new_fraction / _FULL_UPDATE_FRACTION)
    vector = allocate_weight_vector(WEIGHT_COUNT)
    vector[:] = np.rint(
        total * (step_size / run_count) + np.float32(1 - step_size) * model.weight_vector
    )
    return replace(model, weight_vector=vector)


def _iter_jackknifed_words(
    model: Perceptron, corpus: EncodedCorpus, dataset_count: int, rng: np.random.Generator
) -> Iterator[JackknifedWords]:
    lexicon_index = LexiconIndex(model)
    words = [*(word, word) for word in corpus.words]
    variants = WordTypes(words, np.tile([False, True], len(corpus.words)))
    lex_attrs, flags = model.extract_all_attributes(variants)
    flags = flags[::2].copy()
    is_caseless = find_caseless_positions(corpus.type_ids, flags)
    has_case = flags[corpus.type_ids] & HAS_CASE != 0
    sentence_ids = np.cumsum(corpus.type_ids == BOUNDARY)
    rare_keys = lex_attrs[::2, columns.LOWER][model.lexicon.get_word_counts(corpus.words) <= 1]
    for fold_count, class_fraction, dictionary_fraction in _JACKKNIFE_SETTINGS[:dataset_count]:
        if model.classes.words or model.dictionary.tag_sets:
            dropped_keys = rare_keys[rng.random(len(rare_keys)) > dictionary_fraction]
            reduced_model = replace(
                model,
                classes=model.classes.keep_most_frequent(class_fraction),
                dictionary=model.dictionary.without_keys(dropped_keys),
            )
            lex_attrs[:, : columns.COLUMN_COUNT] = reduced_model.extract_attributes(variants)[0]
        # Hiding the case of some sentences trains the weights that headlines and shouting need.
        is_hidden = (rng.random(sentence_ids[-1] + 1) < _CASELESS_FRACTION)[sentence_ids] & has_case
        shown_ids = substitute_names(corpus, model.labels, flags, rng.spawn(1)[0])
        yield jackknife_words(
            model, lexicon_index, corpus, shown_ids, is_caseless | is_hidden, lex_attrs, fold_count
        )


def _extend_factors(model: Perceptron, corpus: EncodedCorpus) -> tuple[str, ...]:
    """Factors keep their ids. New ones follow, shared and frequent ones first."""
    label_counts = np.bincount(
        corpus.labels[corpus.labels != NO_LABEL], minlength=len(model.labels)
    )
    counts: Counter[str] = Counter()
    for label_factors, count in zip(model.labels.factors, label_counts.tolist(), strict=True):
        counts.update(dict.fromkeys(label_factors, count))
    ranked = sorted(counts, key=lambda factor: (factor.startswith("label:"), -counts[factor]))
    factors = tuple(dict.fromkeys([*model.factors, *ranked, BOUNDARY_FACTOR]))
    if len(factors) > MAX_FACTORS:
        raise UserError(
            f"The labels have {len(factors):,} different tags and features, and the limit is "
            f"{MAX_FACTORS:,}. Check that FEATS holds morphological features."
        )
    return factors
