"""F1 scores of predictions from raw text, as the CoNLL 2018 shared task defines them.

Both sides are reduced to spans of their common text without whitespace. Tokens and sentences match
if their spans are equal. So do words, except around multiword tokens, where they match by form.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ..corpus.data.sentence import Sentence
from ..corpus.data.spacing import is_space_required

type Span = tuple[int, int]

UD_SCORE_NAMES = frozendict(pos="UPOS", tag="XPOS", morph="UFeats", lemma="Lemmas")
# The UFeats score considers only these features.
_UNIVERSAL_FEATURES = frozenset(
    {
        *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign"),
        *("Gender", "Mood", "Number", "NumType", "Person", "Polarity", "Polite", "Poss"),
        *("PronType", "Reflex", "Tense", "VerbForm", "Voice"),
    }
)


class _Word(NamedTuple):
    """A syntactic word, with the span of its token."""

    start: int
    stop: int
    form: str
    in_multiword: bool


class _Spans(NamedTuple):
    tokens: list[Span]
    sentences: list[Span]
    words: list[_Word]


def build_paragraph_texts(sentences: Sequence[Sentence]) -> list[str]:
    """The raw text of `sentences`, with one string for each paragraph or document."""
    paragraphs: list[list[str]] = []
    for previous, sentence in pairwise([*sentences[:1], *sentences]):
        if not paragraphs or sentence.starts_document or sentence.starts_paragraph:
            paragraphs.append([])
        elif not paragraphs[-1][-1] and is_space_required(previous.words[-1], sentence.words[0]):
            paragraphs[-1][-1] = " "
        paragraphs[-1] += sentence.text, sentence.spaces_after[-1] if sentence.spaces_after else " "
    return ["".join(parts[:-1]) for parts in paragraphs]


def get_column(sentences: Sequence[Sentence], attr: str) -> list[str]:
    """The value of `attr` for each word of `sentences`, or "" where it has none."""
    return [*(sentence.columns.get(attr) or [""] * len(sentence.words)) for sentence in sentences]


def compute_raw_text_scores(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], attrs: Sequence[str] = ()
) -> dict[str, float]:
    """Tokens, Sentences and Words F1, and the F1 of each of `attrs`, under `udeval`'s names.

    `predicted` must have the text of `gold`, apart from whitespace.
    """
    gold_spans, predicted_spans = _compute_spans(gold), _compute_spans(predicted)
    pairs = list(_align_words(gold_spans.words, predicted_spans.words))
    word_count = len(gold_spans.words) + len(predicted_spans.words)
    values = {}
    for attr in attrs:
        gold_values, predicted_values = get_column(gold, attr), get_column(predicted, attr)
        values[attr] = [(gold_values[left], predicted_values[right]) for left, right in pairs]
    return {
        "Tokens": _compute_span_f1(gold_spans.tokens, predicted_spans.tokens),
        "Sentences": _compute_span_f1(gold_spans.sentences, predicted_spans.sentences),
        "Words": 2 * len(pairs) / word_count,
        **compute_ud_scores(values, word_count - 2 * len(pairs)),
    }


def compute_ud_scores(
    values: dict[str, list[tuple[str, str]]], unaligned_count: int = 0
) -> dict[str, float]:
    """The F1 of each attribute, and AllTags. With gold words, F1 equals accuracy.

    values: for each attribute, the gold and predicted value of each aligned word. A word with no
        gold tag is not scored. One with no gold lemma counts as correct, as in `udeval`.
    unaligned_count: the number of gold and predicted words that are aligned with none.
    """
    results = {
        UD_SCORE_NAMES[attr]: [_compare_values(attr, *pair) for pair in pairs]
        for attr, pairs in values.items()
        if any(gold_value for gold_value, _ in pairs)
    }
    tag_results = [results[name] for name in ("UPOS", "XPOS", "UFeats") if name in results]
    if len(tag_results) == 3:
        results["AllTags"] = [
            None if None in row else all(row) for row in zip(*tag_results, strict=True)
        ]
    scores = {}
    for name, result in results.items():
        if scored_count := len(result) - result.count(None):
            scores[name] = 2 * result.count(True) / (2 * scored_count + unaligned_count)
    return scores


def _compare_values(attr: str, gold_value: str, predicted_value: str) -> bool | None:
    if not gold_value:
        return True if attr == "lemma" else None
    if attr == "morph":
        return _get_universal_features(gold_value) == _get_universal_features(predicted_value)
    return gold_value == predicted_value


@cache
def _get_universal_features(morph: str) -> frozenset[str]:
    return frozenset(
        feature for feature in morph.split("|") if feature.partition("=")[0] in _UNIVERSAL_FEATURES
    )


def _compute_span_f1(gold: list[Span], predicted: list[Span]) -> float:
    return 2 * len(set(gold).intersection(predicted)) / (len(gold) + len(predicted))


def _compute_spans(sentences: Sequence[Sentence]) -> _Spans:
    spans, offset = _Spans([], [], []), 0
    for sentence in sentences:
        multiwords = {token.start: token for token in sentence.multiwords}
        sentence_start = offset
        index = 0
        while index < len(sentence.words):
            _, end, form = multiwords.get(index) or (index, index + 1, sentence.words[index])
            form = "".join(form.split())
            start, offset = offset, offset + len(form)
            spans.tokens.append((start, offset))
            forms = sentence.words[index:end] if end - index > 1 else [form]
            spans.words.extend(_Word(start, offset, word.lower(), len(forms) > 1) for word in forms)
            index = end
        spans.sentences.append((sentence_start, offset))
    return spans


def _align_words(gold: list[_Word], predicted: list[_Word]) -> Iterator[tuple[int, int]]:
    """The index of each matching gold word, and that of its predicted word."""
    left = right = 0
    while left < len(gold) and right < len(predicted):
        gold_word, predicted_word = gold[left], predicted[right]
        if gold_word.in_multiword or predicted_word.in_multiword:
            # A plain word that starts before the multiword token is outside its region.
            left += not gold_word.in_multiword and gold_word.start < predicted_word.start
            right += not predicted_word.in_multiword and predicted_word.start < gold_word.start
            stop = (gold_word if gold_word.in_multiword else predicted_word).stop
            left_end, right_end = _find_region_end(gold, predicted, left, right, stop)
            gold_forms = [word.form for word in gold[left:left_end]]
            predicted_forms = [word.form for word in predicted[right:right_end]]
            for left_offset, right_offset in _match_forms(gold_forms, predicted_forms):
                yield left + left_offset, right + right_offset
            left, right = left_end, right_end
        elif gold_word[:2] == predicted_word[:2]:
            yield left, right
            left, right = left + 1, right + 1
        elif gold_word.start <= predicted_word.start:
            left += 1
        else:
            right += 1


def _find_region_end(
    gold: list[_Word], predicted: list[_Word], left: int, right: int, stop: int
) -> tuple[int, int]:
    """The first index on each side past offset `stop`, which overlapping multiwords extend."""

    def is_inside(word: _Word) -> bool:
        return word.start < stop if word.in_multiword else word.stop <= stop

    while any(map(is_inside, next_words := gold[left : left + 1] + predicted[right : right + 1])):
        word = min(next_words, key=lambda word: word.start)
        if left < len(gold) and word is gold[left]:
            left += 1
        else:
            right += 1
        stop = max(stop, word.stop) if word.in_multiword else stop
    return left, right


def _match_forms(gold: list[str], predicted: list[str]) -> Iterator[tuple[int, int]]:
    """The index pairs of a longest common subsequence."""
    # lengths[i][j] is its length for gold[i:] and predicted[j:].
    lengths = [[0] * (len(predicted) + 1) for _ in range(len(gold) + 1)]
    for left in reversed(range(len(gold))):
        row, next_row = lengths[left], lengths[left + 1]
        for right in reversed(range(len(predicted))):
            is_match = gold[left] == predicted[right]
            row[right] = max(next_row[right + 1] + is_match, next_row[right], row[right + 1])
    left = right = 0
    while left < len(gold) and right < len(predicted):
        if gold[left] == predicted[right]:
            yield left, right
            left, right = left + 1, right + 1
        elif lengths[left + 1][right] == lengths[left][right]:
            left += 1
        else:
            right += 1
