"""What `train` learns."""

import os
import random
import shutil
import sys
from functools import partial
from itertools import product

import pytest
import spacy

from spacy_hmm_perceptron.workflows.train import fitting

from ...corpus.helpers import FRENCH, conllu, write_file
from ...helpers import DEV, TRAIN, run_cli, run_failing_cli, snapshot_directory

LEARNED_TOKENIZER = "spacy_hmm_perceptron.Tokenizer.v1"
TAGGED_OUTPUT = ("--output-format", "tagged")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def get_tokenizer_name(model):
    return spacy.util.load_config(f"{model}/config.cfg")["nlp"]["tokenizer"]["@tokenizers"]


def test_tag_is_learned_where_there_is_no_pos(tmp_path):
    corpus = write_file(tmp_path, "the/AT dog/NN barks/VBZ\n" * 20, "brown.pos")
    run_cli("train", corpus, "--output", "model", "--tagger", "hmm")
    assert [token.tag_ for token in spacy.load("model")("the dog")] == ["AT", "NN"]


def test_all_attrs_adds_a_lemmatizer_and_scores_it():
    stdout = run_cli("train", TRAIN, "--dev", DEV, "--attrs", "all", "-o", "model").stdout
    row_names = {line.split("  ")[0] for line in stdout.split("\n")}
    assert {"lemma unknown", "Tokens", "Sentences", "Words", "AllTags", "Lemmas"} <= row_names
    token = spacy.load("model")("The trains left.")[1]
    assert (token.pos_, token.tag_, str(token.morph), token.lemma_) == (
        ("NOUN", "NNS", "Number=Plur", "train")
    )


def test_all_attrs_learns_one_column_of_ud_tags_once(tmp_path):
    corpus = write_file(tmp_path, "dogs\tNOUN\tdog\nbark\tVERB\tbark\n", "a.tsv")
    assert "for pos,lemma," in run_cli("train", corpus, "--attrs", "all", "-o", "model").stderr


def test_all_attrs_keeps_an_xpos_column_that_equals_upos(tmp_path):
    corpus = write_file(tmp_path, conllu("1 dogs _ NOUN NOUN\n2 bark _ VERB VERB") * 5)
    run_cli("train", corpus, "--attrs", "all", "-o", "model")
    assert [token.tag_ for token in spacy.load("model")("dogs bark")] == ["NOUN", "VERB"]


def test_lemmatizer_alone_can_be_trained_and_scored():
    run_cli("train", TRAIN, "--attrs", "lemma", "-o", "model")
    assert spacy.load("model").pipe_names == ["perceptron_lemmatizer"]
    assert "lemma unknown" in run_cli("evaluate", "model", DEV, "--report", "report.html").stdout


def test_folds_score_every_word_once_and_unseen(tmp_path):
    corpus = write_file(tmp_path, "".join(f"the/AT w{index}/NN\n" for index in range(31)), "a.pos")
    lines = run_cli("train", corpus, "-o", "model", "--folds", 3).stdout.split("\n")
    word_counts = {line.split()[1]: line.split()[-1] for line in lines if line.startswith("tag ")}
    assert word_counts == {"overall": "62", "known": "31", "unknown": "31", "ambiguous": "0"}


def test_learned_tokenizer_is_chosen_and_expands_multiword_tokens(tmp_path):
    corpus = write_file(tmp_path, FRENCH * 20)
    assert "Chose --tokenizer learned" in run_cli("train", corpus, "--lang", "fr", "-o", "m").stderr
    assert get_tokenizer_name("m") == LEARNED_TOKENIZER
    assert (
        "du/ADP|DET thé" in run_cli("tag", "m", *TAGGED_OUTPUT, stdin="Elle parle du thé.").stdout
    )


def test_spacy_rules_are_kept_where_they_score_better(tmp_path):
    # Only the second sentence is held out, and the others do not show that `cannot` is split.
    first = conllu("# text = I go\n1 I _ PRON\n2 go _ VERB")
    second = conllu("# text = I cannot\n1 I _ PRON\n2 can _ AUX\n3 not _ PART")
    corpus = write_file(tmp_path, first + second + first)
    assert "Chose --tokenizer spacy" in run_cli("train", corpus, "--lang", "en", "-o", "m").stderr
    assert get_tokenizer_name("m") == "spacy.Tokenizer.v1"
    run_cli("train", corpus, "--lang", "en", "-o", "m", "--tokenizer", "learned")
    assert get_tokenizer_name("m") == LEARNED_TOKENIZER


def test_chinese_without_spacing_needs_no_other_package(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "jieba", None)
    corpus = write_file(
        tmp_path, "我们/PN 喜欢/VV 学习/VV 。/PU\n他/PN 学习/VV 中文/NN 。/PU\n" * 20, "a.pos"
    )
    run_cli("train", corpus, "--lang", "zh", "-o", "model")
    assert [token.text for token in spacy.load("model")("他喜欢中文。")] == [
        "他",
        "喜欢",
        "中文",
        "。",
    ]


