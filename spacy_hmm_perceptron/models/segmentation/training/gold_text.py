"""The training data as one text with gold tokens, and the conventions that it shows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..multiword.rules import MultiwordExample
from ..tokens.records import TOKEN, Tokens
from ..tokens.units import REPEATED_CATEGORIES
from ..unicode.characters import (
    ANY_CLUSTER,
    CASELESS,
    CATEGORY_COUNT,
    CHARACTERS,
    DIGIT,
    LOWERCASE,
    SPACE,
    encode_text,
)
from ..unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR

SEPARATOR_TEXTS = ("", " ", "\n\n")  # By separator kind, which is also their length.
MULTIWORD_TAG = "multiword token"
_BLOCK_LENGTH = 2000
_MIN_TYPO_COUNT = 3
# A script is unspaced if more than this fraction of its adjacent letters are in different tokens.
_MIN_UNSPACED_FRACTION = 0.05
# Spaces between two categories are joinable if this many, and this fraction, are inside tokens.
_MIN_JOINED_COUNT, _MIN_JOINED_FRACTION = 2, 0.01


@dataclass
class GoldTokens:
    """The tokens of a corpus, by column. A multiword token is one token."""

    forms: list[str] = field(default_factory=list)  # With no whitespace at either end.
    separators: list[int] = field(default_factory=list)  # The kind of separator before each.
    sentence_starts: list[bool] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)  # Parts of speech, or "".
    # By token index: the example, and the tag of each of its words.
    multiwords: dict[int, tuple[MultiwordExample, list[str]]] = field(default_factory=dict)
    typos: set[int] = field(default_factory=set)  # The tokens that have a misspelled word.

    def append(self, form: str, separator: int, starts_sentence: bool, tag: str) -> None:
        """Add a token. One that starts a paragraph starts a sentence."""
        self.forms.append(form)
        self.separators.append(separator)
        self.sentence_starts.append(starts_sentence or separator == PARAGRAPH_SEPARATOR)
        self.tags.append(tag)

    def merge_last(self, count: int, *, is_range: bool) -> None:
        """Replace the last `count` tokens with one multiword token."""
        first = len(self.forms) - count
        words: list[str] = []
        tags: list[str] = []
        for index in range(first, len(self.forms)):
            example, word_tags = self.multiwords.pop(index, (None, [self.tags[index]]))
            words += example.words if example else [self.forms[index]]
            tags += word_tags
            if index in self.typos:
                self.typos.remove(index)
                self.typos.add(first)
        form = "".join(self.forms[first:])
        self.multiwords[first] = MultiwordExample(form, tuple(words), 0, is_range), tags
        self.forms[first:], self.tags[first:] = [form], [MULTIWORD_TAG]
        del self.separators[first + 1 :], self.sentence_starts[first + 1 :]

    def merge_tokens(self, indices: set[int]) -> GoldTokens:
        """A copy in which the token at each of `indices` is joined to the one before it."""
        merged = GoldTokens()
        for index in range(len(self.forms)):
            merged._copy_token(self, index)
            if index in indices:
                merged.merge_last(2, is_range=False)
        return merged

    def remove_typo_splits(self) -> None:
        """Keep whole a misspelled multiword token that is rare, or is also a word, as `its` is.

        Where a corpus has ranges for words such as `cannot`, one without a range lacks a space.
        """
        examples = {index: x for index, (x, _) in self.multiwords.items() if x.form.isalpha()}
        if any(x.is_range and "".join(x.words) == x.form for x in examples.values()):
            self.typos |= {index for index, example in examples.items() if not example.is_range}
        if not (indices := self.typos & examples.keys()):
            return
        irregular = self.typos | self.multiwords.keys()
        words = {form.lower() for index, form in enumerate(self.forms) if index not in irregular}
        counts = Counter(self.forms[index].lower() for index in indices)
        for index in indices:
            if (form := self.forms[index].lower()) in words or counts[form] < _MIN_TYPO_COUNT:
                del self.multiwords[index]

    def sample_blocks(self, max_count: int) -> GoldTokens:
        """At most about `max_count` tokens, as evenly spaced paragraphs of consecutive ones."""
        if len(self.forms) <= max_count:
            return self
        sample = GoldTokens()
        starts = np.flatnonzero(self.sentence_starts)
        offsets = np.linspace(0, len(self.forms), max_count // _BLOCK_LENGTH, endpoint=False)
        for start in np.unique(starts[starts.searchsorted(offsets, "right") - 1]).tolist():
            first = len(sample.forms)
            for index in range(start, min(start + _BLOCK_LENGTH, len(self.forms))):
                sample._copy_token(self, index)
            sample.separators[first] = PARAGRAPH_SEPARATOR
        return sample

    def _copy_token(self, source: GoldTokens, index: int) -> None:
        if index in source.multiwords:
            self.multiwords[len(self.forms)] = source.multiwords[index]
        if index in source.typos:
            self.typos.add(len(self.forms))
        starts_sentence = source.sentence_starts[index]
        self.append(
            source.forms[index], source.separators[index], starts_sentence, source.tags[index]
        )

    def compute_byte_offsets(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Where each token starts and stops in the text of all tokens."""
        byte_counts = np.fromiter(map(len, map(str.encode, self.forms)), np.int64, len(self.forms))
        stops = np.cumsum(byte_counts + np.array(self.separators, np.int64))
        return stops - byte_counts, stops


