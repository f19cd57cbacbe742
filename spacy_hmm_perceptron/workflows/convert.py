"""`convert`: annotated corpora to DocBin."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..atomic_write import is_stdout, write_tree_atomically
from ..corpus.docs import group_sentences
from ..corpus.errors import STDIN
from ..corpus.formats import read_sentences
from ..corpus.formats.docbin import write_shards
from ..corpus.multiword import resolve_multiwords
from ..corpus.reading import check_not_empty, select_corpus_files
from ..corpus.streams import ReadOptions, strip_compression_suffix
from ..errors import UserError
from ..pipeline.tokenization.language import create_blank_pipeline
from .output_checks import check_docbin_output
from .progress import (
    format_read_statistics,
    print_message,
    report_skipped_files,
    track_read_progress,
)
from .treebank_cache import resolve_treebanks


def convert_corpus(
    paths: Sequence[Path],
    output_directory: Path,
    options: ReadOptions,
    *,
    lang: str | None,
    multiword: str,
    max_sentences: int,
) -> None:
    """Write a DocBin for each file of `paths`. None is written unless all can be."""
    if is_stdout(output_directory) or (output_directory.exists() and not output_directory.is_dir()):
        raise UserError(f"OUTPUT_DIR must be a directory, but {output_directory} is not one")
    paths, _ = resolve_treebanks(paths)
    selection = select_corpus_files(paths, options.format, exclude=[output_directory])
    files = report_skipped_files(selection)
    file_by_output = _name_outputs(paths, files, output_directory)
    tokenizer = create_blank_pipeline(lang).tokenizer if lang else None
    statistics = options.statistics
    with ExitStack() as exit_stack, track_read_progress(files, "Converting") as progress:
        for output, file in file_by_output.items():
            sentences = read_sentences(file, replace(options, progress=progress))
            sentences = resolve_multiwords(sentences, multiword, tokenizer, statistics)
            temporary_path = exit_stack.enter_context(write_tree_atomically(output))
            write_shards(group_sentences(sentences, max_sentences, statistics), temporary_path)
        check_not_empty(files[0], statistics.sentences)
    written = f"{len(files)} files in {output_directory}" if len(files) > 1 else output
    print_message(f"Wrote {written}: {format_read_statistics(statistics)}")


def _name_outputs(
    paths: Sequence[Path], files: list[Path], output_directory: Path
) -> dict[Path, Path]:
    """Map each output to its input file, mirroring the subdirectories of `paths`."""
    docbins = [file for file in files if file.suffix == ".spacy"]
    file_by_output: dict[Path, Path] = {}
    for file in files:
        directory = next((path for path in paths if path in file.parents), file.parent)
        name = Path("stdin") if file == STDIN else file.relative_to(directory)
        output = output_directory / strip_compression_suffix(name).with_suffix(".spacy")
        if output in file_by_output:
            raise UserError(
                f"both {file_by_output[output]} and {file} would be written to {output}"
            )
        check_docbin_output(output, [file, *docbins])
        file_by_output[output] = file
    return file_by_output
