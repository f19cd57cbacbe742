"""Sentences from rows of cells, one word in each: what text tables and spreadsheets share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from ....attributes import PREDICTED_ATTRS
from ...data.punctuation import PunctuationSplitter
from ...data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, Sentence
from ...errors import CorpusError, ReadStatistics
from ...files.streams import ReadOptions, TextBlock
from .layout import (
    IGNORED_COLUMN,
    SAMPLE_WORD_COUNT,
    ColumnNames,
    get_column_name,
    interpret_tag_columns,
    parse_header,
    resembles_lemmas,
)

# Stands for a cell that a spreadsheet has converted to a date or a time. No text contains NUL.
DATE_CELL = "\0date"
_MAX_TITLE_ROWS = 10
_MIN_ROWS_TO_INFER = 50


class Row(NamedTuple):
    """One line of a table.

    cells: stripped of surrounding whitespace. Empty for a blank line.
    error: why the line is invalid, if it is.
    """

    line: int
    cells: Sequence[str]
    error: str | None = None


# A row that is not blank, and whether it starts a sentence.
type MarkedRow = tuple[bool, Row]


def read_table(path: Path, rows: Iterable[Row], options: ReadOptions) -> Iterator[Sentence]:
    """The sentences of a table that may have title rows and a header.

    `options.columns` takes precedence over the header.
    """
    rows, columns, statistics = iter(rows), options.columns, options.statistics
    sample = list(islice(rows, SAMPLE_WORD_COUNT))
    header = find_header(sample) or _find_unrecognized_header(sample)
    header_columns = header and parse_header(header.cells)
    if header:
        statistics.dropped["header lines"] += 1
        sample = sample[sample.index(header) + 1 :]
    else:
        while title := find_title(sample):
            statistics.dropped["title lines"] += 1
            sample.remove(title)
    rows = chain(sample, rows)
    if header:
        # Files that were joined with `cat` repeat their header.
        rows = (row._replace(cells=()) if row.cells == header.cells else row for row in rows)
    names = columns or header_columns or _infer_columns(path, sample, options.for_tagging)
    sentences = build_sentences(path, mark_sentence_starts(rows, names), names, statistics)
    return interpret_tag_columns(sentences, statistics, is_explicit=columns is not None)


def find_header(rows: Iterable[Row]) -> Row | None:
    """The row near the top that has the heading of the word column, and another known heading."""
    top_rows = islice((row for row in rows if row.cells), _MAX_TITLE_ROWS)
    return next((row for row in top_rows if parse_header(row.cells)), None)


def _find_unrecognized_header(sample: list[Row]) -> Row | None:
    """A first row, such as `Kata,Tag`, with one known heading and a "tag" that never recurs."""
    rows = [row for row in sample if len(row.cells) > 1]
    if len(rows) <= _MIN_ROWS_TO_INFER:
        return None
    first, *rest = rows
    is_unique = all(row.cells[1] != first.cells[1] for row in rest)
    return first if is_unique and any(map(get_column_name, first.cells)) else None


def find_title(sample: list[Row]) -> Row | None:
    """A first row with one cell of several words or, in a list of words, with their heading."""
    first = next((row for row in sample if row.cells), None)
    if first is None or any(first.cells[1:]):
        return None
    if not any(any(row.cells[1:]) for row in sample):
        return first if get_column_name(first.cells[0]) == "word" else None
    return first if " " in first.cells[0] else None


def _infer_columns(path: Path, sample: list[Row], for_tagging: bool) -> ColumnNames:
    """Without a header: the word, its tag, and its lemma if the third column looks like one."""
    rows = [row for row in sample if row.cells]
    if rows and not for_tagging and all(len(row.cells) == 1 for row in rows):
        message = f"expected a word and a tag in separate columns, found {rows[0].cells[0]!r:.60}"
        raise CorpusError(path, rows[0].line, f"{message}; for other layouts give --format")
    triples = [row.cells for row in rows if len(row.cells) > 2 and row.cells[0]]
    if resembles_lemmas([cells[0] for cells in triples], [cells[2] for cells in triples]):
        return "word", "tag", "lemma"
    return "word", "tag"


def mark_sentence_starts(rows: Iterable[Row], columns: ColumnNames) -> Iterator[MarkedRow]:
    """Start sentences by id, or else at blank lines, or else after final punctuation."""
    if "sent_id" in columns:
        return _mark_id_changes(filter(_has_cells, rows), columns.index("sent_id"))
    rows = iter(rows)
    sample = list(islice(rows, SAMPLE_WORD_COUNT))
    run_lengths = [len(list(run)) for has_cells, run in groupby(sample, _has_cells) if has_cells]
    rows = chain(sample, rows)
    if len(run_lengths) > _MIN_ROWS_TO_INFER and max(run_lengths) == 1:
        # The file is double-spaced, so its blank lines mean nothing.
        return mark_final_punctuation(filter(_has_cells, rows), columns.index("word"))
    if len(run_lengths) > 1:
        return _mark_blank_lines(rows)
    return mark_final_punctuation(rows, columns.index("word"))


def _group_rows(path: Path, marked_rows: Iterable[MarkedRow]) -> Iterator[list[Row]]:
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


def mark_final_punctuation(rows: Iterable[Row], word_index: int) -> Iterator[MarkedRow]:
    """Start a sentence at a blank line, and after final punctuation and its closing quotes."""
    splitter = PunctuationSplitter()
    for follows_blank, row in _mark_blank_lines(rows):
        yield splitter.is_start(get_cell(row, word_index) or " ", follows_blank), row


def build_sentences(
    path: Path, marked_rows: Iterable[MarkedRow], columns: ColumnNames, statistics: ReadStatistics
) -> Iterator[Sentence]:
    """Join rows into sentences. An empty cell, or `_`, is a missing value."""
    for rows in _group_rows(path, marked_rows):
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
            attr: values[attr] if attr == "morph" else _clear_placeholders(values[attr])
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


def _clear_placeholders(values: list[str]) -> list[str]:
    return ["" if value == "_" else value for value in values] if "_" in values else values
