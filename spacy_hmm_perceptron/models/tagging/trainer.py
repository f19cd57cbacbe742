"""Buffering training sentences, and fitting a model to them on demand.

spaCy passes a component the same sentences in every epoch, and never says when training ends. So
a sentence is buffered the first time that it comes, and the model is a function of the buffer.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import factorize_values
from ...kernels.hash_table import factorize_keys, hash_rows
from ..data.labels import Label, LabelSet
from ..data.sequences import NO_LABEL, EncodedCorpus, build_sequence
from ..data.token_array import (
    FIRST_ATTR_COLUMN,
    ORTH_COLUMN,
    SENT_START_COLUMN,
    StringLookup,
    TokenArray,
)
from .calibration import fit_calibrated_model
from .fingerprints import FingerprintIndex, compute_fingerprints
from .model import TaggerModel
from .predictor import Predictor

# Past this, the buffer becomes part of the base model, so that a stream takes linear time.
_MAX_BUFFERED_TOKENS = 1_000_000
# Updates that are at most this fraction of all training words are taken as corrections.
_MAX_CORRECTION_FRACTION = 0.1
# Imputing the missing values of partly annotated words takes a whole fit. Up to this fraction of
# the initial corpus, they are left unannotated instead.
_MAX_IGNORED_FRACTION = 0.002


class _Origin(IntEnum):
    INITIAL = 0
    UPDATE = 1
    REVISION = 2  # An update that annotates the words of an earlier sentence differently.


class BufferedTrainer:
    """A base model, and the sentences that have been added since."""

    def __init__(
        self, model: TaggerModel, seed: int = 0, fingerprints: FingerprintIndex | None = None
    ) -> None:
        """fingerprints: those of the sentences that `model` has already learned."""
        self.seed = seed
        self.fingerprints = fingerprints or FingerprintIndex()
        self._reset_buffer(model)

    def _reset_buffer(self, model: TaggerModel) -> None:
        self._base_model = self.fitted_model = model
        self._buffer: list[TokenArray] = []
        self._origins: list[NDArray[np.uint8]] = []  # For each token of the buffer.
        self._sentences_by_words: dict[int, list[TokenArray]] = {}  # Views of the buffer.
        self._strings = {0: ""}  # These may outlive the vocabulary that they came from.
        self._buffered_count = self._fitted_count = 0
        self._labels: LabelSet | None = model.labels
        self._predictor: Predictor | None = None

    @property
    def has_data(self) -> bool:
        """Whether any annotated sentence has been learned or added."""
        return bool(self._buffer) or self._base_model.is_trained

    def add_sentences(self, tokens: TokenArray, strings: StringLookup, is_update: bool) -> bool:
        """Buffer the annotated sentences that are new. Returns whether there were any."""
        if not len(tokens):
            return False
        if self._buffered_count > _MAX_BUFFERED_TOKENS:
            self._reset_buffer(self.fit_if_stale())
        starts, of_words, of_annotation = compute_fingerprints(tokens)
        has_value = tokens[:, FIRST_ATTR_COLUMN:].any(axis=1)
        lengths = np.diff(starts, append=len(tokens))
        indices_by_words: dict[int, list[int]] = {}
        for index in np.flatnonzero(np.logical_or.reduceat(has_value, starts)).tolist():
            indices_by_words.setdefault(of_words[index], []).append(index)
        is_new = [False] * len(starts)
        origins = np.full(len(starts), _Origin.UPDATE if is_update else _Origin.INITIAL, np.uint8)
        for key, indices in indices_by_words.items():
            annotations = [of_annotation[index] for index in indices]
            new_flags, is_revision = self.fingerprints.add_annotations(key, annotations)
            for index, flag in zip(indices, new_flags, strict=True):
                is_new[index] = flag
            if is_revision:
                origins[indices] = _Origin.REVISION
                is_annotated = has_value[starts[indices[-1]] :][: lengths[indices[-1]]]
                for sentence in self._sentences_by_words.get(key, ()):
                    sentence[is_annotated, FIRST_ATTR_COLUMN:] = 0
        if not any(is_new):
            return False
        new_tokens = tokens[np.repeat(is_new, lengths)]
        self._append_tokens(new_tokens, np.repeat(origins[is_new], lengths[is_new]), strings)
        start = 0
        for index, length in zip(
            np.flatnonzero(is_new).tolist(), lengths[is_new].tolist(), strict=True
        ):
            sentence = new_tokens[start : (start := start + length)]
            self._sentences_by_words.setdefault(of_words[index], []).append(sentence)
        return True

    def _append_tokens(
        self, tokens: TokenArray, origins: np.ndarray, strings: StringLookup
    ) -> None:
        keys = np.unique(np.delete(tokens, SENT_START_COLUMN, axis=1)).tolist()
        self._strings.update(zip(keys, map(strings.__getitem__, keys), strict=True))
        self._buffer.append(tokens)
        self._origins.append(origins)
        self._buffered_count += len(tokens)
        self._labels = None

    def _concatenate_buffer(self) -> TokenArray:
        return np.concatenate(self._buffer) if len(self._buffer) > 1 else self._buffer[0]

    def get_labels(self) -> LabelSet:
        """The labels that `fit_if_stale` would give the model, without fitting."""
        if self._labels is None:
            tokens = self._concatenate_buffer()
            words, word_ids = _factorize_words(self._base_model, tokens, self._strings)
            is_word = ~np.array(list(map(str.isspace, words)))[word_ids]
            observed, _ = _factorize_values(tokens[is_word], self._strings)
            self._labels = self._base_model.labels.with_observed_values(observed)
        return self._labels

    def get_predictor(self) -> Predictor | None:
        """A predictor for `fitted_model`, if that is trained."""
        if self._predictor is None and self.fitted_model.is_trained:
            self._predictor = Predictor(self.fitted_model, {})
        return self._predictor

    def refit_if_buffer_doubled(self) -> None:
        """Refit once the buffer has doubled, which keeps the total time linear in its size."""
        if self._buffered_count > 2 * self._fitted_count:
            self.fit_if_stale()

    def fit_if_stale(self) -> TaggerModel:
        """The model that has learned every sentence added so far."""
        if self._fitted_count != self._buffered_count:
            self.fitted_model = self._fit_model()
            self._fitted_count, self._predictor = self._buffered_count, None
        return self.fitted_model

    def _fit_model(self) -> TaggerModel:
        model, strings = replace(self._base_model, labels=self.get_labels()), self._strings
        tokens, origins = self._concatenate_buffer(), np.concatenate(self._origins)
        words, word_ids = _factorize_words(model, tokens, strings)
        type_ids, positions = build_sequence(tokens, word_ids, model.compute_flags(words))
        observed, value_ids = _factorize_values(tokens, strings)
        label_ids = [model.labels.label_to_id.get(label, NO_LABEL) for label in observed]
        labels = np.full(len(type_ids), NO_LABEL)
        labels[positions] = np.array(label_ids)[value_ids]
        labels[0] = NO_LABEL
        del word_ids, value_ids
        corpus = EncodedCorpus(words, type_ids, labels)
        if not (corpus.count_labels() or model.is_trained):
            return self._base_model
        is_partial = tokens[:, FIRST_ATTR_COLUMN:].any(axis=1) & (labels[positions] == NO_LABEL)
        is_partial &= positions > 0
        is_frequent = np.count_nonzero(is_partial) > _MAX_IGNORED_FRACTION * corpus.count_labels()
        if is_frequent or (origins[is_partial] >= _Origin.UPDATE).any():
            # A first model imputes the values that these tokens lack, keeping those that they have.
            predictor = Predictor(model.fit(corpus, self.seed, single_run=True), {})
            labels[positions[is_partial]] = predictor.predict_labels(tokens, strings)[is_partial]
        model = fit_calibrated_model(model, corpus, self.seed)
        if model.has_caseless_types:  # Neither the textbook HMM nor a model of format 1.
            default_tags = model.default_tags.fit(corpus, model.lexicon, model.labels)
            model = replace(model, default_tags=default_tags)

        is_correction = origins >= _Origin.UPDATE
        update_count = np.count_nonzero(labels[positions[is_correction]] != NO_LABEL)
        is_small = update_count <= _MAX_CORRECTION_FRACTION * model.lexicon.token_count
        if not (model.CORRECTS_LOCALLY and is_small):
            is_correction = origins == _Origin.REVISION
        corrections = corpus.select_sentences_at(positions[is_correction & (positions > 0)])
        return model.fit_corrections(corrections) if corrections.count_labels() else model


def _factorize_words(
    model: TaggerModel, tokens: TokenArray, strings: StringLookup
) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct normalized words after the boundary, and each token's index into them."""
    key_ids, first_indices = factorize_keys(tokens[:, ORTH_COLUMN])
    spellings = list(map(strings.__getitem__, tokens[first_indices, ORTH_COLUMN].tolist()))
    words, ids = factorize_values(["", *model.normalize_words(spellings)])
    return words, ids[1:][key_ids]


def _factorize_values(
    tokens: TokenArray, strings: StringLookup
) -> tuple[list[Label], NDArray[np.int64]]:
    """The distinct rows of values, and each token's index into them."""
    value_ids, first_indices = factorize_keys(hash_rows(tokens[:, FIRST_ATTR_COLUMN:]))
    rows = tokens[first_indices, FIRST_ATTR_COLUMN:].tolist()
    return [tuple(map(strings.__getitem__, keys)) for keys in rows], value_ids
