"""`tag`: text or a corpus in, tagged sentences out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from ..attributes import PREDICTED_ATTRS
from ..corpus.errors import STDIN
from ..corpus.formats import FORMATS, OUTPUT_FORMATS
from ..corpus.formats.base import Format
from ..corpus.formats.tables.layout import parse_columns_option
from .options import MODEL_HELP, EncodingOption, create_choices
from .startup import import_spacy
lazy from ..workflows.tag.run import TagSettings, tag_files

_OUTPUT_COLUMNS = ("word", "token", *PREDICTED_ATTRS, "confidence")
InputFormat = create_choices("InputFormat", FORMATS)
OutputFormat = create_choices("OutputFormat", OUTPUT_FORMATS)


def _format_choices_help(formats: Mapping[str, Format]) -> str:
    return "; ".join(f"{name}: {file_format.description}" for name, file_format in formats.items())


def run_tag(
    model: Annotated[str, typer.Argument(metavar="MODEL", help=MODEL_HELP)],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="INPUT",
            help="Files (they may be compressed) or directories. By default, stdin.",
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The file to write, instead of stdout.")
    ] = None,
    output_directory: Annotated[
        Path | None,
        typer.Option(help="Write one file for each input here. A second run resumes."),
    ] = None,
    format: Annotated[
        InputFormat | None,  # type: ignore[valid-type]
        typer.Option(
            metavar="NAME",
            help="The input's format. By default its extension or first lines decide. "
            f"{_format_choices_help(FORMATS)}.",
        ),
    ] = None,
    output_format: Annotated[
        OutputFormat | None,  # type: ignore[valid-type]
        typer.Option(
            help="By default the extension of --output decides, and otherwise it is conllu."
        ),
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(help=f"What to write for each word: any of {','.join(_OUTPUT_COLUMNS)}."),
    ] = None,
    input_columns: Annotated[
        str | None,
        typer.Option(help="What the input's columns hold, if it has no header: _,word,pos."),
    ] = None,
    text_field: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The column or JSON field that holds raw text. By default, text."
        ),
    ] = None,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add the probability of each word's tags.")
    ] = False,
    keep_tags: Annotated[
        bool, typer.Option("--keep-tags", help="Keep the input's tags, and fill in the rest.")
    ] = False,
    least_confident: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help="Write only the N distinct sentences that are most worth correcting.",
        ),
    ] = None,
    skip_invalid: Annotated[
        bool,
        typer.Option(
            "--skip-invalid",
            help="Report and drop invalid sentences and files, instead of stopping.",
        ),
    ] = False,
    jobs: Annotated[int, typer.Option("--jobs", "-j", min=1, help="Processes to tag in.")] = 1,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Tag raw text, XML, JSON Lines, pre-tokenized text or a corpus, streaming and in order."""
    import_spacy()
    settings = TagSettings(
        format=format,
        encoding=encoding,
        input_columns=None if input_columns is None else parse_columns_option(input_columns),
        text_field=text_field,
        output_format=output_format,
        columns=None if columns is None else parse_columns_option(columns, _OUTPUT_COLUMNS),
        confidence=confidence,
        keep_tags=keep_tags,
        least_confident=least_confident,
        skip_invalid=skip_invalid,
    )
    tag_files(
        model,
        inputs or [STDIN],
        settings,
        output=output,
        output_directory=output_directory,
        jobs=jobs,
    )
