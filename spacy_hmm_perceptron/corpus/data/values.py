"""The syntax of single values, which all formats spell as CoNLL-U does."""

import re
from collections.abc import Callable
from functools import lru_cache

from ...attributes import UD_TAGS

_FEATURE = re.compile(r"[^\s=,]+=[^\s=,]+(,[^\s=,]+)*")
_TAB_OR_LINE_BREAK = re.compile(r"(?<! ) *[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")
_CACHE_SIZE = 1 << 14


@lru_cache(_CACHE_SIZE)
def is_valid_feats(feats: str) -> bool:
    """Whether `feats` is `_`, or `Name=Value|Name=Value` with each name once."""
    features = feats.split("|")
    names = {feature.partition("=")[0] for feature in features}
    return feats == "_" or (len(names) == len(features) and all(map(_FEATURE.fullmatch, features)))


@lru_cache(_CACHE_SIZE)
def sort_feats(feats: str) -> str:
    """Put features in UD's order, which ignores case where spaCy's does not."""
    if feats in ("", "_"):
        return feats
    pairs = (feature.partition("=") for feature in sorted(feats.split("|"), key=str.lower))
    return "|".join(
        f"{name}={','.join(sorted(values.split(','), key=str.lower))}" for name, _, values in pairs
    )


def replace_line_breaks(text: str) -> str:
    """Replace each tab or line break, and the spaces around it, with one space."""
    return text if text.isprintable() else _TAB_OR_LINE_BREAK.sub(" ", text)


def format_value(value: str) -> str:
    """A value that fits in a tab-separated cell, or `_` if it is missing."""
    return replace_line_breaks(value).strip(" ") or "_"


def normalize_pos(pos: str) -> str:
    """A UD tag in capitals. Any other value stays as it is."""
    return pos.upper() if pos.upper() in UD_TAGS else pos


# By attribute: whether a value is invalid, and the message for one that is.
VALUE_CHECKS: frozendict[str, tuple[Callable[[str], bool], str]] = frozendict(
    morph=(
        lambda feats: bool(feats) and not is_valid_feats(feats),
        "malformed FEATS {!r:.60}: expected Name=Value|Name=Value, each once",
    ),
    pos=(lambda pos: bool(pos) and pos not in UD_TAGS, "UPOS {!r:.60} is not a UD tag"),
)
# By the name of a batch's column. spaCy's SPACE is not a UD tag.
FORMATTERS: frozendict[str, Callable[[str], str]] = frozendict(
    orth=format_value,
    lemma=format_value,
    tag=format_value,
    pos=lambda pos: "X" if pos == "SPACE" else pos or "_",
    morph=lambda morph: sort_feats(morph) or "_",
    dep=format_value,
)
