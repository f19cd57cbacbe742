"""The models and text behind `released/`, and the command that records a new format's files.

python -m tests.pipeline.released_models
"""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import spacy
import srsly
from spacy.tokens import Doc
from spacy.training import Example

from spacy_hmm_perceptron.corpus.training import create_corpus
from spacy_hmm_perceptron.serialization import FORMAT_VERSION

from ..helpers import ROOT

RELEASED = Path(__file__).parent / "released"
CUSTOM_FEATURES = {"@misc": "test.vowel_features"}
# Name: factory, config, whether it has word classes.
MODELS = {
    "perceptron-classes-features": ("perceptron_tagger", {"word_features": CUSTOM_FEATURES}, True),
    "perceptron-joint": ("perceptron_tagger", {"attrs": ["pos", "tag", "morph"]}, False),
    "perceptron-pos-tag": ("perceptron_tagger", {"attrs": ["pos", "tag"]}, True),
    "hmm-classes": ("hmm_tagger", {"attrs": ["pos", "tag"]}, True),
    "hmm-add-one": ("hmm_tagger", {"smoothing": "add-one"}, False),
}
# The first recorded format of each model that does not have all of them.
FIRST_VERSIONS = {"perceptron-pos-tag": 5}
NON_LATIN_TRAINING = (
    "Кошка/NOUN спит/VERB дома/ADV ./PUNCT",
    "Η/DET γάτα/NOUN τρώει/VERB ψάρια/NOUN ./PUNCT",
    "我/PRON 喜欢/VERB 火车/NOUN 。/PUNCT",
    "वह/PRON किताब/NOUN पढ़ता/VERB है/AUX ।/PUNCT",
    "İpek/PROPN çay/NOUN içti/VERB 🙂/SYM",
)
NON_LATIN_TEXT = (
    "Собака спит дома .",
    "Ο σκύλος τρώει ψάρια .",
    "他 喜欢 汽车 。",
    "वह किताबें पढ़ती है ।",
    "İstanbul çok güzel 🙂 ٣٤ well-known 3.5",
)
# From format 2 on, the models also have a dictionary, and these sentences are tagged too.
TYPED_TEXT = (
    "THE OLD TRAIN LEFT THE STATION !",
    "They Book the Room We Like",
    "the ﬁne cafe\u0301 did n’t o\u00adpen “ today ”",
)
# From format 4 on, these are tagged too.
DEFAULT_TAGS_TEXT = ("@zorps said that we were entertaining -le",)
# From format 5 on, these are tagged too.
POST_TEXT = ("#zorps &#46; we :((( &lt;3 → you 😂",)
# From format 6 on, these are tagged too.
TITLE_TEXT = ("Miss Train and Dr. Book met Mr. The at the station .",)
MULTIWORD_TRAINING = """\
# text = Elle parle du thé.
1\tElle\til\tPRON\t_\t_\t_\t_\t_\t_
2\tparle\tparler\tVERB\t_\t_\t_\t_\t_\t_
3-4\tdu\t_\t_\t_\t_\t_\t_\t_\t_
3\tde\tde\tADP\t_\t_\t_\t_\t_\t_
4\tle\tle\tDET\t_\t_\t_\t_\t_\t_
5\tthé\tthé\tNOUN\t_\t_\t_\t_\t_\tSpaceAfter=No
6\t.\t.\tPUNCT\t_\t_\t_\t_\t_\t_

"""
RAW_TEXT = (
    "Dr. Lee's co-workers didn't pay $3.50 (approx. €3) for the zorbed cherries... Why? "
    "“See www.example.org,” she SHOUTED :-) Elle parle du café.\n\n我喜欢火车。Собака спит."
)


def get_vowel_features(word):
    return [f"has {vowel}" for vowel in "aeiou" if vowel in word]


spacy.registry.misc.register(CUSTOM_FEATURES["@misc"], func=lambda: get_vowel_features)


def read_sample(nlp, split):
    path = ROOT / "sample" / f"en_sample-ud-{split}.conllu"
    return list(create_corpus(path, gold_preproc=True)(nlp))


