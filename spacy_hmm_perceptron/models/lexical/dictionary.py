"""A dictionary as lexical attributes. Training decides how far its tags are trusted."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, combine_hashes, find_key, index_keys
from ...kernels.jit import compile_kernel, i64, u64
from ...serialization import (
    State,
    decode_array,
    decode_integers,
    encode_array,
    read_field,
    read_string_list,
    validate_field,
)
from ..text.normalization import normalize_words
from . import columns
from .characters import Characters, encode_characters, extend_hash
from .columns import LexicalAttributes

_MIN_PREFIX_LENGTH, _MAX_REMAINDER_LENGTH = 3, 4
# An attribute is _ENTRY_MARK or _TAG_MARK, plus the id of a tag set or tag, plus the kind of match.
# The marks keep it apart from the other values in the bag of features.
_ENTRY_MARK, _TAG_MARK, _MATCH_BITS = 1 << 61, 1 << 62, 2
_UNLISTED, _LISTED, _PREFIX_LISTED, _SHORT_PREFIX_LISTED = range(4)


class _Arrays(NamedTuple):
    hash_table: HashTable  # From the hash of a headword to its index.
    tag_set_ids: NDArray[np.int64]  # (headword_count,)
    tag_ids: NDArray[np.int64]  # (tag_set_count, DICTIONARY_TAG_COUNT), padded with -1.


class Dictionary:
    """Immutable. Headwords are hashes of their lower case, so that millions load quickly."""

    def __init__(
        self,
        keys: NDArray[np.uint64] | None = None,
        tag_set_ids: NDArray[np.int64] | None = None,
        tag_sets: Sequence[Sequence[str]] = (),
    ) -> None:
        """keys: sorted and distinct. tag_set_ids: each key's index into `tag_sets`."""
        self.keys = np.zeros(0, np.uint64) if keys is None else keys
        self.tag_set_ids = np.zeros(0, np.int64) if tag_set_ids is None else tag_set_ids
        self.tag_sets = tag_sets

    @classmethod
    def from_entries(cls, words: Sequence[str], tags: Iterable[str]) -> Dictionary:
        """An entry for each pair of a word and a tag, which may be from any tag set."""
        word_keys = np.zeros(len(words), np.uint64)
        _hash_words(encode_characters(normalize_words(words), normalizes=True), word_keys)
        tags_by_key: dict[int, tuple[str, ...]] = {}
        for key, tag in zip(word_keys.tolist(), tags, strict=True):
            if tag not in (known_tags := tags_by_key.get(key, ())):
                tags_by_key[key] = tuple(sorted((*known_tags, tag)))
        tag_sets, keys = sorted(set(tags_by_key.values())), sorted(tags_by_key)
        tag_set_to_id = {tag_set: index for index, tag_set in enumerate(tag_sets)}
        tag_set_ids = np.array([tag_set_to_id[tags_by_key[key]] for key in keys], np.int64)
        return cls(np.array(keys, np.uint64), tag_set_ids, tag_sets)

    def to_state(self) -> State:
        """The dictionary's fields in a model file."""
        return {
            "dictionary_keys": encode_array(self.keys, "<u8"),
            "dictionary_entries": encode_array(self.tag_set_ids, "<u4"),
            "dictionary_tags": self.tag_sets,
        }

    @classmethod
    def from_state(cls, state: State) -> Dictionary:
        """The inverse of `to_state`, with validation."""
        tag_sets = [
            read_string_list({"dictionary_tags": tags}, "dictionary_tags")
            for tags in read_field(state, "dictionary_tags", list)
        ]
        keys = decode_array(state, "dictionary_keys", "<u8").astype(np.uint64)
        tag_set_ids = decode_integers(state, "dictionary_entries", "<u4", 0, len(tag_sets))
        is_sorted = (keys[1:] > keys[:-1]).all()
        validate_field(is_sorted and len(keys) == len(tag_set_ids), "dictionary_keys")
        return cls(keys, tag_set_ids, tag_sets)

    def without_keys(self, keys: NDArray[np.uint64]) -> Dictionary:
        """This dictionary without the words whose LOWER attributes are `keys`."""
        mask = ~np.isin(self.keys, keys)
        return Dictionary(self.keys[mask], self.tag_set_ids[mask], self.tag_sets)

    @cached_property
    def tag_names(self) -> list[str]:
        """The distinct tags, by id."""
        return sorted({*tags for tags in self.tag_sets})

    @cached_property
    def _arrays(self) -> _Arrays:
        hash_table, _ = index_keys(self.keys)
        tag_to_id = {tag: index for index, tag in enumerate(self.tag_names)}
        tag_ids = np.full((len(self.tag_sets), columns.DICTIONARY_TAG_COUNT), -1)
        for row, tags in zip(tag_ids, self.tag_sets, strict=True):
            row[: len(tags)] = [tag_to_id[tag] for tag in tags[: len(row)]]
        return _Arrays(hash_table, self.tag_set_ids, tag_ids)

    def set_attributes(self, characters: Characters, lex_attrs: LexicalAttributes) -> None:
        """Fill the dictionary columns of `lex_attrs`, whose orthographic columns must be filled."""
        if self.tag_sets:
            _look_up_words(self._arrays, characters, lex_attrs)

    def list_entry_attributes(self, tag: str) -> NDArray[np.uint64]:
        """The values of DICTIONARY_ENTRY for a word whose only tag is `tag`, in any letter case."""
        tag_sets = ({name.lower() for name in names if name} for names in self.tag_sets)
        ids = [index for index, names in enumerate(tag_sets) if names == {tag}]
        return np.array([_ENTRY_MARK | index << _MATCH_BITS | _LISTED for index in ids], np.uint64)

    def format_attribute(self, column: int, value: int) -> str:
        """A value of DICTIONARY_ENTRY or DICTIONARY_TAG, for explanations."""
        index, match = divmod(value % _ENTRY_MARK, 1 << _MATCH_BITS)
        if match == _UNLISTED:
            return "not listed"
        is_entry = column == columns.DICTIONARY_ENTRY
        tags = "/".join(self.tag_sets[index]) if is_entry else self.tag_names[index]
        return tags if match == _LISTED else f"{tags} (of a prefix)"


