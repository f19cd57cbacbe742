"""Reading vertical text, for training and for tagging."""

import html
import re
from collections.abc import Iterator
from html.entities import html5
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from .....attributes import PREDICTED_ATTRS
from ....data.batch import Batch, Document, Markup
from ....data.punctuation import SENTENCE_ENDS
from ....data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, Sentence
from ....data.string_ids import Indices, Slices, StringIds, map_strings, replace_table_if_full
from ....errors import CorpusError, ReadStatistics
from ....files.streams import ByteBlock, InputFile, align_blocks_to_sentences
from ...base import ReadScope
from ...cells import Cells
from ...conllu.annotations import find_invalid_tags
from ..layout import interpret_tag_columns
from .layout import LineKind, VerticalLayout, classify_line, infer_layout
lazy from .....kernels.string_table import StringTable

_REFERENCE = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|(\w{1,32}));")
_ID_ATTRIBUTE = re.compile(r"""\sid=(["'])(.*?)\1""")
_MISSING_VALUES = frozenset({"_", "<unknown>", "__UNDEF__"})
_FINAL_PUNCTUATION = frozenset(map(str.encode, SENTENCE_ENDS))


class _Lines(NamedTuple):
    """kinds: a LineKind for each line. sentence_indices: the sentence of each line."""

    cells: Cells
    kinds: Indices
    sentence_indices: Indices
    word_lines: Indices


class VerticalChunk(NamedTuple):
    """Whole sentences. Without `read_annotations`, only the words are read and checked."""

    block: ByteBlock
    layout: VerticalLayout
    read_annotations: bool

    def parse(
        self, strings: StringTable, statistics: ReadStatistics, *, validate_tags: bool = False
    ) -> tuple[Batch, _Lines]:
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
            by_word = find_invalid_tags(batch) if validate_tags else {}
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
        batch, lines = self.parse(strings, statistics, validate_tags=True)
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
        if self.layout.splits_at_punctuation:
            words = cells.get_column(word_lines, 0).split()
            is_final = np.fromiter(map(_FINAL_PUNCTUATION.__contains__, words), bool)
            is_boundary[word_lines[1:]] |= is_final[:-1]
        return _Lines(cells, kinds, is_boundary.cumsum(), word_lines)

    def _find_shape_errors(self, lines: _Lines) -> dict[int, str]:
        cells, _, sentence_indices, word_lines = lines
        columns, messages = self.layout.columns, {}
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
            return map_strings(strings, ids, _unescape_cell)

        names = self.layout.columns
        columns = {"orth": read_column(names.index("word"))}
        for name in set(names).intersection(PREDICTED_ATTRS if self.read_annotations else ()):
            ids = read_column(names.index(name))
            columns[name] = (
                ids if name == "morph" else map_strings(strings, ids, _clear_placeholder)
            )
        sent_start = np.diff(sentence_indices[word_lines], prepend=-1)
        batch = Batch(strings, columns | {"sent_start": sent_start}, path=cells.path)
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
            document = Document(_unescape_cell(match[2]) if match else "")
            batch.documents[int(first_lines.searchsorted(index))] = document
        return batch


def _unescape_cell(cell: str) -> str:
    """Resolve character references. Unlike in HTML, each needs its whole name and a semicolon."""

    def resolve(match: re.Match[str]) -> str:
        return html5.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0])

    return _REFERENCE.sub(resolve, cell.strip()) if "&" in cell else cell.strip()


def _clear_placeholder(value: str) -> str:
    return "" if value in _MISSING_VALUES else value


def _compile_chunk_pattern(layout: VerticalLayout) -> re.Pattern[bytes]:
    """A pattern that matches up to the last line after which a sentence must start."""
    terminators = [rb"[^\S\n]*\n"]
    if layout.splits_at_punctuation:
        terminators.append(rb"(?:%b)(?:\t.*)?\n" % b"|".join(map(re.escape, _FINAL_PUNCTUATION)))
    if not layout.has_end_tags:
        terminators.append(rb"(?=<s[ >])")
    names = rb"(?i:s|p|doc|text)" if layout.has_sentence_tags else rb"[A-Za-z]\w*"
    terminators.append(rb"[^\S\n]*</%b>[^\S\n]*\n" % names)
    return re.compile(rb"(?s:.*)^(?:%b)" % b"|".join(terminators), re.MULTILINE)


def read_vertical_chunks(file: InputFile) -> Iterator[VerticalChunk]:
    """Cut a file into chunks at the ends of sentences."""
    layout, options = infer_layout(file), file.options
    pattern = _compile_chunk_pattern(layout)
    has_header = layout.has_header
    for block in align_blocks_to_sentences(file.read_byte_blocks(), pattern):
        if has_header:
            lines = block.data.split(b"\n")
            if (
                index := next((i for i, line in enumerate(lines) if not classify_line(line)), -1)
            ) >= 0:
                lines[index], has_header = b"", False
                block = block._replace(data=b"\n".join(lines))
        yield VerticalChunk(block, layout, options.keep_annotations or not options.for_tagging)


def read_vertical(file: InputFile) -> Iterator[Sentence]:
    """The sentences of an annotated file."""
    is_explicit = file.options.columns is not None
    return interpret_tag_columns(
        _parse_sentences(file), file.options.statistics, is_explicit=is_explicit
    )


def _parse_sentences(file: InputFile) -> Iterator[Sentence]:
    strings = replace_table_if_full()
    for chunk in read_vertical_chunks(file):
        batch, _ = chunk.parse(strings := replace_table_if_full(strings), file.options.statistics)
        if len(batch) and chunk.layout.columns == ("word",) and not file.options.columns:
            message = (
                "expected a word and its tags on each line, with tabs between them; "
                "for other separators, give --format tsv"
            )
            raise CorpusError(file.path, None, message)
        yield from batch.to_sentences()
