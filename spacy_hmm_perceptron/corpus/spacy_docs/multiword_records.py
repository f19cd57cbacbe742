"""How a Doc holds multiword tokens, and `token._.words`.

A record is stored in `doc.user_data` as a token extension, by character offset, so that it follows
its tokens when Docs are cut, joined or serialized. There are two kinds:

- A token such as `du` stays one token, and has an *expansion* into its syntactic words.
- Words that concatenate to their token, such as `do` and `n't`, are a *range* of tokens.
"""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

_EXTENSION = "multiword"


class Word(NamedTuple):
    """A syntactic word. The fields are strings, named as on a spaCy Token; "" is no value."""

    text: str
    pos_: str = ""
    tag_: str = ""
    morph: str = ""
    lemma_: str = ""


class MultiwordRecord(NamedTuple):
    """Valid for as long as `token_count` tokens span exactly `character_count` characters.

    words: the fields of a Word for each word of an expansion. Empty for a range.
    main_index: the word whose values are the token's. Only its text is read from `words`.
    """

    character_count: int
    token_count: int
    main_index: int = 0
    words: Sequence[Sequence[str]] = ()


class Multiword(NamedTuple):
    """A valid record of `doc`, which starts at character `offset`."""

    doc: Doc
    token_index: int
    offset: int
    record: MultiwordRecord


def get_extension_key(name: str, offset: int) -> Any:
    """The key in `doc.user_data` of the extension `name`, for the token at character `offset`."""
    return "._.", name, offset, None


def set_multiword(doc: Doc, offset: int, record: MultiwordRecord) -> None:
    """Store a record as plain tuples, which msgpack can write."""
    words = tuple(map(tuple, record.words))
    doc.user_data[get_extension_key(_EXTENSION, offset)] = *record[:-1], words


def find_multiwords(
    text: Doc | Span, first_index: int = 0, *, with_ranges: bool = True
) -> list[Multiword]:
    """The valid records that start in `text`, whose first token gets `first_index`, in order.

    The time for a Span does not depend on the length of its Doc.
    """
    doc, found = text.doc, []
    keys: Iterable[Any] = doc.user_data
    if isinstance(text, Span):
        keys = [get_extension_key(_EXTENSION, token.idx) for token in text] if keys else ()
        first_index -= text.start
    for key in keys:
        is_record = type(key) is tuple and len(key) == 4 and key[1] == _EXTENSION
        if is_record and (fields := doc.user_data.get(key)) and (with_ranges or fields[-1]):
            offset, record = key[2], MultiwordRecord._make(fields)
            span = doc.char_span(offset, offset + record.character_count)
            if span is not None and len(span) == record.token_count:
                found.append(Multiword(doc, first_index + span.start, offset, record))
    found.sort(key=itemgetter(1))
    return found


def get_words(token: Token) -> tuple[Word, ...]:
    """The syntactic words of a token: itself, unless it has an expansion."""
    own = Word(token.text, token.pos_, token.tag_, str(token.morph), token.lemma_)
    if get_extension_key(_EXTENSION, token.idx) in token.doc.user_data:
        for *_, record in find_multiwords(token.doc[token.i : token.i + 1], with_ranges=False):
            words = [Word(*fields) for fields in record.words]
            words[record.main_index] = own._replace(text=words[record.main_index].text)
            return tuple(word._replace(morph="") if word.morph == "_" else word for word in words)
    return (own,)


def register_words_extension() -> None:
    """Make `token._.words` available."""
    if not Token.has_extension("words"):
        Token.set_extension("words", getter=get_words)
