"""Numbering, selecting and writing the results of `tag`, in the order of the input."""

import os
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote

from ...atomic_write import is_stream, open_output
from ...corpus.data.batch import Document
from ...corpus.errors import STDIN
from ...corpus.formats.base import Format, OutputBatch, WriteOptions
from .chunks import Result
from .selection import LeastConfidentSelector

# UD reserves the slash in a sent_id, so a colon takes its place.
_RESERVED_IN_SENT_ID = re.compile(r"[\s%:]")


def get_document_id(path: Path, first_output: OutputBatch) -> str:
    """A name for an input, which differs between inputs that are tagged in separate runs."""
    if path != STDIN and path.is_file():
        name = path.as_posix().removeprefix(os.path.join(os.getcwd(), "").replace(os.sep, "/"))
        return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
    # A pipe has no name, so its first sentence stands for it.
    first = first_output.select_sentence(0)
    words = " ".join([*sentence.words for sentence in first.sentences])
    first_sentence = first.text.data or words.encode()
    return f"stdin-{zlib.crc32(first_sentence):08x}"


def assign_ids(results: Iterable[Result]) -> Iterator[Result]:
    """The results that have output, with an id for each document and sentence."""
    for path, group in groupby(results, attrgetter("path")):
        document_id, prefix, sentence_count = "", "", 0
        for result in group:
            output = result.output
            if output is None or not (output.sentences or output.text.data):
                continue
            if is_first := not document_id:
                document_id = get_document_id(path, output)
                prefix = _RESERVED_IN_SENT_ID.sub(lambda match: quote(match[0], ""), document_id)
                prefix = prefix.lstrip("/").replace("/", ":")
                output.documents = {0: Document()} | output.documents
                for sentence in output.sentences[:1]:
                    sentence.starts_document = True
            numbers = range(
                sentence_count + 1, (sentence_count := sentence_count + len(output)) + 1
            )
            output.sent_ids = [f"{prefix}-{number}" for number in numbers]
            for index, document in output.documents.items():
                default = document_id if is_first and not index else output.sent_ids[index]
                output.documents[index] = document._replace(id=document.id or default)
            yield result


def select_outputs(results: Iterable[Result], count: int) -> Iterator[OutputBatch]:
    """The `count` least confident sentences, each as an output of its own."""
    selector = LeastConfidentSelector[OutputBatch](count)
    for result in results:
        assert result.output is not None and result.uncertainties is not None
        selector.add(result.uncertainties, result.output.select_sentence)
    for index, output in enumerate(selector.get_items()):
        if index == 0:
            output.documents[0] = Document("least-confident")
        yield output


def write_outputs(
    outputs: Iterable[OutputBatch], path: Path, format: Format, options: WriteOptions
) -> None:
    """Write a whole output file. A stream gets each batch as soon as it is ready."""
    if format.write_file:
        format.write_file(outputs, path, options)
        return
    with open_output(path) as file:
        for data in (
            format.join_batches(outputs)
            if format.join_batches
            else (output.text.data for output in outputs)
        ):
            file.write(data)
            if is_stream(path):
                file.flush()
