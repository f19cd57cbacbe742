from functools import cache

import numpy as np
import spacy
from spacy.training import Example

from spacy_hmm_perceptron.corpus.data.sentence import MultiwordToken, Sentence
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.examples import make_reference_docs
from spacy_hmm_perceptron.kernels.string_table import StringTable

from ...helpers import ROOT

SAMPLE_TRAIN = ROOT / "sample" / "en_sample-ud-train.conllu"

# In these corpora | is a token boundary with no space, ~ a space inside a token, and du=de+le a
# multiword token.
FRENCH = """
Il parle du=de+le chat|.
Elle va au=à+le marché|.
L'|homme mange des pommes|.
Le prix des=de+les pommes monte|.
Elle achète des poires|.
La fin des=de+les vacances arrive|.
Il a payé 1~000 euros à l'|école|.
Elle a gagné 20~000 euros en été|.
Que dit|-il|?
"""
CHINESE = """
我们|喜欢|北京|。
他们|住|在|上海|。
学生|喜欢|学习|中文|。
老师|在|北京|工作|。
"""
VIETNAMESE = """
Học~sinh đi học|.
Gia~đình tôi ở thành~phố|.
Chúng~tôi thích gia~đình|.
Tôi đi thành~phố với học~sinh|.
"""
CORPORA = {"fr": FRENCH, "zh": CHINESE, "vi": VIETNAMESE}


def parse_corpus(text):
    sentences = []
    for line in text.strip().splitlines():
        words, spaces, multiwords = [], [], []
        for chunk in line.split():
            for token in chunk.replace("~", " ").split("|"):
                form, _, expansion = token.partition("=")
                parts = expansion.split("+") if expansion else [form]
                if expansion:
                    multiwords.append(MultiwordToken(len(words), len(words) + len(parts), form))
                words += parts
                spaces += [""] * len(parts)
            spaces[-1] = "" if chunk.endswith("。") else " "
        sentences.append(Sentence(words, spaces, multiwords=multiwords))
    return sentences


def create_pipeline(lang="xx"):
    tokenizer = {"@tokenizers": "spacy_hmm_perceptron.Tokenizer.v1"}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def train_pipeline(sentences, lang="xx", sentences_per_doc=100, seed=0):
    nlp = create_pipeline(lang)
    nlp.config["training"]["seed"] = seed
    docs = list(make_reference_docs(nlp, sentences, sentences_per_doc))
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp


@cache
def get_trained_bytes(name):
    sentences = read_sentences(SAMPLE_TRAIN) if name == "en" else parse_corpus(CORPORA[name]) * 10
    return train_pipeline(sentences).tokenizer.to_bytes()


def load_pipeline(name):
    """A new pipeline whose tokenizer has learned the sample treebank, or one of CORPORA."""
    nlp = create_pipeline()
    nlp.tokenizer.from_bytes(get_trained_bytes(name))
    return nlp


def get_token_texts(doc):
    return [token.text for token in doc if not token.is_space]


def get_word_texts(doc):
    return [word.text for token in doc if not token.is_space for word in token._.words]


def get_sentence_texts(doc):
    return [sentence.text.strip() for sentence in doc.sents]


def tokenize_texts(tokenizer, texts, strings=None):
    """A row (word, sent_start, source text, range length) for each word, from `tokenize_bytes`."""
    strings = StringTable() if strings is None else strings
    data = "".join(texts).encode()
    offsets = np.cumsum([0, *(len(text.encode()) for text in texts)])
    columns = tokenizer.tokenize_bytes(np.frombuffer(data, np.uint8), offsets, strings)
    return [
        (strings[orth], sent_start, data[start:stop].decode(), range_length)
        for orth, sent_start, start, stop, range_length in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]
