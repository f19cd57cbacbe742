"""Excel workbooks, with one word in each row."""

import datetime
import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

lazy import python_calamine
lazy import xlsxwriter

from ....atomic_write import open_output
from ....attributes import TAGGER_ATTRS
from ....errors import UserError
from ...data.sentence import Sentence
from ...errors import CorpusError
from ...files.streams import InputFile
from ..base import Format, OutputBatch, WriteOptions
from .layout import SAMPLE_WORD_COUNT
from .rows import DATE_CELL, Row, find_header, read_table

MAX_UNCOMPRESSED_BYTES = 1_000_000_000
# A tag with a lower confidence than this is highlighted.
LOW_CONFIDENCE = 0.9
# Excel's limits.
MAX_ROWS = 1_048_576
MAX_CELL_LENGTH = 32_767
_COLUMN_WIDTHS = frozendict(word=20, morph=50, lemma=20)
_DEFAULT_COLUMN_WIDTH = 11


def read_workbook(file: InputFile) -> Iterator[Sentence]:
    """The sentences of every sheet that has a header, or else those of the first sheet."""
    first_table, has_header, statistics = None, False, file.options.statistics
    for rows in read_sheets(file):
        sample = list(islice(rows, SAMPLE_WORD_COUNT))
        if find_header(sample):
            has_header = True
            yield from read_table(file.path, chain(sample, rows), file.options)
        elif sample:
            statistics.dropped["sheets without a header"] += 1
            first_table = first_table or chain(sample, rows)
    if first_table and not has_header:
        statistics.dropped["sheets without a header"] -= 1
        yield from read_table(file.path, first_table, file.options)


def read_sheets(file: InputFile) -> Iterator[Iterator[Row]]:
    """The rows of each visible sheet. A row's `line` is its number in the sheet."""
    path, data = file.path, file.read_bytes()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNCOMPRESSED_BYTES:
            message = f"workbook larger than {MAX_UNCOMPRESSED_BYTES:,} bytes uncompressed"
            raise CorpusError(path, None, f"{message}; save it as CSV")
        workbook = python_calamine.load_workbook(io.BytesIO(data))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == python_calamine.SheetVisibleEnum.Visible:
                yield _iter_rows(workbook.get_sheet_by_name(metadata.name, load_merged_cells=False))
    except zipfile.BadZipFile, python_calamine.CalamineError:
        raise CorpusError(path, None, "not an .xlsx workbook, or a corrupt one") from None


def _iter_rows(sheet: python_calamine.CalamineSheet) -> Iterator[Row]:
    for line, values in enumerate(sheet.iter_rows() if sheet.height else (), 1):
        cells = list(map(_format_cell, values))
        yield Row(line, cells if any(cells) else ())


def _format_cell(value: object) -> str:
    """The text that was typed into a cell, as far as its value tells."""
    match value:
        case str():
            return value.strip()
        case bool():
            return str(value).upper()
        case datetime.date() | datetime.time() | datetime.timedelta():
            return DATE_CELL
        case _:
            return str(value).removesuffix(".0")


def write_workbook(batches: Iterable[OutputBatch], path: Path, options: WriteOptions) -> None:
    """Write a row for each word, with its sentence's id, and a blank row after each sentence."""
    with open_output(path) as file, tempfile.TemporaryDirectory() as temporary_directory:
        workbook = xlsxwriter.Workbook(
            file, {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        )
        writer = _SheetWriter(workbook, ("sent_id", *options.get_columns()))
        for batch in batches:
            for sentence, sent_id in zip(batch.sentences, batch.sent_ids, strict=True):
                writer.write_sentence(sentence, sent_id)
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
        self.previous_id = ""
        self._start_sheet()

    def _start_sheet(self) -> None:
        self.sheet, self.row_index = self.workbook.add_worksheet(), 1
        for index, name in enumerate(self.columns):
            width = _COLUMN_WIDTHS.get(name, _DEFAULT_COLUMN_WIDTH)
            self.sheet.set_column(index, index, width, self.text_format)
        self.sheet.write_row(0, 0, self.columns, self.workbook.add_format({"bold": True}))
        self.sheet.freeze_panes(1, 0)

    def write_sentence(self, sentence: Sentence, sent_id: str) -> None:
        word_count = len(sentence.words)
        if self.row_index + word_count > MAX_ROWS:
            self._start_sheet()
        # Adjacent sentences with one id would be read back as one.
        self.previous_id = sent_id + "+" * (sent_id == self.previous_id)
        values = {**sentence.columns, "word": sentence.words}
        values["sent_id"] = [self.previous_id] * word_count
        for word_index, confidence in enumerate(sentence.confidences or [None] * word_count):
            has_low_confidence = confidence is not None and confidence < LOW_CONFIDENCE
            for index, name in enumerate(self.columns):
                if name == "confidence" and confidence is not None:
                    self.sheet.write_number(self.row_index, index, confidence, self.number_format)
                elif name in values and (text := values[name][word_index]):
                    self._write_text(index, text, has_low_confidence and name in TAGGER_ATTRS)
            self.row_index += 1
        self.row_index += 1

    def _write_text(self, column_index: int, text: str, has_low_confidence: bool) -> None:
        if len(text) > MAX_CELL_LENGTH:
            raise UserError(
                f"{text!r:.40} is longer than a cell's {MAX_CELL_LENGTH:,} characters; "
                "give another --output-format"
            )
        cell_format = self.low_confidence_format if has_low_confidence else self.text_format
        if text.startswith("<r>"):
            # XlsxWriter takes <r>...</r> for its own markup, unless it comes in fragments.
            fragments = text[0], text[1], text[2:]
            self.sheet.write_rich_string(self.row_index, column_index, *fragments, cell_format)
        else:
            self.sheet.write_string(self.row_index, column_index, text, cell_format)


FORMATS = (
    Format(
        "xlsx",
        (".xlsx",),
        "an Excel workbook with one word a row",
        read_workbook,
        write_file=write_workbook,
    ),
)
