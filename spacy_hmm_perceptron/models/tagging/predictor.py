"""From tokens to labels, for any tagger model."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import factorize_keys, hash_rows
from ...kernels.jit import compile_kernel
from ..data.casing import find_caseless_positions
from ..data.labels import Label
from ..data.sequences import build_sequence
from ..data.token_array import FIRST_ATTR_COLUMN, ORTH_COLUMN, StringLookup, TokenArray
from ..decoding.viterbi import decode_lattice
from ..lexical.candidates import NO_CONSTRAINTS, LabelConstraints
from ..text.code_points import detect_dotless_i, fold_case
from .model import EncodedSequence, TaggerModel, WordTypes
from .probabilities import decode_with_confidence
from .word_type_cache import WordTypeCache

type UserLexicon = Mapping[str, Sequence[str]]

_PRELOADED_WORD_COUNT = 20_000
_ENCODING_BATCH_SIZE = 2_000  # Keeps the attributes of new words within the processor's cache.


class EncodedTokens(NamedTuple):
    """Tokens, ready for decoding."""

    sequence: EncodedSequence
    positions: NDArray[np.int64]  # Of each token. Whitespace has 0, which is a boundary.
    is_caseless: NDArray[np.bool_]  # For each position.


class _CacheFullError(Exception):
    pass


class Predictor:
    """A model with a cache of word types by key. Thread-safe.

    All calls must use string lookups that give a string the same key.
    """

    def __init__(self, model: TaggerModel, user_lexicon: UserLexicon) -> None:
        self.model = model
        words, tags = model.normalize_words(list(user_lexicon)), list(user_lexicon.values())
        self._user_lexicon = dict(zip(words, map(tuple, tags), strict=True))
        self._caseless_user_lexicon: dict[str, tuple[str, ...]] = {}
        self._has_dotless_i = bool(user_lexicon) and detect_dotless_i(model.lexicon.words)
        for word, names in zip(fold_case(words, self._has_dotless_i), tags, strict=True):
            self._caseless_user_lexicon[word] = *self._caseless_user_lexicon.get(word, ()), *names
        self._lock = threading.Lock()
        self._cache = self._create_cache()

    @cached_property
    def without_user_lexicon(self) -> Predictor:
        """A predictor for the same model that only presets constrain."""
        return Predictor(self.model, {}) if self._user_lexicon else self

    def preload_words(self, strings: StringLookup) -> None:
        """Encode the most frequent training words, before any other call."""
        lexicon = self.model.lexicon
        word_count = min(_PRELOADED_WORD_COUNT, self._cache.capacity // 2)
        word_ids = np.argsort(-lexicon.word_counts[:-1], kind="stable")[:word_count].tolist()
        for start in range(0, len(word_ids), _ENCODING_BATCH_SIZE):
            words = [lexicon.words[i] for i in word_ids[start : start + _ENCODING_BATCH_SIZE]]
            keys = np.fromiter(map(strings.__getitem__, words), np.uint64, len(words))
            word_types = self._constrain_words(WordTypes.from_words(words), {})
            self._cache.add_word_types(keys, self.model.encode_word_types(word_types))

    def predict_labels(self, tokens: TokenArray, strings: StringLookup) -> NDArray[np.int64]:
        """The best label for each token. Whitespace gets the id after the last label."""
        sequence, positions, _ = self.encode_tokens(tokens, strings)
        model, labels = self.model, np.empty(len(tokens), np.int64)
        lattice = model.build_lattice(sequence, model.beam_threshold)
        path = decode_lattice(lattice, model.transitions, model.beam_threshold).path
        _map_path_to_labels(positions, path, lattice.states, model.state_labels, labels)
        return labels

    def predict_with_confidence(
        self, tokens: TokenArray, strings: StringLookup
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """`predict_labels`, and each label's probability, which is 1 if all values are preset."""
        sequence, positions, _ = self.encode_tokens(tokens, strings)
        labels, confidences = decode_with_confidence(self.model, sequence)
        labels, confidences = labels[positions], confidences[positions]
        if tokens.shape[1] > FIRST_ATTR_COLUMN:
            confidences[tokens[:, FIRST_ATTR_COLUMN:].all(axis=1)] = 1
        return labels, confidences

    def encode_tokens(self, tokens: TokenArray, strings: StringLookup) -> EncodedTokens:
        """Look up or encode each token's word type, and divide the tokens into sentences."""
        with self._lock:
            try:
                return self._encode_tokens(tokens, strings)
            except _CacheFullError:
                # Each distinct token can need a cased and a caseless word type.
                self._cache = self._create_cache(2 * len(factorize_keys(hash_rows(tokens))[1]))
                return self._encode_tokens(tokens, strings)

    def get_word_types(
        self, tokens: TokenArray, is_caseless: NDArray[np.bool_], strings: StringLookup
    ) -> WordTypes:
        """The tokens' normalized words, with the labels that presets and user lexicon allow."""
        words = list(map(strings.__getitem__, tokens[:, ORTH_COLUMN].tolist()))
        values = tokens[:, FIRST_ATTR_COLUMN:]
        presets = {}
        if values.any():
            indices = np.flatnonzero(values.any(axis=1))
            labels = (tuple(map(strings.__getitem__, keys)) for keys in values[indices].tolist())
            presets = dict(zip(indices.tolist(), labels, strict=True))
        word_types = WordTypes(self.model.normalize_words(words), is_caseless)
        return self._constrain_words(word_types, presets)

    def _constrain_words(self, word_types: WordTypes, presets: dict[int, Label]) -> WordTypes:
        listed = {}
        words = word_types.words if self._user_lexicon else ()
        for index, (word, folded) in enumerate(
            zip(words, fold_case(words, self._has_dotless_i), strict=True)
        ):
            names = self._user_lexicon.get(word)
            if not names and word_types.is_caseless[index]:
                names = self._caseless_user_lexicon.get(folded)
            if names:
                listed[index] = names
        if not (listed or presets):
            return word_types._replace(constraints=NO_CONSTRAINTS)
        rows = np.full(len(word_types.words), -1)
        conditions: dict[tuple[Label, tuple[str, ...]], int] = {}
        for index in [*listed, *presets]:
            condition = presets.get(index, ()), listed.get(index, ())
            rows[index] = conditions.setdefault(condition, len(conditions))
        masks = [self.model.labels.get_allowed_mask(*condition) for condition in conditions]
        return word_types._replace(constraints=LabelConstraints(rows, np.array(masks)))

    def _create_cache(self, min_capacity: int = 0) -> WordTypeCache:
        return WordTypeCache(self.model.encode_word_types(WordTypes.from_words([""])), min_capacity)

    def _encode_tokens(self, tokens: TokenArray, strings: StringLookup) -> EncodedTokens:
        word_types = self._cache.word_types
        rows = self._find_or_add_rows(tokens, False, strings)
        type_ids, positions = build_sequence(tokens, rows, word_types.flags)
        is_caseless = find_caseless_positions(type_ids, word_types.flags)
        if np.count_nonzero(is_caseless):
            indices = is_caseless.take(positions).nonzero()[0]
            caseless_tokens = tokens.take(indices, axis=0)
            type_ids[is_caseless] = self._find_or_add_rows(caseless_tokens, True, strings)
        return EncodedTokens(EncodedSequence(type_ids, word_types), positions, is_caseless)

    def _find_or_add_rows(
        self, tokens: TokenArray, is_caseless: bool, strings: StringLookup
    ) -> NDArray[np.int64]:
        cache = self._cache
        rows, missing_keys = cache.find_rows(tokens, is_caseless)
        if not len(missing_keys):
            return rows
        new_ids, first_indices = factorize_keys(missing_keys)
        if cache.size + len(first_indices) > cache.capacity:
            raise _CacheFullError
        missing = np.flatnonzero(rows < 0)
        rows[missing] = cache.size + new_ids
        for start in range(0, len(first_indices), _ENCODING_BATCH_SIZE):
            indices = first_indices[start : start + _ENCODING_BATCH_SIZE]
            new_tokens, mask = tokens[missing[indices]], np.full(len(indices), is_caseless)
            word_types = self.model.encode_word_types(
                self.get_word_types(new_tokens, mask, strings)
            )
            cache.add_word_types(missing_keys[indices], word_types)
        return rows


@compile_kernel
def _map_path_to_labels(
    positions: NDArray[np.int64],
    path: NDArray[np.uint32],
    states: NDArray[np.uint16],
    state_labels: NDArray[np.int64],
    labels: NDArray[np.int64],
) -> None:
    for token in range(len(labels)):
        labels[token] = state_labels[states[path[positions[token]]]]
