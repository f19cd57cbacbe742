"""Choosing a token's multiword rule: candidates by affix, ranked on the form and its neighbors.

The form's best rule and score are computed once for each token type. The neighbors then decide
between that rule and none.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import HashTable, find_key
from ....kernels.hash_table import combine_hashes as combine
from ....kernels.jit import compile_inline, compile_macro, compile_subroutine, i64, u64
from ...learning.ranking import sum_weights
from ...learning.weights import FeatureIndices, WeightVector
from ..tokens.records import Tokens, TokenTypes
from ..unicode.characters import SPACE
from ..unicode.graphemes import Graphemes, Record, hash_graphemes
from ..unicode.spans import PARAGRAPH_SEPARATOR
from ..unicode.urls import find_url
from ..vocabulary.lookup import look_up_word
from ..weight_layout import MULTIWORD_REGION, write_features

MAX_CANDIDATE_RULES = 12
MAX_MULTIWORD_FEATURES = 24
RULE_COUNT_BITS = 8
# The key of a pair of affixes is the sum of their keys times these.
PREFIX_FACTOR, SUFFIX_FACTOR = u64(0xD1342543DE82EF95), u64(0xAF251AF3B0F025B5)
_CONTEXT_SALT, _STEM_SALT = 100, 200


class RuleIndex(NamedTuple):
    """Finds the rules that apply to a token."""

    # From the key of a form or of a pair of affixes to a range of `rule_ids`: its first index,
    # followed by RULE_COUNT_BITS of length.
    triggers: HashTable
    rule_ids: NDArray[np.int64]
    affix_lengths: NDArray[np.int64]  # (rule_count, 2): prefix and suffix, in graphemes.
    patterns: NDArray[np.int64]  # The distinct rows of `affix_lengths`.


@compile_subroutine
def find_candidate_rules(
    graphemes: Graphemes, first: int, stop: int, index: RuleIndex, candidates: NDArray[np.int64]
) -> int:
    """Write the rules for the token `graphemes[first:stop]`, and return their number."""
    count = 0
    for pattern in range(-1, len(index.patterns)):
        if pattern < 0:
            trigger = hash_graphemes(graphemes, first, stop)
        else:
            prefix_length, suffix_length = index.patterns[pattern, 0], index.patterns[pattern, 1]
            if prefix_length + suffix_length >= stop - first:
                continue
            prefix = hash_graphemes(graphemes, first, first + prefix_length)
            suffix = hash_graphemes(graphemes, stop - suffix_length, stop)
            trigger = prefix * PREFIX_FACTOR + suffix * SUFFIX_FACTOR
        entry = max(find_key(index.triggers, trigger), 0)
        start = entry >> RULE_COUNT_BITS
        for rule in index.rule_ids[start : start + (entry & (1 << RULE_COUNT_BITS) - 1)]:
            has_stem = index.affix_lengths[rule, 0] + index.affix_lengths[rule, 1] < stop - first
            if has_stem and count < MAX_CANDIDATE_RULES:
                candidates[count] = rule
                count += 1
    if count:
        for grapheme in graphemes[first:stop]:
            if grapheme.category == SPACE:
                return 0
        if find_url(graphemes, first, stop)[0] < stop:
            return 0
    return count


@compile_inline
def write_form_features(token_type: Record, features: FeatureIndices, start: int) -> int:
    """Write the features of a form, which each rule weights. Returns the index after them."""
    frequency = u64(token_type.frequency)
    keys = (
        u64(0),
        token_type.key,
        combine(token_type.key, token_type.shape),
        token_type.suffix,
        combine(token_type.shape, frequency),
        combine(u64(token_type.tag), frequency),
        u64(token_type.length),
    )
    return write_features(keys, i64(0), MULTIWORD_REGION, features, start)


@compile_subroutine
def write_stem_features(
    graphemes: Graphemes,
    bounds: tuple[int, int],
    token_type: Record,
    rule: int,
    index: RuleIndex,
    lexicon: HashTable,
    visible_folds: int,
    features: FeatureIndices,
    start: int,
) -> int:
    """Write the features of one rule for the token within `bounds`. Returns the next index."""
    first = bounds[0] + index.affix_lengths[rule, 0]
    stop = bounds[1] - index.affix_lengths[rule, 1]
    stem, rule_key = hash_graphemes(graphemes, first, stop), u64(rule)
    info = look_up_word(lexicon, stem, visible_folds)
    known = combine(u64(info.tag), u64(token_type.tag))
    keys = (
        stem,
        known,
        combine(u64(info.frequency), u64(token_type.frequency)),
        combine(rule_key, known),
        combine(rule_key, u64(info.tag)),
        combine(rule_key, u64(min(stop - first, 4))),
        combine(rule_key, hash_graphemes(graphemes, stop - 1, stop)),
        combine(rule_key, hash_graphemes(graphemes, max(first, stop - 2), stop)),
        combine(rule_key, hash_graphemes(graphemes, max(first, stop - 3), stop)),
        hash_graphemes(graphemes, max(first, stop - 2), stop),
        hash_graphemes(graphemes, max(first, stop - 4), stop),
    )
    return write_features(keys, i64(_STEM_SALT), MULTIWORD_REGION, features, start)


@compile_inline
def write_context_features(
    tokens: Tokens, types: TokenTypes, index: int, features: FeatureIndices, start: int
) -> int:
    """Write the neighbors' features, which each rule weights. Returns the next index."""
    # At the edge of a paragraph, the token stands in for its neighbor.
    left = types[tokens[index - i64(tokens[index].separator != PARAGRAPH_SEPARATOR)].type_id]
    right = types[tokens[index + i64(tokens[index + 1].separator != PARAGRAPH_SEPARATOR)].type_id]
    keys = (
        left.key,
        right.key,
        left.suffix,
        right.suffix,
        u64(left.tag),
        u64(right.tag),
        right.shape,
        combine(u64(left.tag), u64(right.tag)),
    )
    return write_features(keys, i64(_CONTEXT_SALT), MULTIWORD_REGION, features, start)


