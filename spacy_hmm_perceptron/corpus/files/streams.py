"""Streaming an input file as blocks of whole lines, with line numbers for errors."""

import codecs
import io
import os
import re
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple, cast

import numpy as np

from ...compressed_files import DECOMPRESSION_ERRORS, is_compressed, open_compressed
from ..errors import ENCODING_MESSAGE, STDIN, CorpusError, ReadStatistics

# The limit on a line and on a sentence, in bytes of UTF-8.
MAX_BYTES = 10_000_000
# The limit on a file that is held in memory, once any outer compression is undone.
MAX_BINARY_BYTES = 250_000_000
READ_BYTES = 1 << 20
_MAX_PEEK_BYTES = 1 << 20
# A pipe delivers little at a time. Waiting this long for more makes batches of an efficient size.
_PIPE_TIMEOUT_SECONDS = 0.01
# Undecodable bytes become lone surrogates, so that one invalid sentence can be skipped.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_LINE_BREAK, _LINE_FEED = re.compile(rb"[\r\n]"), re.compile(rb"\n")
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")

type ProgressCallback = Callable[[int], object]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a corpus.

    format: the name of a format, or None to detect it.
    columns: what each column holds, as given by `--columns`, or None to detect it.
    progress: called with each further number of bytes read from a file as stored.
    for_tagging: the words are to be tagged, so the file need not be annotated.
    keep_annotations: with `for_tagging`, the annotation that the file has is needed too.
    keep_cells: so are the ids and the other columns of a table.
    text_field: the column or field that holds raw text, if `--text-field` names one.
    """

    format: str | None = None
    encoding: str = "utf-8"
    columns: tuple[str, ...] | None = None
    statistics: ReadStatistics = field(default_factory=ReadStatistics)
    progress: ProgressCallback | None = None
    for_tagging: bool = False
    keep_annotations: bool = False
    keep_cells: bool = False
    text_field: str | None = None

    @property
    def reads_annotations(self) -> bool:
        """Whether more than the words is needed."""
        return self.keep_annotations or not self.for_tagging


class TextBlock(NamedTuple):
    """Whole lines of a file, and the number of the first."""

    path: Path
    line: int
    text: str

    def make_error(self, line_offset: int, message: str) -> CorpusError:
        """An error on the line that is `line_offset` lines into the block."""
        return CorpusError(self.path, self.line + line_offset, message)

    def validate_encoding(self) -> None:
        """Reject bytes that were not text in the file's encoding."""
        if not is_valid_text(self.text) and (match := _NOT_TEXT.search(self.text)):
            raise self.make_error(self.text.count("\n", 0, match.start()), ENCODING_MESSAGE)


class ByteBlock(NamedTuple):
    """A `TextBlock` as UTF-8, which has not been validated."""

    path: Path
    line: int
    data: bytes

    def decode(self) -> TextBlock:
        """The block as text, in which invalid bytes are lone surrogates."""
        return TextBlock(self.path, self.line, self.data.decode(errors="surrogateescape"))


