"""The table of formats. A format is a module that declares its formats as `FORMATS`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...errors import UserError
from ..data.sentence import Sentence
from ..errors import STDIN, CorpusError
from ..files.streams import InputFile, ReadOptions, get_format_extension
from . import conllu, docbin, jsonl, xml
from .base import Chunk, Format, group_sentence_chunks
from .tables import delimited, inline, vertical, xlsx
from .text import paragraphs, pretokenized

# The order decides between formats that share an extension, or that both detect a file.
_MODULES = (conllu, jsonl, inline, delimited, vertical, xml, xlsx, docbin, paragraphs, pretokenized)
FORMATS = frozendict(
    {file_format.name: file_format for module in _MODULES for file_format in module.FORMATS}
)
# What `train`, `evaluate` and `convert` read.
CORPUS_FORMATS = frozendict(
    {name: file_format for name, file_format in FORMATS.items() if file_format.read_sentences}
)
# What `tag` writes. It reads every format.
OUTPUT_FORMATS = frozendict(
    {
        name: file_format
        for name, file_format in FORMATS.items()
        if file_format.render or file_format.write_file
    }
)
_DATA_LINE = re.compile(r"^(?!#).*\S", re.MULTILINE)
_SAMPLE_LINE_COUNT = 50


def get_format(name: str, formats: frozendict[str, Format] = CORPUS_FORMATS) -> Format:
    """The one of `formats` with this name."""
    if name not in formats:
        raise UserError(f"format must be one of {', '.join(formats)}, not {name!r}")
    return formats[name]


def find_format_by_extension(path: Path, formats: Iterable[Format]) -> Format | None:
    """The first of `formats` that has the extension of `path`."""
    return next(
        (
            file_format
            for file_format in formats
            if get_format_extension(path) in file_format.extensions
        ),
        None,
    )


def detect_format(path: Path) -> Format:
    """The format of an annotated corpus, by its extension. Standard input is CoNLL-U."""
    if path == STDIN:
        return FORMATS["conllu"]
    # In a directory, .txt is usually a license or raw text; named on its own, it is the corpus.
    if get_format_extension(path) == ".txt":
        return FORMATS["tagged"]
    if file_format := find_format_by_extension(path, CORPUS_FORMATS.values()):
        return file_format
    message = f"cannot tell the format from the name; give --format ({', '.join(CORPUS_FORMATS)})"
    raise CorpusError(path, None, message)


def read_sentences(path: Path, options: ReadOptions | None = None) -> Iterator[Sentence]:
    """Stream the sentences of one annotated file, compressed file or standard input (`-`)."""
    options = options or ReadOptions()
    read = (get_format(options.format) if options.format else detect_format(path)).read_sentences
    assert read is not None
    for index, sentence in enumerate(read(InputFile(path, options))):
        sentence.starts_document |= index == 0
        options.statistics.sentences += 1
        options.statistics.words += len(sentence.words)
        yield sentence


def detect_input_format(file: InputFile) -> Format:
    """The format of an input of `tag`: by its extension, by its first lines, or else raw text."""
    file_format = find_format_by_extension(file.path, FORMATS.values()) or FORMATS["text"]
    if file_format.name == "tokens" and pretokenized.has_one_token_per_line(
        file.peek_text(_is_full_sample)
    ):
        return FORMATS["vertical"]
    if file_format.name != "text":
        return file_format
    sample = file.peek_text(_is_sufficient_sample)
    return next(
        (
            file_format
            for file_format in FORMATS.values()
            if file_format.detect and file_format.detect(sample)
        ),
        file_format,
    )


def _is_full_sample(lines: str) -> bool:
    return lines.count("\n") >= _SAMPLE_LINE_COUNT


def _is_sufficient_sample(lines: str) -> bool:
    """One line is enough unless it is markup, so that an interactive pipe gets its answer."""
    has_data = _DATA_LINE.search(lines) is not None
    return has_data and (not lines.lstrip().startswith("<") or _is_full_sample(lines))


def read_chunks(file: InputFile) -> Iterator[Chunk]:
    """Cut an input of `tag` into chunks."""
    name = file.options.format
    file_format = get_format(name, FORMATS) if name else detect_input_format(file)
    if file_format.read_chunks:
        return file_format.read_chunks(file)
    assert file_format.read_sentences is not None
    return group_sentence_chunks(file_format.read_sentences(file))
