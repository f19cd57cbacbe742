"""Building a pipeline and fitting it to gold sentences."""

import os
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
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

_SENTENCES_PER_DOC = 100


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
    """Create a pipeline, and train its tokenizer and its components on `sentences`."""
    nlp = create_pipeline(settings)
    is_learned = has_learned_tokenizer(nlp)

    vocab_lock = threading.Lock()

    def iter_examples() -> Iterator[Example]:
        # Docs take several times the memory of the sentences, so each reader gets new ones.
        docs = make_reference_docs(nlp, sentences, _SENTENCES_PER_DOC, columns=PREDICTED_ATTRS)
        examples = (Example(x if is_learned else tokenize_reference(nlp, x), x) for x in docs)
        while True:
            with vocab_lock:  # spaCy does not create lexemes atomically.
                example = next(examples, None)
            if example is None:
                return
            yield example

    def initialize_part(name: str, part: Any) -> None:
        resources: dict[str, Any] = (
            {} if part is nlp.tokenizer else {"dictionary": settings.dictionary}
        )
        if name.endswith("_tagger"):
            resources["word_classes"] = settings.word_classes
        part.initialize(iter_examples, nlp=nlp, **{key: x for key, x in resources.items() if x})

    # The parts are independent, and kernels release the GIL. Unlike those of an executor, these
    # threads do not delay the exit after Ctrl-C.
    parts = nlp.pipeline + [("tokenizer", nlp.tokenizer)] * is_learned
    with ThreadPool(min(len(parts), os.process_cpu_count() or 1) or 1) as pool:
        pool.starmap(initialize_part, parts, chunksize=1)
    return nlp
