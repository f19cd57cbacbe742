"""Jackknifing: encoding a corpus so that the perceptron meets words as it will in new text."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.casing import split_caseless_types
from ..data.labels import LabelSet
from ..data.sequences import (
    BOUNDARY,
    IS_TITLE_CASE,
    IS_UPPER_CASE,
    IS_USUALLY_LOWER_CASE,
    NO_LABEL,
    STARTS_WITH_LETTER,
    EncodedCorpus,
    TypeIds,
    WordFlags,
)
from ..decoding.lattice import Lattice, build_lattice, concatenate_lattices
from ..learning.sequence_training import SequenceDataset
from ..learning.weights import FeatureIndices
from ..lexical.columns import LexicalAttributes
from .features import (
    OFFSETS,
    PairGroups,
    count_full_pairs,
    extract_pair_features,
    extract_word_features,
    get_pair_templates,
    select_paired_attributes,
)
from .lexical_model import LexiconIndex
from .model import Perceptron

# A step is one update, so text with no sentence boundaries must be split to be learned.
_MAX_SEQUENCE_LENGTH = 250
_SUBSTITUTED_NAME_FRACTION = 0.15


def split_long_sentences(corpus: EncodedCorpus) -> EncodedCorpus:
    """Insert boundaries into sentences that are too long for one step."""
    positions = np.arange(len(corpus.type_ids))
    depths = positions - np.maximum.accumulate(np.where(corpus.type_ids == BOUNDARY, positions, 0))
    offsets = np.flatnonzero((depths > 0) & (depths % _MAX_SEQUENCE_LENGTH == 0))
    type_ids = np.insert(corpus.type_ids, offsets, BOUNDARY)
    return EncodedCorpus(corpus.words, type_ids, np.insert(corpus.labels, offsets, NO_LABEL))


def substitute_names(
    corpus: EncodedCorpus, labels: LabelSet, flags: WordFlags, rng: np.random.Generator
) -> TypeIds:
    """The corpus's word types, with capitalized common words in place of some of its names.

    A treebank has few names such as `Rose`, so their lower case would outweigh their capital.
    """
    tags = np.array([*(label[0] for label in labels.values), ""])  # The last is for NO_LABEL.
    is_open_class = np.isin(tags, ("NOUN", "VERB", "ADJ"))[corpus.labels]
    type_ids, position_flags = corpus.type_ids.copy(), flags[corpus.type_ids]
    is_capitalized = position_flags & (IS_TITLE_CASE | IS_UPPER_CASE) == IS_TITLE_CASE
    is_common = is_capitalized & (position_flags & IS_USUALLY_LOWER_CASE != 0)
    common_words = np.unique(type_ids[is_common & is_open_class])
    inner = np.flatnonzero(is_capitalized & (np.roll(position_flags, 1) & STARTS_WITH_LETTER != 0))
    names = inner[(tags == "PROPN")[corpus.labels[inner]]]
    if len(common_words) and 2 * len(names) > len(inner):  # Not so in German.
        names = names[rng.random(len(names)) < _SUBSTITUTED_NAME_FRACTION]
        type_ids[names] = rng.choice(common_words, len(names))
    return type_ids


class JackknifedWords(NamedTuple):
    """A corpus in which a word has a type for each fold that it occurs in."""

    type_ids: TypeIds
    lattice: Lattice  # Scored by the lexical model.
    paired_attributes: LexicalAttributes
    word_features: list[FeatureIndices]  # These two have an array for each fold.
    group_sizes: list[NDArray[np.int64]]


def jackknife_words(
    model: Perceptron,
    lexicon_index: LexiconIndex,
    corpus: EncodedCorpus,
    shown_ids: TypeIds,
    is_caseless: NDArray[np.bool_],
    lex_attrs: LexicalAttributes,
    fold_count: int,
) -> JackknifedWords:
    """Encode each fold's words with label counts that leave the fold out.

    Otherwise no word would be unknown, and the lexicon would look far more reliable than it is.

    model: its lexicon must include `corpus`, and `lexicon_index` must be its own.
    shown_ids: the word types to encode, where they may differ from those that were counted.
    lex_attrs: row 2 * i has the attributes of word i, and the next those of its caseless type.
    """
    word_ids = model.lexicon.get_word_ids(corpus.words)
    type_ids = np.zeros(len(corpus.type_ids), np.uint32)
    lattices, paired_attributes, word_features, group_sizes = [], [], [], []
    type_count = 0
    for start, stop in pairwise(corpus.compute_split_offsets(fold_count)):
        fold = slice(start, stop + 1)
        entry_counts = model.lexicon.subtract_occurrences(
            word_ids[corpus.type_ids[fold]], corpus.labels[fold]
        )
        variants, fold_type_ids = split_caseless_types(shown_ids[fold], is_caseless[fold])
        fold_attrs = lex_attrs[variants]
        lexical_model = lexicon_index.count_labels(entry_counts)
        candidates = lexical_model.select_candidates(fold_attrs)
        lattices.append(build_lattice(fold_type_ids[:-1], candidates))
        paired_attributes.append(select_paired_attributes(fold_attrs, model.pair_groups))
        features, offsets = extract_word_features(fold_attrs)
        word_features.append(features)
        group_sizes.append(np.diff(offsets))
        type_ids[fold] = np.where(fold_type_ids == BOUNDARY, BOUNDARY, type_count + fold_type_ids)
        type_count += len(variants)
    lattices.append(build_lattice(type_ids[-1:], candidates))  # The final boundary.
    lattice = _add_gold_candidates(
        concatenate_lattices(lattices), corpus.labels, lexical_model.min_score
    )
    return JackknifedWords(
        type_ids, lattice, np.concatenate(paired_attributes), word_features, group_sizes
    )


def build_dataset(
    words: JackknifedWords, corpus: EncodedCorpus, groups: PairGroups
) -> SequenceDataset:
    """Add pair features, and list each position's groups. Empties `words.word_features`."""
    type_ids, lattice = words.type_ids, words.lattice
    # Only ambiguous positions are scored. Each has two groups of its own for its pair features:
    # those that apply to all factors, and the rest.
    ambiguous = np.flatnonzero(np.diff(lattice.offsets) > 1)
    full_count = count_full_pairs(groups)
    pair_sizes = np.tile([full_count, len(get_pair_templates(groups)) - full_count], len(ambiguous))
    group_offsets = np.cumsum(np.concatenate([[0], *words.group_sizes, pair_sizes]))
    word_group_count = len(group_offsets) - 1 - len(pair_sizes)
    features, start = np.empty(group_offsets[-1], np.uint32), 0
    while words.word_features:  # Freeing each array as it is copied lowers the peak memory.
        fold_features = words.word_features.pop(0)
        features[start : (start := start + len(fold_features))] = fold_features
    extract_pair_features(words.paired_attributes, type_ids, ambiguous, groups, features[start:])
    position_groups = np.zeros((len(type_ids), 2 + len(OFFSETS)), np.uint32)
    position_groups[ambiguous, 0] = word_group_count + 2 * np.arange(len(ambiguous))
    position_groups[ambiguous, -1] = position_groups[ambiguous, 0] + 1
    for offset_index, offset in enumerate(OFFSETS):
        neighbors = _shift_types(type_ids, offset)
        position_groups[:, 1 + offset_index] = neighbors * len(OFFSETS) + offset_index
    boundaries = corpus.get_boundaries()
    return SequenceDataset(
        features=features,
        group_offsets=group_offsets,
        position_groups=position_groups,
        full_group_count=2,
        lattice=lattice,
        gold_candidates=lattice.find_candidates(corpus.labels),
        sequences=np.stack([boundaries[:-1], boundaries[1:]], axis=1),
    )


def _shift_types(type_ids: TypeIds, offset: int) -> TypeIds:
    """The type at `offset` from each position, or the boundary if one lies between."""
    shifted = np.roll(type_ids, -offset)
    return shifted * (np.roll(type_ids, -offset // 2) != BOUNDARY) if abs(offset) == 2 else shifted


def _add_gold_candidates(lattice: Lattice, labels: NDArray[np.int64], score: int) -> Lattice:
    is_missing = (lattice.find_candidates(labels) < 0) & (labels != NO_LABEL)
    stops = lattice.offsets[1:][is_missing].astype(np.int64)
    return Lattice(
        (lattice.offsets + np.append(0, np.cumsum(is_missing))).astype(np.uint32),
        np.insert(lattice.states, stops, labels[is_missing]),
        np.insert(lattice.scores, stops, score),
    )
