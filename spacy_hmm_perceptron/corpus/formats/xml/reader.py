"""Streaming XML through expat, which is given no external entity."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.parsers import expat

from ...data.punctuation import SENTENCE_ENDS
from ...errors import CorpusError
from ...files.streams import MAX_BYTES, InputFile
from ..tables.vertical.writer import format_start_tag
from ..text.paragraphs import CHUNK_LENGTH, MAX_PARAGRAPH_LENGTH, find_cut
from .segments import Segment, Tag, XmlChunk

MAX_DEPTH = 1000
_MAX_SEGMENT_TAGS = 10_000
_MAX_PART_LENGTH = MAX_PARAGRAPH_LENGTH // 2
# Names from TEI and HTML. Other elements are judged by their position; see `_start_element`.
_BLOCK_NAME = re.compile(r"s|p|ab|u|sp|speaker|head|note|div\d?|item|cell|li|td|th|h\d|blockquote")
_INLINE_NAME = re.compile(
    r"w|p?c|mw|hi|emph|foreign|(?:pers|place|org)?name|ref|date|num|seg|[abi]|em|strong|span"
)
_WORD_BREAK_NAMES = frozenset({"br", "lb", "w"})


@dataclass
class _OpenElement:
    name: str
    local_name: str
    has_text: bool = False


class _SegmentBuilder:
    """Collects expat's events into segments."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        """encoding: overrides the one that the file declares."""
        self.path = path
        self.completed: list[Segment] = []
        self._segment = Segment()
        self._open_elements: list[_OpenElement] = []
        self._open_sentence_count = 0
        self._follows_end_tag = False
        # The bytes from `_buffer_offset` on, and how far they have been counted as characters.
        self._buffer, self._buffer_offset = b"", 0
        self._byte_offset = self._character_offset = 0
        self._encoding = encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        parser = self._parser = expat.ParserCreate(encoding)
        parser.XmlDeclHandler = self._set_declared_encoding
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._add_text
        parser.DefaultHandlerExpand = lambda _: self._end_part()
        parser.SkippedEntityHandler = lambda name, _: self._reject_entity(f"&{name};")
        parser.ExternalEntityRefHandler = lambda _, __, name, ___: self._reject_entity(repr(name))

    def feed(self, data: bytes) -> None:
        """Parse further bytes. Empty `data` ends the file."""
        self._buffer = self._buffer[self._byte_offset - self._buffer_offset :] + data
        self._buffer_offset = self._byte_offset
        if len(self._buffer) > MAX_BYTES + len(data):
            raise self._make_error(f"tag or comment longer than {MAX_BYTES:,} bytes")
        try:
            self._parser.Parse(data, not data)
        except expat.ExpatError as error:
            raise self._make_error(
                f"not well-formed XML ({expat.ErrorString(error.code)}); check --encoding, "
                "or give --format text to tag it as prose"
            ) from None

    def close(self) -> None:
        """End the last segment and, after an error, the open elements."""
        self._end_part()
        while self._open_elements:
            self._end_element(self._open_elements[-1].name)
        self._end_segment()

    def _make_error(self, message: str) -> CorpusError:
        return CorpusError(self.path, self._parser.CurrentLineNumber, message)

    def _reject_entity(self, name: str) -> int:
        raise self._make_error(f"{name:.60} is defined outside the file, which is never read")

    def _set_declared_encoding(self, version: str, encoding: str | None, standalone: int) -> None:
        self._encoding = self._encoding or encoding
        try:
            # expat has only UTF-8, UTF-16 and the encodings of one byte a character.
            name = codecs.lookup(self._encoding or "utf-8").name
            is_supported = (
                name in ("utf-8", "utf-16") or len(bytes(range(256)).decode(name, "replace")) == 256
            )
        except LookupError:
            is_supported = False
        if not is_supported:
            raise self._make_error(f"give --encoding for XML in {encoding!r:.60}")

    def _end_part(self) -> None:
        """Count the characters before the current event, which is where the last part stops."""
        stop = max(self._parser.CurrentByteIndex, self._byte_offset)
        data = self._buffer[self._byte_offset - self._buffer_offset : stop - self._buffer_offset]
        self._decoder = self._decoder or codecs.getincrementaldecoder(self._encoding or "utf-8")(
            "replace"
        )
        self._byte_offset = stop
        self._character_offset += len(self._decoder.decode(data))
        if len(self._segment.file_stops) < len(self._segment.parts):
            self._segment.file_stops.append(self._character_offset)

    def _end_segment(self) -> None:
        if self._segment.parts or self._segment.tags:
            self.completed.append(self._segment)
            self._segment = Segment()

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        self._end_part()
        if len(self._open_elements) >= MAX_DEPTH:
            raise self._make_error(f"elements nested more than {MAX_DEPTH:,} deep")
        local_name = name.rpartition(":")[2].lower()
        # Adjacent elements are separate texts, unless they are in the midst of running text.
        is_separate = self._follows_end_tag and not self._open_elements[-1].has_text
        if self._segment.parts and (
            _BLOCK_NAME.fullmatch(local_name)
            or (is_separate and not _INLINE_NAME.fullmatch(local_name))
        ):
            self._end_segment()
        if (
            self._segment.parts
            and local_name in _WORD_BREAK_NAMES
            and attributes.get("break") != "no"
        ):
            self._append_part(" ", self._character_offset)
            self._end_part()
        self._add_tag(1, format_start_tag(name, attributes))
        self._open_elements.append(_OpenElement(name, local_name))
        self._open_sentence_count += local_name == "s"

    def _end_element(self, name: str) -> None:
        self._end_part()
        element, tags = self._open_elements.pop(), self._segment.tags
        self._open_sentence_count -= element.local_name == "s"
        if tags and tags[-1].depth_change > 0 and tags[-1].offset == self._segment.length:
            tags[-1] = Tag(tags[-1].offset, 0, tags[-1].text[:-1] + "/>")
            self._follows_end_tag = True
        else:
            self._add_tag(-1, f"</{name}>")
        if _BLOCK_NAME.fullmatch(element.local_name) and self._segment.parts:
            self._end_segment()

    def _add_tag(self, depth_change: int, text: str) -> None:
        if len(self._segment.tags) >= _MAX_SEGMENT_TAGS:
            self._end_segment()
        self._segment.tags.append(Tag(self._segment.length, depth_change, text))
        self._follows_end_tag = depth_change < 0

    def _add_text(self, text: str) -> None:
        self._end_part()
        if not text.isspace():
            self._open_elements[-1].has_text, self._follows_end_tag = True, False
        start = 0
        while start < len(text):
            is_long = len(text) - start > _MAX_PART_LENGTH
            stop = find_cut(text, start, _MAX_PART_LENGTH) if is_long else len(text)
            if len(self._segment.file_stops) < len(self._segment.parts):
                self._segment.file_stops.append(self._character_offset + start)
            if self._is_segment_full():
                self._end_segment()
            if self._segment.parts or not text[start:stop].isspace():
                self._append_part(text[start:stop], self._character_offset + start)
            start = stop

    def _is_segment_full(self) -> bool:
        """A long segment ends after a sentence if possible, and otherwise after any part."""
        length, parts = self._segment.length, self._segment.parts
        return length > MAX_PARAGRAPH_LENGTH or (
            length > _MAX_PART_LENGTH // 2
            and parts[-1][-1].isspace()
            and "".join(parts[-2:]).rstrip()[-1:] in SENTENCE_ENDS
        )

    def _append_part(self, text: str, file_offset: int) -> None:
        segment = self._segment
        if not segment.parts:
            segment.line = self._parser.CurrentLineNumber
            segment.is_single_sentence = self._open_sentence_count > 0
        segment.parts.append(text)
        segment.file_starts.append(file_offset)
        segment.length += len(text)


def read_xml_chunks(file: InputFile) -> Iterator[XmlChunk]:
    """Chunks of a file's segments. Comments and processing instructions are dropped."""
    builder = _SegmentBuilder(file.path, None if file.options.encoding == "utf-8" else "utf-8")
    try:
        for buffer in file.read_utf8():
            for start in range(0, len(buffer), CHUNK_LENGTH):
                builder.feed(buffer[start : start + CHUNK_LENGTH])
                if builder.completed:
                    yield XmlChunk(builder.completed)
                    builder.completed = []
        builder.feed(b"")
    except CorpusError:
        if file.options.statistics.on_invalid:
            # What was written of a skipped file stays well-formed.
            builder.close()
            yield XmlChunk(builder.completed)
        raise
    builder.close()
    yield XmlChunk(builder.completed)
