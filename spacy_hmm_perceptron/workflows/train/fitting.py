"""Building a pipeline and fitting it to gold sentences."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example

from ...attributes import PREDICTED_ATTRS, TAGGER_ATTRS
from ...corpus.data.sentence import Sentence
from ...corpus.resources.dictionary import DictionaryEntry
from ...corpus.spacy_docs.examples import (
    has_learned_tokenizer,
    make_reference_docs,
    tokenize_reference,
)
from ...errors import UserError
from ...pipeline.loading import LEMMATIZER_FACTORY
from ...pipeline.tokenization.language import create_blank_pipeline, is_supported_language
from ...pipeline.tokenization.registry import LEARNED_TOKENIZER
from ..parallel import map_in_processes

_SENTENCES_PER_DOC = 100
_MIN_PARALLEL_WORDS = 15_000  # A smaller corpus is learned before a process has started.
_TOKENIZER = "tokenizer"


@dataclass(frozen=True)
class PipelineSettings:
    """The options of `train` that describe the pipeline. None leaves the choice to `train`.

    attrs: what to predict. ("all",) stands for every attribute that the corpus has.
    tokenizer: "learned" or "spacy".
    tagger: "perceptron" or "hmm".
    dictionary: a file, "lookups" for spaCy's lemma tables, or the entries of either.
    """

    attrs: tuple[str, ...] | None = None
    lang: str | None = None
    tokenizer: str | None = None
    tagger: str = "perceptron"
    order: int | None = None
    smoothing: str | None = None
    dictionary: Path | str | list[DictionaryEntry] | None = None
    word_classes: Path | None = None

    def __post_init__(self) -> None:
        if self.smoothing and self.tagger != "hmm":
            raise UserError("--smoothing is a setting of the HMM; give --tagger hmm too")
        if self.lang and not is_supported_language(self.lang):
            raise UserError(
                f"spaCy has no language {self.lang!r}; use a code such as en, or xx for any other"
            )
        for path in (self.dictionary, self.word_classes):
            if isinstance(path, Path) and not path.is_file():
                raise UserError(f"{path}: no such file")


def create_pipeline(settings: PipelineSettings) -> Language:
    """An untrained pipeline with the tokenizer and the components that `settings` needs."""
    lang, attrs = settings.lang or "xx", settings.attrs or ()
    if settings.tokenizer == "spacy":
        nlp = create_blank_pipeline(lang)
    else:
        nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": LEARNED_TOKENIZER}}})
    if tagger_attrs := [attr for attr in attrs if attr in TAGGER_ATTRS]:
        config = {"attrs": tagger_attrs, "order": settings.order, "smoothing": settings.smoothing}
        config = {name: value for name, value in config.items() if value is not None}
        nlp.add_pipe(f"{settings.tagger}_tagger", config=config)
    if "lemma" in attrs:
        nlp.add_pipe(LEMMATIZER_FACTORY)
    return nlp


def fit_pipeline(settings: PipelineSettings, sentences: Sequence[Sentence]) -> Language:
    """Create a pipeline, and train its tokenizer and its components on `sentences`.

    They are independent, so each is trained on a core of its own, if there are enough.
    """
    nlp = create_pipeline(settings)
    parts = _get_parts(nlp)
    is_large = sum(len(sentence.words) for sentence in sentences) >= _MIN_PARALLEL_WORDS
    process_count = min(len(parts), os.process_cpu_count() or 1) if is_large else 1
    models = map_in_processes(partial(_fit_part, settings, sentences), parts, process_count)
    for part, model in zip(parts.values(), list(models), strict=True):
        part.from_bytes(model)
    return nlp


def _get_parts(nlp: Language) -> dict[str, Any]:
    """What can be trained, by name. In one process, this order needs the least memory."""
    parts: dict[str, Any] = dict(reversed(nlp.pipeline))
    return parts | {_TOKENIZER: nlp.tokenizer} if has_learned_tokenizer(nlp) else parts


def _fit_part(settings: PipelineSettings, sentences: Sequence[Sentence], name: str) -> bytes:
    nlp = create_pipeline(settings)
    is_learned, part = has_learned_tokenizer(nlp), _get_parts(nlp)[name]

    def iter_examples() -> Iterator[Example]:
        docs = make_reference_docs(nlp, sentences, _SENTENCES_PER_DOC, columns=PREDICTED_ATTRS)
        for doc in docs:
            yield Example(doc if is_learned else tokenize_reference(nlp, doc), doc)

    resources: dict[str, Any] = {}
    if name != _TOKENIZER:
        resources["dictionary"] = settings.dictionary
    if name not in (_TOKENIZER, LEMMATIZER_FACTORY):
        resources["word_classes"] = settings.word_classes
    part.initialize(iter_examples, nlp=nlp, **resources)
    return part.to_bytes()
