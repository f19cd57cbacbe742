"""The arguments of `evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from .options import (
    CORPUS_PATHS_HELP,
    MODEL_HELP,
    ColumnsOption,
    EncodingOption,
    FormatOption,
    SkipInvalidOption,
    create_read_options,
)
lazy from ..workflows.evaluate import evaluate_pipeline


def run_evaluate(
    model: Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD", help=CORPUS_PATHS_HELP)],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="Write all the metrics as JSON to this file, or - for stdout."
        ),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help="Write an HTML page for browsing the errors.")
    ] = None,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
    skip_invalid: SkipInvalidOption = False,
) -> None:
    """Score a pipeline on gold words and from raw text, and show where it goes wrong."""
    options = create_read_options(format, columns, encoding, skip_invalid)
    evaluate_pipeline(model, gold, options, metrics_path=output, report_path=report)
