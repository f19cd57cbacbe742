"""Rows from text whose cells are separated by tabs, semicolons, commas or spaces."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from statistics import mode
from typing import NamedTuple

from ...data.sentence import Sentence
from ...errors import STDIN
from ...files.streams import InputFile, TextBlock
from ..base import Format
from .layout import SAMPLE_WORD_COUNT
from .rows import Row, find_header, read_table

# In order of preference: a cell may contain any delimiter that comes later.
_DELIMITERS = frozendict({"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"})
_BOUNDARY_LINE = re.compile(r"</?(s|p|doc|text)( [^<>\t]*)?>|-DOCSTART-(\s.*)?", re.IGNORECASE)
_COMMENT_LINE = re.compile(r"#\s*[\w.]+( id)?\s*=[^\t]*|# ?new(doc|par)")
_SPACES = re.compile(" +")
_MAX_LINES_IN_CELL = 100


class _Dialect(NamedTuple):
    delimiter: str
    width: int  # The number of cells in a row.
    is_unquoted: bool


def read_delimited_rows(blocks: Iterable[TextBlock], *, is_ragged: bool = False) -> Iterator[Row]:
    """Split lines at the delimiter that the first lines use, undoing a spreadsheet's quoting.

    is_ragged: a row may have more cells than the others.
    """
    lines = chain.from_iterable(
        enumerate(block.text[:-1].split("\n"), block.line) for block in blocks
    )
    sample = list(islice(lines, SAMPLE_WORD_COUNT))
    dialect = _detect_dialect([text for _, text in sample if text.strip() and not _is_markup(text)])
    return _parse_rows(chain(sample, lines), dialect, is_ragged)


def _detect_dialect(texts: list[str]) -> _Dialect:
    delimiter = _choose_delimiter(texts)
    width = _count_columns([_split_line(text, delimiter) for text in texts])
    # A spreadsheet would have quoted a lone quotation mark, so such a file has no quoting.
    is_unquoted = delimiter == "\t" and any(text.startswith('"\t') for text in texts)
    return _Dialect(delimiter, width, is_unquoted)


def _parse_rows(
    lines: Iterator[tuple[int, str]], dialect: _Dialect, is_ragged: bool
) -> Iterator[Row]:
    """A line such as `<s>` gives a row with that tag, and a CoNLL-U comment is left out."""
    delimiter, width, is_unquoted = dialect
    open_cell_pattern = _compile_open_cell_pattern(delimiter)
    has_quoting = delimiter != " " and not is_unquoted
    for line, text in lines:
        if text.startswith(("<", "-", "#")) and _is_markup(text):
            if boundary := _BOUNDARY_LINE.fullmatch(text.rstrip()):
                yield Row(line, (), tag=(boundary[1] or "doc").lower())
            continue
        # A bare `"x` is a word if the line is complete without the next.
        open_cell = '"' in text and has_quoting and open_cell_pattern.fullmatch(text)
        if open_cell and (text.count(delimiter) + 1 < width or open_cell[1].count(delimiter) > 1):
            for _, next_text in islice(lines, _MAX_LINES_IN_CELL):
                text += "\n" + next_text
                if text.count('"') % 2 == 0:
                    break
        if is_unquoted:
            cells = list(map(str.strip, text.split(delimiter)))
        else:
            cells = _split_line(text, delimiter, width)
        if not any(cells):
            yield Row(line, ())
        elif len(cells) > width and delimiter != "\t" and not is_ragged and any(cells[width:]):
            message = (
                f"expected {width} columns separated by {_DELIMITERS[delimiter]}, found "
                f"{len(cells)} in {text!r:.60}; separate the columns with tabs"
            )
            yield Row(line, cells, message)
        else:
            yield Row(line, cells)


def _is_markup(text: str) -> bool:
    return bool(_BOUNDARY_LINE.fullmatch(text.rstrip()) or _COMMENT_LINE.fullmatch(text))


def _choose_delimiter(texts: list[str]) -> str:
    """The delimiter of the header, or else the first that most lines have."""
    for delimiter in "\t;,":
        if find_header(Row(0, _split_line(text, delimiter)) for text in texts):
            return delimiter
    counts = {delimiter: sum(delimiter in text for text in texts) for delimiter in _DELIMITERS}
    common = (delimiter for delimiter, count in counts.items() if 2 * count > len(texts))
    return next(common, None) or max("\t;,", key=counts.__getitem__)


def _count_columns(rows: list[list[str]]) -> int:
    """The most frequent number of cells, or that of the header if it has more."""
    header = find_header(Row(0, cells) for cells in rows)
    return max(mode([*map(len, rows)] or [0]), len(header.cells) if header else 0)


def _split_line(text: str, delimiter: str, width: int = 0) -> list[str]:
    """Quotes are a spreadsheet's only if the line is valid CSV: in `"<TAB>PUNCT` one is a word."""
    if delimiter == " ":
        return _SPACES.split(text.replace("\t", " ").strip())
    cells = text.split(delimiter)
    # An empty cell is quoted only where all text is, so in `""<TAB>PUNCT` it is a word too.
    if '"' in text and not ('""\t' in text and text.count('"') == 2):
        try:
            (unquoted,) = csv.reader([text], delimiter=delimiter, strict=True)
        except csv.Error:
            unquoted = cells
        if delimiter != "\t" or len(unquoted) == len(cells) or len(unquoted) == width < len(cells):
            cells = unquoted
    return list(map(str.strip, cells))


