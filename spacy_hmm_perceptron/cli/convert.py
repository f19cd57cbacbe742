"""The arguments of `convert`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import (
    CORPUS_PATHS_HELP,
    ColumnsOption,
    EncodingOption,
    FormatOption,
    SkipInvalidOption,
    create_read_options,
)
lazy from ..workflows.convert import convert_corpus


def run_convert(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT", help=CORPUS_PATHS_HELP)],
    output_directory: Annotated[
        Path,
        typer.Argument(metavar="OUTPUT_DIR", help="Where to write <stem>.spacy for each file."),
    ],
    lang: Annotated[
        str | None,
        typer.Option(help="Split a multiword token only where this language's tokenizer does."),
    ] = None,
    multiword: Annotated[
        Literal["auto", "merge", "split", "mixed"],
        typer.Option(
            help="auto splits a token into words that concatenate to it (do + n't) and keeps "
            "others whole (du); merge keeps all whole; split gives UD's words (de le); mixed "
            "alternates between auto and split, to train a model for both."
        ),
    ] = "auto",
    max_sentences: Annotated[
        int, typer.Option("--n-sents", "-n", min=1, help="Sentences in a Doc.")
    ] = 10,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
    skip_invalid: SkipInvalidOption = False,
) -> None:
    """Convert annotated corpora to spaCy's DocBin, without changing the text."""
    convert_corpus(
        inputs,
        output_directory,
        create_read_options(format, columns, encoding, skip_invalid),
        lang=lang,
        multiword=multiword,
        max_sentences=max_sentences,
    )
