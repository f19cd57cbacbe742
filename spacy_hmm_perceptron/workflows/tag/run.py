"""`tag`: stream files through a pipeline, in order and in flat memory."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from ...atomic_write import STDOUT, is_stream
from ...compressed_files import is_compressed
from ...corpus.errors import CorpusError
from ...corpus.files.discovery import select_files
from ...corpus.files.streams import ReadOptions
from ...corpus.formats import FORMATS, OUTPUT_FORMATS, get_format, is_auxiliary_file
from ...corpus.formats.base import Format, WriteOptions
from ...corpus.formats.detection import find_format_by_extension
from ...errors import UserError
from ...pipeline.batch_annotation import BatchAnnotator
from ...pipeline.loading import list_pipeline_files
from ..compile.run import load_with_compile_jobs
from ..console import (
    create_read_statistics,
    format_dropped_counts,
    print_message,
    report_skipped_files,
    track_read_progress,
)
from ..output_paths import check_docbin_output, check_output_file
from ..parallel import map_in_processes
from .chunks import ChunkTagger, Result, group_tasks, read_tasks
from .directory import OutputDirectory, get_file_version
from .outputs import assign_ids, select_outputs, write_outputs


@dataclass(frozen=True)
class TagSettings:
    """The options of `tag` that decide what it writes. docs/tagging.md describes them."""

    format: str | None = None
    encoding: str = "utf-8"
    input_columns: tuple[str, ...] | None = None
    text_field: str | None = None
    output_format: str | None = None
    columns: tuple[str, ...] | None = None
    confidence: bool = False
    keep_tags: bool = False
    least_confident: int | None = None
    skip_invalid: bool = False


def tag_files(
    model: str,
    inputs: Sequence[Path],
    settings: TagSettings,
    *,
    output: Path | None = None,
    output_directory: Path | None = None,
    jobs: int = 1,
) -> None:
    """Tag files, directories and `-` into `output`, `output_directory` or standard output."""
    if output_directory and (output or settings.least_confident):
        raise UserError("--output-directory cannot be given with --output or --least-confident")
    output_format = _choose_output_format(settings, output)
    files = _select_inputs(inputs, settings, [path for path in (output, output_directory) if path])
    model_files = list_pipeline_files(model)
    directory, outputs = None, {}
    if output_directory:
        model_version = zlib.crc32(" ".join(map(get_file_version, model_files)).encode())
        directory = OutputDirectory(
            output_directory, [model_version if model_files else model, vars(settings)]
        )
        outputs = directory.list_outputs(inputs, files, output_format.extensions[0])
        files = [file for file in files if not directory.is_up_to_date(file, outputs[file])]
        if len(files) < len(outputs):
            print_message(
                f"{len(outputs) - len(files):,} of {len(outputs):,} files are already tagged"
            )
        for file in files:
            _check_output(outputs[file], output_format, [file])
    else:
        _check_output(output or STDOUT, output_format, files + model_files)
        if settings.least_confident and output and not is_stream(output) and output.exists():
            raise UserError(f"{output} exists, and may hold corrections; give another --output")

    run = _TagRun(model, settings, output_format)
    with run.start(files, jobs) as results:
        if directory:
            for file, group in groupby(results, attrgetter("path")):
                try:
                    with directory.record(file, outputs[file]):
                        run.write(run.check_results(group, skip_files=False), outputs[file])
                except CorpusError as error:
                    run.skip_file(error)
        else:
            run.write(run.check_results(results, skip_files=True), output or STDOUT)
    destination = f" into {path}" if (path := output or output_directory) else ""
    dropped = format_dropped_counts(run.statistics)
    print_message(f"Tagged {run.statistics.words:,} words{destination}{dropped}")


def _choose_output_format(settings: TagSettings, output: Path | None) -> Format:
    file_format = FORMATS["conllu"]
    if settings.output_format:
        file_format = get_format(settings.output_format, OUTPUT_FORMATS)
    elif output and (named := find_format_by_extension(output, FORMATS.values())):
        if named.name in OUTPUT_FORMATS:
            file_format = named
        # A .txt file can hold anything, but other programs would misread an .xml file.
        elif named.name != "text":
            raise UserError(
                f"tag does not write {named.name}, as {output} suggests; give another extension, "
                f"or --output-format ({', '.join(OUTPUT_FORMATS)})"
            )
    if settings.columns and file_format.has_fixed_columns:
        raise UserError(
            f"{file_format.name} has fixed columns; with --columns, give another --output-format"
        )
    if "token" in (settings.columns or ()) and not file_format.writes_tokens:
        raise UserError(
            f"{file_format.name} has no column token; give word, or another --output-format"
        )
    if settings.confidence and file_format.holds_docs:
        raise UserError(
            "a DocBin holds no confidences; with --confidence, give another --output-format"
        )
    return file_format


def _select_inputs(
    inputs: Sequence[Path], settings: TagSettings, outputs: list[Path]
) -> list[Path]:
    """A directory's tables and other corpora are read only if it has no text to tag."""
    formats = [get_format(settings.format, FORMATS)] if settings.format else FORMATS.values()
    preferred = [
        x
        for x in formats
        if settings.format or (x.read_chunks and (settings.text_field or not x.list_headings))
    ]
    options = ReadOptions(
        encoding=settings.encoding,
        columns=settings.input_columns,
        for_tagging=True,
        text_field=settings.text_field,
    )
    selection = select_files(
        inputs,
        dict.fromkeys([*item.extensions for item in preferred]),
        fallback_extensions=[*item.extensions for item in formats],
        fall_back_to_all_files=settings.format is not None,
        exclude=outputs,
        is_auxiliary=partial(is_auxiliary_file, options=options),
    )
    return report_skipped_files(selection)


