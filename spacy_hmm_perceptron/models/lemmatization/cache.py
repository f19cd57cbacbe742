"""Lemmas for token arrays, computed once for each pair of word type and label."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import factorize_values, grow_array
from ...kernels.hash_table import (
    HashTable,
    combine_hashes,
    create_hash_table,
    find_or_insert_key,
    index_keys,
)
from ...kernels.jit import compile_kernel
from ..data.token_array import (
    FIRST_ATTR_COLUMN,
    ORTH_COLUMN,
    StringLookup,
    TokenArray,
    look_up_strings,
)
from .words import LabeledWords

LABEL_COLUMNS = slice(FIRST_ATTR_COLUMN, FIRST_ATTR_COLUMN + 3)  # pos, tag and morph.
_MAX_CACHED_PAIRS = 1 << 19


def decode_words(tokens: TokenArray, strings: StringLookup) -> LabeledWords:
    """The forms and labels of the rows of a token array."""
    columns, get_string = tokens.T.tolist(), strings.__getitem__
    label_keys, label_ids = factorize_values(list(zip(*columns[LABEL_COLUMNS], strict=True)))
    labels = [tuple(map(get_string, keys)) for keys in label_keys]
    return LabeledWords(look_up_strings(strings, columns[ORTH_COLUMN]), label_ids, labels)


class LemmaCache:
    """Maps the keys of a word and its label to the key of its lemma. Not thread-safe.

    is_transient: whether `strings` may lose strings between calls, as in a spaCy memory zone.
    """

    def __init__(self, strings: StringLookup, is_transient: bool) -> None:
        self.strings, self.is_transient = strings, is_transient
        self._clear()

    def _clear(self) -> None:
        self._hash_table = create_hash_table(0)
        self._pair_keys = self._lemma_keys = np.zeros(0, np.uint64)
        self._lemmas: list[str] = []

    def _reserve(self, new_count: int) -> None:
        size = len(self._lemmas)
        if size + new_count > len(self._pair_keys):
            self._hash_table, _ = index_keys(self._pair_keys[:size], size + new_count)
            capacity = len(self._hash_table) // 2
            self._pair_keys = grow_array(self._pair_keys[:size], capacity)[:capacity]
            self._lemma_keys = grow_array(self._lemma_keys[:size], capacity)

    def get_lemma_keys(
        self,
        tokens: TokenArray,
        lemmatize: Callable[[LabeledWords], list[str]],
        add_strings: Callable[[Sequence[str]], NDArray[np.uint64]],
    ) -> NDArray[np.uint64]:
        """The key of each row's lemma.

        lemmatize: computes the lemmas that are not cached.
        add_strings: adds strings to `strings`, and returns their keys.
        """
        if len(self._lemmas) > _MAX_CACHED_PAIRS:
            self._clear()
        self._reserve(len(tokens))
        ids, new_rows = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int64)
        size = len(self._lemmas)
        new_size = _assign_pair_ids(self._hash_table, self._pair_keys, size, tokens, ids, new_rows)
        try:
            if new_size > size:
                lemmas = lemmatize(
                    decode_words(tokens.take(new_rows[: new_size - size], 0), self.strings)
                )
                self._lemma_keys[size:new_size] = add_strings(lemmas)
                self._lemmas += lemmas
        except BaseException:  # The table has ids without lemmas.
            self._clear()
            raise
        if self.is_transient:
            add_strings([self._lemmas[index] for index in np.unique(ids).tolist()])
        return self._lemma_keys.take(ids)


@compile_kernel
def _assign_pair_ids(
    hash_table: HashTable,
    pair_keys: NDArray[np.uint64],
    size: int,
    tokens: TokenArray,
    ids: NDArray[np.int64],
    new_rows: NDArray[np.int64],
) -> int:
    """Set each row's id, numbering new pairs from `size` and listing their first rows."""
    next_id = size
    for row in range(len(tokens)):
        key = tokens[row, ORTH_COLUMN]
        for column in range(FIRST_ATTR_COLUMN, FIRST_ATTR_COLUMN + 3):
            key = combine_hashes(key, tokens[row, column])
        ids[row] = find_or_insert_key(hash_table, key, next_id)
        if ids[row] == next_id:
            pair_keys[next_id], new_rows[next_id - size] = key, row
            next_id += 1
    return next_id
