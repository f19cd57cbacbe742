"""What `train` reads, and what it replaces."""

import shutil

import pytest
import spacy

from ...corpus.helpers import write_file
from ...helpers import DEV, SAMPLE, TEST, TRAIN, run_cli, run_failing_cli, snapshot_directory

FAST = ("--tagger", "hmm", "--tokenizer", "spacy")
TAGGED = "the/DT dog/NN barks/VBZ\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def copy_files(directory, **sources):
    directory.mkdir()
    for stem, source in sources.items():
        shutil.copy(source, directory / f"{stem}.conllu")
    return directory


def test_treebank_directory_gives_the_language_the_splits_and_scores():
    result = run_cli("train", SAMPLE, "--output", "model")
    assert "Read 240 sentences" in result.stderr and f"words from {DEV}" in result.stderr
    assert f"Skipped (test split): {TEST}" in result.stderr and "warning" not in result.stderr
    nlp = spacy.load("model")
    assert f"{100 * nlp.meta['performance']['pos_acc']:.2f}" in result.stdout
    assert nlp.lang == "en" and nlp("The train left.")[0].pos_ == "DET"


def test_held_out_splits_are_recognized_by_file_name(tmp_path):
    directory = copy_files(tmp_path / "my-ud-train-data", train=TRAIN, valid=DEV, test=TEST)
    result = run_cli("train", directory, "-o", "model", *FAST)
    assert "Read 240 sentences" in result.stderr and "Dev scores" in result.stdout


def test_dev_file_inside_the_training_directory_is_not_trained_on(tmp_path):
    directory = copy_files(tmp_path / "corpus", a=TRAIN, b=DEV)
    result = run_cli("train", directory, "--dev", directory / "b.conllu", "-o", "model", *FAST)
    assert "Read 240 sentences" in result.stderr


def test_several_paths_are_one_corpus():
    assert "Read 300 sentences" in run_cli("train", TRAIN, DEV, TEST, "-o", "model", *FAST).stderr


def test_dev_sentences_that_were_trained_on_are_counted():
    result = run_cli("train", TRAIN, DEV, "--dev", DEV, "-o", "model", *FAST)
    assert "30 of the 30 scored sentences (100% of the words) were trained on" in result.stderr


def test_file_without_the_trained_attribute_is_named(tmp_path):
    directory = copy_files(tmp_path / "corpus", a=TRAIN)
    write_file(directory, "the\tDT\n", "b.tsv")
    stderr = run_cli("train", "corpus", "-o", "model", *FAST).stderr
    assert "Skipped (no pos annotation): corpus/b.tsv" in stderr


def test_table_of_ud_tags_beside_conllu_is_learned(tmp_path):
    directory = copy_files(tmp_path / "corpus", a=TRAIN)
    write_file(directory, "zorb\tINTJ\n", "b.tsv")
    run_cli("train", directory, "-o", "model", *FAST)
    assert spacy.load("model")("zorb")[0].pos_ == "INTJ"


def test_empty_files_and_documentation_do_not_abort(tmp_path):
    (directory := tmp_path / "corpus").mkdir()
    for name, text in {"a": TAGGED, "b": "", "c": "\n\n", "README": "About it."}.items():
        write_file(directory, text, name)
    assert "Read 1 sen" in run_cli("train", directory, "--format", "slash", "-o", "m", *FAST).stderr


def test_skip_invalid_saves_no_model_from_a_small_part_of_the_corpus(tmp_path):
    corpus = write_file(tmp_path, TAGGED * 6 + "the/DT dog\n" * 4, "a.pos")
    error = run_failing_cli("train", corpus, "-o", "model", "--skip-invalid", *FAST)
    assert "skipped 4 of 10 sentences" in error and not (tmp_path / "model").exists()
    write_file(tmp_path, TAGGED * 9 + "the/DT dog\n", "a.pos")
    assert "dropped: 1 invalid" in run_cli("train", corpus, "-o", "m", "--skip-invalid").stderr


@pytest.mark.parametrize(
    ("stem", "lang"), [("no_bokmaal", "nb"), ("no_nynorsk", "nn"), ("zzz_abc", "xx")]
)
def test_language_comes_from_a_ud_file_name(tmp_path, stem, lang):
    run_cli("train", write_file(tmp_path, TAGGED, f"{stem}-ud-train.pos"), "-o", "model", *FAST)
    assert spacy.load("model").lang == lang


def test_own_model_is_replaced(model):
    shutil.copytree(model, "model")
    run_cli("train", TRAIN, "--output", "model", *FAST)
    assert spacy.load("model").pipe_names == ["hmm_tagger"]


def test_model_with_an_added_file_is_kept(model, tmp_path):
    shutil.copytree(model, tmp_path / "model")
    write_file(tmp_path / "model", "mine", "notes.txt")
    before = snapshot_directory(tmp_path)
    assert "would delete model/notes.txt" in run_failing_cli("train", TRAIN, "--output", "model")
    assert snapshot_directory(tmp_path) == before


def test_pipeline_from_another_program_is_kept(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "ACME"}])
    nlp.to_disk("my_ner")
    before = snapshot_directory(tmp_path)
    assert "this program did not write" in run_failing_cli("train", TRAIN, "--output", "my_ner")
    assert snapshot_directory(tmp_path) == before


@pytest.mark.parametrize(("output", "message"), [(".", "working directory"), ("-", "is a stream")])
def test_output_that_cannot_be_a_new_directory_is_rejected(tmp_path, output, message):
    assert message in run_failing_cli("train", TRAIN, "--output", output)
    assert not list(tmp_path.iterdir())


def test_train_says_what_it_read_and_is_not_blocked_by_a_file_manager(tmp_path):
    corpus = write_file(tmp_path, "Word,POS\n" + "a,n\nb,v\n\n" * 5 + "c,N\nd,v?\n", "a.csv")
    dictionary = write_file(tmp_path, "a\tn\nb\tv\n", "d.tsv")
    command = ["train", corpus, "--dictionary", dictionary, "--output", tmp_path / "model"]
    run_cli(*command)
    write_file(tmp_path / "model", "", ".DS_Store")
    messages = run_cli(*command).stderr
    for expected in ("a.csv: format csv", "a.csv: columns word,tag", "Read 2 entries"):
        assert expected in messages
    assert "Tag set for tag: n (5), v (5); rare: N (1), v? (1)" in messages
