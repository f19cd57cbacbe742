"""The words of the training data, by key, with what jackknifing needs.

A feature that says "this is a known word" is always true of the training data. So each word
records the folds that it occurs in, and a training token sees only the other folds' words.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import HashTable, find_key
from ....kernels.jit import compile_inline, i64, u64

FOLD_COUNT = 10
ALL_FOLDS = (1 << FOLD_COUNT) - 1
# An entry has a bit for each fold, then this bit, then the id of the word's most frequent tag.
ABBREVIATION_BIT = 1 << FOLD_COUNT
TAG_SHIFT, TAG_MASK = FOLD_COUNT + 1, 0xFFFF
TITLE_BIT = (TAG_MASK + 1) << TAG_SHIFT  # For an abbreviation that precedes a name.
VERB_BIT = TITLE_BIT << 1
MAX_FREQUENCY = 3
# The first and last syllable or character of a word have entries too, at their keys plus these.
FIRST_PART_OFFSET, LAST_PART_OFFSET = u64(1), u64(2)


class WordInfo(NamedTuple):
    """What the visible folds say about a key."""

    frequency: int  # 0 if unknown, then 1 to MAX_FREQUENCY.
    tag: int  # 0 if unknown.
    is_abbreviation: bool  # If a period follows.
    is_title: bool
    is_verb: bool


def get_folds(byte_offsets: NDArray[np.int64], byte_count: int) -> NDArray[np.int64]:
    """The fold of each offset. Folds are equal parts of a text, so an even sample shares them."""
    return byte_offsets * FOLD_COUNT // byte_count


@compile_inline
def get_visible_folds(byte_offset: int, byte_count: int) -> int:
    """The bits of all folds but that of `byte_offset`."""
    return ALL_FOLDS & ~(1 << byte_offset * FOLD_COUNT // byte_count)


@compile_inline
def look_up_word(lexicon: HashTable, key: int, visible_folds: int) -> WordInfo:
    """Look up a key in the folds whose bits are set in `visible_folds`."""
    entry = max(find_key(lexicon, key), 0)
    folds, frequency = entry & visible_folds, 0
    for _ in range(MAX_FREQUENCY):
        frequency += i64(folds > 0)
        folds &= folds - 1
    tag = entry >> TAG_SHIFT & TAG_MASK if frequency else 0
    is_verb = frequency > 0 and entry & VERB_BIT > 0
    return WordInfo(frequency, tag, entry & ABBREVIATION_BIT > 0, entry & TITLE_BIT > 0, is_verb)
