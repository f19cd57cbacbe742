"""Docs from the segmenter's tokens, with no Python object for a token of a known type."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import SENT_START
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...corpus.spacy_docs.multiword_records import MultiwordRecord, Word, set_multiword
from ...kernels.arrays import grow_array
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ...models.segmentation.scanner import ScanBuffers
from ...models.segmentation.segmenter import Segmenter, Words
from ...models.segmentation.tokens.records import TokenTypes
from .rules import SpecialCase

_SENT_START, _NOT_SENT_START = u64(1), u64(2**64 - 1)
_SPACE = ord(" ")
_SENT_START_ATTRS: list[int | str] = [int(SENT_START)]

# A builder is full if it is past any of these when its arrays grow.
_MAX_TYPE_COUNT, _MAX_STRING_BYTES, _MAX_TEXT_BYTES = 400_000, 1 << 24, 1 << 22


class _Buffers(NamedTuple):
    """The arrays of `_fill_buffers_repeatedly`, apart from the segmenter's."""

    token_count: NDArray[np.int64]  # (1,): the input, which is the length of the batch's tokens.
    orths_by_id: NDArray[np.uint64]  # spaCy's id for each string id, or 0 if it may lack one.
    has_norms: NDArray[np.bool_]  # By string id, up to the last one that has.
    # These three have an item for each token of the Doc.
    orths: NDArray[np.uint64]
    spaces: NDArray[np.bool_]
    sent_starts: NDArray[np.uint64]  # (capacity, 1)
    # Rows of (token index, string id, start, stop), where orth is 0.
    new_strings: NDArray[np.int64]
    multiwords: NDArray[np.int64]  # Rows of (character offset, type id).
    normalized: NDArray[np.int64]  # Rows of (token index, type id, is_multiword) for `has_norms`.


class DocBuilder:
    """Makes Docs in one vocabulary, and caches by token type. Not thread-safe."""

    def __init__(
        self, segmenter: Segmenter, vocab: Vocab, cases: Mapping[str, SpecialCase]
    ) -> None:
        """cases: their norms apply wherever `segmenter` splits a string as they do."""
        self.vocab, self.segmenter = vocab, segmenter
        cases = {text: case for text, case in cases.items() if any(case.norms)}
        self._cases = dict(
            zip(segmenter.add_strings([*cases]).tolist(), cases.values(), strict=True)
        )
        self._norms: dict[tuple[int, int], list[tuple[int, str]]] = {}
        has_norms = np.zeros(len(segmenter.strings), bool)
        has_norms[[*self._cases]] = True
        self.is_full = False  # Whether to replace the builder, to bound its memory.
        self._records: dict[int, MultiwordRecord | None] = {}
        self._buffers = _allocate_buffers(0, np.zeros(0, np.uint64), has_norms)
        self._bound_scan: object = None

    def _bind_arrays(self) -> None:
        """Start a generator on the segmenter's current arrays."""
        segmenter, buffers = self.segmenter, self._buffers
        orths = grow_array(buffers.orths_by_id, len(segmenter.types))
        byte_count = len(segmenter.batch.data)
        if byte_count != len(buffers.orths) or orths is not buffers.orths_by_id:
            buffers = self._buffers = _allocate_buffers(byte_count, orths, buffers.has_norms)
            # A memoryview is quicker than an array to slice, and to set one item of.
            self._token_count, self._orths = buffers.token_count.data, buffers.orths.data
            self._spaces = buffers.spaces.data
        self._layout = _fill_buffers_repeatedly(
            segmenter.batch, segmenter.types, segmenter.words, buffers
        )
        self._bound_scan = segmenter.scan
        self.is_full = (
            len(segmenter.strings) > _MAX_TYPE_COUNT
            or segmenter.strings.byte_count > _MAX_STRING_BYTES
            or byte_count > _MAX_TEXT_BYTES
        )

    def build_doc(self, text: str) -> Doc:
        """A Doc whose text is `text`, with sentence starts and multiword tokens."""
        token_count = self.segmenter.scan_text(text)
        if self._bound_scan is not self.segmenter.scan:
            self._bind_arrays()
        self._token_count[0] = token_count
        count, new_count, multiword_count, normalized_count = next(self._layout)
        words: list[Any] = self._orths[:count].tolist()
        spaces: list[Any] = self._spaces[:count].tolist()
        if new_count:
            self._fill_strings(words, new_count)
        doc = Doc(self.vocab, words, spaces)
        doc.from_array(_SENT_START_ATTRS, self._buffers.sent_starts[:count])  # type: ignore[arg-type]
        if multiword_count:
            self._set_multiwords(doc, multiword_count)
        if normalized_count:
            self._set_norms(doc, normalized_count)
        return doc

    def _set_norms(self, doc: Doc, count: int) -> None:
        for index, type_id, is_multiword in self._buffers.normalized[:count].tolist():
            if (norms := self._norms.get(key := (type_id, is_multiword))) is None:
                norms = self._norms[key] = self._list_norms(type_id, is_multiword)
            for offset, norm in norms:
                doc[index + offset].norm_ = norm

    def _list_norms(self, type_id: int, is_multiword: bool) -> list[tuple[int, str]]:
        """The index and the norm of each of a token's words whose lexeme has another."""
        (words, norms), vocab = self._cases[type_id], self.vocab
        if words != (
            self.segmenter.get_words(type_id)
            if is_multiword
            else (self.segmenter.strings[type_id],)
        ):
            return []
        return [
            (offset, norm)
            for offset, (word, norm) in enumerate(zip(words, norms, strict=True))
            if norm not in ("", vocab[word].norm_)
        ]

    def _fill_strings(self, words: list, count: int) -> None:
        """Fill in the `words` that spaCy may not know yet: whitespace, and new types."""
        data, orths_by_id = self.segmenter.batch.data.data, self._buffers.orths_by_id
        # A memory zone frees the strings that are added in it, so their ids cannot be kept.
        is_permanent = not self.vocab.in_memory_zone  # type: ignore[attr-defined]
        for index, string_id, start, stop in self._buffers.new_strings[:count].tolist():
            words[index] = string = str(data[start:stop], "utf-8")
            if string_id and is_permanent:
                words[index] = orths_by_id[string_id] = self.vocab.strings.add(string)

    def _set_multiwords(self, doc: Doc, count: int) -> None:
        for offset, type_id in self._buffers.multiwords[:count].tolist():
            if type_id not in self._records:
                self._records[type_id] = self._create_record(type_id)
            if record := self._records[type_id]:
                set_multiword(doc, offset, record)

    def _create_record(self, type_id: int) -> MultiwordRecord | None:
        """None for words that the corpus has as separate tokens."""
        rule, length = self.segmenter.get_rule(type_id), len(self.segmenter.strings[type_id])
        words = self.segmenter.get_words(type_id)
        if rule.is_concatenation:
            return MultiwordRecord(length, len(words)) if rule.is_range else None
        return MultiwordRecord(length, 1, rule.main_index, [*map(Word, words)])


