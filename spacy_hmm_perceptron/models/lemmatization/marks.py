"""Marks: characters that lemmas have and forms lack, such as `#` between the parts of a compound.

An edit script cannot insert them inside a word. So the ranker works on lemmas without marks, and
`MarkRestorer` inserts them afterwards. Saved weights depend on every template here.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, combine_hashes, find_key, index_keys
from ...kernels.jit import compile_inline, compile_kernel, i64, u64
from ..learning.ranking import RankingDataset, allocate_classification_dataset, choose_candidates
from ..learning.weights import WeightVector
from ..text.code_points import encode_code_points, get_codes, hash_range, hash_strings, hash_suffix
from .candidates.features import append_feature
from .dictionary import LemmaDictionary
from .entries import EntryTable
from .lexicon import build_form_index, find_best_entries, get_label
from .words import MORPH, POS, TAG, EncodedWords, LabeledWords, WordArrays, encode_words, fold_words

MAX_MARK_SEQUENCES = 16  # They are labels, so a model's weight vector must have room for them.
_MIN_LEMMA_TO_FORM_RATIO = 10
_MIN_MARK_COUNT, _MIN_MARK_FREQUENCY = 5, 0.002  # Per distinct pair of form and lemma.
_MIN_POS_RATE = 0.005  # Of the entries of a part of speech.
_MAX_PART_LENGTH = 12
_FIRST_TEMPLATE, _TEMPLATE_COUNT = 300, 30
_SEVERAL_LEMMAS = 0


def learn_mark_sequences(pairs: Collection[tuple[str, str]]) -> list[str]:
    """The most frequent runs of marks in the lemmas of distinct (form, lemma) pairs."""
    form_counts = Counter("".join(form for form, _ in pairs))
    lemma_text = "\n".join(lemma for _, lemma in pairs)
    min_count = max(_MIN_MARK_COUNT, _MIN_MARK_FREQUENCY * len(pairs))
    marks = "".join(
        character
        for character, count in Counter(lemma_text).items()
        if count >= max(min_count, _MIN_LEMMA_TO_FORM_RATIO * form_counts[character])
        and not (character.isalnum() or character.isspace())
    )
    counts = Counter(compile_mark_pattern([marks]).findall(lemma_text))
    return [sequence for sequence, _ in counts.most_common(MAX_MARK_SEQUENCES)]


def compile_mark_pattern(sequences: Sequence[str]) -> re.Pattern[str]:
    """A pattern that captures a run of the characters of `sequences`."""
    marks = re.escape("".join(sequences))
    return re.compile(f"([{marks}]+)" if marks else "(?!)")


def remove_marks(lemmas: Sequence[str], sequences: Sequence[str]) -> Sequence[str]:
    """Each lemma without the characters of `sequences`, unless it has no others."""
    if not sequences:
        return lemmas
    pattern = compile_mark_pattern(sequences)
    return [pattern.sub("", lemma) or lemma for lemma in lemmas]


def _find_unmarked_pos(corpus: EntryTable, unmarked_lemmas: Sequence[str]) -> set[str]:
    """The parts of speech that hardly ever have marks, after adding one entry that has them."""
    values = [corpus.words.labels[index][POS] for index in corpus.words.label_ids.tolist()]
    is_marked = map(str.__ne__, corpus.lemmas, unmarked_lemmas, strict=True)
    counts, marked_counts = Counter(values), Counter(compress(values, is_marked))
    return {pos for pos in counts if pos and marked_counts[pos] + 1 < _MIN_POS_RATE * counts[pos]}


class _PartIndex(NamedTuple):
    """The folded substrings that marks delimit in the corpus's lemmas."""

    hash_table: HashTable
    # The hash of the only lemma that has the part, so that training can leave that lemma out.
    lemma_hashes: NDArray[np.uint64]


