"""The tokenizer's immutable model, and its saved form."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, build_lookup_table
from ...serialization import (
    State,
    decode_array,
    decode_integers,
    encode_array,
    read_field,
    validate_field,
)
from ..decoding.viterbi import Transitions
from ..learning.weights import (
    WeightVector,
    compute_transitions,
    decode_weight_vector,
    encode_weight_vector,
)
from .feature_groups import ALL_GROUPS
from .multiword.ranking import RULE_COUNT_BITS, RuleIndex
from .multiword.rules import MAX_WORD_COUNT, NO_RULE, Rule
from .unicode.characters import CATEGORY_COUNT, CHARACTERS, CharacterTable
from .unicode.graphemes import split_graphemes
from .weight_layout import MAX_RULE_COUNT, WEIGHT_COUNT, create_unit_weights

JOINABLE_SHAPE = CATEGORY_COUNT, CATEGORY_COUNT
CANDIDATE_SHAPE = 2, CATEGORY_COUNT, CATEGORY_COUNT
_MAX_UNSPACED_SCRIPTS = 256


class ModelArrays(NamedTuple):
    """What kernels see of a `SegmentationModel`."""

    characters: CharacterTable
    unspaced_scripts: NDArray[np.uint32]
    joinable_categories: NDArray[np.bool_]
    candidate_starts: NDArray[np.bool_]
    lexicon: HashTable
    rule_index: RuleIndex
    weights: WeightVector
    transitions: Transitions
    feature_groups: int


@dataclass(frozen=True, eq=False)
class SegmentationModel:
    """All that the tokenizer learns."""

    unspaced_scripts: NDArray[np.uint32]  # In these, each letter is a unit.
    joinable_categories: NDArray[np.bool_]  # The pairs that a space inside a token may separate.
    candidate_starts: NDArray[np.bool_]  # As `find_next_position` takes it.
    word_keys: NDArray[np.uint64]  # The lexicon.
    word_entries: NDArray[np.int64]
    rules: list[Rule]
    trigger_keys: NDArray[np.uint64]  # Sorted. Each makes its item of `trigger_rules` a candidate.
    trigger_rules: NDArray[np.int64]
    weights: WeightVector
    feature_groups: int  # The bits of `feature_groups.py`.

    @cached_property
    def arrays(self) -> ModelArrays:
        """The model for kernels."""
        return ModelArrays(
            CHARACTERS,
            self.unspaced_scripts,
            self.joinable_categories,
            self.candidate_starts,
            build_lookup_table(self.word_keys, self.word_entries),
            self._build_rule_index(),
            self.weights,
            compute_transitions(create_unit_weights(self.weights)),
            self.feature_groups,
        )

    def _build_rule_index(self) -> RuleIndex:
        keys, starts, counts = np.unique(self.trigger_keys, return_index=True, return_counts=True)
        entries = starts << RULE_COUNT_BITS | np.minimum(counts, (1 << RULE_COUNT_BITS) - 1)
        lengths = [
            (len(split_graphemes(rule.prefix)), len(split_graphemes(rule.suffix)))
            for rule in self.rules
        ]
        patterns = np.array(sorted(set(lengths) - {(0, 0)}), np.int64).reshape(-1, 2)
        triggers = build_lookup_table(keys, entries)
        return RuleIndex(triggers, self.trigger_rules, np.array(lengths, np.int64), patterns)

    def to_state(self) -> State:
        """The fields of the model file."""
        return {
            "unspaced_scripts": encode_array(self.unspaced_scripts, "<u4"),
            "joinable_categories": encode_array(self.joinable_categories, "u1"),
            "plausible_starts": encode_array(self.candidate_starts, "u1"),
            "word_keys": encode_array(self.word_keys, "<u8"),
            "word_entries": encode_array(self.word_entries, "<u4"),
            "rules": [rule._asdict() for rule in self.rules[1:]],
            "trigger_keys": encode_array(self.trigger_keys, "<u8"),
            "trigger_rules": encode_array(self.trigger_rules, "<u4"),
            "feature_groups": self.feature_groups,
            **encode_weight_vector(self.weights),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """The inverse of `to_state`. Raises CorruptModelError for any invalid field."""
        rules = [NO_RULE, *map(_decode_rule, read_field(state, "rules", list))]
        validate_field(len(rules) <= MAX_RULE_COUNT, "rules")
        model = cls(
            decode_array(state, "unspaced_scripts", "<u4").astype(np.uint32),
            _decode_mask(state, "joinable_categories", JOINABLE_SHAPE),
            _decode_mask(state, "plausible_starts", CANDIDATE_SHAPE),
            decode_array(state, "word_keys", "<u8").astype(np.uint64),
            decode_array(state, "word_entries", "<u4").astype(np.int64),
            rules,
            decode_array(state, "trigger_keys", "<u8").astype(np.uint64),
            decode_integers(state, "trigger_rules", "<u4", 1, len(rules)),
            decode_weight_vector(state, WEIGHT_COUNT),
            read_field({"feature_groups": 0} | state, "feature_groups", int),
        )
        validate_field(0 <= model.feature_groups <= ALL_GROUPS, "feature_groups")
        validate_field(len(model.unspaced_scripts) <= _MAX_UNSPACED_SCRIPTS, "unspaced_scripts")
        validate_field(len(model.word_keys) == len(model.word_entries), "word_entries")
        validate_field(len(model.trigger_keys) == len(model.trigger_rules), "trigger_rules")
        validate_field((model.trigger_keys[1:] >= model.trigger_keys[:-1]).all(), "trigger_keys")
        return model


def _decode_mask(state: State, key: str, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    mask = decode_array(state, key, "u1") != 0
    validate_field(len(mask) == np.prod(shape), key)
    return mask.reshape(shape)


def _decode_rule(fields: State) -> Rule:
    validate_field(isinstance(fields, dict), "rules")
    types = str, str, list, int, bool, bool, int
    rule = Rule(*(read_field(fields, *pair) for pair in zip(Rule._fields, types, strict=True)))
    words, stem_index = rule.words, rule.stem_index
    validate_field(1 < len(words) <= MAX_WORD_COUNT and set(map(type, words)) == {str}, "words")
    validate_field(all(word for index, word in enumerate(words) if index != stem_index), "words")
    validate_field(-1 + rule.is_concatenation <= stem_index < len(words), "stem_index")
    validate_field(0 <= rule.main_index < len(words), "main_index")
    if rule.is_concatenation:
        validate_field(not words[stem_index], "words")
        graphemes = [split_graphemes(word) for word in words]
        validate_field(
            split_graphemes(rule.prefix) == [*g for g in graphemes[:stem_index]], "prefix"
        )
        validate_field(
            split_graphemes(rule.suffix) == [*g for g in graphemes[stem_index:]], "suffix"
        )
    return rule._replace(words=tuple(words))
