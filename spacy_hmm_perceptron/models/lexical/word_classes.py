"""Word classes induced from raw text, as lexical attributes."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from ...serialization import (
    State,
    decode_integers,
    encode_array,
    read_field,
    read_string_list,
    validate_field,
)
from ..text.normalization import normalize_words
from . import columns
from .columns import LexicalAttributes

# One case of a word dominates another if its frequency rank is this many times higher.
_DOMINANT_RANK_RATIO = 4


class WordClasses:
    """Immutable."""

    def __init__(self, words: Sequence[str] = (), classes: np.ndarray | None = None) -> None:
        """classes: int32, with a row for each word, most frequent first, and a column a level."""
        self.words = list(words)
        self.classes = np.zeros((0, 1), np.int32) if classes is None else classes
        self._ranks = dict(zip(self.words, range(len(self.words)), strict=True))
        levels = np.minimum(np.arange(columns.CLASS_LEVEL_COUNT), self.classes.shape[1] - 1)
        no_class = np.zeros((1, columns.CLASS_LEVEL_COUNT), np.int64)
        self._attributes = np.vstack([self.classes[:, levels].astype(np.int64) + 1, no_class])

    @classmethod
    def from_spellings(cls, words: Sequence[str], classes: np.ndarray) -> WordClasses:
        """Normalize `words`. Of the variants of a word, the most frequent gives its classes."""
        rows: dict[str, int] = {}
        for row, word in enumerate(normalize_words(words)):
            rows.setdefault(word, row)
        return cls(list(rows), classes[list(rows.values())])

    def to_state(self) -> State:
        """The classes' fields in a model file."""
        return {
            "class_words": self.words,
            "class_levels": self.classes.shape[1],
            "classes": encode_array(self.classes, "<u4"),
        }

    @classmethod
    def from_state(cls, state: State) -> WordClasses:
        """The inverse of `to_state`, with validation."""
        words = read_string_list(state, "class_words")
        level_count = read_field(state, "class_levels", int)
        validate_field(1 <= level_count <= columns.CLASS_LEVEL_COUNT, "class_levels")
        classes = decode_integers(state, "classes", "<u4", 0, 1 << 31).astype(np.int32)
        validate_field(len(classes) == len(words) * level_count, "classes")
        return cls(words, classes.reshape(-1, level_count))

    def keep_most_frequent(self, fraction: float) -> WordClasses:
        """The classes of this `fraction` of the words."""
        word_count = round(fraction * len(self.words))
        return WordClasses(self.words[:word_count], self.classes[:word_count])

    def _get_ranks(self, words: Sequence[str]) -> NDArray[np.int64]:
        """Each word's row, or the one after the last."""
        ranks = map(self._ranks.get, words, repeat(len(self.words)))
        return np.fromiter(ranks, np.int64, len(words))

    def set_attributes(self, words: Sequence[str], lex_attrs: LexicalAttributes) -> None:
        """Fill the class columns of `lex_attrs`, whose orthographic columns must be filled."""
        if not self.words:
            return
        orthographic_class = lex_attrs[:, columns.ORTHOGRAPHIC_CLASS].astype(np.int64)
        is_caseless = orthographic_class == columns.CASELESS
        words = list(words)
        for index in np.flatnonzero(is_caseless).tolist():
            words[index] = words[index].lower()
        other_cases = [word.capitalize() if word.islower() else word.lower() for word in words]
        rank, other_rank = self._get_ranks(words), self._get_ranks(other_cases)
        has_class, has_other = rank < len(self.words), other_rank < len(self.words)
        other_case_dominates = has_other & (~has_class | (other_rank * _DOMINANT_RANK_RATIO < rank))
        is_other_higher = other_rank < rank
        # A capitalized word that is far more frequent in lower case is that word.
        uses_other = other_case_dominates & (orthographic_class == columns.CAPITALIZED)
        uses_other |= is_caseless & is_other_higher
        class_columns = slice(columns.CLASS, columns.PAIRED_COLUMN_COUNT)
        lex_attrs[:, class_columns] = self._attributes[np.where(uses_other, other_rank, rank)]
        rank_bucket = has_other * (
            1 + other_case_dominates + is_other_higher + (other_rank < rank * _DOMINANT_RANK_RATIO)
        )
        lex_attrs[:, columns.CASE_RANK] = (rank_bucket * 2 + has_class) * 8 + orthographic_class
        other_class = self._attributes[other_rank, 1] * 2 + is_other_higher
        lex_attrs[:, columns.OTHER_CASE_CLASS] = other_class * 8 + orthographic_class
