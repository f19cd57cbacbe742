"""Word types with their labels, as strings and as arrays for kernels."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..text.code_points import CodePoints, encode_code_points, fold_case, hash_strings
from ..text.normalization import normalize_words

# A word's pos, tag and morph. The empty string is a missing value.
type TagValues = tuple[str, ...]

# The columns of a label's hashes. Zero is a missing value.
POS, TAG, MORPH, FIRST_MORPH_FEATURE = range(4)
LABEL_WIDTH = FIRST_MORPH_FEATURE + 12


class LabeledWords(NamedTuple):
    """Word i is `forms[i]`, with the label `labels[label_ids[i]]`."""

    forms: Sequence[str]
    label_ids: NDArray[np.int64]
    labels: Sequence[TagValues]


class WordArrays(NamedTuple):
    """What kernels see of `LabeledWords`."""

    folded: CodePoints  # Normalized, in lower case.
    # (word_count, 3): the hashes of the folded form, the normalized form and the form as written.
    form_hashes: NDArray[np.uint64]
    label_ids: NDArray[np.int64]
    label_hashes: NDArray[np.uint64]  # (label_count, LABEL_WIDTH)


class EncodedWords(NamedTuple):
    """`WordArrays`, with the strings that they were made from."""

    arrays: WordArrays
    normalized: Sequence[str]
    folded: Sequence[str]

    def has_capitals(self, index: int) -> bool:
        """Whether folding changed the word at `index`."""
        return self.normalized[index] != self.folded[index]


def encode_words(words: LabeledWords, has_dotless_i: bool) -> EncodedWords:
    """Normalize and hash forms and labels."""
    normalized, count = normalize_words(words.forms), len(words.forms)
    folded = fold_case(normalized, has_dotless_i)
    codes, offsets = spellings = encode_code_points([*folded, *normalized, *words.forms])
    folded_codes = CodePoints(codes[: offsets[count]].copy(), offsets[: count + 1].copy())
    form_hashes = hash_strings(spellings).reshape(3, count).T.copy()
    arrays = WordArrays(folded_codes, form_hashes, words.label_ids, hash_labels(words.labels))
    return EncodedWords(arrays, normalized, folded)


def fold_words(words: Sequence[str], has_dotless_i: bool) -> list[str]:
    """Each word normalized, in lower case."""
    return fold_case(normalize_words(words), has_dotless_i)


def hash_labels(labels: Sequence[TagValues]) -> NDArray[np.uint64]:
    """The hashes of `labels`, with shape (label_count, LABEL_WIDTH)."""
    data = bytearray().join(map(_hash_label, labels))
    return np.ndarray((len(labels), LABEL_WIDTH), np.uint64, data)


@lru_cache(maxsize=8192)
def _hash_label(label: TagValues) -> bytes:
    values = [*label, *label[MORPH].split("|")][:LABEL_WIDTH]
    hashes = np.zeros(LABEL_WIDTH, np.uint64)
    hashes[: len(values)] = [
        zlib.crc32(value.encode(), min(column, FIRST_MORPH_FEATURE)) if value else 0
        for column, value in enumerate(values)
    ]
    return hashes.tobytes()
