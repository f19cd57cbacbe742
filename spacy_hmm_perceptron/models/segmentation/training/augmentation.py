"""Synthetic training text, for ways of typing that a treebank may lack."""

import random
from collections.abc import Callable, Iterator
from itertools import pairwise, starmap

from ..unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR
from .gold_text import GoldTokens

_CHUNKS_PER_SENTENCE = 0.1
_RECASED_SENTENCE_COUNT, _RECASING_PERIOD = 5, 60  # The first so many sentences of each period.
# Each of these is a token wherever it stands next to a word.
_ENCLOSING_MARKS = "_*'"
_TRAILING_MARKS = ",;:!?"
_INFIXES = ("--", "—", "...")


def _iter_sentences(gold: GoldTokens) -> Iterator[range]:
    starts = [index for index, is_start in enumerate(gold.sentence_starts) if is_start]
    return starmap(range, pairwise([*starts, len(gold.forms)]))


def recase_sentences(gold: GoldTokens, recase: Callable[[str], str]) -> GoldTokens:
    """Runs of sentences with `recase` applied to each token, in corpus order."""
    recased = GoldTokens()
    for number, indices in enumerate(_iter_sentences(gold)):
        if number % _RECASING_PERIOD < _RECASED_SENTENCE_COUNT:
            for index in indices:
                starts_run = index == indices.start and number % _RECASING_PERIOD == 0
                separator = PARAGRAPH_SEPARATOR if starts_run else gold.separators[index]
                recased.append(recase(gold.forms[index]), separator, index == indices.start, "")
    return recased


def surround_words(gold: GoldTokens, seed: int) -> GoldTokens:
    """Chunks of words amid punctuation, in corpus order."""
    rng, chunks = random.Random(seed), GoldTokens()
    for indices in _iter_sentences(gold):
        words = [form for form in gold.forms[indices.start : indices.stop] if _is_word(form)]
        if words and rng.random() < _CHUNKS_PER_SENTENCE:
            for index, form in enumerate(_make_chunk(words, rng)):
                chunks.append(form, NO_SEPARATOR if index else PARAGRAPH_SEPARATOR, False, "")
    return chunks


def _is_word(form: str) -> bool:
    return form.replace(" ", "").isalpha()


def _make_chunk(words: list[str], rng: random.Random) -> list[str]:
    """Tokens such as those of `_word_,` or `word--"word`."""
    quote = rng.choice(_ENCLOSING_MARKS)
    first, second = rng.choices(words, k=2)
    mark, infix = rng.choice(_TRAILING_MARKS), rng.choice(_INFIXES)
    chunks = [
        [quote, first, quote],
        [quote, first, quote, mark],
        [first, quote, mark],
        [first, infix, second],
        [first, infix, quote, second],
        [first, mark, infix, second],
    ]
    # An apostrophe at one end of a word is often a part of it.
    return rng.choice(chunks if quote == "'" else [*chunks, [quote, first], [first, quote]])
