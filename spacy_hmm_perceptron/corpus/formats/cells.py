"""Tab-separated lines as offsets into their bytes, for the CoNLL-U and vertical parsers."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..data.string_ids import Indices, Mask, Slices
from ..errors import ENCODING_MESSAGE, CorpusError
from ..files.streams import ByteBlock

_TAB, _LINE_FEED = b"\t\n"


class Cells(NamedTuple):
    """Cell c is `data[separators[c] + 1 : separators[c + 1]]`.

    separators: -1, and then the offset of each tab and line feed.
    first_cells: shape (lines + 1,), the index of each line's first cell.
    line_numbers: shape (lines,), each line's number in the file `path`.
    """

    path: Path
    data: bytes
    separators: Indices
    first_cells: Indices
    line_numbers: Indices

    @classmethod
    def split(cls, block: ByteBlock) -> Cells:
        """Find the cells of a block, each of whose lines ends in a line feed."""
        array = np.frombuffer(block.data, np.uint8)
        offsets = np.flatnonzero(array - np.uint8(_TAB) <= _LINE_FEED - _TAB)
        first_cells = np.append(0, np.flatnonzero(array.take(offsets) == _LINE_FEED) + 1)
        line_numbers = np.arange(block.line, block.line + len(first_cells) - 1)
        return cls(block.path, block.data, np.append(-1, offsets), first_cells, line_numbers)

    def get_lines(self) -> Slices:
        """Each line, with its line feed."""
        offsets = self.separators[self.first_cells] + 1
        return Slices(self.data, offsets[:-1], offsets[1:])

    def get_column(self, line_indices: Indices, column: int) -> Slices:
        """The cells of a column in some lines, which must all have that column."""
        cells = self.first_cells[line_indices] + column
        return Slices(self.data, self.separators[cells] + 1, self.separators[cells + 1])

    def get_row(self, line_index: int) -> list[str]:
        """The cells of a line, as text."""
        start, stop = self.separators[self.first_cells[line_index : line_index + 2]]
        return self.data[start + 1 : stop].decode(errors="replace").split("\t")

    def select_lines(self, mask: Mask, *, emptied: Mask | None = None) -> Cells:
        """The lines in `mask`. Those in `emptied` keep only their line feed."""
        _, starts, stops = self.get_lines()
        is_selected = np.repeat(mask if emptied is None else mask & ~emptied, stops - starts)
        is_selected[stops[mask] - 1] = True
        data = np.frombuffer(self.data, np.uint8)[is_selected].tobytes()
        cells = Cells.split(ByteBlock(self.path, 1, data))
        return cells._replace(line_numbers=self.line_numbers[mask])

    def find_encoding_errors(self) -> dict[int, str]:
        """A message for each line that is not valid text, by its index."""
        if _is_valid_utf8(self.data):
            return {}
        lines = enumerate(self.get_lines().split())
        return {index: ENCODING_MESSAGE for index, line in lines if not _is_valid_utf8(line)}

    def locate_errors(
        self, messages: dict[int, str], sentence_indices: Indices
    ) -> tuple[list[CorpusError], Mask]:
        """The first error of each invalid sentence, and the lines of those sentences.

        messages: by the index of a line.
        sentence_indices: the sentence of each line.
        """
        first_lines = {int(sentence_indices[index]): index for index in sorted(messages)[::-1]}
        errors = [
            CorpusError(self.path, int(self.line_numbers[index]), messages[index])
            for index in reversed(first_lines.values())
        ]
        return errors, np.isin(sentence_indices, list(first_lines))


def _is_valid_utf8(data: bytes) -> bool:
    try:
        return b"\0" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False
