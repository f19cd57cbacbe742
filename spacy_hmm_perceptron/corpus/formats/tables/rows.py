"""Sentences from rows of cells, one word in each: what text tables and spreadsheets share."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ....attributes import PREDICTED_ATTRS
from ...data.sentence import CELL_PREFIX, LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, Sentence
from ...errors import CorpusError, ReadStatistics
from ...files.streams import TextBlock
from .joined import JOINED_WORDS
from .layout import ID_COLUMNS, IGNORED_COLUMN, MISSING_VALUES, ColumnNames, clear_placeholder


@dataclass(slots=True)
class Row:
    """One line of a table.

    cells: stripped of surrounding whitespace. Empty for a blank line.
    error: why the line is invalid, if it is.
    tag: the name of the structure tag, such as `s`, that stands in place of cells.
    converted: the indices of the cells that a spreadsheet shows as other text than they hold.
    """

    line: int
    cells: Sequence[str]
    error: str | None = None
    tag: str = ""
    converted: Collection[int] = ()


# A row that is not blank, and whether it starts a sentence.
type MarkedRow = tuple[bool, Row]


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


def has_cells(row: Row) -> bool:
    """Whether `row` is neither blank nor a tag."""
    return bool(row.cells)


def get_cell(row: Row, index: int) -> str:
    """The cell at `index`, or "" past the end of the row."""
    return row.cells[index] if index < len(row.cells) else ""


def get_column_values(rows: Iterable[Row], index: int) -> list[str]:
    """The cell at `index` of each row."""
    return [row.cells[index] if index < len(row.cells) else "" for row in rows]


def build_sentences(
    path: Path,
    marked_rows: Iterable[MarkedRow],
    columns: ColumnNames,
    statistics: ReadStatistics,
    kept_headings: Mapping[int, str] = frozendict(),
) -> Iterator[Sentence]:
    """Join rows into sentences.

    kept_headings: by index, the columns whose cells the sentences are to carry.
    """
    indices = {
        name: i for i, name in enumerate(columns) if name not in (IGNORED_COLUMN, *ID_COLUMNS)
    }
    for rows in group_rows(path, marked_rows):
        try:
            sentence = _build_sentence(path, rows, indices)
        except CorpusError as error:
            statistics.handle_invalid_sentence(error)
            continue
        for index, heading in kept_headings.items():
            cells = get_column_values(rows, index)
            sentence.columns[CELL_PREFIX + heading] = (
                [cells[0]] * len(rows) if heading == "sent_id" else cells
            )
        yield sentence


def _build_sentence(path: Path, rows: list[Row], indices: dict[str, int]) -> Sentence:
    values = {name: get_column_values(rows, index) for name, index in indices.items()}
    word_name = "token" if "token" in values else "word"
    is_regular = "".join(map("".join, values.values())).isprintable() and all(values[word_name])
    for row in rows:
        if not is_regular or row.error or row.converted:
            validate_row(path, row, [indices[word_name], *indices.values()])
    columns: dict[str, Sequence[str]] = {
        attr: values[attr]
        if attr == "morph" or MISSING_VALUES.isdisjoint(values[attr])
        else list(map(clear_placeholder, values[attr]))
        for attr in PREDICTED_ATTRS
        if any(values.get(attr, ()))
    }
    if word_name == "token" and values["word"] != values["token"]:
        columns[JOINED_WORDS] = values["word"]
    return Sentence(values[word_name], columns=columns, origin=(path, rows[0].line))


def validate_row(path: Path, row: Row, indices: Sequence[int]) -> None:
    """Reject an invalid row. `indices` are those of its word and the other cells to read."""
    cells = [get_cell(row, index) for index in indices]
    if any(index in row.converted for index in indices):
        message = "the spreadsheet has converted a cell to a date or a formatted number"
        raise CorpusError(path, row.line, f"{message}; format it as text, and retype it")
    TextBlock(path, row.line, "".join(row.cells)).validate_encoding()
    if row.error:
        raise CorpusError(path, row.line, row.error)
    if any("\t" in cell or "\n" in cell for cell in cells):
        raise CorpusError(path, row.line, "a cell contains a tab or a line break")
    if not cells[0]:
        raise CorpusError(path, row.line, "the cell for the word is empty")
