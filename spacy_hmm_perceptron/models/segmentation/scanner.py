"""The kernel that turns bytes into tokens, with a cache of each chunk's tokens."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import HashTable, create_hash_table, find_key, find_or_insert_key
from ...kernels.jit import compile_inline, compile_kernel, compile_macro, i64, u64
from ...kernels.string_table import StringArrays, intern_bytes
from ..decoding.lattice import Lattice, allocate_lattice
from ..decoding.viterbi import NODE, Nodes, run_viterbi
from ..learning.ranking import sum_weights
from ..learning.weights import FeatureIndices
from .feature_groups import READER_RULES
from .model import ModelArrays
from .multiword.ranking import (
    MAX_CANDIDATE_RULES,
    MAX_MULTIWORD_FEATURES,
    is_multiword_token,
    rank_rules,
)
from .sentence_boundaries import MAX_SENTENCE_FEATURES, find_sentence_starts
from .tokens.boundaries import (
    MAX_UNIT_FEATURES,
    append_boundary,
    append_unit_candidates,
    write_unit_features,
)
from .tokens.conventional import has_inner_mark, match_conventional_token
from .tokens.records import Tokens, TokenTypes, encode_token_type
from .tokens.special_cases import merge_special_cases
from .tokens.units import (
    PADDING,
    UNIT,
    Units,
    continue_after_abbreviation,
    encode_units,
    find_units,
    match_words,
)
from .unicode.characters import EDGE
from .unicode.graphemes import GRAPHEME, Graphemes, Record, read_graphemes
from .unicode.spans import (
    MAX_CHUNK_BYTES,
    NO_SEPARATOR,
    PARAGRAPH_SEPARATOR,
    SPACE_SEPARATOR,
    TextSpan,
    read_chunk,
    read_separator,
)
from .vocabulary.lookup import ALL_FOLDS
from .weight_layout import BOUNDARY, SINGLE

MAX_CHUNK_TOKENS = MAX_CHUNK_BYTES + 4  # The last character may end past the window.
MAX_CACHED_CHUNKS = 1 << 18
_MAX_CACHED_BYTES = 48  # A longer chunk is unlikely to recur.
# The tokens of a window that start later than this are decoded again with the next window.
_COMMITTED_BYTES = MAX_CHUNK_BYTES * 3 // 4

# The offsets are from the start of the chunk.
CHUNK_TOKEN = np.dtype(
    [("type_id", np.int32), ("start", np.uint16), ("stop", np.uint16)], align=True
)
# Where an interrupted scan resumes, if `byte_index` is not -1, and how full the cache is.
PROGRESS = np.dtype(
    [
        (field, np.int64)
        for field in ("text_index", "byte_index", "token_count", "chunk_count", "cached_count")
    ]
)
_COUNT_BITS = 8


class ScanBuffers(NamedTuple):
    """Buffers for the input and output of a scan."""

    data: NDArray[np.uint8]  # UTF-8, whose code points are loaded.
    text_offsets: NDArray[np.int64]  # The bounds of the texts in `data`.
    tokens: Tokens  # Longer than the texts.
    new_multiwords: NDArray[np.int64]  # Gets the multiword tokens whose type has no words yet.


class Workspace(NamedTuple):
    """The chunk cache, and scratch arrays for one chunk."""

    progress: NDArray[np.void]  # (1,) of PROGRESS
    # From a chunk's key to a range of `chunk_tokens`: its first index, then _COUNT_BITS of length.
    chunk_table: HashTable
    chunk_tokens: NDArray[np.void]  # CHUNK_TOKEN
    graphemes: Graphemes
    units: Units
    lattice: Lattice
    nodes: Nodes
    path: NDArray[np.uint32]
    features: FeatureIndices
    candidate_rules: NDArray[np.int64]
    special_cases: HashTable  # From `build_special_case_table`. No slots if there are none.


def allocate_workspace(special_cases: HashTable) -> Workspace:
    """A workspace with an empty cache."""
    position_count = MAX_CHUNK_TOKENS + 2 * PADDING
    lattice = allocate_lattice(position_count, BOUNDARY)
    lattice.offsets[0] = 0
    return Workspace(
        np.array([(0, -1, 0, 0, 0)], PROGRESS),
        create_hash_table(MAX_CACHED_CHUNKS),
        np.empty(2 * MAX_CACHED_CHUNKS + MAX_CHUNK_TOKENS, CHUNK_TOKEN),
        np.empty(position_count, GRAPHEME),
        np.empty(position_count, UNIT),
        lattice,
        np.empty(len(lattice.states), NODE),
        np.empty(position_count, np.uint32),
        np.empty(max(MAX_UNIT_FEATURES, MAX_SENTENCE_FEATURES, MAX_MULTIWORD_FEATURES), np.uint32),
        np.empty(MAX_CANDIDATE_RULES, np.int64),
        special_cases,
    )


@compile_macro
def _label_units(model: ModelArrays, workspace: Workspace, count: int, next_category: int) -> None:
    """Write the best candidate of unit i to `workspace.path[i + 1]`."""
    units, lattice, features = workspace.units, workspace.lattice, workspace.features
    encode_units(workspace.graphemes, units, count, next_category)
    match_words(workspace.graphemes, units, count, model.lexicon, i64(ALL_FOLDS))
    if model.feature_groups & READER_RULES:
        continue_after_abbreviation(units, count, next_category)
    zero = i64(0)
    append_boundary(lattice, zero)
    for position in range(1, count + 1):
        append_unit_candidates(units, PADDING + position - 1, lattice, position)
        feature_count = write_unit_features(units, PADDING + position - 1, features, zero)
        for candidate in range(lattice.offsets[position], lattice.offsets[position + 1]):
            label = i64(lattice.states[candidate])
            lattice.scores[candidate] = sum_weights(
                model.weights, features, zero, feature_count, label
            )
    append_boundary(lattice, count + 1)
    run_viterbi(lattice, model.transitions, np.inf, workspace.nodes, workspace.path[: count + 2])


@compile_macro
def _encode_new_type(
    model: ModelArrays, workspace: Workspace, first: int, stop: int, token_type: Record
) -> None:
    """Fill in the type of `workspace.graphemes[first:stop]`."""
    graphemes, folds = workspace.graphemes, i64(ALL_FOLDS)
    encode_token_type(graphemes, first, stop, model.lexicon, folds, token_type)
    group = end = i64(0)
    if has_inner_mark(graphemes, first, stop):
        group, end = match_conventional_token(
            graphemes[first:], end, stop - first, model.lexicon, model.feature_groups
        )
    if not (token_type.is_special or (group & model.feature_groups and end == stop - first)):
        rank_rules(
            graphemes,
            (first, stop),
            token_type,
            model.rule_index,
            model.lexicon,
            folds,
            model.weights,
            workspace.candidate_rules,
            workspace.features,
        )


@compile_kernel
def encode_types(
    model: ModelArrays,
    workspace: Workspace,
    strings: StringArrays,
    types: TokenTypes,
    type_ids: NDArray[np.int64],
) -> None:
    """Fill in the types of strings that no scan has found. Each must fit in a chunk."""
    for type_id in type_ids:
        start, stop = strings.offsets[type_id], strings.offsets[type_id + 1]
        count = read_graphemes(model.characters, strings.data, start, stop, workspace.graphemes)
        _encode_new_type(model, workspace, i64(0), count, types[type_id])


@compile_macro
def _tokenize_chunk(
    model: ModelArrays,
    workspace: Workspace,
    strings: StringArrays,
    types: TokenTypes,
    data: NDArray[np.uint8],
    start: int,
    chunk: TextSpan,
) -> int:
    """Write a chunk's tokens after the cached ones, and return their number."""
    graphemes, units = workspace.graphemes, workspace.units
    grapheme_count = read_graphemes(model.characters, data, start, chunk.stop, graphemes)
    is_truncated = chunk.separator.kind == NO_SEPARATOR
    grapheme_count -= is_truncated and grapheme_count > 1  # The last one may be incomplete.
    unit_count = find_units(
        graphemes,
        grapheme_count,
        model.unspaced_scripts,
        model.lexicon,
        model.feature_groups,
        units,
    )
    if unit_count > 1:
        _label_units(model, workspace, unit_count, chunk.next_category)
    first, count = i64(0), 0
    for position in range(1, unit_count + 1):
        if (
            position < unit_count
            and workspace.lattice.states[workspace.path[position + 1]] > SINGLE
        ):
            continue
        stop = i64(units[PADDING + position - 1].stop)
        token_start, token_stop = graphemes[first].start, graphemes[stop].start
        if is_truncated and count and token_stop - start > _COMMITTED_BYTES:
            break
        type_id = intern_bytes(strings, data, token_start, token_stop)
        if types[type_id].first_category == EDGE:
            _encode_new_type(model, workspace, first, stop, types[type_id])
        token = workspace.chunk_tokens[workspace.progress[0].cached_count + count]
        token.type_id, token.start, token.stop = type_id, token_start - start, token_stop - start
        first, count = i64(units[PADDING + position].first), count + 1
    return count


