"""How a Doc holds multiword tokens, and `token._.words`.

Both kinds are stored in `doc.user_data` as token extensions, by character offset, so that they
follow their tokens when Docs are cut, joined or serialized:

- A token such as `du` stays one token, and has an *expansion* into its syntactic words.
- Words that concatenate to their token, such as `do` and `n't`, are tokens themselves. The first
  has the *length* of the range.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc, Token

_EXPANSION = "multiword_expansion"
_RANGE_LENGTH = "multiword_length"


class Word(NamedTuple):
    """A syntactic word. The fields are strings, named as on a spaCy Token; "" is no value."""

    text: str
    pos_: str = ""
    tag_: str = ""
    morph: str = ""
    lemma_: str = ""


class Expansion(NamedTuple):
    """The words of the token at character `offset`, which is annotated as `words[main_index]`."""

    offset: int
    main_index: int
    words: Sequence[Sequence[str]]  # Each has the fields of a Word.


def get_extension_key(name: str, offset: int) -> Any:
    """The key in `doc.user_data` of the extension `name`, for the token at character `offset`."""
    return "._.", name, offset, None


def set_expansion(doc: Doc, expansion: Expansion) -> None:
    """Store an expansion in `doc`, as plain tuples that msgpack can write."""
    offset, main_index, words = expansion
    doc.user_data[get_extension_key(_EXPANSION, offset)] = main_index, tuple(map(tuple, words))


def get_expansions(doc: Doc, offsets: Iterable[int] | None = None) -> list[Expansion]:
    """The expansions of `doc`, or of its tokens at `offsets`, in order of offset."""
    if offsets is None:
        values = _iter_values(doc, _EXPANSION)
    else:
        values = ((key, doc.user_data.get(get_extension_key(_EXPANSION, key))) for key in offsets)
    return sorted(Expansion(offset, *value) for offset, value in values if value)


def set_range_length(doc: Doc, offset: int, token_count: int) -> None:
    """Record that `token_count` tokens, from character `offset`, are one multiword token."""
    doc.user_data[get_extension_key(_RANGE_LENGTH, offset)] = token_count


def get_range_lengths(doc: Doc) -> dict[int, int]:
    """The number of tokens in each range of `doc`, by character offset."""
    return dict(_iter_values(doc, _RANGE_LENGTH))


def _iter_values(doc: Doc, name: str) -> Iterator[tuple[int, Any]]:
    for key, value in doc.user_data.items():
        if type(key) is tuple and len(key) == 4 and key[1] == name:
            yield key[2], value


def get_words(token: Token) -> tuple[Word, ...]:
    """The syntactic words of a token: itself, unless it has an expansion."""
    expansion = token.doc.user_data.get(get_extension_key(_EXPANSION, token.idx))
    if expansion is None:
        return (Word(token.text, token.pos_, token.tag_, str(token.morph), token.lemma_),)
    words = (Word(*fields) for fields in expansion[1])
    return tuple(word._replace(morph="") if word.morph == "_" else word for word in words)


def register_words_extension() -> None:
    """Make `token._.words` available."""
    if not Token.has_extension("words"):
        Token.set_extension("words", getter=get_words)
