"""Synthetic training text, for ways of typing that a treebank may lack."""

import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import compress, cycle, islice, pairwise, starmap
from statistics import mode

from ...text.normalization import normalize_word
from ..unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR, SPACE_SEPARATOR
from .gold_text import GoldTokens

_CHUNKS_PER_SENTENCE = 0.1
_RECASED_SENTENCE_COUNT, _RECASING_PERIOD = 5, 60  # The first so many sentences of each period.
# Each of these is a token wherever it stands next to a word.
_ENCLOSING_MARKS = "_*'"
_TRAILING_MARKS = ",;:!?"
_MIN_ATTESTED_CLITICS, _MAX_UNKNOWN_CLITIC_LENGTH, _HOSTS_PER_CLITIC = 3, 3, 20
_MIN_PREVERBAL_COUNT, _MAX_SHORT_WORD_LENGTH = 4, 4
_QUOTE_SEPARATORS = (
    (SPACE_SEPARATOR, NO_SEPARATOR),
    (SPACE_SEPARATOR, SPACE_SEPARATOR),
    (NO_SEPARATOR, SPACE_SEPARATOR),
)
_INITIALS_PERIOD = 60
_INITIALS = re.compile(r"(\w\.){2,}")
_CONTEXT_LENGTH = 12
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


def end_with_initials(gold: GoldTokens) -> GoldTokens:
    """Pairs of sentences, in which a token such as `U.S.` takes the place of the final period.

    A treebank may split that period off, but the tokenizer does not. For contrast, the token also
    replaces each word before a name in the second sentence.
    """
    pairs, forms = GoldTokens(), gold.forms
    initials = cycle([form for form in forms if form.isupper() and _INITIALS.fullmatch(form)])
    for first, second in islice(pairwise(_iter_sentences(gold)), 0, None, _INITIALS_PERIOD):
        is_clear = forms[first[-1]] == "." and gold.tags[second.start] not in ("NOUN", "PROPN", "")
        if is_clear and len(first) > 2 and (form := next(initials, None)):
            names = [
                index for index in second if forms[index].istitle() and forms[index - 1].islower()
            ]
            for index in (*first[:-1], *second):
                separator = PARAGRAPH_SEPARATOR if index == first.start else gold.separators[index]
                is_modifier = index > second.start and index + 1 in names
                text = form if index == first[-2] or is_modifier else forms[index]
                pairs.append(text, separator, index == second.start, "")
    return pairs


def measure_unmarked_fraction(gold: GoldTokens) -> float:
    """The fraction of the sentence starts inside paragraphs that follow a word, and no mark."""
    rows = zip(gold.forms, gold.sentence_starts[1:], gold.separators[1:], strict=False)
    endings = [form for form, is_start, kind in rows if is_start and kind != PARAGRAPH_SEPARATOR]
    return sum(map(str.isalnum, endings)) / max(len(endings), 1)


def pair_unmarked_sentences(gold: GoldTokens, successor_count: float, seed: int) -> GoldTokens:
    """Other successors for the sentences that have no final mark, so that no pair is memorized.

    One that ends in a name gets none, since that would teach a start between two names.
    """
    rng, pairs, forms = random.Random(seed), GoldTokens(), gold.forms
    inner = [
        (first, second)
        for first, second in pairwise(_iter_sentences(gold))
        if gold.separators[second.start] == SPACE_SEPARATOR
    ]
    unmarked = [x for x, _ in inner if forms[x[-1]].isalnum() and not forms[x[-1]].istitle()]
    # A corpus without periods has only its order to show where a sentence ends.
    period_count = sum(forms[x[-1]] == "." for x, _ in inner)
    rng.shuffle(unmarked)
    for first in islice(cycle(unmarked), min(round(successor_count * len(unmarked)), period_count)):
        ending, (_, second) = first[-_CONTEXT_LENGTH:], rng.choice(inner)
        for position, index in enumerate((*ending, *second[:_CONTEXT_LENGTH])):
            separator = gold.separators[index] if position else PARAGRAPH_SEPARATOR
            pairs.append(forms[index], separator, position == len(ending), "")
    return pairs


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


def is_elision(form: str) -> bool:
    """Whether `form` is a word with a final apostrophe, such as `l'`."""
    return form[-1:] == "'" and form[:-1].isalpha()


