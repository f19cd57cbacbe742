"""Sentence starts: a binary decision at each candidate position, from left to right."""

from typing import NamedTuple

from ...kernels.hash_table import combine_hashes as combine
from ...kernels.jit import compile_inline, i64, u64
from ..learning.ranking import sum_weights
from ..learning.weights import FeatureIndices
from .feature_groups import READER_RULES, WIDE_CONTEXT
from .model import ModelArrays
from .tokens.records import Tokens, TokenTypes
from .unicode.characters import (
    APOSTROPHE,
    CASELESS,
    CLOSING,
    COMMA,
    DASH,
    DIGIT,
    EMOJI,
    HYPHEN,
    LOWERCASE,
    OPENING,
    PERIOD,
    PUNCTUATION,
    QUOTE,
    TERMINAL,
    UPPERCASE,
)
from .unicode.graphemes import Record
from .unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR
from .weight_layout import (
    CONTINUE_RULE_FEATURE,
    SENTENCE_REGION,
    START_RULE_FEATURE,
    write_features,
)

MAX_SENTENCE_FEATURES = 64
_MAX_SKIPPED_TOKENS = 3
_MAX_LIST_NUMBER_LENGTH = 2
_MAX_VERB_DISTANCE = 10


class Context(NamedTuple):
    """A position before `tokens[token_index]`, and what precedes it in its paragraph."""

    token_index: int
    sentence_start: int
    anchor: int  # The last token that is not a closing mark or an emoji, if it is near.
    depth: int  # Open brackets and quotes in the sentence.


@compile_inline
def _resolve_quote(tokens: Tokens, types: TokenTypes, index: int) -> int:
    """OPENING, CLOSING or, if unclear, QUOTE. Spacing comes first, as styles vary by language."""
    follows_word = tokens[index].separator == NO_SEPARATOR and tokens[index - 1].role != OPENING
    next_category = types[tokens[index + 1].type_id].first_category
    precedes_word = tokens[index + 1].separator == NO_SEPARATOR and next_category <= DIGIT
    if follows_word != precedes_word:
        return OPENING if precedes_word else CLOSING
    direction = types[tokens[index].type_id].direction
    return OPENING if direction > 0 else CLOSING if direction < 0 else QUOTE


@compile_inline
def assign_roles(tokens: Tokens, types: TokenTypes, count: int) -> None:
    """Set each token's `role`. `tokens[count]` must start a paragraph."""
    for index in range(count):
        token_type = types[tokens[index].type_id]
        role = token_type.first_category
        is_quote = role in (QUOTE, APOSTROPHE) and token_type.last_category == role
        tokens[index].role = _resolve_quote(tokens, types, index) if is_quote else role


@compile_inline
def _is_final(category: int) -> bool:
    return category in (PERIOD, TERMINAL)


@compile_inline
def _skip_opening_marks(tokens: Tokens, index: int) -> int:
    for _ in range(_MAX_SKIPPED_TOKENS):
        is_opening = tokens[index].role in (OPENING, QUOTE, HYPHEN, DASH)
        index += is_opening and tokens[index + 1].separator != PARAGRAPH_SEPARATOR
    return index


@compile_inline
def _get_previous(tokens: Tokens, index: int) -> int:
    """The token before `index` in its paragraph, or the token itself."""
    return index - i64(tokens[index].separator != PARAGRAPH_SEPARATOR)


@compile_inline
def _follows_abbreviation(tokens: Tokens, types: TokenTypes, anchor: int) -> bool:
    """Whether the token at `anchor` is an abbreviation with its period, or that period."""
    anchor_type = types[tokens[anchor].type_id]
    if anchor_type.last_category != PERIOD:
        return False
    if anchor_type.first_category != PERIOD:
        return anchor_type.is_abbreviation > 0
    is_attached = tokens[anchor].separator == NO_SEPARATOR and anchor_type.length == 1
    return is_attached and types[tokens[anchor - 1].type_id].is_abbreviation > 0


@compile_inline
def _is_excluded(tokens: Tokens, types: TokenTypes, context: Context) -> bool:
    """Whether no reader would start a sentence at a position, whatever the training data has."""
    index, sentence_start, anchor, _ = context
    token, previous = tokens[index], tokens[index - 1]
    if token.role in (CLOSING, COMMA, EMOJI, TERMINAL) or previous.role == OPENING:
        return True
    if token.role == PERIOD and (token.separator == NO_SEPARATOR or _is_final(previous.role)):
        return True
    # Leading or repeated punctuation, as in `.action` or `* * *`, is no sentence.
    is_leading = index == sentence_start + 1 and token.separator == NO_SEPARATOR
    if previous.role > DIGIT and (is_leading or previous.type_id == token.type_id):
        return True
    first = types[tokens[sentence_start].type_id]
    is_number = first.first_category == DIGIT and first.length <= _MAX_LIST_NUMBER_LENGTH
    if is_number and index == sentence_start + 2 and previous.role == PERIOD:
        return True  # 1. Open the door.
    if token.role == LOWERCASE and previous.role == CLOSING and anchor < index - 1:
        return _is_final(tokens[anchor].role)  # "Why?" she asked.
    is_continued = token.role in (LOWERCASE, DIGIT)
    return is_continued and anchor == index - 1 and _follows_abbreviation(tokens, types, anchor)


