"""Keeping whole what a user's `token_match` function accepts."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..unicode.characters import DIGIT
from ..unicode.spans import MAX_CHUNK_BYTES, NO_SEPARATOR
from .records import Tokens, TokenTypes

type TokenMatch = Callable[[str], object]

_MAX_STRIPPED_TOKENS = 4  # At each end of a chunk.


def find_token_matches(
    token_match: TokenMatch, data: NDArray[np.uint8], tokens: Tokens, types: TokenTypes
) -> Iterator[tuple[int, int, str]]:
    """The first token, last token and text of each match.

    As in spaCy, the candidates are each stretch between whitespace, and then what is left of it as
    punctuation is stripped from its ends.
    """
    text, starts, stops = data.data, tokens["start"].tolist(), tokens["stop"].tolist()
    token_types = types[tokens["type_id"]]
    categories = np.minimum(token_types["first_category"], token_types["last_category"])
    is_mark = (categories > DIGIT).tolist()
    firsts = np.flatnonzero(tokens["separator"] != NO_SEPARATOR).tolist()
    for first, stop in zip(firsts, [*firsts[1:], len(tokens)], strict=False):
        for start, last in _list_candidates(is_mark, first, stop - 1):
            if stops[last] - starts[start] <= MAX_CHUNK_BYTES:
                form = str(text[starts[start] : stops[last]], "utf-8")
                if token_match(form):
                    yield start, last, form
                    break


def _list_candidates(is_mark: list[bool], first: int, last: int) -> list[tuple[int, int]]:
    """Ranges of tokens, the longest first."""
    if first == last:
        return [(first, last)]
    starts, lasts = [first], [last]
    for bounds, step in ((starts, 1), (lasts, -1)):
        while len(bounds) <= min(_MAX_STRIPPED_TOKENS, last - first) and is_mark[bounds[-1]]:
            bounds.append(bounds[-1] + step)
    ranges = [(start, end) for start in starts for end in lasts if start <= end]
    return sorted(ranges, key=lambda bounds: bounds[0] - bounds[1])
