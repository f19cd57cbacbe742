"""One spelling for the variants in which people type a word. Saved models depend on it."""

import re
import unicodedata
from collections.abc import Sequence

_GROUP_SIZE = 64  # Words that are checked at once.
_APOSTROPHES = "\u00b4\u02bc\u2018\u2019\u201a\u201b\u2032\u2039\u203a"
_QUOTES = "\u00ab\u00bb\u201c\u201d\u201e\u201f\u2033"
_HYPHENS = "\u2010\u2011\u2012\u2212"
# Ligatures, presentation forms, full-width and half-width forms, styled letters, special spaces
# and the ellipsis. NFKC would also change symbols, such as superscripts and the trademark sign.
_COMPATIBILITY_RANGES = (
    *((0xA0, 0xA0), (0x132, 0x133), (0x2000, 0x200A), (0x2026, 0x2026), (0x202F, 0x202F)),
    *((0x3000, 0x3000), (0xFB00, 0xFDEF), (0xFE50, 0xFFDC), (0xFFE0, 0xFFE6), (0x1D400, 0x1D7FF)),
)
# The soft hyphen, zero-width spaces, direction marks, variation selectors and the byte-order mark.
_INVISIBLE_RANGES = (
    *((0xAD, 0xAD), (0x34F, 0x34F), (0x61C, 0x61C), (0x200B, 0x200B), (0x200E, 0x200F)),
    *((0x202A, 0x202E), (0x2060, 0x2064), (0x2066, 0x206F), (0xFE00, 0xFE0F), (0xFEFF, 0xFEFF)),
)
# Joiners carry meaning in emoji, and in the Arabic and Indic scripts, which lie above U+0600.
_REDUNDANT_JOINERS = re.compile("(?<![\u0600-\U0010ffff])[\u200c\u200d]+")
_WHITESPACE = re.compile(r"\s+")
_SPACED_ELISION = re.compile(r"(?<=\w)(?: '$| ?' (?=\w))")

_REPLACEMENTS = {
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for first, last in _COMPATIBILITY_RANGES
        for code in range(first, last + 1)
    },
    **{code: "" for first, last in _INVISIBLE_RANGES for code in range(first, last + 1)},
    **dict.fromkeys(map(ord, _APOSTROPHES), "'"),
    **dict.fromkeys(map(ord, _QUOTES), '"'),
    **dict.fromkeys(map(ord, _HYPHENS), "-"),
}
_VARIANT_CHARACTER = re.compile(
    f"[\u200c\u200d{_APOSTROPHES}{_QUOTES}{_HYPHENS}"
    + "".join(f"{first:c}-{last:c}" for first, last in _COMPATIBILITY_RANGES + _INVISIBLE_RANGES)
    + "]"
)


def normalize_word(word: str) -> str:
    """NFC, with plain quotes, hyphens, letters and spaces, and no invisible characters.

    Letter case is kept. A word that has no visible character keeps those that it has.
    """
    if _is_normalized(word):
        return word
    word = unicodedata.normalize("NFC", word)
    plain = _REDUNDANT_JOINERS.sub("", word.translate(_REPLACEMENTS))
    if not plain.strip():
        return word
    return unicodedata.normalize("NFC", _SPACED_ELISION.sub("'", _WHITESPACE.sub(" ", plain)))


def normalize_words(words: Sequence[str]) -> Sequence[str]:
    """`normalize_word` for many words, most of which need no change."""
    if len(words) <= _GROUP_SIZE and _is_normalized("|".join(words)):
        return words
    groups = (words[start : start + _GROUP_SIZE] for start in range(0, len(words), _GROUP_SIZE))
    return [*(x if _is_normalized("|".join(x)) else map(normalize_word, x)) for x in groups]


def _is_normalized(text: str) -> bool:
    if not text.isprintable() or "  " in text or " '" in text or "' " in text:
        return False
    return text.isascii() or (
        unicodedata.is_normalized("NFC", text) and not _VARIANT_CHARACTER.search(text)
    )
