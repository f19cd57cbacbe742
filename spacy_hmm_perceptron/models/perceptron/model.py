"""The averaged perceptron tagger: its fields, inference and saved state."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ...errors import UserError
from ...serialization import (
    IncompatibleModelError,
    State,
    read_field,
    read_string_list,
    validate_field,
)
from ..data.labels import LabelSet
from ..data.sequences import EncodedCorpus, WordFlags
from ..decoding.lattice import Lattice, PositionCount
from ..decoding.viterbi import Transitions, build_first_order_transitions
from ..learning.updates import UPDATE_SIZE
from ..learning.weights import (
    Weights,
    WeightVector,
    allocate_weight_vector,
    compute_transitions,
    create_weights,
    decode_weight_vector,
    encode_weight_vector,
)
from ..lexical import columns
from ..lexical.candidates import LabelConstraints
from ..lexical.columns import LexicalAttributes
from ..lexical.listed_nouns import ListedNouns, list_function_words
from ..tagging.model import EncodedSequence, EncodedWordTypes, TaggerModel, WordTypes
from .feature_groups import FeatureGroup, read_feature_groups
from .features import (
    MAX_CUSTOM_FEATURES,
    MAX_FACTORS,
    WEIGHT_COUNT,
    PairGroups,
    compute_transition_features,
)
from .lexical_model import LexicalModel, LexiconIndex
from .scoring import ContextArrays, bind_lattice_scorer, score_word_types
lazy from .corrections import fit_corrections
lazy from .feature_names import iter_named_features
lazy from .training import fit_perceptron

type WordFeatures = Callable[[str], Iterable[str]]

BOUNDARY_FACTOR = "boundary"

_BEAM_THRESHOLD = 120.0 * UPDATE_SIZE
# The wider beam drops almost no best path. Without a dictionary, the default favors speed.
_WIDE_BEAM_RATIO, _DICTIONARY_BEAM_RATIO = 1.25, 2.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Perceptron(TaggerModel):
    """Its states are its labels, and one more for the boundary."""

    ORDERS = (0, 1)
    CORRECTS_LOCALLY = True

    temperature: float = 30.0 * UPDATE_SIZE
    word_features: WordFeatures | None = None
    feature_groups: frozenset[FeatureGroup] = frozenset()  # Chosen by the first fit.
    factors: tuple[str, ...] = ()
    weight_vector: WeightVector = field(
        default_factory=partial(allocate_weight_vector, WEIGHT_COUNT)
    )

    def to_state(self) -> State:
        """The model as plain data."""
        return super().to_state() | {
            "has_word_features": self.word_features is not None,
            "feature_groups": sorted(map(str, self.feature_groups)),
            "parts": self.factors,
            **encode_weight_vector(self.weight_vector),
        }

    @classmethod
    def from_state(cls, state: State, word_features: WordFeatures | None) -> Perceptron:
        """The inverse of `to_state`, with validation."""
        if read_field(state, "has_word_features", bool) != (word_features is not None):
            setting = "with" if state["has_word_features"] else "without"
            raise IncompatibleModelError(
                f"it was trained {setting} word_features, so load it {setting} that setting"
            )
        fields, factors = cls._read_shared_fields(state), read_string_list(state, "parts")
        required = {*label for label in fields["labels"].factors} | {BOUNDARY_FACTOR}
        is_complete = required <= set(factors) or not fields["lexicon"].words
        validate_field(is_complete and len(factors) <= MAX_FACTORS, "parts")
        return cls(
            **fields,
            word_features=word_features,
            feature_groups=read_feature_groups(state),
            factors=tuple(factors),
            weight_vector=decode_weight_vector(state, WEIGHT_COUNT),
        )

    def create_untrained(self, labels: LabelSet) -> Perceptron:
        """A model with the same settings that knows only `labels`."""
        return Perceptron(labels=labels, order=self.order, word_features=self.word_features)

    def fit(self, corpus: EncodedCorpus, seed: int, single_run: bool = False) -> Perceptron:
        """A new model that has also learned `corpus`."""
        return fit_perceptron(self, corpus, seed, single_run)

    def fit_corrections(self, corpus: EncodedCorpus) -> Perceptron:
        """A new model, with the smallest updates that make it tag `corpus` as annotated."""
        return fit_corrections(self, corpus)

    @cached_property
    def weights(self) -> Weights:
        """The weight vector, with the factor ids of each state."""
        factor_to_id = {factor: index for index, factor in enumerate(self.factors)}
        state_factors = [*self.labels.factors, [BOUNDARY_FACTOR]]
        factor_ids = [[factor_to_id[factor] for factor in factors] for factors in state_factors]
        transition_features = compute_transition_features(len(self.factors))
        return create_weights(self.weight_vector, factor_ids, transition_features)

    @cached_property
    def state_labels(self) -> NDArray[np.int64]:
        """The identity."""
        return np.arange(len(self.labels) + 1)

    @cached_property
    def factors_per_label(self) -> float:
        """The mean number of factors in a label."""
        return sum(map(len, self.labels.factors)) / len(self.labels)

    @cached_property
    def narrow_beam_threshold(self) -> float:
        """Scores are sums over factors, so more factors spread them further."""
        return _BEAM_THRESHOLD * (1 + self.factors_per_label) / 2

    @cached_property
    def beam_threshold(self) -> float:
        """How far below the best a candidate or a partial path may score in tagging."""
        if FeatureGroup.WIDE_BEAM not in self.feature_groups:
            return self.narrow_beam_threshold
        has_dictionary = FeatureGroup.LISTED_NOUNS in self.feature_groups
        ratio = _DICTIONARY_BEAM_RATIO if has_dictionary else _WIDE_BEAM_RATIO
        return self.narrow_beam_threshold * ratio

    @cached_property
    def transitions(self) -> Transitions:
        """The scores between states, which are zero at order 0."""
        if self.order:
            return compute_transitions(self.weights)
        scores = np.zeros((len(self.labels) + 1,) * 2, np.float32)
        return build_first_order_transitions(scores, len(self.labels))

    @cached_property
    def pair_groups(self) -> PairGroups:
        """The optional pair templates that the model has."""
        has_distant_words = FeatureGroup.DISTANT_WORDS in self.feature_groups
        return PairGroups(bool(self.classes.words), has_distant_words)

    @cached_property
    def lexical_model(self) -> LexicalModel:
        """What selects candidates, under the lexicon's own counts."""
        return LexiconIndex(self).count_labels(self.lexicon.entries.counts)

    @cached_property
    def _listed_nouns(self) -> ListedNouns:
        words = list_function_words(self.lexicon, self.labels)
        keys = self.extract_attributes(WordTypes.from_words(words))[0][:, columns.LOWER]
        return ListedNouns(self.dictionary, self.labels, keys)

    def _get_constraints(
        self, word_types: WordTypes, lex_attrs: LexicalAttributes
    ) -> LabelConstraints:
        if FeatureGroup.LISTED_NOUNS not in self.feature_groups:
            return word_types.constraints
        return self._listed_nouns.add_constraints(lex_attrs, word_types.constraints)

    def extract_custom_features(self, word: str) -> list[str]:
        """The distinct strings that `word_features` gives for a word."""
        features = self.word_features(word) if word and self.word_features else ()
        names = [] if isinstance(features, str) or features is None else list(features)
        if isinstance(features, str) or not all(isinstance(name, str) for name in names):
            raise UserError(f"word_features must return a list of strings, not {features!r}.")
        if len(names) > MAX_CUSTOM_FEATURES:
            raise UserError(
                f"word_features gave {len(names):,} features for {word[:40]!r}, "
                f"and the limit is {MAX_CUSTOM_FEATURES}."
            )
        return sorted(set(names))

    def extract_all_attributes(self, word_types: WordTypes) -> tuple[LexicalAttributes, WordFlags]:
        """`extract_attributes`, with further columns for custom features."""
        lex_attrs, flags = self.extract_attributes(word_types)
        if self.word_features:
            features = list(map(self.extract_custom_features, word_types.words))
            hashes = np.zeros((len(features), max(map(len, features))), np.uint64)
            for row, names in zip(hashes, features, strict=True):
                row[: len(names)] = [zlib.crc32(name.encode()) + 1 for name in names]
            lex_attrs = np.hstack([lex_attrs, hashes])
        return lex_attrs, flags

    def encode_word_types(
        self, word_types: WordTypes, min_probability_ratio: float | None = None
    ) -> EncodedWordTypes:
        """Candidates scored by the center features, and the sums for neighboring words."""
        lex_attrs, flags = self.extract_all_attributes(word_types)
        candidates = self.lexical_model.select_candidates(
            lex_attrs, self._get_constraints(word_types, lex_attrs), min_probability_ratio
        )
        context = score_word_types(self.weights, lex_attrs, candidates, self.pair_groups)
        return EncodedWordTypes(flags, candidates, context)

    def bind_lattice_builder(
        self,
        sequence: EncodedSequence,
        position_count: PositionCount,
        lattice: Lattice,
        beam_threshold: float,
    ) -> Callable[[], object]:
        """It adds the neighbor and pair features to each position's candidates."""
        type_ids, (_, candidates, model_arrays) = sequence
        return bind_lattice_scorer(
            self.weights,
            type_ids,
            position_count,
            candidates,
            ContextArrays(*model_arrays),
            self.pair_groups,
            beam_threshold,
            lattice,
        )

    def get_factor_ids(self, state: int) -> NDArray[np.uint32]:
        """The factors of a state."""
        offsets = self.weights.factor_offsets
        return self.weights.factor_ids[offsets[state] : offsets[state + 1]]

    def compute_score_contributions(self, window: WordTypes, state: int) -> dict[str, float]:
        """The lexical model's score, and the weight of each feature."""
        lex_attrs, _ = self.extract_all_attributes(window)
        constraints = self._get_constraints(window, lex_attrs)
        priors = self.lexical_model.select_candidates(lex_attrs.copy(), constraints, 0.0)
        self.lexical_model.select_candidates(lex_attrs, constraints)
        factors = self.get_factor_ids(state)
        vectorized_factors = factors[factors < self.weights.vectorized_factor_count]
        terms = {"lexical model": priors.get_score(len(window.words) // 2, state)}
        for name, feature_index, is_full in iter_named_features(self, window.words, lex_attrs):
            weights = self.weight_vector[
                feature_index + (factors if is_full else vectorized_factors)
            ]
            terms[name] = terms.get(name, 0.0) + float(weights.sum())
        return terms
