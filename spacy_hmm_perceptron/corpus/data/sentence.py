"""The sentence that every reader of an annotated corpus yields."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

MAX_SENTENCE_WORDS = 100_000
LONG_SENTENCE_MESSAGE = f"sentence longer than {MAX_SENTENCE_WORDS:,} words; are its ends marked?"
# The keys of `Sentence.columns`.
COLUMNS = ("pos", "tag", "morph", "lemma", "dep")
# Further keys have one of these before a heading or an attribute: the cells of a table's other
# columns, and values such as `ADP|DET` of a token that stands for several words.
CELL_PREFIX, JOINED_PREFIX = "cell:", "joined:"

type Fields = Mapping[str, Any]


class MultiwordToken(NamedTuple):
    """A token of the text, such as `du`, that stands for `words[start:end]`."""

    start: int
    end: int
    form: str


@dataclass(slots=True)
class Sentence:
    """Syntactic words and their annotation, column by column.

    spaces_after: the whitespace after each word, or None if the source does not record it.
    columns: any of `COLUMNS`. A missing value is "", and a column with no values may be left out.
    heads: as in CoNLL-U, from 1, with 0 for the root; None where missing. Empty if unparsed.
    origin: the file and line where the sentence starts.
    is_tag_copied: the source has one column of UD tags, which gives both `pos` and `tag`.
    fields: the other fields of its JSON record.
    confidences: the probability of each word's predicted tags. Empty unless it was requested.
    """

    words: Sequence[str]
    spaces_after: Sequence[str] | None = None
    columns: dict[str, Sequence[str]] = field(default_factory=dict)
    heads: Sequence[int | None] = ()
    multiwords: Sequence[MultiwordToken] = ()
    starts_document: bool = False
    starts_paragraph: bool = False
    origin: tuple[Path, int] | None = None
    is_tag_copied: bool = False
    fields: Fields = frozendict()
    confidences: Sequence[float] = ()

    def get_surface_tokens(self) -> tuple[Sequence[str], Sequence[str]]:
        """The tokens as written, and the whitespace after each."""
        spaces_after = self.spaces_after or [" "] * len(self.words)
        if not self.multiwords:
            return self.words, spaces_after
        forms, spaces_after = list(self.words), list(spaces_after)
        for start, end, form in reversed(self.multiwords):
            forms[start:end] = [form]
            del spaces_after[start : end - 1]
        return forms, spaces_after

    @property
    def text(self) -> str:
        """The sentence as written, without the whitespace after it."""
        forms, spaces_after = self.get_surface_tokens()
        return "".join(map(str.__add__, forms, spaces_after[:-1], strict=False)) + forms[-1]

    def align_to_text(self, text: str) -> list[str] | None:
        """`spaces_after` according to `text`, or None if the tokens are not those of `text`."""
        spaces_after = list(self.spaces_after or [" "] * len(self.words))
        tokens = {token.start: token for token in self.multiwords}
        index = offset = 0
        while index < len(self.words):
            _, index, form = tokens.get(index) or (index, index + 1, self.words[index])
            if not text.startswith(form, offset):
                return None
            start = offset = offset + len(form)
            while text[offset : offset + 1].isspace():
                offset += 1
            if index < len(self.words):
                spaces_after[index - 1] = text[start:offset]
        return spaces_after if offset == len(text) else None
