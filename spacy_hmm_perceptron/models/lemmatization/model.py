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
from ..text.code_points import detect_dotless_i
from ..text.normalization import normalize_words
from .candidates.analogies import build_analogy_index
from .candidates.edit_scripts import (
    IDENTITY,
    MAX_TRUNCATION,
    MAX_WORD_LENGTH,
    EditScript,
    index_edit_scripts,
    list_edits,
)
from .candidates.features import FEATURE_COUNT
from .candidates.generation import CandidateIndexes, generate_candidates
from .candidates.variants import build_variant_index
from .casing import build_cased_lemma, build_casing_dataset
from .dictionary import LemmaDictionary
from .entries import EntryTable
from .lexicon import build_lemma_index, find_best_entries
from .marks import MAX_MARK_SEQUENCES, MarkRestorer, remove_marks
from .words import EncodedWords, LabeledWords, TagValues, encode_words, fold_words

ANALOGIES, REGULARITY, VARIANTS = FEATURE_GROUPS = ("analogies", "regularity", "variants")
_RANKING_BATCH_SIZE = 512  # Keeps the candidates' features in the processor's cache.
_MIN_LETTER_FREQUENCY = (
    1 / 2000
)  # Per entry. Keeps a quoted word of another script out of the alphabet.
_ADDRESS = re.compile(r"://|@\w|^www\.|\w\w\.[a-z]{2,}(?:[/?#:]|$)")


class LemmaModel:
    """Immutable once trained.

    corpus: the entries of the training data.
    mark_sequences: the runs of marks that lemmas can get; see `marks`.
    feature_groups: those of FEATURE_GROUPS that the weights are for. REGULARITY limits the
        candidates further; see `is_credible`.
    """

    def __init__(
        self,
        corpus: EntryTable,
        dictionary: LemmaDictionary,
        scripts: Sequence[EditScript],
        mark_sequences: Sequence[str],
        feature_groups: Sequence[str],
        seed: int,
    ) -> None:
        self.corpus, self.dictionary, self.scripts, self.seed = corpus, dictionary, scripts, seed
        self.mark_sequences, self.feature_groups = mark_sequences, feature_groups
        # The last label is `undoubling_label`.
        label_count = 1 + len(scripts) + MAX_TRUNCATION + (ANALOGIES in feature_groups)
        self.weights: WeightVector = np.zeros(FEATURE_COUNT + label_count, np.int16)
        lemmas, entry_count = corpus.lemmas + dictionary.lemmas, len(corpus.lemmas)
        self._lemmas, self._edits = np.array(lemmas, object), list_edits(scripts)
        self.has_dotless_i = detect_dotless_i(corpus.words.forms)
        words = encode_words(corpus.words, self.has_dotless_i)
        folded = fold_words(lemmas, self.has_dotless_i)
        unmarked = remove_marks(folded, mark_sequences)
        self.lexicon = build_lemma_index(words.arrays, corpus.counts, folded, unmarked, dictionary)
        self.indexes = CandidateIndexes(
            self.lexicon,
            index_edit_scripts(scripts),
            build_analogy_index(
                self.lexicon,
                entry_count if ANALOGIES in feature_groups else 0,
                REGULARITY in feature_groups,
            ),
            build_variant_index(words.folded, unmarked[:entry_count])
            if VARIANTS in feature_groups
            else None,
        )
        self.mark_restorer = (
            MarkRestorer(corpus, mark_sequences, self.has_dotless_i) if mark_sequences else None
        )
        self.known_tags = {*label[:2] for label in corpus.words.labels}
        self._is_in_alphabet = _find_alphabet(words.arrays.folded.codes, entry_count)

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
        words = words._replace(labels=labels)
        encoded = encode_words(words, self.has_dotless_i)
        entries = find_best_entries(self.lexicon, encoded.arrays)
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
                lemmas[indices] = self._edit_forms(encoded, indices, labels)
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

    def _edit_forms(
        self, words: EncodedWords, indices: NDArray[np.int64], labels: Sequence[TagValues]
    ) -> list[str]:
        candidates = generate_candidates(self.indexes, words, indices)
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
        for row in np.flatnonzero(sources < 0).tolist():
            lemmas[row] = self._lemmas[self.lexicon.lemma_ids[-1 - sources[row]]]
        if self.mark_restorer:
            unmarked = LabeledWords(lemmas, words.arrays.label_ids[indices], labels)
            return self.mark_restorer.restore_marks(self.weights, unmarked)
        return lemmas

    def to_state(self) -> State:
        """The fields that store the model."""
        return {
            "corpus": self.corpus.to_state(),
            "dictionary": self.dictionary.to_state(),
            "scripts": [*script for script in self.scripts],
            "mark_sequences": self.mark_sequences,
            "feature_groups": self.feature_groups,
            "seed": self.seed,
            **encode_weight_vector(self.weights),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Validate and restore a model."""
        corpus = EntryTable.from_state(state, "corpus")
        validate_field(all(corpus.lemmas) and corpus.counts.all(), "corpus")
        has_dotless_i = detect_dotless_i(corpus.words.forms)
        dictionary = LemmaDictionary.from_state(state, "dictionary", has_dotless_i)
        mark_sequences, feature_groups = (
            read_string_list(state, key) if key in state else []
            for key in ("mark_sequences", "feature_groups")
        )
        validate_field(len(mark_sequences) <= MAX_MARK_SEQUENCES, "mark_sequences")
        validate_field(set(feature_groups).issubset(FEATURE_GROUPS), "feature_groups")
        affixes = read_string_list(state, "scripts", distinct=False)
        validate_field(len(affixes) % 4 == 0 and tuple(affixes[:4]) == IDENTITY, "scripts")
        validate_field(max(map(len, affixes)) <= MAX_WORD_LENGTH, "scripts")
        validate_field(affixes[::4] == sorted(affixes[::4]), "scripts")
        seed = read_field(state, "seed", int)
        validate_field(0 <= seed < 2**32, "seed")
        scripts = [EditScript(*fields) for fields in batched(affixes, 4, strict=True)]
        model = cls(corpus, dictionary, scripts, mark_sequences, feature_groups, seed)
        model.weights = decode_weight_vector(state, len(model.weights))
        return model


def _find_alphabet(codes: NDArray[np.uint32], entry_count: int) -> NDArray[np.bool_]:
    """Whether each code point is a letter of the corpus. The last element stands for all higher."""
    counts = np.bincount(codes, minlength=codes.max(initial=0) + 2)
    is_letter = counts > entry_count * _MIN_LETTER_FREQUENCY
    is_letter[is_letter] = [chr(code).isalpha() for code in np.flatnonzero(is_letter).tolist()]
    return is_letter
