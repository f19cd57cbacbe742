"""Tagged text: `word/TAG` or `word_TAG`, with further attributes as in `word/TAG/lemma`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import chain, dropwhile, islice

from ...data.batch import Batch
from ...data.sentence import Sentence
from ...data.string_ids import Slices
from ...errors import CorpusError, ReadStatistics
from ...files.streams import InputFile, TextBlock
from ...rendering.templates import Rows, join_fragments, render_sentences
from ..base import Format, WriteOptions
from .boundaries import SentenceRule, choose_sentence_rule, mark_sentence_starts
from .delimited import NumberedLine
from .joined import format_rows
from .layout import SAMPLE_WORD_COUNT, ColumnNames, ensure_word_column, interpret_tag_columns
from .rows import MarkedRow, Row, build_sentences

_DEFAULT_COLUMNS = ("word", "tag")
_SAMPLE_LINE_COUNT = 200
_MIN_LAYOUT_FRACTION = 0.9
_ITEM = re.compile(r"[^ \t]+")
_TAGGED_ITEM = re.compile(r"(?!\w+://).+[/_][^/_]{1,20}")
_ALPHABETIC_TAG = re.compile(r"[/_][^\W\d_]")
# The Chinese Treebank wraps sentences in lines such as <S ID=1> and </S>.
_MARKUP_LINE = re.compile(r"\s*(?:</?[A-Za-z][^<>\t]*>|<(\w+)>[^\t]*</\1>)\s*")
# The Penn Treebank gives each noun phrase a line in brackets, and rules off paragraphs.
_CHUNK_LINE = re.compile(r"\[ (.*) \]")
_RULE_LINE = re.compile("={10,}")
_CHARACTER_REFERENCE = re.compile(r"&#([1-9]\d{0,3}|1\d{4});")
_LINE_BREAK_OR_SPACE = re.compile(r"[^\S\xa0\u202f]+")


def read_inline_tagged(file: InputFile, separator: str) -> Iterator[Sentence]:
    """Read one sentence a line, one word a line, or the Penn Treebank's chunked lines."""
    path, columns, statistics = file.path, file.options.columns, file.options.statistics
    lines: Iterator[NumberedLine]
    lines = dropwhile(lambda line: not line[1], _iter_lines(file.read_blocks(), statistics))
    sample = list(islice(lines, _SAMPLE_LINE_COUNT))
    lines = chain(sample, lines)
    sample = [(line, text) for line, text in sample if text]
    items = [*_ITEM.findall(text) for _, text in sample]
    is_chunked = any(
        _CHUNK_LINE.fullmatch(text) or _RULE_LINE.fullmatch(text) for _, text in sample
    )
    if not columns and _has_extra_fields(items, separator):
        example = max(items[:10], key=len)
        message = f"items such as {example!r:.60} have several attributes; give --columns"
        raise CorpusError(path, sample[0][0], f"{message}, such as --columns word,tag,lemma")
    names = columns or _DEFAULT_COLUMNS
    names = ensure_word_column(names)
    if not columns:
        file.report_inference(f"columns {separator.join(names)}")
    parser = _ItemParser(separator, names, statistics)
    if is_chunked:
        marked_rows = mark_sentence_starts(
            parser.parse_chunked_lines(lines), names, SentenceRule.PUNCTUATION
        )
    elif sum(len(text.split()) == 1 for _, text in sample) >= _MIN_LAYOUT_FRACTION * len(sample):
        rows = parser.parse_word_lines(lines)
        rule = choose_sentence_rule(first_rows := list(islice(rows, SAMPLE_WORD_COUNT)), names)
        marked_rows = mark_sentence_starts(chain(first_rows, rows), names, rule)
    else:
        marked_rows = parser.parse_sentence_lines(lines)
    sentences = build_sentences(path, marked_rows, names, statistics)
    yield from interpret_tag_columns(sentences, statistics, is_explicit=columns is not None)


def _iter_lines(blocks: Iterable[TextBlock], statistics: ReadStatistics) -> Iterator[NumberedLine]:
    """Stripped lines. Markup becomes a blank line."""
    for block in blocks:
        for line, text in enumerate(block.text[:-1].split("\n"), block.line):
            is_markup = "<" in text and _MARKUP_LINE.fullmatch(text)
            if is_markup:
                statistics.dropped["markup lines"] += 1
            yield line, "" if is_markup else text.strip()


def select_item_lines(text: str) -> list[str]:
    """The lines of `text` that are neither blank, rules nor markup."""
    return [
        line for line in text.split("\n") if line.strip(" \t=") and not _MARKUP_LINE.fullmatch(line)
    ]


def _list_items(text: str) -> list[str]:
    items = _ITEM.findall(" ".join(select_item_lines(text)))
    return [item for item in items if item not in ("[", "]")]


def choose_separator(text: str) -> str | None:
    """The separator that most items have, if there is one and the other is less frequent."""
    items = _list_items(text)
    slash_count, underscore_count = (
        sum(separator in item[1:-1] for item in items) for separator in "/_"
    )
    if slash_count == underscore_count or 2 * max(slash_count, underscore_count) <= len(items):
        return None
    return "/" if slash_count > underscore_count else "_"