def _check_output(output: Path, format: Format, inputs: list[Path]) -> None:
    if format.write_file and (is_stream(output) or is_compressed(output)):
        raise UserError(
            f"{format.name} needs a file of its own; give --output FILE{format.extensions[0]}"
        )
    (check_docbin_output if format.holds_docs else check_output_file)(output, inputs)


def _rename_option(error: CorpusError) -> CorpusError:
    """The readers name the option of `train`, which in `tag` is about the output."""
    message = error.message.replace("--columns", "--input-columns")
    return CorpusError(error.path, error.line, message)


class _TagRun:
    """A loaded pipeline, and the counts of one run."""

    def __init__(self, model: str, settings: TagSettings, output_format: Format) -> None:
        self.settings, self.output_format = settings, output_format
        self.statistics = create_read_statistics(settings.skip_invalid)
        nlp = load_with_compile_jobs(model)
        component: Any
        for _, component in nlp.pipeline if settings.keep_tags else ():
            if hasattr(component, "annotate_columns"):
                component.overwrite = False
        confidence = settings.confidence or "confidence" in (settings.columns or ())
        keeps_cells = settings.keep_tags and output_format.list_headings is not None
        is_selecting = settings.least_confident is not None
        annotator = BatchAnnotator(
            nlp, confidence=confidence or is_selecting, keep_tags=settings.keep_tags
        )
        self.options = WriteOptions(annotator.attrs, settings.columns, confidence, keeps_cells)
        self.tagger = ChunkTagger(
            annotator, output_format, self.options, settings.skip_invalid, is_selecting
        )

    @contextmanager
    def start(self, files: list[Path], jobs: int) -> Iterator[Iterator[Result]]:
        """Yield the results for `files`, which are computed as they are consumed."""
        settings = self.settings
        copied = set(settings.columns or ()).difference(
            self.options.attrs, ("word", "token", "confidence")
        )
        keep_annotations = settings.keep_tags or bool(copied) or self.output_format.holds_docs
        with track_read_progress(files, "Tagging") as progress:
            options = ReadOptions(
                settings.format,
                settings.encoding,
                settings.input_columns,
                self.statistics,
                progress,
                for_tagging=True,
                keep_annotations=keep_annotations,
                keep_cells=self.options.keeps_cells,
                text_field=settings.text_field,
            )
            groups = group_tasks(read_tasks(files, options))
            with closing(map_in_processes(self.tagger, groups, jobs)) as results:
                yield chain.from_iterable(results)

    def check_results(self, results: Iterable[Result], *, skip_files: bool) -> Iterator[Result]:
        """Count the results, and report or raise their errors."""
        for result in results:
            self.statistics.words += result.word_count
            self.statistics.dropped.update(result.dropped)
            for error in result.skipped:
                print_message(f"skipped {_rename_option(error)}")
            if result.error and not skip_files:
                raise result.error
            if result.error:
                self.skip_file(result.error)
            yield result

    def skip_file(self, error: CorpusError) -> None:
        """Report the error that ended a file or, without `skip_invalid`, raise it."""
        error = _rename_option(error)
        if not self.settings.skip_invalid:
            raise error
        print_message(f"skipped the rest of {error}")
        self.statistics.dropped["invalid files"] += 1

    def write(self, results: Iterable[Result], path: Path) -> None:
        """Write the results, or the least confident of their sentences, to one output."""
        results, count = assign_ids(results), self.settings.least_confident
        outputs: Iterable[Any] = (
            select_outputs(results, count) if count else (result.output for result in results)
        )
        write_outputs(outputs, path, self.output_format, self.options)
