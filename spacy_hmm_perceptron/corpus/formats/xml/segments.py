"""The text of an XML file in segments, and putting its tags back among the tagged words."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ...data.batch import Batch, Document, Markup
from ...data.string_ids import Indices, Mask, Slices
from ...errors import ReadStatistics
from ..base import RawTexts, ReadScope
lazy from ....kernels.string_table import StringTable


class Tag(NamedTuple):
    """A tag, which comes after `offset` characters of its segment's text.

    depth_change: 1 for a start tag, -1 for an end tag and 0 for an empty element.
    """

    offset: int
    depth_change: int
    text: str


@dataclass
class Segment:
    """Text that is tokenized as a whole, such as a paragraph, with the tags in and around it.

    parts: the text, as the parser delivered it.
    file_starts, file_stops: the character offsets of each part in the file.
    token_spans: where each element such as `<w>` starts and stops in the text.
    is_single_sentence: the text is inside an `<s>` element.
    document: the root element that starts with this text, if any.
    """

    parts: list[str] = field(default_factory=list)
    file_starts: list[int] = field(default_factory=list)
    file_stops: list[int] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    length: int = 0
    line: int = 0
    is_single_sentence: bool = False
    token_spans: list[tuple[int, int]] = field(default_factory=list)
    document: Document | None = None

    def append_part(self, text: str, file_start: int, file_stop: int) -> None:
        """Add text, which must not be empty."""
        self.parts.append(text)
        self.file_starts.append(file_start)
        self.file_stops.append(file_stop)
        self.length += len(text)

    def strip_end(self) -> None:
        """Remove the whitespace at the end of the text."""
        while self.parts and self.parts[-1][-1].isspace():
            part, start, _ = self.parts.pop(), self.file_starts.pop(), self.file_stops.pop()
            self.length -= len(part)
            if part := part.rstrip():
                self.append_part(part, start, start + len(part))
        index = len(self.tags) - 1
        while index >= 0 and self.tags[index].offset > self.length:
            self.tags[index] = self.tags[index]._replace(offset=self.length)
            index -= 1

    def add_token(self, start: int) -> None:
        """Make one token of the text from `start`, without the whitespace around it."""
        text, parts = "", reversed(self.parts)
        while len(text) < self.length - start:
            text = next(parts) + text
        text = text[len(text) - (self.length - start) :]
        if token := text.strip():
            start += len(text) - len(text.lstrip())
            self.token_spans.append((start, start + len(token)))


class XmlChunk(NamedTuple):
    """Consecutive segments."""

    segments: list[Segment]

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> RawTexts:
        """The texts of the segments."""
        texts = ["".join(segment.parts) for segment in self.segments]
        is_single_sentence = [segment.is_single_sentence for segment in self.segments]
        restore_source = self._restore_markup if scope.markup else self._restore_positions
        spans = {i: item.token_spans for i, item in enumerate(self.segments) if item.token_spans}
        return RawTexts(texts, is_single_sentence, True, restore_source, spans)

    def _restore_markup(self, batch: Batch, indices: Indices) -> None:
        batch.markup = _build_markup(batch, self.segments, batch.repeat_for_words(indices))

    def _restore_positions(self, batch: Batch, indices: Indices) -> None:
        segments = self.segments
        batch.lines = np.array([segment.line for segment in segments])[indices]
        first_sentences = np.flatnonzero(np.diff(indices, prepend=-1)).tolist()
        batch.paragraphs = [
            i for i in first_sentences if not segments[indices[i]].is_single_sentence
        ]
        documents = {index: segments[indices[index]].document for index in first_sentences}
        batch.documents = {index: item for index, item in documents.items() if item is not None}
        assert batch.offsets is not None
        batch.offsets = _convert_offsets(batch.offsets, segments, batch.repeat_for_words(indices))


def _convert_offsets(
    offsets: Indices, segments: list[Segment], segment_indices: Indices
) -> Indices:
    """Turn offsets in the segments' texts into offsets in the file."""
    offsets = offsets + np.cumsum([0, *(segment.length for segment in segments)])[segment_indices]
    part_offsets = np.cumsum([0, *(len(part) for segment in segments for part in segment.parts)])
    file_starts = np.array([*segment.file_starts for segment in segments], np.int64)
    file_stops = np.array([*segment.file_stops for segment in segments], np.int64)
    parts = part_offsets.searchsorted(offsets - [[0], [1]], "right") - 1
    # A part such as that of `&amp;` is shorter than its source.
    file_offsets = np.minimum(file_starts[parts] + offsets - part_offsets[parts], file_stops[parts])
    return np.where(offsets == part_offsets[parts + 1], file_stops[parts], file_offsets)


