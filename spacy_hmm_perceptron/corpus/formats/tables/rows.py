"""Sentences from rows of cells, one word in each: what text tables and spreadsheets share."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, dropwhile, groupby, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from ....attributes import PREDICTED_ATTRS
from ...data.punctuation import PunctuationSplitter
from ...data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, Sentence
from ...errors import CorpusError, ReadStatistics
from ...files.streams import ReadOptions, TextBlock
from .layout import (
    IGNORED_COLUMN,
    MISSING_VALUES,
    SAMPLE_WORD_COUNT,
    ColumnNames,
    clear_placeholder,
    get_column_name,
    infer_columns,
    interpret_tag_columns,
    parse_header,
)

# Stands for a cell that a spreadsheet has converted to a date or a time. No text contains NUL.
DATE_CELL = "\0date"
_MAX_TITLE_ROWS = 10
_MIN_ROWS_TO_INFER = 50


class Row(NamedTuple):
    """One line of a table.

    cells: stripped of surrounding whitespace. Empty for a blank line.
    error: why the line is invalid, if it is.
    tag: the name of the structure tag, such as `s`, that stands in place of cells.
    """

    line: int
    cells: Sequence[str]
    error: str | None = None
    tag: str = ""


# A row that is not blank, and whether it starts a sentence.
type MarkedRow = tuple[bool, Row]


class SentenceRule(Enum):
    """What starts the sentences of a table."""

    IDS = auto()
    MARKS = auto()  # Blank lines and structure tags.
    PUNCTUATION = auto()
    DOUBLE_SPACED = auto()  # Punctuation, in a file whose blank lines mean nothing.


class TableLayout(NamedTuple):
    """What the first rows of a table show. Rows above `first_line` are its titles and header."""

    columns: ColumnNames
    header: Sequence[str] | None
    first_line: int
    sentence_rule: SentenceRule = SentenceRule.MARKS

    def select_data(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A header that is repeated, as in files joined with `cat`, becomes a blank row."""
        rows = dropwhile(lambda row: row.line < self.first_line, rows)
        return (row._replace(cells=()) if row.cells == self.header else row for row in rows)


def infer_table_layout(sample: list[Row], options: ReadOptions) -> TableLayout:
    """`options.columns` takes precedence over the header."""
    header = find_header(sample) or _find_unrecognized_header(sample)
    start = sample.index(header) + 1 if header else 0
    while not header and (title := find_title(sample[start:])):
        start = sample.index(title) + 1
    dropped = options.statistics.dropped
    dropped["title lines"] += sum(map(_has_cells, sample[:start])) - bool(header)
    dropped["header lines"] += bool(header)
    columns = options.columns or (header and parse_header(header.cells))
    columns = columns or infer_columns([row.cells for row in sample[start:]])
    layout = TableLayout(columns, header and header.cells, start and sample[start - 1].line + 1)
    rule = choose_sentence_rule(list(layout.select_data(sample)), columns)
    return layout._replace(sentence_rule=rule)


def read_table(path: Path, rows: Iterable[Row], options: ReadOptions) -> Iterator[Sentence]:
    """The sentences of a table that may have title rows and a header."""
    rows, statistics = iter(rows), options.statistics
    sample = list(islice(rows, SAMPLE_WORD_COUNT))
    layout = infer_table_layout(sample, options)
    validate_tag_column(path, sample, layout, options)
    marked_rows = mark_sentence_starts(
        layout.select_data(chain(sample, rows)), layout.columns, layout.sentence_rule
    )
    sentences = build_sentences(path, marked_rows, layout.columns, statistics)
    return interpret_tag_columns(sentences, statistics, is_explicit=options.columns is not None)


def validate_tag_column(
    path: Path, sample: list[Row], layout: TableLayout, options: ReadOptions
) -> None:
    """Reject a corpus to learn from that has only one column."""
    if layout.columns == ("word",) and not (options.for_tagging or options.columns):
        for row in filter(_has_cells, sample):
            message = f"expected a word and a tag in separate columns, found {row.cells[0]!r:.60}"
            raise CorpusError(path, row.line, f"{message}; for other layouts give --format")


def find_header(rows: Iterable[Row]) -> Row | None:
    """The row near the top that has the heading of the word column, and another known heading."""
    top_rows = islice((row for row in rows if row.cells), _MAX_TITLE_ROWS)
    return next((row for row in top_rows if parse_header(row.cells)), None)


def _find_unrecognized_header(sample: list[Row]) -> Row | None:
    """A first row, such as `Kata,Tag`, with one known heading and a "tag" that never recurs."""
    rows = [row for row in takewhile(lambda row: not row.tag, sample) if len(row.cells) > 1]
    if len(rows) <= _MIN_ROWS_TO_INFER:
        return None
    first, *rest = rows
    is_unique = all(row.cells[1] != first.cells[1] for row in rest)
    return first if is_unique and any(map(get_column_name, first.cells)) else None


def find_title(sample: list[Row]) -> Row | None:
    """A first row with one cell of several words or, in a list of words, with their heading."""
    first = next((row for row in sample if row.cells or row.tag), None)
    if first is None or first.tag or any(first.cells[1:]):
        return None
    if not any(any(row.cells[1:]) for row in sample):
        return first if get_column_name(first.cells[0]) == "word" else None
    return first if " " in first.cells[0] else None


