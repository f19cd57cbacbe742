"""Temperature scaling: making a model's probabilities match its accuracy."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..data.sequences import NO_LABEL, EncodedCorpus
from ..decoding.posteriors import run_forward_backward
from ..decoding.viterbi import decode_lattice
from .model import TaggerModel

# In words. The temperature hardly depends on the size of the corpus, so a sample will do.
_MIN_HELD_OUT, _MAX_HELD_OUT, _MAX_TRAINING = 300, 15_000, 40_000
_CHUNK_COUNT = 20  # Long chunks differ from the rest in topic, as new text will.
# A corpus that is a smaller fraction of the model's data leaves the temperature as it is.
_MIN_NEW_FRACTION = 0.1
_MAX_TEMPERATURE_RATIO, _BISECTION_STEPS = 8, 4  # The rest is interpolated.


def fit_calibrated_model[Model: TaggerModel](
    model: Model, corpus: EncodedCorpus, seed: int
) -> Model:
    """Fit all of `corpus`, with the temperature of a second model tested on held-out chunks."""
    fitted_model = model.fit(corpus, seed)
    if corpus.count_labels() < _MIN_NEW_FRACTION * fitted_model.lexicon.token_count:
        return fitted_model
    offsets = corpus.compute_split_offsets(_CHUNK_COUNT)
    is_held_out = _subsample_chunks(np.arange(len(offsets) - 1) % 5 == 2, offsets, _MAX_HELD_OUT)
    held_out = corpus.select_chunks(offsets, is_held_out)
    training = corpus.select_chunks(
        offsets, _subsample_chunks(~is_held_out, offsets, _MAX_TRAINING)
    )
    if min(held_out.count_labels(), training.count_labels()) < _MIN_HELD_OUT:
        return fitted_model
    calibration_model = model.fit(training, seed, single_run=True)
    return replace(fitted_model, temperature=fit_temperature(calibration_model, held_out))


def _subsample_chunks(
    mask: NDArray[np.bool_], offsets: NDArray[np.int64], word_count: int
) -> NDArray[np.bool_]:
    """An evenly spaced subset of the chunks in `mask` that has about `word_count` words."""
    fraction = min(1.0, word_count / max(np.diff(offsets)[mask].sum(), 1))
    return np.diff(np.ceil(np.cumsum(mask) * fraction), prepend=0) > 0


def fit_temperature(model: TaggerModel, held_out: EncodedCorpus) -> float:
    """Bisect for the temperature at which mean confidence on `held_out` equals accuracy."""
    sequence, has_label = model.encode_corpus(held_out), held_out.labels != NO_LABEL
    lattice, states = model.build_lattice(sequence), model.decode_states(sequence)
    nodes = decode_lattice(lattice, model.transitions, 3 * model.beam_threshold).nodes
    predicted = lattice.find_candidates(states)[has_label]
    correct_count = np.count_nonzero(model.state_labels[states] == held_out.labels)
    accuracy = correct_count / (len(predicted) + 1)  # No finite test shows an accuracy of 1.
    # The confidence at each log temperature. The two bounds stand for all that lie beyond them.
    center, radius = np.log(type(model).temperature), np.log(_MAX_TEMPERATURE_RATIO)
    low, high = center - radius, center + radius
    confidences = {low: 1.0, high: 0.0}
    for _ in range(_BISECTION_STEPS):
        middle = (low + high) / 2
        posteriors, _ = run_forward_backward(lattice, model.transitions, nodes, np.exp(-middle))
        confidences[middle] = posteriors[predicted].mean()
        low, high = (middle, high) if confidences[middle] > accuracy else (low, middle)
    return float(np.exp(np.interp(accuracy, [confidences[high], confidences[low]], [high, low])))
