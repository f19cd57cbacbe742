"""From a treebank to a tokenized, tagged and lemmatized text, against UDPipe 1."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .baselines.cached import TrainableLemmatizer, UDPipe
from .processes import PLUGIN_COMMAND, measure_process
from .report import ROOT, Table, format_percentages
from .settings import Settings
from .treebanks import (
    build_raw_text,
    compute_correct_mask,
    compute_udeval_scores,
    get_split_path,
    load_split,
    parse_sentences,
)

_PLUGIN = "**This plugin**"
_RAW_TEXT_METRICS = ("Words", "Sentences", "UPOS", "Lemmas")
_GOLD_WORD_COLUMNS = {"XPOS": "xpos", "FEATS": "feats", "Lemmas": "lemmas"}

type Scores = dict[tuple[str, str], float]  # By metric and system.


def score_raw_text(treebank: Path, model: Path, udpipe: UDPipe) -> Scores:
    (source := model.with_name("raw.txt")).write_text(build_raw_text(treebank, "test"), "utf-8")
    measure_process(
        *PLUGIN_COMMAND, "tag", model, source, "--output", output := model.with_name("raw.conllu")
    )
    outputs = {
        _PLUGIN: output.read_text("utf-8"),
        udpipe.name: udpipe.process_text(source.read_text("utf-8")),
    }
    scores = {
        name: compute_udeval_scores(get_split_path(treebank, "test"), text)
        for name, text in outputs.items()
    }
    metrics = [x for x in _RAW_TEXT_METRICS if x != "Lemmas" or has_column(treebank, "lemmas")]
    return {(metric, name): scores[name][metric] for metric in metrics for name in scores}


def has_column(treebank: Path, column: str) -> bool:
    return any({*getattr(sentence, column)} - {"_"} for sentence in load_split(treebank, "test"))


def score_gold_words(treebank: Path, model: Path, udpipe: UDPipe, cache: Path) -> Scores:
    output, test = model.with_name("words.conllu"), load_split(treebank, "test")
    measure_process(
        *PLUGIN_COMMAND, "tag", model, get_split_path(treebank, "test"), "--output", output
    )
    tagged, udpipe_output = parse_sentences(output), udpipe.tag(udpipe.prepare(test))
    scores = {}
    for metric, column in _GOLD_WORD_COLUMNS.items():
        predictions = {
            _PLUGIN: [getattr(sentence, column) for sentence in tagged],
            udpipe.name: udpipe.get_column(udpipe_output, column),
        }
        if not has_column(treebank, column):
            continue
        if column == "lemmas":
            lemmatizer = TrainableLemmatizer(cache, treebank)
            predictions[lemmatizer.name] = lemmatizer.lemmatize(test)
        for name, values in predictions.items():
            scores[metric, name] = compute_correct_mask(values, test, column).mean()
    return scores


def build_score_table(title: str, scores: dict[str, Scores]) -> Table:
    rows = []
    for key in dict.fromkeys([*by_key for by_key in scores.values()]):
        cells = [format_percentages([x[key]])[0] if key in x else "-" for x in scores.values()]
        rows.append((*key, *cells, *format_percentages([compute_mean(scores, key)])))
    return Table(title, ("Metric", "System", *scores, "Mean"), rows)


def compute_mean(scores: dict[str, Scores], key: tuple[str, str]) -> float:
    return float(np.mean([by_key[key] for by_key in scores.values() if key in by_key]))


def build_tables(settings: Settings) -> Iterator[Table]:
    raw_scores, word_scores, training = {}, {}, {}
    model, options = settings.work_directory / "model", ("--attrs", "all")
    # This loads the kernels into the cache.
    measure_process(
        *PLUGIN_COMMAND,
        "train",
        ROOT / "sample",
        *options,
        "--tokenizer",
        "learned",
        "--output",
        model,
    )
    for treebank in settings.list_treebanks():
        udpipe = UDPipe(settings.baseline_directory, treebank)
        usage = measure_process(*PLUGIN_COMMAND, "train", treebank, *options, "--output", model)
        training[treebank.name] = usage.seconds, udpipe.training_seconds
        raw_scores[treebank.name] = score_raw_text(treebank, model, udpipe)
        word_scores[treebank.name] = score_gold_words(
            treebank, model, udpipe, settings.baseline_directory
        )
    yield build_score_table("F1 from raw text", raw_scores)
    yield build_score_table("Other attributes on gold words", word_scores)
    rows = [
        (f"{_PLUGIN}, s", *(f"{seconds:.1f}" for seconds, _ in training.values())),
        (f"{UDPipe.name}, s", *(f"{other:.0f}" for _, other in training.values())),
        ("Ratio", *(f"{other / seconds:.0f}x" for seconds, other in training.values())),
    ]
    yield Table("Training time", ("", *training), rows)
