"""The entry points. Every spaCy pipeline imports this module, so it must not import Numba."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import spacy
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.scorer import Scorer
from spacy.tokens import Token
from spacy.training import Example

lazy from .component import resolve_overwrite
lazy from .lemmatizer import PerceptronLemmatizer
lazy from .tagger.hmm import HMMTagger
lazy from .tagger.perceptron import PerceptronTagger

_SCORER = "spacy_hmm_perceptron.scorer.v1"
_TAGGER_DEFAULTS = frozendict(
    attrs=["pos"], overwrite=None, confidence=False, scorer={"@scorers": _SCORER}
)


@Language.factory(
    "perceptron_tagger",
    assigns=["token.pos"],
    default_config={**_TAGGER_DEFAULTS, "order": 1, "word_features": None},
    default_score_weights={"pos_acc": 1.0},
)
def make_perceptron_tagger(
    nlp: Language,
    name: str,
    attrs: list[str],
    overwrite: bool | None,
    confidence: bool,
    scorer: Callable | None,
    order: int,
    word_features: Callable | None,
) -> Pipe:
    """Create an untrained perceptron tagger."""
    settings = {"overwrite": overwrite, "confidence": confidence, "scorer": scorer}
    return PerceptronTagger(nlp, name, attrs, order, word_features, **settings)


@Language.factory(
    "hmm_tagger",
    assigns=["token.pos"],
    default_config={**_TAGGER_DEFAULTS, "order": 2, "smoothing": "interpolated"},
    default_score_weights={"pos_acc": 1.0},
)
def make_hmm_tagger(
    nlp: Language,
    name: str,
    attrs: list[str],
    overwrite: bool | None,
    confidence: bool,
    scorer: Callable | None,
    order: int,
    smoothing: str,
) -> Pipe:
    """Create an untrained HMM tagger."""
    settings = {"overwrite": overwrite, "confidence": confidence, "scorer": scorer}
    return HMMTagger(nlp, name, attrs, order, smoothing, **settings)


@Language.factory(
    "perceptron_lemmatizer",
    assigns=["token.lemma"],
    default_config={"overwrite": None, "scorer": {"@scorers": _SCORER}},
    default_score_weights={"lemma_acc": 1.0},
)
def make_perceptron_lemmatizer(
    nlp: Language, name: str, overwrite: bool | None, scorer: Callable | None
) -> Pipe:
    """Create an untrained lemmatizer."""
    overwrite = resolve_overwrite(nlp, overwrite)
    return PerceptronLemmatizer(nlp.vocab, name, overwrite=overwrite, scorer=scorer)


def _get_morph_key(token: Token, attr: str) -> int:
    return token.morph.key  # type: ignore[attr-defined]


def score_attrs(
    examples: Iterable[Example], *, attrs: Sequence[str], **kwargs: Any
) -> dict[str, Any]:
    """spaCy's own scores for each of `attrs`."""
    scores: dict[str, Any] = {}
    for attr in attrs:
        getter = _get_morph_key if attr == "morph" else getattr
        scores |= Scorer.score_token_attr(examples, attr, getter=getter)
    if "morph" in attrs:
        scores |= Scorer.score_token_attr_per_feat(examples, "morph", getter=_get_morph_key)
    return scores


@spacy.registry.scorers(_SCORER)
def make_scorer() -> Callable:
    """The scorer of every component."""
    return score_attrs
