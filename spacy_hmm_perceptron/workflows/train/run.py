"""`train`: annotated corpora in, a spaCy pipeline out."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spacy.language import Language

from ...atomic_write import write_tree_atomically
from ...attributes import PREDICTED_ATTRS
from ...corpus.data.sentence import Sentence
from ...corpus.files.discovery import FileSelection, SkipReason, Split
from ...corpus.files.streams import ReadOptions
from ...corpus.reading import select_corpus_files
from ...corpus.resources.dictionary import load_dictionary
from ...corpus.resources.lookups import LOOKUPS, record_lookups_source
from ...errors import UserError
from ...evaluation.metrics import Metrics, compute_metrics
from ...evaluation.predictions import (
    Predictions,
    check_gold_annotations,
    concatenate_predictions,
    predict_sentences,
)
from ...evaluation.tables import format_summary, format_warnings
from ...pipeline.tokenization.language import is_supported_language
from ..compile.run import compile_ahead
from ..console import print_message, report_skipped_files
from ..corpora import read_corpus
from ..output_paths import check_pipeline_output
from ..treebank_cache import Treebank, resolve_treebanks
from .fitting import PipelineSettings, create_pipeline, fit_pipeline
from .tokenizer_selection import select_tokenizer
lazy from ..compile.jobs import list_training_jobs

_ALL_ATTRS = ("all",)
_UD_FILE_NAME = re.compile(r"([a-z]{2,3})_(\w+)-ud-")
# `pos` is the default unless it is this much rarer in the corpus than `tag`.
_MIN_POS_TO_TAG_RATIO = 0.1
_MAX_RARE_TAG_FRACTION, _MAX_LISTED_TAGS = 1e-4, 50


def parse_attrs_option(text: str | None) -> tuple[str, ...] | None:
    """The attributes that `--attrs` names, in their fixed order, or ("all",)."""
    if text is None:
        return None
    names = {name.strip().lower() for name in text.split(",")}
    if names == set(_ALL_ATTRS):
        return _ALL_ATTRS
    if not names.issubset(PREDICTED_ATTRS):
        raise UserError(f"--attrs takes any of {','.join(PREDICTED_ATTRS)}, or all, not {text!r}")
    return tuple(name for name in PREDICTED_ATTRS if name in names)


def train_pipeline(
    paths: Sequence[Path],
    output_directory: Path,
    settings: PipelineSettings,
    options: ReadOptions,
    *,
    dev_paths: Sequence[Path] = (),
    fold_count: int | None = None,
) -> None:
    """Train on `paths`, save the pipeline, and print its dev or cross-validation scores."""
    with compile_ahead(lambda: list_training_jobs(settings)):
        _train_and_score(paths, output_directory, settings, options, dev_paths, fold_count)


def _train_and_score(
    paths: Sequence[Path],
    output_directory: Path,
    settings: PipelineSettings,
    options: ReadOptions,
    dev_paths: Sequence[Path],
    fold_count: int | None,
) -> None:
    if dev_paths and fold_count:
        raise UserError("give --dev or --folds, not both")
    check_pipeline_output(output_directory, [])
    paths, treebanks = resolve_treebanks(paths)
    files, dev_files = _select_splits(paths, dev_paths, options, fold_count is None)
    resources = [x for x in (settings.dictionary, settings.word_classes) if isinstance(x, Path)]
    check_pipeline_output(output_directory, [*files, *dev_files, *resources])
    sentences, attrs = _read_training_corpus(files, options, settings.attrs)
    if fold_count and fold_count > len(sentences):
        raise UserError(f"{fold_count} folds need as many sentences, not {len(sentences)}")
    for attr in [attr for attr in attrs if attr in ("pos", "tag")]:
        print_message(_format_tag_set(attr, sentences))
    lang, uses_lookups = settings.lang or _detect_language(files[0]), settings.dictionary == LOOKUPS
    if settings.dictionary:
        entries = load_dictionary(settings.dictionary, lang, statistics=options.statistics)
        print_message(f"Read {len(entries):,} entries from {settings.dictionary}")
        settings = replace(settings, dictionary=entries)
    dev_sentences = []
    if dev_files:
        dev_sentences = [
            *sentences for sentences in read_corpus(dev_files, options, attrs).values()
        ]
        check_gold_annotations(dev_sentences, attrs)
    settings = replace(settings, attrs=attrs, lang=lang)
    create_pipeline(replace(settings, tokenizer="learned"))  # Rejects invalid settings early.

    start_time = time.perf_counter()
    if settings.tokenizer is None:
        tokenizer, reason = select_tokenizer(lang, sentences)
        print_message(f"Chose --tokenizer {tokenizer}: {reason}")
        settings = replace(settings, tokenizer=tokenizer)
    print_message(f"Training {settings.tagger} for {','.join(attrs)}, language {settings.lang}")
    nlp = fit_pipeline(settings, sentences)
    seconds = time.perf_counter() - start_time

    metrics: Metrics = {}
    if fold_count:
        metrics = compute_metrics(_cross_validate(settings, sentences, fold_count))
    elif dev_sentences:
        metrics = compute_metrics(predict_sentences(nlp, dev_sentences))
    _fill_meta(nlp, settings, metrics, treebanks)
    if uses_lookups:
        record_lookups_source(nlp)
    with write_tree_atomically(output_directory) as temporary_path:
        nlp.to_disk(temporary_path)
    print_message(f"Trained in {seconds:.1f} s and saved to {output_directory}")
    if not metrics:
        print_message("For scores, give --dev FILE or --folds N.")
        return
    if metrics["attrs"]:
        print(f"{fold_count}-fold cross-validation" if fold_count else "Dev scores", end="\n\n")
        print(format_summary(metrics))
    for warning in format_warnings(metrics):
        print_message(f"warning: {warning}")


def _select_splits(
    paths: Sequence[Path], dev_paths: Sequence[Path], options: ReadOptions, uses_dev_split: bool
) -> tuple[list[Path], list[Path]]:
    """The training files and the dev files. Without `dev_paths`, those are a directory's own."""
    dev_selection = select_corpus_files(resolve_treebanks(dev_paths)[0], options, split=Split.DEV)
    dev_files = report_skipped_files(dev_selection)
    selection = select_corpus_files(paths, options, split=Split.TRAIN, exclude=dev_files)
    if uses_dev_split and not dev_files:
        dev_files = selection.skipped.pop(SkipReason.DEV_SPLIT, [])
    return report_skipped_files(selection), dev_files


