import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_perceptron.kernels.arrays import find_most_probable
from spacy_hmm_perceptron.kernels.jit import compile_kernel


@compile_kernel
def call_find_most_probable(probabilities):
    return find_most_probable(probabilities)


@given(st.lists(st.floats(0, 2, width=32), min_size=1), st.integers(1, 40))
def test_the_most_probable_outcome_is_the_first_maximum(values, repeat_count):
    probabilities = np.array(values * repeat_count, np.float32)
    assert call_find_most_probable(probabilities) == probabilities.argmax()
