"""An external dictionary for the lemmatizer."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import factorize_values
from ...kernels.hash_table import factorize_keys, hash_rows
from ...serialization import (
    State,
    decode_array,
    decode_integers,
    encode_array,
    read_field,
    read_string_list,
    validate_field,
)
from ..text.code_points import hash_strings
from .entries import EntryTable
from .words import POS, fold_words, hash_labels

type DictionaryRow = tuple[str, str, str]  # A word, and its tag and lemma, which may be "".


class LemmaDictionary(NamedTuple):
    """Entries in columns. Forms are hashes, so that millions of entries load quickly."""

    form_hashes: NDArray[np.uint64]  # Of each entry's folded form, sorted.
    tag_ids: NDArray[np.int64]
    lemma_ids: NDArray[np.int64]
    tags: list[str]
    lemmas: list[str]
    # The distinct hashes of the folded lemmas, or of the forms that have none.
    headword_hashes: NDArray[np.uint64]
    headword_tags: NDArray[np.uint64]  # A hash of each headword's set of tags.

    @classmethod
    def from_rows(cls, rows: Sequence[DictionaryRow], has_dotless_i: bool) -> Self:
        """An entry for each distinct row."""
        rows = list(dict.fromkeys(rows))
        form_hashes = hash_strings(fold_words([row[0] for row in rows], has_dotless_i))
        tags, tag_ids = factorize_values([row[1] for row in rows])
        lemmas, lemma_ids = factorize_values([row[2] for row in rows])

        has_lemma = np.array(list(map(bool, lemmas)), bool)[lemma_ids]
        lemma_hashes = hash_strings(fold_words(lemmas, has_dotless_i))[lemma_ids]
        headwords = np.where(has_lemma, lemma_hashes, form_hashes)
        tag_hashes = hash_labels([(tag, "", "") for tag in tags])[tag_ids, POS]
        distinct = factorize_keys(hash_rows(np.column_stack([headwords, tag_hashes])))[1]
        headword_hashes, headword_ids = np.unique(headwords[distinct], return_inverse=True)
        headword_tags = np.zeros(len(headword_hashes), np.uint64)
        np.add.at(headword_tags, headword_ids, tag_hashes[distinct] + np.uint64(1))

        order = np.argsort(form_hashes, stable=True)
        columns = form_hashes[order], tag_ids[order], lemma_ids[order]
        return cls(*columns, tags, lemmas, headword_hashes, headword_tags)

    def to_state(self) -> State:
        """The fields that store the dictionary."""
        return {
            "form_hashes": encode_array(self.form_hashes, "<u8"),
            "tag_ids": encode_array(self.tag_ids, "<u4"),
            "lemma_ids": encode_array(self.lemma_ids, "<u4"),
            "tags": self.tags,
            "lemmas": self.lemmas,
            "headword_hashes": encode_array(self.headword_hashes, "<u8"),
            "headword_tags": encode_array(self.headword_tags, "<u8"),
        }

    @classmethod
    def from_state(cls, parent: State, key: str, has_dotless_i: bool) -> Self:
        """Validate and restore the dictionary in the field `key`."""
        state = read_field(parent, key, dict)
        if "forms" in state:  # Format 2 stores an `EntryTable`, with each tag as a pos.
            entries = EntryTable.from_state(parent, key).iter_counts()
            rows = [(form, label[POS], lemma) for (form, label, lemma), _ in entries]
            return cls.from_rows(rows, has_dotless_i)
        tags, lemmas = (read_string_list(state, x, distinct=False) for x in ("tags", "lemmas"))
        tag_ids = decode_integers(state, "tag_ids", "<u4", 0, len(tags))
        lemma_ids = decode_integers(state, "lemma_ids", "<u4", 0, len(lemmas))
        form_hashes, headword_hashes, headword_tags = (
            decode_array(state, name, "<u8").astype(np.uint64, copy=False)
            for name in ("form_hashes", "headword_hashes", "headword_tags")
        )
        validate_field(len(form_hashes) == len(tag_ids) == len(lemma_ids), key)
        validate_field(len(headword_hashes) == len(headword_tags), key)
        return cls(form_hashes, tag_ids, lemma_ids, tags, lemmas, headword_hashes, headword_tags)
