"""The hidden Markov model: its counts, emissions and saved state."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...kernels.arrays import merge_key_counts
from ...serialization import State, decode_integers, encode_array, read_string_list, validate_field
from ..data.labels import LabelSet
from ..data.sequences import BOUNDARY, NO_LABEL, EncodedCorpus
from ..decoding.lattice import Candidates, Lattice, PositionCount, bind_lattice_builder
from ..decoding.viterbi import Transitions
from ..lexical import columns
from ..lexical.backoff_counts import BackoffCounts, ContextIndex
from ..lexical.candidates import select_candidates
from ..lexical.columns import LexicalAttributes
from ..lexical.lexicon import MAX_COUNT, Lexicon
from ..tagging.model import EncodedSequence, EncodedWordTypes, TaggerModel, WordTypes
from . import states
from .transitions import (
    MAX_TRIGRAM_SCORES,
    estimate_add_one_transitions,
    estimate_interpolated_transitions,
)

SMOOTHINGS = ("interpolated", "add-one")

_MAX_LEXICALIZED_WORDS, _MIN_LEXICALIZED_FREQUENCY = 120, 30
_MAX_CANDIDATES, _MAX_ADD_ONE_CANDIDATES = 16, 64
_MIN_PROBABILITY_RATIO = 4e-4
# The least probable candidates almost never win, and matter only to probabilities.
_MIN_LOG_TAGGING_RATIO = np.log(np.float32(4e-3))
_BEAM_THRESHOLD = 7.0
_MAX_CORRECTION_PASSES = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class HMM(TaggerModel):
    """Stores counts. Its probabilities are derived from them on first use."""

    ORDERS = (1, 2)
    CORRECTS_LOCALLY = False

    smoothing: str
    lexicalized_words: tuple[str, ...] = ()  # These get states of their own.
    trigram_keys: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    trigram_counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))

    def __post_init__(self) -> None:
        if self.is_add_one and self.order == 2 and (len(self.labels) + 1) ** 3 > MAX_TRIGRAM_SCORES:
            raise UserError(
                f"An add-one trigram table for {len(self.labels):,} labels is too large. "
                'Use smoothing = "interpolated", or order = 1.'
            )

    @property
    def is_add_one(self) -> bool:
        """Whether this is the textbook model."""
        return self.smoothing == "add-one"

    @property
    def has_caseless_types(self) -> bool:
        """The textbook model counts each case as a word of its own."""
        return self.normalizes and not self.is_add_one

    def to_state(self) -> State:
        """The model as plain data."""
        return super().to_state() | {
            "smoothing": self.smoothing,
            "common_words": self.lexicalized_words,
            "trigram_keys": encode_array(self.trigram_keys, "<i8"),
            "trigram_counts": encode_array(self.trigram_counts, "<u4"),
        }

    @classmethod
    def from_state(cls, state: State) -> HMM:
        """The inverse of `to_state`, with validation."""
        fields, words = cls._read_shared_fields(state), read_string_list(state, "common_words")
        validate_field(state.get("smoothing") in SMOOTHINGS, "smoothing")
        validate_field(len(words) <= _MAX_LEXICALIZED_WORDS, "common_words")
        keys = decode_integers(state, "trigram_keys", "<i8", 0, np.iinfo(np.int64).max)
        counts = decode_integers(state, "trigram_counts", "<u4", 1, MAX_COUNT)
        is_trained = bool(fields["lexicon"].words)
        validate_field(len(keys) == len(counts) and bool(len(keys)) == is_trained, "trigram_counts")
        id_count = 1 if state["smoothing"] == "add-one" else states.FIRST_WORD_ID + len(words)
        validate_field(
            states.are_valid_trigrams(keys, len(fields["labels"]), id_count), "trigram_keys"
        )
        return cls(
            **fields,
            smoothing=state["smoothing"],
            lexicalized_words=tuple(words),
            trigram_keys=keys,
            trigram_counts=counts,
        )

    def create_untrained(self, labels: LabelSet) -> HMM:
        """A model with the same settings that knows only `labels`."""
        return HMM(labels=labels, order=self.order, smoothing=self.smoothing)

    def fit(self, corpus: EncodedCorpus, seed: int, single_run: bool = False) -> HMM:
        """A new model that has also counted `corpus`."""
        lexicon = self.lexicon.with_corpus(corpus)
        model = replace(self, lexicon=lexicon, lexicalized_words=self._lexicalize_words(lexicon))
        lex_attrs, _ = model.extract_attributes(WordTypes.from_words(corpus.words))
        ids = model._get_lexicalization_ids(lex_attrs)[corpus.type_ids]
        packed_states = ids << states.LABEL_BITS | corpus.labels
        packed_states[corpus.labels == NO_LABEL] = states.PACKED_UNKNOWN
        packed_states[corpus.type_ids == BOUNDARY] = states.PACKED_BOUNDARY
        trigrams = states.pack_trigrams(packed_states)
        keys, counts = merge_key_counts(self.trigram_keys, self.trigram_counts, trigrams)
        return replace(model, trigram_keys=keys, trigram_counts=counts)

    def fit_corrections(self, corpus: EncodedCorpus) -> HMM:
        """Count the mistagged words again, twice as often in each pass, until they are correct."""
        model = self
        for pass_index in range(_MAX_CORRECTION_PASSES):
            predicted = model.state_labels[model.decode_states(model.encode_corpus(corpus))]
            is_error = (predicted != corpus.labels) & (corpus.labels != NO_LABEL)
            if not is_error.any():
                break
            type_ids, labels = (np.tile(x[is_error], 2**pass_index) for x in corpus[1:])
            errors = EncodedCorpus(corpus.words, type_ids, labels)
            model = replace(model, lexicon=model.lexicon.with_corpus(errors))
        return model

    def _lexicalize_words(self, lexicon: Lexicon) -> tuple[str, ...]:
        if self.is_add_one:
            return ()
        counts = lexicon.word_counts
        word_ids = np.argsort(-counts, kind="stable")[:_MAX_LEXICALIZED_WORDS]
        words = [
            lexicon.words[i].lower() for i in word_ids if counts[i] >= _MIN_LEXICALIZED_FREQUENCY
        ]
        return tuple(dict.fromkeys([*self.lexicalized_words, *words]))[:_MAX_LEXICALIZED_WORDS]

    @cached_property
    def _lexicalized_keys(self) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """The lexicalized words' sorted LOWER attributes, then a sentinel; and their ids."""
        lex_attrs, _ = self.extract_attributes(WordTypes.from_words(self.lexicalized_words))
        keys = np.append(lex_attrs[:, columns.LOWER], ~np.uint64(0))
        order = np.argsort(keys, kind="stable")
        return keys[order], order + states.FIRST_WORD_ID

    def _get_lexicalization_ids(self, lex_attrs: LexicalAttributes) -> NDArray[np.int64]:
        if self.is_add_one:
            return np.zeros(len(lex_attrs), np.int64)
        (keys, word_ids), lower = self._lexicalized_keys, lex_attrs[:, columns.LOWER]
        word_class = lex_attrs[:, columns.ORTHOGRAPHIC_CLASS]
        ids = np.where(
            word_class == columns.CASELESS, states.CASELESS_ID, word_class == columns.CAPITALIZED
        )
        indices = keys[:-1].searchsorted(lower)
        return np.where(keys[indices] == lower, word_ids[indices], ids)

    @cached_property
    def state_space(self) -> states.StateSpace:
        """The states that the counts support."""
        id_count = states.FIRST_WORD_ID + len(self.lexicalized_words)
        return states.build_state_space(
            self.trigram_keys, self.trigram_counts, len(self.labels), id_count
        )

    @property
    def state_labels(self) -> NDArray[np.int64]:
        """The label of each state."""
        return self.state_space.labels

    @property
    def beam_threshold(self) -> float:
        """The textbook model is decoded exactly."""
        return np.inf if self.is_add_one else _BEAM_THRESHOLD

    @cached_property
    def transitions(self) -> Transitions:
        """Log probabilities."""
        space = self.state_space
        if self.is_add_one:
            return estimate_add_one_transitions(space.trigrams, len(self.labels), self.order)
        return estimate_interpolated_transitions(
            space.trigrams, space.frequencies, space.labels, self.labels.coarse_tag_ids, self.order
        )

    @cached_property
    def backoff_counts(self) -> BackoffCounts:
        """The label counts from which candidates are selected."""
        lex_attrs, _ = self.extract_attributes(WordTypes.from_words(self.lexicon.words))
        index = ContextIndex(lex_attrs, self.lexicon.entries, self.labels.coarse_tag_ids)
        return index.count_labels(self.lexicon.entries.counts)

    def encode_word_types(
        self, word_types: WordTypes, min_probability_ratio: float | None = None
    ) -> EncodedWordTypes:
        """Candidates with log emission scores. The model array counts those that tagging uses."""
        lex_attrs, flags = self.extract_attributes(word_types)
        if self.is_add_one:
            candidates = self._select_add_one_candidates(word_types)
            return EncodedWordTypes(flags, candidates, (candidates.counts,))
        if min_probability_ratio is None:
            min_probability_ratio = _MIN_PROBABILITY_RATIO
        counts, labels, scores = select_candidates(
            self.backoff_counts,
            lex_attrs,
            word_types.constraints,
            max_candidates=_MAX_CANDIDATES,
            min_probability_ratio=min_probability_ratio,
            fill_attributes=False,
        )
        is_candidate = np.arange(scores.shape[1], dtype=np.uint8) < counts[:, None]
        is_used = is_candidate & (scores - scores[:, :1] > _MIN_LOG_TAGGING_RATIO)
        state_ids = self.state_space.state_ids[
            self._get_lexicalization_ids(lex_attrs)[:, None], labels
        ]
        # By Bayes' rule, less a factor p(word) that is the same on every path.
        scores -= self.state_space.log_priors[state_ids]
        tagging_counts = is_used.sum(axis=1, dtype=np.uint8)
        return EncodedWordTypes(flags, Candidates(counts, state_ids, scores), (tagging_counts,))

    def bind_lattice_builder(
        self,
        sequence: EncodedSequence,
        position_count: PositionCount,
        lattice: Lattice,
        beam_threshold: float,
    ) -> Callable[[], object]:
        """It gives each position its emission scores."""
        _, candidates, (tagging_counts,) = sequence.word_types
        if beam_threshold < np.inf:
            candidates = Candidates(tagging_counts, candidates.states, candidates.scores)
        return bind_lattice_builder(sequence.type_ids, position_count, candidates, lattice)

    def compute_score_contributions(self, window: WordTypes, state: int) -> dict[str, float]:
        """The emission score."""
        candidates = self.encode_word_types(window, 0.0).candidates
        center = len(window.words) // 2
        return {f"emission of {window.words[center]!r}": candidates.get_score(center, state)}

    def compute_log_word_probabilities(self, words: Sequence[str]) -> NDArray[np.float64]:
        """The log of the factor that `encode_word_types` leaves out of each word's emissions."""
        if self.is_add_one:
            return np.zeros(len(words))
        counts = np.maximum(self.lexicon.get_word_counts(words), 0.5)  # For unknown words.
        return np.log(counts / self.state_space.frequencies.sum())

    def compute_add_one_emissions(self, words: Sequence[str]) -> NDArray[np.float32]:
        """(count(word, label) + 1) / (count(label) + V + 1), by word and label."""
        entries = self.lexicon.entries
        word_ids, rows = np.unique(self.lexicon.get_word_ids(words), return_inverse=True)
        mask = np.isin(entries.words, word_ids)
        counts = np.ones((len(word_ids), len(self.labels)), np.float32)
        cells = word_ids.searchsorted(entries.words[mask]), entries.labels[mask]
        counts[cells] += entries.counts[mask]
        counts /= (self._label_counts + len(self.lexicon.words) + 1).astype(np.float32)
        return counts[rows]

    @cached_property
    def _label_counts(self) -> NDArray[np.float64]:
        return np.bincount(
            self.lexicon.entries.labels, self.lexicon.entries.counts, len(self.labels)
        )

    def _select_add_one_candidates(self, word_types: WordTypes) -> Candidates:
        scores, constraints = (
            np.log(self.compute_add_one_emissions(word_types.words)),
            word_types.constraints,
        )
        for word in np.flatnonzero(constraints.rows >= 0):
            scores[word, ~constraints.masks[constraints.rows[word]]] = -np.inf
        log_joint = scores + np.log(self._label_counts + 1)
        labels = np.argsort(-log_joint, axis=1, kind="stable")[:, :_MAX_ADD_ONE_CANDIDATES]
        scores = np.take_along_axis(scores, labels, axis=1)
        counts = np.isfinite(scores).sum(axis=1).astype(np.uint8)
        is_boundary = np.array([not word for word in word_types.words], bool)
        counts[is_boundary], labels[is_boundary], scores[is_boundary] = 1, len(self.labels), 0
        return Candidates(counts, labels.astype(np.uint16), scores)
