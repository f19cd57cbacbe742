"""Reading the rows of a table as words or as texts, or refusing where that would be a guess."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain, dropwhile, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from ....attributes import UD_TAGS
from ...data.sentence import Sentence
from ...errors import CorpusError
from ...files.streams import InputFile, ReadOptions, TextBlock
from ..base import Chunk, group_sentence_chunks
from ..records import DEFAULT_TEXT_FIELD, group_records, split_record
from .boundaries import (
    SentenceRule,
    choose_sentence_rule,
    is_order_lost,
    mark_sentence_starts,
    needs_sorting,
    sort_rows,
)
from .layout import (
    COLUMNS_HINT,
    IGNORED_COLUMN,
    MISSING_VALUES,
    SAMPLE_WORD_COUNT,
    ColumnNames,
    are_ud_tags,
    ensure_word_column,
    get_column_name,
    infer_columns,
    interpret_tag_columns,
    parse_header,
    resembles_tags,
    resembles_texts,
)
from .rows import Row, build_sentences, get_cell, get_column_values, has_cells

MAX_TITLE_ROWS = 10
_MIN_ROWS_TO_COMPARE = 2
_RECORDS_PER_GROUP = 2000
_TEXTS_HINT = "name it in a header, and give `tag` that name with --text-field"


class TableLayout(NamedTuple):
    """What the first rows of a table show. Rows above `first_line` are its titles and header."""

    columns: ColumnNames
    header: Sequence[str] | None
    first_line: int
    sentence_rule: SentenceRule = SentenceRule.MARKS

    def select_data(self, rows: Iterable[Row]) -> Iterator[Row]:
        """A header that is repeated, as in files joined with `cat`, becomes a blank row."""
        rows = dropwhile(lambda row: row.line < self.first_line, rows)
        if not (header := self.header):
            return rows
        return (Row(row.line, ()) if row.cells == header else row for row in rows)


def find_header(rows: Iterable[Row]) -> Row | None:
    """The row near the top that has the heading of the word column, and another known heading."""
    top_rows = islice((row for row in rows if row.cells), MAX_TITLE_ROWS)
    return next((row for row in top_rows if parse_header(row.cells)), None)


def _find_title(sample: list[Row]) -> Row | None:
    """A first row with one cell of several words or, in a list of words, with their heading."""
    first = next((row for row in sample if row.cells or row.tag), None)
    if first is None or first.tag or any(first.cells[1:]):
        return None
    if not any(any(row.cells[1:]) for row in sample):
        return first if get_column_name(first.cells[0]) == "word" else None
    return first if " " in first.cells[0] else None


def find_unrecognized_header(sample: list[Row]) -> Row | None:
    """A first row, such as `Kata,Kelas`, whose "tag" is unlike those of all the other rows."""
    rows = [row for row in takewhile(lambda row: not row.tag, sample) if any(row.cells[1:])]
    if len(rows) <= _MIN_ROWS_TO_COMPARE:
        return None
    for index in range(1, len(rows[0].cells)):
        heading, *values = get_column_values(rows, index)
        if heading in values or not heading.isalpha() or heading.upper() in UD_TAGS:
            continue
        tags = "".join(values)
        is_unlike = (tags.isupper() and not heading.isupper()) or (
            tags.islower()
            and index == 1
            and (not heading.islower() or len(heading) > max(map(len, values)) + 1)
        )
        if are_ud_tags(values) or (
            is_unlike and resembles_tags(get_column_values(rows, 0), values)
        ):
            return rows[0]
    return None


def infer_table_layout(file: InputFile, sample: list[Row]) -> TableLayout:
    """`--columns` takes precedence over the header."""
    path, options = file.path, file.options
    header = find_header(sample) or find_unrecognized_header(sample)
    start = sample.index(header) + 1 if header else 0
    while not header and (title := _find_title(sample[start:])):
        start = sample.index(title) + 1
    dropped = options.statistics.dropped
    dropped["title lines"] += sum(map(has_cells, sample[:start])) - bool(header)
    dropped["header lines"] += bool(header)
    layout = TableLayout((), header.cells if header else None, start and sample[start - 1].line + 1)
    body = list(layout.select_data(sample))
    columns = ensure_word_column(options.columns or _choose_columns(file, header, body))
    if not options.columns and (rows := list(filter(has_cells, body))):
        has_structure = "word_id" in columns or any(row.tag for row in body)
        _validate_words(file, rows, columns, has_structure)
        file.report_inference(f"columns {','.join(columns)}")
    if "word_id" not in columns and options.reads_annotations:
        headings = [cell.casefold() for cell in layout.header or ()]
        if is_order_lost(
            body, columns, headings.index("confidence") if "confidence" in headings else None
        ):
            message = (
                "the rows are sorted, and have no word_id that would restore the order of the words"
            )
            raise CorpusError(path, None, f"{message}; undo the sorting")
    return layout._replace(columns=columns, sentence_rule=choose_sentence_rule(body, columns))


def _choose_columns(file: InputFile, header: Row | None, body: list[Row]) -> ColumnNames:
    rows = list(filter(has_cells, body))
    columns = header and parse_header(header.cells)
    if header and not columns:
        _reject_texts(file.path, rows, range(len(header.cells)))
        if not any(get_column_name(cell) in ("pos", "tag") for cell in header.cells[1:]):
            message = f"the headings {', '.join(header.cells)!r:.80} are not known; {COLUMNS_HINT}"
            raise CorpusError(file.path, header.line, message)
    if not columns and not any(row.tag for row in body):
        _reject_texts(file.path, rows, range(max(map(len, (row.cells for row in rows)), default=0)))
        _reject_numbers(file.path, [row for row in rows if row.cells[1:]])
    names = list(columns or infer_columns([row.cells for row in rows]))
    for name in dict.fromkeys(names):
        indices = [index for index, other in enumerate(names) if other == name]
        if name != IGNORED_COLUMN and len(indices) > 1:
            if file.options.reads_annotations or name == "word":
                numbers = f"{', '.join(str(i + 1) for i in indices[:-1])} and {indices[-1] + 1}"
                message = f"columns {numbers} could each be the {name}; name one with --columns"
                example = [IGNORED_COLUMN if i in indices[:-1] else x for i, x in enumerate(names)]
                raise CorpusError(
                    file.path,
                    header.line if header else None,
                    f"{message}, such as --columns {','.join(example)}",
                )
            names = [IGNORED_COLUMN if other == name else other for other in names]
    if header and columns and "pos" in names:
        pos_index = names.index("pos")
        values = [x.upper() for x in get_column_values(rows, pos_index) if x not in MISSING_VALUES]
        if "tag" not in names:
            names[pos_index] = "tag" if values and not are_ud_tags(values) else "pos"
        elif 2 * sum(map(UD_TAGS.__contains__, values)) < len(values):
            # Under `POS,Tag`, a POS of another tag set is the tag, and Tag is something else.
            tag_index = names.index("tag")
            if "xpos" not in header.cells[tag_index].casefold():
                names[pos_index], names[tag_index] = "tag", IGNORED_COLUMN
    return tuple(names)


def _reject_texts(path: Path, rows: list[Row], indices: Iterable[int]) -> None:
    for index in indices if len(rows) > 1 else ():
        if resembles_texts(values := get_column_values(rows, index)) and not any(
            "=" in x for x in values
        ):
            message = (
                f"column {index + 1} holds whole texts, such as {max(values[:9], key=len)!r:.50}"
            )
            raise CorpusError(
                path, rows[0].line, f"{message}, and not annotated words; {_TEXTS_HINT}"
            )


def _validate_words(
    file: InputFile, rows: list[Row], columns: ColumnNames, has_structure: bool
) -> None:
    path, words = file.path, get_column_values(rows, columns.index("word"))
    if columns == ("word",) and not file.options.for_tagging:
        message = f"expected a word and a tag in separate columns, found {words[0]!r:.60}"
        raise CorpusError(path, rows[0].line, f"{message}; for other layouts give --format")
    if not has_structure:
        _reject_texts(path, rows, [columns.index("word")])


def _reject_numbers(path: Path, rows: list[Row]) -> None:
    """The first row may be a header."""
    if len(rows) > 2 and all(map(str.isdigit, get_column_values(rows[1:], 0))):
        raise CorpusError(path, rows[0].line, f"the word column holds only numbers; {COLUMNS_HINT}")


def read_table(file: InputFile, rows: Iterable[Row]) -> Iterator[Sentence]:
    """The sentences of a table of words that may have title rows and a header."""
    rows, options = iter(rows), file.options
    sample = list(islice(rows, SAMPLE_WORD_COUNT))
    layout = infer_table_layout(file, sample)
    columns, rows = layout.columns, layout.select_data(chain(sample, rows))
    if needs_sorting(list(layout.select_data(sample)), columns):
        rows = iter(sort_rows(rows, columns))
    kept_headings = {}
    if options.keep_cells:
        headings = _name_cells(
            layout.header or (), max((len(row.cells) for row in sample), default=0)
        )
        names = [*columns, *[IGNORED_COLUMN] * (len(headings) - len(columns))]
        kept_headings = {
            index: name if name == "sent_id" else heading
            for index, (name, heading) in enumerate(zip(names, headings, strict=False))
            if name in (IGNORED_COLUMN, "sent_id", "doc_id")
        }
    marked_rows = mark_sentence_starts(rows, columns, layout.sentence_rule)
    sentences = build_sentences(file.path, marked_rows, columns, options.statistics, kept_headings)
    return interpret_tag_columns(sentences, options.statistics, is_explicit=bool(options.columns))


def _name_cells(header: Sequence[str], width: int) -> list[str]:
    """A distinct name for each column: its heading if possible."""
    names: list[str] = []
    for index in range(max(width, len(header))):
        heading = header[index] if index < len(header) else ""
        names.append(
            heading if heading and heading not in names else f"{heading or 'column'} {index + 1}"
        )
    return names


def find_text_header(sample: list[Row], options: ReadOptions) -> tuple[Row, int] | None:
    """The header of a table of texts, and the index of their column."""
    if options.columns:
        return None
    field, rows = options.text_field or DEFAULT_TEXT_FIELD, list(filter(has_cells, sample))
    for position, header in enumerate(rows[:MAX_TITLE_ROWS]):
        indices = [i for i, cell in enumerate(header.cells) if cell.casefold() == field.casefold()]
        if not indices:
            continue
        index = header.cells.index(field) if field in header.cells else indices[0]
        body = rows[position + 1 :]
        if options.text_field:
            return header, index
        if "word" in map(get_column_name, header.cells):
            return None
        is_word = parse_header(header.cells) or any(
            len(x.cells) >= len(header.cells) for x in rows[:position]
        )
        has_tags = (
            index == 0
            and header.cells[1:]
            and header.cells[1].isupper() != header.cells[0].isupper()
        )
        if resembles_texts(get_column_values(body, index)) or not (is_word or has_tags):
            return header, index
    return None


def read_table_chunks(file: InputFile, rows: Iterable[Row]) -> Iterator[Chunk]:
    """The chunks of a table of texts, or else of one of words."""
    rows, options = iter(rows), file.options
    sample = list(islice(rows, SAMPLE_WORD_COUNT))
    if not (found := find_text_header(sample, options)):
        first = max(sample[:MAX_TITLE_ROWS], key=lambda row: len(row.cells), default=None)
        if options.text_field and first:
            message = f"no column {options.text_field!r}; the header is {list(first.cells)!r:.100}"
            raise CorpusError(file.path, first.line, message)
        yield from group_sentence_chunks(read_table(file, chain(sample, rows)))
        return
    header, index = found
    file.report_inference(f"texts in the column {header.cells[index]}")
    options.statistics.dropped["title lines"] += sum(map(has_cells, sample[: sample.index(header)]))
    layout = TableLayout((), header.cells, header.line + 1)
    for group in batched(
        filter(has_cells, layout.select_data(chain(sample, rows))), _RECORDS_PER_GROUP, strict=False
    ):
        names, records = _name_cells(header.cells, max(len(row.cells) for row in group)), []
        for row in group:
            line = TextBlock(file.path, row.line, "".join(row.cells))
            try:
                line.validate_encoding()
                if row.error:
                    raise line.make_error(0, row.error)
            except CorpusError as error:
                options.statistics.handle_invalid_sentence(error)
                continue
            fields = {name: get_cell(row, i) for i, name in enumerate(names) if i != index}
            records.append(split_record(line, get_cell(row, index), fields))
        yield from group_records(file, records)


def is_corpus_table(sample: list[Row], options: ReadOptions) -> bool:
    """Whether rows have a known header, or else nothing but words and their tags."""
    if find_header(sample) or (options.for_tagging and find_text_header(sample, options)):
        return True
    rows = [row for row in sample if any(row.cells[1:])]
    words, tags = get_column_values(rows, 0), get_column_values(rows, 1)
    return bool(options.columns or not rows) or (
        resembles_tags(words, tags) and not find_unrecognized_header(sample)
    )
