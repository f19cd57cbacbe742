"""Records of raw text with other fields, from JSON Lines or from the rows of a table."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from ...attributes import PREDICTED_ATTRS
from ..data.batch import Batch, Document
from ..data.sentence import Fields
from ..data.string_ids import Indices
from ..errors import CorpusError
from ..files.streams import InputFile, TextBlock
from .text.paragraphs import ParagraphSplitter, TextChunk, TextSegments, group_text_segments

DEFAULT_TEXT_FIELD = "text"
# Of the fields that an output repeats for the sentences or words of one chunk.
MAX_REPEATED_CHARACTERS = 100_000_000
# The names under which the writers put their own values.
_OUTPUT_NAMES = frozenset(
    ("text", "words", "word", "token", *PREDICTED_ATTRS, "head", "dep", "confidence", "multiwords")
) | {"offsets", "source_file", "source_line", "sent_id", "word_id", "upos", "xpos"}


def rename_fields(fields: Fields) -> Fields:
    """Put `input_` before each name that an output uses for something else."""
    renamed = {}
    for name, value in fields.items():
        if name.casefold() in _OUTPUT_NAMES:
            while (name := f"input_{name}") in fields:
                pass
        renamed[name] = value
    return renamed


def format_field(value: Any) -> str:
    """A string as it is, and any other value as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.replace("\0", "\ufffd")


def split_record(line: TextBlock, text: str, fields: Fields) -> TextSegments:
    """The paragraphs of the record at `line`, which start a document."""
    segments, fields = ParagraphSplitter().split(text, is_last=True), rename_fields(fields)
    count = len(segments.texts)
    return segments._replace(
        lines=[line.line] * count,
        documents=[None if index else Document(fields=fields) for index in range(count)],
        records=[fields] * count,
    )


def group_records(file: InputFile, records: list[TextSegments]) -> Iterator[TextChunk]:
    """Group the output of `split_record` into chunks."""
    file.options.statistics.dropped["records with no words"] += sum(not x.texts for x in records)
    if columns := [list(chain.from_iterable(column)) for column in zip(*records, strict=True)]:
        yield from group_text_segments(file.path, TextSegments._make(columns))


def factorize_records(batch: Batch, repeat_counts: Indices | int) -> tuple[list[Fields], Indices]:
    """The distinct records of a batch, and the index of each sentence's.

    repeat_counts: how often the output has each sentence's record.
    """
    keys = np.fromiter(map(id, batch.records), np.int64, len(batch.records))
    _, first_sentences, indices = np.unique(keys, return_index=True, return_inverse=True)
    order = first_sentences.argsort()
    records = [batch.records[index] for index in first_sentences[order].tolist()]
    indices = order.argsort()[indices]
    sizes = np.array([len(str(record)) for record in records], np.int64)[indices] * repeat_counts
    if sizes.sum() > MAX_REPEATED_CHARACTERS:
        assert batch.path is not None and batch.lines is not None
        message = (
            f"the output would repeat the other fields in over {MAX_REPEATED_CHARACTERS:,} "
            "characters; remove the long ones, or give --output-format conllu"
        )
        raise CorpusError(batch.path, int(batch.lines[sizes.argmax()]), message)
    return records, indices
