"""The training sequences for token boundaries, with jackknifed lexicon features."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.jit import compile_inline, compile_kernel, i64
from ...decoding.lattice import Lattice, allocate_lattice, trim_lattice
from ...learning.sequence_training import SequenceDataset
from ...learning.weights import FeatureIndices
from ..feature_groups import TOKEN_KINDS
from ..model import ModelArrays
from ..scanner import MAX_CHUNK_TOKENS
from ..tokens.boundaries import (
    MAX_UNIT_FEATURES,
    append_boundary,
    append_unit_candidates,
    get_unit_label,
    is_forced_boundary,
    write_unit_features,
)
from ..tokens.conventional import match_conventional_token
from ..tokens.units import PADDING, UNIT, Units, encode_units, find_units, match_words
from ..unicode.characters import CharacterTable
from ..unicode.graphemes import GRAPHEME, Graphemes, read_graphemes
from ..unicode.spans import read_chunk, read_separator
from ..unicode.urls import find_url
from ..vocabulary.lookup import get_visible_folds
from ..weight_layout import BOUNDARY
from .gold_text import TrainingText

_MAX_POSITIONS = 500_000  # Of more units, a random sample is used.
_MIN_SEQUENCE_LENGTH = 10  # A chunk's sequence ends at the first sentence start after this.
_TOKEN_START, _SENTENCE_START = 1, 2
_MAX_EXCEPTIONS = 2  # So few cases do not show a convention.


class _UnitExamples(NamedTuple):
    features: FeatureIndices
    feature_offsets: NDArray[np.int64]
    lattice: Lattice
    labels: NDArray[np.uint16]


def _mark_text(
    model: ModelArrays, text: TrainingText
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """For each byte, whether a token or a sentence starts there; and the rows of `_find_chunks`."""
    data, tokens = text.data, text.tokens[:-1]
    marks = np.zeros(len(data) + 1, np.uint8)
    marks[tokens["start"]] = np.where(tokens["starts_sentence"], _SENTENCE_START, _TOKEN_START)
    chunks = np.empty((len(data), 3), np.int64)
    return marks, chunks[: _find_chunks(model.characters, model.joinable_categories, data, chunks)]


def find_split_token_kinds(model: ModelArrays, text: TrainingText) -> int:
    """The bits of the kinds of conventional token that the corpus mostly does not keep whole."""
    counts = np.zeros((max(TOKEN_KINDS) + 1, 2), np.int64)
    graphemes = np.empty(MAX_CHUNK_TOKENS + 1, GRAPHEME)
    _count_conventional_tokens(model, text.data, *_mark_text(model, text), graphemes, counts)
    return sum(kind for kind in TOKEN_KINDS if counts[kind, 0] > counts[kind, 1] + _MAX_EXCEPTIONS)


@compile_kernel
def _count_conventional_tokens(
    model: ModelArrays,
    data: NDArray[np.uint8],
    marks: NDArray[np.uint8],
    chunks: NDArray[np.int64],
    graphemes: Graphemes,
    counts: NDArray[np.int64],
) -> None:
    """Count in `counts[kind, is_whole]`. A match that is part of a longer token is not whole."""
    for chunk in chunks:
        count = read_graphemes(model.characters, data, chunk[0], chunk[1], graphemes)
        first = url_start = url_stop = i64(0)
        while first < count:
            if first >= url_start:
                first = url_stop
                url_start, url_stop = find_url(graphemes, first, count)
                continue
            kind, stop = match_conventional_token(
                graphemes, first, url_start, model.lexicon, model.feature_groups
            )
            is_whole = marks[graphemes[first].start] > 0
            for index in range(first + 1, stop):
                is_whole &= marks[graphemes[index].start] == 0
            is_whole &= stop == count or marks[graphemes[stop].start] > 0
            counts[kind, i64(is_whole)] += 1
            first = max(stop, first + 1)


def build_unit_dataset(model: ModelArrays, text: TrainingText, seed: int) -> SequenceDataset:
    """A sequence for each chunk of several units."""
    data, (marks, chunks) = text.data, _mark_text(model, text)
    capacity = _MAX_POSITIONS + 2 * MAX_CHUNK_TOKENS
    examples = _UnitExamples(
        np.empty(capacity * MAX_UNIT_FEATURES, np.uint32),
        np.zeros(capacity + 1, np.int64),
        allocate_lattice(capacity, BOUNDARY),
        np.empty(capacity, np.uint16),
    )
    count = _write_unit_examples(
        model,
        data,
        marks,
        chunks[np.random.default_rng(seed).permutation(len(chunks))],
        np.empty(MAX_CHUNK_TOKENS + 1, GRAPHEME),
        np.empty(MAX_CHUNK_TOKENS + 2 * PADDING, UNIT),
        examples,
    )
    lattice = trim_lattice(examples.lattice._replace(offsets=examples.lattice.offsets[: count + 1]))
    boundaries = np.flatnonzero(examples.labels[:count] == BOUNDARY)
    return SequenceDataset(
        examples.features,
        examples.feature_offsets[: count + 1],
        np.arange(count, dtype=np.uint32).reshape(-1, 1),
        1,
        lattice,
        lattice.find_candidates(examples.labels[:count]),
        np.column_stack([boundaries[:-1], boundaries[1:]]),
    )


@compile_kernel
def _find_chunks(
    characters: CharacterTable,
    joinable_categories: NDArray[np.bool_],
    data: NDArray[np.uint8],
    chunks: NDArray[np.int64],
) -> int:
    """Write a row (start, stop, next category) for each chunk. Returns their number."""
    count, index = 0, read_separator(characters, data, i64(0), len(data)).stop
    while index < len(data):
        chunk = read_chunk(characters, joinable_categories, data, index, len(data))
        chunks[count, 0], chunks[count, 1], chunks[count, 2] = (
            index,
            chunk.stop,
            chunk.next_category,
        )
        count, index = count + 1, chunk.separator.stop
    return count


@compile_inline
def _end_sequence(examples: _UnitExamples, position: int) -> int:
    append_boundary(examples.lattice, position)
    examples.feature_offsets[position + 1] = examples.feature_offsets[position]
    examples.labels[position] = BOUNDARY
    return position + 1


@compile_kernel
def _write_unit_examples(
    model: ModelArrays,
    data: NDArray[np.uint8],
    marks: NDArray[np.uint8],
    chunks: NDArray[np.int64],
    graphemes: Graphemes,
    units: Units,
    examples: _UnitExamples,
) -> int:
    """Returns the number of positions. `marks` has each byte that starts a token or sentence."""
    examples.lattice.offsets[0] = 0
    position, offsets = _end_sequence(examples, i64(0)), examples.feature_offsets
    for chunk in chunks:
        grapheme_count = read_graphemes(model.characters, data, chunk[0], chunk[1], graphemes)
        count = find_units(
            graphemes,
            grapheme_count,
            model.unspaced_scripts,
            model.lexicon,
            model.feature_groups,
            units,
        )
        if count == 1 or position > _MAX_POSITIONS:
            continue
        encode_units(graphemes, units, count, chunk[2])
        match_words(graphemes, units, count, model.lexicon, get_visible_folds(chunk[0], len(data)))
        starts_token, sequence_start = True, position
        for index in range(PADDING, PADDING + count):
            is_last = index + 1 == PADDING + count
            next_mark = (
                _SENTENCE_START if is_last else marks[graphemes[units[index + 1].first].start]
            )
            ends_token = next_mark > 0 or is_forced_boundary(units, index + 1)
            append_unit_candidates(units, index, examples.lattice, position)
            offsets[position + 1] = write_unit_features(
                units, index, examples.features, offsets[position]
            )
            examples.labels[position] = get_unit_label(starts_token, ends_token)
            position, starts_token = position + 1, ends_token
            is_long = position - sequence_start >= _MIN_SEQUENCE_LENGTH
            if is_last or (is_long and next_mark == _SENTENCE_START):
                position = sequence_start = _end_sequence(examples, position)
    return position
