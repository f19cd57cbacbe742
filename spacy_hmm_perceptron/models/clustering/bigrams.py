"""Counting word bigrams in a stream of sentences."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import merge_key_counts

_MIN_BATCH_TOKENS = 1_000_000
_ID_BITS = 32


class BigramCounts(NamedTuple):
    """Word `first[i]` is followed by word `second[i]` `counts[i]` times; a pair may repeat.

    Ids index `words`, which has the most frequent first. Two more ids follow them: `len(words)`
    for the sentence boundary, and `len(words) + 1` for every word that was left out.
    """

    words: list[str]
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    counts: NDArray[np.int64]

    @property
    def token_count(self) -> int:
        """The number of words in the text."""
        return int(self.counts[self.first != len(self.words)].sum())


def count_bigrams(
    sentences: Iterable[Sequence[str]], *, min_count: int, max_words: int
) -> BigramCounts:
    """Memory follows the number of distinct words and bigrams, not the length of the text."""
    word_ids: dict[str, int] = defaultdict(count(1).__next__)  # 0 is the boundary.
    keys = counts = np.zeros(0, np.int64)
    batch = array("q", [0])
    for sentence in filter(None, sentences):
        batch.extend(map(word_ids.__getitem__, sentence))
        batch.append(0)
        # Batches grow with the table, so that merging costs a constant time per token.
        if len(batch) >= max(_MIN_BATCH_TOKENS, len(keys) // 2):
            keys, counts = merge_key_counts(keys, counts, _get_bigram_keys(batch))
            batch = array("q", [0])
    keys, counts = merge_key_counts(keys, counts, _get_bigram_keys(batch))

    first, second = np.divmod(keys, 1 << _ID_BITS)
    frequencies = np.bincount(first, weights=counts, minlength=1)[1:]
    word_count = min(max_words, int(np.count_nonzero(frequencies >= min_count)))
    selected_ids = np.argsort(-frequencies, kind="stable")[:word_count]
    ranks = np.full(len(word_ids) + 1, word_count + 1, np.int32)
    ranks[0] = word_count
    ranks[selected_ids + 1] = np.arange(word_count)
    words = list(word_ids)
    return BigramCounts(
        [words[index] for index in selected_ids], ranks[first], ranks[second], counts
    )


def _get_bigram_keys(word_ids: array) -> NDArray[np.int64]:
    ids = np.frombuffer(word_ids, np.int64)
    return ids[:-1] << _ID_BITS | ids[1:]