def choose_sentence_rule(sample: list[Row], columns: ColumnNames) -> SentenceRule:
    """Sentences start by id, or else at `<s>` and blank lines, or else after final punctuation."""
    if "sent_id" in columns:
        return SentenceRule.IDS
    if any(row.tag == "s" for row in sample):
        return SentenceRule.MARKS
    runs = groupby((row for row in sample if not row.tag), _has_cells)
    run_lengths = [len(list(run)) for has_cells, run in runs if has_cells]
    if len(run_lengths) > _MIN_ROWS_TO_INFER and max(run_lengths) == 1:
        return SentenceRule.DOUBLE_SPACED
    return SentenceRule.MARKS if len(run_lengths) > 1 else SentenceRule.PUNCTUATION


def mark_sentence_starts(
    rows: Iterable[Row], columns: ColumnNames, rule: SentenceRule
) -> Iterator[MarkedRow]:
    """The rows that have cells, and whether each starts a sentence."""
    if rule == SentenceRule.IDS:
        return _mark_id_changes(filter(_has_cells, rows), columns.index("sent_id"))
    if rule == SentenceRule.MARKS:
        return _mark_blank_lines(rows)
    if rule == SentenceRule.DOUBLE_SPACED:
        rows = (row for row in rows if row.cells or row.tag)
    return _mark_final_punctuation(rows, columns.index("word"))


def group_rows(path: Path, marked_rows: Iterable[MarkedRow]) -> Iterator[list[Row]]:
    """The rows of each sentence."""
    group: list[Row] = []
    for starts_sentence, row in marked_rows:
        if starts_sentence and group:
            yield group
            group = []
        group.append(row)
        if len(group) > MAX_SENTENCE_WORDS:
            raise CorpusError(path, group[0].line, LONG_SENTENCE_MESSAGE)
    if group:
        yield group


def _has_cells(row: Row) -> bool:
    return bool(row.cells)


def get_cell(row: Row, index: int) -> str:
    """The cell at `index`, or "" past the end of the row."""
    return row.cells[index] if index < len(row.cells) else ""


def _mark_id_changes(rows: Iterable[Row], id_index: int) -> Iterator[MarkedRow]:
    """An empty id continues the sentence, as when only a sentence's first row has one."""
    previous_id = ""
    for row in rows:
        sentence_id = get_cell(row, id_index) or previous_id
        yield sentence_id != previous_id, row
        previous_id = sentence_id


def _mark_blank_lines(rows: Iterable[Row]) -> Iterator[MarkedRow]:
    follows_blank = False
    for row in rows:
        if row.cells:
            yield follows_blank, row
        follows_blank = not row.cells


def _mark_final_punctuation(rows: Iterable[Row], word_index: int) -> Iterator[MarkedRow]:
    splitter, follows_blank = PunctuationSplitter(), False
    for row in rows:
        if row.cells:
            yield splitter.is_start(get_cell(row, word_index) or " ", follows_blank), row
        elif row.tag:
            splitter = PunctuationSplitter()
        follows_blank = not row.cells


def build_sentences(
    path: Path, marked_rows: Iterable[MarkedRow], columns: ColumnNames, statistics: ReadStatistics
) -> Iterator[Sentence]:
    """Join rows into sentences. An empty cell, or `_`, is a missing value."""
    for rows in group_rows(path, marked_rows):
        try:
            yield _build_sentence(path, rows, columns)
        except CorpusError as error:
            statistics.handle_invalid_sentence(error)


def _build_sentence(path: Path, rows: list[Row], columns: ColumnNames) -> Sentence:
    values = {
        name: [row.cells[index] if index < len(row.cells) else "" for row in rows]
        for index, name in enumerate(columns)
        if name not in (IGNORED_COLUMN, "sent_id")
    }
    words = values.pop("word")
    text = "".join(chain(words, *values.values()))
    if not (text.isprintable() and all(words)) or any(row.error for row in rows):
        for row, *cells in zip(rows, words, *values.values(), strict=True):
            validate_row(path, row, cells)
    return Sentence(
        words,
        columns={
            attr: values[attr]
            if attr == "morph" or MISSING_VALUES.isdisjoint(values[attr])
            else list(map(clear_placeholder, values[attr]))
            for attr in PREDICTED_ATTRS
            if any(values.get(attr, ()))
        },
        origin=(path, rows[0].line),
    )


def validate_row(path: Path, row: Row, cells: list[str]) -> None:
    """Reject an invalid row. `cells` are its word and the other cells that are read."""
    if DATE_CELL in cells:
        message = "the spreadsheet has converted a cell to a date; format it as text and retype it"
        raise CorpusError(path, row.line, message)
    TextBlock(path, row.line, "".join(row.cells).replace(DATE_CELL, "")).validate_encoding()
    if any("\t" in cell or "\n" in cell for cell in cells):
        raise CorpusError(path, row.line, "a cell contains a tab or a line break")
    if row.error or not cells[0]:
        raise CorpusError(path, row.line, row.error or "the cell for the word is empty")
