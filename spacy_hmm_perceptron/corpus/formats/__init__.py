"""The table of formats. A format is a module that declares its formats as `FORMATS`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ...errors import UserError
from ..data.sentence import Sentence
from ..errors import CorpusError, ReadStatistics
from ..files.streams import InputFile, ReadOptions, get_format_extension
from . import conllu, detection, docbin, jsonl, xml
from .base import Chunk, Format, group_sentence_chunks
from .tables import delimited, inline, vertical, xlsx
from .tables.layout import SAMPLE_WORD_COUNT
from .tables.reading import is_corpus_table
from .text import paragraphs, pretokenized

# The order decides between formats that share an extension, or that both detect a file.
_MODULES = (
    conllu,
    jsonl,
    detection,
    inline,
    delimited,
    vertical,
    xml,
    xlsx,
    docbin,
    paragraphs,
    pretokenized,
)
FORMATS = frozendict({item.name: item for module in _MODULES for item in module.FORMATS})
# What `train`, `evaluate` and `convert` read.
CORPUS_FORMATS = frozendict({name: item for name, item in FORMATS.items() if item.read_sentences})
# What `tag` writes. It reads every format.
OUTPUT_FORMATS = frozendict({name: x for name, x in FORMATS.items() if x.render or x.write_file})


def get_format(name: str, formats: frozendict[str, Format] = CORPUS_FORMATS) -> Format:
    """The one of `formats` with this name."""
    if name not in formats:
        raise UserError(f"format must be one of {', '.join(formats)}, not {name!r}")
    return formats[name]


def select_format(file: InputFile) -> Format:
    """The format that the options name, or else the detected one."""
    formats = FORMATS if file.options.for_tagging else CORPUS_FORMATS
    name = file.options.format
    return get_format(name, formats) if name else detection.detect_format(file, formats)


def read_sentences(path: Path, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """Stream the sentences of one annotated file, compressed file or standard input (`-`)."""
    file = InputFile(path, options)
    read, statistics = select_format(file).read_sentences, file.options.statistics
    assert read is not None
    for index, sentence in enumerate(read(file)):
        sentence.starts_document |= index == 0
        statistics.sentences += 1
        statistics.words += len(sentence.words)
        yield sentence


def read_chunks(file: InputFile) -> Iterator[Chunk]:
    """Cut an input of `tag` into chunks."""
    file_format = select_format(file)
    if file_format.read_chunks:
        return file_format.read_chunks(file)
    assert file_format.read_sentences is not None
    return group_sentence_chunks(file_format.read_sentences(file))


def is_auxiliary_file(path: Path, options: ReadOptions) -> bool:
    """Whether a JSON file or a table holds something other than a corpus, such as its speakers."""
    named = detection.find_format_by_extension(path, FORMATS.values())
    if not named or not (named.name == "jsonl" or named.list_headings):
        return False
    file = InputFile(path, replace(options, statistics=ReadStatistics(), progress=None))
    with suppress(CorpusError):  # Reading the file reports the error.
        if named.name == "jsonl":
            if (record := jsonl.peek_record(file)) is None:
                return get_format_extension(path) == ".json"
            return not jsonl.is_corpus_record(record, options)
        sheets = (
            (rows for _, rows in xlsx.read_sheets(file))
            if named.write_file
            else [delimited.read_delimited_rows(file)]
        )
        return not any(is_corpus_table(list(islice(x, SAMPLE_WORD_COUNT)), options) for x in sheets)
    return False
