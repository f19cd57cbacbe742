import numpy as np

from spacy_hmm_perceptron.models.data.labels import LabelSet
from spacy_hmm_perceptron.models.data.sequences import NO_LABEL, EncodedCorpus
from spacy_hmm_perceptron.models.hmm.model import HMM


def make_corpus(*sentences):
    """A corpus and its labels, from sentences like "the/D dog/N"; "dog/" has no label."""
    pairs = [("", "")]
    for sentence in sentences:
        pairs += [*(token.split("/") for token in sentence.split()), ("", "")]
    labels = LabelSet(["tag"]).with_labels((tag,) for _, tag in pairs if tag)
    word_to_id = {}
    type_ids = [word_to_id.setdefault(word, len(word_to_id)) for word, _ in pairs]
    label_ids = np.array([labels.label_to_id.get((tag,), NO_LABEL) for _, tag in pairs])
    return EncodedCorpus(list(word_to_id), np.array(type_ids, np.uint32), label_ids), labels


def fit_hmm(*sentences, order=1, smoothing="interpolated"):
    corpus, labels = make_corpus(*sentences)
    return HMM(labels=labels, order=order, smoothing=smoothing).fit(corpus, 0)