def _build_markup(batch: Batch, segments: list[Segment], segment_indices: Indices) -> Markup:
    assert batch.offsets is not None
    word_offsets = segment_indices.searchsorted(np.arange(len(segments) + 1)).tolist()
    is_start = np.append(batch.columns["sent_start"] != 0, True)
    markup_by_word: dict[int, str] = defaultdict(str)
    for segment, start, stop in zip(segments, word_offsets, word_offsets[1:], strict=False):
        tag_offsets = [tag.offset for tag in segment.tags]
        following_words = batch.offsets[0, start:stop].searchsorted(tag_offsets).tolist()
        is_segment_start = None if segment.is_single_sentence else is_start[start : stop + 1]
        for word, lines in _arrange_tags(segment.tags, following_words, is_segment_start).items():
            markup_by_word[start + word] += "".join(f"{line}\n" for line in lines)
    encoded = [b""] * (len(batch) + 1)
    for word, text in markup_by_word.items():
        encoded[word] = text.encode()
    return Markup(
        Slices.join(encoded[:-1]), encoded[-1], has_sentence_tags=True, has_glue_tags=False
    )


def _arrange_tags(
    tags: list[Tag], following_words: list[int], is_start: Mask | None
) -> dict[int, list[str]]:
    """The tags before each word of a segment, with `<s>` and `</s>` nested properly among them.

    is_start: whether each word, and last the segment's end, is a sentence boundary. None if the
        segment needs no sentence tags.
    """
    lines: dict[int, list[str]] = defaultdict(list)
    is_inner = [False] * len(tags)
    if is_start is not None:
        is_inner = _find_inner_tags(tags, following_words, is_start)
    # Where `</s>` and `<s>` go among the tags at each boundary.
    end_indices: dict[int, int] = {}
    start_indices: dict[int, int] = {}
    for tag, word, is_inside in zip(tags, following_words, is_inner, strict=True):
        if is_inside and tag.depth_change > 0:
            start_indices.setdefault(word, len(lines[word]))
        lines[word].append(tag.text)
        if is_inside and tag.depth_change < 0:
            end_indices[word] = len(lines[word])
    boundaries = [] if is_start is None else np.flatnonzero(is_start).tolist()
    for word in boundaries[:-1]:
        lines[word].insert(start_indices.get(word, len(lines[word])), "<s>")
    for word in boundaries[1:]:
        lines[word].insert(end_indices.get(word, 0), "</s>")
    return lines


def _find_inner_tags(tags: list[Tag], following_words: list[int], is_start: Mask) -> list[bool]:
    """Whether each tag is inside a sentence.

    An element that would overlap a sentence gets a boundary at each end, in `is_start`.
    """
    open_indices: list[int] = []
    pairs = []
    for index, (tag, stop) in enumerate(zip(tags, following_words, strict=True)):
        if tag.depth_change > 0:
            open_indices.append(index)
        elif tag.depth_change < 0 and not open_indices:
            is_start[stop] = True
        elif tag.depth_change < 0:
            pairs.append((open_indices.pop(), index))
            if is_start[(start := following_words[pairs[-1][0]]) + 1 : stop].any():
                is_start[start] = is_start[stop] = True
    is_start[[following_words[index] for index in open_indices]] = True
    is_inner = [False] * len(tags)
    for first, last in pairs:
        start, stop = following_words[first], following_words[last]
        is_inner[first] = is_inner[last] = not (is_start[start] and is_start[stop])
    return is_inner
