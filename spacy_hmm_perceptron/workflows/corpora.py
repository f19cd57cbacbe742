"""Reading a corpus to train or score on into memory."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from ..corpus.data.corrections import remove_corrected_lemmas
from ..corpus.data.sentence import Sentence
from ..corpus.errors import ReadStatistics
from ..corpus.files.streams import ReadOptions
from ..corpus.formats import read_sentences
from ..corpus.reading import check_not_empty
from ..errors import UserError
from .console import format_dropped_counts, print_message, track_read_progress

MAX_SKIPPED_FRACTION = 0.2


def read_corpus(
    files: Sequence[Path],
    options: ReadOptions,
    attrs: Collection[str],
    *,
    is_training: bool = False,
) -> dict[Path, list[Sentence]]:
    """The sentences of each file, with no annotation but `attrs`.

    is_training: remove the lemmas of corrected words, and reject a corpus of which
        `--skip-invalid` drops over `MAX_SKIPPED_FRACTION`.
    """
    statistics = ReadStatistics(options.statistics.on_invalid, options.statistics.on_inferred)
    with track_read_progress(files, "Reading") as progress:
        options = replace(options, statistics=statistics, progress=progress)
        sentences_by_file = {}
        for file in files:
            sentences = read_sentences(file, options)
            if is_training:
                sentences = map(remove_corrected_lemmas, sentences)
            sentences_by_file[file] = [_compact_sentence(sentence, attrs) for sentence in sentences]
    skipped_count = statistics.dropped["invalid sentences"]
    total_count = skipped_count + statistics.sentences
    if is_training and skipped_count > MAX_SKIPPED_FRACTION * total_count:
        raise UserError(
            f"--skip-invalid skipped {skipped_count:,} of {total_count:,} sentences, more than "
            f"{MAX_SKIPPED_FRACTION:.0%}; check --format, --columns and --encoding"
        )
    check_not_empty(files[0], statistics.sentences)
    source = files[0] if len(files) == 1 else f"{len(files)} files"
    print_message(
        f"Read {statistics.sentences:,} sentences, {statistics.words:,} words from {source}"
        + format_dropped_counts(statistics)
    )
    return sentences_by_file


def _compact_sentence(sentence: Sentence, attrs: Collection[str]) -> Sentence:
    """Share equal strings between sentences, and drop what tagging does not need."""
    sentence.words = tuple(map(sys.intern, sentence.words))
    sentence.columns = {
        attr: tuple(map(sys.intern, values))
        for attr, values in sentence.columns.items()
        if attr in attrs
    }
    if not sentence.multiwords:  # The heads decide which word of such a token is its main one.
        sentence.heads = ()
    return sentence
