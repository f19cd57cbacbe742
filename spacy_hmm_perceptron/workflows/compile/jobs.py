"""Small jobs that together run every kernel. Those of different jobs can compile at once."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...corpus.data.batch import make_batch
from ...corpus.data.sentence import Sentence
from ...corpus.formats import FORMATS, read_sentences
from ...corpus.formats.base import WriteOptions
from ...corpus.resources.dictionary import DictionaryEntry
from ...kernels.string_table import StringTable
from ...models.alignment.aligner import align_words
from ...models.clustering.bigrams import count_bigrams
from ...models.clustering.exchange import induce_classes
from ...models.segmentation.unicode.graphemes import split_graphemes
from ...pipeline.loading import list_component_names
from ...pipeline.tokenization.language import load_pipeline
from ...pipeline.tokenization.learned import LearnedTokenizer
from ..train.fitting import PipelineSettings, fit_pipeline

_SENTENCE_COUNT, _SENTENCE_LENGTH = 40, 6


def _create_corpus() -> list[Sentence]:
    """Random words, with what enables each feature group: case, irregular lemmas, and marks."""
    rng, sentences = random.Random(0), []
    for _ in range(_SENTENCE_COUNT):
        words = ["".join(rng.choices("aeklmné", k=5)).title() for _ in range(_SENTENCE_LENGTH)]
        columns: dict[str, Any] = {
            "pos": rng.choices(["NOUN", "VERB"], k=len(words)),
            "morph": rng.choices(["Case=Nom", "Case=Acc"], k=len(words)),
            "lemma": [f"{word[:2]}#{''.join(rng.choices('aeklmn', k=3))}" for word in words],
        }
        sentences.append(Sentence(words, columns=columns))
    return sentences


def run_tokenizer() -> None:
    """Tokenizing, to a Doc and to arrays."""
    tokenizer = LearnedTokenizer(Vocab())
    tokenizer.add_special_case("é", [{"ORTH": "é"}])
    tokenizer("".join(split_graphemes("é")))
    tokenizer.tokenize_bytes(np.zeros(0, np.uint8), np.zeros(1, np.int64), StringTable())


def train_tokenizer() -> None:
    """Training a tokenizer, without running it."""
    fit_pipeline(PipelineSettings(tokenizer="learned"), _create_corpus())


def run_taggers() -> None:
    """Training both taggers, and every kind of inference."""
    corpus, dictionary = _create_corpus(), [DictionaryEntry("a", "NOUN", "")]
    settings = PipelineSettings(("pos", "morph"), tokenizer="spacy", dictionary=dictionary)
    for name in ("perceptron", "hmm"):
        nlp = fit_pipeline(replace(settings, tagger=name), corpus)
        doc = nlp(Doc(nlp.vocab, [*corpus[0].words]))
        tagger: Any = nlp.get_pipe(f"{name}_tagger")
        tagger.nbest(doc, 2)
        tagger.explain(doc[0])


def run_lemmatizer() -> None:
    """Training a lemmatizer, and lemmatizing an unknown word."""
    fit_pipeline(PipelineSettings(("lemma",), tokenizer="spacy"), _create_corpus())("Xalen")


def run_formats() -> None:
    """Writing and reading CoNLL-U. The other formats have the same kernels."""
    render = FORMATS["conllu"].render
    assert render is not None
    with TemporaryDirectory() as directory:
        path = Path(directory, "corpus.conllu")
        path.write_bytes(render(make_batch(StringTable(), _create_corpus()), WriteOptions(())).data)
        list(read_sentences(path))


def run_word_models() -> None:
    """Inducing word classes, and aligning words."""
    sentences = [sentence.words for sentence in _create_corpus()]
    induce_classes(count_bigrams(sentences, min_count=1, max_words=100), 4)
    for model in ("hmm", "ibm1"):
        align_words(zip(sentences, sentences, strict=True), model=model)


# The slowest to compile come first.
ALL_JOBS = run_tokenizer, run_taggers, train_tokenizer, run_lemmatizer, run_word_models, run_formats


def list_training_jobs(settings: PipelineSettings) -> list[Callable[[], None]]:
    """The jobs for `train`, in the order in which it needs their kernels."""
    attrs = settings.attrs or ()
    jobs = [train_tokenizer, run_tokenizer] * (settings.tokenizer != "spacy") + [run_taggers]
    return jobs + [run_lemmatizer] * ("lemma" in attrs or "all" in attrs)


def list_model_jobs(model: str) -> list[Callable[[], None]]:
    """A job for each part of a saved pipeline, in the order in which it loads them."""
    parts = ["tokenizer", *list_component_names(model)]
    jobs = [partial(_load_part, model, [x for x in parts if x != part]) for part in parts]
    return [*jobs, run_formats]


def _load_part(model: str, other_parts: list[str]) -> None:
    nlp = load_pipeline(model, exclude=other_parts)
    for _, component in nlp.pipeline:
        if hasattr(component, "annotate_docs"):
            component.annotate_docs([Doc(nlp.vocab, ["X"])], confidence=True)
