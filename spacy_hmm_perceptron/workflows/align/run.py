"""`align`: word links for parallel text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import batched
from pathlib import Path

from ...atomic_write import is_stdout, open_output
from ...corpus.errors import CorpusError
from ...corpus.files.streams import ReadOptions
from ...corpus.formats.text.pretokenized import looks_untokenized
from ...corpus.resources.parallel_text import (
    SentenceLinks,
    format_giza,
    format_pharaoh,
    read_links,
    read_sentence_pairs,
    validate_links,
)
from ...errors import UserError
from ...evaluation.alignment import score_links
from ...pipeline.tokenization.language import create_blank_pipeline, tokenize_in_chunks
from ..console import (
    create_progress_bar,
    create_read_statistics,
    print_message,
    track_read_progress,
)
from ..output_paths import check_output_file
lazy from ...models.alignment.aligner import Alignment, align_bitext
lazy from ...models.alignment.bitext import MAX_SENTENCE_LENGTH, Bitext, encode_bitext

type Tokenize = Callable[[str], Sequence[str]]

_MAX_REPORTED_LINES = 10
_LINES_PER_WRITE = 4096


def write_alignments(
    source: Path,
    target: Path | None,
    output: Path,
    *,
    output_format: str,
    model: str,
    lang: str | None,
    gold_path: Path | None,
    is_one_based: bool,
    translations_path: Path | None,
    encoding: str,
) -> None:
    """Align the parallel text, write its links to `output`, and score them against any gold."""
    inputs = [path for path in (source, target, gold_path) if path]
    check_output_file(output, inputs)
    if translations_path:
        check_output_file(translations_path, inputs)
        if translations_path.resolve() == output.resolve():
            raise UserError("--translations and --output must be different files")
    tokenizers = list(map(create_word_splitter, parse_languages(lang))) if lang else None
    gold = read_links(gold_path, encoding, is_one_based) if gold_path else []
    if gold_path and not any(links.sure for links in gold):
        raise CorpusError(gold_path, None, "no sure links, such as 0-1, to score against")
    bitext = read_bitext(source, target, tokenizers, encoding)
    if gold_path:
        validate_links(gold_path, gold, bitext.get_lengths())
    alignment = align_with_progress(bitext, model)

    with ExitStack() as exit_stack:
        contents = {output: _format_links(alignment, output_format)}
        if translations_path:
            contents[translations_path] = (
                f"{source_word}\t{target_word}\t{probability:.4g}\n"
                for source_word, target_word, probability in alignment.iter_translations()
            )
        for path, lines in contents.items():
            file = exit_stack.enter_context(open_output(path))
            for batch in batched(lines, _LINES_PER_WRITE, strict=False):
                file.write("".join(batch).encode())
    link_count = len(alignment.links.source_tokens)
    print_message(f"Aligned {bitext.pair_count:,} sentence pairs with {link_count:,} links")
    if gold_path:
        print_scores = print_message if any(map(is_stdout, contents)) else print
        print_scores(_format_scores(alignment, gold))


def parse_languages(text: str) -> list[str]:
    """The source and target languages of `--lang`. One code stands for both."""
    codes = [code.strip() for code in text.split(",")]
    if len(codes) > 2:
        raise UserError(f"--lang takes the source and target languages, such as en,fr, not {text}")
    return [codes[0], codes[-1]]


def create_word_splitter(lang: str) -> Tokenize:
    """spaCy's tokenizer for `lang`, without whitespace tokens."""
    nlp = create_blank_pipeline(lang)
    return lambda text: [
        word for token in tokenize_in_chunks(nlp, text) if (word := token.text.strip())
    ]


def read_bitext(
    source: Path, target: Path | None, tokenizers: Sequence[Tokenize] | None, encoding: str
) -> Bitext:
    """Read and tokenize parallel text, by default at whitespace, and report what is left out."""
    split_source, split_target = tokenizers or (str.split, str.split)
    with track_read_progress([source, target] if target else [source], "Reading") as progress:
        pairs = read_sentence_pairs(
            source,
            target,
            ReadOptions(
                encoding=encoding, statistics=create_read_statistics(False), progress=progress
            ),
        )
        bitext = encode_bitext((split_source(left), split_target(right)) for left, right in pairs)
    if overlong := bitext.overlong_pairs:
        numbers = ", ".join(str(index + 1) for index in overlong[:_MAX_REPORTED_LINES])
        print_message(
            f"Left {len(overlong):,} of the pairs unaligned, for having more than "
            f"{MAX_SENTENCE_LENGTH} tokens on one side: line {numbers}"
            + (", ..." if len(overlong) > _MAX_REPORTED_LINES else "")
        )
    if not tokenizers and any(map(looks_untokenized, (bitext.source.words, bitext.target.words))):
        print_message("warning: many words end in a comma; if the text is raw, give --lang")
    return bitext


def align_with_progress(bitext: Bitext, model: str) -> Alignment:
    """`align_bitext`, with a progress bar."""
    layout = "{l_bar}{bar}| {elapsed}<{remaining}"
    with create_progress_bar("Aligning", total=100, bar_format=layout) as bar:
        return align_bitext(bitext, model, lambda fraction: bar.update(int(100 * fraction)))


def _format_links(alignment: Alignment, output_format: str) -> Iterator[str]:
    if output_format == "pharaoh":
        yield from map(format_pharaoh, alignment.iter_links())
        return
    source, target = alignment.bitext.source, alignment.bitext.target
    rows = zip(alignment.iter_links(), alignment.compute_pair_scores().tolist(), strict=True)
    for index, (links, score) in enumerate(rows):
        words = source.get_sentence(index), target.get_sentence(index)
        yield format_giza(index + 1, *words, links, score)


def _format_scores(alignment: Alignment, gold: Sequence[SentenceLinks]) -> str:
    precision, recall, error_rate = score_links(alignment.iter_links(), gold)
    return (
        f"Scores on the first {len(gold):,} of {alignment.bitext.pair_count:,} pairs: precision "
        f"{100 * precision:.2f}, recall {100 * recall:.2f}, error rate {100 * error_rate:.2f}"
    )
