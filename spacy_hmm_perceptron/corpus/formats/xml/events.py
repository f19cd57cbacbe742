"""XML as a stream of events, through expat, which is given no external entity."""

import codecs
import html
import re
from dataclasses import dataclass
from html.entities import html5
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from ...errors import CorpusError
from ...files.streams import MAX_BYTES
from .elements import PREFERRED_ALTERNATIVES

MAX_DEPTH = 1000
_ATTRIBUTE = re.compile(r"""([^\s<=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)
_REFERENCE = re.compile(r"&([^\s&;]+);")
_PREDEFINED_ENTITIES = ("amp", "lt", "gt", "quot", "apos")
_SECOND_ROOT = expat.errors.codes[expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT]


@dataclass(slots=True)
class Element:
    """The start of an element. The last fields grow as more of its content is parsed."""

    name: str
    local_name: str
    attributes: dict[str, str]
    has_text: bool = False
    preferred_child: Element | None = None
    first_child: Element | None = None


class End(NamedTuple):
    """The end of an element."""

    element: Element


@dataclass(slots=True)
class Text:
    """Characters, and where they or their reference start and stop in the file."""

    text: str
    line: int
    start: int
    stop: int


type Event = Element | End | Text


class EventParser:
    """Appends to `events`. A file may have several root elements."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        """encoding: overrides the one that the file declares."""
        self.path, self._encoding = path, encoding
        self.events: list[Event] = []
        self._open_elements: list[Element] = []
        self._pending: Element | Text | None = None  # Its source ends where the next event starts.
        self._entities = {name: html5[f"{name};"] for name in _PREDEFINED_ENTITIES}
        # The bytes from `_buffer_offset` on, and how far they have been counted as characters.
        self._buffer, self._buffer_offset = b"", 0
        self._byte_offset = self._character_offset = 0
        self._decoder: codecs.IncrementalDecoder | None = None
        self._start_parser(0, 0, encoding)

    def _start_parser(self, byte_offset: int, line_offset: int, encoding: str | None) -> None:
        self._parser_offset, self._line_offset = byte_offset, line_offset
        parser = self._parser = expat.ParserCreate(encoding)
        parser.UseForeignDTD(True)  # An undeclared entity is then skipped, instead of an error.
        parser.XmlDeclHandler = self._set_declared_encoding
        parser.EntityDeclHandler = lambda name, _, value, *rest: self._entities.update(
            {name: value or ""}
        )
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._add_text
        parser.DefaultHandlerExpand = lambda _: self._advance()
        parser.SkippedEntityHandler = lambda name, _: self._add_text(self._resolve_entity(name))
        parser.ExternalEntityRefHandler = lambda _, __, name, ___: self._reject_entity(repr(name))

    def feed(self, data: bytes) -> None:
        """Parse further bytes. Empty `data` ends the file."""
        self._buffer = self._buffer[self._byte_offset - self._buffer_offset :] + data
        self._buffer_offset, is_final = self._byte_offset, not data
        if len(self._buffer) > MAX_BYTES + len(data):
            raise self._make_error(f"tag or comment longer than {MAX_BYTES:,} bytes")
        while True:
            try:
                self._parser.Parse(data, is_final)
                return
            except expat.ExpatError as error:
                if error.code != _SECOND_ROOT:
                    raise self._make_error(
                        f"not well-formed XML ({expat.ErrorString(error.code)}); check --encoding, "
                        "or give --format text to tag it as prose"
                    ) from None
            offset = self._parser_offset + self._parser.ErrorByteIndex
            self._start_parser(offset, self._get_line() - 1, self._encoding)
            data = self._buffer[offset - self._buffer_offset :]

    def close(self) -> None:
        """After an error, end the open elements."""
        self.events += map(End, reversed(self._open_elements))

    def take_events(self, lookahead: int) -> list[Event]:
        """Remove and return all events but the last `lookahead`."""
        count = max(len(self.events) - lookahead, 0)
        events, self.events = self.events[:count], self.events[count:]
        return events

    def _get_line(self) -> int:
        return self._line_offset + self._parser.CurrentLineNumber

    def _make_error(self, message: str) -> CorpusError:
        return CorpusError(self.path, self._get_line(), message)

    def _reject_entity(self, name: str) -> int:
        raise self._make_error(f"{name:.60} is defined outside the file, which is never read")

    def _resolve_entity(self, name: str) -> str:
        if name.startswith("#"):
            return html.unescape(f"&{name};")
        if (value := self._entities.get(name, html5.get(f"{name};"))) is None:
            self._reject_entity(f"&{name};")
        return value or ""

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

    def _advance(self) -> None:
        """Count the characters before the current event, which are the source of the last one."""
        stop = max(self._parser_offset + self._parser.CurrentByteIndex, self._byte_offset)
        data = self._buffer[self._byte_offset - self._buffer_offset : stop - self._buffer_offset]
        if self._decoder is None:
            self._decoder = codecs.getincrementaldecoder(self._encoding or "utf-8")("replace")
        source = self._decoder.decode(data)
        self._byte_offset, self._character_offset = stop, self._character_offset + len(source)
        if isinstance(self._pending, Text):
            self._pending.stop = self._character_offset
        elif self._pending and "&" in source:
            # expat drops the entities that it does not know from attributes.
            for name, _, value in _ATTRIBUTE.findall(source):
                if any(x[0] != "#" and x not in self._entities for x in _REFERENCE.findall(value)):
                    resolved = _REFERENCE.sub(lambda match: self._resolve_entity(match[1]), value)
                    self._pending.attributes[name] = resolved
        if source or isinstance(self._pending, Text):
            self._pending = None

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        self._advance()
        if len(self._open_elements) >= MAX_DEPTH:
            raise self._make_error(f"elements nested more than {MAX_DEPTH:,} deep")
        element = self._pending = Element(name, name.rpartition(":")[2].lower(), attributes)
        for parent in self._open_elements[-1:]:
            parent.first_child = parent.first_child or element
            if element.local_name in PREFERRED_ALTERNATIVES:
                parent.preferred_child = parent.preferred_child or element
        self._open_elements.append(element)
        self.events.append(element)

    def _end_element(self, name: str) -> None:
        self._advance()
        self.events.append(End(self._open_elements.pop()))

    def _add_text(self, text: str) -> None:
        self._advance()
        if self._open_elements:
            self._open_elements[-1].has_text |= not text.isspace()
            offset = self._character_offset
            self._pending = Text(text, self._get_line(), offset, offset + len(text))
            self.events.append(self._pending)
