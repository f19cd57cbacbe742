"""What `--dictionary lookups` gains on unknown words, and what it adds to start-up."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from .processes import (
    LOAD_AND_TAG,
    PLUGIN_COMMAND,
    measure_interleaved,
    measure_process,
    train_model,
)
from .report import Table, format_percentages
from .settings import Settings
from .treebanks import compute_correct_mask, get_split_path, load_split, parse_sentences

_TREEBANKS = "en_ewt", "fr_sequoia", "hu_szeged", "tr_imst", "cs_cltt"


def score_unknown_words(treebank: Path, model: Path) -> list[float]:
    """UPOS and lemma accuracy on the lower-case dev words that the training split lacks."""
    output, dev = model.parent / "tagged.conllu", load_split(treebank, "dev")
    measure_process(*PLUGIN_COMMAND, "tag", model, get_split_path(treebank, "dev"), "-o", output)
    known = {*sentence.words for sentence in load_split(treebank, "train")}
    is_unknown = np.array([x.islower() and x not in known for y in dev for x in y.words])
    tagged = parse_sentences(output)
    return [
        compute_correct_mask([getattr(x, column) for x in tagged], dev, column)[is_unknown].mean()
        for column in ("upos", "lemmas")
    ]


def build_tables(settings: Settings) -> Iterator[Table]:
    rows = []
    for name in _TREEBANKS[-1:] if settings.smoke_test else _TREEBANKS:
        models = [train_model(settings, name, "all", *x) for x in ((), ("--dictionary", "lookups"))]
        scores = np.array([score_unknown_words(settings.get_treebank(name), x) for x in models])
        commands = {str(x): (sys.executable, "-c", LOAD_AND_TAG, x) for x in models}
        plain, with_lookups = measure_interleaved(commands, 5).values()
        ratio = f"{with_lookups.seconds / plain.seconds:.2f}x"
        rows.append((f"`{name}`", *format_percentages(scores.T.ravel()), ratio))
    header = "Treebank", "UPOS", "With `lookups`", "Lemmas", "With `lookups`", "Start-up with it"
    yield Table("Unknown words with spaCy's lemma tables", header, rows)
