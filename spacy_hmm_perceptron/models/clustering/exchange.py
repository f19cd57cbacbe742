"""Word classes by the exchange algorithm (Kneser and Ney 1993; Martin, Liermann and Ney 1998).

The model is p(word | previous word) = p(class | previous class) * p(word | class). With
f(n) = n log n, its log likelihood is, up to a constant,

    sum over class pairs of f(bigram count) - 2 * sum over classes of f(token count).

Each word in turn leaves its class and joins the one where that sum is highest.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...errors import UserError
from ...kernels.arrays import find_argmax
from ...kernels.jit import compile_inline, compile_kernel, i64
from .bigrams import BigramCounts

# A search can end in a local optimum, so cheap ones (classes times bigram types) are repeated.
_RESTART_BUDGET = 50_000_000
_MAX_STARTS = 10
_MAX_PASSES = 20
# Passes stop once one gains less log likelihood than this per token.
_MIN_GAIN_PER_TOKEN = 1e-3
# A smaller gain may be rounding error, and acting on it could empty a class.
_MIN_GAIN = 1e-4
_FIXED_CLASS_COUNT = 2  # The boundary and the left-out words keep a class each, and never move.


def _compute_n_log_n(counts: np.ndarray) -> np.ndarray:
    return counts * np.log(np.maximum(counts, 1))


_N_LOG_N = _compute_n_log_n(np.arange(1 << 16))


class BigramAdjacency(NamedTuple):
    """Row `2 * word` lists the words after `word`, and row `2 * word + 1` those before it."""

    offsets: np.ndarray  # (2 * word_count + 1,) where each row starts in `words` and `counts`
    words: np.ndarray
    counts: np.ndarray
    self_bigram_counts: np.ndarray  # (word_count,), which the rows leave out
    frequencies: np.ndarray  # (word_count,)


class Clustering(NamedTuple):
    """Both tables of `pairs` are kept so that the candidate class is always the last axis."""

    classes: np.ndarray  # (word_count + _FIXED_CLASS_COUNT,)
    pairs: np.ndarray  # [0, c, k]: bigrams of class k then class c; [1, c, k]: of c then k
    sizes: np.ndarray  # (class_count + _FIXED_CLASS_COUNT,) tokens in each class


class _Context(NamedTuple):
    """The classes next to one word. Side 0 follows it and side 1 precedes it."""

    counts: np.ndarray  # (2, class_count + _FIXED_CLASS_COUNT)
    present_classes: np.ndarray  # The same shape: `present_counts[side]` classes with a count
    present_counts: np.ndarray  # (2,)


def compute_level_sizes(class_count: int, word_count: int) -> list[int]:
    """The numbers of classes at three levels, coarse to fine."""
    finest = min(class_count, word_count)
    return [max(2, finest // divisor) for divisor in (8, 3, 1)]


def induce_classes(
    bigrams: BigramCounts,
    class_count: int,
    *,
    seed: int = 0,
    on_pass: Callable[[int], object] = lambda class_count: None,
) -> np.ndarray:
    """The class of each word at each of the `level_sizes`: int32, (word_count, 3).

    Levels are induced separately, so a fine class need not lie inside a coarse one.
    `on_pass` is called with the level's number of classes after each pass over the words.
    """
    word_count = len(bigrams.words)
    if min(word_count, class_count) < 2:
        raise UserError(f"need two or more words and classes, not {word_count} and {class_count}")
    adjacency = build_adjacency(bigrams)
    rng = np.random.default_rng(seed)
    levels = []
    for size in compute_level_sizes(class_count, word_count):
        start_count = np.clip(_RESTART_BUDGET // (size * len(bigrams.counts)), 1, _MAX_STARTS)
        results = (
            _run_local_search(bigrams, adjacency, size, rng, on_pass) for _ in range(start_count)
        )
        levels.append(max(results, key=_compute_log_likelihood).classes[:word_count])
    return np.stack(levels, axis=1)


def _run_local_search(
    bigrams: BigramCounts,
    adjacency: BigramAdjacency,
    class_count: int,
    rng: np.random.Generator,
    on_pass: Callable[[int], object],
) -> Clustering:
    """Search from a random start, in which the most frequent words have a class each."""
    word_count = len(bigrams.words)
    classes = rng.integers(class_count, size=word_count)
    classes[:class_count] = np.arange(class_count)
    clustering = initialize_clustering(bigrams, classes, class_count)
    min_gain = _MIN_GAIN_PER_TOKEN * bigrams.token_count
    for _ in range(_MAX_PASSES):
        gain = exchange_words(adjacency, clustering, 0, word_count)
        on_pass(class_count)
        if gain < min_gain:
            break
    return clustering


def _compute_log_likelihood(clustering: Clustering) -> float:
    return (
        _compute_n_log_n(clustering.pairs[0]).sum() - 2 * _compute_n_log_n(clustering.sizes).sum()
    )


def build_adjacency(bigrams: BigramCounts) -> BigramAdjacency:
    """List the words after and before each word."""
    id_count = len(bigrams.words) + _FIXED_CLASS_COUNT
    is_self_bigram = bigrams.first == bigrams.second
    first, second = bigrams.first[~is_self_bigram], bigrams.second[~is_self_bigram]
    counts = bigrams.counts[~is_self_bigram]
    rows = np.concatenate([2 * first, 2 * second + 1])
    order = np.argsort(rows, kind="stable")
    return BigramAdjacency(
        offsets=np.concatenate([[0], np.bincount(rows, minlength=2 * id_count).cumsum()]),
        words=np.concatenate([second, first])[order],
        counts=np.concatenate([counts, counts])[order],
        self_bigram_counts=_sum_counts_by_id(
            bigrams.first[is_self_bigram], bigrams.counts[is_self_bigram], id_count
        ),
        frequencies=_sum_counts_by_id(bigrams.first, bigrams.counts, id_count),
    )


def initialize_clustering(
    bigrams: BigramCounts, classes: np.ndarray, class_count: int
) -> Clustering:
    """Count class bigrams, given `classes` (word_count,) with values below `class_count`."""
    class_id_count = class_count + _FIXED_CLASS_COUNT
    classes = np.concatenate([classes, np.arange(class_count, class_id_count)]).astype(np.int32)
    cells = classes[bigrams.first] * class_id_count + classes[bigrams.second]
    pairs = _sum_counts_by_id(cells, bigrams.counts, class_id_count * class_id_count).reshape(
        class_id_count, class_id_count
    )
    return Clustering(classes, np.ascontiguousarray([pairs.T, pairs]), pairs.sum(axis=1))


def _sum_counts_by_id(ids: np.ndarray, counts: np.ndarray, id_count: int) -> np.ndarray:
    return np.bincount(ids, weights=counts, minlength=id_count).astype(np.int64)


def exchange_words(
    adjacency: BigramAdjacency, clustering: Clustering, start: int, stop: int
) -> float:
    """Move each word from `start` to `stop` to its best class. Returns the log likelihood won."""
    class_id_count = len(clustering.sizes)
    context = _Context(
        np.zeros((2, class_id_count), np.int64),
        np.zeros((2, class_id_count), np.int64),
        np.zeros(2, np.int64),
    )
    return _exchange_words(
        adjacency, clustering, start, stop, context, np.zeros(class_id_count - _FIXED_CLASS_COUNT)
    )


@compile_kernel
def _exchange_words(
    adjacency: BigramAdjacency,
    clustering: Clustering,
    start: int,
    stop: int,
    context: _Context,
    gains: np.ndarray,
) -> float:
    total_gain = 0.0
    for word in range(start, stop):
        self_bigram_counts, frequency = (
            adjacency.self_bigram_counts[word],
            adjacency.frequencies[word],
        )
        current_class = i64(clustering.classes[word])
        _gather_context(adjacency, clustering.classes, word, context)
        _add_to_class(clustering, context, self_bigram_counts, frequency, current_class, i64(-1))
        _score_classes(clustering, context, self_bigram_counts, frequency, gains)
        best = find_argmax(gains)
        if gains[best] - gains[current_class] > _MIN_GAIN:
            total_gain += gains[best] - gains[current_class]
            current_class = best
        _add_to_class(clustering, context, self_bigram_counts, frequency, current_class, i64(1))
        clustering.classes[word] = current_class
    return total_gain


@compile_inline
def _gather_context(
    adjacency: BigramAdjacency, classes: np.ndarray, word: int, context: _Context
) -> None:
    """Replace the content of `context` with the classes around `word`."""
    for side in range(2):
        for index in range(context.present_counts[side]):
            context.counts[side, context.present_classes[side, index]] = 0
        count, row = 0, 2 * word + side
        for index in range(adjacency.offsets[row], adjacency.offsets[row + 1]):
            other = classes[adjacency.words[index]]
            if context.counts[side, other] == 0:
                context.present_classes[side, count] = other
                count += 1
            context.counts[side, other] += adjacency.counts[index]
        context.present_counts[side] = count


@compile_inline
def _add_to_class(
    clustering: Clustering,
    context: _Context,
    self_bigram_counts: int,
    frequency: int,
    target: int,
    sign: int,
) -> None:
    """Put a word's counts into class `target`, or take them out if `sign` is -1."""
    for side in range(2):
        for other in context.present_classes[side, : context.present_counts[side]]:
            clustering.pairs[side, other, target] += sign * context.counts[side, other]
            clustering.pairs[1 - side, target, other] += sign * context.counts[side, other]
        clustering.pairs[side, target, target] += sign * self_bigram_counts
    clustering.sizes[target] += sign * frequency


