"""Reading vertical text, for training and for tagging."""

import re
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .....attributes import PREDICTED_ATTRS
from ....data.batch import Batch, Document, Markup
from ....data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, Sentence
from ....data.string_ids import Indices, Slices, StringIds, map_strings, replace_table_if_full
from ....data.values import normalize_pos
from ....errors import ReadStatistics
from ....files.streams import ByteBlock, InputFile, align_blocks_to_sentences
from ...base import ReadScope
from ...cells import Cells
from ..boundaries import SentenceRule, mark_sentence_starts
from ..joined import JOINED_WORDS, expand_tokens_to_words, split_joined_columns
from ..layout import VALUE_HINT, clear_placeholder
from ..reading import TableLayout
from ..rows import Row, group_rows
from .layout import LineKind, VerticalLayout, classify_line, infer_layout, parse_rows, unescape_cell
lazy from .....kernels.string_table import StringTable

_CHUNK_LINES = 30_000
_ID_ATTRIBUTE = re.compile(r"""\sid=(["'])(.*?)\1""")


class _Lines(NamedTuple):
    """kinds: a LineKind for each line. sentence_indices: the sentence of each line."""

    cells: Cells
    kinds: Indices
    sentence_indices: Indices
    word_lines: Indices


class VerticalChunk(NamedTuple):
    """Whole sentences. Without `read_annotations`, only the words are read and checked.

    start_lines: the numbers of the lines that start sentences, unless the file marks them.
    """

    block: ByteBlock
    layout: VerticalLayout
    read_annotations: bool
    start_lines: Sequence[int] | None = None

    def _parse(self, strings: StringTable, statistics: ReadStatistics) -> tuple[Batch, _Lines]:
        """The valid sentences, and their lines."""
        lines, errors = self._classify_lines(Cells.split(self.block)), []
        messages = self._find_shape_errors(lines) | lines.cells.find_encoding_errors()
        while True:
            if messages:
                new_errors, is_invalid = lines.cells.locate_errors(messages, lines.sentence_indices)
                is_invalid &= lines.kinds == LineKind.WORD
                is_invalid[list(messages)] = True
                lines = self._classify_lines(lines.cells.select_lines(~is_invalid))
                errors += new_errors
            batch = self._read_batch(lines, strings)
            by_word = {i: text + VALUE_HINT for i, text in batch.find_invalid_values().items()}
            by_word |= dict.fromkeys(
                np.flatnonzero(batch.columns["orth"] == 0).tolist(), "the word is empty"
            )
            if not (messages := {int(lines.word_lines[i]): text for i, text in by_word.items()}):
                break
        for error in sorted(errors, key=attrgetter("line")):
            statistics.handle_invalid_sentence(error)
        return batch, lines

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> Batch:
        """The words."""
        batch, lines = self._parse(strings, statistics)
        if scope.markup:
            tags = lines.cells.select_lines(
                is_tag := ~np.isin(lines.kinds, (LineKind.WORD, LineKind.BLANK))
            )
            stops = np.append(0, tags.get_lines().stops)[is_tag.cumsum()[lines.word_lines]]
            bounds = np.append(0, stops)
            leading, trailing = Slices(tags.data, bounds[:-1], stops), tags.data[bounds[-1] :]
            batch.markup = Markup(
                leading, trailing, self.layout.has_sentence_tags, has_glue_tags=True
            )
            batch.paragraphs, batch.documents = (), {}
        return batch

    def _classify_lines(self, cells: Cells) -> _Lines:
        lines = cells.get_lines()
        first_bytes = np.frombuffer(cells.data, np.uint8)[lines.starts]
        candidates = np.flatnonzero((first_bytes <= ord(" ")) | (first_bytes == ord("<")))
        kinds = np.zeros(len(first_bytes), np.int64)
        kinds[candidates] = np.fromiter(
            map(classify_line, lines.take(candidates).split()), np.int64
        )
        first_boundary = LineKind.BLANK if self.layout.has_sentence_tags else LineKind.OTHER_TAG
        is_boundary, word_lines = kinds >= first_boundary, np.flatnonzero(kinds == LineKind.WORD)
        if self.start_lines is not None:
            is_boundary = np.isin(cells.line_numbers, self.start_lines)
        return _Lines(cells, kinds, is_boundary.cumsum(), word_lines)

    def _find_shape_errors(self, lines: _Lines) -> dict[int, str]:
        cells, _, sentence_indices, word_lines = lines
        columns, messages = self.layout.table.columns, {}
        if self.read_annotations:
            for index in word_lines[
                np.diff(cells.first_cells)[word_lines] != len(columns)
            ].tolist():
                row = "\t".join(cells.get_row(index)).rstrip().split("\t")
                # An editor may have stripped empty cells, but a space may be a mistaken tab.
                if len(row) > len(columns) or (len(row) < len(columns) and " " in row[-1]):
                    found = "\t".join(row)
                    messages[index] = (
                        f"expected {'<TAB>'.join(columns)}, found {found!r:.60}; "
                        "correct it, or give --columns"
                    )
        for sentence in np.flatnonzero(
            np.bincount(sentence_indices[word_lines]) > MAX_SENTENCE_WORDS
        ):
            first_word = sentence_indices[word_lines].searchsorted(sentence)
            messages[int(word_lines[first_word])] = LONG_SENTENCE_MESSAGE
        return messages

    def _read_batch(self, lines: _Lines, strings: StringTable) -> Batch:
        cells, kinds, sentence_indices, word_lines = lines
        cell_counts = np.diff(cells.first_cells)[word_lines]

        def read_column(index: int) -> StringIds:
            ids, has_cell = np.zeros(len(word_lines), np.uint64), cell_counts > index
            ids[has_cell] = cells.get_column(word_lines[has_cell], index).intern(strings)
            return map_strings(strings, ids, unescape_cell)

        names = self.layout.table.columns
        columns = {"orth": read_column(names.index("token" if "token" in names else "word"))}
        if "token" in names:
            columns[JOINED_WORDS] = read_column(names.index("word"))
        for name in set(names).intersection(PREDICTED_ATTRS if self.read_annotations else ()):
            ids = read_column(names.index(name))
            columns[name] = ids if name == "morph" else map_strings(strings, ids, clear_placeholder)
        self.layout.tag_column.assign_attrs(columns)
        sent_start = np.diff(sentence_indices[word_lines], prepend=-1)
        batch = Batch(strings, columns | {"sent_start": sent_start}, path=cells.path)
        batch.is_tag_copied = self.layout.tag_column.has_ud_tags
        split_joined_columns(batch)
        if "pos" in batch.columns:
            batch.columns["pos"] = map_strings(strings, batch.columns["pos"], normalize_pos)
        first_lines = word_lines[batch.sentence_offsets[:-1]]
        batch.lines = cells.line_numbers[first_lines]
        if self.layout.has_glue_tags:
            is_glued = np.zeros(len(batch) + 1, bool)
            is_glued[word_lines.searchsorted(np.flatnonzero(kinds == LineKind.GLUE))] = True
            is_glued[batch.sentence_offsets] = False
            batch.spaces_after = batch.select_string(~is_glued[1:], " ")
        kinds = kinds[: first_lines.max(initial=0)]
        paragraph_lines = np.flatnonzero(kinds == LineKind.PARAGRAPH_START)
        batch.paragraphs = np.unique(first_lines.searchsorted(paragraph_lines)).tolist()
        for index in np.flatnonzero(kinds == LineKind.DOCUMENT_START).tolist():
            match = _ID_ATTRIBUTE.search(cells.get_row(index)[0])
            document = Document(unescape_cell(match[2]) if match else "")
            batch.documents[int(first_lines.searchsorted(index))] = document
        return batch


