"""Tokens that a reader sees as one: `:-)`, `@name`, `#topic`, `1/2`, `C++`, `lemonde.fr`, `&gt;`.

Each matcher gives the end of the token that starts at `graphemes[first]`, or else `first`.
"""

from ....kernels.hash_table import HashTable
from ....kernels.jit import compile_inline, compile_subroutine, i64
from ..feature_groups import (
    DOMAINS,
    EMOTICONS,
    ENTITIES,
    ESCAPED_HEARTS,
    FRACTIONS,
    HASHTAGS,
    LANGUAGE_NAMES,
    MENTIONS,
)
from ..unicode.characters import DIGIT, LOWERCASE, UPPERCASE, is_letter
from ..unicode.graphemes import Graphemes, hash_graphemes
from ..unicode.urls import find_host_stop, find_path_stop, is_alphanumeric
from ..vocabulary.lookup import ALL_FOLDS, MAX_FREQUENCY, look_up_word

_EYES, _NOSES = tuple(b":;="), tuple(b"-'^")
_MOUTHS = tuple(b")(][/\\|*dpo3")
_UPRIGHT_EYES = tuple(b"^-><;ot*")
_AT, _HASH, _UNDERSCORE, _SLASH, _PLUS, _PERIOD, _COMMA = b"@#_/+.,"
_LESS, _GREATER, _THREE, _OPENING, _COLON, _LETTERS = b"<>3(:a"
_AMPERSAND, _SEMICOLON = b"&;"
_ESCAPED_HEART = tuple(b"&lt;3")
_MAX_FRACTION_DIGITS, _MAX_LANGUAGE_LETTERS, _MAX_ENTITY_LENGTH = 2, 7, 8
_MIN_HOST_LENGTH, _MAX_HOST_LENGTH = 3, 64
_LONG_DOMAINS = tuple(
    int.from_bytes(name.encode())
    for name in ("app", "biz", "blog", "dev", "info", "int", "mil", "name", "wiki", "xyz")
)


@compile_inline
def _get_code(graphemes: Graphemes, index: int, count: int) -> int:
    """The ASCII code at `index`, in lower case. 0 for other characters, and outside the chunk."""
    return i64(graphemes[index].ascii) if 0 <= index < count else i64(0)


@compile_inline
def _is_word_character(graphemes: Graphemes, index: int, count: int) -> bool:
    return 0 <= index < count and is_alphanumeric(graphemes, index)


@compile_inline
def _skip_code(graphemes: Graphemes, index: int, count: int, code: int) -> int:
    while _get_code(graphemes, index, count) == code:
        index += 1
    return index


@compile_inline
def _skip_digits(graphemes: Graphemes, index: int, count: int) -> int:
    while index < count and graphemes[index].category == DIGIT:
        index += 1
    return index


@compile_inline
def _match_emoticon(graphemes: Graphemes, first: int, count: int) -> int:
    """Sideways ones such as `>:-((`, and `<3`, `(:` and upright ones such as `^_^`."""
    code, second = _get_code(graphemes, first, count), _get_code(graphemes, first + 1, count)
    is_free, stop = not _is_word_character(graphemes, first - 1, count), first
    index = first + (code == _GREATER and is_free)
    if _get_code(graphemes, index, count) in _EYES:
        for _ in range(2):
            index += _get_code(graphemes, index + 1, count) in _NOSES
        mouth = _get_code(graphemes, index + 1, count)
        follows_digit = first > 0 and graphemes[first - 1].category == DIGIT
        # After a word, `x=p` and `1:3` are no emoticons, but `you:p` and `ok;)` are.
        is_clear = not follows_digit and mouth != _THREE and (code == _COLON or mouth < _LETTERS)
        if mouth in _MOUTHS and (is_free or is_clear):
            stop = _skip_code(graphemes, index + 1, count, mouth)
    elif is_free and code == _LESS and second == _THREE:
        stop = _skip_code(graphemes, first + 1, count, second)
    elif first == 0 and code == _OPENING and second in _EYES and count == 2:
        stop = count
    if is_free and code in _UPRIGHT_EYES and second == _UNDERSCORE:
        index = _skip_code(graphemes, first + 1, count, second)
        stop = index + 1 if _get_code(graphemes, index, count) in _UPRIGHT_EYES else stop
    return first if _is_word_character(graphemes, stop, count) else stop


@compile_inline
def _match_name(graphemes: Graphemes, first: int, count: int) -> int:
    """The letters, digits and underscores after a mark, with at least one letter."""
    stop, has_letter = first + 1, False
    while _is_word_character(graphemes, stop, count) or (
        _get_code(graphemes, stop, count) == _UNDERSCORE
    ):
        stop, has_letter = stop + 1, has_letter or is_letter(graphemes[stop].category)
    return stop if has_letter else first


@compile_inline
def _match_entity(graphemes: Graphemes, first: int, count: int) -> int:
    """A character reference of HTML, such as `&amp;` or `&#39;`, but not `&T;` of `AT&T;`."""
    start = first + 1 + (_get_code(graphemes, first + 1, count) == _HASH)
    stop = start
    while stop < start + _MAX_ENTITY_LENGTH and _is_word_character(graphemes, stop, count):
        stop += 1
    is_closed = stop > start + 1 and _get_code(graphemes, stop, count) == _SEMICOLON
    return stop + 1 if is_closed and graphemes[start].category != UPPERCASE else first


