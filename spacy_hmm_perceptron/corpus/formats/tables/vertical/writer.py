"""Writing vertical text."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ....data.batch import Batch, Document
from ....data.string_ids import Slices
from ....rendering.templates import Fragment, Rows, join_fragments, render_sentences
from ...base import OutputBatch, WriteOptions

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
# XML has no way to write the control characters, not even as references.
_SPECIAL_IN_TEXT = re.compile(r"[&<>\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPECIAL_IN_ATTRIBUTE = re.compile(r'["\t\n\r\x85\u2028\u2029]')
_NOT_IN_NAME = re.compile(r"[^\w.-]|^(?=[\d.-]|$)")
_GENERATED_ROOT = re.compile(rb"\s*<(?:[?!]|(?:text|doc|corpus)[\s>])", re.IGNORECASE)


def escape_text(text: str) -> str:
    """`text` as the content of an XML element."""
    return _SPECIAL_IN_TEXT.sub(lambda match: _ENTITIES.get(match[0], "\ufffd"), text)


def format_start_tag(name: str, attributes: Mapping[str, str]) -> str:
    """A start tag that fits on one line."""
    escaped_values = (
        _SPECIAL_IN_ATTRIBUTE.sub(
            lambda match: _ENTITIES.get(match[0]) or f"&#{ord(match[0])};", escape_text(value)
        )
        for value in attributes.values()
    )
    return f"<{name}{''.join(map(' {}="{}"'.format, attributes, escaped_values, strict=True))}>"


def render_vertical(batch: Batch, options: WriteOptions) -> Slices:
    """Each sentence, with `<s>`, `<g/>` and any markup of the input."""
    markup, is_first = batch.markup, batch.columns["sent_start"] != 0
    cells = join_fragments(
        "\t", [batch.format_column(name, escape_text) for name in options.get_columns()]
    )
    glue: Fragment = ""
    if batch.spaces_after is not None and not (markup and markup.has_glue_tags):
        glue = batch.select_string(np.roll(batch.spaces_after == 0, 1) & ~is_first, "<g/>\n")
    if markup is None:
        return render_sentences(batch, "<s>\n", Rows(glue, *cells, "\n"), "</s>\n")
    start_tags = "" if markup.has_sentence_tags else batch.select_string(is_first, "<s>\n")
    rows = Rows(markup.leading, start_tags, glue, *cells, "\n")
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
    attributes = {"id": document.id}
    for name, value in document.fields.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        attributes[_NOT_IN_NAME.sub("_", name)] = text
    return format_start_tag("text", attributes) + "\n"
