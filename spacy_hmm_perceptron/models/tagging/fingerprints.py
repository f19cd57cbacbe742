"""Hashes of the training sentences, which a model keeps in place of the sentences."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import hash_rows
from ...serialization import State, decode_array, encode_array, validate_field
from ..data.token_array import FIRST_ATTR_COLUMN, SENT_START_COLUMN, TokenArray

# Format 1 stored no fingerprints of words alone.
_UNKNOWN_WORDS = 0


class SentenceFingerprints(NamedTuple):
    """Two hashes for each sentence of a token array."""

    starts: NDArray[np.int64]  # The first token of each sentence.
    of_words: list[int]
    of_annotation: list[int]  # Of the words with their values.


def compute_fingerprints(tokens: TokenArray) -> SentenceFingerprints:
    """Hash the sentences of `tokens`, whose first token must start one."""
    starts = np.flatnonzero(tokens[:, SENT_START_COLUMN] == 1)
    rows = tokens.copy()
    sentence_starts = np.repeat(starts, np.diff(starts, append=len(tokens)))
    rows[:, SENT_START_COLUMN] = np.arange(len(tokens)) - sentence_starts
    of_words = np.add.reduceat(hash_rows(rows[:, :FIRST_ATTR_COLUMN]), starts)
    return SentenceFingerprints(
        starts, of_words.tolist(), np.add.reduceat(hash_rows(rows), starts).tolist()
    )


class FingerprintIndex:
    """For each sequence of words that was trained on, its current annotations."""

    def __init__(self, pairs: NDArray[np.uint64] | None = None) -> None:
        """pairs: (sentence_count, 2), the fingerprints of the words and of the annotation."""
        self._initial_pairs = np.zeros((0, 2), np.uint64) if pairs is None else pairs

    @cached_property
    def _annotations(self) -> dict[int, list[int]]:
        annotations: dict[int, list[int]] = {}
        for of_words, of_annotation in self._initial_pairs.tolist():
            annotations.setdefault(of_words, []).append(of_annotation)
        return annotations

    @cached_property
    def _counts_without_words(self) -> Counter[int]:
        return Counter(self._annotations.get(_UNKNOWN_WORDS, ()))

    def to_state(self) -> State:
        """The index's fields in a model file."""
        pairs = [(key, value) for key, values in self._annotations.items() for value in values]
        of_words, of_annotation = np.array(sorted(pairs), np.uint64).reshape(-1, 2).T
        return {
            "word_fingerprints": encode_array(of_words, "<u8"),
            "fingerprints": encode_array(of_annotation, "<u8"),
        }

    @classmethod
    def from_state(cls, state: State, format_version: int) -> FingerprintIndex:
        """The inverse of `to_state`, with validation."""
        of_annotation = decode_array(state, "fingerprints", "<u8")
        of_words = np.full_like(of_annotation, _UNKNOWN_WORDS)
        if format_version > 1:
            of_words = decode_array(state, "word_fingerprints", "<u8")
        validate_field(len(of_words) == len(of_annotation), "word_fingerprints")
        return cls(np.stack([of_words, of_annotation], axis=1))

    def find_sentences(self, fingerprints: SentenceFingerprints) -> NDArray[np.bool_]:
        """Whether each sentence was trained on."""
        pairs = zip(fingerprints.of_words, fingerprints.of_annotation, strict=True)
        return np.array(
            [
                words in self._annotations or full in self._counts_without_words
                for words, full in pairs
            ],
            bool,
        )

    def add_annotations(self, of_words: int, annotations: list[int]) -> tuple[list[bool], bool]:
        """Record all the annotations that one call gives the same words.

        RETURNS: Whether each is new, or more frequent than in any earlier call; and whether they
            revise the earlier annotations, which are then forgotten.
        """
        known = self._annotations.get(of_words)
        if known is None and not self._counts_without_words:
            self._annotations[of_words] = annotations
            return [True] * len(annotations), False
        if known is None:
            counts = self._counts_without_words
            known = [*[value] * counts[value] for value in set(annotations)]
        if known and not set(known).issuperset(annotations):
            self._annotations[of_words] = annotations
            return [True] * len(annotations), True
        remaining, is_new = Counter(known), []
        for annotation in annotations:
            is_new.append(remaining[annotation] <= 0)
            remaining[annotation] -= 1
        new = [value for value, flag in zip(annotations, is_new, strict=True) if flag]
        if new:
            self._annotations[of_words] = known + new
        return is_new, False
