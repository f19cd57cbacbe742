"""Fitting a `LemmaModel` to entries."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..learning.ranking import RankingDataset, fit_ranker
from ..learning.updates import UPDATE_SIZE
from ..text.code_points import detect_dotless_i, fold_case
from ..text.normalization import normalize_words
from .candidates.edit_scripts import estimate_new_edit_rate, learn_edit_scripts
from .candidates.generation import LemmaCandidates, generate_candidates
from .casing import Casing, build_casing_dataset, find_casing
from .dictionary import LemmaDictionary
from .entries import Entry, EntryCounter, EntryTable
from .marks import learn_mark_sequences, remove_marks
from .model import ANALOGIES, PRUNING, REGULARITY, VARIANTS, LemmaModel
from .words import LabeledWords, encode_words

_EPOCH_COUNT = 6
_MARGIN = 80 * UPDATE_SIZE
# A dictionary may list every training word, and the words that it lacks need edit scripts too.
_DICTIONARY_DROPOUT = 0.2
# The lemmas of most training words are known from other forms, and those of new words are not.
_LEMMA_DROPOUT = 0.4
# Below this, an edit that the corpus does not support is an error more often than a new pattern.
_MAX_REGULAR_NEW_EDIT_RATE = 0.025
_MAX_EXAMPLES, _MAX_GAPS = 150_000, 500_000  # They bound the memory of the features.


class LemmaTrainer:
    """Collects entries, and fits a model to all of them when one is asked for.

    The model stores its entries, so training goes on after loading, and forgets nothing.
    """

    def __init__(self, model: LemmaModel) -> None:
        self.fitted_model = model
        self._counter: EntryCounter | None = None
        self._is_stale = False

    def add_entries(self, counts: Mapping[Entry, int]) -> int:
        """Count the annotations of each form that has a new entry in the batch.

        RETURNS: The number of words whose entry is new, and whose lemma `fitted_model` misses.
        """
        counter = self._get_counter()
        table = EntryTable.from_counts({key: n for key, n in counts.items() if key not in counter})
        if not (forms := set(table.words.forms)):
            return 0
        counter.add_batch({entry: count for entry, count in counts.items() if entry[0] in forms})
        self._is_stale = True
        if not self.fitted_model.is_trained:
            return int(table.counts.sum())
        predicted = self.fitted_model.lemmatize(table.words)
        return int(table.counts[[*map(str.__ne__, predicted, table.lemmas, strict=True)]].sum())

    def get_model(self) -> LemmaModel:
        """The model of all entries so far."""
        if self._is_stale:
            model, corpus = self.fitted_model, self._get_counter().build_table()
            self.fitted_model, self._is_stale = (
                fit_model(corpus, model.dictionary, model.seed),
                False,
            )
        return self.fitted_model

    def _get_counter(self) -> EntryCounter:
        if self._counter is None:
            self._counter = EntryCounter(self.fitted_model.corpus.iter_counts())
        return self._counter


def fit_model(corpus: EntryTable, dictionary: LemmaDictionary, seed: int) -> LemmaModel:
    """Train on distinct entries, so that frequent words do not outweigh rare ones."""
    forms, lemmas = normalize_words(corpus.words.forms), normalize_words(corpus.lemmas)
    has_dotless_i = detect_dotless_i(corpus.words.forms)
    mark_sequences = learn_mark_sequences(
        dict.fromkeys(zip(corpus.words.forms, corpus.lemmas, strict=True))
    )
    lemmas = remove_marks(lemmas, mark_sequences)
    folded = fold_case(forms, has_dotless_i), fold_case(lemmas, has_dotless_i)
    pairs = dict.fromkeys(zip(*folded, strict=True))
    is_regular = estimate_new_edit_rate(pairs) < _MAX_REGULAR_NEW_EDIT_RATE
    feature_groups = [ANALOGIES, PRUNING, REGULARITY if is_regular else VARIANTS]
    scripts = learn_edit_scripts(pairs)
    model = LemmaModel(corpus, dictionary, scripts, mark_sequences, feature_groups, seed)
    if not pairs:
        return model
    rng = np.random.default_rng(seed)
    labeled_words = _append_partial_labels(corpus.words, rng)
    words = encode_words(labeled_words, has_dotless_i)
    sample = rng.permutation(len(words.folded))[:_MAX_EXAMPLES].tolist()
    examples = np.array(model.select_editable(words, sample), np.int64)
    entries = examples % len(forms)

    dropouts = rng.random((len(examples), 2)) < (_DICTIONARY_DROPOUT, _LEMMA_DROPOUT)
    candidates = generate_candidates(model.indexes, words, examples, dropouts)
    _fit_weights(model, _mark_gold_candidates(candidates, model.lexicon.unmarked_hashes[entries]))
    del candidates

    capitalized = list(filter(words.has_capitals, examples.tolist()))
    dataset = build_casing_dataset(words, capitalized)
    casings = [find_casing(forms[x % len(forms)], lemmas[x % len(forms)]) for x in capitalized]
    dataset.gold_candidates[:] = np.arange(len(casings)) * len(Casing) + casings
    _fit_weights(model, dataset)
    if model.mark_restorer:
        _fit_weights(model, model.mark_restorer.build_training_dataset(labeled_words, _MAX_GAPS))
    return model


def _append_partial_labels(words: LabeledWords, rng: np.random.Generator) -> LabeledWords:
    """Repeat each word with only its pos, only its tag or no label, as some pipelines give it."""
    labels = words.labels
    partial_labels = [
        *[(pos, "", "") for pos, _, _ in labels],
        *[("", tag, "") for _, tag, _ in labels],
        *[("", "", "")] * len(labels),
    ]
    partial_ids = words.label_ids + len(labels) * rng.integers(1, 4, len(words.forms))
    return LabeledWords(
        [*words.forms] * 2,
        np.concatenate([words.label_ids, partial_ids]),
        [*labels, *partial_labels],
    )


def _mark_gold_candidates(
    candidates: LemmaCandidates, gold_hashes: NDArray[np.uint64]
) -> RankingDataset:
    """The dataset with its gold candidates, which are -1 where no candidate is right."""
    dataset, offsets = candidates.dataset, candidates.dataset.candidate_offsets
    is_gold = candidates.lemma_hashes[: offsets[-1]] == gold_hashes.repeat(np.diff(offsets))
    gold_candidates = np.flatnonzero(is_gold)
    dataset.gold_candidates[:] = -1
    dataset.gold_candidates[offsets.searchsorted(gold_candidates, "right") - 1] = gold_candidates
    return dataset


def _fit_weights(model: LemmaModel, dataset: RankingDataset) -> None:
    model.weights = fit_ranker(
        dataset, model.weights, epoch_count=_EPOCH_COUNT, margin=_MARGIN, dropout=0, seed=model.seed
    )
