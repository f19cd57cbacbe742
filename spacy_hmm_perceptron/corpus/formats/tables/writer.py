"""Writing a table with a row for each word, as text or as rows for a workbook."""

import csv
import io
import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np

from ....attributes import PREDICTED_ATTRS
from ...data.batch import Batch
from ...data.sentence import CELL_PREFIX
from ...data.string_ids import Slices, StringIds, get_string_id, map_strings
from ...files.streams import MAX_BYTES
from ...rendering.templates import Fragment, Numbers, Rows, join_fragments, render_sentences
from ..base import OutputBatch, WriteOptions
from ..records import factorize_records, format_field, rename_fields
from .joined import format_rows

# The id of a sentence is known only once the batches before it are. No value contains NUL.
_ID_PLACEHOLDER = "\0"
# What a spreadsheet would run. As in the spreadsheet itself, an apostrophe before it keeps it text.
_FORMULA = re.compile(r"'*(=.|[-+@].*[(|!])", re.DOTALL)


def protect_formula(value: str) -> str:
    """A cell that a spreadsheet shows as text."""
    return f"'{value}" if _FORMULA.match(value) else value


def unprotect_formula(value: str) -> str:
    """The inverse of `protect_formula`."""
    return value[1:] if value.startswith("'") and _FORMULA.match(value) else value


def _format_row(cells: Iterable[str], delimiter: str) -> str:
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerow(cells)
    return text.getvalue().removesuffix("\r\n")


def _quote_cell(value: str, delimiter: str) -> str:
    return value and _format_row([protect_formula(value)], delimiter)


def _quote_value(value: str, delimiter: str) -> str:
    """An empty cell is easier to fill in than `_`."""
    return "" if value == "_" else _quote_cell(value, delimiter)


_QUOTE_CELL = frozendict({x: partial(_quote_cell, delimiter=x) for x in "\t,"})
_QUOTE_VALUE = frozendict({x: partial(_quote_value, delimiter=x) for x in "\t,"})


def _list_columns(batch: Batch, options: WriteOptions) -> tuple[str, ...]:
    columns = options.get_columns()
    if not options.keeps_cells or options.columns:
        return columns
    given = [
        x for x in PREDICTED_ATTRS if x in batch.columns and (x != "tag" or not batch.is_tag_copied)
    ]
    return tuple(dict.fromkeys([*columns, *given]))


def _list_cells(batch: Batch, columns: Sequence[str]) -> dict[str, StringIds]:
    """The input's other columns, except those that are written anew."""
    cells = {
        x.removeprefix(CELL_PREFIX): ids
        for x, ids in batch.columns.items()
        if x.startswith(CELL_PREFIX)
    }
    replaced = ["sent_id", *(name for name in columns if name == "confidence")]
    kept = {name: ids for name, ids in cells.items() if name.casefold() not in replaced}
    confidences = {x: kept.pop(x) for x in list(kept) if x.casefold() == "confidence"}
    return confidences | dict(rename_fields(kept))


def list_headings(batch: Batch, options: WriteOptions) -> tuple[str, ...]:
    """The ids, the annotation, and then the input's other columns or fields."""
    columns = _list_columns(batch, options)
    fields = dict.fromkeys([*record for record, _ in groupby(batch.records)])
    return "sent_id", "word_id", *columns, *_list_cells(batch, columns), *fields


def render_table(batch: Batch, options: WriteOptions, delimiter: str = "\t") -> Slices:
    """The rows of each sentence under `list_headings`, and a blank row."""
    strings, columns, quote = batch.strings, _list_columns(batch, options), _QUOTE_CELL[delimiter]
    escapes = [_QUOTE_VALUE[delimiter] if x in ("pos", "tag") else quote for x in columns]
    rows, values = format_rows(batch, columns, escapes)
    if "lemma" in columns and "lemma" in batch.columns:
        values[columns.index("lemma")] *= batch.columns["lemma"][rows] != 0
    if "morph" in columns:
        values[columns.index("morph")] *= (
            batch.columns.get("morph", np.zeros(len(batch)))[rows] != 0
        )
    sent_ids = np.full(len(rows), get_string_id(strings, _ID_PLACEHOLDER))
    if (given := batch.columns.get(f"{CELL_PREFIX}sent_id")) is not None:
        sent_ids = np.where(given, map_strings(strings, given, quote), sent_ids[:1])[rows]
    row_offsets = rows.searchsorted(batch.sentence_offsets)
    row_counts = np.diff(row_offsets)
    numbers = np.arange(1, len(rows) + 1) - np.repeat(row_offsets[:-1], row_counts)
    cells: list[Fragment] = [sent_ids, Numbers(numbers), *values]
    cells += (
        map_strings(strings, ids[rows], quote) for ids in _list_cells(batch, columns).values()
    )
    if names := list_headings(batch, options)[len(cells) :]:
        records, indices = factorize_records(batch, row_counts)
        texts = (
            delimiter.join([quote(format_field(x.get(name, ""))) for name in names])
            for x in records
        )
        cells.append(Slices.join(list(map(str.encode, texts))).take(np.repeat(indices, row_counts)))
    return render_sentences(
        batch, Rows(*join_fragments(delimiter, cells), "\n", word_indices=rows), "\n"
    )


def _fill_ids(batch: OutputBatch, delimiter: str) -> bytes:
    sentences = zip(batch.text.split(), batch.sent_ids, strict=True)
    return b"".join(
        [text.replace(b"\0", _quote_cell(name, delimiter).encode()) for text, name in sentences]
    )


def parse_rendered_rows(data: bytes, delimiter: str = "\t") -> Iterator[list[str]]:
    """The rows of some output of `join_table_batches`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    return csv.reader(io.StringIO(data.decode(), newline=""), delimiter=delimiter)


def join_table_batches(batches: Iterable[OutputBatch], delimiter: str = "\t") -> Iterator[bytes]:
    """The header, and then each batch. A temporary file holds them until all headings are known."""
    headings: dict[str, None] = {}
    with tempfile.TemporaryFile() as spool:
        batch_count = 0
        for batch in batches:
            headings |= dict.fromkeys(batch.field_names)
            pickle.dump((batch.field_names, _fill_ids(batch, delimiter)), spool)
            batch_count += 1
        if headings:
            yield f"{_format_row(map(protect_formula, headings), delimiter)}\n".encode()
        spool.seek(0)
        for _ in range(batch_count):
            names, data = pickle.load(spool)
            if names != tuple(headings):
                records = (
                    dict(zip(names, row, strict=False))
                    for row in parse_rendered_rows(data, delimiter)
                )
                rows = (
                    [record.get(name, "") for name in headings] if record else []
                    for record in records
                )
                data = "".join(f"{_format_row(row, delimiter)}\n" for row in rows).encode()
            yield data
