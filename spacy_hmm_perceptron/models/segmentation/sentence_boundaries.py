"""Sentence starts: a binary decision at each candidate position, from left to right."""

from ...kernels.hash_table import combine_hashes as combine
from ...kernels.jit import compile_inline, compile_macro, compile_subroutine, i64, u64
from ..learning.ranking import sum_weights
from ..learning.weights import FeatureIndices
from .feature_groups import WIDE_CONTEXT
from .model import ModelArrays
from .sentence_positions import (
    Context,
    assign_roles,
    find_next_position,
    follows_abbreviation,
    get_previous,
    is_final,
    skip_opening_marks,
)
from .tokens.records import Tokens, TokenTypes
from .unicode.characters import CASELESS, DIGIT, LOWERCASE, QUOTE, UPPERCASE
from .unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR
from .weight_layout import (
    CONTINUE_RULE_FEATURE,
    SENTENCE_REGION,
    START_RULE_FEATURE,
    UNMARKED_FEATURE,
    write_features,
)

MAX_SENTENCE_FEATURES = 65
_MAX_VERB_DISTANCE = 10


@compile_inline
def _choose_rule_feature(
    tokens: Tokens, types: TokenTypes, context: Context, word: int, is_lowercase: bool
) -> int:
    """Whether a conventional splitter starts a sentence, whose first word is at `word`."""
    mark, role = types[tokens[context.anchor].type_id], tokens[word].role
    if not is_final(mark.first_category) or follows_abbreviation(tokens, types, context.anchor):
        return CONTINUE_RULE_FEATURE
    if tokens[context.token_index].role == QUOTE and context.depth > 0:
        return CONTINUE_RULE_FEATURE
    # Scripts with their own final marks, such as 。, need no space after them.
    is_separated = (
        tokens[context.token_index].separator != NO_SEPARATOR
        or role == CASELESS
        or not mark.is_ascii
    )
    return START_RULE_FEATURE if is_separated and not is_lowercase else CONTINUE_RULE_FEATURE


@compile_inline
def _find_verb(tokens: Tokens, types: TokenTypes, first: int, stop: int, step: int) -> int:
    """The distance class, from 1, of the nearest verb before `stop` or a final mark. 0 if none."""
    for index in range(first, stop, step):
        if types[tokens[index].type_id].is_verb:
            distance = abs(index - first)
            return u64(1 + min(distance, 3) + (distance > 5))
        is_last = tokens[index + (step > 0)].separator == PARAGRAPH_SEPARATOR
        if is_last or (step > 0 and is_final(tokens[index].role)):
            break
    return u64(0)