def _compile_chunk_pattern(layout: VerticalLayout) -> re.Pattern[bytes]:
    """A pattern that matches up to the last line after which a sentence must start."""
    terminators = [rb"[^\S\n]*\n"]
    if not layout.has_end_tags:
        terminators.append(rb"(?=<s[ >])")
    names = rb"(?i:s|p|doc|text)" if layout.has_sentence_tags else rb"[A-Za-z]\w*"
    terminators.append(rb"[^\S\n]*</%b>[^\S\n]*\n" % names)
    return re.compile(rb"(?s:.*)^(?:%b)" % b"|".join(terminators), re.MULTILINE)


def read_vertical_chunks(file: InputFile) -> Iterator[VerticalChunk]:
    """Cut a file into chunks at the ends of sentences."""
    layout, read_annotations = infer_layout(file), file.options.reads_annotations
    blocks = (_clear_headings(block, layout.table) for block in file.read_byte_blocks())
    if layout.table.sentence_rule == SentenceRule.MARKS:
        for block in align_blocks_to_sentences(blocks, _compile_chunk_pattern(layout)):
            yield VerticalChunk(block, layout, read_annotations)
    else:
        for block, start_lines in _find_sentences(file.path, blocks, layout.table):
            yield VerticalChunk(block, layout, read_annotations, start_lines)


def _clear_headings(block: ByteBlock, table: TableLayout) -> ByteBlock:
    """Make blank lines of the titles and the header."""
    if block.line >= table.first_line and not table.header:
        return block
    lines = block.data.split(b"\n")
    for row in parse_rows(lines, block.line):
        if row.cells and (row.line < table.first_line or row.cells == table.header):
            lines[row.line - block.line] = b""
    return block._replace(data=b"\n".join(lines))


def _find_sentences(
    path: Path, blocks: Iterable[ByteBlock], table: TableLayout
) -> Iterator[tuple[ByteBlock, list[int]]]:
    """Blocks of whole sentences, and their `start_lines`, as for any other table."""
    lines: list[bytes] = []

    def iter_rows() -> Iterator[Row]:
        for block in blocks:
            lines.extend(new_lines := block.data[:-1].split(b"\n"))
            yield from parse_rows(new_lines, block.line)

    first_line, start_lines = 1, []
    for rows in group_rows(
        path, mark_sentence_starts(iter_rows(), table.columns, table.sentence_rule)
    ):
        start_lines.append(rows[0].line)
        if (count := rows[-1].line + 1 - first_line) >= _CHUNK_LINES:
            yield ByteBlock(path, first_line, b"\n".join([*lines[:count], b""])), start_lines
            first_line, start_lines, lines[:count] = first_line + count, [], []
    if lines:
        yield ByteBlock(path, first_line, b"\n".join([*lines, b""])), start_lines


def read_vertical(file: InputFile) -> Iterator[Sentence]:
    """The sentences of an annotated file."""
    strings = replace_table_if_full()
    for chunk in read_vertical_chunks(file):
        strings = replace_table_if_full(strings)
        batch = chunk.read(strings, file.options.statistics, ReadScope())
        yield from map(expand_tokens_to_words, batch.to_sentences())
