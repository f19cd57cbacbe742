"""Reading DocBin files, and writing them in shards of bounded size."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path

lazy from spacy.tokens import Doc, DocBin
lazy from spacy.vocab import Vocab

from ...atomic_write import write_tree_atomically
from ..data.sentence import COLUMNS, Sentence
from ..errors import CorpusError
from ..files.streams import InputFile
from .base import Format, OutputBatch, WriteOptions
lazy from ...serialization import PAUSE_GARBAGE_COLLECTION
lazy from ..spacy_docs.building import group_sentences, make_doc
lazy from ..spacy_docs.extraction import extract_sentences

SHARD_WORDS = 250_000
MAX_UNCOMPRESSED_BYTES = 1_000_000_000
_ATTRS = ("SENT_START", "HEAD", *(name.upper() for name in COLUMNS))
_SENTENCES_PER_DOC = 10
_DOCS_PER_BATCH = 256
_CHECKED_BYTES = 1 << 14


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a DocBin file that have any tokens."""
    return _deserialize_docs(InputFile(path), vocab)


def _deserialize_docs(file: InputFile, vocab: Vocab) -> Iterator[Doc]:
    data = file.read_bytes()
    try:
        _check_size(file.path, data)
        with PAUSE_GARBAGE_COLLECTION:
            doc_bin = DocBin(store_user_data=True).from_bytes(data)
        yield from (doc for doc in doc_bin.get_docs(vocab) if len(doc))
    except CorpusError:
        raise
    except ValueError, KeyError, TypeError, IndexError, zlib.error:
        raise CorpusError(file.path, None, "not a DocBin, or a corrupt one") from None


def _check_size(path: Path, data: bytes) -> None:
    """spaCy decompresses a DocBin at once, whatever its size."""
    decompressor, size = zlib.decompressobj(), 0
    for start in range(0, len(data), _CHECKED_BYTES):
        size += len(decompressor.decompress(data[start : start + _CHECKED_BYTES]))
        if size > MAX_UNCOMPRESSED_BYTES:
            message = f"DocBin larger than {MAX_UNCOMPRESSED_BYTES:,} bytes uncompressed"
            raise CorpusError(path, None, f"{message}; divide it into several files")


def read_docbin(file: InputFile) -> Iterator[Sentence]:
    """The sentences of a DocBin. Each Doc starts a document."""
    for docs in batched(_deserialize_docs(file, Vocab()), _DOCS_PER_BATCH, strict=False):
        yield from (*sentences for sentences in extract_sentences(docs))


def write_shards(groups: Iterable[Sequence[Sentence]], path: Path) -> None:
    """Write a Doc for each group to the file `path` or, past one shard, to a directory there.

    spaCy's readers take either, so the path does not depend on the size of the corpus.
    """
    remaining_groups = iter(groups)
    group = next(remaining_groups, None)
    shard_count = 0
    while group is not None or shard_count == 0:
        # A vocabulary never shrinks, so each shard gets its own.
        vocab, doc_bin, word_count = Vocab(), DocBin(_ATTRS, store_user_data=True), 0
        while group is not None and word_count < SHARD_WORDS:
            doc = make_doc(vocab, group)
            doc_bin.add(doc)
            word_count += len(doc)
            group = next(remaining_groups, None)
        shard_count += 1
        if shard_count == 1 and group is not None:
            path.mkdir()
        shard = path / f"{shard_count:06}.spacy" if path.is_dir() else path
        shard.write_bytes(doc_bin.to_bytes())


def write_docbin(batches: Iterable[OutputBatch], path: Path, options: WriteOptions) -> None:
    """Write tagged sentences, with their text unchanged."""
    sentences = (*batch.sentences for batch in batches)
    with write_tree_atomically(path) as temporary_path:
        write_shards(group_sentences(sentences, _SENTENCES_PER_DOC), temporary_path)


FORMATS = (
    Format(
        "spacy",
        (".spacy",),
        "DocBin",
        read_sentences=read_docbin,
        write_file=write_docbin,
        has_fixed_columns=True,
        holds_docs=True,
    ),
)
