import spacy
from spacy.training import Corpus

from spacy_hmm_perceptron.corpus.formats import docbin

from ..corpus.helpers import FRENCH, conllu, write_file
from ..helpers import SAMPLE, TRAIN, run_cli, run_failing_cli, snapshot_directory


def read_texts(path):
    return [example.reference.text for example in Corpus(path)(spacy.blank("xx"))]


def test_converts_standard_input_and_counts(tmp_path):
    result = run_cli("convert", "-", tmp_path, "--lang", "en", "--n-sents", 1, stdin=FRENCH)
    assert read_texts(tmp_path / "stdin.spacy") == ["Elle parle du thé. ", "I don't. "]
    assert "2 sentences, 10 words, 1 merged tokens; dropped: 2 empty nodes" in result.stderr


def test_the_files_of_a_directory_stay_apart(tmp_path):
    run_cli("convert", SAMPLE, tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == {p.stem for p in SAMPLE.glob("*.conllu")}


def test_directory_converted_into_itself_is_not_read_twice(tmp_path):
    write_file(tmp_path, FRENCH)
    for _ in range(2):
        assert ": 2 sentences" in run_cli("convert", tmp_path, tmp_path).stderr


def test_shards_replace_a_file_and_leave_none_stale(tmp_path, monkeypatch):
    output = tmp_path / f"{TRAIN.stem}.spacy"
    run_cli("convert", TRAIN, tmp_path)
    expected = read_texts(output)
    for shard_words in (200, 1000):
        monkeypatch.setattr(docbin, "SHARD_WORDS", shard_words)
        run_cli("convert", TRAIN, tmp_path)
        assert len(list(output.iterdir())) > 1 and read_texts(output) == expected


def test_an_invalid_file_leaves_no_output_unless_skipped(tmp_path):
    write_file(tmp_path, FRENCH, "a.conllu")
    write_file(tmp_path, conllu("2 bad") + FRENCH, "b.conllu")
    assert "b.conllu:1: expected word id 1" in run_failing_cli(
        "convert", tmp_path, tmp_path / "out"
    )
    assert not (tmp_path / "out").exists()
    result = run_cli("convert", tmp_path, tmp_path / "out", "--skip-invalid")
    assert "b.conllu:1: expected" in result.stderr and "1 invalid sentences" in result.stderr
    assert len(read_texts(tmp_path / "out")) == 2


def test_several_inputs_are_converted(tmp_path):
    table = write_file(tmp_path, "DT a\n", "table.txt")
    run_cli(
        "convert", table, "-", tmp_path, "--format", "tsv", "--columns", "tag,word", stdin="X b"
    )
    assert read_texts(tmp_path / "table.spacy") + read_texts(tmp_path / "stdin.spacy") == [
        "a ",
        "b ",
    ]


def test_file_without_sentences_does_not_abort_a_directory(tmp_path):
    write_file(tmp_path, FRENCH, "a.conllu")
    blank = write_file(tmp_path, "\n\n", "b.conllu")
    assert "corpus is empty" in run_failing_cli("convert", blank, tmp_path / "out")
    assert ": 2 sentences" in run_cli("convert", tmp_path, tmp_path / "out").stderr


def test_output_directory_inside_the_input_is_not_read(tmp_path):
    write_file(tmp_path, FRENCH)
    for _ in range(2):
        assert ": 2 sentences" in run_cli("convert", tmp_path, tmp_path / "out").stderr


def test_directory_of_numbered_docbins_is_not_taken_for_shards(tmp_path):
    source = write_file(tmp_path, FRENCH)
    (directory := tmp_path / "out" / "corpus.spacy").mkdir(parents=True)
    for name in ("2019.spacy", "2020.spacy"):
        write_file(directory, "mine", name)
    before = snapshot_directory(tmp_path)
    assert "2019.spacy, which this program" in run_failing_cli("convert", source, tmp_path / "out")
    assert snapshot_directory(tmp_path) == before


def test_input_is_not_overwritten(tmp_path):
    run_cli("convert", write_file(tmp_path, FRENCH), tmp_path)
    assert "overwrite the input" in run_failing_cli("convert", tmp_path / "corpus.spacy", tmp_path)


def test_two_inputs_with_one_stem_are_rejected(tmp_path):
    write_file(tmp_path, FRENCH)
    write_file(tmp_path, "a/DT", "corpus.pos")
    assert "would be written to" in run_failing_cli("convert", tmp_path, tmp_path / "new")