def _read_training_corpus(
    files: list[Path], options: ReadOptions, requested_attrs: tuple[str, ...] | None
) -> tuple[list[Sentence], tuple[str, ...]]:
    """The sentences to train on, and the attributes to learn from them."""
    read_attrs = PREDICTED_ATTRS if requested_attrs == _ALL_ATTRS else requested_attrs
    sentences_by_file = read_corpus(files, options, read_attrs or ("pos", "tag"), is_training=True)
    counts_by_file = {
        file: _count_annotated_sentences(sentences) for file, sentences in sentences_by_file.items()
    }
    counts = sum(counts_by_file.values(), Counter())
    attrs = requested_attrs or (
        ("pos",) if counts["pos"] >= _MIN_POS_TO_TAG_RATIO * counts["tag"] else ("tag",)
    )
    if requested_attrs == _ALL_ATTRS:
        # A table's only tag column is read as both pos and tag.
        attrs = tuple(x for x in PREDICTED_ATTRS if counts["own tag" if x == "tag" else x])
    if missing_attrs := [attr for attr in attrs or ["pos"] if not counts[attr]]:
        raise UserError(
            f"the corpus has no {' or '.join(missing_attrs)} annotation; "
            "check --attrs, and --columns if it is a table"
        )
    unused_files = [file for file in files if counts_by_file[file].keys().isdisjoint(attrs)]
    report_skipped_files(
        FileSelection(skipped={f"no {' or '.join(attrs)} annotation": unused_files})
    )
    for file in unused_files:
        del sentences_by_file[file]
    sentences = [*sentences for sentences in sentences_by_file.values()]
    for attr in counts.keys() - attrs:
        for sentence in sentences:
            sentence.columns.pop(attr, None)
    return sentences, attrs


def _format_tag_set(attr: str, sentences: list[Sentence]) -> str:
    """The tags with their counts, and apart from them those that may be typing errors."""
    counts = Counter(filter(None, (*sentence.columns.get(attr, ()) for sentence in sentences)))
    max_rare_count = max(1, _MAX_RARE_TAG_FRACTION * counts.total())
    groups = []
    for is_rare, group in groupby(counts.most_common(), lambda item: item[1] <= max_rare_count):
        items = [f"{tag} ({count:,})" for tag, count in group]
        more = f" and {len(items) - _MAX_LISTED_TAGS:,} more" * (len(items) > _MAX_LISTED_TAGS)
        groups.append("rare: " * is_rare + ", ".join(items[:_MAX_LISTED_TAGS]) + more)
    return f"Tag set for {attr}: {'; '.join(groups)}"


def _count_annotated_sentences(sentences: list[Sentence]) -> Counter[str]:
    """How many sentences have each attribute, and how many a `tag` of its own column."""
    counts: Counter[str] = Counter()
    for sentence in sentences:
        columns = sentence.columns
        counts.update(attr for attr, values in columns.items() if any(values))
        if any(columns.get("tag", ())) and not sentence.is_tag_copied:
            counts["own tag"] += 1
    return counts


def _detect_language(file: Path) -> str:
    """The language in a UD file's name, if spaCy has it, and otherwise xx."""
    if not (match := _UD_FILE_NAME.match(file.name)):
        return "xx"
    lang, treebank = match.groups()
    if lang == "no":  # UD has one code for both written standards of Norwegian.
        lang = "nn" if treebank.startswith("nynorsk") else "nb"
    return lang if is_supported_language(lang) else "xx"


def _cross_validate(
    settings: PipelineSettings, sentences: list[Sentence], fold_count: int
) -> Predictions:
    runs = []
    for fold_index in range(fold_count):
        print_message(f"Training fold {fold_index + 1} of {fold_count}")
        # Neighboring sentences share their rare words, so a fold is contiguous.
        start, stop = (len(sentences) * edge // fold_count for edge in (fold_index, fold_index + 1))
        nlp = fit_pipeline(settings, sentences[:start] + sentences[stop:])
        runs.append(predict_sentences(nlp, sentences[start:stop]))
    return concatenate_predictions(runs)


def _fill_meta(
    nlp: Language, settings: PipelineSettings, metrics: Metrics, treebanks: list[Treebank]
) -> None:
    nlp.meta["name"] = f"{settings.tagger}_tagger"
    nlp.meta["performance"] = {key: metrics[key] for key in metrics if key.endswith("_acc")}
    if treebanks:
        nlp.meta["sources"] = [treebank.to_source() for treebank in treebanks]
        nlp.meta["license"] = ", ".join(dict.fromkeys(treebank.license for treebank in treebanks))
