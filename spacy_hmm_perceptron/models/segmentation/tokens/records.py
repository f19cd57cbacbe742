"""The records of a token and of a token type."""

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import HashTable, combine_hashes
from ....kernels.jit import compile_inline, compile_subroutine, i64, u64
from ..unicode.characters import COMMA, EMOJI, PERIOD, UPPERCASE
from ..unicode.graphemes import Graphemes, Record, hash_graphemes, hash_shape
from ..vocabulary.lookup import look_up_word

TOKEN = np.dtype(
    [
        ("start", np.int64),  # In bytes.
        ("stop", np.int64),
        ("type_id", np.int32),
        ("separator", np.uint8),
        ("role", np.uint8),  # A category, with quotes resolved to OPENING or CLOSING.
        ("starts_sentence", np.uint8),
        ("is_multiword", np.uint8),
    ],
    align=True,
)
type Tokens = NDArray[np.void]  # TOKEN

TOKEN_TYPE = np.dtype(
    [
        ("key", np.uint64),
        ("shape", np.uint64),
        ("suffix", np.uint64),  # The key of the last three graphemes.
        ("tag", np.int32),  # From the lexicon, as are `frequency` and `is_abbreviation`.
        ("rule", np.int32),  # The best multiword rule for the form alone, or 0.
        ("rule_score", np.int32),
        # The type's words under that rule, once they are needed: `word_count` from `first_word`.
        ("first_word", np.int32),
        ("word_count", np.uint8),
        # Hashes of the first one and three graphemes, and of the last one and two.
        ("prefix1", np.uint16),
        ("prefix3", np.uint16),
        ("suffix1", np.uint16),
        ("suffix2", np.uint16),
        ("first_category", np.uint8),  # EDGE in a record that is not filled in.
        ("last_category", np.uint8),
        ("direction", np.int8),
        ("length", np.uint8),  # In characters, up to _MAX_LENGTH.
        ("frequency", np.uint8),
        ("is_abbreviation", np.uint8),
        ("is_title", np.uint8),
        ("is_verb", np.uint8),
        ("is_ascii", np.uint8),  # Of the first character, once it is normalized.
        ("is_special", np.uint8),  # Whether it is a special case, whose words are set already.
        ("special_prefix", np.uint8),  # Whether a special case starts with it.
    ],
    align=True,
)
type TokenTypes = NDArray[np.void]  # TOKEN_TYPE, indexed by `type_id`.

_MAX_LENGTH = 6


@compile_inline
def _hash_affix(graphemes: Graphemes, first: int, stop: int) -> int:
    return combine_hashes(hash_graphemes(graphemes, first, stop), i64(0)) >> u64(48)


@compile_subroutine
def encode_token_type(
    graphemes: Graphemes,
    first: int,
    stop: int,
    lexicon: HashTable,
    visible_folds: int,
    token_type: Record,
) -> None:
    """Fill in `token_type` for the token `graphemes[first:stop]`, with no multiword rule."""
    first_grapheme, last_grapheme, length = graphemes[first], graphemes[stop - 1], 0
    for grapheme in graphemes[first:stop]:
        length += i64(grapheme.length)
    token_type.key = hash_graphemes(graphemes, first, stop)
    token_type.shape = hash_shape(graphemes, first, stop)
    token_type.suffix = hash_graphemes(graphemes, max(first, stop - 3), stop)
    token_type.prefix1 = _hash_affix(graphemes, first, first + 1)
    token_type.prefix3 = _hash_affix(graphemes, first, min(first + 3, stop))
    token_type.suffix1 = _hash_affix(graphemes, stop - 1, stop)
    token_type.suffix2 = _hash_affix(graphemes, max(first, stop - 2), stop)
    is_emoticon = first_grapheme.category == COMMA and last_grapheme.category != COMMA
    token_type.first_category = EMOJI if is_emoticon else first_grapheme.category
    token_type.last_category = EMOJI if is_emoticon else last_grapheme.category
    token_type.direction, token_type.is_ascii = first_grapheme.direction, first_grapheme.ascii > 0
    token_type.length = min(length, _MAX_LENGTH)
    info = look_up_word(lexicon, token_type.key, visible_folds)
    token_type.frequency, token_type.tag, token_type.is_verb = (
        info.frequency,
        info.tag,
        info.is_verb,
    )
    stem = hash_graphemes(graphemes, first, stop - (last_grapheme.category == PERIOD))
    stem_info = look_up_word(lexicon, stem, visible_folds)
    token_type.is_abbreviation = stem_info.is_abbreviation
    token_type.is_title = stem_info.is_title and first_grapheme.category == UPPERCASE
