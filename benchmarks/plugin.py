"""Our taggers with their default settings, trained and run on gold words through spaCy."""

import gc
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import batched
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from .treebanks import GoldSentence, compute_correct_mask

TAGGER_NAMES = {"perceptron": "Perceptron", "hmm": "HMM"}


def make_examples(nlp: Language, sentences: Sequence[GoldSentence]) -> list[Example]:
    docs = (
        Doc(nlp.vocab, x.words, pos=x.upos, sent_starts=[i == 0 for i in range(len(x.words))])
        for x in sentences
    )
    return [Example(doc, doc) for doc in docs]


def train_tagger(
    tagger_name: str, sentences: Sequence[GoldSentence], **settings: Any
) -> tuple[Language, float]:
    """A pipeline for UPOS, and the seconds from ready Examples until a first sentence is tagged."""
    nlp = spacy.blank("xx")
    tagger, examples = nlp.add_pipe(f"{tagger_name}_tagger"), make_examples(nlp, sentences)
    start = time.perf_counter()
    tagger.initialize(lambda: examples, nlp=nlp, **settings)
    warm_up(nlp)
    return nlp, time.perf_counter() - start


def warm_up(nlp: Language) -> None:
    nlp(Doc(nlp.vocab, ["Warming", "up", "xqzt"]))


def reload_tagger(nlp: Language) -> None:
    """Save and load the tagger, which empties its caches and its training buffer."""
    tagger = nlp.pipeline[0][1]
    with tempfile.TemporaryDirectory() as directory:
        tagger.to_disk(directory)
        tagger.from_disk(directory)
    warm_up(nlp)


def make_docs(
    nlp: Language, sentences: Sequence[GoldSentence], sentence_count: int = 1
) -> list[Doc]:
    """Fresh Docs of gold words, with no sentence boundaries set."""
    groups = batched(sentences, sentence_count, strict=False)
    return [Doc(nlp.vocab, [*sentence.words for sentence in group]) for group in groups]


def check_upos(nlp: Language, sentences: Sequence[GoldSentence]) -> np.ndarray:
    """Whether each word gets its gold UPOS."""
    tags = [[token.pos_ for token in doc] for doc in nlp.pipe(make_docs(nlp, sentences))]
    return compute_correct_mask(tags, sentences, "upos")


def measure_seconds(run: Callable[[Any], object], prepare: Callable[[], Any], count: int) -> float:
    """The median time of `count` calls of `run`, each on newly prepared input."""
    times = []
    for _ in range(count):
        prepared = prepare()
        gc.collect(1)
        start = time.perf_counter()
        output = run(prepared)
        times.append(time.perf_counter() - start)
        del output
    return statistics.median(times)
