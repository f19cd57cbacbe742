from spacy.pipeline import Sentencizer

from spacy_hmm_perceptron.corpus.data.punctuation import SENTENCE_ENDS


def test_sentences_end_at_the_same_characters_as_in_spacy():
    assert set(Sentencizer.default_punct_chars) == SENTENCE_ENDS
