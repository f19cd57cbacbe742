import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.kernels.hash_table import argsort_hashes


@given(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 3)))
def test_hashes_are_sorted_stably(values):
    hashes = np.array(values * 2, np.uint64)
    assert argsort_hashes(hashes).tolist() == np.argsort(hashes, stable=True).tolist()
