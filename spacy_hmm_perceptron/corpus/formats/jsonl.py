"""JSON Lines: records with a text to tag, or one annotated sentence a line."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ...attributes import EMPTY_MORPH, PREDICTED_ATTRS
from ..data.batch import Batch
from ..data.sentence import LONG_SENTENCE_MESSAGE, MAX_SENTENCE_WORDS, MultiwordToken, Sentence
from ..data.string_ids import Slices, map_strings
from ..data.values import replace_line_breaks
from ..errors import CorpusError
from ..files.streams import InputFile, ReadOptions, TextBlock, is_valid_text
from ..rendering.templates import Fragment, Numbers, Rows, render_sentences
from .base import Chunk, Format, WriteOptions, group_sentence_chunks
from .records import (
    DEFAULT_TEXT_FIELD,
    factorize_records,
    group_records,
    rename_fields,
    split_record,
)
from .tables.layout import get_column_name, interpret_tag_columns
from .text.paragraphs import TextSegments
lazy from ...kernels.arrays import factorize_values

type JsonRecord = dict[str, Any]

_MAX_BLANK_LINES = 1000
_START_OF_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')


def _parse_records[Result](
    file: InputFile, block: TextBlock, parse: Callable[[TextBlock, JsonRecord], Result]
) -> Iterator[Result]:
    """Apply `parse` to the record on each line. An error is that of an invalid sentence."""
    for number, text in enumerate(block.text.split("\n"), block.line):
        if text.strip():
            line = TextBlock(block.path, number, text)
            try:
                result = parse(line, _load_record(line))
            except CorpusError as error:
                file.options.statistics.handle_invalid_sentence(error)
            else:
                yield result


def _load_record(line: TextBlock) -> JsonRecord:
    line.validate_encoding()
    try:
        record = json.loads(line.text)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        hint = "; `jq -c .[]` converts an array" if line.text.startswith("[") else ""
        raise line.make_error(0, f"expected one JSON object a line, found {line.text!r:.60}{hint}")
    return record


def read_jsonl_chunks(file: InputFile) -> Iterator[Chunk]:
    """Chunks of the records' texts or, with annotations to keep or no text, of their words."""
    options, first = file.options, peek_record(file)
    if (
        not options.text_field
        and first
        and _has_words(first)
        and (options.keep_annotations or DEFAULT_TEXT_FIELD not in first)
    ):
        yield from group_sentence_chunks(read_jsonl(file))
        return
    parse = partial(_split_record, text_field=options.text_field or DEFAULT_TEXT_FIELD)
    for block in file.read_blocks():
        yield from group_records(file, list(_parse_records(file, block, parse)))


def peek_record(file: InputFile) -> JsonRecord | None:
    """The first record, if it is valid."""
    try:
        return _load_record(TextBlock(file.path, 1, file.peek_lines(_MAX_BLANK_LINES, str.strip)))
    except CorpusError:
        return None


def is_corpus_record(record: JsonRecord, options: ReadOptions) -> bool:
    """Whether `record` has words or, for tagging, a text."""
    text = record.get(options.text_field or DEFAULT_TEXT_FIELD)
    return _has_words(record) or (options.for_tagging and isinstance(text, str))


def _has_words(record: JsonRecord) -> bool:
    """A list such as `"words": ["keyword"]` that is neither annotated nor the text is a field."""
    lists, text = _get_lists(record), record.get(DEFAULT_TEXT_FIELD)
    return "word" in lists and (
        DEFAULT_TEXT_FIELD not in record
        or not lists.keys().isdisjoint(PREDICTED_ATTRS)
        or "".join("".join(map(str, lists["word"])).split()) == "".join(str(text).split())
    )


def _get_lists(record: JsonRecord) -> dict[str, list[Any]]:
    """The fields that are lists, by the name of their column."""
    items = reversed(record.items())
    return {
        get_column_name(name) or name: value for name, value in items if isinstance(value, list)
    }


def _split_record(line: TextBlock, record: JsonRecord, text_field: str) -> TextSegments:
    text = record.get(text_field)
    if not isinstance(text, str):
        message = (
            f'expected a string in the field "{text_field}"; the fields are {list(record)!r:.100}'
        )
        raise line.make_error(0, f"{message}, of which --text-field names one")
    if not is_valid_text(text):
        raise line.make_error(0, f'"{text_field}" has a null character or half of a surrogate pair')
    return split_record(line, text, _get_other_fields(line, record, {text_field}))


def _get_other_fields(line: TextBlock, record: JsonRecord, used_names: set[str]) -> JsonRecord:
    fields = {name: value for name, value in record.items() if name not in used_names}
    if "\\u" in line.text and not is_valid_text(json.dumps(fields, ensure_ascii=False)):
        raise line.make_error(0, "a field has half of a surrogate pair")
    return fields


def read_jsonl(file: InputFile) -> Iterator[Sentence]:
    """Sentences such as `{"words": ["Go", "!"], "pos": ["VERB", "PUNCT"]}`."""
    sentences = (*_parse_records(file, block, _parse_sentence) for block in file.read_blocks())
    return interpret_tag_columns(sentences, file.options.statistics, is_explicit=True)