@compile_inline
def _cache_chunk(workspace: Workspace, key: int, token_count: int) -> None:
    """Keep the tokens that `_tokenize_chunk` wrote. A full cache starts again empty."""
    progress = workspace.progress[0]
    find_or_insert_key(
        workspace.chunk_table, key, progress.cached_count << _COUNT_BITS | token_count
    )
    progress.chunk_count += 1
    progress.cached_count += token_count
    is_full = progress.cached_count + MAX_CHUNK_TOKENS > len(workspace.chunk_tokens)
    if is_full or 2 * progress.chunk_count >= len(workspace.chunk_table):
        for slot in range(len(workspace.chunk_table)):
            workspace.chunk_table[slot, 0] = workspace.chunk_table[slot, 1] = 0
        progress.chunk_count = progress.cached_count = 0


@compile_macro
def _classify_tokens(
    model: ModelArrays, features: FeatureIndices, types: TokenTypes, batch: ScanBuffers, count: int
) -> int:
    """Mark sentence starts and multiword tokens. Returns the number of `new_multiwords`."""
    tokens = batch.tokens
    find_sentence_starts(model, tokens, types, count, features)
    new_count = 0
    for index in range(count):
        is_multiword = is_multiword_token(tokens, types, index, model.weights, features)
        tokens[index].is_multiword = is_multiword
        if is_multiword and not types[tokens[index].type_id].word_count:
            batch.new_multiwords[new_count] = index
            new_count += 1
    return new_count