@compile_inline
def _match_escaped_heart(graphemes: Graphemes, first: int, count: int) -> int:
    """`<3`, as the text of posts is often saved."""
    for offset, code in enumerate(_ESCAPED_HEART):
        if _get_code(graphemes, first + offset, count) != code:
            return first
    stop = _skip_code(graphemes, first + len(_ESCAPED_HEART), count, i64(_THREE))
    return first if _is_word_character(graphemes, stop, count) else stop


@compile_inline
def _match_fraction(graphemes: Graphemes, first: int, count: int) -> int:
    """But no part of a date or of a decimal number."""
    slash = _skip_digits(graphemes, first, count)
    if slash - first > _MAX_FRACTION_DIGITS or _get_code(graphemes, slash, count) != _SLASH:
        return first
    stop = _skip_digits(graphemes, slash + 1, count)
    marks = i64(_SLASH), i64(_PERIOD), i64(_COMMA)
    is_continued = _is_word_character(graphemes, stop, count) or (
        _get_code(graphemes, stop, count) in marks
        and _is_word_character(graphemes, stop + 1, count)
    )
    is_continued |= _get_code(graphemes, first - 1, count) in marks
    return stop if 0 < stop - slash - 1 <= _MAX_FRACTION_DIGITS and not is_continued else first


@compile_inline
def _match_language_name(graphemes: Graphemes, first: int, count: int) -> int:
    """`C++`, `Notepad++`, `C#`."""
    index = first + 1
    while (
        index < min(count, first + _MAX_LANGUAGE_LETTERS) and graphemes[index].category == LOWERCASE
    ):
        index += 1
    if _skip_code(graphemes, index, count, i64(_PLUS)) == index + 2:
        return _skip_digits(graphemes, index + 2, count)
    is_sharp = index == first + 1 and _get_code(graphemes, index, count) == _HASH
    is_sharp &= graphemes[first].category == UPPERCASE
    return index + 1 if is_sharp and not _is_word_character(graphemes, index + 1, count) else first


@compile_subroutine
def _match_domain(graphemes: Graphemes, first: int, count: int, lexicon: HashTable) -> int:
    """A host name that ends in a country code or the like, and any path.

    In `over.it` a space is missing, so two frequent words need a path or a third label.
    """
    stop = find_host_stop(graphemes, first, min(count, first + _MAX_HOST_LENGTH))
    period, label_count, domain, has_long_label = first - 1, 1, i64(0), False
    for index in range(first, stop):
        grapheme = graphemes[index]
        if grapheme.ascii == _PERIOD:
            has_long_label |= index - period > _MIN_HOST_LENGTH
            period, label_count, domain = index, label_count + 1, i64(0)
        elif domain >= 0:
            is_valid = grapheme.category == LOWERCASE and grapheme.ascii > 0 and index < period + 5
            domain = domain << 8 | i64(grapheme.ascii) if is_valid else i64(-1)
    if label_count == 1 or domain <= 0 or not (stop == period + 3 or domain in _LONG_DOMAINS):
        return first
    if _get_code(graphemes, stop, count) == _SLASH:
        return find_path_stop(graphemes, stop, count)
    is_frequent = label_count == 2
    for start, end in ((first, period), (period + 1, stop)):
        info = look_up_word(lexicon, hash_graphemes(graphemes, start, end), i64(ALL_FOLDS))
        is_frequent &= info.frequency == MAX_FREQUENCY
    return stop if has_long_label and not is_frequent else first


@compile_inline
def has_inner_mark(graphemes: Graphemes, first: int, stop: int) -> bool:
    """A quick test that `word` and `word,` fail, and every URL and conventional token passes."""
    for index in range(first, stop - 1):
        if graphemes[index].category > DIGIT:
            return True
    return graphemes[stop - 1].ascii == _HASH


@compile_subroutine
def match_conventional_token(
    graphemes: Graphemes, first: int, count: int, lexicon: HashTable, feature_groups: int
) -> tuple[int, int]:
    """The feature group and the end of the token that starts at `first`. The group is 0 if none."""
    if first + 1 >= count:
        return i64(0), first
    code, category = graphemes[first].ascii, graphemes[first].category
    if code == _AMPERSAND:
        stop = _match_entity(graphemes, first, count)
        if feature_groups & ESCAPED_HEARTS:
            stop = max(stop, _match_escaped_heart(graphemes, first, count))
        return i64(ENTITIES) * (stop > first), stop
    stop = _match_emoticon(graphemes, first, count)
    if stop > first:
        return i64(EMOTICONS), stop
    group = i64(0)
    if _is_word_character(graphemes, first - 1, count):
        return group, first
    if code in (_AT, _HASH):
        group, stop = (
            i64(MENTIONS if code == _AT else HASHTAGS),
            _match_name(graphemes, first, count),
        )
    elif category == DIGIT:
        group, stop = i64(FRACTIONS), _match_fraction(graphemes, first, count)
    elif category in (LOWERCASE, UPPERCASE):
        group, stop = i64(LANGUAGE_NAMES), _match_language_name(graphemes, first, count)
    if stop == first and is_alphanumeric(graphemes, first):
        group, stop = i64(DOMAINS), _match_domain(graphemes, first, count, lexicon)
    return group * (stop > first), stop
