import numpy as np

from spacy_hmm_perceptron.corpus.data.sentence import Sentence
from spacy_hmm_perceptron.evaluation.predictions import AttributePredictions, Predictions


def make_predictions(rows, attr="pos"):
    """rows: (word, gold, predicted, labels in training, confidence), five to a sentence."""
    words, gold, predicted, label_counts, confidences = zip(*rows, strict=True)
    result = AttributePredictions(
        np.array(gold, dtype=object),
        np.array(predicted, dtype=object),
        np.array(label_counts),
        None if attr == "lemma" else np.array(confidences),
    )
    sentences = [Sentence(words[start : start + 5]) for start in range(0, len(words), 5)]
    return Predictions(sentences, {attr: result}, seconds=2)
