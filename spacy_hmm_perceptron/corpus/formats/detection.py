"""Telling a file's format from its extension, or else from its first lines."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..data.sentence import Sentence
from ..errors import STDIN, CorpusError
from ..files.streams import InputFile, get_format_extension
from .base import Format
from .conllu.reader import detect_conllu
from .tables.delimited import is_table, read_delimited_table
from .tables.inline import (
    INLINE_EXTENSIONS,
    choose_separator,
    is_tagged_text,
    read_inline_tagged,
    render_inline,
    select_item_lines,
)
from .tables.vertical.layout import detect_vertical
from .text.pretokenized import has_one_token_per_line

_SAMPLE_LINE_COUNT = 50
_MAX_COMMENT_LINES = 1000  # CoNLL-U may start with more of them than the sample has lines.
_TAGGED_SAMPLE_LINE_COUNT = 200
_MIN_TABLE_LINES = 10
_DATA_LINE = re.compile(r"^(?!#).*\S.*\n", re.MULTILINE)


def find_format_by_extension(path: Path, formats: Iterable[Format]) -> Format | None:
    """The first of `formats` that has the extension of `path`."""
    extension = get_format_extension(path)
    return next((item for item in formats if extension in item.extensions), None)


def detect_format(file: InputFile, formats: Mapping[str, Format]) -> Format:
    """The one of `formats` that `file` is in. The same bytes always give the same format."""
    found = find_format_by_extension(file.path, formats.values())
    if found and found.name != "text":
        found = _correct_format(file, found, formats)
    else:
        sample = file.peek_lines(_MAX_COMMENT_LINES, _is_sample_complete)
        detected = (item for item in formats.values() if item.detect and item.detect(sample))
        found = next(detected, None) or _get_default_format(file, formats)
    file.report_inference(f"format {found.name}")
    return found


def _correct_format(file: InputFile, named: Format, formats: Mapping[str, Format]) -> Format:
    """Some extensions are used for several formats."""
    if named.name == "tokens" and has_one_token_per_line(file.peek_lines(_SAMPLE_LINE_COUNT)):
        return formats["vertical"]
    if named.name == "xml" and detect_vertical(
        file.peek_lines(_SAMPLE_LINE_COUNT), needs_columns=True
    ):
        return formats["vertical"]
    if get_format_extension(file.path) == ".conll":
        sample = file.peek_lines(_MAX_COMMENT_LINES, _is_sample_complete)
        return formats["tsv"] if _DATA_LINE.search(sample) and not detect_conllu(sample) else named
    return named


def _is_sample_complete(text: str) -> bool:
    """A sample ends at a blank line, except in markup, so that a pipe's writer gets an answer."""
    if not (data := _DATA_LINE.search(text)):
        return False
    is_blank = not text[text.rfind("\n", 0, -1) + 1 :].strip()
    return (
        (is_blank and not data[0].lstrip().startswith("<"))
        or text.count("\n", data.start()) >= _SAMPLE_LINE_COUNT
        or data[0].startswith('{"')
    )


def _get_default_format(file: InputFile, formats: Mapping[str, Format]) -> Format:
    if "text" in formats:
        return formats["tsv" if file.options.text_field else "text"]
    if file.path == STDIN or get_format_extension(file.path) == ".txt":
        return formats["conllu" if file.path == STDIN else "tagged"]
    message = f"cannot tell the format; give --format ({', '.join(formats)})"
    raise CorpusError(file.path, None, message)


def read_tagged_text(file: InputFile) -> Iterator[Sentence]:
    """Read `word/TAG` or `word_TAG`, as the first lines show, or else a table of columns."""
    text = file.peek_lines(_TAGGED_SAMPLE_LINE_COUNT)
    if separator := choose_separator(text):
        return read_inline_tagged(file, separator)
    lines = select_item_lines(text)
    has_columns = 2 * sum("\t" in line for line in lines) > len(lines) or (
        len(lines) >= _MIN_TABLE_LINES and len({len(line.split()) for line in lines}) == 1
    )
    if has_columns or not lines or file.options.columns or is_table(text):
        return read_delimited_table(file)
    next(file.read_blocks()).validate_encoding()
    message = "this looks like raw text, but annotation is needed: words with their tags"
    hint = "if it has some, give --format slash, underscore, tsv or conllu"
    raise CorpusError(file.path, None, f"{message}; {hint}")


FORMATS = (
    Format(
        "tagged",
        INLINE_EXTENSIONS,
        "word/TAG or word_TAG",
        read_tagged_text,
        detect=is_tagged_text,
        render=render_inline,
        writes_tokens=True,
        writes_spacing=False,
    ),
)
