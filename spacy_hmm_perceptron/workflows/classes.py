"""`classes`: word classes from untagged text."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

lazy from spacy.language import Language

from ..corpus.errors import CorpusError
from ..corpus.files.discovery import Split, select_files
from ..corpus.files.streams import InputFile, ReadOptions
from ..corpus.formats import is_auxiliary_file, select_format
from ..corpus.formats.text.paragraphs import TEXT_EXTENSIONS, read_paragraph_chunks
from ..corpus.formats.text.pretokenized import looks_untokenized, split_tokens
from ..corpus.reading import CORPUS_EXTENSIONS
from ..corpus.resources.word_classes import write_word_classes
from ..errors import UserError
from .console import (
    create_progress_bar,
    create_read_statistics,
    format_dropped_counts,
    print_message,
    report_skipped_files,
    track_read_progress,
)
from .output_paths import check_output_file
lazy from ..models.clustering.bigrams import count_bigrams
lazy from ..models.clustering.exchange import induce_classes
lazy from ..pipeline.tokenization.language import create_blank_pipeline, tokenize_in_chunks

# One occurrence says too little about a word: the taggers do better to treat it as unknown.
MIN_WORD_COUNT = 2
MAX_CLUSTERED_WORDS = 1_000_000
MAX_INDUCED_CLASSES = 2048


def induce_word_classes(
    paths: Sequence[Path],
    output: Path,
    *,
    lang: str | None,
    class_count: int,
    seed: int,
    encoding: str,
) -> None:
    """Cluster the words of `paths`, and write their classes to `output`."""
    selection = select_files(
        paths,
        TEXT_EXTENSIONS,
        fallback_extensions=CORPUS_EXTENSIONS,
        fall_back_to_all_files=True,
        split=Split.TRAIN,
        exclude=[output],
        is_auxiliary=partial(is_auxiliary_file, options=ReadOptions(encoding=encoding)),
    )
    files = report_skipped_files(selection)
    check_output_file(output, files)
    nlp = create_blank_pipeline(lang) if lang else None
    statistics = create_read_statistics(skip_invalid=False)
    with track_read_progress(files, "Counting") as progress:
        options = ReadOptions(
            encoding=encoding, statistics=statistics, progress=progress, for_tagging=True
        )
        sentences = (*read_file_words(InputFile(file, options), nlp) for file in files)
        bigrams = count_bigrams(sentences, min_count=MIN_WORD_COUNT, max_words=MAX_CLUSTERED_WORDS)
    words = bigrams.words
    if not lang and looks_untokenized(words):
        raise UserError("the text is not tokenized: many words end in a comma; give --lang")
    if len(words) < 2:
        raise UserError(
            f"too little text: fewer than two words occur {MIN_WORD_COUNT} times or more"
            + ("" if lang else "; if it is not tokenized, give --lang")
        )
    print_message(
        f"Read {bigrams.token_count:,} tokens; {len(words):,} words get classes"
        + format_dropped_counts(statistics)
    )
    with create_progress_bar("Exchanging", unit=" passes") as bar:

        def count_pass(level_size: int) -> None:
            bar.set_postfix(classes=level_size, refresh=False)
            bar.update()

        levels = induce_classes(bigrams, class_count, seed=seed, on_pass=count_pass)
    write_word_classes(output, words, levels)
    sizes = ", ".join(map(str, levels.max(axis=0) + 1))
    print_message(f"Wrote {output}: {len(words):,} words in {sizes} classes")


def read_file_words(file: InputFile, nlp: Language | None) -> Iterator[Sequence[str]]:
    """The words of each sentence or, given a tokenizer for raw text, of each paragraph."""
    file_format = select_format(file)
    if file_format.read_sentences:
        yield from (sentence.words for sentence in file_format.read_sentences(file))
    elif file_format.name not in ("text", "tokens"):
        message = f"classes does not read {file_format.name}; run tag on it, and give its output"
        raise CorpusError(file.path, None, message)
    elif nlp is None:
        yield from (*split_tokens(block) for block in file.read_blocks())
    else:
        for chunk in read_paragraph_chunks(file):
            for text in chunk.get_valid_texts(file.options.statistics):
                doc = tokenize_in_chunks(nlp, " ".join(text.split()))
                yield list(map(doc.vocab.strings.__getitem__, doc.to_array("ORTH").tolist()))
