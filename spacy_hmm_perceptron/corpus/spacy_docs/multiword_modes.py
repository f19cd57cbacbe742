"""Choosing between a multiword token (`du`) and its syntactic words (`de le`)."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from spacy.tokens import Doc

from ...errors import UserError
from ..data.sentence import MultiwordToken, Sentence
from ..data.trees import compute_depths
from ..errors import ReadStatistics

MODES = ("auto", "merge", "split", "mixed")


def resolve_multiwords(
    sentences: Iterable[Sentence],
    mode: str,
    tokenizer: Callable[[str], Doc] | None = None,
    statistics: ReadStatistics | None = None,
) -> Iterator[Sentence]:
    """Yield sentences that have only plain words.

    auto: split where the words concatenate to the token and `tokenizer`, if given, splits it so.
    merge: one token, with its head word's annotation.
    split: exactly UD's words, with at most one space between them.
    mixed: `split` and `auto` alternately, to train a model that will be given both. No sentence is
        repeated, since that would make its rare words look common.
    """
    if mode not in MODES:
        raise UserError(f"multiword must be one of {', '.join(MODES)}, not {mode!r}")

    @lru_cache(maxsize=1 << 14)
    def is_split(form: str, words: tuple[str, ...]) -> bool:
        if mode == "merge" or "".join(words) != form:
            return False
        return tokenizer is None or tuple(token.text for token in tokenizer(form)) == words

    split_minus_merged_counts: Counter[str] = Counter()
    for sentence in sentences:
        merged = [
            token
            for token in (() if mode == "split" else sentence.multiwords)
            if not is_split(token.form, tuple(sentence.words[token.start : token.end]))
        ]
        if mode == "mixed" and merged:
            # Balancing each form, not just the total, shows even a rare one both ways.
            should_merge = sum(split_minus_merged_counts[token.form] for token in merged) > 0
            for token in merged:
                split_minus_merged_counts[token.form] += -1 if should_merge else 1
            merged = merged if should_merge else []
        if statistics:
            statistics.merged_tokens += len(merged)
        if sentence.multiwords:
            sentence = _merge_tokens(_set_inner_spaces(sentence), merged)
        if (
            mode == "split"
            and sentence.spaces_after
            and not {"", " "}.issuperset(sentence.spaces_after)
        ):
            sentence = replace(
                sentence, spaces_after=[whitespace and " " for whitespace in sentence.spaces_after]
            )
        yield sentence


def _set_inner_spaces(sentence: Sentence) -> Sentence:
    """Words that concatenate to their token touch; others get spaces, never `dele`."""
    spaces_after = list(sentence.spaces_after or ())
    for start, end, form in sentence.multiwords if spaces_after else ():
        whitespace = "" if "".join(sentence.words[start:end]) == form else " "
        spaces_after[start : end - 1] = [whitespace] * (end - start - 1)
    return replace(sentence, spaces_after=spaces_after or None, multiwords=())


def _merge_tokens(sentence: Sentence, tokens: Sequence[MultiwordToken]) -> Sentence:
    if not tokens:
        return sentence
    word_count = len(sentence.words)
    depths = compute_depths(sentence.heads) if sentence.heads else [0] * word_count
    token_by_start = {token.start: token for token in tokens}
    words: list[str] = []
    head_indices, last_indices, new_ids = [], [], [0]
    start = 0
    while start < word_count:
        _, end, form = token_by_start.get(start) or (start, start + 1, sentence.words[start])
        words.append(form)
        # The head word is the one nearest the root, which also rules out new cycles.
        head_indices.append(min(range(start, end), key=depths.__getitem__))
        last_indices.append(end - 1)
        new_ids += [len(words)] * (end - start)
        start = end
    heads = [sentence.heads[word] for word in head_indices] if sentence.heads else []
    return replace(
        sentence,
        words=words,
        spaces_after=sentence.spaces_after
        and [sentence.spaces_after[word] for word in last_indices],
        columns={
            name: [values[word] for word in head_indices]
            for name, values in sentence.columns.items()
        },
        heads=[head and new_ids[head] for head in heads],
    )
