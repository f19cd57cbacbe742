"""The learned tokenizer outside its domain and on a small corpus, and its speed."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import jieba
from spacy.training import Example

from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.examples import make_reference_docs
from spacy_hmm_perceptron.evaluation.predictions import predict_from_raw_text
from spacy_hmm_perceptron.evaluation.segmentation import compute_raw_text_scores
from spacy_hmm_perceptron.workflows.train.fitting import (
    PipelineSettings,
    create_pipeline,
    fit_pipeline,
)

from .report import Table
from .settings import Settings
from .treebanks import get_split_path

_GENRE = re.compile(r"^# sent_id = (\w+)-", re.MULTILINE)
_SMALL_CORPUS_SENTENCES = 300


def build_tables(settings: Settings) -> Iterator[Table]:
    """Compare with spaCy's rules, with jieba, and with the tagger's training time."""
    stride = 10 if settings.smoke_test else 1
    treebanks = settings.data_directory / "treebanks"
    yield _measure_genre_accuracy(treebanks, stride)
    yield _measure_small_corpus_accuracy(treebanks)
    yield Table(
        "Tokenizer speed",
        ["CPU seconds", "Learned tokenizer", "Baseline", "The baseline is"],
        [_measure_chinese_speed(treebanks, stride), _measure_training_time(treebanks, stride)],
    )


def _read_split(treebanks: Path, name: str, split: str) -> list[Sentence]:
    return list(read_sentences(get_split_path(treebanks / name, split)))


def _compute_scores(
    lang: str, tokenizer: str, train: Sequence[Sentence], test: Sequence[Sentence]
) -> dict[str, float]:
    nlp = fit_pipeline(PipelineSettings(("pos",), lang, tokenizer), train)
    scores = compute_raw_text_scores(test, predict_from_raw_text(nlp, test), ["pos"])
    return {name: 100 * score for name, score in scores.items()}


def _measure_genre_accuracy(treebanks: Path, stride: int) -> Table:
    """Train on four genres of the training split, and test on its fifth."""
    genres = _GENRE.findall(get_split_path(treebanks / "en_ewt", "train").read_text("utf-8"))
    pairs = list(zip(genres, _read_split(treebanks, "en_ewt", "train"), strict=True))[::stride]
    rows = {}
    for held_out in sorted(set(genres)):
        train = [sentence for genre, sentence in pairs if genre != held_out]
        test = [sentence for genre, sentence in pairs if genre == held_out]
        scores = [
            _compute_scores("en", tokenizer, train, test) for tokenizer in ("learned", "spacy")
        ]
        rows[held_out] = [
            score[name] for name in ("UPOS", "Words", "Sentences") for score in scores
        ]
    rows["Mean"] = list(map(mean, zip(*rows.values(), strict=True)))
    names = [
        f"{name}, {kind}"
        for name in ("UPOS", "Words", "Sentences")
        for kind in ("learned", "rules")
    ]
    return Table(
        "F1 from raw text in an unseen genre of en_ewt",
        ["Held-out genre", *names],
        [[genre, *(f"{score:.2f}" for score in scores)] for genre, scores in rows.items()],
    )


def _measure_small_corpus_accuracy(treebanks: Path) -> Table:
    train = _read_split(treebanks, "fr_sequoia", "train")[:_SMALL_CORPUS_SENTENCES]
    test = _read_split(treebanks, "fr_sequoia", "test")
    names, rows = ["Tokens", "Words", "Sentences", "UPOS"], []
    for tokenizer, label in (("learned", "Learned"), ("spacy", "spaCy's rules for xx")):
        scores = _compute_scores("xx", tokenizer, train, test)
        rows.append([label, *(f"{scores[name]:.2f}" for name in names)])
    title = f"F1 from raw text after {_SMALL_CORPUS_SENTENCES} sentences of fr_sequoia"
    return Table(title, ["Tokenizer", *names], rows)


def _measure_seconds(function: Callable[[], object]) -> str:
    start = time.process_time()
    function()
    return f"{time.process_time() - start:.3f}"


def _measure_chinese_speed(treebanks: Path, stride: int) -> list[str]:
    """One pass over sentences that neither has tokenized. Ours makes Docs, and jieba lists."""
    train = _read_split(treebanks, "zh_gsd", "train")[::stride]
    nlp = fit_pipeline(PipelineSettings((), "xx", "learned"), train)
    sentences = [*_read_split(treebanks, "zh_gsd", split) for split in ("dev", "test")]
    texts = ["".join(sentence.words) for sentence in sentences]
    jieba.setLogLevel(logging.WARNING)
    for tokenize in (nlp, jieba.lcut):  # Load kernels and dictionaries.
        tokenize("预热。")
    return [
        f"Tokenizing {sum(map(len, texts)):,} characters of new Chinese text",
        _measure_seconds(lambda: list(nlp.pipe(texts))),
        _measure_seconds(lambda: list(map(jieba.lcut, texts))),
        "`jieba.lcut`",
    ]


def _measure_training_time(treebanks: Path, stride: int) -> list[str]:
    nlp = create_pipeline(PipelineSettings(("pos",), "en", "learned"))
    docs = make_reference_docs(nlp, _read_split(treebanks, "en_ewt", "train")[::stride], 100)
    examples = [Example(doc, doc) for doc in docs]
    tokenizer: Any = nlp.tokenizer
    tagger: Any = nlp.get_pipe("perceptron_tagger")
    return [
        "Training on `en_ewt`",
        _measure_seconds(lambda: tokenizer.initialize(lambda: examples, nlp=nlp)),
        _measure_seconds(lambda: tagger.initialize(lambda: examples, nlp=nlp)),
        "The perceptron tagger",
    ]
