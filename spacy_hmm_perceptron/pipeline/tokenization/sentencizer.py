"""Sentence starts for tokenizers that set none, from final punctuation."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...corpus.data.punctuation import is_sentence_final
from ...corpus.spacy_docs.arrays import lookup_strings, read_array, write_array
lazy from ...models.segmentation.vocabulary.entries import ABBREVIATIONS

_FLAGS = ("SPACY", "IS_SPACE", "IS_PUNCT", "IS_LEFT_PUNCT", "IS_RIGHT_PUNCT", "IS_LOWER")
_ATTRS = ("ORTH", *_FLAGS)


def set_sentence_starts(docs: Sequence[Doc]) -> None:
    """Start a sentence after final punctuation and the quotes or brackets that close it.

    Unlike spaCy's sentencizer, this leaves an opening quote with the sentence that it opens, and
    finds no boundary in `"Why?" she asked`, `approx. ten` or `fig. 3`.
    """
    array = np.concatenate([read_array(doc, _ATTRS) for doc in docs])
    if not len(array):
        return
    orths = array[:, 0]
    has_space, is_space, is_punct, is_left, is_right, is_lower = array[:, 1:].T.astype(bool)
    bounds = np.cumsum([0, *map(len, docs)])
    doc_starts = bounds[:-1][np.diff(bounds) > 0]
    has_space[:-1] |= is_space[1:]
    has_space |= is_space
    has_space[bounds[1:] - 1] = True

    punctuation = lookup_strings(docs[0].vocab, orths[is_punct]).tolist()
    flags = {text: (is_sentence_final(text), not text.isascii()) for text in set(punctuation)}
    is_final, is_non_ascii = np.zeros((2, len(array)), dtype=bool)
    is_final[is_punct], is_non_ascii[is_punct] = (
        np.array([flags[text] for text in punctuation], bool).reshape(-1, 2).T
    )

    # Which way a quote faces varies by language, so it closes if two of three indicators agree.
    closing_indicators = (
        ~np.roll(has_space, 1),
        has_space | np.roll(is_punct, -1),
        is_right & ~is_left,
    )
    is_closing = is_punct & ~is_final & (np.sum(closing_indicators, axis=0) >= 2)
    is_trailing = is_final | is_closing | is_space
    is_trailing[doc_starts] = False
    possible_starts = np.append(np.flatnonzero(~is_trailing), len(array))
    finals = np.flatnonzero(is_final)
    candidates = possible_starts[np.searchsorted(possible_starts, finals, side="right")]
    is_inside_doc = ~np.isin(candidates, bounds)
    finals, candidates = finals[is_inside_doc], candidates[is_inside_doc]

    closing_counts = np.cumsum(is_closing)
    follows_closing = closing_counts[candidates - 1] > closing_counts[finals]
    is_continuation = is_lower[candidates] & follows_closing
    is_continuation |= _follows_abbreviation(docs, bounds, orths, is_lower, finals, candidates)
    # Scripts with their own final punctuation, such as 。, need no space after it.
    is_separated = has_space[candidates - 1] | is_non_ascii[finals]

    starts = np.full(len(array), -1, dtype=np.int64)
    starts[candidates[is_separated & ~is_continuation]] = 1
    starts[doc_starts] = 1
    for doc, start in zip(docs, bounds.tolist(), strict=False):
        write_array(doc, ["SENT_START"], starts[start : start + len(doc)].view(np.uint64))


def _follows_abbreviation(
    docs: Sequence[Doc],
    bounds: NDArray[np.int64],
    orths: NDArray[np.uint64],
    is_lower: NDArray[np.bool_],
    finals: NDArray[np.int64],
    candidates: NDArray[np.int64],
) -> NDArray[np.bool_]:
    """For each of `finals`, whether it is the period of an abbreviation inside a sentence.

    That takes a known abbreviation before a number or a lowercase word, or any word before a
    lowercase one in a Doc where most sentences start otherwise.
    """
    vocab = docs[0].vocab
    doc_indices = np.searchsorted(bounds, finals, side="right") - 1
    scores = np.where(is_lower[candidates], -1, 1)
    first_scores = np.where(is_lower[bounds[doc_indices]], -1, 1)
    uses_capitals = np.bincount(doc_indices, scores)[doc_indices] + first_scores >= 0
    words = lookup_strings(vocab, orths[np.maximum(finals - 1, bounds[doc_indices])]).tolist()
    is_known = np.array([word.lower() in ABBREVIATIONS for word in words], bool)
    next_words = lookup_strings(vocab, orths[candidates]).tolist()
    is_number = np.array([word[0].isdigit() for word in next_words], bool)
    is_continued = (is_known & is_number) | ((is_known | uses_capitals) & is_lower[candidates])
    return is_continued & (orths[finals] == np.uint64(vocab.strings["."]))
