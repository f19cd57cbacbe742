"""Strings as arrays of code points, for kernels that compare and hash substrings."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import FNV_OFFSET, FNV_PRIME
from ...kernels.jit import compile_inline, compile_kernel, compile_macro, u64

_MIN_DOTLESS_I_RATE = 0.02  # Per word type.


class CodePoints(NamedTuple):
    """String i is `codes[offsets[i] : offsets[i + 1]]`."""

    codes: NDArray[np.uint32]
    offsets: NDArray[np.int64]


def encode_code_points(strings: Sequence[str]) -> CodePoints:
    """Concatenate the code points of `strings`."""
    offsets = np.fromiter(accumulate(map(len, strings), initial=0), np.int64, len(strings) + 1)
    return CodePoints(np.frombuffer(bytearray("".join(strings), "utf-32-le"), np.uint32), offsets)


def detect_dotless_i(forms: Sequence[str]) -> bool:
    """Whether a corpus's language has both a dotted and a dotless i, as Turkish does."""
    return "".join(forms).count("\u0131") > _MIN_DOTLESS_I_RATE * len(forms)


def fold_case(words: Sequence[str], has_dotless_i: bool = False) -> list[str]:
    """Each word in lower case, with its length unchanged. Only U+0130 would get longer.

    has_dotless_i: the language is one like Turkish, in which I is the capital of U+0131.
    """
    if has_dotless_i:
        words = [word.replace("I", "\u0131") for word in words]
    if "\u0130" in "".join(words):
        words = [word.replace("\u0130", "i") for word in words]
    return list(map(str.lower, words))


@compile_macro
def get_codes(strings: CodePoints, index: int) -> NDArray[np.uint32]:
    """The code points of one string."""
    return strings.codes[strings.offsets[index] : strings.offsets[index + 1]]


@compile_inline
def hash_range(codes: NDArray[np.uint32], start: int, stop: int) -> int:
    """The 64-bit FNV-1a hash of `codes[max(start, 0) : stop]`. Saved weights depend on it."""
    value = FNV_OFFSET
    for index in range(u64(max(start, 0)), u64(min(stop, len(codes)))):
        value = (value ^ u64(codes[index])) * FNV_PRIME
    return value


@compile_inline
def hash_suffix(codes: NDArray[np.uint32], length: int) -> int:
    """The hash of the last `length` code points, or of all if there are fewer."""
    return hash_range(codes, len(codes) - length, len(codes))


@compile_inline
def hash_codes(codes: NDArray[np.uint32]) -> int:
    """The hash of a whole string."""
    return hash_suffix(codes, len(codes))


@compile_kernel
def _hash_strings(strings: CodePoints, hashes: NDArray[np.uint64]) -> None:
    for index in range(len(hashes)):
        hashes[index] = hash_codes(get_codes(strings, index))


def hash_strings(strings: Sequence[str] | CodePoints) -> NDArray[np.uint64]:
    """`hash_codes` of each string."""
    encoded = strings if isinstance(strings, CodePoints) else encode_code_points(strings)
    hashes = np.empty(len(encoded.offsets) - 1, np.uint64)
    _hash_strings(encoded, hashes)
    return hashes