@compile_inline
def _score_classes(
    clustering: Clustering,
    context: _Context,
    self_bigram_counts: int,
    frequency: int,
    gains: np.ndarray,
) -> None:
    """Fill `gains` (class_count,) with what each class wins by taking a word that is in none."""
    pairs = clustering.pairs
    for target in range(len(gains)):
        gains[target] = -2 * _delta_n_log_n(clustering.sizes[target], frequency)
        # Both sides and the self-bigrams all land in the cell of the class with itself. The loop
        # below treats each side as if it had that cell alone, so correct for it here.
        inner = pairs[0, target, target]
        after, before = context.counts[0, target], context.counts[1, target]
        if self_bigram_counts or (after and before):
            gains[target] += _delta_n_log_n(
                inner + after, before + self_bigram_counts
            ) - _delta_n_log_n(inner, before)
    for side in range(2):
        for other in context.present_classes[side, : context.present_counts[side]]:
            row, added = pairs[side, other], context.counts[side, other]
            for target in range(len(gains)):
                gains[target] += _delta_n_log_n(row[target], added)


@compile_inline
def _delta_n_log_n(count: int, added: int) -> float:
    """f(count + added) - f(count). Unsigned indices spare the test for negative ones."""
    total = count + added
    if total < len(_N_LOG_N):
        return _N_LOG_N[np.uint64(total)] - _N_LOG_N[np.uint64(count)]
    return total * np.log(total) - count * np.log(max(count, 1))
