import numpy as np
import pytest

from spacy_hmm_perceptron.models.hmm.model import HMM
from spacy_hmm_perceptron.models.perceptron.model import Perceptron
from spacy_hmm_perceptron.models.tagging.calibration import fit_calibrated_model
from spacy_hmm_perceptron.models.tagging.probabilities import decode_with_confidence

from .helpers import make_corpus


def make_noisy_corpus(seed, sentence_count):
    """Each word has its own label with probability 0.8, so no tagger can do better."""
    rng = np.random.default_rng(seed)
    words = rng.integers(8, size=(sentence_count, 10))
    labels = (words + (rng.random(words.shape) > 0.8)) % 2
    rows = zip(words.tolist(), labels.tolist(), strict=True)
    return make_corpus(
        *(" ".join(f"{'abcdefgh'[w]}/{'AB'[t]}" for w, t in zip(*row, strict=True)) for row in rows)
    )


@pytest.mark.parametrize(
    "model_type, settings",
    [(Perceptron, {"order": 1}), (HMM, {"order": 2, "smoothing": "add-one"})],
)
def test_mean_confidence_matches_accuracy_on_new_text(model_type, settings):
    corpus, labels = make_noisy_corpus(0, 1000)
    model = fit_calibrated_model(model_type(labels=labels, **settings), corpus, 0)
    test, _ = make_noisy_corpus(1, 500)
    predicted, confidences = decode_with_confidence(model, model.encode_corpus(test))
    is_word = test.type_ids != 0
    assert model.temperature != model_type.temperature
    accuracy = (predicted == test.labels)[is_word].mean()
    assert confidences[is_word].mean() == pytest.approx(accuracy, abs=0.03)


def test_a_tiny_corpus_keeps_the_default_temperature():
    corpus, labels = make_noisy_corpus(0, 20)
    model = fit_calibrated_model(Perceptron(labels=labels, order=1), corpus, 0)
    assert model.temperature == Perceptron.temperature