@compile_inline
def _has_capacity(strings: StringArrays) -> bool:
    """Whether the tokens of any chunk fit."""
    size = strings.size[0]
    free_bytes = len(strings.data) - strings.offsets[size]
    return min(len(strings.hashes) - size, free_bytes) >= MAX_CHUNK_TOKENS


@compile_inline
def _append_tokens(
    cached_tokens: NDArray[np.void],
    chunk_start: int,
    separator_kind: int,
    tokens: Tokens,
    count: int,
) -> int:
    """Write a chunk's tokens after `tokens[:count]`, and return the new count."""
    stop = chunk_start
    for cached in cached_tokens:
        token = tokens[u64(count)]
        token.start, token.type_id = chunk_start + cached.start, cached.type_id
        token.separator = SPACE_SEPARATOR if token.start > stop else separator_kind
        token.starts_sentence = separator_kind == PARAGRAPH_SEPARATOR
        stop = token.stop = chunk_start + cached.stop
        count, separator_kind = count + 1, i64(NO_SEPARATOR)
    return count


@compile_macro
def _find_tokens(
    model: ModelArrays,
    workspace: Workspace,
    strings: StringArrays,
    types: TokenTypes,
    batch: ScanBuffers,
) -> int:
    """Returns the number of tokens, or -1 if `strings` is full."""
    (data, text_offsets, tokens, _), progress = batch, workspace.progress[0]
    index, progress.byte_index = progress.byte_index, -1
    first_text, count = (progress.text_index, progress.token_count) if index >= 0 else (0, 0)
    separator_kind = i64(tokens[count].separator)
    for text_index in range(first_text, len(text_offsets) - 1):
        text_stop = text_offsets[text_index + 1]
        if index < 0:
            index = read_separator(model.characters, data, text_offsets[text_index], text_stop).stop
            separator_kind = i64(PARAGRAPH_SEPARATOR)
        while index < text_stop:
            chunk = read_chunk(model.characters, model.joinable_categories, data, index, text_stop)
            is_cacheable = chunk.stop - index <= _MAX_CACHED_BYTES
            entry = find_key(workspace.chunk_table, chunk.key) if is_cacheable else -1
            first, token_count = entry >> _COUNT_BITS, entry & (1 << _COUNT_BITS) - 1
            if entry < 0:
                if not _has_capacity(strings):
                    progress.text_index, progress.byte_index = text_index, index
                    progress.token_count, tokens[count].separator = count, separator_kind
                    return -1
                first = progress.cached_count
                token_count = _tokenize_chunk(model, workspace, strings, types, data, index, chunk)
                if is_cacheable:
                    _cache_chunk(workspace, chunk.key, token_count)
            cached_tokens = workspace.chunk_tokens[u64(first) : u64(first + token_count)]
            count = _append_tokens(cached_tokens, index, separator_kind, tokens, count)
            separator = chunk.separator
            if separator.kind == NO_SEPARATOR:
                separator = read_separator(
                    model.characters, data, tokens[count - 1].stop, text_stop
                )
            index, separator_kind = separator.stop, separator.kind
        index = -1
    return count


@compile_kernel
def scan_batches(
    model: ModelArrays,
    workspace: Workspace,
    strings: StringArrays,
    types: TokenTypes,
    batch: ScanBuffers,
) -> Iterator[tuple[int, int]]:
    """At each step, tokenize the texts that `batch` then holds.

    This is a generator because passing its arrays takes longer than tokenizing a paragraph. The
    caller must keep them alive.

    types: as long as the capacity of `strings`.
    YIELDS: The number of tokens, and that of `new_multiwords`. The
        first is -1 if `strings` needs capacity for MAX_CHUNK_TOKENS more strings and bytes; a new
        generator then resumes the batch.
    """
    while True:
        count, new_count = _find_tokens(model, workspace, strings, types, batch), 0
        if count >= 0:
            end = batch.tokens[count]
            end.type_id, end.separator, end.role = 0, PARAGRAPH_SEPARATOR, EDGE
            if len(workspace.special_cases):
                count = merge_special_cases(
                    workspace.special_cases, batch.data, batch.tokens, types, count
                )
            new_count = _classify_tokens(model, workspace.features, types, batch, count)
        yield count, new_count