class TrainingText(NamedTuple):
    """`GoldTokens` as kernels read them."""

    data: NDArray[np.uint8]
    tokens: Tokens  # Each has a type of its own. A last record marks the end.
    # The rest have an item for each character that starts a grapheme.
    categories: NDArray[np.uint8]
    code_points: NDArray[np.uint32]
    scripts: NDArray[np.uint32]
    token_indices: NDArray[np.int32]  # -1 between tokens.


def build_training_text(gold: GoldTokens) -> TrainingText:
    """Join the tokens into a text, and locate them in it."""
    separators = np.array(gold.separators, np.int64)
    text = "".join(
        [
            *(SEPARATOR_TEXTS[separator], form)
            for separator, form in zip(gold.separators, gold.forms, strict=True)
        ]
    )
    data = encode_text(text)
    tokens = np.zeros(len(separators) + 1, TOKEN)
    tokens["start"][:-1], tokens["stop"][:-1] = gold.compute_byte_offsets()
    tokens["type_id"] = np.arange(len(tokens))
    tokens["separator"] = [*gold.separators, PARAGRAPH_SEPARATOR]
    tokens["starts_sentence"][:-1] = gold.sentence_starts

    lengths = np.column_stack(
        [separators, np.fromiter(map(len, gold.forms), np.int64, len(separators))]
    )
    owners = np.column_stack([np.full(len(separators), -1), np.arange(len(separators))]).astype(
        np.int32
    )
    code_points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    is_base = CHARACTERS["accepts"][code_points] & ANY_CLUSTER == 0
    code_points = code_points[is_base]
    return TrainingText(
        data,
        tokens,
        CHARACTERS["category"][code_points],
        code_points,
        CHARACTERS["script"][code_points],
        np.repeat(owners.ravel(), lengths.ravel())[is_base],
    )


def find_unspaced_scripts(text: TrainingText) -> NDArray[np.uint32]:
    """The scripts in which tokens often follow each other with nothing between them."""
    is_pair = (text.scripts[1:] == text.scripts[:-1]) & (text.scripts[1:] != 0)
    scripts = text.scripts[1:][is_pair]
    is_boundary = (text.token_indices[1:] != text.token_indices[:-1])[is_pair]
    candidates, counts = np.unique(scripts[is_boundary], return_counts=True)
    pair_counts = np.array([np.count_nonzero(scripts == script) for script in candidates])
    return candidates[counts > _MIN_UNSPACED_FRACTION * pair_counts]


def find_boundaries_inside_units(text: TrainingText, unspaced_scripts: np.ndarray) -> set[int]:
    """The tokens that start inside a run of letters, of digits or of one mark: `n't` in `don't`."""
    is_letter = (text.scripts != 0) & ~np.isin(text.scripts, unspaced_scripts)
    is_digit = text.categories == DIGIT
    is_run = (is_letter[1:] & is_letter[:-1]) | (is_digit[1:] & is_digit[:-1])
    is_repeated = text.code_points[1:] == text.code_points[:-1]
    is_run |= is_repeated & np.isin(text.categories[1:], REPEATED_CATEGORIES)
    indices = text.token_indices[1:][is_run & (text.token_indices[1:] != text.token_indices[:-1])]
    tokens = text.tokens[indices]
    return set(
        indices[(tokens["separator"] == NO_SEPARATOR) & (tokens["starts_sentence"] == 0)].tolist()
    )


def find_joinable_categories(text: TrainingText) -> NDArray[np.bool_]:
    """The pairs of categories that a space inside a token may separate, in any letter case."""
    classes = np.arange(CATEGORY_COUNT)
    classes[LOWERCASE : CASELESS + 1] = LOWERCASE
    spaces = np.flatnonzero(text.categories[1:-1] == SPACE) + 1
    pairs = (
        classes[text.categories[spaces - 1]] * CATEGORY_COUNT + classes[text.categories[spaces + 1]]
    )
    counts = np.bincount(pairs, minlength=CATEGORY_COUNT**2)
    joined_counts = np.bincount(pairs[text.token_indices[spaces] >= 0], minlength=len(counts))
    is_joinable = joined_counts >= np.maximum(_MIN_JOINED_COUNT, _MIN_JOINED_FRACTION * counts)
    return np.ascontiguousarray(is_joinable.reshape(CATEGORY_COUNT, -1)[classes][:, classes])
