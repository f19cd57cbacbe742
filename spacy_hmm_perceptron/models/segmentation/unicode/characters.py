"""The properties of each code point, in a table that kernels read.

Text is compared by *key*: a polynomial hash of its normalized, case-folded, decomposed characters.
`key(x + y) = key(x) * scale(y) + key(y)`. A combining mark has scale 1, so canonically equivalent
texts have equal keys, and an invisible character has scale 1 and key 0, so it changes nothing.
Saved weights depend on the keys and on the numbers of the categories.
"""

import hashlib
import re
import unicodedata
import zlib

import numpy as np
from numpy.typing import NDArray

from ....kernels.jit import compile_inline, compile_kernel, i64, u64
from ...text.normalization import normalize_word

# Categories. EDGE stands for the edge of a text, and for a code point that is not loaded yet.
EDGE, LOWERCASE, UPPERCASE, CASELESS, DIGIT = range(5)
PERIOD, TERMINAL, COMMA, HYPHEN, DASH, APOSTROPHE, QUOTE, OPENING, CLOSING = range(5, 14)
PUNCTUATION, SYMBOL, EMOJI, URL, INVISIBLE, SPACE, LINE_BREAK = range(14, 21)
CATEGORY_COUNT = 21

# Grapheme cluster rules (Unicode Standard Annex 29), as bits. A character continues the cluster
# if it `accepts` a bit that the cluster `offers`.
ANY_CLUSTER, PREPEND, JOINER, LINKER, LEADING_JAMO, REGIONAL_INDICATOR = (1 << n for n in range(6))

CHARACTER = np.dtype(
    [
        ("key", np.uint64),
        ("scale", np.uint64),
        ("script", np.uint32),  # A hash of the first word of a letter's name, otherwise 0.
        ("category", np.uint8),
        ("ascii", np.uint8),  # The first folded character if it is ASCII, otherwise 0.
        ("length", np.uint8),  # The number of folded base characters: 2 for a ligature.
        ("direction", np.int8),  # 1 for an initial quote, -1 for a final one.
        ("offers", np.uint8),
        ("accepts", np.uint8),
    ],
    align=True,
)
type CharacterTable = NDArray[np.void]  # CHARACTER, indexed by code point.

_BASE = 0x9E3779B97F4A7C15
_MODULUS = 1 << 64
_CATEGORY_BY_CHARACTER = frozendict(
    {
        **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", LINE_BREAK),
        **dict.fromkeys("'`‘’‚‛ʼ", APOSTROPHE),
        **dict.fromkeys('"„‟', QUOTE),
        **dict.fromkeys(".…", PERIOD),
        **dict.fromkeys(",;:、،؛", COMMA),
        **dict.fromkeys("¿¡", OPENING),
        "-": HYPHEN,
    }
)
_CATEGORY_BY_GENERAL_CATEGORY = frozendict(
    {"Ll": LOWERCASE, "Lu": UPPERCASE, "Lt": UPPERCASE, "Lo": CASELESS, "Lm": CASELESS}
    | {"Nl": CASELESS, "Nd": DIGIT, "Pd": DASH, "Pi": QUOTE, "Pf": QUOTE, "Ps": OPENING}
    | {"Pe": CLOSING, "Pc": PUNCTUATION, "Po": PUNCTUATION, "Cf": INVISIBLE}
)
_TERMINAL_NAME = re.compile(r"FULL STOP|(QUESTION|EXCLAMATION) MARK|DANDA|SIGN (KHAN|SECTION)|SHAD")

# Only the pages that hold loaded code points take memory.
CHARACTERS: CharacterTable = np.zeros(0x110000, CHARACTER)


def _is_extending(character: str) -> bool:
    return unicodedata.grapheme_cluster_break(character) in ("Extend", "SpacingMark", "V", "T")


def _get_category(character: str) -> int:
    if character in _CATEGORY_BY_CHARACTER or character.isspace():
        return _CATEGORY_BY_CHARACTER.get(character, SPACE)
    category = _CATEGORY_BY_GENERAL_CATEGORY.get(unicodedata.category(character), SYMBOL)
    if category == PUNCTUATION and _TERMINAL_NAME.search(unicodedata.name(character)):
        return TERMINAL
    is_flag = unicodedata.grapheme_cluster_break(character) == "Regional_Indicator"
    is_emoji = is_flag or unicodedata.extended_pictographic(character)
    return EMOJI if category == SYMBOL and is_emoji else category


