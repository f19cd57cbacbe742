"""Reading dictionaries and user lexicons: tables of words with their tags and lemmas."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import ENCODING_MESSAGE, CorpusError
from ..files.streams import InputFile, read_blocks
from ..formats.tables.delimited import read_delimited_rows
from ..formats.tables.layout import SAMPLE_WORD_COUNT, get_column_name, resembles_lemmas
from ..formats.tables.rows import Row, find_title, get_cell, validate_row
from ..formats.tables.xlsx import read_sheets

_MAX_TITLE_ROWS = 10
_MAX_TAG_COLUMNS = 20
_MIN_WORDS_TO_COMPARE = 20
_TAG_SEPARATOR = re.compile(r"[,;] +")


class DictionaryEntry(NamedTuple):
    """One reading of a word. `tag` and `lemma` are "" where the dictionary has none."""

    word: str
    tag: str
    lemma: str


class _Layout(NamedTuple):
    """The indices of a dictionary's columns."""

    word_index: int
    tag_indices: list[int]
    lemma_index: int | None


_WORD_AND_TAGS = _Layout(0, list(range(1, _MAX_TAG_COLUMNS + 1)), None)


def read_dictionary(path: Path | str) -> list[DictionaryEntry]:
    """Read UTF-8 text with separated columns, or the first sheet of an `.xlsx` workbook.

    A header names the columns. Without one, the word is first, and the other columns are told
    apart by their values. A word with several tags gets an entry for each.
    """
    if not (entries := [entry for _, entry in _read_entries(Path(path))]):
        raise CorpusError(Path(path), None, "the dictionary has no entries")
    return entries


def _read_entries(
    path: Path, default_layout: _Layout | None = None
) -> Iterator[tuple[int, DictionaryEntry]]:
    """Each entry with its line. Without a header or `default_layout`, the values decide."""
    if not path.exists() or path.is_dir():
        raise CorpusError(path, None, "no such file")
    rows: Iterator[Row]
    if path.suffix.lower() == ".xlsx":
        rows = next(read_sheets(InputFile(path)), iter(()))
    else:
        rows = read_delimited_rows(read_blocks(path), is_ragged=True)
    rows = (row for row in rows if row.cells)
    layout, sample = _find_layout(path, list(islice(rows, SAMPLE_WORD_COUNT)), default_layout)
    for row in chain(sample, rows):
        word = get_cell(row, layout.word_index)
        lemma = "" if layout.lemma_index is None else get_cell(row, layout.lemma_index)
        tags = [tag for index in layout.tag_indices if (tag := get_cell(row, index))]
        if row.error or not (word and "".join(row.cells).isprintable()):
            _validate_entry(path, row, [word, lemma, *tags])
        for cell in tags or [""]:
            for tag in (
                _TAG_SEPARATOR.split(cell)
                if " " in cell and layout is not default_layout
                else [cell]
            ):
                yield row.line, DictionaryEntry(word, tag, lemma)


def _validate_entry(path: Path, row: Row, cells: list[str]) -> None:
    try:
        validate_row(path, row, cells)
    except CorpusError as error:
        if error.message != ENCODING_MESSAGE:
            raise
        raise CorpusError(path, row.line, "not UTF-8 text; save the file as UTF-8") from None


def _find_layout(
    path: Path, sample: list[Row], default: _Layout | None
) -> tuple[_Layout, list[Row]]:
    """The layout, and the rows of `sample` below any title and header."""
    for index, row in enumerate(sample[:_MAX_TITLE_ROWS]):
        names = list(map(get_column_name, row.cells))
        word_name = "word" if "word" in names else "lemma"
        if word_name in names and (len(set(names) - {None}) > 1 or len(sample[-1].cells) == 1):
            tag_indices = [column for column, name in enumerate(names) if name in ("pos", "tag")]
            lemma_index = names.index("lemma") if "lemma" in names else None
            return _Layout(names.index(word_name), tag_indices, lemma_index), sample[index + 1 :]
    if default:
        return default, sample
    while find_title(sample):
        sample = sample[1:]
    return _infer_layout(path, sample), sample


def _infer_layout(path: Path, sample: list[Row]) -> _Layout:
    words, second, third = ([get_cell(row, index) for row in sample] for index in range(3))
    if resembles_lemmas(words, second):
        # UniMorph's tables put the lemma first. A table has fewer lemmas than forms.
        if all(second) and len(set(words)) < len(set(second)):
            return _Layout(1, [2], 0)
        return _Layout(0, [2], 1)
    max_tag_count = max(_MIN_WORDS_TO_COMPARE, 0.8 * len(sample))
    if len(set(second)) > max_tag_count:
        raise CorpusError(
            path,
            sample[0].line,
            "the second column has too many distinct values to hold tags; "
            "add a header row that names the columns, such as word, gloss, pos",
        )
    if resembles_lemmas(words, third):
        return _Layout(0, [1], 2)
    # A third column has further tags or glosses, which most rows would have, and in other words.
    second_values, values = set(second), list(filter(None, third))
    is_optional = len(values) < len(third) and " " not in "".join(values)
    has_tags = (
        2 * sum(map(second_values.__contains__, values)) > len(values)
        or (is_optional and len(set(values)) <= max_tag_count)
        or all(map(str.isupper, [*second, *values]))
    )
    return _WORD_AND_TAGS if has_tags else _Layout(0, [1], None)


def read_tag_lexicon(path: Path) -> dict[str, list[str]]:
    """The tags of each word. Without a header, a row has a word and any number of tags."""
    lexicon: dict[str, list[str]] = {}
    for line, (word, tag, _) in _read_entries(path, _WORD_AND_TAGS):
        if not tag:
            raise CorpusError(path, line, "expected a word and its tags, with a tab between each")
        lexicon.setdefault(word, []).append(tag)
    return lexicon


def read_lemma_lexicon(path: Path) -> dict[str, dict[str, str]]:
    """The lemma of each word for each tag, or for the tag "" if it has none."""
    lexicon: dict[str, dict[str, str]] = {}
    for line, (word, tag, lemma) in _read_entries(path):
        if not lemma:
            message = f"no lemma for {word!r}; give each word one, under the header word, lemma"
            raise CorpusError(path, line, message)
        lexicon.setdefault(word, {})[tag] = lemma
    return lexicon