def is_tagged_text(text: str) -> bool:
    """Whether every item of `text` ends in a separator and a short tag, and none is a URL.

    Tags that are all numbers are those of dates, fractions or file names.
    """
    items = _list_items(text) if "/" in text or "_" in text else []
    if len(items) <= 2 or not all(map(_TAGGED_ITEM.fullmatch, items)):
        return False
    return any(map(_ALPHABETIC_TAG.search, items))


def _has_extra_fields(items: list[str], separator: str) -> bool:
    return len(items) > 2 and all(item[1:].count(separator) > 1 for item in items)


class _ItemParser:
    """Turns lines of items such as `dog/NN` into rows. Only the word can contain the separator."""

    def __init__(self, separator: str, columns: ColumnNames, statistics: ReadStatistics) -> None:
        self.separator, self.columns, self.statistics = separator, columns, statistics

    def parse_sentence_lines(self, lines: Iterable[NumberedLine]) -> Iterator[MarkedRow]:
        for line, text in lines:
            for index, row in enumerate(self._parse_line(line, text)):
                yield index == 0, row

    def parse_word_lines(self, lines: Iterable[NumberedLine]) -> Iterator[Row]:
        for line, text in lines:
            yield from self._parse_line(line, text) if text else [Row(line, ())]

    def parse_chunked_lines(self, lines: Iterable[NumberedLine]) -> Iterator[Row]:
        follows_chunk = follows_blank = False
        for line, text in lines:
            if _RULE_LINE.fullmatch(text):
                follows_chunk, text = False, ""
            if text:
                chunk = _CHUNK_LINE.fullmatch(text)
                # One blank line also separates two adjacent chunks of a sentence.
                if follows_blank and not (follows_chunk and chunk):
                    yield Row(line, ())
                yield from self._parse_line(line, (chunk[1] if chunk else text).replace("\\/", "/"))
                follows_chunk = chunk is not None
            follows_blank = not text

    def _parse_line(self, line: int, text: str) -> Iterator[Row]:
        word_index, count = self.columns.index("word"), len(self.columns)
        for item in _ITEM.findall(text):
            if cells := _split_item(item, self.separator, word_index, count):
                yield Row(line, cells)
            elif item.strip().rfind(self.separator) == 0 and len(item) > 1:
                self.statistics.dropped["tags without a word"] += 1
            else:
                expected = self.separator.join(self.columns).replace("tag", "TAG")
                yield Row(line, [item], f"expected {expected}, found {item!r:.60}")


@lru_cache(maxsize=1 << 16)
def _split_item(item: str, separator: str, word_index: int, count: int) -> tuple[str, ...] | None:
    """The `count` values of an item, or None if it is invalid."""
    *values, rest = item.split(separator, word_index)
    values += rest.rsplit(separator, count - word_index - 1)
    if len(values) != count or not all(values):
        return None
    if item.isprintable() and "&" not in item:
        return tuple(values)
    # Other whitespace inside a word is the word's own, unless it follows a tag.
    segments = (word := values.pop(word_index)).split()
    if (
        not segments
        or any(separator in segment for segment in segments[:-1])
        or any(value.split() != [value] for value in values)
    ):
        return None
    values = list(map(_unescape_value, values))
    return *values[:word_index], word, *values[word_index:]


def _unescape_value(value: str) -> str:
    return _CHARACTER_REFERENCE.sub(lambda match: chr(int(match[1])), value)


def escape_inline_word(word: str) -> str:
    """A space inside a word becomes `_`, since spaces separate words."""
    return _LINE_BREAK_OR_SPACE.sub("_", word)


def escape_inline_value(value: str, separator: str) -> str:
    """Write a separator, whitespace or `>` in a tag or lemma as a character reference."""
    return re.sub(rf"[{separator}\s>]|&(?=#)", lambda match: f"&#{ord(match[0])};", value)


_VALUE_ESCAPES = frozendict(
    {separator: partial(escape_inline_value, separator=separator) for separator in "/_"}
)


def render_inline(batch: Batch, options: WriteOptions, separator: str = "/") -> Slices:
    """A line of `word/TAG` for each sentence. By default it has the first predicted attribute."""
    names = replace(options, attrs=options.attrs[:1]).get_columns("token")
    escapes = [
        escape_inline_word if name in ("word", "token") else _VALUE_ESCAPES[separator]
        for name in names
    ]
    indices, values = format_rows(batch, names, escapes)
    rows = Rows(*join_fragments(separator, values), separator=" ", word_indices=indices)
    return render_sentences(batch, rows, "\n")


INLINE_EXTENSIONS = (".pos", ".tagged")
FORMATS = (
    Format("slash", INLINE_EXTENSIONS, "word/TAG", partial(read_inline_tagged, separator="/")),
    Format(
        "underscore",
        INLINE_EXTENSIONS,
        "word_TAG",
        partial(read_inline_tagged, separator="_"),
        render=partial(render_inline, separator="_"),
        writes_tokens=True,
        writes_spacing=False,
    ),
)
