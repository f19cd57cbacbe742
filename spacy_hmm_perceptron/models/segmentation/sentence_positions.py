"""The positions at which a sentence may start, and the roles of the marks around them."""

from typing import NamedTuple

from ...kernels.jit import compile_inline, i64
from .feature_groups import ELISION_RULE, READER_RULES
from .model import ModelArrays
from .tokens.records import Tokens, TokenTypes
from .unicode.characters import (
    APOSTROPHE,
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
    is_letter,
)
from .unicode.graphemes import Record
from .unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR

_MAX_SKIPPED_TOKENS = 3
_MAX_LIST_NUMBER_LENGTH = 2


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
def is_final(category: int) -> bool:
    return category in (PERIOD, TERMINAL)


@compile_inline
def skip_opening_marks(tokens: Tokens, index: int) -> int:
    for _ in range(_MAX_SKIPPED_TOKENS):
        is_opening = tokens[index].role in (OPENING, QUOTE, HYPHEN, DASH)
        index += is_opening and tokens[index + 1].separator != PARAGRAPH_SEPARATOR
    return index


@compile_inline
def get_previous(tokens: Tokens, index: int) -> int:
    """The token before `index` in its paragraph, or the token itself."""
    return index - i64(tokens[index].separator != PARAGRAPH_SEPARATOR)


@compile_inline
def follows_abbreviation(tokens: Tokens, types: TokenTypes, anchor: int) -> bool:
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
    if token.role == PERIOD and (token.separator == NO_SEPARATOR or is_final(previous.role)):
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
        return is_final(tokens[anchor].role)  # "Why?" she asked.
    is_continued = token.role in (LOWERCASE, DIGIT)
    return is_continued and anchor == index - 1 and follows_abbreviation(tokens, types, anchor)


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
        return not is_final(types[tokens[anchor].type_id].last_category)
    if anchor < index - 1 or not follows_abbreviation(tokens, types, anchor):
        return False
    word = types[tokens[anchor - (tokens[anchor].role == PERIOD)].type_id]
    is_continued = tokens[skip_opening_marks(tokens, index)].role in (LOWERCASE, DIGIT)
    return is_continued or (word.is_title > 0 and tokens[index].role == UPPERCASE)


@compile_inline
def _has_final_apostrophe(token_type: Record) -> bool:
    return is_letter(token_type.first_category) and token_type.last_category == APOSTROPHE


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
        is_candidate |= is_final(types[tokens[anchor].type_id].last_category)
        is_candidate &= token.separator != PARAGRAPH_SEPARATOR
        if model.feature_groups & ELISION_RULE:
            is_candidate &= not _has_final_apostrophe(types[previous.type_id])
        context = Context(index, sentence_start, anchor, depth)
        if is_candidate and not (
            _is_excluded(tokens, types, context)
            or (has_rules and _breaks_reader_rule(tokens, types, context))
        ):
            break
    return context
