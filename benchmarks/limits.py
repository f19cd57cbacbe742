"""Start-up time and size, with `en_ewt` models."""

import random
import string
import sys
from collections.abc import Iterator
from pathlib import Path

from .processes import LOAD_AND_TAG, PLUGIN_COMMAND, measure_process
from .report import Table
from .settings import Settings
from .treebanks import get_split_path

_DICTIONARY_ENTRIES = 1_000_000


def write_large_dictionary(path: Path, entry_count: int) -> Path:
    rng = random.Random(0)
    words = ("".join(rng.choices(string.ascii_lowercase, k=9)) for _ in range(entry_count))
    path.write_text("".join(f"{word}\t{rng.choice(['n', 'v', 'adj'])}\n" for word in words))
    return path


def build_tables(settings: Settings) -> Iterator[Table]:
    work, source = settings.work_directory, get_split_path(settings.get_treebank("en_ewt"), "train")
    dictionary = write_large_dictionary(
        work / "dictionary.tsv", 1000 if settings.smoke_test else _DICTIONARY_ENTRIES
    )
    options = {
        "HMM, spaCy's tokenizer": ("--tagger", "hmm", "--tokenizer", "spacy"),
        "Perceptron, spaCy's tokenizer": ("--tokenizer", "spacy"),
        "The same with a dictionary of a million entries": (
            "--tokenizer",
            "spacy",
            "--dictionary",
            dictionary,
        ),
        "Learned tokenizer, perceptron, all attributes": ("--attrs", "all"),
    }
    models = {'`spacy.blank("en")`': "blank:en"}
    for index, (name, arguments) in enumerate(options.items()):
        measure_process(
            *PLUGIN_COMMAND,
            "train",
            source,
            *arguments,
            "--output",
            model := work / f"model-{index}",
        )
        models[name] = model
    command = sys.executable, "-c", LOAD_AND_TAG
    rounds = [
        {name: measure_process(*command, model) for name, model in models.items()} for _ in range(7)
    ]
    rows = []
    for name, model in models.items():
        cost = sorted(costs[name] for costs in rounds)[len(rounds) // 2]
        size = sum(path.stat().st_size for path in Path(model).rglob("*") if path.is_file())
        rows.append(
            (
                name,
                f"{cost.seconds:.2f}",
                f"{cost.megabytes:.0f}",
                f"{size / 1e6:.1f}" if size else "-",
            )
        )
    yield Table(
        "Loading a pipeline and tagging one sentence",
        ("Pipeline", "Seconds", "Peak MB", "MB on disk"),
        rows,
    )
