"""Docs to token arrays and back, with no Python loop over tokens.

A token array has a row for each syntactic word: a token with an expansion, such as `du`, is
replaced by its words.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS, ORTH, SENT_START
from spacy.tokens import Doc, Span

from ..corpus.spacy_docs.multiword_records import find_multiwords, set_multiword
from ..corpus.spacy_docs.word_arrays import (
    WORD_FIELDS,
    WordArray,
    expand_tokens,
    find_all_multiwords,
)
from ..models.data.token_array import (
    FIRST_ATTR_COLUMN,
    NOT_SENT_START,
    ORTH_COLUMN,
    SENT_START_COLUMN,
    TokenArray,
)

# Larger batches gain no speed, and only hold more Docs in memory.
_MAX_BATCH_TOKENS = 16_000


def batch_docs(docs: Iterable[Doc], max_docs: int) -> Iterator[list[Doc]]:
    """Group consecutive Docs that share a vocabulary."""
    batch: list[Doc] = []
    token_count = 0
    for doc in docs:
        if batch and doc.vocab is not batch[0].vocab:
            yield batch
            batch, token_count = [], 0
        batch.append(doc)
        token_count += len(doc)
        if token_count >= _MAX_BATCH_TOKENS or len(batch) >= max_docs:
            yield batch
            batch, token_count = [], 0
    if batch:
        yield batch


@cache
def get_attribute_ids(attrs: tuple[str, ...]) -> Any:
    """spaCy's ids for the columns of a token array with `attrs`."""
    return [int(ORTH), int(SENT_START), *(int(IDS[attr.upper()]) for attr in attrs)]


def concatenate_token_arrays(arrays: list[TokenArray]) -> TokenArray:
    """One array, in which each of `arrays` begins a sentence."""
    tokens = np.concatenate(arrays)
    starts = np.fromiter(accumulate(map(len, arrays[:-1]), initial=0), np.int64, len(arrays))
    tokens[starts[starts < len(tokens)], SENT_START_COLUMN] = 1
    return tokens


def read_doc_words(docs: Sequence[Doc], attrs: tuple[str, ...]) -> WordArray:
    """The words of Docs that share a vocabulary, with a column for each of `attrs`."""
    attribute_ids = get_attribute_ids(attrs)
    arrays: list[np.ndarray] = [doc.to_array(attribute_ids) for doc in docs]
    tokens = arrays[0] if len(docs) == 1 else concatenate_token_arrays(arrays)
    if expansions := find_all_multiwords(docs, with_ranges=False):
        return expand_tokens(tokens, ("orth", "sent_start", *attrs), expansions)
    return WordArray(tokens)


def read_span_words(span: Span, attrs: tuple[str, ...]) -> WordArray:
    """The words of a Span, in time that does not depend on the length of its Doc."""
    tokens = span.to_array(get_attribute_ids(attrs))  # type: ignore[attr-defined]
    expansions = find_multiwords(span, with_ranges=False)
    return expand_tokens(tokens, ("orth", "sent_start", *attrs), expansions)


def write_words(
    docs: Sequence[Doc], words: WordArray, attrs: tuple[str, ...], values: NDArray[np.uint64]
) -> None:
    """Set `attrs` to `values` (word_count, len(attrs)), on the Docs that `words` was read from."""
    attribute_ids, start = get_attribute_ids(attrs)[FIRST_ATTR_COLUMN:], 0
    token_values: Any = words.select_tokens(values)
    for doc in docs:
        stop = start + len(doc)
        doc.from_array(attribute_ids, token_values[start:stop])
        start = stop
    for (doc, _, offset, record), row in words.expansions:
        annotated = list(map(list, record.words))
        for word, keys in zip(annotated, values[row : row + len(annotated)].tolist(), strict=True):
            for attr, key in zip(attrs, keys, strict=True):
                word[WORD_FIELDS[attr]] = doc.vocab.strings[key]
        set_multiword(doc, offset, record._replace(words=annotated))


def stack_columns(columns: dict[str, np.ndarray], attrs: Sequence[str]) -> TokenArray:
    """The token array of word columns. An attribute without a column has no values."""
    tokens = np.zeros((len(columns["orth"]), FIRST_ATTR_COLUMN + len(attrs)), np.uint64)
    tokens[:, ORTH_COLUMN] = columns["orth"]
    tokens[:, SENT_START_COLUMN] = np.where(columns["sent_start"] == 1, 1, NOT_SENT_START)
    for column, attr in enumerate(attrs, FIRST_ATTR_COLUMN):
        if attr in columns:
            tokens[:, column] = columns[attr]
    return tokens
