"""The kinds of line in a vertical file, and what its columns hold."""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from .....attributes import UD_TAGS
from ....data.values import is_valid_feats
from ....files.streams import InputFile
from ..layout import IGNORED_COLUMN, ColumnNames, parse_header, resembles_lemmas

_SAMPLE_LINE_COUNT = 5000
_MIN_MATCHING_FRACTION = 0.9
_TAG = re.compile(rb"<(/?)([A-Za-z_!?\x80-\xff][^\s>/]*+)[^\t]*>")
_PROBABILITY = re.compile(r"[01]\.\d+")


class LineKind(IntEnum):
    """The kinds from BLANK on end a sentence. OTHER_TAG does in a file with no `<s>`."""

    WORD = 0
    GLUE = 1
    EMPTY_ELEMENT = 2
    OTHER_TAG = 3
    BLANK = 4
    SENTENCE_TAG = 5
    PARAGRAPH_START = 6
    DOCUMENT_START = 7
    BLOCK_END = 8


class VerticalLayout(NamedTuple):
    """What the first lines of a file show.

    splits_at_punctuation: neither `<s>` nor blank lines mark the sentences.
    """

    columns: ColumnNames
    has_sentence_tags: bool
    has_end_tags: bool
    has_glue_tags: bool
    has_header: bool
    splits_at_punctuation: bool


@lru_cache(1024)
def classify_line(line: bytes) -> LineKind:
    """The kind of a line of UTF-8."""
    if not (tag := _TAG.fullmatch(line := line.strip())):
        return LineKind.WORD if line else LineKind.BLANK
    is_end, name = tag[1], tag[2].lower()
    if name == b"s":
        return LineKind.SENTENCE_TAG
    if line.endswith(b"/>") or name.startswith((b"!", b"?")):
        return LineKind.GLUE if name == b"g" else LineKind.EMPTY_ELEMENT
    if name not in (b"p", b"doc", b"text"):
        return LineKind.OTHER_TAG
    if is_end:
        return LineKind.BLOCK_END
    return LineKind.PARAGRAPH_START if name == b"p" else LineKind.DOCUMENT_START


def _parse_sample(text: str) -> tuple[set[LineKind], list[list[str]]]:
    lines = text.removesuffix("\n").split("\n", _SAMPLE_LINE_COUNT)[:_SAMPLE_LINE_COUNT]
    kinds = [classify_line(line.encode()) for line in lines]
    rows = [line.strip().split("\t") for line, kind in zip(lines, kinds, strict=True) if not kind]
    return set(kinds), rows


def detect_vertical(text: str) -> bool:
    """Whether `text` has a word on each line, and either `<s>` or columns."""
    kinds, rows = _parse_sample(text[: text.rfind("\n") + 1] or text)
    word_count = sum(len(row[0].split()) == 1 and "</" not in row[0] for row in rows)
    has_columns = all(len(row) > 1 and " " not in row[1] for row in rows)
    has_tags = not kinds.issubset((LineKind.WORD, LineKind.BLANK))
    return word_count > _MIN_MATCHING_FRACTION * len(rows) and (
        (has_columns and (has_tags or len(rows) > 2))
        or (LineKind.SENTENCE_TAG in kinds and not text.startswith("<?xml"))
    )


def infer_layout(file: InputFile) -> VerticalLayout:
    """Look at the first lines of `file`."""
    text = file.peek_text(lambda text: text.count("\n") > _SAMPLE_LINE_COUNT)
    kinds, rows = _parse_sample(text)
    header = parse_header(rows[0]) if rows else None
    columns = file.options.columns or header or _infer_columns(rows)
    return VerticalLayout(
        columns,
        LineKind.SENTENCE_TAG in kinds,
        "\n</" in text,
        LineKind.GLUE in kinds,
        header is not None,
        columns[0] == "word" and kinds.isdisjoint((LineKind.SENTENCE_TAG, LineKind.BLANK)),
    )


def _infer_columns(rows: list[list[str]]) -> ColumnNames:
    """Name each column by its values. The word is first."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return ("word",)
    width = max(widths, key=lambda width: (widths[width], width))
    words, *columns = zip(*(row for row in rows if len(row) == width), strict=True)
    names = ["word"]
    for index, cells in enumerate(columns):
        values = [cell.strip() for cell in cells if cell.strip() not in ("", "_")]
        minimum = _MIN_MATCHING_FRACTION * len(values)
        if not values or all(map(_PROBABILITY.fullmatch, values)):
            candidates: tuple[str, ...] = ()
        elif sum(map(UD_TAGS.__contains__, values)) > minimum:
            candidates = ("pos", "tag")
        elif sum(map(is_valid_feats, values)) > minimum and len(columns) > 1:
            candidates = ("morph",)
        elif resembles_lemmas(words, [cell.strip("_") for cell in cells]) and len(columns) > 1:
            candidates = ("lemma",)
        else:
            # Lemmas need not resemble their words in a few lines, but they follow the tag.
            candidates = ("tag", "lemma") if index == len(columns) - 1 == 1 else ("tag",)
        names.append(next((name for name in candidates if name not in names), IGNORED_COLUMN))
    return tuple(names)
