"""Pre-tokenized text: one sentence a line, with spaces or tabs between its words."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...data.batch import Batch
from ...data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS
from ...data.string_ids import Indices, Slices
from ...errors import ENCODING_MESSAGE, ReadStatistics
from ...files.streams import InputFile, TextBlock, is_valid_text
from ..base import Format, ReadScope
lazy from ....kernels.string_table import StringTable

# By code point. The last element stands for all higher ones, none of which is whitespace.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])
# A no-break space separates words like any other, except where it groups a number's digits.
_DIGIT_SEPARATOR = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d)")
# In tokenized text hardly any word ends in a comma; in raw English a tenth of them do.
_UNTOKENIZED_FRACTION = 0.02


class TokensChunk(NamedTuple):
    """offset: the number of characters before the block."""

    block: TextBlock
    offset: int

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> Batch:
        """The words of the valid lines."""
        block, text, messages = self.block, self.block.text, {}
        if not is_valid_text(text):
            lines = text.split("\n")
            messages = {
                i: ENCODING_MESSAGE for i, line in enumerate(lines) if not is_valid_text(line)
            }
            text = "\n".join(
                " " * len(line) if i in messages else line for i, line in enumerate(lines)
            )
        bounds, line_indices = find_token_bounds(text)
        if (is_long := np.bincount(line_indices) > MAX_SENTENCE_WORDS).any():
            messages |= dict.fromkeys(np.flatnonzero(is_long).tolist(), LONG_SENTENCE_MESSAGE)
            is_selected = ~is_long[line_indices]
            bounds, line_indices = bounds[:, is_selected], line_indices[is_selected]
        for index, message in sorted(messages.items()):
            statistics.handle_invalid_sentence(block.make_error(index, message))

        data, byte_bounds = text.encode(), bounds
        if len(data) > len(text):
            byte_bounds = np.flatnonzero(np.frombuffer(data, np.uint8) & 0xC0 != 0x80)[bounds]
        orth = Slices(data, *byte_bounds).intern(strings)
        batch = Batch(strings, {"orth": orth, "sent_start": np.diff(line_indices, prepend=-1)})
        batch.offsets = bounds + self.offset
        batch.lines = line_indices[batch.sentence_offsets[:-1]] + block.line
        return batch


def find_token_bounds(text: str) -> tuple[Indices, Indices]:
    """Split whole lines into words. A line with tabs between words is split only at those.

    RETURNS: The character offsets of the words, of shape (2, words), and their line indices.
    """
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    is_space = _IS_SPACE.take(codes, mode="clip")
    if "\u00a0" in text or "\u202f" in text:
        is_space[[match.start() for match in _DIGIT_SEPARATOR.finditer(text)]] = False
    starts, stops = np.flatnonzero(np.diff(is_space, prepend=True)).reshape(-1, 2).T.copy()

    def count_preceding(character: str) -> Indices:
        following_words = starts.searchsorted(np.flatnonzero(codes == ord(character)))
        return np.bincount(following_words, minlength=len(starts))[: len(starts)]

    line_indices = count_preceding("\n").cumsum()
    if "\t" in text:
        starts_line = np.diff(line_indices, prepend=-1) > 0
        follows_tab = (count_preceding("\t") > 0) & ~starts_line
        is_start = starts_line | follows_tab | ~np.isin(line_indices, line_indices[follows_tab])
        starts, stops = starts[is_start], stops[np.roll(is_start, -1)]
        line_indices = line_indices[is_start]
    return np.stack([starts, stops]), line_indices


def split_tokens(block: TextBlock) -> list[list[str]]:
    """The words of each line that has any."""
    block.validate_encoding()
    bounds, line_indices = find_token_bounds(block.text)
    words = list(map(block.text.__getitem__, map(slice, *bounds.tolist(), strict=True)))
    offsets = [*np.flatnonzero(np.diff(line_indices, prepend=-1)).tolist(), len(words)]
    return [words[start:stop] for start, stop in pairwise(offsets)]


def looks_untokenized(distinct_words: Sequence[str]) -> bool:
    """Whether many words end in a comma."""
    comma_count = sum(word[-1] == "," and word[0].isalpha() for word in distinct_words)
    return comma_count > _UNTOKENIZED_FRACTION * len(distinct_words)


def has_one_token_per_line(text: str) -> bool:
    """Whether `text` has several words, but never two on a line."""
    counts = [len(line.split()) for line in text.split("\n")]
    return max(counts) == 1 and sum(counts) > 1


def read_token_chunks(file: InputFile) -> Iterator[TokensChunk]:
    """A chunk for each block of lines."""
    offset = 0
    for block in file.read_blocks(preserve_offsets=True):
        yield TokensChunk(block, offset)
        offset += len(block.text)


FORMATS = (
    Format(
        "tokens",
        (".tok",),
        "one sentence of space-separated tokens a line",
        read_chunks=read_token_chunks,
    ),
)
