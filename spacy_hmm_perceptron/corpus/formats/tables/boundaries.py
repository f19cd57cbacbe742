"""Where the sentences of a table start, and in which order its words are."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from itertools import groupby, pairwise

from ....attributes import PREDICTED_ATTRS
from ...data.punctuation import PunctuationSplitter, is_sentence_final
from .layout import ColumnNames
from .rows import MarkedRow, Row, get_cell, get_column_values, has_cells

_MIN_DOUBLE_SPACED_ROWS = 50
# Blank rows are stray if final punctuation ends this many sentences, and so many times as many.
_MIN_PUNCTUATED_SENTENCES, _MIN_PUNCTUATED_RATIO = 5, 3
_MIN_SORTED_ROWS, _MIN_SORTED_VALUES = 20, 3
_MAX_REMEMBERED_IDS = 1_000_000
_DIGITS = re.compile("([0-9]{1,18})")

type Ids = tuple[str, ...]  # Of a row's document and sentence, as far as the table has them.


class SentenceRule(Enum):
    """What starts the sentences of a table."""

    IDS = auto()
    MARKS = auto()  # Blank lines and structure tags.
    PUNCTUATION = auto()  # Those, and final punctuation.
    ONLY_PUNCTUATION = auto()  # The same, in a file whose blank lines mean nothing.


def choose_sentence_rule(sample: list[Row], columns: ColumnNames) -> SentenceRule:
    """Sentences start by id, or else at `<s>` and blank lines, or else after final punctuation."""
    runs = groupby((row for row in sample if not row.tag), has_cells)
    run_lengths = [len(list(run)) for is_filled, run in runs if is_filled]
    if "word_id" in columns or (
        "sent_id" in columns
        and (len(run_lengths) < 2 or len(set(_list_ids(filter(has_cells, sample), columns))) > 1)
    ):
        return SentenceRule.IDS
    if any(row.tag == "s" for row in sample):
        return SentenceRule.MARKS
    marked = mark_sentence_starts(sample, columns, SentenceRule.ONLY_PUNCTUATION)
    minimum = max(_MIN_PUNCTUATED_SENTENCES, _MIN_PUNCTUATED_RATIO * len(run_lengths))
    is_double_spaced = len(run_lengths) > _MIN_DOUBLE_SPACED_ROWS and max(run_lengths) == 1
    if is_double_spaced or sum(is_start for is_start, _ in marked) >= minimum:
        return SentenceRule.ONLY_PUNCTUATION
    return SentenceRule.MARKS if len(run_lengths) > 1 else SentenceRule.PUNCTUATION


def mark_sentence_starts(
    rows: Iterable[Row], columns: ColumnNames, rule: SentenceRule
) -> Iterator[MarkedRow]:
    """The rows that have cells, and whether each starts a sentence."""
    if rule == SentenceRule.IDS:
        return (_mark_number_restarts if "word_id" in columns else _mark_id_changes)(rows, columns)
    if rule == SentenceRule.MARKS:
        return _mark_blank_lines(rows)
    if rule == SentenceRule.ONLY_PUNCTUATION:
        rows = (row for row in rows if row.cells or row.tag)
    return _mark_final_punctuation(rows, columns.index("word"))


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


def _normalize_id(cell: str) -> str:
    """An input method for Chinese or Japanese may type some digits in full width."""
    return unicodedata.normalize("NFKC", cell)


def _group_by_ids(rows: Iterable[Row], columns: ColumnNames) -> Iterator[tuple[Ids, Iterator[Row]]]:
    """Runs of rows and their ids, which two runs may share. An empty id is the one above."""
    indices = [columns.index(name) for name in ("doc_id", "sent_id") if name in columns]
    start, stop = min(indices, default=0), max(indices, default=-1) + 1
    ids = ("",) * len(indices)
    for cells, run in groupby(rows, lambda row: row.cells[start:stop]):
        values = [cells[index - start] if index - start < len(cells) else "" for index in indices]
        ids = tuple([_normalize_id(new) or old for new, old in zip(values, ids, strict=True)])
        yield ids, run


def _list_ids(rows: Iterable[Row], columns: ColumnNames) -> Iterator[Ids]:
    return (ids for ids, run in _group_by_ids(rows, columns) for _ in run)


@lru_cache(maxsize=1 << 10)
def _parse_word_number(cell: str) -> int | None:
    return int(digits) if _DIGITS.fullmatch(digits := _normalize_id(cell)) else None


def _get_word_number(row: Row, columns: ColumnNames) -> int | None:
    if "word_id" not in columns:
        return None
    return _parse_word_number(get_cell(row, columns.index("word_id")))


def _mark_id_changes(rows: Iterable[Row], columns: ColumnNames) -> Iterator[MarkedRow]:
    """Under one id, a blank row after final punctuation also starts a sentence."""
    word_index = columns.index("word")
    previous_ids, previous_row, follows_blank = None, Row(0, ()), False
    for ids, run in _group_by_ids(rows, columns):
        for row in run:
            if row.cells:
                is_start = ids != previous_ids or (
                    follows_blank and is_sentence_final(get_cell(previous_row, word_index) or "-")
                )
                yield is_start, row
                previous_ids, previous_row = ids, row
            follows_blank = not row.cells


def _mark_number_restarts(rows: Iterable[Row], columns: ColumnNames) -> Iterator[MarkedRow]:
    """A sentence starts with other ids, or where the word numbers start again."""
    number_index = columns.index("word_id")
    previous_ids, previous_number = None, -1
    seen: set[Ids] = set()
    for ids, run in _group_by_ids(filter(has_cells, rows), columns):
        for row in run:
            number, is_start = _parse_word_number(get_cell(row, number_index)), ids != previous_ids
            if number is not None:
                is_start |= number < previous_number or number == previous_number <= 1
                if is_start and number > 1 and ids in seen and "sent_id" in columns:
                    row.error = "the words are out of order; sort the rows by sentence and word"
                previous_number = number
            elif is_start:
                previous_number = -1
            if is_start and len(seen) < _MAX_REMEMBERED_IDS:
                seen.add(ids)
            yield is_start, row
            previous_ids = ids


def needs_sorting(sample: list[Row], columns: ColumnNames) -> bool:
    """Whether a table with ids for its sentences and words has its rows in another order."""
    rows = list(filter(has_cells, sample))
    keys = [
        (ids, _get_word_number(row, columns))
        for row, ids in zip(rows, _list_ids(rows, columns), strict=True)
    ]
    keys = [key for key in keys if key[1] is not None]
    if "sent_id" not in columns or len(set(keys)) < len(keys):
        return False
    run_count = len(list(groupby(ids for ids, _ in keys)))
    is_descending = any(a[0] == b[0] and b < a for a, b in pairwise(keys))
    # With few rows of each sentence in the sample, only their numbers show the sorting.
    is_scattered = len(keys) > 1 and run_count == len(keys)
    return is_descending or is_scattered or run_count > len({ids for ids, _ in keys})


def sort_rows(rows: Iterable[Row], columns: ColumnNames) -> list[Row]:
    """The rows in order of their ids. A row without a word number is invalid."""
    rows = list(filter(has_cells, rows))

    def get_key(item: tuple[Ids, Row]) -> tuple:
        parts = _DIGITS.split("\t".join(item[0]))
        naturally = [int(part) if index % 2 else part for index, part in enumerate(parts)]
        return naturally, item[0], _get_word_number(item[1], columns) or 0

    message = "the rows are not in order, and this one lacks the ids that would restore it"
    id_index = columns.index("sent_id")
    return [
        row
        if get_cell(row, id_index) and _get_word_number(row, columns) is not None
        else replace(row, error=message)
        for _, row in sorted(zip(_list_ids(rows, columns), rows, strict=True), key=get_key)
    ]


def is_order_lost(sample: list[Row], columns: ColumnNames, confidence_index: int | None) -> bool:
    """Whether a table without word numbers is sorted by something other than its sentences."""
    rows = list(filter(has_cells, sample))
    indices = [
        i
        for i, name in enumerate(columns)
        if name in ("word", *PREDICTED_ATTRS) or i == confidence_index
    ]
    is_sorted = any(_is_monotonic(get_column_values(rows, index)) for index in indices)
    if "sent_id" not in columns:
        return is_sorted and len(rows) == len(sample) >= _MIN_SORTED_ROWS
    runs = [(ids, len(list(run))) for ids, run in groupby(_list_ids(rows, columns))]
    has_fragments = 2 * sum(length == 1 for _, length in runs) > len(runs)
    if len(dict(runs)) == len(runs):
        return is_sorted and has_fragments and len(rows) >= _MIN_SORTED_ROWS
    return is_sorted or has_fragments


def _is_monotonic(cells: list[str]) -> bool:
    """Spreadsheets ignore case, and differ in where they put punctuation."""
    values = [cell.casefold() for cell in cells if cell.isascii() and cell[:1].isalnum()]
    if len(set(values)) < _MIN_SORTED_VALUES or 2 * len(values) < len(cells):
        return False
    return values in (sorted(values), sorted(values, reverse=True))
