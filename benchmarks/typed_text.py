"""UPOS accuracy on the test splits as people might type them, and calibration."""

import unicodedata
from collections.abc import Iterator
from functools import partial

import numpy as np
from spacy.language import Language

from . import plugin
from .report import Table, format_percentages
from .settings import Settings
from .treebanks import GoldSentence, load_split

_TYPOGRAPHIC_QUOTES = str.maketrans("'\"", "’”")


def insert_character(character: str, word: str) -> str:
    middle = len(word) // 2
    return word[:middle] + character + word[middle:] if len(word) > 3 else word


SPELLINGS = {
    "As in the treebank": str,
    "Decomposed accents (NFD)": partial(unicodedata.normalize, "NFD"),
    "Typographic quotes": lambda word: word.translate(_TYPOGRAPHIC_QUOTES),
    "Soft hyphens inside words": partial(insert_character, "\u00ad"),
    "Zero-width spaces inside words": partial(insert_character, "\u200b"),
}
CASES = {"Capitals": str.upper, "Title case": str.capitalize, "Lower case": str.lower}


def compute_calibration_error(nlp: Language, sentences: list[GoldSentence]) -> float:
    """The mean difference between confidence and accuracy, over ten bins of confidence."""
    tagger, docs = nlp.pipeline[0][1], plugin.make_docs(nlp, sentences)
    pairs = zip(map(tagger.marginals, docs), tagger.predict(docs), strict=True)
    confidences = np.concatenate([rows[range(len(rows)), labels] for rows, labels in pairs])
    errors = confidences - plugin.check_upos(nlp, sentences)
    return np.abs(np.bincount((confidences * 10).astype(int).clip(max=9), errors)).sum() / len(
        errors
    )


def build_tables(settings: Settings) -> Iterator[Table]:
    treebanks, rows, calibration_rows = settings.list_treebanks(), [], []
    for key, name in plugin.TAGGER_NAMES.items():
        accuracies: dict[str, dict[str, float]] = {spelling: {} for spelling in SPELLINGS | CASES}
        calibration_errors = []
        for treebank in treebanks:
            nlp, _ = plugin.train_tagger(key, load_split(treebank, "train"))
            test = load_split(treebank, "test")
            calibration_errors.append(compute_calibration_error(nlp, test))
            for spelling, respell in (
                SPELLINGS if treebank.name == "zh_gsd" else SPELLINGS | CASES
            ).items():
                typed = [
                    sentence._replace(words=list(map(respell, sentence.words))) for sentence in test
                ]
                accuracies[spelling][treebank.name] = plugin.check_upos(nlp, typed).mean()
        calibration_rows.append((name, *format_percentages(calibration_errors)))
        for spelling, by_treebank in accuracies.items():
            cells = dict(zip(by_treebank, format_percentages(by_treebank.values()), strict=True))
            mean = format_percentages([np.mean(list(by_treebank.values()))])
            rows.append((name, spelling, *(cells.get(path.name, "-") for path in treebanks), *mean))
    names = [path.name for path in treebanks]
    yield Table("Text as people type it", ("Tagger", "Text", *names, "Mean"), rows)
    yield Table("Calibration error", ("Tagger", *names), calibration_rows)
