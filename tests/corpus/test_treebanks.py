"""The readers on real treebanks, checked against the `conllu` package."""

import conllu
import pytest
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_hmm_perceptron.corpus.errors import CorpusError

from .helpers import read_docs

TREEBANKS = ["cs_cltt", "en_ewt", "fr_sequoia", "hu_szeged", "tr_imst", "vi_vtb", "zh_gsd"]
READABLE = {
    *("empty-sentence", "extra-empty-line", "misplaced-comment-end"),
    *("missing-final-line", "mwt-nonempty-field", "non-unix-newline", "pseudo-empty-line"),
    *("nonsequential-empty-node-id", "seemingly-empty-line", "unicode-normalization"),
}


def read_stored_sentences(path, multiword):
    data = DocBin(docs=read_docs(path, multiword)).to_bytes()
    return [sent for doc in DocBin().from_bytes(data).get_docs(Vocab()) for sent in doc.sents]


def assert_reproduced(path):
    verbatim = dict.fromkeys(["lemma", "upos", "xpos", "feats"], lambda row, index: row[index])
    text = "\n".join(line.strip() for line in path.read_text(encoding="utf-8").split("\n"))
    gold = [sentence for sentence in conllu.parse(text, field_parsers=verbatim) if sentence]
    for sent, expected in zip(read_stored_sentences(path, "auto"), gold, strict=True):
        assert sent.text == expected.metadata.get("text", sent.text)
    for sent, expected in zip(read_stored_sentences(path, "split"), gold, strict=True):
        rows = [row for row in expected if isinstance(row["id"], int)]
        for token, row in zip(sent, rows, strict=True):
            head = 0 if token.head == token else token.head.i - sent.start + 1
            assert (token.text, head, token.dep_.lower()) == (
                row["form"],
                row["head"],
                row["deprel"],
            )
            assert (token.lemma_ or "_", token.pos_) == (row["lemma"], row["upos"])
            assert (token.tag_ or "_") == row["xpos"]
            assert set((str(token.morph) or "_").split("|")) == set(row["feats"].split("|"))


@pytest.mark.parametrize("name", TREEBANKS)
def test_text_and_annotation_are_reproduced(test_data_directory, name):
    assert_reproduced(test_data_directory / "treebanks" / name / f"{name}-ud-test.conllu")


def test_valid_cases_convert(test_data_directory):
    paths = [
        path
        for path in test_data_directory.glob("conllu-cases/valid/*.conllu")
        if path.stat().st_size
    ]
    assert paths
    for path in paths:
        assert_reproduced(path)


def test_invalid_cases_are_read_correctly_or_rejected_with_a_line(test_data_directory):
    paths = sorted(test_data_directory.glob("conllu-cases/invalid-level1/*.conllu"))
    assert paths
    for path in paths:
        if path.stem in READABLE:
            assert_reproduced(path)
        elif path.stem == "misplaced-empty-node-2":
            # Its `# text` is not that of its words, which are valid.
            assert list(map(len, read_stored_sentences(path, "split"))) == [6]
        else:
            with pytest.raises(CorpusError, match=rf"{path.name}:\d+: "):
                read_docs(path)
