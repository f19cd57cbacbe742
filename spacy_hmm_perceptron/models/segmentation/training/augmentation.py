"""Synthetic training text, for ways of typing that a treebank may lack."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import pairwise, starmap
from statistics import mode

from ...text.normalization import normalize_word
from ..unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR
from .gold_text import GoldTokens

_CHUNKS_PER_SENTENCE = 0.1
_RECASED_SENTENCE_COUNT, _RECASING_PERIOD = 5, 60  # The first so many sentences of each period.
# Each of these is a token wherever it stands next to a word.
_ENCLOSING_MARKS = "_*'"
_TRAILING_MARKS = ",;:!?"
_MIN_ATTESTED_CLITICS, _MAX_UNKNOWN_CLITIC_LENGTH, _HOSTS_PER_CLITIC = 3, 3, 6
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
            _append_chunk(chunks, _make_chunk(words, rng))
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


def _list_clitics(gold: GoldTokens, function_words: Collection[str]) -> list[str]:
    """Elisions such as `t'`, and words such as `-tu`, if the corpus has several of their kind.

    A word can follow a hyphen if it has the usual tag of those that do, or is short and unknown.
    """
    pairs = reversed(Counter(zip(gold.forms, gold.tags, strict=True)).most_common())
    tags = {normalize_word(form).lower(): tag for (form, tag), _ in pairs}
    elisions = [word for word in function_words if word[-1:] == "'" and word[:-1].isalpha()]
    clitics = elisions if len(tags.keys() & elisions) >= _MIN_ATTESTED_CLITICS else []
    words = list(filter(str.isalpha, function_words))
    attested_tags = [tags[f"-{word}"] for word in sorted(words) if f"-{word}" in tags]
    if len(attested_tags) >= _MIN_ATTESTED_CLITICS and (tag := mode(attested_tags)):
        clitics += (
            f"-{word}"
            for word in words
            if tags.get(word, tag * (len(word) <= _MAX_UNKNOWN_CLITIC_LENGTH)) == tag
        )
    return sorted(clitics)


def attach_clitics(gold: GoldTokens, function_words: Collection[str], seed: int) -> GoldTokens:
    """Chunks with each of the language's clitics, some of which the corpus may lack."""
    rng, chunks = random.Random(seed), GoldTokens()
    clitics = _list_clitics(gold, function_words)
    hosts = sorted(
        form for form in set(gold.forms) if clitics and form.isalpha() and form.islower()
    )
    for clitic in clitics * _HOSTS_PER_CLITIC if hosts else ():
        host, marks = rng.choice(hosts), rng.choice([[], [], [rng.choice(_TRAILING_MARKS)]])
        if clitic.startswith("-"):
            _append_chunk(chunks, [host, clitic, *marks])
        else:
            form = rng.choice([clitic, clitic.capitalize()])
            _append_chunk(chunks, [form, host, *marks])
            _append_chunk(chunks, [form])
    return chunks


def _append_chunk(chunks: GoldTokens, forms: list[str]) -> None:
    for index, form in enumerate(forms):
        chunks.append(form, NO_SEPARATOR if index else PARAGRAPH_SEPARATOR, False, "")
