"""The arguments of `align` and `project-tags`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .options import MODEL_HELP, EncodingOption
lazy from ..workflows.align.project_tags import write_projected_tags
lazy from ..workflows.align.run import write_alignments

SourceArgument = Annotated[
    Path,
    typer.Argument(
        metavar="SOURCE",
        help="One sentence a line or, without TARGET, `source ||| target` lines. It may be "
        "compressed, or - for stdin.",
    ),
]
TargetArgument = Annotated[
    Path | None, typer.Argument(metavar="TARGET", help="The translation of each line of SOURCE.")
]
OneBasedOption = Annotated[
    bool, typer.Option("--one-based", help="The indices of the given links count from 1, not 0.")
]


def run_align(
    source: SourceArgument,
    target: TargetArgument = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write, or - for stdout.")
    ] = Path("-"),
    output_format: Annotated[
        Literal["pharaoh", "giza"],
        typer.Option(help="pharaoh: a line such as `0-0 1-2` for each pair. giza: as A3.final."),
    ] = "pharaoh",
    model: Annotated[
        Literal["hmm", "ibm1"],
        typer.Option(help="ibm1 is the textbook IBM Model 1, which is far less accurate."),
    ] = "hmm",
    lang: Annotated[
        str | None,
        typer.Option(
            metavar="L,L",
            help="Split raw text with spaCy's tokenizers for these languages, such as en,fr. "
            "Without it, the text must have spaces between its tokens.",
        ),
    ] = None,
    gold: Annotated[
        Path | None,
        typer.Option(help="Score against these links for the first pairs: 0-1 sure, 0?1 possible."),
    ] = None,
    translations: Annotated[
        Path | None, typer.Option(help="Also write word translation probabilities to this file.")
    ] = None,
    is_one_based: OneBasedOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Link the words of sentences to those of their translations, without training data."""
    write_alignments(
        source,
        target,
        output,
        output_format=output_format,
        model=model,
        lang=lang,
        gold_path=gold,
        is_one_based=is_one_based,
        translations_path=translations,
        encoding=encoding,
    )


def run_project_tags(
    model: Annotated[str, typer.Argument(metavar="MODEL", help=f"{MODEL_HELP} It tags SOURCE.")],
    source: SourceArgument,
    target: TargetArgument = None,
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The CoNLL-U file to write, or - for stdout.")
    ],
    alignments: Annotated[
        Path | None, typer.Option(help="Use these links (0-0 1-2) instead of aligning.")
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(
            help="Split raw text with spaCy's tokenizers for MODEL's language and this one, the "
            "target's. Without it, the text must have spaces between its tokens."
        ),
    ] = None,
    is_one_based: OneBasedOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Tag one side of parallel text and copy the tags to the other, as data for `train`."""
    write_projected_tags(
        model,
        source,
        target,
        output,
        alignments_path=alignments,
        is_one_based=is_one_based,
        lang=lang,
        encoding=encoding,
    )
