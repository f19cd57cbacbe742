"""`convert`: annotated corpora to DocBin."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ..atomic_write import is_stdout, write_tree_atomically
from ..corpus.files.streams import ReadOptions
from ..corpus.formats import read_sentences
from ..corpus.formats.docbin import write_shards
from ..corpus.reading import check_not_empty, select_corpus_files
from ..corpus.spacy_docs.building import group_sentences
from ..corpus.spacy_docs.multiword_modes import resolve_multiwords
from ..errors import UserError
from ..pipeline.tokenization.language import create_blank_pipeline
from .console import format_dropped_counts, print_message, report_skipped_files, track_read_progress
from .output_paths import check_docbin_output, name_outputs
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
    selection = select_corpus_files(paths, options, exclude=[output_directory])
    files = report_skipped_files(selection)
    outputs = name_outputs(files, paths, output_directory, ".spacy")
    docbins = [file for file in files if file.suffix == ".spacy"]
    for file, output in outputs.items():
        check_docbin_output(output, [file, *docbins])
    tokenizer = create_blank_pipeline(lang).tokenizer if lang else None
    statistics = options.statistics
    with ExitStack() as exit_stack, track_read_progress(files, "Converting") as progress:
        for file, output in outputs.items():
            sentences = read_sentences(file, replace(options, progress=progress))
            sentences = resolve_multiwords(sentences, multiword, tokenizer, statistics)
            temporary_path = exit_stack.enter_context(write_tree_atomically(output))
            write_shards(group_sentences(sentences, max_sentences, statistics), temporary_path)
        check_not_empty(files[0], statistics.sentences)
    written = f"{len(files)} files in {output_directory}" if len(files) > 1 else output
    print_message(
        f"Wrote {written}: {statistics.sentences:,} sentences, {statistics.words:,} words, "
        f"{statistics.merged_tokens:,} merged tokens{format_dropped_counts(statistics)}"
    )
