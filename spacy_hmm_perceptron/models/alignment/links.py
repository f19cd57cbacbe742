"""Word links, and choosing them from posteriors."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .bitext import Bitext, BitextOffsets, Side

# A function word has this fraction of the tokens. One that is unlinked this often has no
# counterpart in the other language.
_MIN_FUNCTION_WORD_FREQUENCY = 0.004
_MIN_UNLINKED_RATE = 0.12
_PAIRS_PER_BATCH = 4096


class Links(NamedTuple):
    """Links between tokens, which are numbered through the whole corpus."""

    source_tokens: NDArray[np.int64]
    target_tokens: NDArray[np.int64]
    probabilities: NDArray[np.float32]

    def select(self, indices: np.ndarray) -> Links:
        """The links at `indices`, or where a mask is true."""
        return Links(*(column[indices] for column in self))

    def reverse(self) -> Links:
        """The same links, with source and target exchanged."""
        return Links(self.target_tokens, self.source_tokens, self.probabilities)

    def sort(self) -> Links:
        """In order of source token, and then of target token."""
        return self.select(np.lexsort((self.target_tokens, self.source_tokens)))

    def select_best_per_target(self) -> Links:
        """The most probable link of each target token that has one; the first of equals."""
        order = np.lexsort((-self.probabilities, self.target_tokens))
        return self.select(order[np.diff(self.target_tokens[order], prepend=-1) > 0])


def find_links(
    layout: BitextOffsets, posteriors: NDArray[np.uint16], threshold: float, scale: int
) -> Links:
    """The sorted links of the cells whose `posteriors`, divided by `scale`, exceed `threshold`."""
    cells = np.flatnonzero(posteriors > int(threshold * scale))
    pairs = layout.cell_offsets.searchsorted(cells, "right") - 1
    rows, columns = np.divmod(
        cells - layout.cell_offsets[pairs], np.diff(layout.target_offsets)[pairs]
    )
    return Links(
        layout.source_offsets[pairs] + rows,
        layout.target_offsets[pairs] + columns,
        np.divide(posteriors[cells], scale, dtype=np.float32),
    )


def encode_links(
    layout: BitextOffsets, sentence_links: Sequence[Sequence[tuple[int, int]]]
) -> Links:
    """The inverse of `iter_sentence_links`, with probabilities of 1."""
    pairs = np.arange(len(sentence_links)).repeat(list(map(len, sentence_links)))
    indices = np.array([*links for links in sentence_links], np.int64).reshape(-1, 2)
    return Links(
        layout.source_offsets[pairs] + indices[:, 0],
        layout.target_offsets[pairs] + indices[:, 1],
        np.ones(len(pairs), np.float32),
    )


def iter_sentence_links(layout: BitextOffsets, links: Links) -> Iterator[list[tuple[int, int]]]:
    """For each pair, the (source index, target index) of its sorted `links`."""
    bounds = links.source_tokens.searchsorted(layout.source_offsets)
    for first in range(0, len(bounds) - 1, _PAIRS_PER_BATCH):
        batch_bounds = bounds[first : first + _PAIRS_PER_BATCH + 1]
        batch = slice(batch_bounds[0], batch_bounds[-1])
        pairs = first + np.arange(len(batch_bounds) - 1).repeat(np.diff(batch_bounds))
        sources = (links.source_tokens[batch] - layout.source_offsets[pairs]).tolist()
        targets = (links.target_tokens[batch] - layout.target_offsets[pairs]).tolist()
        for start, stop in pairwise((batch_bounds - batch.start).tolist()):
            yield list(zip(sources[start:stop], targets[start:stop], strict=True))


def attach_function_words(bitext: Bitext, links: Links) -> Links:
    """Give an article or preposition without a counterpart the link of the word after it.

    The new links have a probability of 0.
    """
    groups: Sequence[Sequence[np.ndarray]] = (
        links,
        _attach_target_words(links, bitext.source, bitext.target),
        _attach_target_words(links.reverse(), bitext.target, bitext.source).reverse(),
    )
    return Links(*(np.concatenate(columns) for columns in zip(*groups, strict=True))).sort()


def _attach_target_words(links: Links, source: Side, target: Side) -> Links:
    types, type_ids = target.assign_types()
    is_unlinked = np.bincount(links.target_tokens, minlength=len(type_ids)) == 0
    counts = np.bincount(type_ids)
    is_function_word = counts > _MIN_FUNCTION_WORD_FREQUENCY * len(type_ids)
    is_function_word &= np.array([any(map(str.isalpha, word)) for word in types], bool)
    is_attachable = is_function_word & (
        np.bincount(type_ids, is_unlinked) > _MIN_UNLINKED_RATE * counts
    )

    # Whether each token follows an unlinked one of its sentence.
    follows_unlinked = []
    for side, tokens in ((source, links.source_tokens), (target, links.target_tokens)):
        flags = np.ones(len(side.word_ids) + 1, bool)
        flags[tokens + 1] = flags[side.offsets] = False
        follows_unlinked.append(flags[tokens])
    heads = links.target_tokens
    # An unlinked word before the source token might be the counterpart.
    is_head = follows_unlinked[1] & ~follows_unlinked[0] & ~is_function_word[type_ids[heads]]
    sources, heads, probabilities = links.select(is_head & is_attachable[type_ids[heads - 1]])
    return Links(sources, heads - 1, np.zeros_like(probabilities))
