"""Learning a `SegmentationModel` from gold tokens."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...learning.ranking import RankingDataset, fit_ranker
from ...learning.sequence_training import SequenceTrainer
from ...learning.updates import UPDATE_SIZE
from ...learning.weights import WeightVector
from ..feature_groups import ALL_GROUPS, ELISION_RULE
from ..model import CANDIDATE_SHAPE, JOINABLE_SHAPE, SegmentationModel
from ..multiword.ranking import PREFIX_FACTOR, SUFFIX_FACTOR
from ..multiword.rules import NO_RULE, InducedRules, induce_rules
from ..tokens.records import Tokens, TokenTypes
from ..unicode.characters import APOSTROPHE, LOWERCASE, UPPERCASE
from ..unicode.graphemes import hash_texts
from ..unicode.spans import NO_SEPARATOR, PARAGRAPH_SEPARATOR
from ..vocabulary.entries import ABBREVIATIONS, collect_lexicon_entries
from ..vocabulary.lookup import ABBREVIATION_BIT
from ..weight_layout import (
    BOUNDARY,
    CONTINUE_RULE_FEATURE,
    MAX_RULE_COUNT,
    START_RULE_FEATURE,
    UNMARKED_FEATURE,
    create_initial_vector,
    create_unit_weights,
)
from .augmentation import (
    attach_clitics,
    end_with_initials,
    find_clitics,
    is_elision,
    list_spaced_spellings,
    measure_unmarked_fraction,
    pair_unmarked_sentences,
    recase_sentences,
    surround_words,
)
from .gold_text import (
    GoldTokens,
    TrainingText,
    build_training_text,
    find_boundaries_inside_units,
    find_joinable_categories,
    find_unspaced_scripts,
)
from .ranking_datasets import build_multiword_dataset, build_sentence_dataset, encode_tokens
from .unit_dataset import build_unit_dataset, find_split_token_kinds


class LanguageHints(NamedTuple):
    """What is known of a language apart from the corpus, which overrules it."""

    abbreviations: Collection[str] = ()  # Without their final periods.
    function_words: Collection[str] = ()  # In lower case.


class Hyperparameters(NamedTuple):
    """The settings of one classifier's training."""

    epoch_count: int
    margin: int  # In updates of one weight.
    dropout: float


UNIT_HYPERPARAMETERS = Hyperparameters(12, 30, 0.2)
SENTENCE_HYPERPARAMETERS = Hyperparameters(20, 100, 0.05)
MULTIWORD_HYPERPARAMETERS = Hyperparameters(15, 30, 0.2)
# In updates, towards a start where the conventional rule has one, and where it has none. Doubtful
# starts are rare among the positions, so training underrates them.
_START_BIASES = np.array([25, 15], np.int16)
# A further bias where no final mark precedes, and the number of synthetic successors, depend on the
# fraction of such starts in the corpus: if it has few, users' text has fewer still.
_UNMARKED_FRACTIONS, _UNMARKED_BIASES, _SUCCESSOR_COUNTS = (0, 0.25), (-45, 10), (0, 3)
_MAX_SAMPLE_TOKENS = 300_000  # Only the lexicon uses all of a larger corpus.
# A sentence may start without final punctuation between two roles, if this many do in the training
# data, and at least this fraction of such positions.
_MIN_START_COUNT, _MIN_START_FRACTION = 3, 0.005


def create_untrained_model() -> SegmentationModel:
    """A model that has only its rule features."""
    keys = np.sort(hash_texts(sorted(ABBREVIATIONS)))
    return SegmentationModel(
        unspaced_scripts=np.zeros(0, np.uint32),
        joinable_categories=np.zeros(JOINABLE_SHAPE, bool),
        candidate_starts=np.zeros(CANDIDATE_SHAPE, bool),
        word_keys=keys,
        word_entries=np.full(len(keys), ABBREVIATION_BIT),
        rules=[NO_RULE],
        trigger_keys=np.zeros(0, np.uint64),
        trigger_rules=np.zeros(0, np.int64),
        weights=create_initial_vector(),
        feature_groups=ALL_GROUPS,
    )


