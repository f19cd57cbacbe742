"""Text as the taggers see it: one sequence of word types, with a boundary between sentences.

A *position* is an index into that sequence. Whitespace tokens have none.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel
from .token_array import SENT_START_COLUMN, TokenArray

BOUNDARY = 0  # The word type, "", that stands before and after each sentence.
NO_LABEL = -1
MAX_CONTEXT_DISTANCE = 10  # No feature of a position reads a word that is further away.

type TypeIds = NDArray[np.uint32]  # The word type at each position.
type WordFlags = NDArray[np.uint16]  # These bits, for each word type:
IS_SPACE = 1
IS_SENTENCE_FINAL = 2  # Made of full stops, question marks and the like.
STARTS_WITH_LETTER = 4
# A model that does not normalize its words sets none of the rest.
IS_PERIOD = 8
IS_LOWER_CASE = 16  # The first letter is.
IS_TITLE_CASE = 32  # The first letter is a capital, and not all others are.
IS_UPPER_CASE = 64  # A single capital is both title case and upper case.
IS_LONG = 128  # Longer than the function words that a headline leaves in lower case.
IS_USUALLY_LOWER_CASE = 256  # Capitalized here, but not in most of its training occurrences.
IS_TITLE = 512  # Such as `Mr.`. Only a model with default tags for names sets these two.
IS_POSSIBLE_NAME = 1024
HAS_CASE = IS_LOWER_CASE | IS_TITLE_CASE | IS_UPPER_CASE


class EncodedCorpus(NamedTuple):
    """Training text. The arrays are by position, and begin and end on a boundary."""

    words: Sequence[str]  # Normalized and distinct.
    type_ids: TypeIds  # Indices into `words`.
    labels: NDArray[np.int64]  # NO_LABEL at boundaries and where the annotation is missing.

    def count_labels(self) -> int:
        """The number of annotated words."""
        return int(np.count_nonzero(self.labels != NO_LABEL))

    def get_boundaries(self) -> NDArray[np.int64]:
        """The positions of the boundaries."""
        return np.flatnonzero(self.type_ids == BOUNDARY)

    def select_chunks(self, offsets: NDArray[np.int64], mask: NDArray[np.bool_]) -> EncodedCorpus:
        """The text between those consecutive boundary `offsets` for which `mask` is true."""
        is_selected = np.append(np.repeat(mask, np.diff(offsets)), True)
        return EncodedCorpus(self.words, self.type_ids[is_selected], self.labels[is_selected])

    def select_sentences_at(self, positions: NDArray[np.int64]) -> EncodedCorpus:
        """The sentences that contain any of the word `positions`."""
        boundaries = self.get_boundaries()
        counts = np.bincount(boundaries.searchsorted(positions) - 1, minlength=len(boundaries) - 1)
        return self.select_chunks(boundaries, counts > 0)

    def compute_split_offsets(self, chunk_count: int) -> NDArray[np.int64]:
        """The boundaries that divide the text into at most `chunk_count` of similar length."""
        boundaries = self.get_boundaries()
        targets = np.linspace(0, len(self.type_ids) - 1, chunk_count + 1).astype(np.int64)
        return np.unique(boundaries[np.searchsorted(boundaries, targets)])


def build_sequence(
    tokens: TokenArray, token_type_ids: NDArray[np.int64], flags: WordFlags
) -> tuple[TypeIds, NDArray[np.int64]]:
    """Insert boundaries between sentences, and leave out whitespace.

    Where SENT_START is unknown, a word that starts with a letter begins a sentence after final
    punctuation. A lower-case word after a period, as in "approx. ten", does so only if the
    sentence before it also began in lower case.

    RETURNS: The word type at each position, and each token's position, or 0 for whitespace.
    """
    type_ids = np.empty(2 * len(tokens) + 1, np.uint32)
    positions = np.empty(len(tokens), np.int64)
    return type_ids[: _fill_sequence(tokens, token_type_ids, flags, type_ids, positions)], positions


@compile_inline
def fill_sequence(
    tokens: TokenArray,
    token_type_ids: NDArray[np.int64],
    flags: WordFlags,
    type_ids: TypeIds,
    positions: NDArray[np.int64],
) -> int:
    """The work of `build_sequence`. Returns the number of positions."""
    type_ids[0] = BOUNDARY
    position_count = first_position = 1
    previous_flags = 0
    for token in range(len(tokens)):
        word_flags, sent_start = flags[token_type_ids[token]], tokens[token, SENT_START_COLUMN]
        is_start = sent_start == 1
        if previous_flags & IS_SENTENCE_FINAL and not sent_start:
            is_start = word_flags & STARTS_WITH_LETTER != 0
            if previous_flags & IS_PERIOD and word_flags & IS_LOWER_CASE:
                is_start = flags[type_ids[first_position]] & IS_LOWER_CASE != 0
        if is_start and type_ids[position_count - 1] != BOUNDARY:
            type_ids[position_count] = BOUNDARY
            position_count = first_position = position_count + 1
            previous_flags = 0
        if word_flags & IS_SPACE:
            positions[token] = 0
            continue
        type_ids[position_count] = token_type_ids[token]
        positions[token] = position_count
        position_count += 1
        previous_flags = word_flags
    if type_ids[position_count - 1] != BOUNDARY:
        type_ids[position_count] = BOUNDARY
        position_count += 1
    return position_count


@compile_kernel
def _fill_sequence(
    tokens: TokenArray,
    token_type_ids: NDArray[np.int64],
    flags: WordFlags,
    type_ids: TypeIds,
    positions: NDArray[np.int64],
) -> int:
    return fill_sequence(tokens, token_type_ids, flags, type_ids, positions)
