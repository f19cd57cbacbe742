"""The lines of CoNLL-U sentences, checked for structure and kept as they were written."""

from typing import NamedTuple

import numpy as np

from ...data.sentence import MAX_SENTENCE_WORDS
from ...data.string_ids import Indices, Mask, Slices
from ...errors import CorpusError
from ...files.streams import ByteBlock
from ..cells import Cells
from .line_kinds import BLANK, COMMENT, WORD, format_line_error
lazy from .scanner import classify_lines


class ConlluTable(NamedTuple):
    """Sentences that are each followed by one empty line.

    kinds, details: shape (lines,); see `line_kinds`.
    word_lines: the index of each word's line.
    """

    cells: Cells
    fields: tuple[str, ...]
    kinds: Indices
    details: Indices
    word_lines: Indices

    def get_field(self, name: str, line_indices: Indices | None = None) -> Slices:
        """The values of a field in some lines, by default those of the words."""
        line_indices = self.word_lines if line_indices is None else line_indices
        return self.cells.get_column(line_indices, self.fields.index(name))

    def compute_run_indices(self) -> Indices:
        """Number the runs of non-blank lines. A blank line belongs to the run before it."""
        is_blank = self.kinds == BLANK
        return is_blank.cumsum() - is_blank

    def drop_sentences(self, messages: dict[int, str]) -> tuple[ConlluTable, list[CorpusError]]:
        """Remove the sentences that have a message for a line, but not their `# newdoc`."""
        errors, is_invalid = self.cells.locate_errors(messages, self.compute_run_indices())
        for index in np.flatnonzero(is_invalid & (self.kinds == COMMENT)).tolist():
            is_invalid[index] = (
                index in messages or "newdoc" not in self.cells.get_row(index)[0][:9]
            )
        return self._select_lines(~is_invalid), errors

    def _select_lines(self, mask: Mask) -> ConlluTable:
        is_blank = self.kinds == BLANK
        is_repeated_blank = is_blank & np.append(True, is_blank[:-1])
        cells = self.cells.select_lines(mask & ~is_repeated_blank, emptied=is_blank)
        return _scan_cells(cells, self.fields)


def parse_block(block: ByteBlock, fields: tuple[str, ...]) -> tuple[ConlluTable, list[CorpusError]]:
    """Split whole sentences into lines and fields. Returns the valid ones, and the errors."""
    if not block.data.endswith(b"\n\n"):
        block = block._replace(data=block.data + b"\n")
    table = _scan_cells(Cells.split(block), fields)
    cells, _, kinds, details, _ = table
    messages = {
        index: format_line_error(kinds[index], details[index], cells.get_row(index), fields)
        for index in _find_first_errors(table)
    }
    messages |= cells.find_encoding_errors()
    # Each blank line must be the second of two line feeds.
    _, starts, stops = cells.get_lines()
    blanks = np.flatnonzero(kinds == BLANK)
    is_regular = (stops[blanks] - starts[blanks] == 1) & (np.diff(blanks, prepend=-1) > 1)
    return table.drop_sentences(messages) if messages or not is_regular.all() else (table, [])


def _find_first_errors(table: ConlluTable) -> list[int]:
    if not len(invalid_lines := np.flatnonzero(table.kinds < 0)):
        return []
    is_first = np.diff(table.compute_run_indices()[invalid_lines], prepend=-1) > 0
    return invalid_lines[is_first].tolist()


def _scan_cells(cells: Cells, fields: tuple[str, ...]) -> ConlluTable:
    kinds, details = np.empty((2, len(cells.line_numbers)), np.int64)
    id_field, misc_field = (fields.index(name) if name in fields else -1 for name in ("ID", "MISC"))
    classify_lines(
        np.frombuffer(cells.data, np.uint8),
        cells.separators,
        cells.first_cells,
        len(fields),
        id_field,
        misc_field,
        MAX_SENTENCE_WORDS,
        kinds,
        details,
    )
    return ConlluTable(cells, fields, kinds, details, np.flatnonzero(kinds == WORD))
