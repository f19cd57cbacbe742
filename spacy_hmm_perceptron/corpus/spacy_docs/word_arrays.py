"""Arrays with a row for each syntactic word of some Docs, and values stored for their tokens."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX
from spacy.tokens import Doc, Span

from ...attributes import PREDICTED_ATTRS
from ..data.batch import expand_ranges
from .arrays import intern_attr_values
from .multiword_records import Multiword, find_multiwords, get_extension_key

CONFIDENCE_EXTENSION = "tag_confidence"
# The index of each attribute among the fields of a Word.
WORD_FIELDS = frozendict({name: index for index, name in enumerate(("orth", *PREDICTED_ATTRS))})
_WORD_CONFIDENCES = "word_confidences"  # For the words of an expansion.
_NOT_SENT_START = np.uint64(2**64 - 1)
_GET_USER_DATA = attrgetter("user_data")


class WordArray(NamedTuple):
    """The syntactic words of some texts, and how they map to tokens."""

    tokens: NDArray[np.uint64]
    # The row of each token, or of its main word. None if each token is one row.
    token_rows: NDArray[np.int64] | None = None
    expansions: Sequence[tuple[Multiword, int]] = ()  # Each with its first row.

    def select_tokens(self, values: np.ndarray) -> np.ndarray:
        """Reduce an array with a row for each word to one with a row for each token."""
        return values if self.token_rows is None else values[self.token_rows]

    def split_by_doc(self, docs: Sequence[Doc], values: np.ndarray) -> list[np.ndarray]:
        """Divide a value for each word into an array for each Doc, with a value for each token."""
        return np.split(self.select_tokens(values), np.cumsum([*map(len, docs[:-1])], dtype=int))


def find_all_multiwords(docs: Sequence[Doc], *, with_ranges: bool) -> list[Multiword]:
    """`find_multiwords`, with the tokens of all Docs numbered in turn."""
    if not any(map(_GET_USER_DATA, docs)):
        return []
    numbered = zip(docs, accumulate(map(len, docs), initial=0), strict=False)
    return [
        *find_multiwords(doc, start, with_ranges=with_ranges)
        for doc, start in numbered
        if doc.user_data
    ]


def count_token_words(token_count: int, expansions: Sequence[Multiword]) -> NDArray[np.int64]:
    """The number of words of each token."""
    counts = np.ones(token_count, np.int64)
    counts[[item.token_index for item in expansions]] = [len(x.record.words) for x in expansions]
    return counts


def expand_tokens(
    tokens: NDArray[np.uint64], names: Sequence[str], expansions: Sequence[Multiword]
) -> WordArray:
    """Replace the row of each token that has an expansion with a row for each of its words.

    names: the attribute in each column. Those that a Word lacks are repeated from the token.
    """
    if not expansions:
        return WordArray(tokens)
    docs, indices, _, records = map(list, zip(*expansions, strict=True))
    word_counts = count_token_words(len(tokens), expansions)
    token_rows = np.cumsum(word_counts) - word_counts
    first_rows = token_rows[indices]
    token_rows[indices] += [record.main_index for record in records]
    words = np.repeat(tokens, word_counts, axis=0)
    rows = expand_ranges(first_rows, first_rows + word_counts[indices])
    fields = list(zip(*[*record.words for record in records], strict=True))
    for column, name in enumerate(names):
        if name == "sent_start":
            words[rows, column] = _NOT_SENT_START
            words[first_rows, column] = tokens[indices, column]
        elif name in WORD_FIELDS:
            words[rows, column] = intern_attr_values(docs[0].vocab, name, fields[WORD_FIELDS[name]])
            if name != "orth":
                words[token_rows[indices], column] = tokens[indices, column]
    return WordArray(words, token_rows, list(zip(expansions, first_rows.tolist(), strict=True)))


def _list_extension_keys(name: str, offsets: np.ndarray) -> Iterator[Any]:
    return map(get_extension_key, repeat(name), offsets.ravel().tolist(), strict=False)


def write_extension(doc: Doc, name: str, values: np.ndarray, mask: np.ndarray | slice) -> None:
    """Store `values`, which has an entry for each token, for the tokens that `mask` selects."""
    keys = _list_extension_keys(name, doc.to_array([IDX])[mask])
    doc.user_data.update(zip(keys, values[mask].tolist(), strict=True))


def read_extension(text: Doc | Span, name: str, default: float) -> list[Any]:
    """Each token's stored value, or `default`."""
    keys = _list_extension_keys(name, text.to_array([IDX]))  # type: ignore[union-attr]
    return list(map(text.doc.user_data.get, keys, repeat(default), strict=False))


def write_confidences(docs: Sequence[Doc], words: WordArray, confidences: np.ndarray) -> None:
    """Store a confidence for each word. A token's is that of its main word."""
    for doc, values in zip(docs, words.split_by_doc(docs, confidences), strict=True):
        write_extension(doc, CONFIDENCE_EXTENSION, values, slice(None))
    for (doc, _, offset, record), row in words.expansions:
        key = get_extension_key(_WORD_CONFIDENCES, offset)
        doc.user_data[key] = tuple(confidences[row : row + len(record.words)].tolist())


def read_confidences(docs: Sequence[Doc], words: WordArray) -> NDArray[np.float64]:
    """The stored confidence of each word, or 1."""
    confidences = np.ones(len(words.tokens))
    rows = words.select_tokens(np.arange(len(confidences)))
    confidences[rows] = [*read_extension(doc, CONFIDENCE_EXTENSION, 1.0) for doc in docs]
    for (doc, _, offset, _), row in words.expansions:
        stored = doc.user_data.get(get_extension_key(_WORD_CONFIDENCES, offset), ())
        confidences[row : row + len(stored)] = stored
    return confidences
