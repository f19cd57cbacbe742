"""Word alignment: error rates on XL-WA, cost beside eflomal, and a tagger from projected tags."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from spacy_hmm_perceptron import align_words
from spacy_hmm_perceptron.corpus.resources.parallel_text import SentenceLinks
from spacy_hmm_perceptron.evaluation.alignment import score_links

from .processes import PLUGIN_COMMAND, USAGE_HEADER, measure_process
from .report import Table, format_percentages
from .settings import Settings
from .treebanks import get_split_path

LANGUAGES = ("bg", "es", "et", "nl", "ru")
_EFLOMAL = Path(sys.executable).with_name("eflomal-align")
_RARE_WORD_COUNT = 5
_COPY_COUNT = 10


def build_tables(settings: Settings) -> Iterator[Table]:
    """Error rates; time and memory; and the accuracy of a French tagger."""
    yield _build_error_table(settings.data_directory / "xl-wa")
    text = (settings.nltk_data / "corpora/comtrans/alignment-en-fr.txt").read_text("latin-1")
    lines = text.split("\n")[: 900 if settings.smoke_test else -1]
    sides = {"en": lines[::3], "fr": lines[1::3]}
    paths = [
        _write_copies(settings.work_directory / f"one.{lang}", sides[lang], 1) for lang in sides
    ]
    copies = [
        _write_copies(settings.work_directory / f"many.{lang}", sides[lang], _COPY_COUNT)
        for lang in sides
    ]
    yield _build_cost_table(settings.work_directory, paths, copies, len(sides["en"]))
    yield _build_projection_table(settings, paths)


def _build_error_table(directory: Path) -> Table:
    """Each model learns from the text of all three files, and is scored on the test file."""
    error_rates: dict[str, list[float]] = {"hmm": [], "ibm1": []}
    for lang in LANGUAGES:
        test, dev, train = (
            [line.split("\t") for line in (directory / lang / name).read_text("utf-8").splitlines()]
            for name in ("test.tsv", "dev.tsv", "train.tsv")
        )
        pairs = [(source.split(), target.split()) for source, target, _ in test + dev + train]
        gold = [
            SentenceLinks([(int(i), int(j)) for i, j in re.findall(r"(\d+)-(\d+)", links)], [])
            for _, _, links in test
        ]
        for model, rates in error_rates.items():
            rates.append(score_links(align_words(pairs, model=model), gold).error_rate)
    rows = [
        [f"`--model {name}`", *format_percentages([*rates, mean(rates)])]
        for name, rates in error_rates.items()
    ]
    return Table("Alignment error rate", ("From English to", *LANGUAGES, "Mean"), rows)


def _write_copies(path: Path, lines: list[str], copy_count: int) -> Path:
    """Later copies respell rare words from the first letter, so that the vocabulary grows."""
    sentences = [line.split() for line in lines]
    counts = Counter([*words for words in sentences])
    with path.open("w", encoding="utf-8") as file:
        for prefix in ["", *"bcdfghjklmnp"][:copy_count]:
            spellings = {
                word: prefix + word if count <= _RARE_WORD_COUNT else word
                for word, count in counts.items()
            }
            file.writelines(
                " ".join(map(spellings.__getitem__, words)) + "\n" for words in sentences
            )
    return path


def _build_cost_table(
    directory: Path, paths: list[Path], copies: list[Path], pair_count: int
) -> Table:
    """Whole processes on one thread, for both directions."""
    output, reverse = directory / "links", directory / "reverse-links"
    eflomal = _EFLOMAL, "-s", paths[0], "-t", paths[1], "-f", output, "-r", reverse, "--overwrite"
    commands = [
        ("`align`", pair_count, (*PLUGIN_COMMAND, "align", *paths, "-o", output)),
        ("eflomal", pair_count, ("env", "OMP_NUM_THREADS=1", *eflomal)),
        ("`align`", _COPY_COUNT * pair_count, (*PLUGIN_COMMAND, "align", *copies, "-o", output)),
    ]
    rows = [
        [name, f"{count:,}", *measure_process(*command).format_cells()]
        for name, count, command in commands
    ]
    return Table("Alignment time and memory", ("Aligner", "Sentence pairs", *USAGE_HEADER), rows)


def _build_projection_table(settings: Settings, paths: list[Path]) -> Table:
    english, french, projected, metrics = (
        settings.work_directory / name for name in ("en", "fr", "projected.conllu", "metrics.json")
    )
    english_split = get_split_path(
        settings.get_treebank("en_ewt"), "dev" if settings.smoke_test else "train"
    )
    measure_process(*PLUGIN_COMMAND, "train", english_split, "-o", english)
    measure_process(*PLUGIN_COMMAND, "project-tags", english, *paths, "-o", projected)
    measure_process(*PLUGIN_COMMAND, "train", projected, "--lang", "fr", "-o", french)
    rows = []
    for name, model in (("The `en_ewt` tagger", english), ("Trained on projected tags", french)):
        test_path = get_split_path(settings.get_treebank("fr_sequoia"), "test")
        measure_process(*PLUGIN_COMMAND, "evaluate", model, test_path, "-o", metrics)
        rows.append([name, *format_percentages([json.loads(metrics.read_text())["pos_acc"]])])
    return Table("A French tagger from translations", ("Tagger", "UPOS on `fr_sequoia`"), rows)