def make_docs(nlp, version):
    """Untagged Docs: the whole sample, of which the models saw a third, and other scripts."""
    examples = [
        example for split in ("train", "dev", "test") for example in read_sample(nlp, split)
    ]
    sentences = [[token.text for token in example.reference] for example in examples]
    texts = NON_LATIN_TEXT + TYPED_TEXT * (version > 1) + DEFAULT_TAGS_TEXT * (version > 3)
    texts += POST_TEXT * (version > 4) + TITLE_TEXT * (version > 5)
    return [Doc(nlp.vocab, words) for words in [*sentences, *map(str.split, texts)]]


def compute_outputs(nlp, tagger, version):
    """Each token's label index, and its marginals."""
    docs = make_docs(nlp, version)
    return np.concatenate(tagger.predict(docs)), np.vstack(list(map(tagger.marginals, docs)))


def train_model(name, directory):
    factory, config, has_classes = MODELS[name]
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe(factory, config=config)
    examples = read_sample(nlp, "train")[::3]
    for sentence in NON_LATIN_TRAINING:
        words, tags = map(list, zip(*(item.split("/") for item in sentence.split()), strict=True))
        doc = Doc(nlp.vocab, words, pos=tags)
        examples.append(Example(doc, doc))
    # A noun with case gives a model with `morph` the feature groups of such languages.
    doc = Doc(nlp.vocab, ["Kätzchen"], pos=["NOUN"], tags=["NN"], morphs=["Case=Nom"])
    examples.append(Example(doc, doc))
    words = dict.fromkeys(token.text for doc in make_docs(nlp, FORMAT_VERSION) for token in doc)
    rows = (
        f"{word}\t{len(word) % 3}\t{ord(word[-1]) % 7}\t{ord(word[0]) % 19}\n" for word in words
    )
    (classes := directory / "classes.tsv").write_text("".join(rows), encoding="utf-8")
    tags = "noun", "class1", "class2", "class3"
    entries = (f"{word}\t{tags[len(word) % 4]}\n" for word in list(words)[::2] if word.isalpha())
    (dictionary := directory / "dictionary.tsv").write_text("".join(entries), encoding="utf-8")
    resources = {"word_classes": classes, "dictionary": dictionary} if has_classes else {}
    tagger.initialize(lambda: examples, nlp=nlp, **resources)
    return nlp, tagger


def create_whole_pipeline():
    """An untrained pipeline, and its parts by name."""
    tokenizer = {"@tokenizers": "spacy_hmm_perceptron.Tokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    nlp.add_pipe("hmm_tagger")
    nlp.add_pipe("perceptron_lemmatizer")
    return nlp, {"tokenizer": nlp.tokenizer, **dict(nlp.pipeline)}


def annotate_raw_text(nlp):
    """A line for each sentence, with each word's form and lemma."""
    texts = [" ".join(x.text for x in read_sample(spacy.blank("en"), "test")), RAW_TEXT]
    return [
        " ".join(f"{word.text}/{word.lemma_}" for token in sentence for word in token._.words)
        for doc in nlp.pipe(texts)
        for sentence in doc.sents
    ]


def write_model(path, component):
    with path.open("xb") as file:  # Never replace a released file.
        file.write(gzip.compress(component.to_bytes(), mtime=0))


def record_current_format(directory):
    for name in MODELS:
        nlp, tagger = train_model(name, directory)
        write_model(RELEASED / f"{name}-{FORMAT_VERSION}.msgpack.gz", tagger)
        labels, marginals = compute_outputs(nlp, tagger, FORMAT_VERSION)
        marginals = marginals.round(4).astype(np.float16)
        np.savez_compressed(
            RELEASED / f"{name}-{FORMAT_VERSION}", labels=labels, marginals=marginals
        )
    nlp, parts = create_whole_pipeline()
    sample = (ROOT / "sample" / "en_sample-ud-train.conllu").read_text(encoding="utf-8")
    (corpus := directory / "corpus.conllu").write_text(sample + MULTIWORD_TRAINING * 3, "utf-8")
    nlp.initialize(lambda: create_corpus(corpus, n_sents=100)(nlp))
    for name, part in parts.items():
        write_model(RELEASED / f"pipeline-{name}-{FORMAT_VERSION}.msgpack.gz", part)
    srsly.write_json(RELEASED / f"pipeline-{FORMAT_VERSION}.json", annotate_raw_text(nlp))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        record_current_format(Path(temporary_directory))