class MarkRestorer:
    """Looks up the marks of a known lemma, and classifies each gap of any other.

    A lemma of n characters has n + 1 gaps. A gap's label is 0, or 1 + an index into `sequences`.

    is_pruned: skip the parts of speech whose lemmas hardly ever have marks.
    """

    def __init__(
        self, corpus: EntryTable, sequences: Sequence[str], has_dotless_i: bool, is_pruned: bool
    ) -> None:
        self._pattern, self._has_dotless_i = compile_mark_pattern(sequences), has_dotless_i
        self._insertions, self._lemmas = ["", *sequences], corpus.lemmas
        unmarked = corpus.words._replace(forms=remove_marks(corpus.lemmas, sequences))
        self._unmarked_pos = _find_unmarked_pos(corpus, unmarked.forms) if is_pruned else set()
        # Finding an entry takes only the hashes of its form.
        words = encode_words(unmarked, has_dotless_i).arrays._replace(folded=encode_code_points([]))
        folded = fold_words(corpus.lemmas, has_dotless_i)
        counts, no_dictionary = np.ones(len(folded), np.int64), LemmaDictionary.from_rows([], False)
        self._lexicon = build_form_index(words, counts, hash_strings(folded), no_dictionary)
        lemma_by_part: dict[str, int] = {}
        for lemma, key in dict(zip(folded, words.form_hashes[:, 0].tolist(), strict=True)).items():
            for part in self._pattern.split(lemma)[::2]:
                if lemma_by_part.setdefault(part, key) != key:
                    lemma_by_part[part] = _SEVERAL_LEMMAS
        self._parts = _PartIndex(
            index_keys(hash_strings(list(lemma_by_part)))[0],
            np.array(list(lemma_by_part.values()), np.uint64),
        )

    def restore_marks(self, weights: WeightVector, lemmas: LabeledWords) -> list[str]:
        """Insert marks into those of the normalized `lemmas` that have none."""
        restored, (forms, label_ids, labels) = list(lemmas.forms), lemmas
        markable = [
            index
            for index, label_id in enumerate(label_ids.tolist())
            if labels[label_id][POS] not in self._unmarked_pos
        ]
        if markable:
            selected = LabeledWords([forms[x] for x in markable], label_ids.take(markable), labels)
            for index, lemma in zip(markable, self._insert_marks(weights, selected), strict=True):
                restored[index] = lemma
        return restored

    def _insert_marks(self, weights: WeightVector, lemmas: LabeledWords) -> list[str]:
        words = encode_words(lemmas, self._has_dotless_i)
        restored, entries = list(lemmas.forms), find_best_entries(self._lexicon, words.arrays)
        unknown = []
        for index, entry in enumerate(entries.tolist()):
            if entry >= 0:
                restored[index] = self._lemmas[entry]
            elif not self._pattern.search(restored[index]):
                unknown.append(index)
        if not unknown:
            return restored
        dataset = self._build_dataset(words, unknown)
        labels = dataset.labels.take(choose_candidates(weights, dataset)).tolist()
        insertions = map(self._insertions.__getitem__, labels)
        for index in unknown:
            word = words.normalized[index]
            marked = map(str.__add__, islice(insertions, len(word)), word, strict=True)
            restored[index] = "".join(marked) + next(insertions)
        return restored

    def build_training_dataset(self, words: LabeledWords, max_gap_count: int) -> RankingDataset:
        """An example for each gap of the corpus's lemmas.

        words: the corpus's words, any number of times, with the labels to train on.
        """
        lemmas = [*self._lemmas] * (len(words.forms) // len(self._lemmas))
        label_by_insertion = {text: label for label, text in enumerate(self._insertions)}
        forms, label_ids, gold = [], [], []
        for lemma, label_id in dict.fromkeys(zip(lemmas, words.label_ids.tolist(), strict=True)):
            pieces = self._pattern.split(lemma)
            form = "".join(pieces[::2])
            if not form or fold_words([form], False)[0] != form.lower():
                continue  # Normalization would move its gaps.
            labels, gap = [0] * (len(form) + 1), 0
            for part, marks in zip(pieces[::2], pieces[1::2], strict=False):
                gap += len(part)
                labels[gap] = label_by_insertion.get(marks, 0)
            forms.append(form)
            label_ids.append(label_id)
            gold += labels
            if len(gold) >= max_gap_count:
                break
        unmarked = LabeledWords(forms, np.array(label_ids, np.int64), words.labels)
        dataset = self._build_dataset(
            encode_words(unmarked, self._has_dotless_i), range(len(forms))
        )
        dataset.gold_candidates[:] = dataset.candidate_offsets[:-1] + gold
        return dataset

    def _build_dataset(self, words: EncodedWords, indices: Sequence[int]) -> RankingDataset:
        gap_count = sum(len(words.folded[index]) + 1 for index in indices)
        dataset = allocate_classification_dataset(gap_count, _TEMPLATE_COUNT, len(self._insertions))
        _extract_features(
            self._parts, words.arrays, np.array(indices, np.int64), dataset.shared_features
        )
        return dataset


@compile_inline
def _is_known_part(
    parts: _PartIndex, lemma: NDArray[np.uint32], lemma_hash: int, start: int, stop: int
) -> bool:
    """Whether another lemma has the part `lemma[start:stop]`."""
    part = find_key(parts.hash_table, hash_range(lemma, start, stop))
    return part >= 0 and parts.lemma_hashes[part] != lemma_hash


@compile_kernel
def _extract_features(
    parts: _PartIndex, words: WordArrays, indices: NDArray[np.int64], features: NDArray[np.uint32]
) -> None:
    count = i64(0)
    for index in indices:
        lemma, label = get_codes(words.folded, index), get_label(words, index)
        lemma_hash, size = words.form_hashes[index, 0], len(lemma)
        coarse_tag = label[POS] if label[POS] else label[TAG]
        for gap in range(size + 1):
            # The longest known parts that end and start at the gap.
            left_length = right_length = 0
            for length in range(1, _MAX_PART_LENGTH + 1):
                if length <= gap and _is_known_part(parts, lemma, lemma_hash, gap - length, gap):
                    left_length = length
                stop = gap + length
                if stop <= size and _is_known_part(parts, lemma, lemma_hash, gap, stop):
                    right_length = length
            known = u64(_is_known_part(parts, lemma, lemma_hash, i64(0), gap))
            known += u64(2 * _is_known_part(parts, lemma, lemma_hash, gap, size))
            left, right = hash_range(lemma, gap - 1, gap), hash_range(lemma, gap, gap + 1)
            position = combine_hashes(gap, size)
            remainder = hash_range(lemma, gap, size)
            values = (
                combine_hashes(coarse_tag, known),
                combine_hashes(min(gap, 6) + 8 * min(size - gap, 6), known),
                combine_hashes(min(left_length, 7) + 8 * min(right_length, 7), known >> u64(1)),
                combine_hashes(hash_range(lemma, gap - left_length, gap), known),
                combine_hashes(hash_range(lemma, gap, gap + right_length), known),
                combine_hashes(left, known),
                combine_hashes(label[TAG] + u64(min(size - gap, 6)), known),
                left,
                hash_range(lemma, gap - 2, gap),
                hash_range(lemma, gap - 3, gap),
                hash_range(lemma, gap - 4, gap),
                right,
                hash_range(lemma, gap, gap + 2),
                hash_range(lemma, gap, gap + 3),
                hash_range(lemma, gap, gap + 4),
                combine_hashes(left, right),
                combine_hashes(left, hash_range(lemma, gap, gap + 2)),
                combine_hashes(hash_range(lemma, gap - 2, gap), right),
                hash_range(lemma, i64(0), gap),
                remainder,
                remainder + label[TAG],
                right + label[TAG],
                combine_hashes(left, size - gap) + label[TAG],
                position + label[TAG] + label[MORPH],
                position + coarse_tag,
                position + coarse_tag + hash_range(lemma, i64(0), i64(1)),
                position + coarse_tag + hash_suffix(lemma, i64(1)),
                position + coarse_tag + hash_range(lemma, gap + 1, gap + 2),
                position + coarse_tag + right,
                lemma_hash + u64(gap),
            )
            for template, value in enumerate(values):
                count = append_feature(features, count, _FIRST_TEMPLATE + template, value)
