"""The arguments of `train`."""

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
from .startup import import_spacy
lazy from ..corpus.resources.lookups import LOOKUPS
lazy from ..workflows.train.fitting import PipelineSettings
lazy from ..workflows.train.run import parse_attrs_option, train_pipeline


def run_train(
    paths: Annotated[list[Path], typer.Argument(metavar="TRAIN", help=CORPUS_PATHS_HELP)],
    output: Annotated[Path, typer.Option("--output", "-o", help="The pipeline's directory.")],
    dev: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DEV", help="A corpus to score on. By default, the dev split of a directory."
        ),
    ] = None,
    fold_count: Annotated[
        int | None,
        typer.Option("--folds", min=2, help="Score by cross-validation with this many folds."),
    ] = None,
    attrs: Annotated[
        str | None,
        typer.Option(
            help="What to predict: any of pos,tag,morph,lemma, or all that the corpus has. By "
            "default pos, or tag if there is no pos."
        ),
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(help="spaCy's code for the language. By default a UD file's, or else xx."),
    ] = None,
    tokenizer: Annotated[
        Literal["learned", "spacy"] | None,
        typer.Option(
            help="Learn tokens and sentences from the corpus, or use spaCy's rules. By default, "
            "whichever scores better on held-out training sentences."
        ),
    ] = None,
    tagger: Annotated[
        Literal["perceptron", "hmm"],
        typer.Option(help="The perceptron is more accurate; the HMM trains faster."),
    ] = "perceptron",
    order: Annotated[
        int | None,
        typer.Option(help="How many previous tags a tag depends on. By default, the tagger's own."),
    ] = None,
    smoothing: Annotated[
        Literal["interpolated", "add-one"] | None,
        typer.Option(help="The HMM's smoothing. By default interpolated."),
    ] = None,
    dictionary: Annotated[
        str | None,
        typer.Option(
            metavar="PATH|lookups",
            help="A table of words with tags, in any tag set, and optionally lemmas; or `lookups` "
            "for spaCy's lemma tables.",
        ),
    ] = None,
    word_classes: Annotated[
        Path | None, typer.Option(help="A file from `classes`, mkcls or Brown clustering.")
    ] = None,
    format: FormatOption = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = "utf-8",
    skip_invalid: SkipInvalidOption = False,
) -> None:
    """Train a tokenizer, a tagger and a lemmatizer, and save them as a spaCy pipeline."""
    import_spacy()
    settings = PipelineSettings(
        attrs=parse_attrs_option(attrs),
        lang=lang,
        tokenizer=tokenizer,
        tagger=tagger,
        order=order,
        smoothing=smoothing,
        dictionary=Path(dictionary) if dictionary and dictionary != LOOKUPS else dictionary,
        word_classes=word_classes,
    )
    options = create_read_options(format, columns, encoding, skip_invalid)
    train_pipeline(paths, output, settings, options, dev_paths=dev or [], fold_count=fold_count)
