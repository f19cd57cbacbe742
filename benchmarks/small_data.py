"""What helps a small treebank: a dictionary, word classes, and choosing what to annotate."""

import csv
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from spacy_hmm_perceptron.corpus.data.batch import make_batch
from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.pipeline.batch_annotation import BatchAnnotator
from spacy_hmm_perceptron.workflows.tag.selection import (
    LeastConfidentSelector,
    measure_uncertainties,
)

from . import plugin
from .plot import plot_learning_curves
from .processes import PLUGIN_COMMAND, measure_process
from .raw_text import read_paragraphs
from .report import ROOT, Table, format_percentages
from .settings import Settings
from .treebanks import GoldSentence, count_words, load_split

_DICTIONARY_TREEBANKS = ("en_ewt", "fr_sequoia", "hu_szeged", "tr_imst")
_SELECTION_TREEBANKS = ("en_ewt", "fr_sequoia", "tr_imst")
_TRAINING_SENTENCES, _INITIAL_SENTENCES = 300, 100
_TARGET_WORDS, _WORDS_PER_ROUND, _SEED_COUNT = 10_000, 1000, 3


def write_dictionary(treebank: Path, kind: str, path: Path) -> Path:
    """A dictionary from the training and dev splits."""
    sentences = load_split(treebank, "train") + load_split(treebank, "dev")
    column = "lemmas" if kind == "Lemmas only" else "words"
    entries = sorted({*zip(getattr(x, column), x.upos, strict=True) for x in sentences})
    if kind == "Random tags":
        rng, tags = random.Random(0), sorted({tag for _, tag in entries})
        entries = [(word, rng.choice(tags)) for word, _ in entries]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([("word", "tag"), *entries])
    return path


def measure_dictionaries(settings: Settings) -> Iterator[Sequence[object]]:
    path = settings.work_directory / "dictionary.tsv"
    for key, name in plugin.TAGGER_NAMES.items():
        for kind in ("None", "Word forms", "Lemmas only", "Random tags"):
            accuracies = []
            for treebank in map(settings.get_treebank, _DICTIONARY_TREEBANKS):
                dictionary = None if kind == "None" else write_dictionary(treebank, kind, path)
                train = load_split(treebank, "train")[:_TRAINING_SENTENCES]
                nlp, _ = plugin.train_tagger(key, train, dictionary=dictionary)
                accuracies.append(plugin.check_upos(nlp, load_split(treebank, "test")).mean())
            yield name, kind, *format_percentages([*accuracies, np.mean(accuracies)])


def measure_word_classes(settings: Settings) -> Iterator[Sequence[object]]:
    text, classes = settings.work_directory / "english.txt", settings.work_directory / "classes.tsv"
    text.write_text("\n\n".join(read_paragraphs(settings.nltk_data)), encoding="utf-8")
    measure_process(*PLUGIN_COMMAND, "classes", text, "--lang", "en", "--output", classes)
    train, test = (
        load_split(settings.get_treebank("en_ewt"), split) for split in ("train", "test")
    )
    for key, name in plugin.TAGGER_NAMES.items():
        for description, path in (("None", None), ("From 8M words", classes)):
            pipelines = (
                plugin.train_tagger(key, train[::step], word_classes=path)[0] for step in (10, 1)
            )
            yield (
                name,
                description,
                *format_percentages(plugin.check_upos(x, test).mean() for x in pipelines),
            )


def simulate_annotation(treebank: Path, seed: int, uses_confidence: bool) -> np.ndarray:
    """A learning curve: a row of annotated word counts, and a row of test accuracies."""
    train = load_split(treebank, "train")
    shuffled = random.Random(seed).sample(train, len(train))
    annotated, pool, points = shuffled[:_INITIAL_SENTENCES], shuffled[_INITIAL_SENTENCES:], []
    while True:
        nlp, _ = plugin.train_tagger("perceptron", annotated)
        points.append(
            (count_words(annotated), plugin.check_upos(nlp, load_split(treebank, "test")).mean())
        )
        if points[-1][0] >= _TARGET_WORDS:
            return np.array(points).T
        order = rank_by_confidence(nlp, pool) if uses_confidence else range(len(pool))
        lengths = np.cumsum([len(pool[index].words) for index in order])
        selected = set(order[: lengths.searchsorted(_WORDS_PER_ROUND) + 1])
        annotated += [pool[index] for index in sorted(selected)]
        pool = [sentence for index, sentence in enumerate(pool) if index not in selected]


def rank_by_confidence(nlp: plugin.Language, pool: list[GoldSentence]) -> list[int]:
    """The order of `tag --least-confident`."""
    words = [sentence.words for sentence in pool]
    annotator = BatchAnnotator(nlp, confidence=True)
    batch = annotator.annotate_words(make_batch(annotator.strings, list(map(Sentence, words))))
    selector = LeastConfidentSelector[int](_WORDS_PER_ROUND)
    selector.add(measure_uncertainties(batch), int)
    return selector.get_items()


def measure_selection(settings: Settings) -> Iterator[Sequence[object]]:
    curves, savings = {}, []
    for treebank in map(settings.get_treebank, _SELECTION_TREEBANKS):
        curves[treebank.name] = by_strategy = {}
        for strategy in ("Random", "Least confident"):
            seeds = range(1 if settings.smoke_test else _SEED_COUNT)
            runs = [simulate_annotation(treebank, seed, strategy != "Random") for seed in seeds]
            word_counts = np.linspace(max(run[0, 0] for run in runs), _TARGET_WORDS, 200)
            accuracies = np.mean([np.interp(word_counts, *run) for run in runs], axis=0)
            by_strategy[strategy] = np.array([word_counts, accuracies])
        target, (word_counts, accuracies) = (
            by_strategy["Random"][1, -1],
            by_strategy["Least confident"],
        )
        required = word_counts[accuracies >= target].min(initial=_TARGET_WORDS)
        savings.append(1 - required / _TARGET_WORDS)
        yield (
            treebank.name,
            *format_percentages([target]),
            f"{round(required, -2):,.0f}",
            f"{savings[-1]:.0%}",
        )
    yield "Mean", "", "", f"{np.mean(savings):.0%}"
    if not settings.smoke_test:
        plot_learning_curves(curves, ROOT / "docs" / "least-confident.svg")


def build_tables(settings: Settings) -> Iterator[Table]:
    header = ("Tagger", "Dictionary", *_DICTIONARY_TREEBANKS, "Mean")
    yield Table("A dictionary", header, measure_dictionaries(settings))
    header = ("Tagger", "Word classes", "A tenth of `en_ewt`", "All of it")
    yield Table("Word classes", header, measure_word_classes(settings))
    header = (
        "Treebank",
        "UPOS with 10,000 random words",
        "Least confident words for that",
        "Saved",
    )
    yield Table("Choosing sentences to annotate", header, measure_selection(settings))