def fit_segmentation_model(gold: GoldTokens, hints: LanguageHints, seed: int) -> SegmentationModel:
    """Learn from at least one token."""
    abbreviations = hints.abbreviations
    gold.remove_typo_splits()
    sample = gold.sample_blocks(_MAX_SAMPLE_TOKENS)
    text = build_training_text(sample)
    unspaced_scripts = find_unspaced_scripts(text)
    clitics = find_clitics(gold, hints.function_words)
    has_elisions = any(map(is_elision, clitics))
    spaced_words = list_spaced_spellings(gold, clitics) if has_elisions else {}
    lexicon = collect_lexicon_entries(gold, abbreviations, clitics | spaced_words, unspaced_scripts)
    if indices := find_boundaries_inside_units(text, unspaced_scripts):
        sample = sample.merge_tokens(indices)
        sample.remove_typo_splits()
        text = build_training_text(sample)
    examples = {index: example for index, (example, _) in sample.multiwords.items()}
    typos = {examples[index] for index in sample.typos & examples.keys()}
    induced = induce_rules([*examples.values()], MAX_RULE_COUNT, typos)
    joinable_categories = find_joinable_categories(text)
    if has_elisions:
        joinable_categories[[LOWERCASE, UPPERCASE], APOSTROPHE] = True
        joinable_categories[APOSTROPHE, LOWERCASE] = True
    model = SegmentationModel(
        unspaced_scripts,
        joinable_categories,
        np.zeros(CANDIDATE_SHAPE, bool),
        *lexicon,
        induced.rules,
        *_list_triggers(induced),
        create_initial_vector(joins_abbreviations=_joins_abbreviations(sample, abbreviations)),
        ALL_GROUPS,
    )
    unused_groups = find_split_token_kinds(model.arrays, text) + ELISION_RULE * (not has_elisions)
    model = replace(model, feature_groups=ALL_GROUPS - unused_groups)
    synthetic = [
        surround_words(sample, seed),
        attach_clitics(sample, clitics, spaced_words, seed),
        recase_sentences(sample, str.upper),
    ]
    weights = _fit_units(model, [*map(build_training_text, synthetic), text], seed)
    types = encode_tokens(model.arrays, text)
    model = replace(model, candidate_starts=_find_candidate_starts(text.tokens[:-1]))
    weights = _fit_sentences(replace(model, weights=weights), sample, text.tokens, types, seed)

    gold_rules = np.zeros(len(sample.forms), np.int64)
    for index, example in examples.items():
        gold_rules[index] = induced.rule_ids.get(example, 0)
    dataset = build_multiword_dataset(model.arrays, text, types, gold_rules)
    return replace(model, weights=_fit_ranker(dataset, weights, MULTIWORD_HYPERPARAMETERS, seed))


def _fit_sentences(
    model: SegmentationModel, gold: GoldTokens, tokens: Tokens, types: TokenTypes, seed: int
) -> WeightVector:
    """Learn from the corpus, and from synthetic variants of some of its sentences."""
    fraction = measure_unmarked_fraction(gold)
    successor_count = np.interp(fraction, _UNMARKED_FRACTIONS, _SUCCESSOR_COUNTS)
    synthetic = [recase_sentences(gold, case) for case in (str.upper, str.lower)]
    synthetic += end_with_initials(gold), pair_unmarked_sentences(gold, successor_count, seed)
    texts = list(map(build_training_text, synthetic))
    type_arrays = [types, *(encode_tokens(model.arrays, text) for text in texts)]
    token_arrays = [tokens, *(text.tokens for text in texts)]
    dataset = build_sentence_dataset(model.arrays, token_arrays, type_arrays)
    weights = _fit_ranker(dataset, model.weights, SENTENCE_HYPERPARAMETERS, seed)
    unmarked_bias = round(np.interp(fraction, _UNMARKED_FRACTIONS, _UNMARKED_BIASES))
    weights[[START_RULE_FEATURE + 1, CONTINUE_RULE_FEATURE + 1]] += _START_BIASES * UPDATE_SIZE
    weights[UNMARKED_FEATURE + 1] += unmarked_bias * UPDATE_SIZE
    return weights


