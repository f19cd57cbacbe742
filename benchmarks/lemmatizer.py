"""What lemmas add to the time of `nlp.pipe` on ready Docs."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language

from spacy_hmm_perceptron.corpus.training import create_corpus

from .plugin import make_docs
from .report import Table, format_rate
from .settings import Settings
from .treebanks import GoldSentence, count_words, get_split_path, load_split

TREEBANKS = ("hu_szeged", "tr_imst", "en_ewt")
_SENTENCES_PER_DOC = 10
_LEMMATIZER = "perceptron_lemmatizer"


def build_tables(settings: Settings) -> Iterator[Table]:
    """The tagger's speed on each test split, alone and with the lemmatizer."""
    names, run_count = (TREEBANKS[:1], 1) if settings.smoke_test else (TREEBANKS, 5)
    model_path, rows = settings.work_directory / "model", []
    for name, attrs in product(names, (["pos", "morph"], ["pos"])):
        treebank = settings.get_treebank(name)
        sentences = load_split(treebank, "test")
        _train_pipeline(get_split_path(treebank, "train"), attrs).to_disk(model_path)
        runs = [
            [_time_passes(model_path, exclude, sentences) for exclude in ([_LEMMATIZER], [])]
            for _ in range(run_count)
        ]
        cells = [f"`{name}`", ", ".join(attrs)]
        for tagger_seconds, total_seconds in np.min(runs, axis=0).T:
            speed = count_words(sentences) / total_seconds
            cells += format_rate(speed), f"{total_seconds / tagger_seconds - 1:+.0%}"
        rows.append(cells)
    header = ("Treebank", "Tagger predicts", "First pass, words/s", "Time added")
    yield Table("Speed with lemmas", (*header, "Steady, words/s", "Time added"), rows)


def _train_pipeline(path: Path, attrs: list[str]) -> Language:
    nlp = spacy.blank("xx")
    nlp.add_pipe("perceptron_tagger", config={"attrs": attrs})
    nlp.add_pipe(_LEMMATIZER)
    nlp.initialize(lambda: create_corpus(path, gold_preproc=True, multiword="split")(nlp))
    return nlp


def _time_passes(
    model_path: Path, exclude: list[str], sentences: Sequence[GoldSentence]
) -> tuple[float, float]:
    """CPU seconds for the first pass after loading, and for the fastest later one."""
    nlp, seconds = spacy.load(model_path, exclude=exclude), []
    for _ in range(5):
        docs = make_docs(nlp, sentences, _SENTENCES_PER_DOC)
        start_time = time.process_time()
        list(nlp.pipe(docs))
        seconds.append(time.process_time() - start_time)
    return seconds[0], min(seconds[1:])