@pytest.mark.parametrize("lang", ["ja", "ko", "th"])
def test_language_whose_rules_need_a_package_gets_the_learned_tokenizer(tmp_path, lang):
    run_cli(
        "train", write_file(tmp_path, "猫/NOUN だ/AUX\n" * 20, "a.pos"), "--lang", lang, "-o", "m"
    )
    assert [token.pos_ for token in spacy.load("m")("猫だ")] == ["NOUN", "AUX"]


def test_model_with_spacy_rules_tags_both_raw_text_and_conllu_words(tmp_path):
    corpus = write_file(tmp_path, FRENCH * 20)
    run_cli("train", corpus, "--lang", "fr", "--tokenizer", "spacy", "--output", "m")
    assert (
        "du/ADP thé/NOUN" in run_cli("tag", "m", *TAGGED_OUTPUT, stdin="Elle parle du thé.").stdout
    )
    assert "du/ADP|DET thé/NOUN" in run_cli("tag", "m", *TAGGED_OUTPUT, stdin=FRENCH).stdout


@pytest.mark.parametrize(("lang", "package"), [("vi", "pyvi"), ("zh", "jieba")])
def test_missing_package_of_spacy_rules_stops_only_raw_text(tmp_path, monkeypatch, lang, package):
    monkeypatch.setitem(sys.modules, package, None)
    corpus = write_file(tmp_path, conllu("1 học~sinh _ NOUN\n2 đi _ VERB") * 20)
    run_cli("train", corpus, "--dev", corpus, "--lang", lang, "--tokenizer", "spacy", "-o", "m")
    result = run_cli("tag", "m", "--format", "tokens", *TAGGED_OUTPUT, stdin="học sinh\tđi")
    assert result.stdout == "học_sinh/NOUN đi/VERB\n"
    assert package in run_failing_cli("tag", "m", stdin="học sinh đi")


def test_model_saved_with_a_tokenizer_whose_package_is_missing_loads(model, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyvi", None)
    shutil.copytree(model, "moved")
    config = spacy.util.load_config("moved/config.cfg")
    config["nlp"].update(lang="vi", tokenizer={"@tokenizers": "spacy.vi.VietnameseTokenizer"})
    config.to_disk("moved/config.cfg")
    assert "The\t_\tDET" in run_cli("tag", "moved", "--format", "tokens", stdin="The train").stdout


@pytest.mark.parametrize(
    ("option", "values"),
    [("--word-classes", {"A": "1", "B": "2"}), ("--dictionary", {"A": "n.", "B": "v."})],
)
def test_word_list_decides_unknown_words(tmp_path, option, values):
    words = ["".join(letters) for letters in product("abcdefg", repeat=3)]
    tags = dict(zip(words, random.Random(0).choices("AB", k=len(words)), strict=True))
    corpus = write_file(tmp_path, "".join(f"{w}/{tags[w]} ./P\n" for w in words[:-20]), "a.pos")
    path = write_file(tmp_path, "".join(f"{w}\t{values[tags[w]]}\n" for w in words), "list")
    run_cli("train", corpus, "--output", "model", option, path)
    nlp = spacy.load("model")
    assert [nlp(f"{word} .")[0].tag_ for word in words[-20:]] == list(tags.values())[-20:]


def test_order_and_smoothing_reach_the_hmm():
    run_cli(
        "train", TRAIN, "-o", "model", "--tagger", "hmm", "--order", 1, "--smoothing", "add-one"
    )
    config = spacy.load("model").get_pipe_config("hmm_tagger")
    assert (config["order"], config["smoothing"]) == (1, "add-one")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--attrs", "dep"], "--attrs takes any of"),
        (["--attrs", "tag,lemma"], "the corpus has no lemma annotation"),
        (["--folds", 5], "5 folds need"),
        (["--folds", 2, "--dev", DEV], "not both"),
        (["--dev", "missing.conllu"], "missing.conllu: no such file"),
        (["--dictionary", "missing.tsv"], "missing.tsv: no such file"),
        (["--smoothing", "add-one"], "give --tagger hmm"),
        (["--order", 7], "order"),
        (["--lang", "zz"], "no language 'zz'"),
        (["--columns", "tag"], "--columns must list word"),
    ],
)
def test_invalid_options_save_nothing(tmp_path, options, message):
    corpus = write_file(tmp_path, "a/DT b/NN\n" * 3, "a.pos")
    assert message in run_failing_cli("train", corpus, "--output", "model", *options)
    assert list(tmp_path.iterdir()) == [corpus]


@pytest.mark.parametrize("tokenizer", ["learned", "spacy"])
def test_the_number_of_cores_changes_no_byte(tmp_path, monkeypatch, tokenizer):
    monkeypatch.setattr(fitting, "_MIN_PARALLEL_WORDS", 0)
    contents = []
    for core_count in (1, 3):
        monkeypatch.setattr(os, "process_cpu_count", partial(int, core_count))
        output = tmp_path / str(core_count)
        run_cli("train", TRAIN, "--attrs", "all", "--tokenizer", tokenizer, "--output", output)
        contents.append(sorted(filter(None, snapshot_directory(output).values())))
    assert contents[0] == contents[1]
