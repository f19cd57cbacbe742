"""Choosing between the learned tokenizer and spaCy's rules, on held-out training sentences."""

from collections.abc import Sequence
from itertools import batched
from typing import NamedTuple

from spacy.language import Language

from ...corpus.data.sentence import Sentence
from ...corpus.spacy_docs.examples import get_usable_tokenizer
from ...evaluation.predictions import predict_from_raw_text
from ...evaluation.segmentation import compute_raw_text_scores
from ...evaluation.tables import format_percentage
from .fitting import PipelineSettings, create_pipeline, fit_pipeline

# Sentences are sampled in blocks, so that the sample has their boundaries.
_MAX_BLOCK_SENTENCES = 10
_HELD_OUT_PERIOD = 5
_MAX_HELD_OUT_WORDS = 5_000
_FIRST_SAMPLE_WORDS = 20_000
_MAX_SAMPLE_WORDS = 200_000
# The rules must win by more than chance would give, if either were as likely to make each error.
# On a tiny corpus, which cannot show that, this many errors for each word are enough.
_MIN_STANDARD_DEVIATIONS, _CLEAR_GAIN = 2, 0.01


class _Result(NamedTuple):
    """A tokenizer's scores. A wrong word and a wrong sentence are one error each."""

    error_count: float
    description: str


def select_tokenizer(lang: str, sentences: Sequence[Sentence]) -> tuple[str, str]:
    """Return "learned" or "spacy", and the reason as a phrase."""
    rules = create_pipeline(PipelineSettings(lang=lang, tokenizer="spacy"))
    if get_usable_tokenizer(rules) is None:
        return "learned", f"spaCy's tokenizer for {lang} needs a package that is not installed"
    block_size = min(_MAX_BLOCK_SENTENCES, 1 + len(sentences) // 50)
    training_blocks = list(batched(sentences, block_size, strict=False))
    held_out = _sample_blocks(training_blocks[1::_HELD_OUT_PERIOD], _MAX_HELD_OUT_WORDS)
    del training_blocks[1::_HELD_OUT_PERIOD]
    if not held_out:
        return "spacy", "one sentence is too little to learn from"
    rules_result = _score_tokenizer(rules, held_out)
    # More data helps only the learned tokenizer, so a win on a small sample is final.
    for max_words in (_FIRST_SAMPLE_WORDS, _MAX_SAMPLE_WORDS):
        sample = _sample_blocks(training_blocks, max_words)
        learned = fit_pipeline(PipelineSettings(lang=lang, tokenizer="learned"), sample)
        learned_result = _score_tokenizer(learned, held_out)
        counts = learned_result.error_count, rules_result.error_count
        noise = _MIN_STANDARD_DEVIATIONS * sum(counts) ** 0.5
        is_adequate = counts[0] - counts[1] <= min(noise, _CLEAR_GAIN * _count_words(held_out))
        if is_adequate or len(sample) == sum(map(len, training_blocks)):
            break
    return "learned" if is_adequate else "spacy", (
        f"on held-out training sentences, learned has {learned_result.description}, "
        f"and spacy has {rules_result.description}"
    )


def _count_words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def _sample_blocks(blocks: Sequence[Sequence[Sentence]], max_words: int) -> list[Sentence]:
    """The sentences of evenly spaced blocks, with about `max_words` words if there are more."""
    word_count = sum(map(_count_words, blocks))
    return [*block for block in blocks[:: max(1, round(word_count / max_words))]]


def _score_tokenizer(nlp: Language, held_out: Sequence[Sentence]) -> _Result:
    scores = compute_raw_text_scores(held_out, predict_from_raw_text(nlp, held_out))
    word_count = _count_words(held_out)
    return _Result(
        word_count * (1 - scores["Words"]) + len(held_out) * (1 - scores["Sentences"]),
        " and ".join(
            f"{name} {format_percentage(scores[name])}" for name in ("Words", "Sentences")
        ),
    )
