"""Dividing the events of an XML file into segments of text."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from ...data.batch import Document
from ...data.punctuation import SENTENCE_ENDS
from ...data.spacing import infer_spaces
from ...errors import CorpusError, ReadStatistics
from ...files.streams import InputFile
from ..tables.vertical.writer import format_name, format_start_tag
from ..text.paragraphs import CHUNK_LENGTH, MAX_PARAGRAPH_LENGTH, find_cut
from .elements import OTHER, Kind, choose_vocabulary
from .events import Element, End, Event, EventParser, Text
from .segments import Segment, Tag, XmlChunk

# An element is amid text if its parent has some within this many events.
_LOOKAHEAD_EVENTS = 2000
_MAX_SEGMENT_TAGS = 100_000
_MAX_PART_LENGTH = MAX_PARAGRAPH_LENGTH // 2
_UNTAGGED_KINDS = (Kind.UNCHOSEN, Kind.METADATA)


@dataclass(slots=True)
class _Scope:
    """An open element, and what holds for its content.

    is_running_text: a child of no listed kind is inline, even if the element has no text itself.
    """

    element: Element
    kind: Kind
    vocabulary: Mapping[str, Kind]
    is_running_text: bool = False
    in_sentence: bool = False
    in_token: bool = False
    is_untagged: bool = False


class _SegmentBuilder:
    """Collects events into segments."""

    def __init__(self, statistics: ReadStatistics) -> None:
        self.completed: list[Segment] = []
        self._statistics, self._segment = statistics, Segment()
        self._scopes = [_Scope(Element("", "", {}), Kind.BLOCK, OTHER)]
        self._notes: list[Event] = []  # Those that wait for the end of the segment.
        self._open_note: Element | None = None
        self._document: Document | None = None
        self._token_start = 0
        self._is_word_broken = self._may_need_space = False

    def add_events(self, events: Iterable[Event]) -> None:
        """Take the next events of the file."""
        for event in events:
            if self._open_note:
                self._notes.append(event)
                if isinstance(event, End) and event.element is self._open_note:
                    self._open_note = None
            elif isinstance(event, Text):
                self._add_text(event)
            elif isinstance(event, Element):
                self._start_element(event)
            else:
                self._end_element()

    def end_segment(self) -> None:
        """Complete the current segment, and then those of its notes."""
        if self._segment.parts or self._segment.tags:
            self.completed.append(self._segment)
            self._segment = Segment()
        self._token_start, self._is_word_broken = 0, False
        if (notes := self._notes) and not self._scopes[-1].in_sentence:
            self._notes = []
            self.add_events(notes)

    def _classify(self, element: Element, parent: _Scope, vocabulary: Mapping[str, Kind]) -> Kind:
        kind = vocabulary.get(element.local_name)
        if parent.is_untagged:
            return Kind.INLINE
        if parent.kind == Kind.ALTERNATIVES:
            chosen = parent.element.preferred_child or parent.element.first_child
            return Kind.INLINE if element is chosen else Kind.UNCHOSEN
        if element.attributes.get("epub:type") == "noteref":
            return Kind.METADATA
        if kind is None:
            kind = Kind.INLINE if parent.is_running_text or parent.element.has_text else Kind.BLOCK
        if kind == Kind.NOTE and not (self._segment.parts or parent.in_sentence):
            return Kind.BLOCK
        is_nested = (kind == Kind.TOKEN and parent.in_token) or (
            kind in (Kind.BLOCK, Kind.SENTENCE) and (parent.in_sentence or parent.in_token)
        )
        return Kind.INLINE if is_nested else kind

    def _start_element(self, element: Element) -> None:
        parent = self._scopes[-1]
        vocabulary = choose_vocabulary(element.local_name, element.attributes, parent.vocabulary)
        kind = self._classify(element, parent, vocabulary)
        if kind == Kind.NOTE:
            self._open_note, self._may_need_space = element, True
            self._notes.append(element)
            return
        if len(self._scopes) == 1:
            self._document = Document(fields=element.attributes if element.name == "doc" else {})
        if kind in (Kind.BLOCK, Kind.SENTENCE) and self._segment.parts:
            self.end_segment()
        elif kind == Kind.SEPARATOR and element.attributes.get("break") == "no":
            self._segment.strip_end()
            self._is_word_broken = True
        elif kind == Kind.SEPARATOR and not (parent.in_token or self._is_word_broken):
            self._add_space()
        elif kind == Kind.TOKEN:
            # Tokens that touch are separate words all the same, unless one is punctuation.
            self._token_start, self._may_need_space = self._segment.length, True
        elif kind in _UNTAGGED_KINDS:
            self._statistics.dropped["elements of metadata or unchosen text"] += 1
            self._may_need_space |= kind == Kind.METADATA and element.local_name not in ("rt", "rp")
        name = "s" if kind == Kind.SENTENCE else element.name
        if name.lower() in ("s", "g") and kind != Kind.SENTENCE:
            name = f"{name}_"  # These mean something else in vertical text.
        element.name = name
        self._add_tag(1, format_start_tag(name, element.attributes))
        is_paragraph = vocabulary is OTHER and element.local_name == "p"
        self._scopes.append(
            _Scope(
                element,
                kind,
                vocabulary,
                kind != Kind.BLOCK or is_paragraph,
                parent.in_sentence or kind == Kind.SENTENCE,
                parent.in_token or kind == Kind.TOKEN,
                parent.is_untagged or kind in _UNTAGGED_KINDS,
            )
        )

    def _end_element(self) -> None:
        kind = self._scopes[-1].kind
        if kind == Kind.BLOCK and self._notes:
            self.end_segment()
        element, segment = self._scopes.pop().element, self._segment
        if kind == Kind.TOKEN:
            segment.add_token(self._token_start)
        tags = segment.tags
        if tags and tags[-1].depth_change > 0 and tags[-1].offset == segment.length:
            tags[-1] = Tag(tags[-1].offset, 0, tags[-1].text[:-1] + "/>")
        else:
            self._add_tag(-1, f"</{format_name(element.name)}>")
        if kind in (Kind.BLOCK, Kind.SENTENCE) and (self._segment.parts or self._notes):
            self.end_segment()

    def _add_tag(self, depth_change: int, text: str) -> None:
        if len(self._segment.tags) >= _MAX_SEGMENT_TAGS and not self._notes:
            self.end_segment()
        self._segment.tags.append(Tag(self._segment.length, depth_change, text))

    def _add_space(self) -> None:
        if (segment := self._segment).parts:
            segment.append_part(" ", segment.file_stops[-1], segment.file_stops[-1])

    def _add_text(self, event: Text) -> None:
        scope, text, start = self._scopes[-1], event.text, 0
        if scope.is_untagged or (scope.kind == Kind.ALTERNATIVES and text.isspace()):
            return
        if self._is_word_broken:
            start = len(text) - len(text.lstrip())
            self._is_word_broken = start == len(text)
        elif self._may_need_space and text[0].isalnum() and self._segment.parts:
            last = self._segment.parts[-1][-1]
            if last.isalnum() and infer_spaces([last, text.split()[0]])[0]:
                self._add_space()
        self._may_need_space = False
        while start < len(text):
            is_long = len(text) - start > _MAX_PART_LENGTH
            stop = find_cut(text, start, _MAX_PART_LENGTH) if is_long else len(text)
            if self._is_segment_full(scope):
                self.end_segment()
            if (segment := self._segment).parts or not text[start:stop].isspace():
                if not segment.parts:
                    segment.line, segment.is_single_sentence = event.line, scope.in_sentence
                    segment.document, self._document = self._document, None
                file_stop = event.stop if stop == len(text) else event.start + stop
                segment.append_part(text[start:stop], event.start + start, file_stop)
            start = stop

    def _is_segment_full(self, scope: _Scope) -> bool:
        """A long segment ends after a sentence if possible, and otherwise after any part."""
        length, parts = self._segment.length, self._segment.parts
        return length > MAX_PARAGRAPH_LENGTH or (
            length > _MAX_PART_LENGTH // 2
            and not scope.in_sentence
            and parts[-1][-1].isspace()
            and "".join(parts[-2:]).rstrip()[-1:] in SENTENCE_ENDS
        )


def read_xml_chunks(file: InputFile) -> Iterator[XmlChunk]:
    """Chunks of a file's segments. Comments and processing instructions are dropped."""
    parser = EventParser(file.path, None if file.options.encoding == "utf-8" else "utf-8")
    builder, error = _SegmentBuilder(file.options.statistics), None
    try:
        for buffer in file.read_utf8():
            for start in range(0, len(buffer), CHUNK_LENGTH):
                parser.feed(buffer[start : start + CHUNK_LENGTH])
                builder.add_events(parser.take_events(_LOOKAHEAD_EVENTS))
                if builder.completed:
                    yield XmlChunk(builder.completed)
                    builder.completed = []
        parser.feed(b"")
    except CorpusError as caught:
        if not file.options.statistics.on_invalid:
            raise
        error = caught
        parser.close()  # What was written of a skipped file stays well-formed.
    builder.add_events(parser.take_events(0))
    builder.end_segment()
    yield XmlChunk(builder.completed)
    if error:
        raise error
