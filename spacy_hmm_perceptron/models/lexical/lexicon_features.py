"""The lexical attributes that summarize the lexicon's estimates for a word."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import find_argmax, find_most_probable
from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_inline, i64
from . import columns
from .backoff_counts import BackoffCounts, find_affix_word_entries
from .columns import FIELD_BITS, LexicalAttributes

type Distribution = NDArray[np.float32]

PROBABILITY_BIN_EDGES = (0.1, 0.3, 0.6, 0.9)
FREQUENCY_BIN_EDGES = (0, 1, 4, 20)
MAX_RARE_FREQUENCY = FREQUENCY_BIN_EDGES[2]
_MIN_RANKED_PROBABILITY = 0.02


@compile_inline
def _pack_fields(first: int, second: int, third: int) -> int:
    return (first + 1) | (second + 1) << FIELD_BITS | (third + 1) << 2 * FIELD_BITS


@compile_inline
def _get_bin_index(value: float, edges: tuple[float, ...]) -> int:
    return (value > edges[0]) + (value > edges[1]) + (value > edges[2]) + (value > edges[3])


@compile_inline
def set_ambiguity_class(
    lex_attrs: LexicalAttributes, tag_probabilities: Distribution, frequency: float
) -> None:
    """Set the frequency and the most probable coarse tags. Overwrites `tag_probabilities`."""
    orthographic_class = i64(lex_attrs[columns.ORTHOGRAPHIC_CLASS])
    frequency_bin = _get_bin_index(frequency, FREQUENCY_BIN_EDGES)
    lex_attrs[columns.FREQUENCY] = _pack_fields(frequency_bin, orthographic_class, i64(0))
    ambiguity_class = 0
    for rank in range(columns.RANK_COUNT):
        tag = find_argmax(tag_probabilities)
        probability, tag_probabilities[tag] = tag_probabilities[tag], 0
        if rank and probability < _MIN_RANKED_PROBABILITY:
            break
        bin_index = _get_bin_index(probability, PROBABILITY_BIN_EDGES)
        lex_attrs[columns.RANKED_TAG + rank] = _pack_fields(tag, bin_index, i64(frequency > 0))
        if not rank:
            lex_attrs[columns.TOP_TAG] = tag + 1
        if not rank or bin_index:
            ambiguity_class |= (tag + 1) << FIELD_BITS * rank
    lex_attrs[columns.AMBIGUITY_CLASS] = ambiguity_class


@compile_inline
def is_infrequent_word(lex_attrs: LexicalAttributes) -> bool:
    """Whether the FREQUENCY attribute is below the highest bin. False for the boundary."""
    frequency_bin = i64(lex_attrs[columns.FREQUENCY]) % (1 << FIELD_BITS) - 1
    return 0 <= frequency_bin < len(FREQUENCY_BIN_EDGES)


@compile_inline
def set_backoff_prediction(
    lex_attrs: LexicalAttributes, column: int, estimate: Distribution, depth: int, is_known: bool
) -> int:
    """Set the argmax of a back-off chain, with the chain's `depth`. Returns the argmax."""
    outcome = find_most_probable(estimate)
    lex_attrs[column] = _pack_fields(outcome, depth if depth < 7 else 7, i64(is_known))
    return outcome


@compile_inline
def set_class_prediction(lex_attrs: LexicalAttributes, estimate: Distribution) -> None:
    """Set the coarse tag that the word's classes predict."""
    tag, orthographic_class = find_argmax(estimate), i64(lex_attrs[columns.ORTHOGRAPHIC_CLASS])
    bin_index = _get_bin_index(estimate[tag], PROBABILITY_BIN_EDGES)
    lex_attrs[columns.CLASS_TAG] = _pack_fields(tag, bin_index, orthographic_class)


@compile_inline
def _find_longest_known_affix(
    counts: BackoffCounts, lex_attrs: LexicalAttributes, column: int
) -> tuple[int, int]:
    """The most frequent coarse tag and the length of the longest affix that is itself a word."""
    word_length, entries = i64(lex_attrs[columns.LENGTH]), counts.entries
    min_length = 1 if word_length <= columns.SHORT_WORD_LENGTH else 3
    for length in range(min(word_length - 1, columns.MAX_AFFIX_LENGTH), min_length - 1, -1):
        start, stop = find_affix_word_entries(counts, lex_attrs[column + length - 1])
        if stop > start:
            best = i64(start)
            for index in range(start, stop):
                best = i64(index) if entries[index].weight > entries[best].weight else best
            return i64(counts.coarse_tag_ids[entries[best].outcome]), length
    return -1, 0


@compile_inline
def set_known_affix_tags(
    counts: BackoffCounts, lex_attrs: LexicalAttributes, predicted_tag: int
) -> None:
    """A rare word may be an inflection or a compound of known ones.

    predicted_tag: the coarse tag that the prefix chain predicts.
    """
    prefix_tag, prefix_length = _find_longest_known_affix(counts, lex_attrs, i64(columns.PREFIX))
    suffix_tag, suffix_length = _find_longest_known_affix(counts, lex_attrs, i64(columns.SUFFIX))
    remainder = min(i64(lex_attrs[columns.LENGTH]) - prefix_length, 4)
    word_class = i64(lex_attrs[columns.ORTHOGRAPHIC_CLASS])
    lex_attrs[columns.KNOWN_PREFIX_TAG] = _pack_fields(prefix_tag, remainder, word_class)
    lex_attrs[columns.KNOWN_SUFFIX_TAG] = _pack_fields(
        suffix_tag, min(suffix_length, 5), word_class
    )
    lex_attrs[columns.KNOWN_AFFIX_TAGS] = _pack_fields(prefix_tag, suffix_tag, i64(0))
    suffix = lex_attrs[columns.SUFFIX_2]
    lex_attrs[columns.PREFIX_TAG_AND_SUFFIX_2] = combine_hashes(suffix, predicted_tag)
