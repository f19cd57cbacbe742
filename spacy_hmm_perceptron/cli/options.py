"""Arguments and options that several commands share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Annotated, Any

import typer

from ..corpus.files.streams import ReadOptions
from ..corpus.formats import CORPUS_FORMATS
from ..corpus.formats.tables.layout import parse_columns_option
from ..workflows.console import create_read_statistics


def create_choices(name: str, values: Iterable[str]) -> Any:
    """An enumeration of `values`, which typer offers as the choices of an option."""
    return StrEnum(name, {value: value for value in values})


CorpusFormat = create_choices("CorpusFormat", CORPUS_FORMATS)
CORPUS_PATHS_HELP = (
    "Corpus files (they may be compressed), directories, - for stdin, or a Universal Dependencies "
    "treebank such as ud:English-EWT or ud:English-EWT@r2.16."
)
MODEL_HELP = "A pipeline's directory or package name."

FormatOption = Annotated[
    CorpusFormat | None,  # type: ignore[valid-type]
    typer.Option(
        "--format",
        metavar="FORMAT",
        help="The corpus's format, where its extension does not tell: "
        + "; ".join(
            f"{name} ({file_format.description})" for name, file_format in CORPUS_FORMATS.items()
        )
        + ".",
    ),
]
ColumnsOption = Annotated[
    str | None,
    typer.Option(
        "--columns",
        help="What each column holds, such as word,pos,_: any of word, token, pos, tag, morph, "
        "lemma, doc_id, sent_id, word_id, and _ to ignore one. By default a header names them.",
    ),
]
EncodingOption = Annotated[
    str, typer.Option("--encoding", help="The input's encoding, such as gb18030 or latin-1.")
]
SkipInvalidOption = Annotated[
    bool,
    typer.Option("--skip-invalid", help="Report and drop invalid sentences, instead of stopping."),
]


def create_read_options(
    format: str | None, columns: str | None, encoding: str, skip_invalid: bool
) -> ReadOptions:
    """The options of a corpus reader, from the values of the four options above."""
    return ReadOptions(
        format,
        encoding,
        None if columns is None else parse_columns_option(columns),
        create_read_statistics(skip_invalid),
    )
