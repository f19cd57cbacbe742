"""Excel workbooks."""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, groupby, islice
from pathlib import Path
from xml.etree import ElementTree

lazy import python_calamine
lazy import xlsxwriter

from ....atomic_write import open_output
from ....attributes import TAGGER_ATTRS
from ....errors import UserError
from ...data.sentence import Sentence
from ...errors import CorpusError
from ...files.streams import InputFile
from ..base import Chunk, Format, OutputBatch, WriteOptions
from .layout import SAMPLE_WORD_COUNT, get_column_name, parse_header
from .number_formats import find_formatted_cells
from .reading import find_header, find_text_header, read_table, read_table_chunks
from .rows import Row, has_cells
from .writer import (
    join_table_batches,
    list_headings,
    parse_rendered_rows,
    render_table,
    unprotect_formula,
)

MAX_UNCOMPRESSED_BYTES = 1_000_000_000
# A tag with a lower confidence than this is highlighted.
LOW_CONFIDENCE = 0.9
MAX_ROWS = 1_048_576  # Excel's limit.
_COLUMN_WIDTHS = frozendict(word=20, token=20, morph=50, lemma=20)
_DEFAULT_COLUMN_WIDTH = 11
_PLAIN_TYPES = frozenset({str, bool, float, int})  # Of values that are no date or time.
# A file has `_x0041_` for `A`. XlsxWriter protects such text, unless two escapes share a `_`.
_OVERLAPPING_ESCAPES = re.compile(
    r"_x[0-9a-fA-F]{4}(_x[0-9a-fA-F]{4}_|[\x00-\x08\x0b-\x1f\ufffe\uffff])"
)
_PROBABILITY = re.compile(r"[01](\.[0-9]+)?")


def read_workbook(file: InputFile) -> Iterator[Sentence]:
    """The sentences of the sheets that hold the corpus."""
    return (*read_table(file, rows) for rows in _select_sheets(file))


def read_workbook_chunks(file: InputFile) -> Iterator[Chunk]:
    """The chunks of those sheets, which may hold texts."""
    return (*read_table_chunks(file, rows) for rows in _select_sheets(file))


def _select_sheets(file: InputFile) -> list[Iterator[Row]]:
    """Every sheet that has a header, or else the first. The others must be notes or legends."""
    options, word_first_names = file.options, []
    with_header: dict[str, tuple[list[Row], Iterator[Row]]] = {}
    without_header = with_header.copy()
    for name, rows in read_sheets(file):
        if not any(map(has_cells, sample := list(islice(rows, SAMPLE_WORD_COUNT)))):
            continue
        header = find_header(sample)
        has_header = header or (options.for_tagging and find_text_header(sample, options))
        (with_header if has_header else without_header)[name] = sample, rows
        columns = (header and parse_header(header.cells)) or ("word",)
        if has_header and not {"pos", "tag"}.intersection(columns[: columns.index("word")]):
            word_first_names.append(name)
    conflicts = [x for x in with_header if word_first_names and x not in word_first_names]
    for name, (sample, _) in without_header.items() if with_header else ():
        first = next(filter(has_cells, sample)).cells
        is_legend = get_column_name(next(filter(None, first))) in ("pos", "tag")
        if not is_legend and any(sum(map(bool, row.cells)) > 1 for row in sample):
            conflicts.append(name)
    if conflicts:
        other = next(name for name in with_header if name not in conflicts)
        message = f"the sheets {conflicts[0]!r} and {other!r} have different headers"
        raise CorpusError(
            file.path, None, f"{message}; give them the same one, or hide the one that is no corpus"
        )
    selected = list(with_header.values()) or list(without_header.values())[:1]
    options.statistics.dropped["sheets without a header"] += (
        len(with_header) + len(without_header) - len(selected)
    )
    return [chain(sample, rows) for sample, rows in selected]


def read_sheets(file: InputFile) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and rows of each visible sheet. A row's `line` is its number in the sheet."""
    path, data = file.path, file.read_bytes()
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > MAX_UNCOMPRESSED_BYTES:
            message = f"workbook larger than {MAX_UNCOMPRESSED_BYTES:,} bytes uncompressed"
            raise CorpusError(path, None, f"{message}; save it as CSV")
        workbook = python_calamine.load_workbook(io.BytesIO(data))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == python_calamine.SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=False)
                yield metadata.name, _iter_rows(sheet, find_formatted_cells(archive, metadata.name))
    except zipfile.BadZipFile, python_calamine.CalamineError, ElementTree.ParseError, KeyError:
        raise CorpusError(path, None, "not an .xlsx workbook, or a corrupt one") from None


