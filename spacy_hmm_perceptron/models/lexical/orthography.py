"""The lexical attributes and flags that follow from a word's characters alone."""

import numpy as np
from numpy.typing import NDArray

from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ..data import sequences
from ..data.sequences import WordFlags
from . import columns
from .characters import (
    DIGIT,
    HASH_BASE,
    LETTER,
    LOWER_CASE_LETTER,
    SENTENCE_FINAL,
    SPACE,
    Characters,
    extend_hash,
)
from .columns import LexicalAttributes

_BYTE_BITS = u64(8)
_MAX_SHAPE_LENGTH, _MAX_LENGTH_ATTRIBUTE, _MAX_FUNCTION_WORD_LENGTH = 6, 12, 4
_SHAPE_UPPER, _SHAPE_LOWER, _SHAPE_CASELESS, _SHAPE_DIGIT, _SHAPE_OTHER = map(ord, "Xxcd~")
_HYPHEN, _PERIOD = map(ord, "-.")


def extract_orthographic_attributes(
    characters: Characters, is_caseless: NDArray[np.bool_]
) -> tuple[LexicalAttributes, WordFlags]:
    """A matrix of lexical attributes with its orthographic columns filled, and the words' flags."""
    lex_attrs = np.zeros((len(is_caseless), columns.COLUMN_COUNT), np.uint64)
    flags = np.zeros(len(is_caseless), np.uint16)
    _extract_attributes(characters, is_caseless, lex_attrs, flags)
    return lex_attrs, flags


@compile_inline
def _hash_affixes(
    characters: Characters, start: int, stop: int, is_caseless: bool, lex_attrs: LexicalAttributes
) -> None:
    """Hash the word and its affixes alike, so that an affix can be looked up as a word."""
    folded, length = characters.folded_codes, stop - start
    codes = characters.lower_codes if is_caseless else characters.codes
    word = lower = segment = u64(0)
    for index in range(start, stop):
        if codes[index] == _HYPHEN or characters.classes[index] == SPACE:
            if not lex_attrs[columns.FIRST_SEGMENT]:
                lex_attrs[columns.FIRST_SEGMENT] = segment
            segment = u64(0)
        else:
            segment = extend_hash(segment, folded[index])
        word, lower = extend_hash(word, codes[index]), extend_hash(lower, folded[index])
        if index - start < columns.MAX_AFFIX_LENGTH:
            lex_attrs[columns.PREFIX + index - start] = lower
        if length <= columns.SHORT_WORD_LENGTH:
            lex_attrs[columns.INFIX + index - start] = extend_hash(u64(0), folded[index])
        elif index - start >= 2 and 0 < stop - 1 - index <= columns.INFIX_COUNT:
            bigram = extend_hash(extend_hash(u64(0), folded[index - 2]), folded[index - 1])
            lex_attrs[columns.INFIX + stop - 2 - index] = extend_hash(bigram, folded[index])
    lex_attrs[columns.WORD], lex_attrs[columns.LOWER] = word, lower
    if lex_attrs[columns.FIRST_SEGMENT]:
        lex_attrs[columns.LAST_SEGMENT] = segment
    suffix, power = u64(0), u64(1)
    for index in range(columns.MAX_AFFIX_LENGTH):
        if index < length:
            suffix += power * extend_hash(u64(0), folded[stop - 1 - index])
            power *= HASH_BASE
            lex_attrs[columns.SUFFIX + index] = suffix
        if index == 1:
            lex_attrs[columns.SUFFIX_2] = suffix


@compile_inline
def _set_shape(
    characters: Characters, start: int, stop: int, is_caseless: bool, lex_attrs: LexicalAttributes
) -> int:
    """Set the shape (`Xx-d`, a byte for each run), length and class. Returns the flags."""
    codes, shape = characters.codes, u64(0)
    run_count = previous_character = class_bits = 0
    for index in range(start, stop):
        class_bits |= 1 << characters.classes[index]
        shape_character = i64(codes[index]) if 0 < codes[index] < 128 else _SHAPE_OTHER
        if characters.classes[index] == DIGIT:
            shape_character = _SHAPE_DIGIT
        elif characters.classes[index] >= LETTER:
            is_lower = codes[index] == characters.lower_codes[index]
            shape_character = _SHAPE_LOWER if is_lower else _SHAPE_UPPER
            shape_character = _SHAPE_CASELESS if is_caseless else shape_character
        if shape_character != previous_character and run_count < _MAX_SHAPE_LENGTH:
            shape = (shape << _BYTE_BITS) | u64(shape_character)
            run_count += 1
        previous_character = shape_character
    length = stop - start
    lex_attrs[columns.SHAPE] = shape
    lex_attrs[columns.LENGTH] = length if length < _MAX_LENGTH_ATTRIBUTE else _MAX_LENGTH_ATTRIBUTE

    is_capitalized = codes[start] != characters.lower_codes[start]
    orthographic_class = columns.CAPITALIZED if is_capitalized else columns.LOWERCASE
    if class_bits & (1 << DIGIT):
        orthographic_class = columns.NUMERIC
    elif class_bits < 1 << LETTER:
        orthographic_class = columns.SYMBOLIC
    elif is_caseless:
        orthographic_class = columns.CASELESS
    lex_attrs[columns.ORTHOGRAPHIC_CLASS] = orthographic_class

    if class_bits == 1 << SPACE:
        return sequences.IS_SPACE
    if class_bits == 1 << SENTENCE_FINAL:
        is_period = length == 1 and codes[start] == _PERIOD
        return sequences.IS_SENTENCE_FINAL | sequences.IS_PERIOD * is_period
    if characters.classes[start] < LETTER:
        return 0
    flags = sequences.STARTS_WITH_LETTER | sequences.IS_LONG * (length > _MAX_FUNCTION_WORD_LENGTH)
    if not is_capitalized:
        return flags | sequences.IS_LOWER_CASE * (characters.classes[start] == LOWER_CASE_LETTER)
    has_lower_case = class_bits & (1 << LOWER_CASE_LETTER) != 0
    flags |= sequences.IS_TITLE_CASE * (has_lower_case or length == 1)
    return flags | sequences.IS_UPPER_CASE * (not has_lower_case)


@compile_kernel
def _extract_attributes(
    characters: Characters,
    is_caseless: NDArray[np.bool_],
    lex_attrs: LexicalAttributes,
    flags: WordFlags,
) -> None:
    for word in range(len(lex_attrs)):
        start, stop = characters.offsets[word], characters.offsets[word + 1] - 1
        if stop > start:
            _hash_affixes(characters, start, stop, is_caseless[word], lex_attrs[word])
            flags[word] = _set_shape(characters, start, stop, is_caseless[word], lex_attrs[word])
