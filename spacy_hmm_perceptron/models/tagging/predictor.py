"""From tokens to labels, for any tagger model."""

import threading
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import factorize_keys, hash_rows
from ..data.casing import AS_WRITTEN, CASELESS, Readings
from ..data.labels import Label
from ..data.token_array import (
    FIRST_ATTR_COLUMN,
    NOT_SENT_START,
    ORTH_COLUMN,
    SENT_START_COLUMN,
    StringLookup,
    TokenArray,
    look_up_strings,
)
from ..lexical.candidates import LabelConstraints
from ..text.code_points import detect_dotless_i, fold_case
from .model import EncodedSequence, TaggerModel, WordTypes
from .probabilities import decode_with_confidence
from .word_type_cache import WordTypeCache
from .workspace import CACHE_FULL, Workspace

type UserLexicon = Mapping[str, Sequence[str]]

_PRELOADED_WORD_COUNT, _PRELOADED_CASELESS_COUNT = 16_000, 2_000
_MIN_WORKSPACE_TOKENS, _MAX_KEPT_WORKSPACE_TOKENS = 256, 200_000
_ENCODING_BATCH_SIZE = 2_000  # Keeps the attributes of new words within the processor's cache.


class EncodedTokens(NamedTuple):
    """Tokens, ready for decoding."""

    sequence: EncodedSequence
    positions: NDArray[np.int64]  # Of each token. Whitespace has 0, which is a boundary.
    readings: Readings  # For each position.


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
        self._idle_workspaces: list[Workspace] = []

    @cached_property
    def without_user_lexicon(self) -> Predictor:
        """A predictor for the same model that only presets constrain."""
        return Predictor(self.model, {}) if self._user_lexicon else self

    def preload_words(self, strings: StringLookup) -> None:
        """Encode the most frequent training words."""
        lexicon = self.model.lexicon
        word_count = min(_PRELOADED_WORD_COUNT, self._cache.capacity // 2)
        word_ids = np.argsort(-lexicon.word_counts[:-1], kind="stable")[:word_count].tolist()
        word_by_key = {strings[word]: word for word in map(lexicon.words.__getitem__, word_ids)}
        tokens = np.full((len(word_by_key), FIRST_ATTR_COLUMN), NOT_SENT_START)
        tokens[:, ORTH_COLUMN] = list(word_by_key)
        # A sentence that is all in lower case has caseless words.
        tokens[:_PRELOADED_CASELESS_COUNT, SENT_START_COLUMN] = 1
        self._fill_workspace(tokens, word_by_key)

    def predict_labels(self, tokens: TokenArray, strings: StringLookup) -> NDArray[np.int64]:
        """The best label for each token. Whitespace gets the id after the last label."""
        workspace = self._fill_workspace(tokens, strings)
        labels = workspace.decode_labels()
        self._release_workspace(workspace)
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
        workspace = self._fill_workspace(tokens, strings)
        buffers, count = workspace.buffers, workspace.buffers.position_count[0]
        encoded = EncodedTokens(
            EncodedSequence(buffers.type_ids[:count].copy(), workspace.cache.word_types),
            buffers.positions[: len(tokens)].copy(),
            buffers.readings[:count].copy(),
        )
        self._release_workspace(workspace)
        return encoded

    def get_word_types(
        self, tokens: TokenArray, readings: Readings, strings: StringLookup
    ) -> WordTypes:
        """The tokens' normalized words, with the labels that presets and user lexicon allow."""
        words = look_up_strings(strings, tokens[:, ORTH_COLUMN].tolist())
        values = tokens[:, FIRST_ATTR_COLUMN:]
        presets = {}
        if np.count_nonzero(values):
            indices = np.flatnonzero(values.any(axis=1))
            labels = (tuple(map(strings.__getitem__, keys)) for keys in values[indices].tolist())
            presets = dict(zip(indices.tolist(), labels, strict=True))
        word_types = WordTypes(self.model.normalize_words(words), readings == CASELESS)
        return self._constrain_words(word_types, readings, presets)

    def _constrain_words(
        self, word_types: WordTypes, readings: Readings, presets: dict[int, Label]
    ) -> WordTypes:
        words = word_types.words
        listed = self.model.default_tags.find_tags(words, readings, self.model.lexicon)
        for index, folded in enumerate(
            fold_case(words, self._has_dotless_i) if self._user_lexicon else ()
        ):
            names = self._user_lexicon.get(words[index])
            if not names and word_types.is_caseless[index]:
                names = self._caseless_user_lexicon.get(folded)
            if names:
                listed[index] = names
        if not (listed or presets):
            return word_types
        rows = np.full(len(word_types.words), -1)
        conditions: dict[tuple[Label, tuple[str, ...]], int] = {}
        for index in [*listed, *presets]:
            condition = presets.get(index, ()), listed.get(index, ())
            rows[index] = conditions.setdefault(condition, len(conditions))
        masks = [self.model.labels.get_allowed_mask(*condition) for condition in conditions]
        return word_types._replace(constraints=LabelConstraints(rows, np.array(masks)))

    def _create_cache(self, min_capacity: int = 0) -> WordTypeCache:
        return WordTypeCache(self.model.encode_word_types(WordTypes.from_words([""])), min_capacity)

    def _release_workspace(self, workspace: Workspace) -> None:
        if workspace.capacity <= _MAX_KEPT_WORKSPACE_TOKENS:
            self._idle_workspaces.append(workspace)

    def _fill_workspace(self, tokens: TokenArray, strings: StringLookup) -> Workspace:
        """A workspace that no other thread has, with the sequence of `tokens`."""
        token_count, column_count = tokens.shape
        with self._lock:
            workspace = self._idle_workspaces.pop() if self._idle_workspaces else None
            while True:
                if not (
                    workspace
                    and workspace.cache is self._cache
                    and workspace.capacity >= token_count
                    and workspace.column_count == column_count
                ):
                    capacity = token_count * 5 // 4 + _MIN_WORKSPACE_TOKENS
                    workspace = Workspace(self.model, self._cache, capacity, column_count)
                workspace.buffers.tokens[:token_count] = tokens
                workspace.token_count[0] = token_count
                try:
                    if new_count := workspace.find_word_types():
                        self._add_word_types(workspace, new_count, False, strings)
                    if new_count := workspace.find_word_types():
                        self._add_word_types(workspace, new_count, True, strings)
                    return workspace
                except _CacheFullError:
                    # Each distinct token can need a word type for each of the three readings.
                    self._cache = self._create_cache(3 * len(factorize_keys(hash_rows(tokens))[1]))
                except BaseException:  # The cache may have keys without rows.
                    self._cache = self._create_cache()
                    raise

    def _add_word_types(
        self, workspace: Workspace, count: int, is_second_step: bool, strings: StringLookup
    ) -> None:
        if count == CACHE_FULL:
            raise _CacheFullError
        buffers = workspace.buffers
        for start in range(0, count, _ENCODING_BATCH_SIZE):
            indices = buffers.new_tokens[start : min(start + _ENCODING_BATCH_SIZE, count)]
            readings = np.full(len(indices), AS_WRITTEN, np.uint8)
            if is_second_step:
                readings = buffers.readings.take(buffers.positions.take(indices))
            word_types = self.get_word_types(buffers.tokens.take(indices, 0), readings, strings)
            self._cache.append_rows(self.model.encode_word_types(word_types))
