"""The lemmatizer's training data: distinct (form, label, lemma) entries, with their counts."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...kernels.arrays import factorize_values
from ...serialization import (
    State,
    decode_integers,
    encode_array,
    read_field,
    read_string_list,
    validate_field,
)
from .words import POS, TAG, LabeledWords, TagValues

type Entry = tuple[str, TagValues, str]  # A form, its label and its lemma.


class EntryTable(NamedTuple):
    """Entries in columns. Of two entries for one form, the later was annotated more recently."""

    words: LabeledWords
    lemmas: list[str]
    counts: NDArray[np.int64]

    @classmethod
    def from_counts(cls, counts: Mapping[Entry, int]) -> Self:
        """The table of `counts`, in their order."""
        labels, ids = factorize_values([entry[1] for entry in counts])
        words = LabeledWords([entry[0] for entry in counts], ids, labels)
        return cls(words, [entry[2] for entry in counts], np.array([*counts.values()], np.int64))

    def iter_counts(self) -> Iterator[tuple[Entry, int]]:
        """Each entry with its count."""
        labels = map(self.words.labels.__getitem__, self.words.label_ids.tolist())
        entries = zip(self.words.forms, labels, self.lemmas, strict=True)
        return zip(entries, self.counts.tolist(), strict=True)

    def to_state(self) -> State:
        """The fields that store the table."""
        return {
            "forms": self.words.forms,
            "label_ids": encode_array(self.words.label_ids, "<u4"),
            "labels": [*label for label in self.words.labels],
            "lemmas": self.lemmas,
            "counts": encode_array(self.counts, "<i8"),
        }

    @classmethod
    def from_state(cls, parent: State, key: str) -> Self:
        """Validate and restore the table in the field `key`."""
        state = read_field(parent, key, dict)
        forms, values, lemmas = (
            read_string_list(state, name, distinct=False) for name in ("forms", "labels", "lemmas")
        )
        labels = list(zip(values[::3], values[1::3], values[2::3], strict=False))
        label_ids = decode_integers(state, "label_ids", "<u4", 0, len(labels))
        counts = decode_integers(state, "counts", "<i8", 0, 2**48)
        validate_field(
            all(forms) and len(forms) == len(lemmas) == len(label_ids) == len(counts), key
        )
        return cls(LabeledWords(forms, label_ids, labels), lemmas, counts)


def are_labels_compatible(first: TagValues, second: TagValues) -> bool:
    """Whether the labels agree in pos or, if either lacks it, in tag. A missing value agrees."""
    column = POS if first[POS] and second[POS] else TAG
    return first[column] == second[column] or not (first[column] and second[column])


class EntryCounter:
    """Counts entries batch by batch, so that a correction replaces what it corrects."""

    def __init__(self, counts: Iterable[tuple[Entry, int]] = ()) -> None:
        self._counts = _group_by_form(counts)

    def __contains__(self, entry: Entry) -> bool:
        return entry[1:] in self._counts.get(entry[0], ())

    def add_batch(self, counts: Mapping[Entry, int]) -> None:
        """Count a batch. Where it gives a word only lemmas that are new, forget the old ones."""
        for form, additions in _group_by_form(counts.items()).items():
            analyses = self._counts.setdefault(form, {})
            for label in {label for label, _ in additions}:
                lemmas = {
                    lemma for other, lemma in additions if are_labels_compatible(label, other)
                }
                previous = [key for key in analyses if are_labels_compatible(label, key[0])]
                # A corpus may give one pos several lemmas, which the rest of the label tells apart.
                competing_keys = [key for key in previous if key[0] == label] or previous
                if lemmas.isdisjoint(lemma for _, lemma in competing_keys):
                    for key in competing_keys:
                        del analyses[key]
            for key, count in additions.items():
                analyses[key] = analyses.pop(key, 0) + count

    def build_table(self) -> EntryTable:
        """All entries so far."""
        return EntryTable.from_counts(
            {
                (form, label, lemma): count
                for form, analyses in self._counts.items()
                for (label, lemma), count in analyses.items()
            }
        )


def _group_by_form(
    counts: Iterable[tuple[Entry, int]],
) -> dict[str, dict[tuple[TagValues, str], int]]:
    groups: dict[str, dict[tuple[TagValues, str], int]] = {}
    for (form, label, lemma), count in counts:
        groups.setdefault(form, {})[label, lemma] = count
    return groups
