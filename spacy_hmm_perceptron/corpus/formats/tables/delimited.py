"""Text tables, whose cells are separated by tabs, semicolons, commas or spaces."""

import csv
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, tee
from statistics import mode
from typing import Any

from ...data.sentence import Sentence
from ...files.streams import MAX_BYTES, InputFile, ReadOptions
from ..base import Chunk, Format
from .layout import SAMPLE_WORD_COUNT, is_own_header, resembles_tags
from .reading import find_header, find_text_header, read_table, read_table_chunks
from .rows import Row, get_column_values
from .writer import join_table_batches, list_headings, render_table, unprotect_formula

# In order of preference: a cell may contain any delimiter that comes later.
_DELIMITERS = frozendict({"\t": "tabs", ";": "semicolons", ",": "commas", " ": "spaces"})
_BOUNDARY_LINE = re.compile(r"</?(s|p|doc|text)( [^<>\t]*)?>|-DOCSTART-(\s.*)?", re.IGNORECASE)
_COMMENT_LINE = re.compile(r"# [\w.]+( id)? ?=[^\t]*|#[\w.]+=[^\t,; ]*|# ?new(doc|par)")
_NUMBER = re.compile(r"[-+.\d]*|NA")
_MAX_HEADING_LENGTH = 30
_MIN_WORD_FRACTION = 0.9

type NumberedLine = tuple[int, str]


def read_delimited_rows(
    file: InputFile, *, delimiter: str | None = None, is_ragged: bool = False
) -> Iterator[Row]:
    """Split lines at the delimiter that the first ones use, with one dialect for the whole file.

    is_ragged: a row may have more cells than the others.
    """
    lines = (*enumerate(block.text[:-1].split("\n"), block.line) for block in file.read_blocks())
    sample = list(islice(lines, SAMPLE_WORD_COUNT))
    delimiter = delimiter or choose_delimiter(sample, file.options)
    first_rows = _parse_sample(sample, delimiter)
    header = find_header(first_rows)
    width = max(
        mode([len(row.cells) for row in first_rows] or [0]), len(header.cells) if header else 0
    )
    is_protected = header is not None and is_own_header(header.cells)
    max_width = math.inf if delimiter == "\t" or is_ragged else width
    for row in _parse_rows(chain(sample, lines), delimiter):
        if is_protected and "'" in "".join(row.cells):
            row.cells = list(map(unprotect_formula, row.cells))
        if len(row.cells) > max_width and any(row.cells[width:]):
            row.error = (
                f"expected {width} columns separated by {_DELIMITERS[delimiter]}, found "
                f"{len(row.cells)} in {delimiter.join(row.cells)!r:.60}; quote it, or use tabs"
            )
        yield row


def _parse_sample(lines: Sequence[NumberedLine], delimiter: str) -> list[Row]:
    return [row for row in _parse_rows(iter(lines), delimiter) if row.cells and not row.error]


def _parse_rows(lines: Iterator[NumberedLine], delimiter: str) -> Iterator[Row]:
    """A line such as `<s>` gives a row with that tag, and a CoNLL-U comment is left out."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))
    is_quoted = True if delimiter in ";," else None  # None until a line has a quotation mark.
    [lines] = tee(lines, 1)  # A second `tee` of it reads ahead.
    for line, text in lines:
        if text and text[0] in "<-#" and _is_markup(text):
            if boundary := _BOUNDARY_LINE.fullmatch(text.rstrip()):
                yield Row(line, (), tag=(boundary[1] or "doc").lower())
            continue
        if is_quoted is None and '"' in text:
            following = islice(tee(lines, 1)[0], SAMPLE_WORD_COUNT)
            is_quoted = _is_quoted([text, *(text for _, text in following)], delimiter)
        if is_quoted and '"' in text:
            try:
                cells = next(_create_reader(chain([text], (x for _, x in lines)), delimiter))
            except csv.Error:
                message = f'a quotation mark is unmatched in {text!r:.60}; write the word " as """"'
                yield Row(line, [text], message)
                continue
        else:
            cells = _split_line(text, delimiter)
        cells = [cell.strip() for cell in cells]
        yield Row(line, cells if any(cells) else ())


def _create_reader(texts: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    lines = (f"{text.strip(' ') if delimiter == ' ' else text}\n" for text in texts)
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)


