"""Readable names for the perceptron's features, for explanations."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..lexical import columns
from ..lexical.columns import LexicalAttributes
from ..lexical.lexicon_features import FREQUENCY_BIN_EDGES, PROBABILITY_BIN_EDGES
from ..tagging.model import WordTypes
from .distant_words import DISTANT_WORD_NAMES, list_distant_words
from .features import (
    DISTANT_OFFSETS,
    OFFSETS,
    WORD_TEMPLATES,
    count_full_pairs,
    extract_pair_features,
    extract_word_features,
    get_pair_templates,
    select_paired_attributes,
)
from .stems import format_stem_attribute
lazy from .model import Perceptron

# A name applies from its column up to the next one that has a name.
_NAMES = frozendict(
    {
        columns.LOWER: "lower",
        columns.SHAPE: "shape",
        columns.SUFFIX_2: "suffix",
        columns.TOP_TAG: "top tag",
        columns.AMBIGUITY_CLASS: "ambiguity class",
        columns.CLASS: "class",
        columns.WORD: "word",
        columns.LENGTH: "length",
        columns.FIRST_SEGMENT: "first segment",
        columns.LAST_SEGMENT: "last segment",
        columns.SUFFIX: "suffix",
        columns.PREFIX: "prefix",
        columns.TOP_LABEL: "top label",
        columns.RANKED_TAG: "lexicon tag",
        columns.FREQUENCY: "frequency",
        columns.SUFFIX_LABEL: "suffix prediction",
        columns.PREFIX_TAG: "prefix prediction",
        columns.CLASS_TAG: "class prediction",
        columns.KNOWN_PREFIX_TAG: "known prefix tag",
        columns.KNOWN_SUFFIX_TAG: "known suffix tag",
        columns.KNOWN_AFFIX_TAGS: "known affix tags",
        columns.PREFIX_TAG_AND_SUFFIX_2: "prefix prediction with suffix",
        columns.CASE_RANK: "case rank",
        columns.OTHER_CASE_CLASS: "class of other case",
        columns.INFIX: "infix",
        columns.DICTIONARY_ENTRY: "dictionary",
        columns.DICTIONARY_ENTRY_AND_SUFFIX: "dictionary with suffix",
        columns.DICTIONARY_TAG: "dictionary tag",
        columns.STEM: "same stem",
    }
)
_OFFSET_NAMES = frozendict(
    {offset: f"{offset:+}" for offset in OFFSETS}
    | dict(zip(DISTANT_OFFSETS, DISTANT_WORD_NAMES, strict=True))
)
_TAG_FIELD_COUNTS = frozendict({columns.AMBIGUITY_CLASS: 3, columns.KNOWN_AFFIX_TAGS: 2})
_PROBABILITY_BINS = [
    f"{low:.0%}-{high:.0%}" for low, high in pairwise((0, *PROBABILITY_BIN_EDGES, 1))
]
_FREQUENCY_BINS = [
    *(f"at most {n}" for n in FREQUENCY_BIN_EDGES),
    f"over {FREQUENCY_BIN_EDGES[-1]}",
]


class NamedFeature(NamedTuple):
    """A feature of the center of a window."""

    name: str
    feature_index: int
    is_full: bool  # Otherwise it applies to vectorized factors only.


def iter_named_features(
    model: Perceptron, words: Sequence[str], lex_attrs: LexicalAttributes
) -> Iterator[NamedFeature]:
    """The features of the center of an odd number of words, whose `lex_attrs` are complete."""
    center = len(words) // 2
    boundary_attrs, _ = model.extract_attributes(WordTypes.from_words([""]))
    model.lexical_model.select_candidates(boundary_attrs)
    # Type 0 is the boundary, and word i is type i + 1 at position i + 1.
    type_attrs = np.vstack([boundary_attrs, lex_attrs[:, : columns.COLUMN_COUNT]])
    type_ids = np.pad([(i + 1) * bool(word) for i, word in enumerate(words)], 1).astype(np.uint32)
    roles = type_attrs[:, columns.ROLE].copy()
    distant_types = list_distant_words(roles, type_ids, center + 1)
    offset_types = dict(zip(DISTANT_OFFSETS, distant_types, strict=True))
    offset_types |= {offset: int(type_ids[center + 1 + offset]) for offset in OFFSETS}

    def format_attribute(column: int, offset: int) -> str:
        type_id = offset_types[offset]
        word = words[type_id - 1] if type_id else ""
        if column >= columns.COLUMN_COUNT:
            name = "custom feature"
            text = model.extract_custom_features(word)[column - columns.COLUMN_COUNT]
        else:
            first_column = max(named for named in _NAMES if named <= column)
            name, index = _NAMES[first_column], column - first_column
            text = "<boundary>"
            if word:
                value = int(type_attrs[type_id, column])
                text = _format_value(first_column, index, word, value, model)
        return f"{name}[{_OFFSET_NAMES[offset]}]={text}" if offset else f"{name}={text}"

    features, group_offsets = extract_word_features(lex_attrs)
    for offset_index, offset in enumerate(OFFSETS):
        custom_columns = range(columns.COLUMN_COUNT, lex_attrs.shape[1] if abs(offset) < 2 else 0)
        templates = [*WORD_TEMPLATES[offset_index], *custom_columns]
        present = [column for column in templates if lex_attrs[center + offset, column]]
        group = (center + offset) * len(OFFSETS) + offset_index
        indices = features[group_offsets[group] : group_offsets[group + 1]].tolist()
        for column, feature_index in zip(present, indices, strict=True):
            yield NamedFeature(format_attribute(column, offset), feature_index, offset == 0)
    groups = model.pair_groups
    paired_attributes = select_paired_attributes(type_attrs, groups)
    (pairs,) = extract_pair_features(paired_attributes, type_ids, np.array([center + 1]), groups)
    for index, template in enumerate(get_pair_templates(groups)):
        first = format_attribute(template.first_column, template.first_offset)
        second = format_attribute(template.second_column, template.second_offset)
        yield NamedFeature(
            f"{first} & {second}", int(pairs[index]), index < count_full_pairs(groups)
        )


def _format_value(column: int, index: int, word: str, value: int, model: Perceptron) -> str:
    """The `value` of the attribute in `column + index`."""
    lower, labels = word.lower(), model.labels
    match column:
        case columns.WORD:
            return word
        case columns.LOWER:
            return lower
        case (
            columns.SUFFIX_2 | columns.PREFIX_TAG_AND_SUFFIX_2 | columns.DICTIONARY_ENTRY_AND_SUFFIX
        ):
            return lower[-2:]
        case columns.FIRST_SEGMENT | columns.LAST_SEGMENT:
            segments = re.findall(r"[^-\s]+", lower) or [lower]
            return segments[0 if column == columns.FIRST_SEGMENT else -1]
        case columns.SUFFIX:
            return lower[-1 - index :]
        case columns.PREFIX:
            return lower[: index + 1]
        case columns.INFIX:
            is_short = len(word) <= columns.SHORT_WORD_LENGTH
            return lower[index : index + 1] if is_short else lower[-4 - index : -1 - index]
        case columns.SHAPE:
            return value.to_bytes(8).lstrip(b"\0").decode("latin-1")
        case columns.CASE_RANK:
            return str(value // 16)
        case columns.OTHER_CASE_CLASS:
            return str(value // 16 - 1) if value >= 16 else "none"
        case columns.LENGTH:
            return str(value)
        case columns.CLASS:
            return f"{index + 1}:{value - 1}"
        case columns.DICTIONARY_ENTRY | columns.DICTIONARY_TAG:
            return model.dictionary.format_attribute(column, value)
        case columns.STEM:
            return format_stem_attribute(value, word, model.factors, labels.coarse_tag_names)
    fields = [(value >> columns.FIELD_BITS * i) % (1 << columns.FIELD_BITS) - 1 for i in range(3)]
    if column == columns.FREQUENCY:
        return _FREQUENCY_BINS[fields[0]]
    is_label = column in (columns.TOP_LABEL, columns.SUFFIX_LABEL)
    names = labels.names if is_label else labels.coarse_tag_names
    tags = "/".join(names[tag] for tag in fields[: _TAG_FIELD_COUNTS.get(column, 1)] if tag >= 0)
    if column in (columns.RANKED_TAG, columns.CLASS_TAG):
        tags += f" ({_PROBABILITY_BINS[fields[1]]})"
    return tags or "none"
