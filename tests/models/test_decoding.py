"""The decoder against enumeration of every path."""

from itertools import product

import numpy as np
import pytest

from spacy_hmm_perceptron.models.decoding.lattice import Lattice
from spacy_hmm_perceptron.models.decoding.posteriors import find_nbest_paths, run_forward_backward
from spacy_hmm_perceptron.models.decoding.viterbi import (
    Transitions,
    build_first_order_transitions,
    decode_lattice,
)

LABEL_COUNT = BOUNDARY = 4


def make_random_problem(order, seed):
    """Two short sentences, each word with a random subset of the labels."""
    rng = np.random.default_rng(seed)
    columns = [[BOUNDARY]]
    for length in rng.integers(1, 4, 2):
        columns += [rng.permutation(LABEL_COUNT)[: rng.integers(1, 5)] for _ in range(length)]
        columns.append([BOUNDARY])
    states = np.concatenate(columns).astype(np.uint16)
    lattice = Lattice(
        np.cumsum([0, *map(len, columns)]).astype(np.uint32),
        states,
        (rng.normal(size=len(states)) * (states != BOUNDARY)).astype(np.float32),
    )
    n = LABEL_COUNT + 1
    table = rng.normal(size=(n, n, n)).astype(np.float32)
    if order < 2:
        table[:] = table[0] * order
        return lattice, build_first_order_transitions(table[0], BOUNDARY), table
    table[:, BOUNDARY] = table[BOUNDARY, BOUNDARY]
    rows = np.arange(n * n, dtype=np.uint32).reshape(n, n)
    history_classes = np.arange(n, dtype=np.uint16)
    return lattice, Transitions(table.reshape(-1, n), rows, history_classes, BOUNDARY), table


def enumerate_paths(lattice, table):
    paths = np.array(
        list(product(*map(range, lattice.offsets[:-1], lattice.offsets[1:], strict=False)))
    )
    states = np.pad(lattice.states[paths], ((0, 0), (1, 0)), constant_values=BOUNDARY)
    steps = table[states[:, :-2], states[:, 1:-1], states[:, 2:]]
    scores = steps.sum(axis=1, dtype=float) + lattice.scores[paths].sum(axis=1, dtype=float)
    ranking = np.argsort(-scores)
    return paths[ranking], scores[ranking]


@pytest.fixture(params=product(range(3), range(25)), ids=str)
def problem(request):
    lattice, transitions, table = make_random_problem(*request.param)
    return lattice, transitions, *enumerate_paths(lattice, table)


def test_viterbi_finds_the_best_path(problem):
    lattice, transitions, paths, _ = problem
    assert decode_lattice(lattice, transitions, np.inf)[0].tolist() == paths[0].tolist()


def test_forward_backward_sums_over_all_paths(problem):
    lattice, transitions, paths, scores = problem
    _, nodes = decode_lattice(lattice, transitions, np.inf)
    probabilities, log_partition = run_forward_backward(lattice, transitions, nodes, 0.7)
    weights = np.exp(0.7 * scores)
    expected = np.bincount(paths.ravel(), np.repeat(weights, paths.shape[1])) / weights.sum()
    assert probabilities == pytest.approx(expected)
    assert log_partition == pytest.approx(np.log(weights.sum()))


@pytest.mark.parametrize("n", [1, 7, 10**9])
def test_best_paths_are_the_top_of_all_paths(problem, n):
    lattice, transitions, paths, scores = problem
    _, nodes = decode_lattice(lattice, transitions, np.inf)
    found, found_scores = find_nbest_paths(lattice, transitions, nodes, n)
    assert found.tolist() == paths[:n].tolist()
    assert found_scores == pytest.approx(scores[:n])


def test_a_beam_of_zero_is_greedy():
    lattice, transitions, _ = make_random_problem(1, seed=3)
    path, nodes = decode_lattice(lattice, transitions, 0.0)
    assert len(nodes) == len(path)
    for position in range(1, len(path)):
        options = np.arange(*lattice.offsets[position : position + 2])
        steps = transitions.scores[lattice.states[path[position - 1]], lattice.states[options]]
        assert path[position] == options[np.argmax(steps + lattice.scores[options])]
