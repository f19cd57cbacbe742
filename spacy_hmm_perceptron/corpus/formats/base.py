"""What a format provides: a row of the format table."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..batches import Batch
from ..chunks import Chunk
from ..rendering import RenderedBatch
from ..sentence import Sentence
from ..streams import InputFile
from ..string_ids import Slices


@dataclass(frozen=True)
class WriteOptions:
    """What `tag` writes for each word.

    attrs: the attributes that the pipeline predicts.
    columns: the value of `--columns`, such as ("word", "pos"), or None.
    confidence: whether the words have confidences.
    """

    attrs: tuple[str, ...]
    columns: tuple[str, ...] | None = None
    confidence: bool = False

    def get_columns(self) -> tuple[str, ...]:
        """`columns`, by default the word and `attrs`, and then any confidence."""
        columns = self.columns or ("word", *self.attrs)
        is_missing = self.confidence and "confidence" not in columns
        return (*columns, "confidence") if is_missing else columns


@dataclass(frozen=True)
class Format:
    """A file format, with a function for each way in which it can be read or written.

    extensions: in lower case, with the dot. The first format of the table to have one gets it.
    description: a few words for `--help`.
    read_sentences: reads an annotated corpus.
    read_chunks: reads the input of `tag`, which otherwise uses `read_sentences`.
    detect: recognizes the first lines of a file that `tag` would otherwise take for prose.
    render: formats a batch as UTF-8, with a slice for each sentence. Runs in any process.
    enclose: joins the rendered batches of an output, adding what depends on their order.
    write_sentences: writes a whole output, in a binary format that has no `render`.
    """

    name: str
    extensions: tuple[str, ...]
    description: str
    read_sentences: Callable[[InputFile], Iterator[Sentence]] | None = None
    read_chunks: Callable[[InputFile], Iterator[Chunk]] | None = None
    detect: Callable[[str], object] | None = None
    render: Callable[[Batch, WriteOptions], Slices] | None = None
    enclose: Callable[[Iterable[RenderedBatch]], Iterator[bytes]] | None = None
    write_sentences: Callable[[Iterable[Sentence], Path, WriteOptions], None] | None = None
