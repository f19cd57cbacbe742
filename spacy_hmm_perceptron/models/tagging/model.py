"""The interface and shared fields of the two tagger models."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...serialization import State, read_field, validate_field
from ..data import sequences
from ..data.casing import find_caseless_positions, split_caseless_types
from ..data.labels import LabelSet
from ..data.sequences import EncodedCorpus, TypeIds, WordFlags
from ..decoding.lattice import Candidates, Lattice, PositionCount, allocate_lattice, trim_lattice
from ..decoding.viterbi import Transitions, decode_lattice
from ..lexical.candidates import NO_CONSTRAINTS, LabelConstraints
from ..lexical.characters import encode_characters
from ..lexical.columns import LexicalAttributes
from ..lexical.dictionary import Dictionary
from ..lexical.lexicon import Lexicon
from ..lexical.orthography import extract_orthographic_attributes
from ..lexical.word_classes import WordClasses
from ..text.normalization import normalize_words
from .default_tags import DefaultTags

_CASE_INDEPENDENT_FLAGS = (
    sequences.IS_SPACE | sequences.IS_SENTENCE_FINAL | sequences.STARTS_WITH_LETTER
)
_CAPITALIZED_FLAGS = np.uint16(sequences.IS_TITLE_CASE | sequences.IS_UPPER_CASE)


class WordTypes(NamedTuple):
    """Some word types: all that a model's view of a word depends on."""

    words: Sequence[str]  # Normalized. The boundary is "".
    is_caseless: NDArray[np.bool_]
    constraints: LabelConstraints = NO_CONSTRAINTS

    @classmethod
    def from_words(cls, words: Sequence[str]) -> WordTypes:
        """The words with their case, and no constraints."""
        return cls(words, np.zeros(len(words), bool))


class EncodedWordTypes(NamedTuple):
    """All that decoding needs of some word types, with a row for each."""

    flags: WordFlags
    candidates: Candidates
    model_arrays: tuple[np.ndarray, ...]  # Named by each model.


class EncodedSequence(NamedTuple):
    """A text that is ready for decoding."""

    type_ids: TypeIds  # Rows of `word_types`.
    word_types: EncodedWordTypes


