"""Docs to token arrays and back, with no Python loop over tokens.

A token array has a row for each syntactic word: a token with an expansion, such as `du`, is
replaced by its words.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDS, IDX, ORTH, SENT_START
from spacy.tokens import Doc, Span

from ..attributes import PREDICTED_ATTRS
from ..corpus.spacy_docs.arrays import intern_attr_values
from ..corpus.spacy_docs.multiword_records import Expansion, get_expansions, set_expansion
from ..models.data.token_array import (
    FIRST_ATTR_COLUMN,
    NOT_SENT_START,
    ORTH_COLUMN,
    SENT_START_COLUMN,
    TokenArray,
)

# Larger batches gain no speed, and only hold more Docs in memory.
_MAX_BATCH_TOKENS = 32_000
_GET_USER_DATA = attrgetter("user_data")
_WORD_FIELDS = frozendict({attr: index for index, attr in enumerate(PREDICTED_ATTRS, 1)})


class WordArray(NamedTuple):
    """The syntactic words of some texts, and how they map to tokens."""

    tokens: TokenArray
    # The row of each token, or of its main word. None if each token is one row.
    token_rows: NDArray[np.int64] | None = None
    expansions: Sequence[tuple[Doc, Expansion, int]] = ()  # Each with its Doc and first row.

    def select_tokens(self, values: np.ndarray) -> np.ndarray:
        """Reduce an array with a row for each word to one with a row for each token."""
        return values if self.token_rows is None else values[self.token_rows]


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
    if not any(map(_GET_USER_DATA, docs)):
        return WordArray(tokens)
    found = []
    for doc, start in zip(docs, accumulate(map(len, arrays), initial=0), strict=False):
        if expansions := get_expansions(doc):
            found += _locate_expansions(doc, doc.to_array([IDX]), expansions, start)
    return _expand_tokens(tokens, attrs, found)


def read_span_words(span: Span, attrs: tuple[str, ...]) -> WordArray:
    """The words of a Span, in time that does not depend on the length of its Doc."""
    array = span.to_array([*get_attribute_ids(attrs), IDX])  # type: ignore[attr-defined]
    tokens, offsets = np.ascontiguousarray(array[:, :-1]), array[:, -1]
    expansions = get_expansions(span.doc, offsets.tolist()) if span.doc.user_data else []
    return _expand_tokens(tokens, attrs, _locate_expansions(span.doc, offsets, expansions, 0))


def _locate_expansions(
    doc: Doc, token_offsets: np.ndarray, expansions: list[Expansion], first_token: int
) -> list[tuple[Doc, Expansion, int]]:
    """Add each expansion's token index. Retokenizing can leave one that no token starts at."""
    offsets = token_offsets.astype(np.int64)
    indices = offsets[:-1].searchsorted([expansion.offset for expansion in expansions]).tolist()
    return [
        (doc, expansion, first_token + index)
        for expansion, index in zip(expansions, indices, strict=True)
        if offsets[index] == expansion.offset
    ]


def _expand_tokens(
    tokens: TokenArray, attrs: tuple[str, ...], found: list[tuple[Doc, Expansion, int]]
) -> WordArray:
    if not found:
        return WordArray(tokens)
    docs, expansions, token_indices = zip(*found, strict=True)
    indices = np.array(token_indices)
    word_counts = np.ones(len(tokens), np.int64)
    word_counts[indices] = [len(expansion.words) for expansion in expansions]
    token_rows = np.cumsum(word_counts) - word_counts
    first_rows = token_rows[indices]
    token_rows[indices] += [expansion.main_index for expansion in expansions]
    words = np.repeat(tokens, word_counts, axis=0)
    is_expanded = np.repeat(np.isin(np.arange(len(tokens)), indices), word_counts)
    fields = list(zip(*[*expansion.words for expansion in expansions], strict=True))
    words[is_expanded, ORTH_COLUMN] = intern_attr_values(docs[0].vocab, "orth", fields[0])
    words[is_expanded, SENT_START_COLUMN] = NOT_SENT_START
    words[first_rows, SENT_START_COLUMN] = tokens[indices, SENT_START_COLUMN]
    for column, attr in enumerate(attrs, FIRST_ATTR_COLUMN):
        words[is_expanded, column] = intern_attr_values(
            docs[0].vocab, attr, fields[_WORD_FIELDS[attr]]
        )
        # A value on the token, such as a rule's, is a value of its main word.
        has_value = indices[tokens[indices, column] != 0]
        words[token_rows[has_value], column] = tokens[has_value, column]
    return WordArray(
        words, token_rows, list(zip(docs, expansions, first_rows.tolist(), strict=True))
    )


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
    for doc, expansion, row in words.expansions:
        annotated = list(map(list, expansion.words))
        for word, keys in zip(annotated, values[row : row + len(annotated)].tolist(), strict=True):
            for attr, key in zip(attrs, keys, strict=True):
                word[_WORD_FIELDS[attr]] = doc.vocab.strings[key]
        set_expansion(doc, expansion._replace(words=annotated))


def stack_columns(columns: dict[str, np.ndarray], attrs: Sequence[str]) -> TokenArray:
    """The token array of word columns. An attribute without a column has no values."""
    tokens = np.zeros((len(columns["orth"]), FIRST_ATTR_COLUMN + len(attrs)), np.uint64)
    tokens[:, ORTH_COLUMN] = columns["orth"]
    tokens[:, SENT_START_COLUMN] = np.where(columns["sent_start"] == 1, 1, NOT_SENT_START)
    for column, attr in enumerate(attrs, FIRST_ATTR_COLUMN):
        if attr in columns:
            tokens[:, column] = columns[attr]
    return tokens


def _get_extension_keys(name: str, offsets: np.ndarray) -> Iterator[Any]:
    """Where `token._` keeps its values. These follow their tokens when Docs are cut or joined."""
    return zip(repeat("._."), repeat(name), offsets.ravel().tolist(), repeat(None))


def write_extension(doc: Doc, name: str, values: np.ndarray, mask: np.ndarray | slice) -> None:
    """Store `values`, which has an entry for each token, for the tokens that `mask` selects."""
    keys = _get_extension_keys(name, doc.to_array([IDX])[mask])
    doc.user_data.update(zip(keys, values[mask].tolist(), strict=True))


def read_extension(span: Span, name: str) -> list[int]:
    """Each token's stored value, or zero."""
    keys = _get_extension_keys(name, span.to_array([IDX]))  # type: ignore[attr-defined]
    return list(map(span.doc.user_data.get, keys, repeat(0)))
