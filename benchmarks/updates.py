"""What `update` does to a saved model: corrections, and adaptation to a new genre."""

from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from . import plugin
from .report import Table, format_percentages
from .settings import Settings
from .treebanks import get_split_path, load_split

_ROUND_COUNT, _SENTENCES_PER_ROUND = 10, 20


def measure_corrections(treebank: Path) -> Sequence[object]:
    nlp, _ = plugin.train_tagger("perceptron", load_split(treebank, "train"))
    remaining, test = iter(load_split(treebank, "dev")), load_split(treebank, "test")
    initial_accuracy, corrected, error_masks = plugin.check_upos(nlp, test).mean(), [], []
    for _ in range(_ROUND_COUNT):
        plugin.reload_tagger(nlp)
        batch = []
        while len(batch) < _SENTENCES_PER_ROUND and (sentence := next(remaining, None)):
            if (is_error := ~plugin.check_upos(nlp, [sentence])).any():
                batch.append(sentence)
                error_masks.append(is_error)
        nlp.update(plugin.make_examples(nlp, batch))
        corrected += batch
    is_fixed = plugin.check_upos(nlp, corrected)[np.concatenate(error_masks)]
    fractions = is_fixed.mean(), initial_accuracy, plugin.check_upos(nlp, test).mean()
    return treebank.name, len(corrected), len(is_fixed), *format_percentages(fractions)


def find_reviews(treebank: Path, split: str) -> np.ndarray:
    lines = get_split_path(treebank, split).read_text(encoding="utf-8").split("\n")
    return np.array(["reviews-" in line for line in lines if line.startswith("# sent_id")])


def measure_adaptation(treebank: Path) -> Iterator[Sequence[object]]:
    train, test = load_split(treebank, "train"), load_split(treebank, "test")
    in_train, in_test = find_reviews(treebank, "train"), find_reviews(treebank, "test")
    test_sets = list(compress(test, in_test)), list(compress(test, ~in_test))
    for key, name in plugin.TAGGER_NAMES.items():
        complete, general, adapted = (
            plugin.train_tagger(key, list(compress(train, mask)))[0]
            for mask in (in_train | True, ~in_train, ~in_train)
        )
        plugin.reload_tagger(adapted)
        adapted.update(plugin.make_examples(adapted, list(compress(train, in_train))))
        pipelines = {
            "Everything": complete,
            "All but the reviews": general,
            "The same, then `update` with the reviews": adapted,
        }
        for description, nlp in pipelines.items():
            accuracies = (plugin.check_upos(nlp, sentences).mean() for sentences in test_sets)
            yield name, description, *format_percentages(accuracies)


def build_tables(settings: Settings) -> Iterator[Table]:
    english, french = map(settings.get_treebank, ("en_ewt", "fr_sequoia"))
    header = ("Treebank", "Sentences", "Errors", "Fixed, %", "Test UPOS before", "After")
    yield Table("Corrections", header, map(measure_corrections, (english, french)))
    header = ("Tagger", "Trained on", "Reviews", "Other genres")
    yield Table("Adapting to a genre", header, measure_adaptation(english))
