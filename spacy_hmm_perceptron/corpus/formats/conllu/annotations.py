"""Turning a table of CoNLL-U lines into a batch, with checks on its values."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from ....attributes import EMPTY_MORPH
from ...data.batch import MISSING_HEAD, Batch, Document, Multiwords, expand_ranges, intern_values
from ...data.string_ids import Indices, get_string_id, map_strings, map_to_integers
from ...rendering.templates import Rows, join_ranges, render_sentences
from .fields import FIELD_BY_COLUMN, parse_space_after
from .line_kinds import COMMENT, RANGE
from .parser import ConlluTable
lazy from ....kernels.string_table import StringTable

_COMMENT = re.compile(rb"#\s*(?:(text)\s*=|(newdoc|newpar)\b(?:\s*id\s*=)?)")
_HEAD = re.compile(r"0|[1-9][0-9]{0,8}")
_INVALID_HEAD = 10**9
_CONLLX_HINT = "; if the file is CoNLL-X, give --format conllx"


class AnnotationCoverage(NamedTuple):
    """What a file annotates anywhere, which decides what `_` means in each sentence."""

    has_feats: bool = False
    has_spacing: bool = False


def read_conllu_words(table: ConlluTable, strings: StringTable) -> Batch:
    """The words and sentence starts."""
    sent_start = np.diff(table.compute_run_indices()[table.word_lines], prepend=-1)
    orth = table.get_field("FORM").intern(strings)
    return Batch(strings, {"orth": orth, "sent_start": sent_start}, path=table.cells.path)


def read_annotation_columns(batch: Batch, table: ConlluTable, has_feats: bool) -> dict[int, str]:
    """Add the annotation to `batch`. Returns a message for each invalid line, by its index."""
    strings, columns = batch.strings, batch.columns
    for name, field in FIELD_BY_COLUMN.items():
        if field in table.fields:
            ids = table.get_field(field).intern(strings)
            columns[name] = ids * (ids != get_string_id(strings, "_"))
    messages = _read_heads(batch) if "head" in columns else {}
    messages |= {
        index: message + _CONLLX_HINT for index, message in batch.find_invalid_values().items()
    }
    if has_feats and "morph" in columns:
        # `_` says "no features" of a word that has a tag, and nothing of one that has none.
        is_tagged = (columns.get("pos", 0) != 0) | (columns.get("tag", 0) != 0)
        columns["morph"] += batch.select_string(is_tagged & (columns["morph"] == 0), EMPTY_MORPH)
    return {int(table.word_lines[index]): message for index, message in messages.items()}


def _parse_head(value: str) -> int:
    return int(value) if _HEAD.fullmatch(value) else _INVALID_HEAD if value else MISSING_HEAD


def _read_heads(batch: Batch) -> dict[int, str]:
    """Replace the strings of the "head" column with indices. Returns messages by word index."""
    ids = batch.columns.pop("head")
    if not ids.any():
        return {}
    head_ids, indices = map_to_integers(batch.strings, ids, _parse_head), np.arange(len(batch))
    lengths = batch.repeat_for_words(np.diff(batch.sentence_offsets))
    is_top = (head_ids <= 0) | (head_ids > lengths)
    ancestors = np.where(is_top, indices, indices + head_ids - batch.compute_word_ids())
    batch.columns["head"] = np.where(head_ids == MISSING_HEAD, MISSING_HEAD, ancestors)
    for _ in range(int(lengths.max()).bit_length()):
        ancestors = ancestors[ancestors]
    if len(out_of_range := np.flatnonzero(head_ids > lengths)):
        return {
            index: f"HEAD {batch.strings[int(ids[index])]!r:.60} is out of range: "
            f"expected 0 to {lengths[index]}, or _"
            for index in out_of_range.tolist()
        }
    on_cycle = np.flatnonzero(~is_top[ancestors]).tolist()
    return dict.fromkeys(on_cycle, "the heads from this word form a cycle")


def read_multiwords(batch: Batch, table: ConlluTable) -> None:
    """Add the multiword tokens to `batch`."""
    range_lines = np.flatnonzero(table.kinds == RANGE)
    starts = table.word_lines.searchsorted(range_lines)
    forms = table.get_field("FORM", range_lines).intern(batch.strings)
    batch.multiwords = Multiwords(starts, starts + table.details[range_lines], forms)


def read_structure(
    batch: Batch, table: ConlluTable, has_spacing: bool, dropped: Counter[str]
) -> None:
    """Add the line numbers, documents, paragraphs and spacing to `batch`."""
    first_word_lines = table.word_lines[batch.sentence_offsets[:-1]]
    run_indices = table.compute_run_indices()
    batch.lines = table.cells.line_numbers[run_indices.searchsorted(run_indices[first_word_lines])]

    comment_lines = np.flatnonzero(table.kinds[: first_word_lines.max(initial=0)] == COMMENT)
    comments = table.cells.get_lines().take(comment_lines).split()
    texts, paragraphs = {}, {}
    for index, comment in zip(
        first_word_lines.searchsorted(comment_lines).tolist(), comments, strict=True
    ):
        if match := _COMMENT.match(comment):
            value = comment[match.end() :].strip()
            if match[1]:
                texts[index] = value
            elif match[2] == b"newdoc":
                batch.documents[index] = Document(value.decode())
            else:
                paragraphs[index] = True
    batch.paragraphs = list(paragraphs)
    if has_spacing:
        _read_spaces(batch, table, np.flatnonzero(table.kinds == RANGE))
        _correct_spaces(batch, texts, dropped)


def _read_spaces(batch: Batch, table: ConlluTable, range_lines: Indices) -> None:
    strings, (starts, stops, forms) = batch.strings, batch.multiwords
    space = get_string_id(strings, " ")
    spaces = batch.spaces_after = batch.get_spaces_after()
    if "MISC" in table.fields:
        spaces[:], token_spaces = (
            map_strings(strings, table.get_field("MISC", lines).intern(strings), parse_space_after)
            for lines in (table.word_lines, range_lines)
        )
        spaces[stops - 1] = np.where(token_spaces == space, spaces[stops - 1], token_spaces)
    last_words = batch.sentence_offsets[1:] - 1
    spaces[last_words] = batch.select_string(spaces[last_words] != 0, " ")
    # Words that concatenate to their token touch. Others get a space, never `dele`.
    is_spaced = np.repeat(
        join_ranges(strings, batch.columns["orth"], starts, stops) != forms, stops - starts - 1
    )
    spaces[expand_ranges(starts, stops - 1)] = is_spaced * space


def _correct_spaces(batch: Batch, texts: dict[int, bytes], dropped: Counter[str]) -> None:
    """Take the spacing from `# text` where it differs from that of MISC."""
    assert batch.spaces_after is not None
    rendered = render_sentences(batch, Rows(*batch.get_surface_tokens())).split()
    differing = {index: text for index, text in texts.items() if text and text != rendered[index]}
    sentences = batch.to_sentences() if differing else []
    spaces_by_index = {}
    for index, text in differing.items():
        if spaces := sentences[index].align_to_text(text.decode().strip()):
            spaces_by_index[index] = spaces
        else:
            dropped["# text comments that differ from the words"] += 1
    if spaces_by_index:
        indices, offsets = np.array(list(spaces_by_index)), batch.sentence_offsets
        ids = intern_values(batch.strings, [*spaces for spaces in spaces_by_index.values()])
        batch.spaces_after[expand_ranges(offsets[indices], offsets[indices + 1])] = ids
