import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.kernels.hash_table import argsort_hashes, search_sorted_hashes
from spacy_hmm_perceptron.kernels.jit import compile_kernel

KEYS = st.integers(0, 2**64 - 1) | st.integers(0, 3)


@compile_kernel
def search(hashes, key):
    return search_sorted_hashes(hashes, key)


@given(st.lists(KEYS), st.integers(1, 40), KEYS)
def test_search_equals_numpy_for_any_distribution(values, repeat_count, absent_key):
    hashes = np.sort(np.array(values, np.uint64).repeat(repeat_count))
    for key in map(np.uint64, [*values, absent_key]):
        assert search(hashes, key) == np.searchsorted(hashes, key)


@given(st.lists(KEYS))
def test_hashes_are_sorted_stably(values):
    hashes = np.array(values * 2, np.uint64)
    assert argsort_hashes(hashes).tolist() == np.argsort(hashes, stable=True).tolist()