class InputFile:
    """A file, compressed file or standard input (`-`), which is read once."""

    def __init__(self, path: Path, options: ReadOptions | None = None) -> None:
        self.path, self.options = path, options or ReadOptions()
        self._buffers = self._read_buffers()

    def peek_lines(self, count: int, is_enough: Callable[[str], object] = lambda _: False) -> str:
        """The first lines, however fast they arrive. They can still be read.

        is_enough: ends the lines before `count`. It gets the text up to each line feed in turn.
        """
        buffers, source = [], self._buffers

        def record_buffers() -> Iterator[bytes]:
            remaining = _MAX_PEEK_BYTES
            while remaining > 0 and (buffer := next(source, None)) is not None:
                buffers.append(buffer)
                yield buffer[:remaining]
                remaining -= len(buffer)

        text, self._buffers = "", record_buffers()
        lines = (*block.data[:-1].split(b"\n", count) for block in self.read_byte_blocks())
        for line in islice(lines, count):
            text += line.decode(errors="replace") + "\n"
            if is_enough(text):
                break
        self._buffers = chain(buffers, source)
        return text

    def read_bytes(self) -> bytes:
        """The whole content of a binary file."""
        buffers, byte_count = [], 0
        for buffer in self._buffers:
            buffers.append(buffer)
            if (byte_count := byte_count + len(buffer)) > MAX_BINARY_BYTES:
                message = f"larger than {MAX_BINARY_BYTES:,} bytes; divide it into several files"
                raise CorpusError(self.path, None, message)
        return b"".join(buffers)

    def read_utf8(self) -> Iterator[bytes]:
        """The content as UTF-8, in buffers that may end anywhere."""
        return self._transcode(self._buffers)

    def read_byte_blocks(
        self, *, preserve_offsets: bool = False, keeps_inner_returns: bool = False
    ) -> Iterator[ByteBlock]:
        """The content as blocks whose lines all end in `\\n`, without byte-order marks.

        preserve_offsets: keep the number of characters: CRLF stays, and a mark becomes a space.
        keeps_inner_returns: a lone carriage return ends no line, unless no line feed does.
        """
        line, pending = 1, b""
        for buffer in chain(filter(None, self.read_utf8()), [b""]):
            pending += buffer
            if keeps_inner_returns and line == 1 and b"\n" not in pending:
                keeps_inner_returns = bool(buffer) and len(pending) <= MAX_BYTES
            pending += b"\n" if pending and not buffer else b""
            line_break = _LINE_FEED if keeps_inner_returns else _LINE_BREAK
            if len(pending) > MAX_BYTES and not line_break.search(pending, 0, MAX_BYTES + 1):
                raise CorpusError(self.path, line, f"line longer than {MAX_BYTES:,} bytes")
            stop = pending.rfind(b"\n") + 1
            if not (stop or keeps_inner_returns):
                stop = pending.rfind(b"\r", 0, -1) + 1  # A final one may be half of a CRLF.
            if stop:
                data = _normalize_lines(pending[:stop], preserve_offsets, keeps_inner_returns)
                yield ByteBlock(self.path, line, data)
                line, pending = line + count_lines(data), pending[stop:]

    def read_blocks(self, **options: bool) -> Iterator[TextBlock]:
        """`read_byte_blocks`, as text."""
        return map(ByteBlock.decode, self.read_byte_blocks(**options))

    def report_inference(self, finding: str) -> None:
        """Tell the user what the content was taken to be."""
        self.options.statistics.on_inferred(self.path, finding)

    def _transcode(self, buffers: Iterable[bytes]) -> Iterator[bytes]:
        encoding = self.options.encoding
        try:
            "".encode(encoding)
        except LookupError, UnicodeError:
            raise CorpusError(self.path, None, f"unknown text encoding {encoding!r}") from None
        if codecs.lookup(encoding).name == "utf-8":
            yield from buffers
            return
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        try:
            for buffer in buffers:
                yield decoder.decode(buffer, final=not buffer).encode(errors="surrogatepass")
        except UnicodeError:
            raise CorpusError(self.path, None, f"not {encoding} text; check --encoding") from None

    def _read_buffers(self) -> Iterator[bytes]:
        """Yield decompressed bytes as soon as they arrive, and last an empty buffer."""
        with ExitStack() as exit_stack:
            path, progress = self.path, self.options.progress
            stored = (
                sys.stdin.buffer if path == STDIN else exit_stack.enter_context(path.open("rb"))
            )
            assert isinstance(stored, io.BufferedIOBase)
            is_pipe = os.name == "posix" and not (stored.seekable() or stored.isatty())
            read = partial(_read_pipe, stored) if is_pipe else stored.read1
            if is_compressed(path):
                read = exit_stack.enter_context(
                    open_compressed(cast(IO[bytes], stored), path, "rb")
                ).read
            reported_count = 0
            try:
                while buffer := read(READ_BYTES):
                    byte_count = (
                        stored.tell() if stored.seekable() else reported_count + len(buffer)
                    )
                    if progress:
                        progress(byte_count - reported_count)
                    reported_count = byte_count
                    yield buffer
            except DECOMPRESSION_ERRORS as error:
                if not is_compressed(path):
                    raise
                raise CorpusError(path, None, f"corrupt {path.suffix} file ({error})") from None
        yield b""


def _read_pipe(pipe: io.BufferedIOBase, max_size: int) -> bytes:
    data = bytearray(buffer := pipe.read1(max_size))
    while (
        buffer and len(data) < max_size and select.select([pipe], [], [], _PIPE_TIMEOUT_SECONDS)[0]
    ):
        data += (buffer := pipe.read1(max_size))
    return bytes(data)


def _normalize_lines(data: bytes, preserve_offsets: bool, keeps_inner_returns: bool) -> bytes:
    if b"\r" in data:
        data = data if preserve_offsets else data.replace(b"\r\n", b"\n")
        data = data if keeps_inner_returns else _LONE_CARRIAGE_RETURN.sub(b"\n", data)
    if b"\xef" in data:
        # Joining files with `cat` leaves byte-order marks at the start of inner lines.
        replacement = b"\n " if preserve_offsets else b"\n"
        data = (b"\n" + data).replace(b"\n" + codecs.BOM_UTF8, replacement)[1:]
    return data


def count_lines(data: bytes) -> int:
    """The number of line feeds. Several times as fast as `bytes.count` on short lines."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def is_valid_text(text: str) -> bool:
    """Whether `text` has neither a null character nor a lone surrogate."""
    try:
        return "\0" not in text and (text.isascii() or bool(text.encode()))
    except UnicodeEncodeError:
        return False


def get_format_extension(path: Path) -> str:
    """The extension that says what a file holds: `.conllu` for `a.CONLLU.gz`."""
    return strip_compression_suffix(path).suffix.lower()


def strip_compression_suffix(path: Path) -> Path:
    """`a.conllu` for `a.conllu.gz`."""
    return path.with_suffix("") if is_compressed(path) else path


def align_blocks_to_sentences(
    blocks: Iterable[ByteBlock], up_to_last_end: re.Pattern[bytes]
) -> Iterator[ByteBlock]:
    """Regroup one file's blocks so that none ends inside a sentence.

    up_to_last_end: matches up to the last line that ends a sentence.
    """
    pending: ByteBlock | None = None
    for block in blocks:
        searched_count = pending.data.rfind(b"\n", 0, -1) + 1 if pending else 0
        if pending:
            block = pending._replace(data=pending.data + block.data)
        match = up_to_last_end.match(block.data, searched_count)
        complete = block.data[: match.end()] if match else b""
        if complete:
            yield block._replace(data=complete)
        line = block.line + count_lines(complete)
        pending = ByteBlock(block.path, line, block.data[len(complete) :])
        if len(pending.data) > MAX_BYTES:
            message = f"sentence longer than {MAX_BYTES:,} bytes; are blank lines missing?"
            raise CorpusError(block.path, line, message)
    if pending and pending.data:
        yield pending
