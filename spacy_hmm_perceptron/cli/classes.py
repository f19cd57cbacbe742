"""The arguments of `classes`."""

from pathlib import Path
from typing import Annotated

import typer

from ..workflows.classes import MAX_INDUCED_CLASSES, induce_word_classes
from .options import EncodingOption


def run_classes(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="TEXT",
            help="Text files or annotated corpora (they may be compressed), directories, or - for "
            "stdin.",
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write, or - for stdout.")
    ],
    lang: Annotated[
        str | None,
        typer.Option(
            help="Split raw text with this language's tokenizer. Without it, the text must have "
            "one sentence a line, with spaces or tabs between its tokens."
        ),
    ] = None,
    class_count: Annotated[
        int,
        typer.Option(
            "--n-classes",
            min=2,
            max=MAX_INDUCED_CLASSES,
            help="Classes at the finest level; the other two have a third and an eighth.",
        ),
    ] = 256,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the starting classes.")] = 0,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Induce word classes from untagged text, to help a tagger that has little training data."""
    induce_word_classes(
        inputs, output, lang=lang, class_count=class_count, seed=seed, encoding=encoding
    )
