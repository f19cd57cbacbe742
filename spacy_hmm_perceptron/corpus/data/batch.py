"""The batch: whole sentences as arrays with a row for each syntactic word."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .sentence import COLUMNS, Fields, MultiwordToken, Sentence
from .string_ids import (
    Indices,
    Mask,
    Slices,
    StringIds,
    get_string_id,
    get_strings,
    map_strings,
    map_to_integers,
)
from .values import FORMATTERS, VALUE_CHECKS, sort_feats
lazy from ...kernels.arrays import factorize_values

# A dataclass would resolve lazy imports, and `--help` must not import Numba.
if TYPE_CHECKING:
    from ...kernels.string_table import StringTable
    from ..formats.conllu.parser import ConlluTable

MISSING_HEAD = -1


class Multiwords(NamedTuple):
    """Multiword tokens: token i has the form `orth[i]` and the words `starts[i]:stops[i]`."""

    starts: Indices = np.empty(0, np.int64)
    stops: Indices = np.empty(0, np.int64)
    orth: StringIds = np.empty(0, np.uint64)


class Document(NamedTuple):
    """The start of a document. `fields` are those of a record, other than its text."""

    id: str = ""
    fields: Fields = frozendict()


class Markup(NamedTuple):
    """The input's structure tags, a line each: those before each word, and after the last."""

    leading: Slices
    trailing: bytes
    has_sentence_tags: bool
    has_glue_tags: bool