def _allocate_buffers(
    capacity: int, orths_by_id: NDArray[np.uint64], has_norms: NDArray[np.bool_]
) -> _Buffers:
    return _Buffers(
        np.zeros(1, np.int64),
        orths_by_id,
        has_norms,
        np.empty(capacity, np.uint64),
        np.empty(capacity, np.bool_),
        np.empty((capacity, 1), np.uint64),
        np.empty((capacity, 4), np.int64),
        np.empty((capacity, 2), np.int64),
        np.empty((capacity, 3), np.int64),
    )


@compile_inline
def _append_token(
    buffers: _Buffers, counts: tuple[int, int], string_id: int, start: int, stop: int
) -> tuple[int, int]:
    """Returns the new `counts`: of tokens, and of new strings."""
    (count, new_count), orth = counts, buffers.orths_by_id[string_id]
    buffers.orths[count], buffers.spaces[count] = orth, False
    buffers.sent_starts[count, 0] = _NOT_SENT_START if count else _SENT_START
    if not orth:
        row = buffers.new_strings[new_count]
        row[0], row[1], row[2], row[3] = count, string_id, start, stop
        new_count += 1
    return count + 1, new_count


@compile_inline
def _append_separator(
    buffers: _Buffers, counts: tuple[int, int], data: NDArray[np.uint8], start: int, stop: int
) -> tuple[int, int]:
    """As in spaCy, whitespace other than one space after a token is a token."""
    if counts[0] and start < stop and data[start] == _SPACE:
        buffers.spaces[counts[0] - 1], start = True, start + 1
    return _append_token(buffers, counts, i64(0), start, stop) if start < stop else counts


@compile_inline
def _fill_doc_buffers(
    batch: ScanBuffers, types: TokenTypes, words: Words, buffers: _Buffers
) -> tuple[int, int, int, int]:
    position = multiword_count = normalized_count = counted_bytes = character_offset = i64(0)
    counts = position, position
    for index in range(buffers.token_count[0]):
        token = batch.tokens[index]
        counts = _append_separator(buffers, counts, batch.data, position, token.start)
        first, position = counts[0], token.start
        if token.type_id < len(buffers.has_norms) and buffers.has_norms[token.type_id]:
            row = buffers.normalized[normalized_count]
            row[0], row[1], row[2] = first, token.type_id, token.is_multiword
            normalized_count += 1
        if token.is_multiword:
            for byte in batch.data[counted_bytes:position]:
                character_offset += byte & 0xC0 != 0x80
            row = buffers.multiwords[multiword_count]
            row[0], row[1] = character_offset, token.type_id
            multiword_count, counted_bytes = multiword_count + 1, position
            token_type = types[token.type_id]
            for word in words[token_type.first_word :][: token_type.word_count]:
                if word.byte_count:
                    stop = position + word.byte_count
                    counts = _append_token(buffers, counts, word.string_id, position, stop)
                    position = stop
        if position < token.stop:
            counts = _append_token(buffers, counts, i64(token.type_id), position, token.stop)
        position = token.stop
        # Whitespace before the first word starts the first sentence.
        if token.starts_sentence and index:
            buffers.sent_starts[first, 0] = _SENT_START
    counts = _append_separator(buffers, counts, batch.data, position, batch.text_offsets[1])
    return counts[0], counts[1], multiword_count, normalized_count


@compile_kernel
def _fill_buffers_repeatedly(
    batch: ScanBuffers, types: TokenTypes, words: Words, buffers: _Buffers
) -> Iterator[tuple[int, int, int, int]]:
    """At each step, fill `buffers` from the one text of `batch`. See `scan_batches`.

    YIELDS: The numbers of tokens, `new_strings`, `multiwords` and `normalized`.
    """
    while True:
        yield _fill_doc_buffers(batch, types, words, buffers)
