"""Words as flat arrays of characters, for kernels."""

import re
import sys
import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, u64

_UNCLASSIFIED, SYMBOL, DIGIT, SPACE, SENTENCE_FINAL, LETTER, LOWER_CASE_LETTER = range(7)
_SENTENCE_FINAL_CHARACTERS = ".!?。！？؟۔।॥։።"
_JOINERS = "\u200c\u200d"
_DIGIT_PATTERN = re.compile(r"\d")
HASH_BASE = u64(0x100000001B3F00D5)

# Indexed by `normalizes` and code point, and filled as characters are met.
_CLASSES = tuple(np.zeros((2, sys.maxunicode + 1), np.uint8))


class Characters(NamedTuple):
    """Word i is at `offsets[i] : offsets[i + 1] - 1` in each of the other arrays."""

    offsets: NDArray[np.int64]
    codes: NDArray[np.uint32]
    lower_codes: NDArray[np.uint32]
    folded_codes: NDArray[np.uint32]  # Lower case, with all digits as 0.
    classes: NDArray[np.uint8]


def encode_characters(words: Sequence[str], normalizes: bool) -> Characters:
    """normalizes: count combining marks as letters, and fold the dotless i into i."""
    text = " ".join(words)
    # The dotted capital I is the only character whose lower case is longer than itself.
    lower = text.replace("İ", "i").lower()
    # Capital I is the upper case of both i and the dotless i.
    folded = _DIGIT_PATTERN.sub("0", lower.replace("ı", "i") if normalizes else lower)
    data = (text + lower + folded).encode("utf-32-le", "surrogatepass")
    codes = np.ndarray((3, len(text)), np.uint32, data)
    class_table = _CLASSES[normalizes]
    classes = class_table.take(codes[0])
    if np.count_nonzero(classes) < len(text):
        for code in set(codes[0, classes == _UNCLASSIFIED].tolist()):
            class_table[code] = _classify_character(chr(code), normalizes)
        classes = class_table.take(codes[0])
    offsets = accumulate([len(word) + 1 for word in words], initial=0)
    return Characters(
        np.fromiter(offsets, np.int64, len(words) + 1), codes[0], codes[1], codes[2], classes
    )


def _classify_character(character: str, normalizes: bool) -> int:
    is_mark = unicodedata.category(character).startswith("M") or character in _JOINERS
    if character.isalpha() or (normalizes and is_mark):
        return LOWER_CASE_LETTER if character.islower() else LETTER
    if character.isdecimal():
        return DIGIT
    if character.isspace():
        return SPACE
    return SENTENCE_FINAL if character in _SENTENCE_FINAL_CHARACTERS else SYMBOL


@compile_inline
def extend_hash(value: int, code: int) -> int:
    """The polynomial hash of a string, from that of all but its last character. "" hashes to 0."""
    return value * HASH_BASE + u64(code + 1)
