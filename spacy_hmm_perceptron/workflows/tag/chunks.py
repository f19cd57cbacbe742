"""The work of `tag` on one chunk, in any process: parse, annotate and format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ...corpus.data.batch import Batch
from ...corpus.errors import STDIN, CorpusError, ReadStatistics
from ...corpus.files.streams import InputFile, ReadOptions
from ...corpus.formats import read_chunks
from ...corpus.formats.base import Chunk, Format, OutputBatch, ReadScope, WriteOptions
from ...corpus.formats.conllu.fields import FIELD_BY_COLUMN
from ...corpus.formats.text.paragraphs import CHUNK_LENGTH, TextChunk, join_text_chunks
from ...corpus.spacy_docs.examples import has_learned_tokenizer
from ...corpus.spacy_docs.multiword_modes import resolve_multiwords
from ...pipeline.batch_annotation import BatchAnnotator
from .selection import Uncertainties, measure_uncertainties

_MAX_GROUP_LENGTH = CHUNK_LENGTH // 2  # In characters.


class Task(NamedTuple):
    """A chunk of the file `path`. Its last task has None, or the error that ended reading."""

    path: Path
    chunk: Chunk | CorpusError | None


@dataclass
class Result:
    """What became of a task. Errors travel with it, so that they are reported in input order.

    skipped: the errors of the sentences that were dropped.
    error: the error that ends the file.
    """

    path: Path
    output: OutputBatch | None = None
    uncertainties: Uncertainties | None = None
    word_count: int = 0
    skipped: list[CorpusError] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)
    error: CorpusError | None = None


def read_tasks(files: Sequence[Path], options: ReadOptions) -> Iterator[Task]:
    """The chunks of each file in turn."""
    for path in files:
        try:
            yield from (Task(path, chunk) for chunk in read_chunks(InputFile(path, options)))
        except CorpusError as error:
            yield Task(path, error)
        else:
            yield Task(path, None)


def group_tasks(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Group the tasks of consecutive small files of raw text, and yield any other task alone."""
    group: list[Task] = []
    length = 0
    for task in tasks:
        chunk = task.chunk
        if chunk is None and group:
            group.append(task)
            continue
        is_joinable = (
            isinstance(chunk, TextChunk)
            and not chunk.text_segments.documents
            and (task.path != STDIN and task.path.is_file())  # A pipe's writer may be waiting.
            and chunk.is_valid()
        )
        if group and not (is_joinable and length < _MAX_GROUP_LENGTH):
            yield group
            group, length = [], 0
        if is_joinable and isinstance(chunk, TextChunk):
            group.append(task)
            length += sum(map(len, chunk.text_segments.texts))
        else:
            yield [task]
    if group:
        yield group


@dataclass
class ChunkTagger:
    """is_selecting: sentences are to be ranked by uncertainty, and written apart."""

    annotator: BatchAnnotator
    output_format: Format
    options: WriteOptions
    skip_invalid: bool
    is_selecting: bool

    def __call__(self, tasks: list[Task]) -> list[Result]:
        """The results of a group from `group_tasks`."""
        chunks = [task.chunk for task in tasks if isinstance(task.chunk, TextChunk)]
        if len(chunks) < 2 or self.is_selecting:
            return list(map(self._run_task, tasks))
        self.annotator.replace_strings_if_full()
        batch = self._annotate_chunk(join_text_chunks(chunks), ReadStatistics())
        output, sentence_counts = self._format_batch(batch), Counter(batch.sentence_paths)
        results, start, word_offsets = [], 0, batch.sentence_offsets.tolist()
        for path in dict.fromkeys(task.path for task in tasks):
            stop = start + sentence_counts[path]
            word_count = word_offsets[stop] - word_offsets[start]
            results.append(Result(path, output.select_range(start, stop), word_count=word_count))
            start = stop
        return results

    def _run_task(self, task: Task) -> Result:
        result = Result(task.path)
        if task.chunk is None or isinstance(task.chunk, CorpusError):
            result.error = task.chunk
            return result
        self.annotator.replace_strings_if_full()
        statistics = ReadStatistics(
            result.skipped.append if self.skip_invalid else None, dropped=result.dropped
        )
        try:
            batch = self._annotate_chunk(task.chunk, statistics)
            batch.path, result.word_count = task.path, len(batch)
            if self.is_selecting:
                result.uncertainties = measure_uncertainties(batch)
                batch.markup, batch.paragraphs, batch.documents = None, (), {}
            result.output = self._format_batch(batch)
        except CorpusError as error:
            return Result(task.path, error=error)
        return result

    def _format_batch(self, batch: Batch) -> OutputBatch:
        output_format = self.output_format
        output = OutputBatch(paragraphs=batch.paragraphs, documents=batch.documents)
        if not output_format.render:
            output.sentences = batch.to_sentences(sort_features=True)
            if not has_learned_tokenizer(self.annotator.nlp):
                output.sentences = list(resolve_multiwords(output.sentences, "split"))
            return output
        output.text = output_format.render(batch, self.options)
        output.is_copy = batch.conllu is not None or batch.markup is not None
        if output_format.list_headings:
            output.field_names = output_format.list_headings(batch, self.options)
        elif batch.conllu:
            output.field_names = batch.conllu.fields
        return output

    def _annotate_chunk(self, chunk: Chunk, statistics: ReadStatistics) -> Batch:
        annotator, output_format = self.annotator, self.output_format
        fields = [FIELD_BY_COLUMN[attr] for attr in annotator.attrs]
        fields += ["MISC"] * annotator.confidence
        scope = ReadScope(
            output_format.writes_spacing,
            output_format.writes_offsets,
            output_format.copies_markup,
            tuple(fields) if output_format.copies_conllu else (),
        )
        content = chunk.read(annotator.strings, statistics, scope)
        if isinstance(content, Batch):
            return annotator.annotate_words(content)
        batch, text_indices = annotator.annotate_texts(
            content.texts,
            is_single_sentence=content.is_single_sentence,
            offsets=content.needs_offsets,
            token_spans=content.token_spans,
        )
        content.restore_source(batch, text_indices)
        return batch