@dataclass
class Batch:
    """Whole sentences, in which every string is an id in `strings`.

    columns: what the components annotate. "orth", "sent_start" (1 at a sentence's first word) and
        any of `COLUMNS` are uint64, and "confidence" is float. "head" is the index of the head
        word, which for a root is its own, or `MISSING_HEAD`.
    spaces_after: the whitespace after each word, or None if the source does not record it.
    is_tag_copied: as in a Sentence.
    offsets: shape (2, words), where each word starts and stops in the source, in characters.
    lines: the line of `path` on which each sentence, or its paragraph, starts.
    sentence_paths: the file of each sentence, if the batch joins several.
    paragraphs: the indices of the sentences that start a paragraph.
    documents: the documents that start in the batch, by the index of their first sentence.
    records: for each sentence, the other fields of its JSON record or table row, if any has some.
    conllu: the lines that the words were read from, if they are to be copied to the output.
    """

    strings: StringTable
    columns: dict[str, np.ndarray]
    spaces_after: StringIds | None = None
    multiwords: Multiwords = field(default_factory=Multiwords)
    is_raw_text: bool = False
    is_tag_copied: bool = False
    offsets: Indices | None = None
    path: Path | None = None
    lines: Indices | None = None
    sentence_paths: Sequence[Path] = ()
    paragraphs: Sequence[int] = ()
    documents: dict[int, Document] = field(default_factory=dict)
    markup: Markup | None = None
    records: Sequence[Fields] = ()
    conllu: ConlluTable | None = None
    # The index of each sentence's first word, and last the number of words.
    sentence_offsets: Indices = field(init=False)

    def __post_init__(self) -> None:
        self.set_sentence_starts(self.columns["sent_start"] != 0)

    def __len__(self) -> int:
        return len(self.columns["orth"])

    @property
    def sentence_count(self) -> int:
        """The number of sentences."""
        return len(self.sentence_offsets) - 1

    def set_sentence_starts(self, is_start: Mask) -> None:
        """Divide the words into sentences."""
        self.columns["sent_start"] = is_start.astype(np.uint64)
        self.sentence_offsets = np.append(np.flatnonzero(is_start), len(is_start))

    def repeat_for_words(self, sentence_values: np.ndarray) -> np.ndarray:
        """Give each word the value of its sentence."""
        return np.repeat(sentence_values, np.diff(self.sentence_offsets))

    def compute_word_ids(self) -> Indices:
        """The number of each word in its sentence, from 1."""
        return np.arange(1, len(self) + 1) - self.repeat_for_words(self.sentence_offsets[:-1])

    def compute_head_ids(self) -> Indices:
        """The heads as in CoNLL-U. One outside its word's sentence is `MISSING_HEAD`."""
        heads = self.columns["head"]
        starts, stops = map(
            self.repeat_for_words, (self.sentence_offsets[:-1], self.sentence_offsets[1:])
        )
        head_ids = np.where(heads == np.arange(len(self)), 0, heads - starts + 1)
        return np.where((starts <= heads) & (heads < stops), head_ids, MISSING_HEAD)

    def find_invalid_values(self) -> dict[int, str]:
        """A message for each word with an invalid pos or morph, by its index."""
        return {
            index: message.format(self.strings[int(ids[index])])
            for name, (is_invalid, message) in VALUE_CHECKS.items()
            if (ids := self.columns.get(name)) is not None
            for index in np.flatnonzero(map_to_integers(self.strings, ids, is_invalid)).tolist()
        }

    def select_string(self, mask: Mask, string: str) -> StringIds:
        """The id of `string` where `mask` is true, and elsewhere that of the empty string."""
        return mask * get_string_id(self.strings, string)

    def get_spaces_after(self) -> StringIds:
        """`spaces_after`, with one space after each word if they are unknown."""
        if self.spaces_after is None:
            return np.full(len(self), get_string_id(self.strings, " "))
        return self.spaces_after

    def get_surface_tokens(self) -> tuple[StringIds, StringIds]:
        """The forms and spaces that, word by word, concatenate to the text of each sentence."""
        forms, spaces = self.columns["orth"].copy(), self.get_spaces_after().copy()
        spaces[self.sentence_offsets[1:] - 1] = 0
        inner_words = expand_ranges(self.multiwords.starts, self.multiwords.stops - 1)
        forms[inner_words + 1] = spaces[inner_words] = 0
        forms[self.multiwords.starts] = self.multiwords.orth
        return forms, spaces

    def format_column(self, name: str, escape: Callable[[str], str] | None = None) -> StringIds:
        """The values of a column as CoNLL-U spells them, with `_` for a missing one.

        name: "word", "head", "confidence" or one of `COLUMNS`.
        escape: applied to each distinct value. See `map_strings`.
        """
        key = "orth" if name == "word" else name
        if key not in self.columns:
            ids = np.full(len(self), get_string_id(self.strings, "_"))
        elif key == "head":
            ids = self._format_integers(
                self.compute_head_ids() + 1, lambda n: str(n - 1) if n else "_"
            )
        elif key == "confidence":
            thousandths = np.rint(self.columns[key].clip(0, 1) * 1000).astype(np.int64)
            ids = self._format_integers(thousandths, lambda number: f"{number / 1000:.3f}")
        else:
            ids = map_strings(self.strings, self.columns[key], FORMATTERS[key])
        return map_strings(self.strings, ids, escape) if escape else ids

    def _format_integers(self, numbers: Indices, format_number: Callable[[int], str]) -> StringIds:
        ids = np.bincount(numbers).astype(np.uint64)
        present = np.flatnonzero(ids)
        ids[present] = self.strings.add_all(list(map(format_number, present.tolist())))
        return ids[numbers]

    def to_sentences(self, *, sort_features: bool = False) -> list[Sentence]:
        """The batch as objects. A sentence has only the columns in which it has a value.

        sort_features: put features in UD's order.
        """
        bounds = list(pairwise(self.sentence_offsets.tolist()))
        words = get_strings(self.strings, self.columns["orth"])
        sentences = [
            Sentence(words[start:stop], is_tag_copied=self.is_tag_copied) for start, stop in bounds
        ]

        def split(values: list[Any]) -> zip[tuple[Sentence, list[Any]]]:
            return zip(sentences, (values[start:stop] for start, stop in bounds), strict=True)

        for name in [name for name in self.columns if name in COLUMNS or ":" in name]:
            ids = self.columns[name]
            if sort_features and name == "morph":
                ids = map_strings(self.strings, ids, sort_feats)
            for sentence, values in split(get_strings(self.strings, ids)) if ids.any() else ():
                if any(values):
                    sentence.columns[name] = values
        if self.spaces_after is not None:
            for sentence, values in split(get_strings(self.strings, self.spaces_after)):
                sentence.spaces_after = values
        if "confidence" in self.columns:
            for sentence, values in split(self.columns["confidence"].tolist()):
                sentence.confidences = values
        if "head" in self.columns:
            head_ids = self.compute_head_ids()
            for sentence, values in split(np.where(head_ids < 0, None, head_ids).tolist()):  # type: ignore[call-overload]
                sentence.heads = values if values.count(None) < len(values) else ()
        self._add_structure(sentences)
        return sentences

    def _add_structure(self, sentences: list[Sentence]) -> None:
        starts, stops, orth = self.multiwords
        indices = self.sentence_offsets.searchsorted(starts, "right") - 1
        ranges = (np.stack([starts, stops]) - self.sentence_offsets[indices]).tolist()
        tokens = map(MultiwordToken, *ranges, get_strings(self.strings, orth), strict=True)
        for index, token in zip(indices.tolist(), tokens, strict=True):
            multiwords = sentences[index].multiwords = sentences[index].multiwords or []
            multiwords.append(token)  # type: ignore[attr-defined]
        for index in self.paragraphs:
            sentences[index].starts_paragraph = True
        for index in self.documents:
            sentences[index].starts_document = True
        if self.path and self.lines is not None:
            for sentence, line in zip(sentences, self.lines.tolist(), strict=True):
                sentence.origin = self.path, line


