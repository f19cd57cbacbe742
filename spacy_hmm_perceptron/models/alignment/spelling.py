"""The similarity in spelling of the two words of each cell, which reveals names and cognates."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, u64
from ..text.code_points import CodePoints, encode_code_points, get_codes
from .bitext import BitextOffsets, Vocabulary, get_pair_slice

_MIN_LENGTH = 4  # Shorter words are similar only if they are identical.
_MAX_LENGTH = 63  # The bits of one integer. Longer words are compared by their beginnings.
_MIN_SIMILARITY = 0.4
_MAX_BONUS = 50.0


def compute_spelling_factors(
    layout: BitextOffsets, source: Vocabulary, target: Vocabulary
) -> NDArray[np.uint8]:
    """For each cell, the factor on its emissions: 1, or more for similar words.

    Similarity is the length of the longest common subsequence over that of the longer word.
    """
    factors = np.ones(layout.cell_offsets[-1], np.uint8)
    source_codes, target_codes = (
        _encode_base_letters(source.types),
        _encode_base_letters(target.types),
    )
    masks = np.zeros(
        max(source_codes.codes.max(initial=0), target_codes.codes.max(initial=0)) + 1, np.uint64
    )
    _fill_factors(
        layout, source_codes, source.type_ids, target_codes, target.type_ids, masks, factors
    )
    return factors


def _encode_base_letters(words: Sequence[str]) -> CodePoints:
    """Without diacritics."""
    return encode_code_points(
        [(word if word.isascii() else _remove_diacritics(word))[:_MAX_LENGTH] for word in words]
    )


def _remove_diacritics(word: str) -> str:
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or word


@compile_inline
def _measure_common_subsequence(masks: NDArray[np.uint64], word: NDArray[np.uint32]) -> int:
    """Bit-parallel (Hyyrö 2004). Bit i of `masks[c]` is set if the other word has c at index i."""
    row = ~u64(0)
    for code in word:
        matches = row & masks[code]
        row = (row + matches) | (row - matches)
    row, length = ~row, 0
    while row:
        row &= row - u64(1)
        length += 1
    return length


@compile_kernel
def _fill_factors(
    layout: BitextOffsets,
    source_types: CodePoints,
    source_ids: NDArray[np.uint32],
    target_types: CodePoints,
    target_ids: NDArray[np.uint32],
    masks: NDArray[np.uint64],
    factors: NDArray[np.uint8],
) -> None:
    cell = 0
    for pair in range(len(layout.cell_offsets) - 1):
        for source_id in get_pair_slice(source_ids, layout.source_offsets, pair):
            word = get_codes(source_types, source_id)
            for index, code in enumerate(word):
                masks[code] |= u64(1) << u64(index)
            for target_id in get_pair_slice(target_ids, layout.target_offsets, pair):
                other = get_codes(target_types, target_id)
                shorter, longer = min(len(word), len(other)), max(len(word), len(other))
                if shorter >= _MIN_LENGTH or shorter == longer > 0:
                    similarity = _measure_common_subsequence(masks, other) / longer
                    if similarity > _MIN_SIMILARITY and (shorter >= _MIN_LENGTH or similarity == 1):
                        excess = (similarity - _MIN_SIMILARITY) / (1 - _MIN_SIMILARITY)
                        factors[cell] = 1.5 + _MAX_BONUS * excess
                cell += 1
            for code in word:
                masks[code] = 0
