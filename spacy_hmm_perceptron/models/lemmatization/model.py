"""The lemmatization model: a lexicon for known words, and ranked edit scripts for the others."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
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

FEATURE_GROUPS = ("analogies", "pruning", "regularity", "variants")
ANALOGIES, PRUNING, REGULARITY, VARIANTS = FEATURE_GROUPS
_RANKING_BATCH_SIZE = 512  # Keeps the candidates' features in the processor's cache.
# Per entry. Keeps a quoted word of another script out of the alphabet.
_MIN_LETTER_FREQUENCY = 1 / 2000
_ADDRESS = re.compile(r"://|@\w|^www\.|\w\w\.[a-z]{2,}(?:[/?#:]|$)")


class LemmaModel:
    """Immutable once trained.

    corpus: the entries of the training data.
    mark_sequences: the runs of marks that lemmas can get; see `marks`.
    feature_groups: those of FEATURE_GROUPS that the weights are for. REGULARITY and PRUNING
        limit the candidates further; see `is_credible` and `MarkRestorer`.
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
        self._lemmas, self._edits = lemmas, list_edits(scripts)
        self.has_dotless_i = detect_dotless_i(corpus.words.forms)
        words = encode_words(corpus.words, self.has_dotless_i)
        folded = fold_words(lemmas, self.has_dotless_i)
        unmarked = remove_marks(folded, mark_sequences)
        # First, since it needs the most temporary memory.
        has_variants = VARIANTS in feature_groups
        variants = (
            build_variant_index(words.folded, unmarked[:entry_count]) if has_variants else None
        )
        self.lexicon = build_lemma_index(words.arrays, corpus.counts, folded, unmarked, dictionary)
        self.indexes = CandidateIndexes(
            self.lexicon,
            index_edit_scripts(scripts),
            build_analogy_index(
                self.lexicon,
                entry_count if ANALOGIES in feature_groups else 0,
                REGULARITY in feature_groups,
                PRUNING in feature_groups,
            ),
            variants,
        )
        self.mark_restorer = (
            MarkRestorer(corpus, mark_sequences, self.has_dotless_i, PRUNING in feature_groups)
            if mark_sequences
            else None
        )
        self.known_tags = {*label[:2] for label in corpus.words.labels}
        self._alphabet = _find_alphabet(words.arrays.folded.codes, entry_count)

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
        encoded = encode_words(
            LabeledWords(words.forms, words.label_ids, labels), self.has_dotless_i
        )
        entries = find_best_entries(self.lexicon, encoded.arrays).tolist()
        lemmas, unknown, corpus_forms = list(words.forms), [], self.corpus.words.forms
        for index, entry in enumerate(entries):
            if entry < 0:
                unknown.append(index)
            # A symbol that is its own lemma keeps its spelling, such as a variation selector.
            elif (lemma := self._lemmas[entry]) != corpus_forms[entry] or any(
                map(str.isalpha, lemma)
            ):
                lemmas[index] = lemma
        editable = self.select_editable(encoded, unknown)
        for start in range(0, len(editable), _RANKING_BATCH_SIZE):
            indices = editable[start : start + _RANKING_BATCH_SIZE]
            for index, lemma in zip(
                indices, self._edit_forms(encoded, indices, labels), strict=True
            ):
                lemmas[index] = lemma
        return lemmas

    def count_lemmas(self, forms: Sequence[str]) -> NDArray[np.int64]:
        """The number of distinct lemmas that the corpus has for each normalized form."""
        pairs = zip(normalize_words(self.corpus.words.forms), self.corpus.lemmas, strict=True)
        counts = Counter(form for form, _ in set(pairs))
        return np.array([counts[form] for form in normalize_words(forms)], np.int64)

    def select_editable(self, words: EncodedWords, indices: Iterable[int]) -> list[int]:
        """Those of `indices` that are not URLs, overlong, or without a letter of the corpus."""
        return [
            index
            for index in indices
            if len(form := words.folded[index]) <= MAX_WORD_LENGTH
            and not self._alphabet.isdisjoint(form)
            and (form.isalpha() or not _ADDRESS.search(form))
        ]

    def _edit_forms(
        self, words: EncodedWords, indices: list[int], labels: Sequence[TagValues]
    ) -> list[str]:
        index_array = np.array(indices, np.int64)
        candidates = generate_candidates(self.indexes, words, index_array)
        sources = candidates.sources.take(choose_candidates(self.weights, candidates.dataset))
        casing_by_index = {}
        if capitalized := list(filter(words.has_capitals, indices)):
            dataset = build_casing_dataset(words, capitalized)
            casings = dataset.labels.take(choose_candidates(self.weights, dataset)).tolist()
            casing_by_index = dict(zip(capitalized, casings, strict=True))
        lemmas = []
        for index, source in zip(indices, sources.tolist(), strict=True):
            form, casing = words.folded[index], casing_by_index.get(index)
            if source < 0:
                lemma = self._lemmas[self.lexicon.lemma_ids[-1 - source]]
            elif casing is None:
                prefix, start, stop, suffix = self._edits[source]
                lemma = f"{prefix}{form[start:stop]}{suffix}"
            else:
                lemma = build_cased_lemma(
                    words.normalized[index], form, self._edits[source], casing
                )
            lemmas.append(lemma)
        if self.mark_restorer:
            unmarked = LabeledWords(lemmas, words.arrays.label_ids.take(index_array), labels)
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


def _find_alphabet(codes: NDArray[np.uint32], entry_count: int) -> frozenset[str]:
    """The letters that are frequent among `codes`."""
    frequent = np.flatnonzero(np.bincount(codes) > entry_count * _MIN_LETTER_FREQUENCY)
    return frozenset(filter(str.isalpha, map(chr, frequent.tolist())))
