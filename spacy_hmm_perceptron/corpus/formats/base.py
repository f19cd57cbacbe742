"""What a format provides, and what its readers and writers exchange with `tag`."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from ..data.batch import Batch, Document, make_batch
from ..data.sentence import Sentence
from ..data.string_ids import Indices, Slices
from ..errors import ReadStatistics
from ..files.streams import InputFile

if TYPE_CHECKING:
    from ...kernels.string_table import StringTable

_SENTENCE_CHUNK_WORDS = 30_000


type TokenSpans = Mapping[int, Sequence[tuple[int, int]]]


class ReadScope(NamedTuple):
    """What a chunk reads besides its words, because the output needs it.

    spacing: the whitespace between words, and paragraphs and documents.
    conllu_fields: the fields to replace in a copy of CoNLL-U lines. Empty if none are copied.
    """

    spacing: bool = True
    offsets: bool = False
    markup: bool = False
    conllu_fields: tuple[str, ...] = ()


class RawTexts(NamedTuple):
    """Texts that are each to be tokenized alone.

    is_single_sentence: whether all texts, or each, are one sentence.
    restore_source: takes the batch of their words and the index of each sentence's text, and adds
        the lines, offsets and markup of the input.
    token_spans: by the index of a text, the start and stop of each token that the input marks.
    """

    texts: Sequence[str]
    is_single_sentence: bool | Sequence[bool]
    needs_offsets: bool
    restore_source: Callable[[Batch, Indices], None]
    token_spans: TokenSpans = frozendict()


class Chunk(Protocol):
    """Whole sentences or paragraphs of one file. It can be pickled, and read in any process."""

    def read(
        self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope
    ) -> Batch | RawTexts:
        """The valid words or texts."""


class SentenceChunk(NamedTuple):
    """Sentences from the reader of an annotated corpus."""

    sentences: list[Sentence]

    def read(self, strings: StringTable, statistics: ReadStatistics, scope: ReadScope) -> Batch:
        """The sentences as a batch."""
        return make_batch(strings, self.sentences)


def group_sentence_chunks(sentences: Iterable[Sentence]) -> Iterator[SentenceChunk]:
    """Group sentences into chunks of some thousands of words."""
    group: list[Sentence] = []
    word_count = 0
    for sentence in sentences:
        if group and sentence.is_tag_copied != group[0].is_tag_copied:
            yield SentenceChunk(group)
            group, word_count = [], 0
        group.append(sentence)
        word_count += len(sentence.words)
        if word_count >= _SENTENCE_CHUNK_WORDS:
            yield SentenceChunk(group)
            group, word_count = [], 0
    if group:
        yield SentenceChunk(group)


@dataclass(frozen=True)
class WriteOptions:
    """What `tag` writes for each word.

    attrs: the attributes that the pipeline predicts.
    columns: the value of `--columns`, such as ("word", "pos"), or None.
    confidence: whether the words have confidences.
    keeps_cells: a table is to have all the columns that its input has.
    """

    attrs: tuple[str, ...]
    columns: tuple[str, ...] | None = None
    confidence: bool = False
    keeps_cells: bool = False

    def get_columns(self, first: str = "word") -> tuple[str, ...]:
        """`columns`, by default `first` and `attrs`, and then any confidence."""
        columns = self.columns or (first, *self.attrs)
        is_missing = self.confidence and "confidence" not in columns
        return (*columns, "confidence") if is_missing else columns


@dataclass
class OutputBatch:
    """Tagged sentences, and what a format needs to join them to other batches.

    text: a slice for each sentence, from `Format.render`. Its data is the batch's whole output.
    sentences: the same as objects, for a format that has no `render`.
    is_copy: the text keeps the comments or markup of its input.
    field_names: the headings of a table, or the fields of a copy of CoNLL-U.
    """

    text: Slices = field(default_factory=lambda: Slices.join([]))
    sentences: Sequence[Sentence] = ()
    is_copy: bool = False
    paragraphs: Sequence[int] = ()
    documents: dict[int, Document] = field(default_factory=dict)
    sent_ids: Sequence[str] = ()
    field_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.sentences) or len(self.text.starts)

    def select_sentence(self, index: int) -> OutputBatch:
        """One sentence, in no paragraph or document."""
        selected = slice(index, index + 1)
        text, sentences = Slices.join(self.text.take(selected).split()), self.sentences[selected]
        return OutputBatch(
            text, sentences, self.is_copy, (), {}, self.sent_ids[selected], self.field_names
        )

    def select_range(self, start: int, stop: int) -> OutputBatch:
        """Some sentences of a batch of raw text that has no documents or ids yet."""
        data, starts, stops = self.text.take(slice(start, stop))
        first, last = (int(starts[0]), int(stops[-1])) if len(starts) else (0, 0)
        paragraphs = self.paragraphs[
            slice(*(bisect_left(self.paragraphs, x) for x in (start, stop)))
        ]
        return OutputBatch(
            Slices(data[first:last], starts - first, stops - first),
            self.sentences[start:stop],
            paragraphs=[index - start for index in paragraphs],
            field_names=self.field_names,
        )

    def insert_prefixes(self, prefixes: dict[int, str]) -> bytes:
        """The text, with a prefix before some sentences, by their indices in ascending order."""
        data, parts = self.text.data, [b""] * (2 * len(prefixes) + 1)
        # There may be no sentence.
        starts = map([*self.text.starts.tolist(), 0].__getitem__, prefixes)
        parts[::2] = [data[start:stop] for start, stop in pairwise([0, *starts, len(data)])]
        parts[1::2] = map(str.encode, prefixes.values())
        return b"".join(parts)


@dataclass(frozen=True)
class Format:
    """A file format, with a function for each way in which it can be read or written.

    extensions: in lower case, with the dot. The first format of the table to have one gets it.
    description: a few words for `--help`.
    read_sentences: reads an annotated corpus.
    read_chunks: reads the input of `tag`, which otherwise uses `read_sentences`.
    detect: recognizes the first lines of a file whose name does not tell its format.
    render: formats a batch as UTF-8, with a slice for each sentence. Runs in any process.
    join_batches: joins the rendered batches of an output, adding what depends on their order.
    write_file: writes a whole output in a binary format, instead of `join_batches`.
    list_headings: the headings of a batch, if the format is a table.
    writes_tokens: it can have a row for each token, with the column `token`.
    copies_markup, copies_conllu: it keeps these parts of an input that has them.
    holds_docs: it has all of the input's annotation, no confidences, and may be a directory.
    """

    name: str
    extensions: tuple[str, ...]
    description: str
    read_sentences: Callable[[InputFile], Iterator[Sentence]] | None = None
    read_chunks: Callable[[InputFile], Iterator[Chunk]] | None = None
    detect: Callable[[str], object] | None = None
    render: Callable[[Batch, WriteOptions], Slices] | None = None
    join_batches: Callable[[Iterable[OutputBatch]], Iterator[bytes]] | None = None
    write_file: Callable[[Iterable[OutputBatch], Path, WriteOptions], None] | None = None
    list_headings: Callable[[Batch, WriteOptions], tuple[str, ...]] | None = None
    writes_tokens: bool = False
    writes_spacing: bool = True
    writes_offsets: bool = False
    copies_markup: bool = False
    copies_conllu: bool = False
    has_fixed_columns: bool = False
    holds_docs: bool = False