@compile_kernel
def _hash_words(characters: Characters, keys: NDArray[np.uint64]) -> None:
    for word in range(len(keys)):
        for index in range(characters.offsets[word], characters.offsets[word + 1] - 1):
            keys[word] = extend_hash(keys[word], characters.folded_codes[index])


@compile_kernel
def _look_up_words(arrays: _Arrays, characters: Characters, lex_attrs: LexicalAttributes) -> None:
    for word in range(len(lex_attrs)):
        start, stop = characters.offsets[word], characters.offsets[word + 1] - 1
        row, key, entry, entry_stop = lex_attrs[word], u64(0), i64(-1), start
        for index in range(start, stop):
            key = extend_hash(key, characters.folded_codes[index])
            if index + 1 - start >= _MIN_PREFIX_LENGTH or index + 1 == stop:
                found = find_key(arrays.hash_table, key)
                if found >= 0:
                    entry, entry_stop = found, index + 1
        if entry < 0:
            row[columns.DICTIONARY_ENTRY] = (_ENTRY_MARK | _UNLISTED) * (stop > start)
            continue
        tag_set_id = arrays.tag_set_ids[entry]
        match = _LISTED if entry_stop == stop else _PREFIX_LISTED
        match = _SHORT_PREFIX_LISTED if stop - entry_stop > _MAX_REMAINDER_LENGTH else match
        row[columns.DICTIONARY_ENTRY] = _ENTRY_MARK | tag_set_id << _MATCH_BITS | match
        row[columns.DICTIONARY_ENTRY_AND_SUFFIX] = combine_hashes(
            row[columns.DICTIONARY_ENTRY], row[columns.SUFFIX_2]
        )
        for rank in range(columns.DICTIONARY_TAG_COUNT):
            tag_id = arrays.tag_ids[tag_set_id, rank]
            if tag_id >= 0:
                row[columns.DICTIONARY_TAG + rank] = _TAG_MARK | tag_id << _MATCH_BITS | match