def _get_cluster_bits(character: str, category: int) -> tuple[int, int]:
    """The bits that a character offers, and those that it accepts."""
    cluster_break = unicodedata.grapheme_cluster_break(character)
    conjunct_break = unicodedata.indic_conjunct_break(character)
    regional_indicator = REGIONAL_INDICATOR * (cluster_break == "Regional_Indicator")
    offers = (
        ANY_CLUSTER
        | PREPEND * (cluster_break == "Prepend")
        | JOINER * (cluster_break == "ZWJ")
        | LINKER * (conjunct_break == "Linker")
        | LEADING_JAMO * (cluster_break == "L")
    )
    accepts = (
        PREPEND
        | ANY_CLUSTER * (category == INVISIBLE or _is_extending(character))
        | JOINER * unicodedata.extended_pictographic(character)
        | LINKER * (conjunct_break == "Consonant")
        | LEADING_JAMO * (cluster_break in ("L", "LV", "LVT"))
    )
    return (
        (0, 0) if category >= SPACE else (offers | regional_indicator, accepts | regional_indicator)
    )


def _fold_character(character: str, category: int) -> str:
    """The decomposed characters that stand for `character` in a key."""
    if category >= INVISIBLE:
        return "" if category == INVISIBLE else " "
    if category == TERMINAL and character not in "?!":
        return "."
    if category in (APOSTROPHE, QUOTE):
        return "'" if category == APOSTROPHE else '"'
    # Through upper case, so that dotless i and final sigma fold as they do in capitals.
    parts = unicodedata.normalize("NFD", character.replace("…", "..."))
    return "".join(part if _is_extending(part) else part.upper().lower() for part in parts)


def _build_record(character: str) -> tuple[int, ...]:
    normalized = normalize_word(character) if character.isprintable() else character
    base = unicodedata.normalize("NFD", normalized.strip() or character)[0]
    category = _get_category(base)
    folded = _fold_character(normalized.strip() or character, category)
    key, length = 0, 0
    for part in folded:
        digest = hashlib.blake2b(("0" if part.isdecimal() else part).encode(), digest_size=8)
        is_base = not _is_extending(part)
        key, length = key * _BASE**is_base + int.from_bytes(digest.digest()), length + is_base
    name = unicodedata.name(base, "").partition(" ")[0]
    return (
        key % _MODULUS,
        _BASE**length % _MODULUS,
        zlib.crc32(name.encode()) if category <= CASELESS else 0,
        category,
        ord(folded[0]) if folded and folded[0].isascii() and base.isascii() else 0,
        length,
        {"Pi": 1, "Ps": 1, "Pf": -1}.get(unicodedata.category(character), 0),
        *_get_cluster_bits(character, category),
    )


@compile_inline
def is_letter(category: int) -> bool:
    """Whether `category` is one of the three for letters."""
    return LOWERCASE <= category <= CASELESS


@compile_inline
def decode_code_point(data: NDArray[np.uint8], index: int) -> tuple[int, int]:
    """The code point at byte `index` of valid UTF-8, and the index after it."""
    first = u64(data[u64(index)])
    if first < 0x80:
        return first, index + 1
    length = 2 + i64(first >= 0xE0) + i64(first >= 0xF0)
    code_point = first & u64(0x7F >> length)
    for offset in range(1, length):
        code_point = code_point << u64(6) | u64(data[u64(index + offset)] & 0x3F)
    return code_point, index + length


@compile_kernel
def _find_unloaded(characters: CharacterTable, data: NDArray[np.uint8], index: int) -> int:
    """The first byte index from `index` whose code point is not loaded, or `len(data)`."""
    while index < len(data):
        code_point, after = decode_code_point(data, index)
        if code_point >= 0x80 and characters[code_point].category == EDGE:
            break
        index = after
    return index


def load_characters(data: NDArray[np.uint8]) -> None:
    """Make sure that CHARACTERS has every code point of the valid UTF-8 `data`."""
    index = 0
    while (index := _find_unloaded(CHARACTERS, data, index)) < len(data):
        character = data[index : index + 4].tobytes().decode(errors="ignore")[0]
        CHARACTERS[ord(character)] = _build_record(character)


def encode_text(text: str) -> NDArray[np.uint8]:
    """`text` as UTF-8, with its code points loaded."""
    data = np.frombuffer(bytearray(text, "utf-8"), np.uint8)
    if len(data) > len(text):
        load_characters(data)
    return data


CHARACTERS[:0x80] = [_build_record(chr(code_point)) for code_point in range(0x80)]
