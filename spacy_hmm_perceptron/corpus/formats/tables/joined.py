"""Rows of tokens, in which one such as `du` has the values of its words joined: `ADP|DET`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from ....attributes import PREDICTED_ATTRS, UD_TAGS
from ...data.batch import Batch, expand_ranges, make_batch
from ...data.sentence import JOINED_PREFIX, MultiwordToken, Sentence
from ...data.string_ids import Indices, StringIds, map_strings, map_to_integers
from ...data.values import format_value
from ...rendering.templates import join_ranges
lazy from ....kernels.string_table import StringTable

# Features have single bars between them already.
_SEPARATORS = frozendict(
    dict.fromkeys(("word", "pos", "tag", "lemma", "confidence"), "|"), morph="||"
)
JOINED_WORDS = f"{JOINED_PREFIX}word"


def format_rows(
    batch: Batch, names: Sequence[str], escapes: Iterable[Callable[[str], str]]
) -> tuple[Indices, list[StringIds]]:
    """The index of each row's first word, and each named column with its escape applied.

    With the column "token", a token that its words do not concatenate to has one row.
    """
    strings, (starts, stops, forms) = batch.strings, batch.multiwords
    is_expanded = np.zeros(len(starts), bool)
    if "token" in names and len(starts):
        is_expanded = join_ranges(strings, batch.columns["orth"], starts, stops) != forms
    starts, stops, forms = starts[is_expanded], stops[is_expanded], forms[is_expanded]
    rows, columns = np.delete(np.arange(len(batch)), expand_ranges(starts + 1, stops)), []
    for name, escape in zip(names, escapes, strict=True):
        ids = batch.format_column("word" if name == "token" else name)
        if "token" in names and (joined := batch.columns.get(JOINED_PREFIX + name)) is not None:
            ids = np.where(joined, joined, ids)
        if len(starts):
            ids[starts] = (
                map_strings(strings, forms, format_value)
                if name == "token"
                else join_ranges(strings, ids, starts, stops, _SEPARATORS.get(name, "|"))
            )
            ids = ids[rows]
        columns.append(map_strings(strings, ids, escape))
    return rows, columns


def _is_joined_pos(value: str) -> bool:
    return "|" in value and UD_TAGS.issuperset(value.upper().split("|"))


def _make_first_getter(separator: str) -> Callable[[str], str]:
    return lambda value: value.partition(separator)[0]


_GET_FIRST = frozendict({name: _make_first_getter(_SEPARATORS[name]) for name in PREDICTED_ATTRS})


def split_joined_columns(batch: Batch) -> None:
    """Give each joined token the values of its first word, and keep the joined ones beside them."""
    strings, columns = batch.strings, batch.columns
    is_joined = columns.get(JOINED_WORDS, columns["orth"]) != columns["orth"]
    if "pos" in columns:
        is_joined |= map_to_integers(strings, columns["pos"], _is_joined_pos) != 0
    for name in [*filter(columns.__contains__, PREDICTED_ATTRS)] if is_joined.any() else ():
        ids = columns[name]
        columns[JOINED_PREFIX + name] = ids * is_joined
        columns[name] = np.where(is_joined, map_strings(strings, ids, _GET_FIRST[name]), ids)


def split_joined_values(sentence: Sentence) -> Sentence:
    """`split_joined_columns`, for a sentence."""
    columns = sentence.columns
    if JOINED_WORDS in columns or any(map(_is_joined_pos, set(columns.get("pos", ())))):
        batch = make_batch(StringTable(), [sentence])
        split_joined_columns(batch)
        sentence.columns = batch.to_sentences()[0].columns
    return sentence


def expand_tokens_to_words(sentence: Sentence) -> Sentence:
    """Make multiword tokens, if the table has a column of words beside that of tokens."""
    if not (joined_words := sentence.columns.get(JOINED_WORDS)):
        return sentence
    parts = [
        words.split("|") if words != token and "|" in words.strip("|") else [token]
        for token, words in zip(sentence.words, joined_words, strict=True)
    ]

    def expand(values: Sequence[str]) -> list[str]:
        return [*[value] * len(words) for value, words in zip(values, parts, strict=True)]

    columns = {
        name: expand(values)
        for name, values in sentence.columns.items()
        if not name.startswith(JOINED_PREFIX)
    }
    multiwords, starts = [], accumulate(map(len, parts), initial=0)
    for index, (start, words) in enumerate(zip(starts, parts, strict=False)):
        if len(words) > 1:
            multiwords.append(MultiwordToken(start, start + len(words), sentence.words[index]))
            for name in filter(columns.__contains__, PREDICTED_ATTRS):
                values = sentence.columns.get(JOINED_PREFIX + name, sentence.columns[name])[
                    index
                ].split(_SEPARATORS[name])
                if len(values) == len(words):
                    columns[name][start : start + len(words)] = values
    spaces_after = sentence.spaces_after and expand(sentence.spaces_after)
    return replace(
        sentence,
        words=[*words for words in parts],
        columns=dict(columns),
        spaces_after=spaces_after,
        multiwords=multiwords,
    )
