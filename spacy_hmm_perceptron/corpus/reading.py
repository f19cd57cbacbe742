"""Reading annotated corpora: which files of the given paths, and then their sentences."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from .data.sentence import Sentence
from .errors import CorpusError
from .files.discovery import FileSelection, Split, select_files
from .files.streams import ReadOptions
from .formats import CORPUS_FORMATS, get_format, is_auxiliary_file, read_sentences

CORPUS_EXTENSIONS = tuple(
    dict.fromkeys([*file_format.extensions for file_format in CORPUS_FORMATS.values()])
)


def select_corpus_files(
    paths: Iterable[Path],
    options: ReadOptions | None = None,
    *,
    split: Split | None = None,
    exclude: Iterable[Path] = (),
) -> FileSelection:
    """`select_files` for annotated corpora. A directory's `.txt` files are a last resort."""
    options = options or ReadOptions()
    return select_files(
        paths,
        get_format(options.format).extensions if options.format else CORPUS_EXTENSIONS,
        fallback_extensions=[] if options.format else [".txt"],
        fall_back_to_all_files=options.format is not None,
        split=split,
        exclude=exclude,
        is_auxiliary=partial(is_auxiliary_file, options=options),
    )


def read_corpus_files(files: Sequence[Path], options: ReadOptions) -> Iterator[Sentence]:
    """Stream the sentences of `files`, of which at least one must have a sentence."""
    initial_count = options.statistics.sentences
    for file in files:
        yield from read_sentences(file, options)
    check_not_empty(files[0], options.statistics.sentences - initial_count)


def check_not_empty(path: Path, sentence_count: int) -> None:
    """Reject the corpus that starts at `path` if `sentence_count` is 0."""
    if not sentence_count:
        raise CorpusError(path, None, "the corpus is empty: it has no sentences to read")