def _parse_sentence(line: TextBlock, record: JsonRecord) -> Sentence:
    lists = _get_lists(record)
    words = lists.get("word")
    if not (words and _are_strings(words) and all(map(str.strip, words))):
        raise line.make_error(0, 'expected a list of strings in the field "words", none empty')
    if len(words) > MAX_SENTENCE_WORDS:
        raise line.make_error(0, LONG_SENTENCE_MESSAGE)
    sentence = Sentence(words, origin=(line.path, line.line))
    for name in filter(lists.__contains__, PREDICTED_ATTRS):
        values = lists[name]
        if not (is_valid := _are_strings(values)):
            is_valid = _are_strings(values := ["" if x is None else x for x in values])
        if not is_valid or len(values) != len(words):
            raise line.make_error(0, f"expected {len(words)} strings for {name}, one for each word")
        values = [value.strip() for value in values]
        if name != "morph" and EMPTY_MORPH in values:
            values = ["" if value == EMPTY_MORPH else value for value in values]
        sentence.columns[name] = values
    sentence.multiwords = [_parse_multiword(line, item) for item in lists.get("multiwords", ())]
    bounds = [0, *(bound for token in sentence.multiwords for bound in token[:2]), len(words)]
    if any(first > second for first, second in pairwise(bounds)):
        raise line.make_error(0, '"multiwords" must be in order, and within the sentence')
    strings = [words, [token.form for token in sentence.multiwords], *sentence.columns.values()]
    if "\\u" in line.text and not is_valid_text("".join(chain(*strings))):
        raise line.make_error(0, "a string has a null character or half of a surrogate pair")
    if isinstance(text := record.get("text"), str):
        sentence.spaces_after = sentence.align_to_text(text.strip())
    used = {id(lists[name]) for name in ("word", "multiwords", *PREDICTED_ATTRS) if name in lists}
    used_names = {name for name, value in record.items() if id(value) in used}
    used_names |= {"text"} if sentence.spaces_after else set()
    sentence.fields = rename_fields(_get_other_fields(line, record, used_names))
    return sentence


def _are_strings(values: list[Any]) -> bool:
    return {str}.issuperset(map(type, values))


def _parse_multiword(line: TextBlock, item: Any) -> MultiwordToken:
    match item:
        case [int(start), int(end), str(form)] if end - start > 1 and form.strip():
            return MultiwordToken(start, end, form)
    raise line.make_error(0, f'expected [start, end, form] in "multiwords", found {item!r:.60}')


def render_jsonl(batch: Batch, options: WriteOptions) -> Slices:
    """A line for each sentence."""
    strings = batch.strings
    forms, spaces = batch.get_surface_tokens()
    text = map_strings(strings, forms, _escape_form), map_strings(strings, spaces, _escape_string)
    parts: list[Fragment | Rows] = ['{"text": "', Rows(*text), '"']
    for name in options.get_columns():
        is_number = name in ("head", "confidence")
        if name == "word":
            name, values = "words", map_strings(strings, batch.columns["orth"], _escape_form)
        else:
            values = batch.format_column(name, _format_number if is_number else _escape_string)
        quote = "" if is_number else '"'
        parts += f', "{name}": [{quote}', Rows(values, separator=f"{quote}, {quote}"), f"{quote}]"
    if len(batch.multiwords.starts):
        parts += _render_multiwords(batch)
    if batch.offsets is not None:
        starts, stops = map(Numbers, batch.offsets)
        parts += ', "offsets": [[', Rows(starts, ", ", stops, separator="], ["), "]]"
    if batch.sentence_paths:
        paths, indices = factorize_values(batch.sentence_paths)
        parts.append(Slices.join([_format_source(x).encode() for x in paths]).take(indices))
    elif batch.path is not None:
        parts.append(_format_source(batch.path))
    if batch.lines is not None:
        parts += ', "source_line": ', Numbers(batch.lines)
    if batch.records:
        records, indices = factorize_records(batch, 1)
        members = [f", {json.dumps(x, ensure_ascii=False)[1:-1]}" if x else "" for x in records]
        parts.append(Slices.join(list(map(str.encode, members))).take(indices))
    return render_sentences(batch, *parts, "}\n")


def _format_source(path: Path) -> str:
    name = json.dumps(str(path), ensure_ascii=False)
    return ', "source_file": ' + name.encode(errors="backslashreplace").decode()


def _render_multiwords(batch: Batch) -> list[Fragment | Rows]:
    starts, stops, orth = batch.multiwords
    sentence_indices = batch.sentence_offsets.searchsorted(starts, "right") - 1
    has_any = np.bincount(sentence_indices, minlength=batch.sentence_count) > 0
    first_words = batch.sentence_offsets[sentence_indices]
    bounds = Numbers(starts - first_words), ", ", Numbers(stops - first_words)
    forms = map_strings(batch.strings, orth, _escape_form)
    rows = Rows("[", *bounds, ', "', forms, '"]', separator=", ", word_indices=starts)
    return [
        batch.select_string(has_any, ', "multiwords": ['),
        rows,
        batch.select_string(has_any, "]"),
    ]


def _escape_string(text: str) -> str:
    return json.encoder.encode_basestring(text)[1:-1]


def _escape_form(form: str) -> str:
    return _escape_string(replace_line_breaks(form))


def _format_number(value: str) -> str:
    return "null" if value == "_" else value


FORMATS = (
    Format(
        "jsonl",
        (".jsonl", ".ndjson", ".json"),
        "JSON Lines",
        read_sentences=read_jsonl,
        read_chunks=read_jsonl_chunks,
        detect=_START_OF_JSON.match,
        render=render_jsonl,
        writes_offsets=True,
    ),
)
