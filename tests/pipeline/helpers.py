from functools import cache

import spacy
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.training import create_corpus

from ..helpers import ROOT

FACTORIES = ("perceptron_tagger", "hmm_tagger")
ALL_ATTRS = ("pos", "tag", "morph")
TRAIN, DEV = (ROOT / "sample" / f"en_sample-ud-{split}.conllu" for split in ("train", "dev"))


def read_sample_examples(nlp, path=TRAIN):
    return list(create_corpus(path, gold_preproc=True)(nlp))


def make_examples(nlp, *sentences, attr="pos"):
    """Examples from sentences like "the/DET dog/NOUN"; "dog/" has no value."""
    examples = []
    for sentence in sentences:
        words, values = zip(*(token.split("/") for token in sentence.split()), strict=True)
        doc = Doc(nlp.vocab, list(words))
        examples.append(Example.from_dict(doc, {attr: list(values)}))
    return examples


def create_pipeline(factory, **config):
    nlp = spacy.blank("en")
    return nlp, nlp.add_pipe(factory, config=config)


@cache
def _trained_bytes(factory, attrs):
    nlp, tagger = create_pipeline(factory, attrs=list(attrs))
    nlp.initialize(lambda: read_sample_examples(nlp))
    return tagger.to_bytes()


def load_trained_pipeline(factory, attrs=("pos",), **config):
    """A pipeline of its own, and its tagger, trained on the sample treebank."""
    nlp, tagger = create_pipeline(factory, attrs=list(attrs), **config)
    return nlp, tagger.from_bytes(_trained_bytes(factory, attrs))


def get_pos_tags(doc):
    return [token.pos_ for token in doc]
