"""Reading dictionaries and user lexicons: tables of words with their tags and lemmas."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..errors import ENCODING_MESSAGE, CorpusError, ReadStatistics
from ..files.streams import InputFile, ReadOptions, get_format_extension
from ..formats.conllu.reader import detect_conllu
from ..formats.tables.delimited import NumberedLine, choose_delimiter, read_delimited_rows
from ..formats.tables.layout import (
    SAMPLE_WORD_COUNT,
    are_ud_tags,
    get_column_name,
    resembles_lemmas,
)
from ..formats.tables.reading import MAX_TITLE_ROWS, find_header
from ..formats.tables.rows import Row, get_cell, get_column_values, has_cells, validate_row
from ..formats.tables.xlsx import read_sheets
from .lookups import LOOKUPS, read_lemma_tables, record_lookups_source

_MAX_TAG_COLUMNS = 20
_MIN_WORDS_TO_COMPARE = 20
_MAX_SPACED_TAG_FRACTION, _MAX_MEAN_TAG_LENGTH = 0.1, 2
# XML, JSON, or Toolbox's field markers.
_START_OF_MARKUP = re.compile(r'\s*(<[?!]|<[\w:]+[^<>]*>.*</|[\[{]\s*[{"]|\\\w+ )', re.DOTALL)
_MARKDOWN_LINE = re.compile(r"^ *(```\w*|\|.+\|.+\|)[ \t,;]*$", re.MULTILINE)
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

    def format_columns(self, width: int) -> str:
        """What each of the first columns holds."""
        names = dict.fromkeys(self.tag_indices, "tag") | {
            self.lemma_index: "lemma",
            self.word_index: "word",
        }
        return ",".join(names.get(index, "_") for index in range(width))


_WORD_AND_TAGS = _Layout(0, list(range(1, _MAX_TAG_COLUMNS + 1)), None)


def load_dictionary(
    source: str | Path | list[DictionaryEntry],
    lang: str,
    nlp: Language | None = None,
    statistics: ReadStatistics | None = None,
) -> list[DictionaryEntry]:
    """The entries for a value of the setting `dictionary`: "lookups", a file, or entries.

    nlp: the pipeline whose meta.json is to name the source of "lookups".
    """
    if source != LOOKUPS:
        return source if isinstance(source, list) else read_dictionary(source, statistics)
    entries = list(map(DictionaryEntry._make, read_lemma_tables(lang)))
    if nlp:
        record_lookups_source(nlp)
    return entries


def read_dictionary(
    path: Path | str, statistics: ReadStatistics | None = None
) -> list[DictionaryEntry]:
    """Read UTF-8 text with separated columns, or each sheet of an `.xlsx` workbook.

    A header names the columns. Without one, the word is first, and the other columns are told
    apart by their values. A word with several tags gets an entry for each.
    """
    file = InputFile(Path(path), ReadOptions(statistics=statistics or ReadStatistics()))
    if not (entries := [entry for _, entry in _read_entries(file)]):
        raise CorpusError(file.path, None, "the dictionary has no entries")
    return entries


def _read_entries(
    file: InputFile, default_layout: _Layout | None = None
) -> Iterator[tuple[int, DictionaryEntry]]:
    """Each entry with its line. Without a header or `default_layout`, the values decide."""
    path = file.path
    for rows in _read_tables(file):
        rows = filter(has_cells, rows)
        layout, sample = _find_layout(path, list(islice(rows, SAMPLE_WORD_COUNT)), default_layout)
        if sample:
            file.report_inference(
                f"columns {layout.format_columns(max(len(x.cells) for x in sample))}"
            )
        lemma_indices = [] if layout.lemma_index is None else [layout.lemma_index]
        for row in chain(sample, rows):
            word = get_cell(row, layout.word_index)
            lemma = get_cell(row, lemma_indices[0]) if lemma_indices else ""
            if row.error or row.converted or not (word and "".join(row.cells).isprintable()):
                _validate_entry(path, row, [layout.word_index, *lemma_indices, *layout.tag_indices])
            cells = [row.cells[index] for index in layout.tag_indices if index < len(row.cells)]
            for cell in [*filter(None, cells)] or [""]:
                has_several = " " in cell and layout is not default_layout
                for tag in _TAG_SEPARATOR.split(cell) if has_several else [cell]:
                    yield row.line, DictionaryEntry(word, tag, lemma)


def _read_tables(file: InputFile) -> Iterable[Iterator[Row]]:
    if not file.path.exists() or file.path.is_dir():
        raise CorpusError(file.path, None, "no such file")
    if get_format_extension(file.path) == ".xlsx":
        return (rows for _, rows in read_sheets(file))
    text = file.peek_lines(SAMPLE_WORD_COUNT)
    if _START_OF_MARKUP.match(text) or detect_conllu(text):
        message = "not a table; export the dictionary as CSV, with a row for each word and tag"
        raise CorpusError(file.path, None, message)
    if match := _MARKDOWN_LINE.search(text):
        message = "Markdown is not a table; keep only the rows, with a tab between the cells"
        raise CorpusError(file.path, 1 + text.count("\n", 0, match.start()), message)
    lines = list(enumerate(text.split("\n"), 1))
    delimiter = choose_delimiter(lines, ReadOptions(columns=("word",)))
    if delimiter == " " and ("\t" in text or not _has_spaced_tags(file.path, lines)):
        delimiter = "\t"  # Each line is one word or phrase.
    return [read_delimited_rows(file, delimiter=delimiter, is_ragged=True)]


def _has_spaced_tags(path: Path, lines: list[NumberedLine]) -> bool:
    """Whether the second word of each line is a tag, rather than the rest of a phrase."""
    rows = [(line, items) for line, text in lines if len(items := text.split()) > 1]
    if not rows or find_header([Row(*rows[0])]):
        return True
    second, last = ([items[index] for _, items in rows] for index in (1, -1))
    is_repeated = len(set(second)) <= _MAX_SPACED_TAG_FRACTION * len(rows)
    is_short = len("".join(second)) <= _MAX_MEAN_TAG_LENGTH * len(rows)
    if not (is_repeated or is_short or are_ud_tags(second) or any(map(str.isupper, last))):
        return False
    for line, (_, tag, *rest) in rows:
        if rest and tag.islower() and rest[-1].isupper():
            raise CorpusError(path, line, "a phrase needs a tab or a comma between it and its tag")
    return is_repeated or is_short or are_ud_tags(second) or "".join(second).isupper()


def _validate_entry(path: Path, row: Row, indices: list[int]) -> None:
    try:
        validate_row(path, row, indices)
    except CorpusError as error:
        if error.message != ENCODING_MESSAGE:
            raise
        raise CorpusError(path, row.line, "not UTF-8 text; save the file as UTF-8") from None


def _find_layout(
    path: Path, sample: list[Row], default: _Layout | None
) -> tuple[_Layout, list[Row]]:
    """The layout, and the rows of `sample` below any title and header."""
    is_word_list = not any(any(row.cells[1:]) for row in sample)
    for index, row in enumerate(sample[: 1 if is_word_list else MAX_TITLE_ROWS]):
        names = list(map(get_column_name, row.cells))
        word_name = "word" if "word" in names else "lemma"
        # A row such as `word,noun` is an entry, but one such as `Word,Gloss` is not.
        has_headings = index == 0 and len(names) > 1 and all(map(str.istitle, row.cells))
        if word_name in names and (len(set(names) - {None}) > 1 or is_word_list or has_headings):
            if names.count("word") > 1 or names.count("lemma") > 1:
                raise CorpusError(
                    path, row.line, "two columns could be the word, or the lemma; rename one"
                )
            tag_indices = [column for column, name in enumerate(names) if name in ("pos", "tag")]
            lemma_index = names.index("lemma") if "lemma" in names else None
            return _Layout(names.index(word_name), tag_indices, lemma_index), sample[index + 1 :]
    rows = [row for row in sample if any(row.cells[1:])]
    if rows and _is_header(rows[0], rows[1:]):
        message = "the header names no column of words; name one of them word"
        raise CorpusError(path, rows[0].line, message)
    return default or _infer_layout(path, rows), sample


def _is_header(row: Row, body: list[Row]) -> bool:
    """Whether a row has a known heading, and is no entry such as `tag,noun` or `'s,POS`."""
    first, *others = row.cells
    has_heading = any(map(get_column_name, others)) or (
        get_column_name(first) is not None and first[0].isupper() and not others[0].isupper()
    )
    is_repeated = any(other.cells[1] == others[0] for other in body)
    return has_heading and first[:1].isalpha() and not is_repeated


def _infer_layout(path: Path, sample: list[Row]) -> _Layout:
    words, second, third = (get_column_values(sample, index) for index in range(3))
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
    for line, (word, tag, _) in _read_entries(InputFile(path), _WORD_AND_TAGS):
        if not tag:
            raise CorpusError(path, line, "expected a word and its tags, with a tab between each")
        lexicon.setdefault(word, []).append(tag)
    return lexicon


def read_lemma_lexicon(path: Path) -> dict[str, dict[str, str]]:
    """The lemma of each word for each tag, or for the tag "" if it has none."""
    lexicon: dict[str, dict[str, str]] = {}
    for line, (word, tag, lemma) in _read_entries(InputFile(path)):
        if not lemma:
            message = f"no lemma for {word!r}; give each word one, under the header word, lemma"
            raise CorpusError(path, line, message)
        lexicon.setdefault(word, {})[tag] = lemma
    return lexicon
