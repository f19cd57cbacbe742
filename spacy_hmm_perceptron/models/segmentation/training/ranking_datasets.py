"""The training examples for sentence starts and multiword rules, with jackknifed features."""

import numpy as np
from numpy.typing import NDArray

from ....kernels.jit import compile_kernel, i64
from ...learning.ranking import RankingDataset, allocate_classification_dataset, allocate_dataset
from ..model import ModelArrays
from ..multiword.ranking import (
    MAX_CANDIDATE_RULES,
    MAX_MULTIWORD_FEATURES,
    find_candidate_rules,
    write_context_features,
    write_form_features,
    write_stem_features,
)
from ..sentence_boundaries import MAX_SENTENCE_FEATURES, write_sentence_features
from ..sentence_positions import Context, assign_roles, find_next_position
from ..tokens.records import TOKEN_TYPE, Tokens, TokenTypes, encode_token_type
from ..unicode.graphemes import GRAPHEME, Graphemes, read_graphemes
from ..vocabulary.lookup import get_visible_folds
from .gold_text import TrainingText


def _allocate_graphemes(tokens: Tokens) -> Graphemes:
    return np.empty((tokens["stop"] - tokens["start"]).max() + 1, GRAPHEME)


def encode_tokens(model: ModelArrays, text: TrainingText) -> TokenTypes:
    """The type of each token of `text`, whose roles this also sets."""
    types = np.zeros(len(text.tokens), TOKEN_TYPE)
    _encode_tokens(model, text.data, text.tokens, _allocate_graphemes(text.tokens), types)
    return types


@compile_kernel
def _encode_tokens(
    model: ModelArrays,
    data: NDArray[np.uint8],
    tokens: Tokens,
    graphemes: Graphemes,
    types: TokenTypes,
) -> None:
    for token in tokens[:-1]:
        count = read_graphemes(model.characters, data, token.start, token.stop, graphemes)
        folds = get_visible_folds(token.start, len(data))
        encode_token_type(graphemes, i64(0), count, model.lexicon, folds, types[token.type_id])
    assign_roles(tokens, types, len(tokens) - 1)


def build_sentence_dataset(
    model: ModelArrays, token_arrays: list[Tokens], type_arrays: list[TokenTypes]
) -> RankingDataset:
    """An example with the labels 0 and 1 for each candidate position of some texts."""
    # A text's end record becomes a paragraph of one token, which has no such position.
    tokens, types = np.concatenate(token_arrays), np.concatenate(type_arrays)
    tokens["type_id"] = np.arange(len(tokens))
    dataset = allocate_classification_dataset(len(tokens), MAX_SENTENCE_FEATURES, 2)
    return dataset.truncate(_write_sentence_examples(model, tokens, types, dataset))


@compile_kernel
def _write_sentence_examples(
    model: ModelArrays,
    tokens: Tokens,
    types: TokenTypes,
    dataset: RankingDataset,
) -> int:
    features, offsets = dataset.shared_features, dataset.shared_offsets
    count = zero = i64(0)
    token_count = len(tokens) - 1
    context = find_next_position(model, tokens, types, token_count, Context(zero, zero, zero, zero))
    while context.token_index < token_count:
        offsets[count + 1] = write_sentence_features(
            model, tokens, types, context, features, offsets[count]
        )
        dataset.gold_candidates[count] = 2 * count + tokens[context.token_index].starts_sentence
        count += 1
        context = find_next_position(model, tokens, types, token_count, context)
    return count


def build_multiword_dataset(
    model: ModelArrays, text: TrainingText, types: TokenTypes, gold_rules: NDArray[np.int64]
) -> RankingDataset:
    """An example for each token that has candidate rules. `gold_rules` has each token's, or 0."""
    dataset = allocate_dataset(
        len(text.tokens), MAX_MULTIWORD_FEATURES, MAX_CANDIDATE_RULES + 1, MAX_MULTIWORD_FEATURES
    )
    graphemes, rules = _allocate_graphemes(text.tokens), np.empty(MAX_CANDIDATE_RULES, np.int64)
    count = _write_multiword_examples(
        model, text.data, text.tokens, types, gold_rules, graphemes, rules, dataset
    )
    return dataset.truncate(count)


@compile_kernel
def _write_multiword_examples(
    model: ModelArrays,
    data: NDArray[np.uint8],
    tokens: Tokens,
    types: TokenTypes,
    gold_rules: NDArray[np.int64],
    graphemes: Graphemes,
    rules: NDArray[np.int64],
    dataset: RankingDataset,
) -> int:
    count, zero, offsets = 0, i64(0), dataset.feature_offsets
    for index in range(len(tokens) - 1):
        token = tokens[index]
        stop = read_graphemes(model.characters, data, token.start, token.stop, graphemes)
        rule_count = find_candidate_rules(graphemes, zero, stop, model.rule_index, rules)
        if not rule_count:
            continue
        start = write_form_features(
            types[index], dataset.shared_features, dataset.shared_offsets[count]
        )
        dataset.shared_offsets[count + 1] = write_context_features(
            tokens, types, index, dataset.shared_features, start
        )
        candidate = dataset.gold_candidates[count] = dataset.candidate_offsets[count]
        dataset.labels[candidate], offsets[candidate + 1] = 0, offsets[candidate]
        for rule in rules[:rule_count]:
            candidate += 1
            dataset.labels[candidate] = rule
            offsets[candidate + 1] = write_stem_features(
                graphemes,
                (zero, stop),
                types[index],
                rule,
                model.rule_index,
                model.lexicon,
                get_visible_folds(token.start, len(data)),
                dataset.candidate_features,
                offsets[candidate],
            )
            if rule == gold_rules[index]:
                dataset.gold_candidates[count] = candidate
        count += 1
        dataset.candidate_offsets[count] = candidate + 1
    return count
