"""Writing vertical text."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from ....data.batch import Batch, Document
from ....data.string_ids import Slices
from ....rendering.templates import Fragment, Rows, join_fragments, render_sentences
from ...base import OutputBatch, WriteOptions
from ...records import format_field
from ..joined import format_rows

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# XML has no way to write the control characters, not even as references.
_SPECIAL_IN_TEXT = re.compile(r"[&<>\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL_IN_ATTRIBUTE = re.compile(r'["\t\n\r\x85\u2028\u2029]')
# CWB reads no other names, and no longer lines.
_NOT_IN_NAME = re.compile(r"[^A-Za-z0-9_-]|^(?=[0-9-]|$)")
MAX_LINE_BYTES = 65_534
_MAX_CELL_BYTES = MAX_LINE_BYTES // 8  # A row has fewer columns.
_CUT_REFERENCE = re.compile(r"&[#\w]*$")
_logger = logging.getLogger(__name__)
_GENERATED_ROOT = re.compile(rb"\s*<(?:[?!]|(?:text|doc|corpus)[\s>])", re.IGNORECASE)


def escape_text(text: str) -> str:
    """`text` as the content of an XML element."""
    return _SPECIAL_IN_TEXT.sub(lambda match: _ENTITIES.get(match[0], "\ufffd"), text)


def _shorten(escaped: str, max_bytes: int) -> str:
    if len(data := escaped.encode()) <= max_bytes:
        return escaped
    _logger.warning("warning: shortened %r to fit in a line of vertical text", escaped[:30] + "…")
    return _CUT_REFERENCE.sub("", data[: max(max_bytes - 3, 0)].decode(errors="ignore")) + "…"


def _escape_cell(text: str) -> str:
    return _shorten(escape_text(text), _MAX_CELL_BYTES)


@lru_cache(1024)
def format_name(name: str) -> str:
    """The name of an element or attribute, with `_` for each character that CWB rejects."""
    return _NOT_IN_NAME.sub("_", name)[:200]


def format_start_tag(name: str, attributes: Mapping[str, str]) -> str:
    """A start tag that fits on one line, even as that of an empty element."""
    values: dict[str, str] = {}
    for key, value in attributes.items():
        key = format_name(key)
        while key in values:
            key += "_"
        values[key] = _SPECIAL_IN_ATTRIBUTE.sub(
            lambda match: _ENTITIES.get(match[0]) or f"&#{ord(match[0])};", escape_text(value)
        )
    members = "".join(f' {key}="{value}"' for key, value in values.items())
    tag = f"<{format_name(name)}{members}>"
    if (excess := len(tag.encode()) + len("/\n") - MAX_LINE_BYTES) <= 0:
        return tag
    longest = max(values, key=lambda key: len(values[key].encode()))
    shortened = _shorten(values[longest], len(values[longest].encode()) - excess)
    if len(shortened) < 2:  # Removing one value is not enough.
        original = list(attributes)[list(values).index(longest)]
        return format_start_tag(name, {key: x for key, x in attributes.items() if key != original})
    return tag.replace(f' {longest}="{values[longest]}"', f' {longest}="{shortened}"', 1)


def render_vertical(batch: Batch, options: WriteOptions) -> Slices:
    """Each sentence, with `<s>`, `<g/>` and any markup of the input."""
    names = options.get_columns("token")
    indices, values = format_rows(batch, names, [_escape_cell] * len(names))
    markup, is_first = batch.markup, batch.columns["sent_start"][indices] != 0
    cells = join_fragments("\t", values)
    glue: Fragment = ""
    if batch.spaces_after is not None and not (markup and markup.has_glue_tags):
        glue = batch.select_string((batch.spaces_after[indices - 1] == 0) & ~is_first, "<g/>\n")
    if markup is None:
        rows = Rows(glue, *cells, "\n", word_indices=indices)
        return render_sentences(batch, "<s>\n", rows, "</s>\n")
    start_tags = "" if markup.has_sentence_tags else batch.select_string(is_first, "<s>\n")
    rows = Rows(markup.leading.take(indices), start_tags, glue, *cells, "\n", word_indices=indices)
    text = render_sentences(batch, rows, "" if markup.has_sentence_tags else "</s>\n")
    return text._replace(data=text.data + markup.trailing)


def join_vertical_batches(batches: Iterable[OutputBatch]) -> Iterator[bytes]:
    """Add `<text>` around each document, unless it has its own, and `<p>` around paragraphs."""
    text_end = paragraph_end = ""
    for batch in batches:
        prefixes, paragraphs = {}, set(batch.paragraphs)
        for index in sorted({*paragraphs, *batch.documents}):
            prefix = paragraph_end
            if document := batch.documents.get(index):
                has_generated_root = batch.is_copy and _GENERATED_ROOT.match(batch.text.data)
                prefix += text_end + ("" if has_generated_root else _format_text_tag(document))
                text_end = "" if has_generated_root else "</text>\n"
            paragraph_end = "</p>\n" if index in paragraphs else ""
            prefixes[index] = prefix + ("<p>\n" if paragraph_end else "")
        yield batch.insert_prefixes(prefixes)
    yield (paragraph_end + text_end).encode()


def _format_text_tag(document: Document) -> str:
    fields = {name: format_field(value) for name, value in document.fields.items()}
    return format_start_tag("text", {"id": document.id} | fields) + "\n"