def _split_line(text: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return list(filter(None, text.replace("\t", " ").split(" ")))
    return text.split(delimiter)


def _is_markup(text: str) -> bool:
    return bool(_BOUNDARY_LINE.fullmatch(text.rstrip()) or _COMMENT_LINE.fullmatch(text))


def _is_quoted(texts: list[str], delimiter: str) -> bool:
    """Whether a CSV writer could have written these lines. Otherwise `"` is a word."""
    is_cut, texts = len(texts) > SAMPLE_WORD_COUNT, [text for text in texts if not _is_markup(text)]
    reader: Any = _create_reader(texts, delimiter)
    start = 0
    try:
        for cells in reader:
            source, start = texts[start : reader.line_num], reader.line_num
            text = "\n".join(source)
            if '"' in text and not _is_written_by_csv(cells, text, delimiter):
                return False
    except csv.Error:
        return (
            is_cut
            and reader.line_num == len(texts)
            and not texts[start].startswith(f'"{delimiter}')
            and start > 0
        )
    return True


def _is_written_by_csv(cells: list[str], text: str, delimiter: str) -> bool:
    raw_rows = [_split_line(line, delimiter) for line in text.split("\n")]
    if (
        len(raw_rows) > 1
        and len(set(map(len, filter(any, raw_rows)))) == 1
        and len(raw_rows[0]) > 1
    ):
        return False  # Each line is a whole row without the quoting.
    if text.startswith(f'"{delimiter}') or any(x.replace('"', '""') not in text for x in cells):
        return False  # A quotation mark stands alone, or is not doubled.
    # An empty cell is quoted only where all text is.
    raw_cells = raw_rows[0]
    return (
        '""' not in raw_cells
        or len(raw_rows) > 1
        or len(raw_cells) != len(cells)
        or all(x.startswith('"') or _NUMBER.fullmatch(x) for x in raw_cells)
    )


def choose_delimiter(lines: Sequence[NumberedLine], options: ReadOptions) -> str:
    """The delimiter of the header, or else the first that most rows have."""
    samples = {delimiter: _parse_sample(lines, delimiter) for delimiter in _DELIMITERS}
    for delimiter, rows in samples.items():
        found = find_text_header(rows, options) if delimiter != " " else None
        if find_header(rows) or (found and len(found[0].cells) > 1):
            return delimiter
    if find_text_header(samples["\t"], options):
        return "\t"  # One column of texts.
    counts = {
        delimiter: sum(len(row.cells) > 1 for row in rows) for delimiter, rows in samples.items()
    }
    common = (x for x, count in counts.items() if 2 * count > len(samples[x]))
    return next(common, None) or max("\t;,", key=counts.__getitem__)


def read_delimited_table(file: InputFile) -> Iterator[Sentence]:
    """Read a text table of words."""
    return read_table(file, read_delimited_rows(file))


def read_delimited_chunks(file: InputFile) -> Iterator[Chunk]:
    """Read a text table of words or of texts."""
    return read_table_chunks(file, read_delimited_rows(file))


def is_table(text: str) -> bool:
    """Whether `text` has a header above rows of its width, or a word and a tag on each line."""
    if not ("\t" in text or '"' in text or _has_equal_last_rows(text)):
        return False
    lines, options = list(enumerate(text.split("\n"), 1)), ReadOptions()
    delimiter = choose_delimiter(lines, options)
    rows = _parse_sample(lines, delimiter)
    found = find_text_header(rows, options) if delimiter != " " else None
    header = find_header(rows) or (found and found[0])
    if header and len(header.cells) > 1:
        body = rows[rows.index(header) + 1 :]
        is_prose = max(map(len, header.cells)) > _MAX_HEADING_LENGTH or (
            found and ", " in lines[header.line - 1][1]
        )
        return (
            not is_prose and bool(body) and all(len(row.cells) == len(header.cells) for row in body)
        )
    if not rows or any(line.startswith("<") and line.endswith(">") for _, line in lines):
        return False
    words, tags = get_column_values(rows, 0), get_column_values(rows, 1)
    if delimiter == "\t":
        word_count = sum(len(word.split()) == 1 for word in words)
        return (
            word_count > _MIN_WORD_FRACTION * len(rows)
            and all(tags)
            and resembles_tags(words, tags)
        )
    # Without tabs, only capitals that repeat tell tags from a line of verse.
    has_tags = (
        "".join(tags).isupper() and resembles_tags(words, tags) and len(set(tags)) < len(set(words))
    )
    return has_tags and len({len(row.cells) for row in rows}) == 1


def _has_equal_last_rows(text: str) -> bool:
    """Whether two unquoted rows of one width end `text`. Most prose fails this quick test."""
    lines = [line for line in text.split("\n") if line.strip().strip(",;") and not _is_markup(line)]
    return len(lines) > 1 and any(
        len(_split_line(lines[-1], x)) == len(_split_line(lines[-2], x)) > 1 for x in _DELIMITERS
    )


def _create_format(name: str, extensions: tuple[str, ...], delimiter: str) -> Format:
    return Format(
        name,
        extensions,
        f"a table of words or texts; written with {_DELIMITERS[delimiter]}",
        read_delimited_table,
        read_delimited_chunks,
        detect=is_table if delimiter == "\t" else None,
        render=partial(render_table, delimiter=delimiter),
        join_batches=partial(join_table_batches, delimiter=delimiter),
        list_headings=list_headings,
        writes_tokens=True,
        writes_spacing=False,
    )


FORMATS = (
    _create_format("csv", (".csv",), ","),
    _create_format("tsv", (".tsv", ".tab", ".csv"), "\t"),
)
