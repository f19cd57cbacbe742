import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training.augment import create_lower_casing_augmenter

from spacy_hmm_perceptron.corpus.training import create_corpus

from .helpers import FRENCH, conllu, list_token_values, list_words, read_docs, write_file


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


def test_resolves_from_a_config_with_only_a_path(nlp, tmp_path):
    path = write_file(tmp_path, FRENCH * 2)
    config = {"corpus": {"@readers": "spacy_hmm_perceptron.Corpus.v1", "path": str(path)}}
    examples = list(spacy.registry.resolve(config)["corpus"](nlp))
    assert [example.predicted.text for example in examples] == [
        "Elle parle de le thé. I don't. ",
        "Elle parle du thé. I don't. ",
    ]
    assert examples[1].get_aligned("POS", as_string=True)[:3] == ["PRON", "VERB", "ADP"]
    assert not examples[1].predicted.has_annotation("POS")


def test_gold_preproc_gives_uds_words_a_sentence_at_a_time(nlp, tmp_path):
    examples = list(
        create_corpus(write_file(tmp_path, FRENCH * 2), gold_preproc=True, limit=3)(nlp)
    )
    assert [len(example.predicted) for example in examples] == [6, 4, 6]


def test_unknown_spaces_keep_gold_words(nlp, tmp_path):
    (example,) = create_corpus(write_file(tmp_path, conllu("1 don't _ AUX\n2 a~b _ X")))(nlp)
    assert list_words(example.predicted) == ["don't", "a b"]


@pytest.mark.parametrize("gold_preproc", [False, True])
def test_docbins_are_read_as_spacy_reads_them(nlp, tmp_path, gold_preproc):
    docs = read_docs(write_file(tmp_path, FRENCH))
    docs[0].ents = [Span(docs[0], 5, 6, "PER")]
    DocBin(docs=docs).to_disk(path := tmp_path / "a.spacy")
    examples = list(create_corpus(path, gold_preproc)(nlp))
    expected = list(spacy.training.Corpus(path, gold_preproc=gold_preproc)(nlp))
    assert list_token_values(example.reference for example in examples) == list_token_values(
        example.reference for example in expected
    )
    assert [list_words(example.predicted) for example in examples] == [
        list_words(example.predicted) for example in expected
    ]
    assert [ent.text for ent in examples[-1].reference.ents] == ["I"]


@pytest.mark.parametrize("names", [("x-ud-train", "x-ud-test"), ("news", "valid")])
def test_directory_with_a_held_out_split_needs_the_split_setting(nlp, tmp_path, caplog, names):
    write_file(tmp_path, "a/DT", f"{names[0]}.pos")
    write_file(tmp_path, "b/DT", f"{names[1]}.pos")
    with pytest.raises(ValueError, match="several splits"):
        list(create_corpus(tmp_path)(nlp))
    for split, word in [("train", "a"), ("dev", "b")]:
        (example,) = create_corpus(tmp_path, split=split)(nlp)
        assert example.reference[0].text == word
    assert f"split): {tmp_path / names[1]}.pos" in caplog.text


def test_columns_setting(nlp, tmp_path):
    (example,) = create_corpus(write_file(tmp_path, "1;DET;a", "a.csv"), columns="_,pos,word")(nlp)
    assert (example.reference[0].text, example.reference[0].pos_) == ("a", "DET")


def test_learned_tokenizer_gets_multiword_tokens_with_their_words(tmp_path):
    config = {"nlp": {"tokenizer": {"@tokenizers": "spacy_hmm_perceptron.Tokenizer.v1"}}}
    nlp = spacy.blank("fr", config=config)
    examples = list(create_corpus(write_file(tmp_path, FRENCH * 2))(nlp))
    assert [example.reference.text for example in examples] == ["Elle parle du thé. I don't. "] * 2
    expansion = examples[0].reference[2]._.words
    assert [(word.text, word.pos_) for word in expansion] == [("de", "ADP"), ("le", "DET")]


def test_augmenter_is_applied(nlp, tmp_path):
    augmenter = create_lower_casing_augmenter(level=1.0)
    (example,) = create_corpus(write_file(tmp_path, FRENCH), augmenter=augmenter)(nlp)
    assert example.reference[0].text == "elle"


def test_trains_spacys_own_components(tmp_path):
    nlp = spacy.blank("en")
    examples = list(create_corpus(write_file(tmp_path, FRENCH))(nlp))
    names = ["tagger", "morphologizer", "parser"]
    for name in names:
        nlp.add_pipe(name, config={"min_action_freq": 1} if name == "parser" else {})
    losses = nlp.update(examples, sgd=nlp.initialize(lambda: examples))
    assert all(losses[name] > 0 for name in names)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"path": None}, "--paths.train"),
        ({"path": "missing.conllu"}, "no such file"),
        ({"multiword": "both"}, "multiword must be one of"),
        ({"format": "pdf"}, "format must be one of"),
        ({"encoding": "klingon"}, "unknown text encoding"),
        ({"split": "valid"}, "split must be one of"),
        ({"n_sents": 0}, "n_sents must be at least 1"),
    ],
)
def test_invalid_setting_is_rejected(nlp, tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        list(create_corpus(**{"path": write_file(tmp_path, FRENCH), **settings})(nlp))
