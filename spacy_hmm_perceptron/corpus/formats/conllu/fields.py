"""The fields of CoNLL-U, and the spacing that MISC records."""

import re

FIELDS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
# By the name of a batch's column.
FIELD_BY_COLUMN = frozendict(
    lemma="LEMMA", pos="UPOS", tag="XPOS", morph="FEATS", head="HEAD", dep="DEPREL"
)
PLUS_HEADER = re.compile(rb"^#[ \t]*global\.columns[ \t]*=(.*)", re.MULTILINE)
_ESCAPES = frozendict({" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"})
_UNESCAPES = frozendict({escape: character for character, escape in _ESCAPES.items()})
_ESCAPE = re.compile(r"\\u[0-9A-Fa-f]{4}|\\[strn]")


def format_plus_header(fields: tuple[str, ...]) -> bytes:
    """The comment that names the columns of CoNLL-U Plus, without its line feed."""
    return f"# global.columns = {' '.join(fields)}".encode()


def parse_space_after(misc: str) -> str:
    """The whitespace that MISC puts after a token."""
    if "Space" not in misc:
        return " "
    items = dict(item.partition("=")[::2] for item in misc.strip().split("|"))
    if items.get("SpaceAfter") == "No":
        return ""
    whitespace = _ESCAPE.sub(
        lambda match: _UNESCAPES.get(match[0]) or chr(int(match[0][2:], 16)),
        items.get("SpacesAfter", ""),
    )
    return whitespace if whitespace.isspace() else " "


def format_space_after(whitespace: str) -> str:
    """The MISC of a token with this whitespace after it."""
    if whitespace in ("", " "):
        return "_" if whitespace else "SpaceAfter=No"
    escapes = (_ESCAPES.get(space) or f"\\u{ord(space):04X}" for space in whitespace)
    return "SpacesAfter=" + "".join(escapes)
