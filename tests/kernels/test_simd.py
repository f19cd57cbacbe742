import numpy as np
import pytest

from spacy_hmm_perceptron.kernels.jit import compile_kernel
from spacy_hmm_perceptron.kernels.simd import (
    VECTOR_LENGTH,
    accumulate_row,
    create_accumulator,
    store_accumulator,
)


@compile_kernel
def sum_rows(vector, starts, totals):
    sums = create_accumulator()
    for start in starts:
        sums = accumulate_row(sums, vector, start)
    store_accumulator(sums, totals, 1)


@pytest.mark.parametrize("low, high", [(-32768, 32767), (32767, 32767), (-32768, -32768)])
def test_rows_sum_as_in_numpy_without_overflow(low, high):
    rng = np.random.default_rng(0)
    vector = rng.integers(low, high, 500, np.int16, endpoint=True)
    starts = rng.integers(0, len(vector) - VECTOR_LENGTH, 2000, endpoint=True)
    totals = np.zeros(VECTOR_LENGTH + 2, np.int32)
    sum_rows(vector, starts, totals)
    expected = vector[starts[:, None] + np.arange(VECTOR_LENGTH)].sum(axis=0, dtype=np.int64)
    assert totals.tolist() == [0, *expected, 0]
