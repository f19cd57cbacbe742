"""Reading CoNLL-U, CoNLL-U Plus and CoNLL-X, for training and for tagging."""

import re
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from ...data.batch import Batch
from ...data.sentence import Sentence
from ...data.string_ids import replace_table_if_full
from ...errors import CorpusError, ReadStatistics
from ...files.streams import ByteBlock, InputFile, align_blocks_to_sentences, count_lines
from ..base import ReadScope
from .annotations import (
    AnnotationCoverage,
    read_annotation_columns,
    read_conllu_words,
    read_multiwords,
    read_structure,
)
from .fields import FIELDS, PLUS_HEADER, format_plus_header
from .line_kinds import EMPTY_NODE
from .parser import ConlluTable, parse_block
lazy from ....kernels.string_table import StringTable

# A comment stays with the next sentence, even across a blank line.
_UP_TO_LAST_SENTENCE_END = re.compile(rb"(?s:.*)^[^#\s].*\n[^\S\n]*\n", re.MULTILINE)
_ROW = re.compile(rb"^[^#\s].*", re.MULTILINE)
_TEXT_COMMENT = re.compile(rb"\n#\s*text\s*=")
_START_OF_CONLLU = re.compile(
    r"(?:[^\S\n]*\n|#.*\n)*?(?:#\s*global\.columns\s*=|\d[\d.-]*(?:\t[^\t\n]*){5})"
)
# The coverage of a file is decided from this many bytes at its start, and can only grow later.
_LOOKAHEAD_BYTES = 1 << 24
# CoNLL-X has coarse tags and features that are not UD's.
_CONLLX_FIELDS = tuple(
    {"UPOS": "CPOSTAG", "FEATS": "FEAT", "DEPS": "PHEAD"}.get(x, x) for x in FIELDS
)


class ConlluChunk(NamedTuple):
    """Whole sentences, which have the same fields.

    coverage: None if the annotation is not needed, and so is neither read nor checked.
    """

    block: ByteBlock
    fields: tuple[str, ...]
    coverage: AnnotationCoverage | None = None

    def _parse(self, strings: StringTable, statistics: ReadStatistics) -> tuple[Batch, ConlluTable]:
        """The words and annotation of the valid sentences, and their lines."""
        table, errors = parse_block(self.block, self.fields)
        batch = read_conllu_words(table, strings)
        while self.coverage and (
            messages := read_annotation_columns(batch, table, self.coverage.has_feats)
        ):
            table, value_errors = table.drop_sentences(messages)
            batch, errors = read_conllu_words(table, strings), errors + value_errors
        for error in sorted(errors, key=attrgetter("line")):
            statistics.handle_invalid_sentence(error)
        return batch, table

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> Batch:
        """The syntactic words."""
        chunk = self._append_fields(
            [name for name in scope.conllu_fields if name not in self.fields]
        )
        batch, table = chunk._parse(strings, statistics)
        if scope.conllu_fields:
            batch.conllu = table
            return batch
        statistics.dropped["empty nodes"] += int((table.kinds == EMPTY_NODE).sum())
        read_multiwords(batch, table)
        if scope.spacing:
            has_spacing = self.coverage is None or self.coverage.has_spacing
            read_structure(batch, table, has_spacing, statistics.dropped)
        return batch

    def _append_fields(self, names: list[str]) -> ConlluChunk:
        """Give CoNLL-U Plus the columns that it lacks for the predictions."""
        if not names:
            return self
        fields = (*self.fields, *names)
        data = PLUS_HEADER.sub(lambda _: format_plus_header(fields), self.block.data)
        data = _ROW.sub(rb"\g<0>" + b"\t_" * len(names), data)
        return self._replace(block=self.block._replace(data=data), fields=fields)


def detect_conllu(text: str) -> bool:
    """Whether `text` starts with a CoNLL-U Plus header or a word line, after any comments."""
    return bool(_START_OF_CONLLU.match(text))


def read_conllu(file: InputFile, *, conllx: bool = False) -> Iterator[Sentence]:
    """The sentences of a file. `conllx` leaves out its coarse tags and features."""
    strings, statistics = replace_table_if_full(), file.options.statistics
    for chunk in _add_coverage(_split_chunks(file, _CONLLX_FIELDS if conllx else FIELDS)):
        batch = chunk.read(strings := replace_table_if_full(strings), statistics, ReadScope())
        if conllx:
            statistics.dropped["CoNLL-X coarse tags"] += len(batch)
        yield from batch.to_sentences()


def read_conllu_chunks(file: InputFile) -> Iterator[ConlluChunk]:
    """The chunks of a file, each as soon as it arrives unless the annotations are needed."""
    chunks = _split_chunks(file, FIELDS)
    return _add_coverage(chunks) if file.options.keep_annotations else chunks


def _split_chunks(file: InputFile, fields: tuple[str, ...]) -> Iterator[ConlluChunk]:
    """Cut a file into chunks, also at each CoNLL-U Plus header, as `cat` leaves them."""
    for block in align_blocks_to_sentences(file.read_byte_blocks(), _UP_TO_LAST_SENTENCE_END):
        path, line, data = block
        start = 0
        for header in PLUS_HEADER.finditer(data) if b"global.columns" in data else ():
            if preceding := data[start : header.start()]:
                yield ConlluChunk(ByteBlock(path, line, preceding), fields)
            line, start = line + count_lines(preceding), header.start()
            fields = tuple(header[1].decode(errors="replace").upper().split())
            if "FORM" not in fields or len(set(fields)) < len(fields):
                message = f"global.columns must name FORM, and no column twice: {' '.join(fields)}"
                raise CorpusError(path, line, message[:200])
        yield ConlluChunk(ByteBlock(path, line, data[start:]), fields)


def _add_coverage(chunks: Iterator[ConlluChunk]) -> Iterator[ConlluChunk]:
    coverage, pending, byte_count = AnnotationCoverage(), [], 0
    for chunk in chunks:
        data = b"\n" + chunk.block.data
        coverage = AnnotationCoverage(
            coverage.has_feats or _has_feats(data, chunk.fields),
            coverage.has_spacing or _has_spacing(data),
        )
        pending.append(chunk)
        byte_count += len(data)
        if all(coverage) or byte_count > _LOOKAHEAD_BYTES:
            yield from (chunk._replace(coverage=coverage) for chunk in pending)
            pending = []
    yield from (chunk._replace(coverage=coverage) for chunk in pending)


def _has_feats(data: bytes, fields: tuple[str, ...]) -> bool:
    pattern = rb"\n(?!#)(?:[^\t\n]*+\t){%d}[^_\s]"
    return "FEATS" in fields and bool(re.search(pattern % fields.index("FEATS"), data))


def _has_spacing(data: bytes) -> bool:
    return bool(b"SpaceAfter=No" in data or b"SpacesAfter=" in data or _TEXT_COMMENT.search(data))