@dataclass(frozen=True, eq=False, kw_only=True)
class TaggerModel(ABC):
    """A model is immutable: fitting returns a new one, so threads can share it."""

    ORDERS: ClassVar[tuple[int, ...]]
    # Whether `fit_corrections` is safe for any mistagged word, and not only for revised ones.
    CORRECTS_LOCALLY: ClassVar[bool]

    order: int
    labels: LabelSet
    lexicon: Lexicon = field(default_factory=Lexicon)
    classes: WordClasses = field(default_factory=WordClasses)
    dictionary: Dictionary = field(default_factory=Dictionary)
    temperature: float = 1.0
    # False in models from format 1, which see each spelling and each case as it is.
    normalizes: bool = True
    default_tags: DefaultTags = field(default_factory=DefaultTags)

    @abstractmethod
    def create_untrained(self, labels: LabelSet) -> TaggerModel:
        """A model with the same settings that knows only `labels`."""

    @abstractmethod
    def fit(self, corpus: EncodedCorpus, seed: int, single_run: bool = False) -> Self:
        """A new model that has also learned `corpus`, whose label ids must be this model's.

        single_run: skip ensembling, for a model that is used once and discarded.
        """

    @abstractmethod
    def fit_corrections(self, corpus: EncodedCorpus) -> Self:
        """A new model, changed as little as will make it tag the learned `corpus` as annotated."""

    @abstractmethod
    def encode_word_types(
        self, word_types: WordTypes, min_probability_ratio: float | None = None
    ) -> EncodedWordTypes:
        """min_probability_ratio: replaces the model's own threshold for candidates."""

    @abstractmethod
    def bind_lattice_builder(
        self,
        sequence: EncodedSequence,
        position_count: PositionCount,
        lattice: Lattice,
        beam_threshold: float,
    ) -> Callable[[], object]:
        """A function that fills `lattice` from what `sequence` then holds."""

    @abstractmethod
    def compute_score_contributions(self, window: WordTypes, state: int) -> dict[str, float]:
        """The named terms of a state's score, transitions aside, for the center of `window`.

        window: the MAX_CONTEXT_DISTANCE words on each side, which are "" from a boundary outwards.
        """

    @property
    @abstractmethod
    def transitions(self) -> Transitions:
        """The scores between states."""

    @property
    @abstractmethod
    def beam_threshold(self) -> float:
        """How far below the best a partial path may score in tagging."""

    @property
    @abstractmethod
    def state_labels(self) -> NDArray[np.int64]:
        """The label of each state. The boundary's is the id after the last label."""

    @property
    def is_trained(self) -> bool:
        """Whether the model has learned any word."""
        return bool(self.lexicon.words)

    @property
    def has_caseless_types(self) -> bool:
        """Whether the model ignores the letter case of headlines and shouting."""
        return self.normalizes

    def to_state(self) -> State:
        """The model as plain data."""
        return {
            "order": self.order,
            "attrs": self.labels.attrs,
            "labels": self.labels.values,
            "temperature": self.temperature,
            "normalizes": self.normalizes,
            **self.default_tags.to_state(),
            **self.lexicon.to_state(),
            **self.classes.to_state(),
            **self.dictionary.to_state(),
        }

    @classmethod
    def _read_shared_fields(cls, state: State) -> State:
        validate_field(read_field(state, "order", int) in cls.ORDERS, "order")
        validate_field(1e-3 < read_field(state, "temperature", float) < 1e6, "temperature")
        labels = LabelSet.from_state(state)
        return {
            "order": state["order"],
            "labels": labels,
            "temperature": state["temperature"],
            "normalizes": read_field(state, "normalizes", bool),
            "default_tags": DefaultTags.from_state(state),
            "lexicon": Lexicon.from_state(state, len(labels)),
            "classes": WordClasses.from_state(state),
            "dictionary": Dictionary.from_state(state),
        }

    def normalize_words(self, words: Sequence[str]) -> Sequence[str]:
        """The spellings under which the model knows `words`."""
        return normalize_words(words) if self.normalizes else words

    def extract_attributes(self, word_types: WordTypes) -> tuple[LexicalAttributes, WordFlags]:
        """The lexical attributes that do not depend on label counts, and the words' flags."""
        words = word_types.words
        characters = encode_characters(words, self.normalizes)
        lex_attrs, flags = extract_orthographic_attributes(characters, word_types.is_caseless)
        self.classes.set_attributes(words, lex_attrs)
        self.dictionary.set_attributes(characters, lex_attrs)
        if not self.has_caseless_types:
            flags &= _CASE_INDEPENDENT_FLAGS
            return lex_attrs, flags
        indices = (flags & _CAPITALIZED_FLAGS).nonzero()[0]
        if capitalized := [words[index] for index in indices.tolist()]:
            flags[indices] |= np.array(list(map(self._get_capital_flags, capitalized)), np.uint16)
        return lex_attrs, flags

    def _get_capital_flags(self, word: str) -> int:
        flags = self.default_tags.get_name_flags(word)
        is_lower_case = flags != sequences.IS_TITLE and self.lexicon.is_usually_lower_case(word)
        return flags | sequences.IS_USUALLY_LOWER_CASE * is_lower_case

    def compute_flags(self, words: Sequence[str]) -> WordFlags:
        """The flags of normalized words."""
        return self.extract_attributes(WordTypes.from_words(words))[1]

    def encode_corpus(self, corpus: EncodedCorpus) -> EncodedSequence:
        """The words of `corpus`, as tagging would see them."""
        is_caseless = find_caseless_positions(corpus.type_ids, self.compute_flags(corpus.words))
        variants, type_ids = split_caseless_types(corpus.type_ids, is_caseless)
        words = [corpus.words[index] for index in (variants // 2).tolist()]
        return EncodedSequence(
            type_ids, self.encode_word_types(WordTypes(words, variants % 2 == 1))
        )

    def build_lattice(self, sequence: EncodedSequence, beam_threshold: float = np.inf) -> Lattice:
        """Under a finite `beam_threshold`, candidates that are far behind may be left out."""
        position_count, candidates = len(sequence.type_ids), sequence.word_types.candidates
        lattice = allocate_lattice(position_count, candidates.states.shape[1])
        self.bind_lattice_builder(sequence, np.array([position_count]), lattice, beam_threshold)()
        return trim_lattice(lattice)

    def decode_states(self, sequence: EncodedSequence) -> NDArray[np.uint16]:
        """The state that tagging gives each position."""
        lattice = self.build_lattice(sequence, self.beam_threshold)
        return lattice.states.take(
            decode_lattice(lattice, self.transitions, self.beam_threshold).path
        )


def migrate_from_format_1(state: State) -> State:
    """A model's fields in format 2, which added normalization and the dictionary."""
    return state | {"normalizes": False, **Dictionary().to_state(), "dictionary_tags": []}
