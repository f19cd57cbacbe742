"""Raw text: paragraphs, or one sentence a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, repeat, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...data.batch import Batch, Document
from ...data.punctuation import SENTENCE_ENDS
from ...data.sentence import MAX_SENTENCE_WORDS, Fields
from ...data.string_ids import Indices
from ...errors import CorpusError, ReadStatistics
from ...files.streams import InputFile, TextBlock, is_valid_text
from ..base import Format, RawTexts, ReadScope
lazy from ....kernels.string_table import StringTable

TEXT_EXTENSIONS = (".txt", ".text", ".tok")
# A longer paragraph is tokenized in parts, so that memory stays flat.
MAX_PARAGRAPH_LENGTH = 50_000
# The approximate number of characters in a chunk.
CHUNK_LENGTH = 1 << 17
# Where to cut a long paragraph, best first.
_SENTENCE_END = f"[{re.escape(''.join(sorted(SENTENCE_ENDS)))}]"
_UP_TO_LAST_CUT = (rf"{_SENTENCE_END}[^\S\n]*\n", rf"{_SENTENCE_END}\s|[。！？]", r"\s")
_BLANK_LINES = re.compile(r"(\n[^\S\n]*\n\s*)")
_NOT_WHITESPACE = re.compile(r"\S")


class TextSegments(NamedTuple):
    """Raw texts that are each tokenized alone: paragraphs, parts of long ones, or lines.

    offsets: the number of characters before each text in its file or record.
    documents: the document that each starts, if any.
    records: see `Batch`. Like `documents`, it is empty unless the input has records.
    """

    texts: Sequence[str]
    lines: Sequence[int]
    offsets: Sequence[int]
    starts_paragraph: Sequence[bool]
    documents: Sequence[Document | None] = ()
    records: Sequence[Fields] = ()


class TextChunk(NamedTuple):
    """is_single_sentence: each segment is exactly one sentence."""

    path: Path
    text_segments: TextSegments
    is_single_sentence: bool = False
    segment_paths: Sequence[Path] = ()  # If the chunk joins several files.

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> RawTexts:
        """The texts of the segments."""
        texts = self.get_valid_texts(statistics)
        return RawTexts(texts, self.is_single_sentence, scope.offsets, self._restore_source)

    def _restore_source(self, batch: Batch, indices: Indices) -> None:
        text_segments = self.text_segments
        batch.lines = np.array(text_segments.lines, np.int64)[indices]
        if self.segment_paths:
            batch.sentence_paths = list(map(self.segment_paths.__getitem__, indices.tolist()))
        if batch.offsets is not None:
            batch.offsets += batch.repeat_for_words(
                np.array(text_segments.offsets, np.int64)[indices]
            )
        is_first = np.diff(indices, prepend=-1) > 0
        starts_paragraph = np.array(text_segments.starts_paragraph, bool)[indices]
        batch.paragraphs = np.flatnonzero(is_first & starts_paragraph).tolist()
        if text_segments.documents:
            batch.records = list(map(text_segments.records.__getitem__, indices.tolist()))
            for index in np.flatnonzero(is_first).tolist():
                if document := text_segments.documents[indices[index]]:
                    batch.documents[index] = document

    def is_valid(self) -> bool:
        """Whether every text can be tagged."""
        texts = self.text_segments.texts
        return is_valid_text("".join(texts)) and max(map(len, texts)) <= MAX_SENTENCE_WORDS

    def get_valid_texts(self, statistics: ReadStatistics) -> Sequence[str]:
        """The texts, of which an invalid one is reported and made empty."""
        texts = list(self.text_segments.texts)
        if self.is_valid():
            return texts
        for index, line in enumerate(self.text_segments.lines):
            block = TextBlock(self.path, line, texts[index])
            try:
                block.validate_encoding()
                if len(block.text) > MAX_SENTENCE_WORDS:
                    message = f"sentence longer than {MAX_SENTENCE_WORDS:,} characters"
                    raise block.make_error(0, f"{message}; give --format text")
            except CorpusError as error:
                statistics.handle_invalid_sentence(error)
                texts[index] = ""
        return texts


def join_text_chunks(chunks: Sequence[TextChunk]) -> TextChunk:
    """One chunk for valid ones without records, which agree in `is_single_sentence`."""
    columns = zip(*(chunk.text_segments for chunk in chunks), strict=True)
    segments = TextSegments._make([*part for part in column] for column in columns)
    paths = [*[chunk.path] * len(chunk.text_segments.texts) for chunk in chunks]
    return chunks[0]._replace(text_segments=segments, segment_paths=paths)


def divide_texts(texts: Sequence[str]) -> Iterator[slice]:
    """Divide `texts` into runs of about `CHUNK_LENGTH` characters."""
    if sum(map(len, texts)) < CHUNK_LENGTH:
        return iter([slice(None)] if texts else [])
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    starts = np.flatnonzero(np.diff((lengths.cumsum() - lengths) // CHUNK_LENGTH, prepend=-1))
    return starmap(slice, pairwise([*starts.tolist(), len(texts)]))


def group_text_segments(
    path: Path, text_segments: TextSegments, *, is_single_sentence: bool = False
) -> Iterator[TextChunk]:
    """Group segments into chunks."""
    for indices in divide_texts(text_segments.texts):
        yield TextChunk(
            path,
            TextSegments._make(column[indices] for column in text_segments),
            is_single_sentence,
        )


def find_cut(text: str, start: int, max_length: int = MAX_PARAGRAPH_LENGTH) -> int:
    """Where to end a part that begins at `start`: if possible, after a sentence."""
    for pattern in _UP_TO_LAST_CUT:
        expression = re.compile(f"(?s:.*)(?:{pattern})")
        if match := expression.match(text, start + max_length // 2, start + max_length):
            return match.end()
    return start + max_length


class ParagraphSplitter:
    """Splits text at blank lines as it arrives. The result does not depend on how it arrives."""

    def __init__(self) -> None:
        # The text that is not yet in a segment, and its position.
        self._text, self._line, self._offset, self._starts_paragraph = "", 1, 0, True

    def split(self, lines: str, *, is_last: bool = False) -> TextSegments:
        """The segments that are complete after some further whole lines."""
        text = self._text + lines + "\n\n" * is_last
        stripped = text.lstrip()
        # Separators and segments alternate.
        parts = [text[: len(text) - len(stripped)], *_BLANK_LINES.split(stripped)]
        if max(map(len, parts)) > MAX_PARAGRAPH_LENGTH:
            parts = [
                *(_cut_paragraph(part) if index % 2 else [part]) for index, part in enumerate(parts)
            ]
        *texts, self._text = parts[1::2]
        line_counts = map(str.count, parts[:-1], repeat("\n"), strict=False)
        *numbers, self._line = list(accumulate(line_counts, initial=self._line))[1::2]
        *offsets, self._offset = list(accumulate(map(len, parts[:-1]), initial=self._offset))[1::2]
        *starts_paragraph, self._starts_paragraph = [
            self._starts_paragraph,
            *map(bool, parts[2::2]),
        ]
        return TextSegments(texts, numbers, offsets, starts_paragraph)


def _cut_paragraph(text: str) -> list[str]:
    """Parts of at most about `MAX_PARAGRAPH_LENGTH`, with an empty separator between them."""
    split_offsets, length = [0], len(text.rstrip())
    while length - split_offsets[-1] > MAX_PARAGRAPH_LENGTH:
        word = _NOT_WHITESPACE.search(text, find_cut(text, split_offsets[-1]))
        assert word is not None
        split_offsets.append(word.start())
    return [*("", text[start:stop]) for start, stop in pairwise([*split_offsets, len(text)])][1:]


def read_paragraph_chunks(file: InputFile) -> Iterator[TextChunk]:
    """A blank line ends a paragraph; a line break does not."""
    splitter = ParagraphSplitter()
    for block in file.read_blocks(preserve_offsets=True):
        yield from group_text_segments(file.path, splitter.split(block.text))
    yield from group_text_segments(file.path, splitter.split("", is_last=True))


def read_line_chunks(file: InputFile) -> Iterator[TextChunk]:
    """Each line that is not blank is a sentence."""
    offset = 0
    for block in file.read_blocks(preserve_offsets=True, keeps_inner_returns=True):
        texts = block.text.split("\n")[:-1]
        *offsets, offset = accumulate((len(text) + 1 for text in texts), initial=offset)
        lines = range(block.line, block.line + len(texts))
        text_segments = TextSegments(texts, lines, offsets, [False] * len(texts))
        yield from group_text_segments(file.path, text_segments, is_single_sentence=True)


FORMATS = (
    Format("text", (".txt", ".text"), "raw paragraphs", read_chunks=read_paragraph_chunks),
    Format(
        "lines", (".txt", ".text"), "one untokenized sentence a line", read_chunks=read_line_chunks
    ),
)
