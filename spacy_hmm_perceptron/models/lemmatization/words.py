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
    has_capitals: NDArray[np.bool_]


def encode_words(words: LabeledWords, has_dotless_i: bool) -> EncodedWords:
    """Normalize and hash forms and labels."""
    normalized = normalize_words(words.forms)
    folded = fold_case(normalized, has_dotless_i)
    folded_codes = encode_code_points(folded)
    form_hashes = np.empty((len(folded), 3), np.uint64)
    form_hashes[:, 0] = hash_strings(folded_codes)
    form_hashes[:, 1:] = hash_strings(normalized)[:, None]
    if normalized is not words.forms:
        form_hashes[:, 2] = hash_strings(words.forms)
    arrays = WordArrays(folded_codes, form_hashes, words.label_ids, hash_labels(words.labels))
    return EncodedWords(arrays, normalized, folded, form_hashes[:, 0] != form_hashes[:, 1])


def fold_words(words: Sequence[str], has_dotless_i: bool) -> list[str]:
    """Each word normalized, in lower case."""
    return fold_case(normalize_words(words), has_dotless_i)


def hash_labels(labels: Sequence[TagValues]) -> NDArray[np.uint64]:
    """The hashes of `labels`, with shape (label_count, LABEL_WIDTH)."""
    hashes = np.frombuffer(bytearray().join(map(_hash_label, labels)), np.uint64)
    return hashes.reshape(-1, LABEL_WIDTH)


@lru_cache(maxsize=8192)
def _hash_label(label: TagValues) -> bytes:
    values = [*label, *label[MORPH].split("|")][:LABEL_WIDTH]
    hashes = np.zeros(LABEL_WIDTH, np.uint64)
    hashes[: len(values)] = [
        zlib.crc32(value.encode(), min(column, FIRST_MORPH_FEATURE)) if value else 0
        for column, value in enumerate(values)
    ]
    return hashes.tobytes()
