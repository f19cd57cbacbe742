"""Each language's tokenizer, including those that need a package that may be missing."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from traceback import walk_tb
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import UserError
lazy from ...corpus.spacy_docs.examples import has_learned_tokenizer

DEFERRED_TOKENIZER = "spacy_hmm_perceptron.DeferredTokenizer.v1"
# By default spaCy splits Chinese into characters, which a model of words cannot tag.
_WORD_SEGMENTERS = {"zh": {"nlp": {"tokenizer": {"segmenter": "jieba"}}}}
# spaCy's tokenizer takes quadratic time on a run with no whitespace, such as one of `!`.
_MAX_RUN_LENGTH = 2000
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{_MAX_RUN_LENGTH + 1},}}")


class DeferredTokenizer:
    """Builds the language's tokenizer at the first raw text, so that Docs of words need none."""

    is_deferred = True

    def __init__(self, lang: str, vocab: Vocab) -> None:
        self.lang, self.vocab = lang, vocab
        self._tokenizer: Callable[[str], Doc] | None = None

    def __call__(self, text: str) -> Doc:
        if self._tokenizer is None:
            try:
                self._tokenizer = _create_language_pipeline(self.lang, self.vocab).tokenizer
            except ImportError as error:
                raise UserError(
                    f"raw text in {self.lang!r} needs a package that is missing; pre-tokenized "
                    f"text and CoNLL-U do not. {' '.join(str(error).split())}"
                ) from None
        return self._tokenizer(text)

    # There is nothing to save: the config names the language.
    def to_bytes(self, **kwargs: Any) -> bytes:
        return b""

    def from_bytes(self, data: bytes, **kwargs: Any) -> DeferredTokenizer:
        return self

    def to_disk(self, path: Path, **kwargs: Any) -> None:
        pass

    def from_disk(self, path: Path, **kwargs: Any) -> DeferredTokenizer:
        return self


@spacy.registry.tokenizers(DEFERRED_TOKENIZER)
def create_deferred_tokenizer() -> Callable[[Language], DeferredTokenizer]:
    """The language's tokenizer, built only when raw text needs it."""
    return _create_deferred_tokenizer


def _create_deferred_tokenizer(nlp: Language) -> DeferredTokenizer:
    return DeferredTokenizer(nlp.lang or "xx", nlp.vocab)


@spacy.registry.tokenizers("spacy_hmm_perceptron.LanguageTokenizer.v1")
def create_language_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    """spaCy's default for `nlp.lang`, so that one complete config serves every language."""
    return _create_default_tokenizer


def _create_default_tokenizer(nlp: Language) -> Callable[[str], Doc]:
    config = {"tokenizer": nlp.default_config["nlp"]["tokenizer"]}
    return spacy.registry.resolve(config)["tokenizer"](nlp)


def _create_language_pipeline(lang: str, vocab: Vocab | bool = True) -> Language:
    return spacy.blank(lang, vocab=vocab, config=_WORD_SEGMENTERS.get(lang, {}))


def is_supported_language(lang: str) -> bool:
    """Whether spaCy has a language with the code `lang`."""
    try:
        spacy.util.get_lang_class(lang)
    except ImportError, ValueError, TypeError, AttributeError:
        return False
    return True


def create_blank_pipeline(lang: str) -> Language:
    """An empty pipeline, whose tokenizer is deferred if its package is missing."""
    if not is_supported_language(lang):
        raise UserError(f"spaCy has no language {lang!r}; use a code such as en, or xx for any")
    try:
        return _create_language_pipeline(lang)
    except ImportError:
        return spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": DEFERRED_TOKENIZER}}})


def load_pipeline(model: str, exclude: Sequence[str] = ()) -> Language:
    """Load a pipeline, even one that was saved with a tokenizer whose package is missing here."""
    try:
        return spacy.load(model, exclude=exclude)
    except ImportError as error:
        # spaCy's language modules raise this for a missing segmenter. Any other is a real failure.
        *_, (frame, _) = walk_tb(error.__traceback__)
        if not frame.f_globals["__name__"].startswith("spacy.lang."):
            raise
    config = {"nlp.tokenizer": {"@tokenizers": DEFERRED_TOKENIZER}}
    return spacy.load(model, exclude=exclude, config=config)


def tokenize_in_chunks(nlp: Language, text: str) -> Doc:
    """Tokenize in linear time, by cutting very long runs with no whitespace for spaCy's rules."""
    has_runs = len(text) > _MAX_RUN_LENGTH and not has_learned_tokenizer(nlp)
    split_offsets = [
        *range(run.start() + _MAX_RUN_LENGTH, run.end(), _MAX_RUN_LENGTH)
        for run in (_LONG_RUN.finditer(text) if has_runs else ())
    ]
    if not split_offsets:
        return nlp.tokenizer(text)
    bounds = pairwise([0, *split_offsets, len(text)])
    docs = [nlp.tokenizer(text[start:stop]) for start, stop in bounds]
    return Doc.from_docs(docs, ensure_whitespace=False)
