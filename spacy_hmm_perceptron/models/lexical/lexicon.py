"""How often each training word had each label."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import merge_key_counts
from ...serialization import State, decode_integers, encode_array, read_string_list, validate_field
from ..data.labels import MAX_LABELS
from ..data.sequences import NO_LABEL, EncodedCorpus

MAX_COUNT = 1 << 31


class WordLabelCounts(NamedTuple):
    """The entries of a lexicon, sorted by label and then by word."""

    words: NDArray[np.int64]
    labels: NDArray[np.int64]
    counts: NDArray[np.int64]


class Lexicon:
    """Immutable."""

    def __init__(self, words: Sequence[str] = (), entries: WordLabelCounts | None = None) -> None:
        self.words = list(words)
        self.entries = entries or WordLabelCounts(*np.zeros((3, 0), np.int64))

    def to_state(self) -> State:
        """The lexicon's fields in a model file."""
        return {
            "words": self.words,
            "entry_words": encode_array(self.entries.words, "<u4"),
            "entry_labels": encode_array(self.entries.labels, "<u2"),
            "entry_counts": encode_array(self.entries.counts, "<u4"),
        }

    @classmethod
    def from_state(cls, state: State, label_count: int) -> Lexicon:
        """The inverse of `to_state`, with validation."""
        words = read_string_list(state, "words")
        entries = WordLabelCounts(
            decode_integers(state, "entry_words", "<u4", 0, len(words)),
            decode_integers(state, "entry_labels", "<u2", 0, label_count),
            decode_integers(state, "entry_counts", "<u4", 1, MAX_COUNT),
        )
        validate_field(len(set(map(len, entries))) == 1, "entry_counts")
        keys = _get_entry_keys(entries.words, entries.labels, len(words))
        validate_field((np.diff(keys) > 0).all(), "entry_words")
        has_entry = np.bincount(entries.words, minlength=len(words))
        validate_field(all(words) and has_entry.all(), "words")
        return cls(words, entries)

    @cached_property
    def _word_to_id(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def word_counts(self) -> NDArray[np.float64]:
        """Each word's count, and a final zero for the id -1."""
        return np.bincount(self.entries.words, self.entries.counts, len(self.words) + 1)

    @cached_property
    def token_count(self) -> int:
        """The number of annotated training words."""
        return int(self.entries.counts.sum())

    def get_word_ids(self, words: Sequence[str]) -> NDArray[np.int64]:
        """Each word's index into `words`, or -1."""
        return np.fromiter(map(self._word_to_id.get, words, repeat(-1)), np.int64, len(words))

    def get_word_counts(self, words: Sequence[str]) -> NDArray[np.float64]:
        """How often each word occurred."""
        return self.word_counts[self.get_word_ids(words)]

    def is_usually_lower_case(self, word: str) -> bool:
        """Whether the lower case of `word` occurred more often than `word`."""
        lower_id, counts = self._word_to_id.get(word.lower(), -1), self.word_counts
        return lower_id >= 0 and counts[lower_id] > counts[self._word_to_id.get(word, -1)]

    def count_distinct_labels(self, words: Sequence[str]) -> NDArray[np.int64]:
        """How many different labels each word had."""
        counts = np.bincount(self.entries.words, minlength=len(self.words) + 1)
        return counts[self.get_word_ids(words)]

    def find_top_labels(self, entry_counts: NDArray[np.int64]) -> NDArray[np.int64]:
        """Each word's most frequent label under `entry_counts`, or -1 if all its counts are 0."""
        maxima = np.zeros(len(self.words), np.int64)
        np.maximum.at(maxima, self.entries.words, entry_counts * MAX_LABELS + self.entries.labels)
        return np.where(maxima < MAX_LABELS, -1, maxima % MAX_LABELS)

    def with_corpus(self, corpus: EncodedCorpus) -> Lexicon:
        """This lexicon plus the annotated words of `corpus`. Known words keep their ids."""
        has_label = corpus.labels != NO_LABEL
        type_ids = corpus.type_ids[has_label]
        is_new = np.bincount(type_ids, minlength=len(corpus.words)) > 0
        is_new &= self.get_word_ids(corpus.words) < 0
        # In their order of appearance, the saved words would reproduce the first sentences.
        words = self.words + sorted(corpus.words[i] for i in np.flatnonzero(is_new).tolist())
        word_ids = Lexicon(words).get_word_ids(corpus.words)[type_ids]
        keys, counts = merge_key_counts(
            _get_entry_keys(self.entries.words, self.entries.labels, len(words)),
            self.entries.counts,
            _get_entry_keys(word_ids, corpus.labels[has_label], len(words)),
        )
        return Lexicon(words, WordLabelCounts(keys % len(words), keys // len(words), counts))

    def subtract_occurrences(self, word_ids: np.ndarray, labels: np.ndarray) -> NDArray[np.int64]:
        """The entries' counts, less one for each of these occurrences that has a label."""
        keys = _get_entry_keys(self.entries.words, self.entries.labels, len(self.words))
        occurrences = _get_entry_keys(word_ids, labels, len(self.words))[labels != NO_LABEL]
        indices = np.searchsorted(keys, np.sort(occurrences))
        return self.entries.counts - np.bincount(indices, minlength=len(keys))


def _get_entry_keys(word_ids: np.ndarray, labels: np.ndarray, word_count: int) -> NDArray[np.int64]:
    return labels.astype(np.int64) * word_count + word_ids