@compile_inline
def _is_attached_dash(token: Record) -> bool:
    return token.role in (HYPHEN, DASH) and token.separator == NO_SEPARATOR


@compile_inline
def _breaks_reader_rule(tokens: Tokens, types: TokenTypes, context: Context) -> bool:
    """Whether a position follows the mark in `No!-- Go`, `a.pdf`, `al. (2011)` or `Mr. Li`.

    Or whether it precedes `@name`, `#topic` or `&amp;`, with no final mark.
    """
    index, sentence_start, anchor, _ = context
    token = tokens[index]
    is_numbered = index == sentence_start + 2 and tokens[sentence_start].role == DIGIT
    if is_numbered and tokens[index - 1].role == PERIOD:
        return True  # 1.4.8. Using the editor
    is_attached = token.separator == NO_SEPARATOR and tokens[index - 1].role == PERIOD
    if _is_attached_dash(token) or (is_attached and token.role == LOWERCASE):
        return True
    if token.role == PUNCTUATION and types[token.type_id].last_category <= COMMA:
        return not _is_final(types[tokens[anchor].type_id].last_category)
    if anchor < index - 1 or not _follows_abbreviation(tokens, types, anchor):
        return False
    word = types[tokens[anchor - (tokens[anchor].role == PERIOD)].type_id]
    is_continued = tokens[_skip_opening_marks(tokens, index)].role in (LOWERCASE, DIGIT)
    return is_continued or (word.is_title > 0 and tokens[index].role == UPPERCASE)


@compile_inline
def find_next_position(
    model: ModelArrays, tokens: Tokens, types: TokenTypes, count: int, context: Context
) -> Context:
    """The next position after `context` that needs a decision, or one with index `count`.

    A position is a candidate after final punctuation, or if `model.candidate_starts` says so, by
    whether there is a space and by the roles on each side.
    """
    index, sentence_start, anchor, depth = context
    has_rules = model.feature_groups & READER_RULES > 0
    while index < count:
        previous = tokens[index]
        if previous.starts_sentence:
            sentence_start, depth = index, 0
        is_closing = previous.role == CLOSING or (previous.role == QUOTE and depth > 0)
        depth = max(depth - 1, 0) if is_closing else depth + (previous.role in (OPENING, QUOTE))
        is_trailing = previous.role in (CLOSING, QUOTE, EMOJI)
        is_trailing |= has_rules and _is_attached_dash(previous)
        if not is_trailing or previous.starts_sentence or index - anchor > _MAX_SKIPPED_TOKENS:
            anchor = index
        index += 1
        token = tokens[index]
        is_candidate = model.candidate_starts[
            i64(token.separator != NO_SEPARATOR), previous.role, token.role
        ]
        is_candidate |= _is_final(types[tokens[anchor].type_id].last_category)
        is_candidate &= token.separator != PARAGRAPH_SEPARATOR
        context = Context(index, sentence_start, anchor, depth)
        if is_candidate and not (
            _is_excluded(tokens, types, context)
            or (has_rules and _breaks_reader_rule(tokens, types, context))
        ):
            break
    return context


@compile_inline
def _choose_rule_feature(
    tokens: Tokens, types: TokenTypes, context: Context, word: int, is_lowercase: bool
) -> int:
    """Whether a conventional splitter starts a sentence, whose first word is at `word`."""
    mark, role = types[tokens[context.anchor].type_id], tokens[word].role
    if not _is_final(mark.first_category) or _follows_abbreviation(tokens, types, context.anchor):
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
        if is_last or (step > 0 and _is_final(tokens[index].role)):
            break
    return u64(0)


@compile_inline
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
    word_index = _skip_opening_marks(tokens, index)
    right2_index = index + i64(tokens[index + 1].separator != PARAGRAPH_SEPARATOR)
    left, right = types[tokens[index - 1].type_id], types[tokens[index].type_id]
    left2 = types[tokens[_get_previous(tokens, index - 1)].type_id]
    right2, word = types[tokens[right2_index].type_id], types[tokens[word_index].type_id]
    mark = types[tokens[anchor].type_id]
    before_mark = types[tokens[_get_previous(tokens, anchor)].type_id]
    first = types[tokens[_skip_opening_marks(tokens, sentence_start)].type_id]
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
    is_abbreviation = u64(_follows_abbreviation(tokens, types, anchor))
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
    stop = write_features(keys, i64(0), SENTENCE_REGION, features, start + 1)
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


@compile_inline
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