@compile_subroutine
def write_sentence_features(
    model: ModelArrays,
    tokens: Tokens,
    types: TokenTypes,
    context: Context,
    features: FeatureIndices,
    start: int,
) -> int:
    """Write the features of a position from `start`. Returns the index after them."""
    index, sentence_start, anchor, depth = context
    word_index = skip_opening_marks(tokens, index)
    right2_index = index + i64(tokens[index + 1].separator != PARAGRAPH_SEPARATOR)
    left, right = types[tokens[index - 1].type_id], types[tokens[index].type_id]
    left2 = types[tokens[get_previous(tokens, index - 1)].type_id]
    right2, word = types[tokens[right2_index].type_id], types[tokens[word_index].type_id]
    mark = types[tokens[anchor].type_id]
    before_mark = types[tokens[get_previous(tokens, anchor)].type_id]
    first = types[tokens[skip_opening_marks(tokens, sentence_start)].type_id]
    separator = u64(tokens[index].separator)
    roles = u64(tokens[index - 1].role << 16 | tokens[index].role << 8) + separator
    # Most features hold `terminator`, so that positions with and without a final mark learn apart.
    terminator = combine(
        mark.key if mark.first_category > DIGIT else u64(mark.last_category), separator
    )
    # A word's case says nothing in text that is all in lower case or all in capitals.
    is_lowercase = first.first_category == LOWERCASE and word.first_category == LOWERCASE
    is_uppercase = first.last_category == UPPERCASE and word.last_category == UPPERCASE
    has_case = not (is_lowercase or (is_uppercase and word.length > 1))
    transition = combine(terminator, u64(2 * word.first_category + has_case))
    word_count = index - sentence_start
    length = u64(min(word_count, 4) + (word_count > 7) + (word_count > 15))
    is_abbreviation = u64(follows_abbreviation(tokens, types, anchor))
    keys = (
        roles,
        terminator,
        transition,
        combine(transition, roles),
        combine(transition, is_abbreviation),
        combine(transition, u64(tokens[anchor].separator)),
        left.key,
        right.key,
        combine(left.key, right.key),
        combine(left.key, right.shape),
        combine(terminator, right.key),
        combine(terminator, combine(word.key, word.shape)),
        combine(terminator, combine(left2.key, left.key)),
        combine(terminator, combine(right.key, right2.key)),
        combine(transition, before_mark.key),
        combine(transition, before_mark.shape),
        combine(transition, mark.suffix),
        combine(transition, word.suffix),
        combine(transition, combine(u64(before_mark.length), u64(before_mark.frequency))),
        combine(terminator, combine(left.shape, right.shape)),
        combine(terminator, combine(right.shape, right2.shape)),
        combine(combine(left2.shape, left.shape), combine(right.shape, right2.shape)),
        combine(transition, u64(word.tag)),
        combine(transition, u64(before_mark.tag)),
        combine(transition, combine(u64(left.tag), u64(right.tag))),
        combine(transition, combine(u64(right.tag), u64(right2.tag))),
        combine(transition, combine(combine(u64(left2.tag), u64(left.tag)), u64(right.tag))),
        combine(transition, combine(left.shape, u64(right.tag))),
        combine(transition, length),
        combine(transition, combine(roles, u64(min(depth, 2)))),
        combine(transition, u64(first.first_category == UPPERCASE)),
        combine(transition, combine(first.shape, length)),
        combine(transition, first.key),
    )
    features[start] = _choose_rule_feature(
        tokens, types, context, word_index, word.first_category == LOWERCASE and has_case
    )
    features[start + 1] = UNMARKED_FEATURE
    stop = start + 1 + (not is_final(mark.last_category))
    stop = write_features(keys, i64(0), SENTENCE_REGION, features, stop)
    if not model.feature_groups & WIDE_CONTEXT:
        return stop
    right3_index = right2_index + i64(tokens[right2_index + 1].separator != PARAGRAPH_SEPARATOR)
    right3 = types[tokens[right3_index].type_id]
    left_stop = max(sentence_start, index - _MAX_VERB_DISTANCE) - 1
    left_verb = _find_verb(tokens, types, index - 1, left_stop, i64(-1))
    right_verb = _find_verb(tokens, types, index, index + _MAX_VERB_DISTANCE, i64(1))
    wide_keys = (
        combine(left_verb, right_verb),
        combine(left_verb, right.key),
        combine(right_verb, right.key),
        combine(left_verb, length),
        u64(mark.suffix1),
        u64(mark.suffix2),
        u64(before_mark.suffix1),
        u64(before_mark.suffix2),
        combine(before_mark.shape, u64(before_mark.length)),
        u64(word.prefix1),
        u64(word.prefix3),
        u64(word.suffix2),
        right2.key,
        u64(right2.suffix2),
        right3.key,
        left2.key,
        combine(u64(mark.suffix2), word.key),
        combine(u64(mark.suffix2), u64(word.suffix2)),
        combine(u64(mark.suffix2), u64(mark.tag)),
        combine(u64(mark.suffix1), u64(word.tag)),
        combine(u64(left2.suffix2), u64(left.suffix2)),
        combine(u64(left.tag), right.key),
        combine(left.key, u64(right.tag)),
        combine(u64(right.tag), right2.key),
        combine(right.key, u64(right2.tag)),
        combine(combine(u64(left.tag), u64(right.tag)), right2.key),
        combine(combine(u64(left.tag), u64(right.tag)), u64(right2.tag)),
        combine(combine(u64(right.tag), u64(right2.tag)), u64(right3.tag)),
        combine(u64(left2.tag), u64(left.tag)),
        combine(u64(word.frequency), u64(word.tag)),
    )
    return write_features(wide_keys, i64(transition >> u64(2)), SENTENCE_REGION, features, stop)


@compile_macro
def find_sentence_starts(
    model: ModelArrays, tokens: Tokens, types: TokenTypes, count: int, features: FeatureIndices
) -> None:
    """Set `starts_sentence` on more of `tokens`. It must be set where a paragraph starts."""
    assign_roles(tokens, types, count)
    zero, weights = i64(0), model.weights
    context = find_next_position(model, tokens, types, count, Context(zero, zero, zero, zero))
    while context.token_index < count:
        stop = write_sentence_features(model, tokens, types, context, features, zero)
        score = sum_weights(weights, features, zero, stop, i64(1))
        tokens[context.token_index].starts_sentence = score > sum_weights(
            weights, features, zero, stop, zero
        )
        context = find_next_position(model, tokens, types, count, context)
