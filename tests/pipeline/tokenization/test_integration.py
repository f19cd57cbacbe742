"""The learned tokenizer in spaCy's serialization, commands, processes and memory zones."""

import pickle
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
import srsly
from spacy.cli import package
from spacy.cli.train import train

from spacy_hmm_perceptron.serialization import CorruptModelError, serialize_state

from ...helpers import ROOT
from .helpers import SAMPLE_TRAIN, create_pipeline, get_word_texts, load_pipeline

TEXT = "Il parle du chat. Que dit-il?"
WORDS = ["Il", "parle", "de", "le", "chat", ".", "Que", "dit", "-il", "?"]


def test_saving_and_pickling_keep_the_model(tmp_path):
    nlp = load_pipeline("fr")
    nlp.to_disk(tmp_path)
    copies = spacy.load(tmp_path), create_pipeline().from_bytes(nlp.to_bytes())
    for copy in (*copies, pickle.loads(pickle.dumps(nlp))):
        assert get_word_texts(copy(TEXT)) == WORDS
        assert copy(TEXT).vocab is copy.vocab
        assert copy.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()


def change_rule(**fields):
    return lambda rules: [rules[0] | fields, *rules[1:]]


@pytest.mark.parametrize(
    ("key", "corrupt"),
    [
        ("joinable_categories", lambda data: data[1:]),
        ("plausible_starts", lambda data: data + b"\0"),
        ("word_entries", lambda data: data[4:]),
        ("trigger_rules", lambda data: b"\xff" * len(data)),
        ("trigger_keys", lambda data: data[8:]),
        ("weights", lambda data: data[2:]),
        ("rules", lambda rules: [1]),
        ("rules", change_rule(stem_index=9)),
        ("rules", change_rule(main_index=-1)),
        ("rules", change_rule(words=["", ""])),
        ("rules", change_rule(is_concatenation=True, stem_index=0, words=["", "long"])),
    ],
)
def test_an_invalid_field_is_refused_and_leaves_the_model(key, corrupt):
    tokenizer = load_pipeline("fr").tokenizer
    state = tokenizer._to_state()
    with pytest.raises(CorruptModelError, match="Cannot load 'tokenizer': the model is corrupt"):
        tokenizer.from_bytes(serialize_state(tokenizer.factory, state | {key: corrupt(state[key])}))
    assert get_word_texts(tokenizer(TEXT)) == WORDS


def test_two_processes_keep_sentences_and_words():
    docs = list(load_pipeline("fr").pipe([TEXT] * 4, n_process=2, batch_size=1))
    assert [(get_word_texts(doc), len(list(doc.sents))) for doc in docs] == [(WORDS, 2)] * 4


def test_threads_share_a_tokenizer():
    nlp = load_pipeline("fr")
    texts = [f"mot{'x' * (index % 50)} {TEXT * (1 + index % 7)}" for index in range(200)]
    with ThreadPoolExecutor(4) as pool:
        docs = list(pool.map(nlp, texts))
    assert list(map(get_word_texts, docs)) == list(
        map(get_word_texts, load_pipeline("fr").pipe(texts))
    )


def test_a_memory_zone_frees_new_words():
    nlp = load_pipeline("fr")
    nlp("Il parle")
    for _ in range(2):
        with nlp.memory_zone():
            assert get_word_texts(nlp(TEXT)) == WORDS
        assert "chat" not in nlp.vocab.strings
    assert get_word_texts(nlp(TEXT)) == WORDS


def test_the_shipped_config_trains_a_pipeline_that_can_be_packaged(tmp_path):
    overrides = {"nlp.lang": "en", "paths.train": str(SAMPLE_TRAIN)}
    overrides["paths.dev"] = str(SAMPLE_TRAIN).replace("-train", "-dev")
    train(ROOT / "configs" / "pipeline.cfg", tmp_path / "output", overrides=overrides)
    best_directory = tmp_path / "output" / "model-best"
    package(best_directory, tmp_path, name="sample", version="1.0.0", create_sdist=False)
    package_directory = tmp_path / "en_sample-1.0.0"
    meta = srsly.read_json(package_directory / "meta.json")
    assert re.match(r"spacy.hmm.perceptron", meta["requirements"][0])
    assert min(meta["performance"]["pos_acc"], meta["performance"]["lemma_acc"]) > 0.85
    doc = spacy.load(package_directory / "en_sample" / "en_sample-1.0.0")(
        "We didn't go. It rained."
    )
    assert [token.lemma_ for token in doc[:4]] == ["we", "do", "not", "go"]
    assert (doc[3].pos_, len(list(doc.sents))) == ("VERB", 2)


def test_registering_the_tokenizer_does_not_import_numba():
    code = (
        "import sys, spacy; spacy.registry.tokenizers.get_all(); spacy.blank('en')('a b');"
        "assert 'numba' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_documented_examples_print_what_they_show(monkeypatch, capsys):
    page = (ROOT / "docs" / "tokenizer.md").read_text(encoding="utf-8")
    code = "".join(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    monkeypatch.chdir(ROOT)
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^\s*# (\[.*)", code, re.MULTILINE)
