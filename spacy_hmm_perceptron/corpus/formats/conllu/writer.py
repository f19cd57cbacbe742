"""Writing CoNLL-U: new sentences, or the input's lines with the predicted fields replaced."""

import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from ...data.batch import Batch, Document, expand_ranges
from ...data.string_ids import Slices, StringIds, get_string_id, map_strings
from ...data.values import format_value, replace_line_breaks
from ...rendering.templates import (
    Fragment,
    Numbers,
    Rows,
    join_fragments,
    render_rows,
    render_sentences,
)
from ..base import OutputBatch, WriteOptions
from ..records import format_field
from .fields import FIELD_BY_COLUMN, FIELDS, PLUS_HEADER, format_plus_header, format_space_after
from .line_kinds import BLANK
from .parser import ConlluTable

_CONFIDENCE_PREFIX = "Confidence="


def render_conllu(batch: Batch, options: WriteOptions) -> Slices:
    """Each sentence, without the comments that `join_conllu_batches` adds."""
    if batch.conllu is not None:
        return _replace_fields(batch, batch.conllu, options)
    # The specification requires NFC. Words that the user has tokenized stay as they are.
    format_form = _compose_form if batch.is_raw_text else format_value
    strings, (starts, stops, _) = batch.strings, batch.multiwords
    forms, spaces = batch.get_surface_tokens()
    text = (
        map_strings(strings, forms, format_form) * (forms != 0),
        map_strings(strings, spaces, _compose if batch.is_raw_text else replace_line_breaks),
    )
    fields: dict[str, Fragment] = {
        name: batch.format_column(name) if name in batch.columns else "_"
        for name in FIELD_BY_COLUMN
    }
    if batch.is_tag_copied and "tag" not in options.attrs:
        fields["tag"] = "_"
    if "lemma" in batch.columns:
        fields["lemma"] = map_strings(strings, batch.columns["lemma"], format_form)
    word_ids = batch.compute_word_ids()
    misc = map_strings(strings, batch.get_spaces_after(), format_space_after)
    range_lines: Fragment = ""
    if len(starts):
        range_ids = Numbers(word_ids[starts]), "-", Numbers(word_ids[stops - 1])
        range_fields = "\t", text[0][starts], "\t_" * 7 + "\t", misc[stops - 1], "\n"
        lines = render_rows(strings, len(starts), *range_ids, *range_fields)
        bounds = np.zeros((2, len(batch)), np.int64)
        bounds[:, starts] = lines.starts, lines.stops
        range_lines = Slices(lines.data, *bounds)
        misc[expand_ranges(starts, stops)] = get_string_id(strings, "_")
    words = map_strings(strings, batch.columns["orth"], format_form)
    row = join_fragments("\t", [Numbers(word_ids), words, *fields.values(), "_"])
    rows = Rows(range_lines, *row, "\t", *_add_confidence(batch, misc, options), "\n")
    return render_sentences(batch, "# text = ", Rows(*text), "\n", rows, "\n")


def join_conllu_batches(batches: Iterable[OutputBatch]) -> Iterator[bytes]:
    """Add `# newdoc`, `# newpar` and `# sent_id`, except to sentences copied from CoNLL-U."""
    fields: tuple[str, ...] = FIELDS
    for batch in batches:
        previous_fields, fields = fields, batch.field_names or FIELDS
        if fields != previous_fields and not PLUS_HEADER.search(batch.text.data):
            yield format_plus_header(fields) + b"\n"
        if batch.is_copy:
            yield batch.text.data
            continue
        prefixes = {
            index: f"# sent_id = {sent_id}\n" for index, sent_id in enumerate(batch.sent_ids)
        }
        for index in batch.paragraphs:
            prefixes[index] = "# newpar\n" + prefixes[index]
        for index, document in batch.documents.items():
            prefixes[index] = _format_document(document) + prefixes[index]
        yield batch.insert_prefixes(prefixes)


def _format_document(document: Document) -> str:
    comments = [f"newdoc id = {document.id}" if document.id else "newdoc"]
    comments += (f"meta::{name} = {format_field(value)}" for name, value in document.fields.items())
    return "".join(f"# {_compose_form(comment).replace('\0', '\ufffd')}\n" for comment in comments)


def _compose(text: str) -> str:
    return unicodedata.normalize("NFC", replace_line_breaks(text))


def _compose_form(form: str) -> str:
    return unicodedata.normalize("NFC", format_value(form))


def _add_confidence(batch: Batch, misc: StringIds, options: WriteOptions) -> list[Fragment]:
    if not options.confidence:
        return [misc]
    other_items = map_strings(batch.strings, misc, _format_other_items)
    return [_CONFIDENCE_PREFIX, batch.format_column("confidence"), other_items]


def _format_other_items(misc: str) -> str:
    items = misc.strip().split("|")
    return "".join(
        f"|{item}" for item in items if item != "_" and not item.startswith(_CONFIDENCE_PREFIX)
    )


def _replace_fields(batch: Batch, table: ConlluTable, options: WriteOptions) -> Slices:
    """Copy the bytes between the predicted fields."""
    replacements: dict[str, tuple[Slices, list[Fragment]]] = {}
    for name, field in FIELD_BY_COLUMN.items():
        if (name in options.attrs or name in batch.columns) and field in table.fields:
            cells, values = table.get_field(field), batch.format_column(name)
            if name not in options.attrs:
                # A component such as a rule sets only some values; the others stay.
                is_set = values != get_string_id(batch.strings, "_")
                cells, values = (
                    cells._replace(stops=np.where(is_set, cells.stops, cells.starts)),
                    values * is_set,
                )
            replacements[field] = cells, [values]
    if options.confidence:
        cells = table.get_field("MISC")
        replacements["MISC"] = cells, _add_confidence(batch, cells.intern(batch.strings), options)
    ordered = [replacements[field] for field in table.fields if field in replacements]

    data, last_words = table.cells.data, batch.sentence_offsets[1:] - 1
    blank_lines = np.flatnonzero(table.kinds == BLANK)
    end_lines = blank_lines[blank_lines.searchsorted(table.word_lines[last_words])]
    bounds = np.append(0, table.cells.get_lines().stops[end_lines])
    last_stops = ordered[-1][0].stops
    copy_starts = np.roll(last_stops, 1)
    copy_starts[batch.sentence_offsets[:-1]] = bounds[:-1]
    fragments: list[Fragment] = []
    for cells, new_values in ordered:
        fragments += Slices(data, copy_starts, cells.starts), *new_values
        copy_starts = cells.stops
    text = render_sentences(
        batch, Rows(*fragments), Slices(data, last_stops[last_words], bounds[1:])
    )
    return text._replace(data=text.data + data[bounds[-1] :])
