"""The kinds of line in a vertical file, and what its columns hold."""

import html
import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from html.entities import html5
from itertools import islice
from typing import NamedTuple

from ....errors import ReadStatistics
from ....files.streams import InputFile
from ..boundaries import mark_sentence_starts
from ..layout import SAMPLE_WORD_COUNT, OnlyTagColumn, find_only_tag_column
from ..reading import TableLayout, infer_table_layout
from ..rows import Row, build_sentences

_SAMPLE_LINE_COUNT = 5000
_MIN_MATCHING_FRACTION = 0.9
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6}|(\w{1,32}));")
_TAG = re.compile(rb"<(/?)([A-Za-z_!?\x80-\xff][^\s>/]*+)[^\t]*>")


class LineKind(IntEnum):
    """The kinds from BLANK on end a sentence. OTHER_TAG does in a file with no `<s>`."""

    WORD = 0
    GLUE = 1
    EMPTY_ELEMENT = 2
    OTHER_TAG = 3
    BLANK = 4
    SENTENCE_TAG = 5
    PARAGRAPH_START = 6
    DOCUMENT_START = 7
    BLOCK_END = 8


class VerticalLayout(NamedTuple):
    """What the first lines of a file show."""

    table: TableLayout
    tag_column: OnlyTagColumn
    has_sentence_tags: bool
    has_end_tags: bool
    has_glue_tags: bool


@lru_cache(1024)
def classify_line(line: bytes) -> LineKind:
    """The kind of a line of UTF-8."""
    if not (tag := _TAG.fullmatch(line := line.strip())):
        return LineKind.WORD if line else LineKind.BLANK
    is_end, name = tag[1], tag[2].lower()
    if name == b"s":
        return LineKind.SENTENCE_TAG
    if line.endswith(b"/>") or name.startswith((b"!", b"?")):
        return LineKind.GLUE if name == b"g" else LineKind.EMPTY_ELEMENT
    if name not in (b"p", b"doc", b"text"):
        return LineKind.OTHER_TAG
    if is_end:
        return LineKind.BLOCK_END
    return LineKind.PARAGRAPH_START if name == b"p" else LineKind.DOCUMENT_START


def unescape_cell(cell: str) -> str:
    """Resolve character references. Unlike in HTML, each needs its whole name and a semicolon."""

    def resolve(match: re.Match[str]) -> str:
        return html5.get(f"{match[1]};", match[0]) if match[1] else html.unescape(match[0])

    return _REFERENCE.sub(resolve, cell.strip()) if "&" in cell else cell.strip()


def parse_rows(lines: Iterable[bytes], first_line: int = 1) -> Iterator[Row]:
    """A row for each line, other than an empty element such as `<g/>`."""
    for number, line in enumerate(lines, first_line):
        kind = classify_line(line)
        if kind == LineKind.WORD:
            cells = line.decode(errors="replace").rstrip().split("\t")
            yield Row(number, list(map(unescape_cell, cells)))
        elif kind >= LineKind.OTHER_TAG:
            tag = "s" if kind == LineKind.SENTENCE_TAG else "" if kind == LineKind.BLANK else "p"
            yield Row(number, (), tag=tag)


def detect_vertical(text: str, *, needs_columns: bool = False) -> bool:
    """Whether `text` has structure tags, a word on each line, and either `<s>` or columns."""
    if "<" not in text:
        return False
    lines = text.encode().split(b"\n")
    kinds = set(map(classify_line, lines))
    rows = [row.cells for row in parse_rows(lines) if row.cells]
    word_count = sum(len(row[0].split()) == 1 and "</" not in row[0] for row in rows)
    has_columns = all(len(row) > 1 and " " not in row[1] for row in rows)
    return word_count > _MIN_MATCHING_FRACTION * len(rows) and (
        (has_columns and not kinds.issubset((LineKind.WORD, LineKind.BLANK)))
        or (LineKind.SENTENCE_TAG in kinds and not (needs_columns or text.startswith("<?xml")))
    )


def infer_layout(file: InputFile) -> VerticalLayout:
    """Look at the first lines of `file`."""
    options, text = file.options, file.peek_lines(_SAMPLE_LINE_COUNT)
    lines = text.encode().split(b"\n")[:-1]
    kinds, sample = (
        set(map(classify_line, lines)),
        list(islice(parse_rows(lines), SAMPLE_WORD_COUNT)),
    )
    table = infer_table_layout(file, sample)
    rows = mark_sentence_starts(table.select_data(sample), table.columns, table.sentence_rule)
    # The chunks report the errors of these sentences.
    sentences = build_sentences(file.path, rows, table.columns, ReadStatistics(lambda _: None))
    tag_column = find_only_tag_column(
        list(sentences),
        is_explicit=options.columns is not None,
        reads_tags=options.reads_annotations,
    )
    return VerticalLayout(
        table, tag_column, LineKind.SENTENCE_TAG in kinds, "\n</" in text, LineKind.GLUE in kinds
    )
