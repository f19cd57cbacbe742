"""A model with its caches for one string table: from bytes to arrays of tokens or words."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import grow_array
from ...kernels.jit import compile_kernel
from ...kernels.string_table import StringTable
from .model import SegmentationModel
from .multiword.rules import NO_RULE, Rule
from .scanner import MAX_CHUNK_TOKENS, ScanBuffers, allocate_workspace, encode_types, scan_batches
from .tokens.records import TOKEN, TOKEN_TYPE, Tokens, TokenTypes
from .tokens.special_cases import build_special_case_table
from .tokens.token_match import TokenMatch, find_token_matches
from .unicode.characters import EDGE, encode_text, load_characters
from .unicode.spans import PARAGRAPH_SEPARATOR

# A word of a multiword token type.
WORD = np.dtype(
    [
        ("string_id", np.int64),
        ("byte_count", np.int32),  # 0 unless the words concatenate to their token.
        ("range_length", np.int32),  # As in a Segmentation.
    ]
)
type Words = NDArray[np.void]  # WORD


class Segmentation(NamedTuple):
    """A row for each syntactic word."""

    orth: NDArray[np.uint64]  # Ids in a StringTable.
    sent_start: NDArray[np.uint64]  # 1 at the first word of a sentence, otherwise 0.
    # Byte offsets: of the word if the words concatenate to their token, otherwise of the token.
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]
    range_lengths: NDArray[np.uint8]  # At a multiword token's first word, its number of words.


class UserRules(NamedTuple):
    """What overrules a model.

    special_cases: the words of each string, which concatenate to it.
    """

    special_cases: Mapping[str, Sequence[str]] = frozendict()
    token_match: TokenMatch | None = None


class Segmenter:
    """Tokenizes with `model` and `rules`, and caches by id in `strings`. Not thread-safe."""

    def __init__(self, model: SegmentationModel, strings: StringTable, rules: UserRules) -> None:
        self.model, self.strings, self._token_match = model, strings, rules.token_match
        self.types: TokenTypes = np.zeros(0, TOKEN_TYPE)
        self.words: Words = np.zeros(0, WORD)
        self._word_count = 0
        self._bound_arrays: tuple[object, ...] = (None,)
        self._workspace = allocate_workspace(np.zeros((0, 2), np.uint64))
        self._bind_arrays(_allocate_scan_buffers(0, 1))
        if rules.special_cases:
            self._add_special_cases(rules.special_cases)
        elif rules.token_match:
            self._add_types([])  # Loads the kernel that the first match needs.

    def _add_special_cases(self, special_cases: Mapping[str, Sequence[str]]) -> None:
        type_ids = self._add_types([*special_cases], is_special=True).tolist()
        table = build_special_case_table([*special_cases], type_ids)
        self._workspace = self._workspace._replace(special_cases=table)
        pairs = zip(type_ids, special_cases.values(), strict=True)
        self._set_words([(type_id, words, NO_RULE) for type_id, words in pairs])

    def add_strings(self, strings: list[str]) -> NDArray[np.int64]:
        """Their ids. Unlike `strings.add_all`, this may be called between scans."""
        ids = self.strings.add_all(strings).astype(np.int64)
        self._bind_arrays(self.batch)
        return ids

    def _add_types(self, forms: list[str], *, is_special: bool = False) -> NDArray[np.int64]:
        """The ids of tokens that do not come from the model."""
        encode_text("".join(forms))  # Loads the characters.
        type_ids = self.add_strings(forms)
        self.types["is_special"][type_ids] |= is_special
        new_ids = np.unique(type_ids[self.types["first_category"][type_ids] == EDGE])
        encode_types(self.model.arrays, self._workspace, self._string_arrays, self.types, new_ids)
        return type_ids

    def _bind_arrays(self, batch: ScanBuffers) -> None:
        """Replace `scan` if any array has been replaced, and keep its arrays alive."""
        strings = self.strings.reserve(2 * MAX_CHUNK_TOKENS, 2 * MAX_CHUNK_TOKENS)
        self.types = grow_array(self.types, len(strings.hashes))
        arrays = *strings, self.types, self.words, self._workspace, batch
        if all(map(operator.is_, arrays, self._bound_arrays, strict=False)):
            return
        self.batch, self._string_arrays, self._bound_arrays = batch, strings, arrays
        # A memoryview is quicker to write than an array.
        self._data, self._text_offsets = batch.data.data, batch.text_offsets.data
        self.scan = scan_batches(self.model.arrays, self._workspace, strings, self.types, batch)

    def scan_text(self, text: str) -> int:
        """Tokenize one text into `batch`, and return the number of tokens.

        Nothing else may add to `strings` between calls.
        """
        encoded = text.encode()
        byte_count = len(encoded)
        if byte_count > len(self._data):
            self._bind_arrays(_allocate_scan_buffers(2 * byte_count, 1))
        self._data[:byte_count], self._text_offsets[1] = encoded, byte_count
        if byte_count > len(text):
            load_characters(self.batch.data[:byte_count])
        return self._scan_batch()

    def _scan_batch(self) -> int:
        count, new_count = next(self.scan)
        while count < 0:
            self._bind_arrays(self.batch)
            count, new_count = next(self.scan)
        if self._token_match:
            count, new_count = self._merge_token_matches(self._token_match, count, new_count)
        if new_count:
            self._add_words(self.batch.new_multiwords[:new_count])
        return count

    def _merge_token_matches(
        self, token_match: TokenMatch, count: int, new_count: int
    ) -> tuple[int, int]:
        """Merge the matches and classify the tokens again. Returns the counts, as `scan` does."""
        data, text_offsets, tokens, _ = self.batch
        if not (matches := [*find_token_matches(token_match, data, tokens[:count], self.types)]):
            return count, new_count
        firsts, lasts, forms = map(list, zip(*matches, strict=True))
        match_starts, is_kept = tokens["start"][firsts], np.ones(count, bool)
        tokens["type_id"][firsts] = self._add_types(forms)
        tokens["stop"][firsts] = tokens["stop"][lasts]
        for first, last, _ in matches:
            is_kept[first + 1 : last + 1] = False
        kept = tokens[:count][is_kept]
        kept["starts_sentence"] = kept["separator"] == PARAGRAPH_SEPARATOR
        tokens[: len(kept)] = kept
        # A scan that resumes after the last text only classifies.
        progress = self._workspace.progress
        progress[["text_index", "byte_index", "token_count"]] = len(text_offsets), 0, len(kept)
        count, new_count = next(self.scan)
        tokens = tokens[:count]
        is_match = np.isin(tokens["start"], match_starts)
        tokens["is_multiword"][is_match] = self.types["is_special"][tokens["type_id"][is_match]]
        return count, new_count

    def _add_words(self, token_indices: NDArray[np.int64]) -> None:
        """Apply the rule of each type that is a multiword token for the first time."""
        data, entries = self.batch.data.data, {}
        for start, stop, type_id, *_ in map(self.batch.tokens.item, token_indices.tolist()):
            if type_id not in entries:
                rule = self.get_rule(type_id)
                entries[type_id] = type_id, rule.apply(str(data[start:stop], "utf-8")), rule
        self._set_words([*entries.values()])

    def get_rule(self, type_id: int) -> Rule:
        """The rule that splits a token type where it is a multiword token."""
        return self.model.rules[self.types["rule"].item(type_id)]

    def get_words(self, type_id: int) -> tuple[str, ...]:
        """The words of a token type that has been a multiword token."""
        token_type = self.types[type_id]
        first = int(token_type["first_word"])
        rows = self.words[first : first + int(token_type["word_count"])].tolist()
        return tuple([self.strings[string_id] for string_id, *_ in rows])

    def _set_words(self, entries: list[tuple[int, Sequence[str], Rule]]) -> None:
        """entries: a type id, its words, and the rule that says how they relate to the token."""
        words: list[str] = []
        byte_counts, range_lengths = [], []
        for type_id, forms, rule in entries:
            token_type = self.types[type_id]
            token_type["first_word"] = self._word_count + len(words)
            token_type["word_count"] = len(forms)
            words += forms
            byte_counts += [len(form.encode()) * rule.is_concatenation for form in forms]
            range_lengths += [len(forms) * rule.is_range] + [0] * (len(forms) - 1)
        first, self._word_count = self._word_count, self._word_count + len(words)
        self.words = grow_array(self.words, self._word_count)
        records = zip(self.strings.add_all(words).tolist(), byte_counts, range_lengths, strict=True)
        self.words[first : self._word_count] = list(records)
        self._bind_arrays(self.batch)

    def find_words(self, data: NDArray[np.uint8], text_offsets: np.ndarray) -> Segmentation:
        """The syntactic words of each `data[text_offsets[i] : text_offsets[i + 1]]`."""
        if (np.diff(np.array(text_offsets, np.int64), prepend=0, append=len(data)) < 0).any():
            raise ValueError(f"text_offsets must ascend within [0, {len(data)}]")
        batch = _allocate_scan_buffers(len(data), max(len(text_offsets) - 1, 0))
        batch.data[:], batch.text_offsets[: len(text_offsets)] = data, text_offsets
        load_characters(batch.data)
        self._bind_arrays(batch)
        tokens = batch.tokens[: self._scan_batch()]
        self._bind_arrays(_allocate_scan_buffers(0, 1))
        count = _count_words(tokens, self.types)
        dtypes: tuple[Any, ...] = np.uint64, np.uint64, np.int64, np.int64, np.uint8
        segmentation = Segmentation(*(np.empty(count, dtype) for dtype in dtypes))
        _write_words(tokens, self.types, self.words, segmentation)
        return segmentation


def _allocate_scan_buffers(byte_count: int, text_count: int) -> ScanBuffers:
    text_offsets = np.zeros(text_count + 1, np.int64)
    data, tokens = np.empty(byte_count, np.uint8), np.empty(byte_count + 1, TOKEN)
    return ScanBuffers(data, text_offsets, tokens, np.empty(byte_count, np.int64))


@compile_kernel
def _count_words(tokens: Tokens, types: TokenTypes) -> int:
    count = 0
    for token in tokens:
        count += types[token.type_id].word_count if token.is_multiword else 1
    return count


@compile_kernel
def _write_words(tokens: Tokens, types: TokenTypes, words: Words, output: Segmentation) -> None:
    row = 0
    for token in tokens:
        output.orth[row], output.sent_start[row] = token.type_id, token.starts_sentence
        output.starts[row], output.stops[row], output.range_lengths[row] = (
            token.start,
            token.stop,
            0,
        )
        if not token.is_multiword:
            row += 1
            continue
        token_type, start = types[token.type_id], token.start
        for index in range(token_type.word_count):
            word = words[token_type.first_word + index]
            output.orth[row], output.range_lengths[row] = word.string_id, word.range_length
            output.sent_start[row] = token.starts_sentence if index == 0 else 0
            output.starts[row] = start
            output.stops[row] = start + word.byte_count if word.byte_count else token.stop
            row, start = row + 1, start + word.byte_count