def find_clitics(gold: GoldTokens, function_words: Collection[str]) -> dict[str, str]:
    """Elisions such as `t'`, and words such as `-tu`, if the corpus has several of their kind.

    A word can follow a hyphen if the tag of those that do is its most frequent tag; if it often has
    that tag before a verb, as `leur` does and `tout` does not; or if it is short and unknown.
    RETURNS: The tag of each clitic.
    """
    counts = Counter(zip(gold.forms, gold.tags, strict=True))
    tags = {normalize_word(form).lower(): tag for (form, tag), _ in reversed(counts.most_common())}
    is_preverbal = (tag in ("AUX", "VERB") for tag in gold.tags[1:])
    preverbal_counts = Counter(compress(zip(gold.forms, gold.tags, strict=True), is_preverbal))
    clitics: dict[str, str] = {}
    elisions = {word: word for word in function_words if is_elision(word)}
    for words in elisions, {f"-{word}": word for word in function_words if word.isalpha()}:
        attested_tags = [tags[form] for form in sorted(words) if form in tags]
        if len(attested_tags) >= _MIN_ATTESTED_CLITICS:
            tag = mode(attested_tags)
            for form, word in sorted(words.items()):
                is_plausible = form == word or len(word) <= _MAX_UNKNOWN_CLITIC_LENGTH
                has_tag = (
                    tags.get(word) == tag or preverbal_counts[word, tag] >= _MIN_PREVERBAL_COUNT
                )
                if form in tags or (has_tag if word in tags else is_plausible):
                    clitics[form] = tags.get(form, tag)
    if any(map(is_elision, clitics)):
        clitics |= {form: tags[form] for form in sorted(tags) if is_elision(form)}
    # The linking consonant of `-t-il` can precede the corpus's other enclitics too.
    enclitics = [form for form in clitics if form[:1] == "-" and form in tags]
    links = sorted({form[:2] for form in tags if form[:1] == "-" and form[2:] in enclitics})
    return clitics | {link + form: clitics[form] for link in links for form in enclitics}


def list_spaced_spellings(gold: GoldTokens, clitics: Collection[str]) -> dict[str, str]:
    """`aujourd' hui` and `aujourd ' hui`, with their tags, for each word with no clitic."""
    spellings: dict[str, str] = {}
    for form, tag in dict(zip(gold.forms, gold.tags, strict=True)).items():
        start, _, end = normalize_word(form).lower().partition("'")
        if start.isalpha() and end.isalpha() and f"{start}'" not in clitics:
            spellings |= {f"{start}' {end}": tag, f"{start} ' {end}": tag}
    return spellings


def attach_clitics(
    gold: GoldTokens, clitics: Collection[str], spaced_words: Collection[str], seed: int
) -> GoldTokens:
    """Chunks with each of `clitics`, and similar ones that have none, such as `spaced_words`."""
    rng, chunks = random.Random(seed), GoldTokens()
    hosts = sorted(
        form for form in set(gold.forms) if clitics and form.isalpha() and form.islower()
    )
    short_words = [x for x in hosts if len(x) <= _MAX_SHORT_WORD_LENGTH and f"{x}'" not in clitics]
    enclitics = [clitic for clitic in clitics if clitic.startswith("-")]
    for clitic in [*clitics] * _HOSTS_PER_CLITIC if hosts else ():
        host = rng.choice(hosts)[: rng.choice([2, 3, 5, None])]  # Most prefixes are unknown words.
        marks = rng.choice([[], [], [rng.choice(_TRAILING_MARKS)], ["."]])
        if clitic.startswith("-"):
            host = rng.choice([host, host.capitalize()])
            _append_chunk(chunks, [host, clitic, *marks])
            _append_chunk(chunks, [host, clitic, rng.choice(enclitics), *marks])
            if clitic.count("-") == 1:  # No compound has a linking consonant.
                _append_chunk(chunks, [f"{rng.choice(hosts)}{clitic}-{rng.choice(hosts)}"])
            continue
        form = rng.choice([clitic, clitic.capitalize()])
        for word in host, "-".join(rng.choices(hosts, k=2)), rng.choice(gold.forms):
            _append_chunk(chunks, [form, word, *marks])
            # Some tools' output has spaces around each apostrophe, as in `l' eau` and `l ' eau`.
            _append_chunk(chunks, [rng.choice([form, f"{form[:-1]} '"])])
            chunks.append(word, SPACE_SEPARATOR, False, "")
        # For contrast, a quote between two words, with a space on one side or both.
        before, after = rng.choice(_QUOTE_SEPARATORS)
        _append_chunk(chunks, [rng.choice(short_words or hosts)])
        chunks.append("'", before, False, "")
        chunks.append(host, after, False, "")
    for word in [*spaced_words] * _HOSTS_PER_CLITIC:
        _append_chunk(chunks, [rng.choice([word, word.capitalize()])])
    return chunks


def _append_chunk(chunks: GoldTokens, forms: list[str]) -> None:
    for index, form in enumerate(forms):
        chunks.append(form, NO_SEPARATOR if index else PARAGRAPH_SEPARATOR, False, "")