def make_batch(strings: StringTable, sentences: Sequence[Sentence]) -> Batch:
    """The inverse of `Batch.to_sentences`, for sentences that each have a word."""
    offsets = np.cumsum([0, *(len(sentence.words) for sentence in sentences)])
    numbered = list(zip(offsets[:-1].tolist(), sentences, strict=True))
    columns = {"orth": intern_values(strings, [*sentence.words for sentence in sentences])}
    columns["sent_start"] = np.zeros(offsets[-1], np.uint64)
    columns["sent_start"][offsets[:-1]] = 1
    batch = Batch(strings, columns, is_tag_copied=any(item.is_tag_copied for item in sentences))
    for name in dict.fromkeys([*sentence.columns for sentence in sentences]):
        values = [
            *(sentence.columns.get(name) or [""] * len(sentence.words)) for sentence in sentences
        ]
        columns[name] = intern_values(strings, values)
    if any(sentence.heads for sentence in sentences):
        heads = [
            MISSING_HEAD if head is None else offset + (head - 1 if head else index)
            for offset, sentence in numbered
            for index, head in enumerate(sentence.heads or [None] * len(sentence.words))
        ]
        batch.columns["head"] = np.array(heads, np.int64)
    if any(sentence.spaces_after for sentence in sentences):
        spaces = [*(sentence.spaces_after or [" "] * len(sentence.words)) for sentence in sentences]
        batch.spaces_after = intern_values(strings, spaces)
    tokens = [(offset, token) for offset, sentence in numbered for token in sentence.multiwords]
    batch.multiwords = Multiwords(
        np.array([offset + token.start for offset, token in tokens], np.int64),
        np.array([offset + token.end for offset, token in tokens], np.int64),
        strings.add_all([token.form for _, token in tokens]),
    )
    batch.paragraphs = [
        index for index, sentence in enumerate(sentences) if sentence.starts_paragraph
    ]
    batch.documents = {
        i: Document() for i, sentence in enumerate(sentences) if sentence.starts_document
    }
    if any(sentence.fields for sentence in sentences):
        batch.records = [sentence.fields for sentence in sentences]
    if all(sentence.origin for sentence in sentences):
        batch.lines = np.array(
            [sentence.origin[1] for sentence in sentences if sentence.origin], np.int64
        )
    return batch


def intern_values(strings: StringTable, values: list[str]) -> StringIds:
    """`StringTable.add_all`, for values that mostly repeat."""
    distinct, indices = factorize_values(values)
    return strings.add_all(distinct)[indices]


def expand_ranges(starts: Indices, stops: Indices) -> Indices:
    """The concatenation of `range(starts[i], stops[i])` for each i."""
    lengths = stops - starts
    return np.arange(lengths.sum()) + np.repeat(stops - lengths.cumsum(), lengths)