def _iter_rows(
    sheet: python_calamine.CalamineSheet, formatted: Mapping[int, list[int]]
) -> Iterator[Row]:
    first_column = sheet.start[1] if sheet.start else 0
    for line, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = [x.strip() if isinstance(x, str) else _format_value(x) for x in values]
        row = Row(line, cells if any(cells) else ())
        if cells != values and (
            line in formatted or not _PLAIN_TYPES.issuperset(map(type, values))
        ):
            row.converted = [
                index
                for index, value in enumerate(values)
                if type(value) not in _PLAIN_TYPES
                or (type(value) in (float, int) and first_column + index in formatted.get(line, ()))
            ]
        yield row


def _format_value(value: object) -> str:
    """The text that was typed into a cell that is not a string, as far as its value tells."""
    return str(value).upper() if isinstance(value, bool) else str(value).removesuffix(".0")


def write_workbook(batches: Iterable[OutputBatch], path: Path, options: WriteOptions) -> None:
    """Write a row for each word, with its sentence's id, and a blank row after each sentence."""
    with open_output(path) as file, tempfile.TemporaryDirectory() as temporary_directory:
        workbook = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        )
        rows = (*parse_rendered_rows(data) for data in join_table_batches(batches))
        header = next(rows, None) or ["sent_id", "word_id", *options.get_columns()]
        writer = _SheetWriter(workbook, tuple(map(unprotect_formula, header)))
        for is_filled, sentence in groupby(rows, bool):
            if is_filled:
                writer.write_sentence([list(map(unprotect_formula, row)) for row in sentence])
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


class _SheetWriter:
    """Appends sentences to a workbook, and starts another sheet when one is full."""

    def __init__(self, workbook: xlsxwriter.Workbook, columns: tuple[str, ...]) -> None:
        self.workbook, self.columns = workbook, columns
        # The format @ also keeps what is later typed into a cell from becoming a number or date.
        self.text_format = workbook.add_format({"num_format": "@"})
        self.low_confidence_format = workbook.add_format({"num_format": "@", "bg_color": "#FFE699"})
        self.number_format = workbook.add_format({"num_format": "0.000"})
        self.integer_format = workbook.add_format({"num_format": "0"})
        self._start_sheet()

    def _start_sheet(self) -> None:
        self.sheet, self.row_index = self.workbook.add_worksheet(), 0
        for index, name in enumerate(self.columns):
            width = _COLUMN_WIDTHS.get(name, _DEFAULT_COLUMN_WIDTH)
            self.sheet.set_column(index, index, width, self.text_format)
        bold = self.workbook.add_format({"bold": True})
        for index, name in enumerate(self.columns):
            self._write_text(index, name, bold)
        self.row_index += 1
        self.sheet.freeze_panes(1, 0)

    def write_sentence(self, rows: list[list[str]]) -> None:
        if self.row_index + len(rows) > MAX_ROWS:
            self._start_sheet()
        for row in rows:
            cells = dict(zip(self.columns, row, strict=True))
            is_number = _PROBABILITY.fullmatch(confidence := cells.get("confidence", ""))
            has_low_confidence = bool(is_number) and float(confidence) < LOW_CONFIDENCE
            tag_format = self.low_confidence_format if has_low_confidence else self.text_format
            for index, (name, text) in enumerate(cells.items()):
                if name == "word_id":  # As text, 10 would be sorted before 2.
                    self.sheet.write_number(self.row_index, index, int(text), self.integer_format)
                elif name == "confidence" and is_number:
                    self.sheet.write_number(self.row_index, index, float(text), self.number_format)
                elif text:
                    self._write_text(
                        index, text, tag_format if name in TAGGER_ATTRS else self.text_format
                    )
            self.row_index += 1
        self.row_index += 1

    def _write_text(
        self, column_index: int, text: str, cell_format: xlsxwriter.format.Format
    ) -> None:
        if _OVERLAPPING_ESCAPES.search(text):
            raise _make_cell_error(text, "would be read as an escape sequence")
        status = self.sheet.write_string(self.row_index, column_index, text, cell_format)
        if status != 0:
            raise _make_cell_error(
                text, "exceeds a sheet's 16,384 columns or a cell's 32,767 UTF-16 code units"
            )


def _make_cell_error(text: str, reason: str) -> UserError:
    return UserError(f"the cell {text!r:.40} {reason}; give another --output-format")


FORMATS = (
    Format(
        "xlsx",
        (".xlsx",),
        "an Excel workbook of words or texts",
        read_workbook,
        read_workbook_chunks,
        render=render_table,
        list_headings=list_headings,
        writes_tokens=True,
        writes_spacing=False,
        write_file=write_workbook,
    ),
)
