"""UPOS accuracy and speed on gold words, against every baseline in one run."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import plugin
from .baselines.base import Baseline
from .baselines.cached import UDPipe
from .baselines.taggers import FAST_BASELINES
from .plot import plot_accuracy_and_speed
from .report import ROOT, Table, format_percentages, format_rate
from .settings import Settings
from .treebanks import compute_correct_mask, load_split

_INTERFACES = (
    "`nlp.pipe`, ten-sentence Docs",
    "The same, first pass",
    "`nlp.pipe`, one-sentence Docs",
    "`nlp(doc)`, one sentence",
)
_ROUND_COUNT, _PASSES_PER_ROUND = 5, 3


class Subject(NamedTuple):
    correct_mask: np.ndarray
    training_seconds: float
    timers: list[Callable[[], float]]  # For our taggers, one for each of _INTERFACES.


class Result(NamedTuple):
    accuracy: float
    training_seconds: float
    speeds: list[float]  # Words a second, for each timer.


def prepare_baseline(baseline: Baseline | UDPipe, treebank: Path) -> Subject:
    train, dev, test = (load_split(treebank, split) for split in ("train", "dev", "test"))
    timer = partial(plugin.measure_seconds, baseline.tag, lambda: baseline.prepare(test))
    if isinstance(baseline, UDPipe):
        training_seconds, timers = baseline.training_seconds, [cache(partial(timer, 1))]
    else:
        prepared, start = baseline.prepare_training(train, dev), time.perf_counter()
        baseline.train(prepared)
        training_seconds = time.perf_counter() - start
        timers = [partial(timer, _PASSES_PER_ROUND if "Rust" in baseline.name else 1)]
    tags = baseline.get_upos(baseline.tag(baseline.prepare(test)))
    return Subject(compute_correct_mask(tags, test, "upos"), training_seconds, timers)


def prepare_plugin(tagger_name: str, treebank: Path) -> Subject:
    train, test = load_split(treebank, "train"), load_split(treebank, "test")
    plugin.train_tagger(tagger_name, train[:200])  # Loads the kernels.
    nlp, training_seconds = plugin.train_tagger(tagger_name, train)

    def tag_docs(docs: list) -> list:
        return list(nlp.pipe(docs))

    def prepare_first_pass() -> list:
        plugin.reload_tagger(nlp)
        return plugin.make_docs(nlp, test, 10)

    cases = [
        (tag_docs, partial(plugin.make_docs, nlp, test, 10)),
        (tag_docs, prepare_first_pass),
        (tag_docs, partial(plugin.make_docs, nlp, test)),
        (lambda docs: list(map(nlp, docs)), partial(plugin.make_docs, nlp, test)),
    ]
    timers = [partial(plugin.measure_seconds, *case, _PASSES_PER_ROUND) for case in cases]
    return Subject(plugin.check_upos(nlp, test), training_seconds, timers)


def run_interleaved(subjects: dict[str, Subject]) -> Iterator[tuple[str, Result]]:
    """Time the taggers in turns, so that a drift in the machine's speed decides no ratio."""
    rounds = [
        {name: [timer() for timer in subject.timers] for name, subject in subjects.items()}
        for _ in range(_ROUND_COUNT)
    ]
    for name, (mask, training_seconds, _) in subjects.items():
        times = map(statistics.median, zip(*(times[name] for times in rounds), strict=True))
        yield (
            name,
            Result(mask.mean(), training_seconds, [len(mask) / seconds for seconds in times]),
        )


def build_tables(settings: Settings) -> Iterator[Table]:
    results: dict[str, dict[str, Result]] = {}
    treebanks = settings.list_treebanks()
    for treebank in treebanks:
        subjects = {
            f"**{name}**": prepare_plugin(key, treebank)
            for key, name in plugin.TAGGER_NAMES.items()
        }
        baselines = [
            *(create() for create in FAST_BASELINES),
            UDPipe(settings.baseline_directory, treebank),
        ]
        subjects |= {baseline.name: prepare_baseline(baseline, treebank) for baseline in baselines}
        for name, result in run_interleaved(subjects):
            results.setdefault(name, {})[treebank.name] = result
    means = {name: np.mean([x.accuracy for x in results[name].values()]) for name in results}
    ranked, names = sorted(means, key=means.get, reverse=True), [path.name for path in treebanks]
    yield Table(
        "UPOS accuracy on gold words",
        ("Tagger", *names, "Mean"),
        [
            (x, *format_percentages([*(r.accuracy for r in results[x].values()), means[x]]))
            for x in ranked
        ],
    )
    english = {name: results[name].get("en_ewt") or results[name][names[0]] for name in ranked}
    yield Table(
        "Accuracy and speed on ready Docs",
        ("Tagger", "Mean UPOS", "Words/s", "Training, s"),
        [
            (
                name,
                *format_percentages([means[name]]),
                format_rate(x.speeds[0]),
                f"{x.training_seconds:.1f}",
            )
            for name, x in english.items()
        ],
    )
    yield Table(
        "Speed relative to the fastest other perceptron",
        ("Tagger", "Interface", *names),
        list_speed_ratios(results),
    )
    if not settings.smoke_test:
        points = {name: (result.speeds[0], means[name]) for name, result in english.items()}
        plot_accuracy_and_speed(points, ROOT / "docs" / "accuracy-speed.svg")


def list_speed_ratios(results: dict[str, dict[str, Result]]) -> Iterator[list[str]]:
    perceptrons = [by_treebank for name, by_treebank in results.items() if "perceptron" in name]
    for name in plugin.TAGGER_NAMES.values():
        for index, interface in enumerate(_INTERFACES):
            ratios = (
                result.speeds[index] / max(other[treebank].speeds[0] for other in perceptrons)
                for treebank, result in results[f"**{name}**"].items()
            )
            yield [name, interface, *(f"{ratio:.1f}x" for ratio in ratios)]