@compile_inline
def _score_rule(weights: WeightVector, features: FeatureIndices, count: int, rule: int) -> int:
    """By how much the first `count` features prefer `rule` to no rule."""
    zero = i64(0)
    return sum_weights(weights, features, zero, count, rule) - sum_weights(
        weights, features, zero, count, zero
    )


@compile_macro
def rank_rules(
    graphemes: Graphemes,
    bounds: tuple[int, int],
    token_type: Record,
    index: RuleIndex,
    lexicon: HashTable,
    visible_folds: int,
    weights: WeightVector,
    candidates: NDArray[np.int64],
    features: FeatureIndices,
) -> None:
    """Set the `rule` and `rule_score` of the type whose graphemes are within `bounds`."""
    zero = i64(0)
    for rule in candidates[
        : find_candidate_rules(graphemes, bounds[0], bounds[1], index, candidates)
    ]:
        count = write_form_features(token_type, features, zero)
        stop = write_stem_features(
            graphemes, bounds, token_type, rule, index, lexicon, visible_folds, features, count
        )
        score = _score_rule(weights, features, count, rule)
        score += sum_weights(weights, features, count, stop, zero)
        if not token_type.rule or score > token_type.rule_score:
            token_type.rule, token_type.rule_score = rule, score


@compile_inline
def is_multiword_token(
    tokens: Tokens, types: TokenTypes, index: int, weights: WeightVector, features: FeatureIndices
) -> bool:
    """Whether the token at `index` takes its type's words."""
    token_type = types[tokens[index].type_id]
    if not token_type.rule:
        return token_type.is_special > 0
    count = write_context_features(tokens, types, index, features, i64(0))
    return token_type.rule_score + _score_rule(weights, features, count, i64(token_type.rule)) > 0
