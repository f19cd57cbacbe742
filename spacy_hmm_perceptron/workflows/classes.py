"""`classes`: word classes from untagged text."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc

from ..corpus.discovery import Split, select_files
from ..corpus.errors import CorpusError
from ..corpus.formats import detect_input_format
from ..corpus.formats.text import TEXT_EXTENSIONS, read_words
from ..corpus.reading import CORPUS_EXTENSIONS
from ..corpus.streams import InputFile, ReadOptions
from ..corpus.word_classes import write_word_classes
from ..errors import UserError
from ..pipeline.tokenization.language import create_blank_pipeline
from .output_checks import check_output_file
from .progress import create_progress_bar, print_message, report_skipped_files, track_read_progress
lazy from ..models.clustering.bigrams import count_bigrams
lazy from ..models.clustering.exchange import induce_classes

# One occurrence says too little about a word: the taggers do better to treat it as unknown.
MIN_WORD_COUNT = 2
MAX_WORDS = 1_000_000
MAX_CLASSES = 2048
# In tokenized text hardly any word ends in a comma; in raw English a tenth of them do.
_UNTOKENIZED_FRACTION = 0.02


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
    )
    files = report_skipped_files(selection)
    check_output_file(output, files)
    tokenizer = create_blank_pipeline(lang).tokenizer if lang else None
    with track_read_progress(files, "Counting") as progress:
        options = ReadOptions(encoding=encoding, progress=progress, for_tagging=True)
        sentences = (*_read_file_words(InputFile(file, options), tokenizer) for file in files)
        bigrams = count_bigrams(sentences, min_count=MIN_WORD_COUNT, max_words=MAX_WORDS)
    words = bigrams.words
    if not lang and _looks_untokenized(words):
        raise UserError("the text is not tokenized: many words end in a comma; give --lang")
    if len(words) < 2:
        raise UserError(
            f"too little text: fewer than two words occur {MIN_WORD_COUNT} times or more"
            + ("" if lang else "; if it is not tokenized, give --lang")
        )
    print_message(f"Read {bigrams.token_count:,} tokens; {len(words):,} words get classes")
    with create_progress_bar("Exchanging", unit=" passes") as bar:

        def count_pass(level_size: int) -> None:
            bar.set_postfix(classes=level_size, refresh=False)
            bar.update()

        levels = induce_classes(bigrams, class_count, seed=seed, on_pass=count_pass)
    write_word_classes(output, words, levels)
    sizes = ", ".join(map(str, levels.max(axis=0) + 1))
    print_message(f"Wrote {output}: {len(words):,} words in {sizes} classes")


def _read_file_words(
    file: InputFile, tokenizer: Callable[[str], Doc] | None
) -> Iterator[Sequence[str]]:
    """The words of each sentence or paragraph. An annotated corpus gives only its words."""
    row = detect_input_format(file)
    if row.read_sentences:
        return (sentence.words for sentence in row.read_sentences(file))
    if row.name not in ("text", "tokens"):
        message = f"classes does not read {row.name}; run tag on it first, and give its output"
        raise CorpusError(file.path, None, message)
    return read_words(file, tokenizer)


def _looks_untokenized(words: list[str]) -> bool:
    comma_count = sum(word[-1] == "," and word[0].isalpha() for word in words)
    return comma_count > _UNTOKENIZED_FRACTION * len(words)
