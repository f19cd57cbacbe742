from spacy.vocab import Vocab

from spacy_hmm_perceptron.corpus.errors import ReadStatistics
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.spacy_docs.building import group_sentences, make_doc
from spacy_hmm_perceptron.corpus.spacy_docs.multiword_modes import resolve_multiwords


def conllu(text):
    """Tabs for spaces, `~` for a space in a value, and `_` for the columns left off a row."""
    lines = []
    for line in map(str.strip, text.strip().split("\n")):
        if line and not line.startswith("#"):
            cells = [cell.replace("~", " ") for cell in line.split(" ")]
            line = "\t".join(cells + ["_"] * (10 - len(cells)))
        lines.append(line)
    return "\n".join(lines) + "\n\n"


FRENCH = conllu("""
    # newdoc id = one
    # text = Elle parle du thé.
    1 Elle il PRON P Person=3 2 nsubj
    2 parle parler VERB V Mood=Ind|Number=Sing 0 root
    3-4 du
    3 de de ADP E _ 5 case
    4 le le DET D Definite=Def 5 det
    5 thé thé NOUN N NumType=Card|Number=Sing 2 obl _ SpaceAfter=No
    6 . . PUNCT F _ 2 punct

    # text = I don't.
    0.1 gone
    1 I I PRON P _ 2 nsubj
    2-3 don't _ _ _ _ _ _ _ SpaceAfter=No
    2 do do AUX V _ 0 root
    3 n't not PART R _ 2 advmod
    3.1 know
    4 . . PUNCT F _ 2 punct _ Odd|Note=a=b
""")


def write_file(directory, content, name="corpus.conllu"):
    path = directory / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_docs(path, multiword="auto", *, tokenizer=None, n_sents=10, statistics=None, **options):
    sentences = read_sentences(
        path, ReadOptions(statistics=statistics or ReadStatistics(), **options)
    )
    sentences = resolve_multiwords(sentences, multiword, tokenizer, statistics)
    vocab = Vocab()
    return [make_doc(vocab, group) for group in group_sentences(sentences, n_sents, statistics)]


def list_words(doc):
    return [token.text for token in doc]


def list_token_values(docs):
    return [
        [
            (
                t.text_with_ws,
                t.lemma_,
                t.pos_,
                t.tag_,
                t.morph.key,
                t.head.i,
                t.dep_,
                t.is_sent_start,
            )
            for t in doc
        ]
        for doc in docs
    ]
