"""URLs and e-mail addresses, which stay whole whatever the training data holds."""

from ....kernels.jit import compile_inline, compile_subroutine, i64
from .characters import CASELESS, DIGIT, SPACE
from .graphemes import Graphemes


def _pack_ascii(text: str) -> int:
    return int.from_bytes(text.encode())


_WWW = _pack_ascii("www")
# Without a scheme or `www`, only these mark a domain name: others, such as `it`, are words too.
_DOMAINS = tuple(map(_pack_ascii, ("com", "org", "net", "edu", "gov")))
_LOCAL_PART_MARKS = tuple(b"._-+%")
_HOST_MARKS = tuple(b".-")
_SCHEME_MARKS = tuple(b"+")
_DELIMITERS = tuple(b'<>"')
_TRAILING_MARKS = tuple(b".,;:!?'*([")
_OPENING_BRACKETS, _CLOSING_BRACKETS = tuple(b"(["), tuple(b")]")
_PERIOD, _COLON, _SLASH, _AT = b".:/@"
_MAX_PREFIX_LENGTH = 64  # Of a scheme, a local part or a host name before its marker.


@compile_inline
def is_alphanumeric(graphemes: Graphemes, index: int) -> bool:
    """Caseless letters do not count: Chinese text has no space before or after a URL."""
    return graphemes[index].category <= DIGIT and graphemes[index].category != CASELESS


@compile_inline
def _find_start(graphemes: Graphemes, marker: int, limit: int, marks: tuple[int, ...]) -> int:
    """The first letter or digit in the run of them and `marks` that ends at `marker`."""
    start = marker
    for index in range(marker - 1, max(limit, marker - _MAX_PREFIX_LENGTH) - 1, -1):
        if is_alphanumeric(graphemes, index):
            start = index
        elif graphemes[index].ascii not in marks or index + 1 < start < marker:
            break
    return start


@compile_inline
def find_host_stop(graphemes: Graphemes, start: int, count: int) -> int:
    """The end of the host name at `start`."""
    stop = start
    for index in range(start, count):
        if is_alphanumeric(graphemes, index):
            stop = index + 1
        elif graphemes[index].ascii not in _HOST_MARKS or index > stop:
            break
    return stop


@compile_subroutine
def _has_period(graphemes: Graphemes, start: int, stop: int) -> bool:
    has_period = False
    for index in range(start, stop):
        has_period |= graphemes[index].ascii == _PERIOD
    return has_period


@compile_subroutine
def find_path_stop(graphemes: Graphemes, start: int, count: int) -> int:
    """The end of a URL, without the punctuation of the sentence around it."""
    stop, depth = start, 0
    for index in range(start, count):
        code, category = graphemes[index].ascii, graphemes[index].category
        depth += i64(code in _OPENING_BRACKETS) - i64(code in _CLOSING_BRACKETS)
        is_path_letter = category == CASELESS and stop == index and _follows_path(graphemes, index)
        is_allowed = code > 0 or is_alphanumeric(graphemes, index) or is_path_letter
        if depth < 0 or category == SPACE or code in _DELIMITERS or not is_allowed:
            break
        if code not in _TRAILING_MARKS:
            stop = index + 1
    return stop


@compile_inline
def _follows_path(graphemes: Graphemes, index: int) -> bool:
    """Whether a caseless letter follows punctuation or such a letter, as in `/wiki/北京`."""
    return not is_alphanumeric(graphemes, index - 1)


@compile_inline
def _read_label(graphemes: Graphemes, start: int, count: int) -> int:
    """The three ASCII characters at `start`, packed, if no letter or digit follows them."""
    if start + 3 > count or (start + 3 < count and is_alphanumeric(graphemes, start + 3)):
        return 0
    label = 0
    for index in range(start, start + 3):
        label = label << 8 | i64(graphemes[index].ascii)
    return label


@compile_subroutine
def find_url(graphemes: Graphemes, first: int, count: int) -> tuple[int, int]:
    """The start and stop of the first URL or address in `graphemes[first:count]`, or `count`."""
    for marker in range(first + 1, count - 2):
        code = graphemes[marker].ascii
        start = stop = marker
        if code == _COLON and graphemes[marker + 1].ascii == graphemes[marker + 2].ascii == _SLASH:
            start = _find_start(graphemes, marker, first, _SCHEME_MARKS)
            stop = find_path_stop(graphemes, marker, count) if start < marker else marker
        elif code == _AT:
            start = _find_start(graphemes, marker, first, _LOCAL_PART_MARKS)
            stop = find_host_stop(graphemes, marker + 1, count) if start < marker else marker
            stop = stop if _has_period(graphemes, marker, stop) else marker
        elif code == _PERIOD and is_alphanumeric(graphemes, marker + 1):
            is_www = marker - 3 >= first and _read_label(graphemes, marker - 3, count) == _WWW
            if is_www or _read_label(graphemes, marker + 1, count) in _DOMAINS:
                start = marker - 3 if is_www else _find_start(graphemes, marker, first, _HOST_MARKS)
                stop = find_host_stop(graphemes, marker + 1, count) if start < marker else marker
                if stop < count and graphemes[stop].ascii == _SLASH:
                    stop = find_path_stop(graphemes, stop, count)
                elif stop < count and graphemes[stop].ascii == _AT:
                    stop = marker  # The local part of an address.
        if start < marker and stop > marker + 1:
            return start, stop
    return count, count
