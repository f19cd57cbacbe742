"""The lemmatization model: a lexicon for known words, and ranked edit scripts for the others."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import batched
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...serialization import State, read_field, read_string_list, validate_field
from ..learning.ranking import choose_candidates
from ..learning.weights import WeightVector, decode_weight_vector, encode_weight_vector
from ..text.code_points import detect_dotless_i, encode_code_points, fold_case
from ..text.normalization import normalize_words
from .casing import build_cased_lemma, build_casing_dataset
from .edit_scripts import (
    IDENTITY,
    MAX_TRUNCATION,
    MAX_WORD_LENGTH,
    EditScript,
    index_edit_scripts,
    list_edits,
)
from .entries import EntryTable
from .features import FEATURE_COUNT, generate_candidates
from .lexicon import build_lemma_index, look_up_words
from .words import EncodedWords, LabeledWords, encode_words

_RANKING_BATCH_SIZE = 512  # Keeps the candidates' features in the processor's cache.
_MIN_LETTER_FREQUENCY = (
    1 / 2000
)  # Per entry. Keeps a quoted word of another script out of the alphabet.
_ADDRESS = re.compile(r"://|@\w|^www\.|\w\w\.[a-z]{2,}(?:[/?#:]|$)")


class LemmaModel:
    """Immutable once trained.

    corpus: the entries of the training data.
    dictionary: external entries, with a count of zero and their tag in place of a pos.
    """

    def __init__(
        self, corpus: EntryTable, dictionary: EntryTable, scripts: Sequence[EditScript], seed: int
    ) -> None:
        self.corpus, self.dictionary, self.scripts, self.seed = corpus, dictionary, scripts, seed
        self.script_index = index_edit_scripts(scripts)
        self.weights: WeightVector = np.zeros(
            FEATURE_COUNT + len(scripts) + MAX_TRUNCATION + 1, np.int16
        )
        entries = corpus.concatenate(dictionary)
        self._lemmas, self._edits = np.array(entries.lemmas, object), list_edits(scripts)
        self.has_dotless_i = detect_dotless_i(corpus.words.forms)
        words = encode_words(entries.words, self.has_dotless_i)
        lemmas = encode_code_points(fold_case(normalize_words(entries.lemmas), self.has_dotless_i))
        self.lexicon = build_lemma_index(words.arrays, lemmas, entries.counts)
        self.known_tags = {*label[:2] for label in corpus.words.labels}
        codes, offsets = words.arrays.folded
        self._is_in_alphabet = _find_alphabet(
            codes[: offsets[len(corpus.lemmas)]], len(corpus.lemmas)
        )

    @property
    def is_trained(self) -> bool:
        """Whether the corpus has any entry."""
        return bool(self.corpus.lemmas)

    def lemmatize(self, words: LabeledWords) -> list[str]:
        """The lemma of each word."""
        # A value from another tag set would contradict every entry.
        known = self.known_tags
        labels = [
            (pos if pos in known else "", tag if tag in known else "", morph)
            for pos, tag, morph in words.labels
        ]
        encoded = encode_words(words._replace(labels=labels), self.has_dotless_i)
        entries = np.empty(len(words.forms), np.int64)
        look_up_words(self.lexicon, encoded.arrays, entries)
        lemmas = np.array(words.forms, object)
        found = np.flatnonzero(entries >= 0)
        lemmas[found] = self._lemmas[entries[found]]
        spellings = (
            encoded.arrays.form_hashes[found, -1],
            self.lexicon.words.form_hashes[entries[found], -1],
        )
        for index in found[spellings[0] != spellings[1]].tolist():
            # A symbol that is its own lemma keeps its spelling, such as a variation selector.
            is_identity_lemma = lemmas[index] == self.corpus.words.forms[entries[index]]
            if is_identity_lemma and not any(map(str.isalpha, lemmas[index])):
                lemmas[index] = words.forms[index]
        if len(found) < len(lemmas):
            unknown = self.select_editable(encoded, np.flatnonzero(entries < 0))
            for start in range(0, len(unknown), _RANKING_BATCH_SIZE):
                indices = unknown[start : start + _RANKING_BATCH_SIZE]
                lemmas[indices] = self._edit_forms(encoded, indices)
        return lemmas.tolist()

    def count_lemmas(self, forms: Sequence[str]) -> NDArray[np.int64]:
        """The number of distinct lemmas that the corpus has for each normalized form."""
        pairs = zip(normalize_words(self.corpus.words.forms), self.corpus.lemmas, strict=True)
        counts = Counter(form for form, _ in set(pairs))
        return np.array([counts[form] for form in normalize_words(forms)], np.int64)

    def select_editable(self, words: EncodedWords, indices: NDArray[np.int64]) -> NDArray[np.int64]:
        """Those of `indices` that are not URLs, overlong, or without a letter of the corpus."""
        codes, offsets = words.arrays.folded
        letter_indices = np.flatnonzero(self._is_in_alphabet.take(codes, mode="clip"))
        has_letter = np.diff(letter_indices.searchsorted(offsets)) > 0
        candidates = indices[(has_letter & (np.diff(offsets) <= MAX_WORD_LENGTH))[indices]]
        return np.array(
            [
                index
                for index in candidates.tolist()
                if (form := words.folded[index]).isalpha() or not _ADDRESS.search(form)
            ],
            np.int64,
        )

    def _edit_forms(self, words: EncodedWords, indices: NDArray[np.int64]) -> NDArray[np.object_]:
        candidates = generate_candidates(self.lexicon, self.script_index, words.arrays, indices)
        sources = candidates.sources[choose_candidates(self.weights, candidates.dataset)]
        edits = list(map(self._edits.__getitem__, sources.clip(0).tolist()))
        forms = map(words.folded.__getitem__, indices.tolist())
        lemmas = [
            f"{prefix}{form[start:stop]}{suffix}"
            for form, (prefix, start, stop, suffix) in zip(forms, edits, strict=True)
        ]
        rows = np.flatnonzero(words.has_capitals[indices])
        if len(rows):
            dataset = build_casing_dataset(words, indices[rows])
            casings = dataset.labels[choose_candidates(self.weights, dataset)].tolist()
            for row, index, casing in zip(
                rows.tolist(), indices[rows].tolist(), casings, strict=True
            ):
                form, folded = words.normalized[index], words.folded[index]
                lemmas[row] = build_cased_lemma(form, folded, edits[row], casing)
        return np.where(sources < 0, self._lemmas[(-1 - sources).clip(0)], np.array(lemmas, object))

    def to_state(self) -> State:
        """The fields that store the model."""
        return {
            "corpus": self.corpus.to_state(),
            "dictionary": self.dictionary.to_state(),
            "scripts": [*script for script in self.scripts],
            "seed": self.seed,
            **encode_weight_vector(self.weights),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Validate and restore a model."""
        corpus = EntryTable.from_state(state, "corpus")
        validate_field(all(corpus.lemmas) and corpus.counts.all(), "corpus")
        dictionary = EntryTable.from_state(state, "dictionary")
        validate_field(not dictionary.counts.any(), "dictionary")
        affixes = read_string_list(state, "scripts", distinct=False)
        validate_field(len(affixes) % 4 == 0 and tuple(affixes[:4]) == IDENTITY, "scripts")
        validate_field(max(map(len, affixes)) <= MAX_WORD_LENGTH, "scripts")
        validate_field(affixes[::4] == sorted(affixes[::4]), "scripts")
        seed = read_field(state, "seed", int)
        validate_field(0 <= seed < 2**32, "seed")
        scripts = [EditScript(*fields) for fields in batched(affixes, 4, strict=True)]
        model = cls(corpus, dictionary, scripts, seed)
        model.weights = decode_weight_vector(state, len(model.weights))
        return model


def _find_alphabet(codes: NDArray[np.uint32], entry_count: int) -> NDArray[np.bool_]:
    """Whether each code point is a letter of the corpus. The last element stands for all higher."""
    counts = np.bincount(codes, minlength=codes.max(initial=0) + 2)
    is_letter = counts > entry_count * _MIN_LETTER_FREQUENCY
    is_letter[is_letter] = [chr(code).isalpha() for code in np.flatnonzero(is_letter).tolist()]
    return is_letter