def _list_triggers(induced: InducedRules) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """The sorted keys of affixes and forms, and the rule that each makes a candidate."""
    general_ids = set(induced.general_rule_ids)
    general = [induced.rules[rule_id] for rule_id in induced.general_rule_ids]
    affix_keys = PREFIX_FACTOR * hash_texts([rule.prefix for rule in general])
    affix_keys += SUFFIX_FACTOR * hash_texts([rule.suffix for rule in general])
    form_rules = [
        (example.form, rule_id)
        for example, rule_id in induced.rule_ids.items()
        if rule_id not in general_ids
    ]
    keys = np.append(affix_keys, hash_texts([form for form, _ in form_rules]))
    rule_ids = np.array(
        induced.general_rule_ids + [rule_id for _, rule_id in form_rules], np.uint64
    )
    triggers = np.unique(np.column_stack([keys, rule_ids]), axis=0)
    return triggers[:, 0].copy(), triggers[:, 1].astype(np.int64)


def _find_candidate_starts(tokens: Tokens) -> NDArray[np.bool_]:
    """The separators and pairs of roles at which sentences start often enough."""
    separators, roles = tokens["separator"][1:], tokens["role"]
    is_inside = separators != PARAGRAPH_SEPARATOR
    cells = np.ravel_multi_index(
        (separators != NO_SEPARATOR, roles[:-1], roles[1:]), CANDIDATE_SHAPE
    )[is_inside]
    counts = np.bincount(cells, minlength=np.prod(CANDIDATE_SHAPE))
    start_counts = np.bincount(
        cells[tokens["starts_sentence"][1:][is_inside] > 0], minlength=len(counts)
    )
    is_candidate = start_counts >= np.maximum(_MIN_START_COUNT, _MIN_START_FRACTION * counts)
    return is_candidate.reshape(CANDIDATE_SHAPE)


def _joins_abbreviations(gold: GoldTokens, abbreviations: Collection[str]) -> bool:
    """Whether the corpus keeps the periods of known abbreviations at least as often as not."""
    known = {abbreviation.lower() for abbreviation in (*ABBREVIATIONS, *abbreviations)}
    joined_count = sum(form[-1] == "." and form[:-1].lower() in known for form in gold.forms)
    rows = zip(gold.forms, gold.forms[1:], gold.sentence_starts[2:], strict=False)
    split_count = sum(
        next_form == "." and not ends_sentence and form.lower() in known
        for form, next_form, ends_sentence in rows
    )
    return joined_count >= split_count


def _fit_units(model: SegmentationModel, texts: list[TrainingText], seed: int) -> WeightVector:
    datasets = [build_unit_dataset(model.arrays, text, seed) for text in texts]
    epoch_count, margin, dropout = UNIT_HYPERPARAMETERS
    margins = [margin * UPDATE_SIZE] * (BOUNDARY + 1)
    trainer = SequenceTrainer(
        create_unit_weights(model.weights), datasets, margins=margins, dropout=dropout
    )
    rng = np.random.default_rng(seed)
    for dataset in datasets * epoch_count:
        trainer.train_on_sequences(dataset, rng.permutation(dataset.sequences), seed)
    return trainer.compute_average()


def _fit_ranker(
    dataset: RankingDataset, weights: WeightVector, settings: Hyperparameters, seed: int
) -> WeightVector:
    epoch_count, margin, dropout = settings
    return fit_ranker(
        dataset,
        weights,
        epoch_count=epoch_count,
        margin=margin * UPDATE_SIZE,
        dropout=dropout,
        seed=seed,
    )