def _compile_open_cell_pattern(delimiter: str) -> re.Pattern[str]:
    """Matches a line that ends inside a quoted cell. Group 1 is the cells before it."""
    content = '(?:[^"]|"")*+'
    cell = f'(?:"{content}"|[^"{delimiter}]*+){delimiter}'
    return re.compile(f'((?:{cell})*+)"[^{delimiter}]{content}')


_MAX_HEADER_CHARACTERS = 2000
_MAX_HEADING_LENGTH = 30
_MIN_WORD_FRACTION = 0.9


def read_delimited_table(file: InputFile) -> Iterator[Sentence]:
    """Read a text table. `rows.read_table` finds its header and its sentences."""
    return read_table(file.path, read_delimited_rows(file.read_blocks()), file.options)


def has_table_header(text: str) -> bool:
    """Whether `text` starts with a header such as `Token;POS`, above rows of the same width."""
    block = TextBlock(STDIN, 1, text[: text.rfind("\n", 0, _MAX_HEADER_CHARACTERS) + 1])
    rows = [row for row in read_delimited_rows([block]) if row.cells]
    header = find_header(rows)
    if header is None or max(map(len, header.cells)) > _MAX_HEADING_LENGTH:
        return False
    body = rows[rows.index(header) + 1 :]
    return bool(body) and all(len(row.cells) == len(header.cells) for row in body)


def is_table(text: str) -> bool:
    """Whether `text` has a header, or else a word and a tag on each line, and no markup."""
    lines = [line for line in text.split("\n") if line.strip()]
    if not lines or any(line.startswith("<") and line.endswith(">") for line in lines):
        return has_table_header(text)
    has_tabs = all("\t" in line for line in lines)
    rows = [line.split("\t" if has_tabs else None) for line in lines]
    words, tags = ([row[index] if index < len(row) else " " for row in rows] for index in range(2))
    is_upper_case = "".join(tags).isupper() and not "".join(words).isupper()
    if has_tabs:
        has_words = sum(len(word.split()) == 1 for word in words) > _MIN_WORD_FRACTION * len(rows)
        has_tags = " " not in "".join(tags) and (len(rows) > 2 or is_upper_case)
        return (has_words and has_tags) or has_table_header(text)
    has_tags = is_upper_case and len(set(tags)) < len(set(words))
    return (has_tags and len(set(map(len, rows))) == 1) or has_table_header(text)


FORMATS = (
    Format(
        "tsv",
        (".tsv", ".tab", ".csv"),
        "one word a line, in columns separated by tabs, semicolons, commas or spaces",
        read_delimited_table,
        detect=is_table,
    ),
)
