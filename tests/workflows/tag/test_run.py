import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_hmm_perceptron import tag_words
from spacy_hmm_perceptron.corpus.data import string_ids
from spacy_hmm_perceptron.corpus.files import streams
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.errors import UserError
from spacy_hmm_perceptron.pipeline import batch_annotation

from ...corpus.helpers import FRENCH, conllu, write_file
from ...helpers import TEST, add_component, run_cli, run_failing_cli, snapshot_directory

RAW = 'The old train left.  We didn\'t\ngo.\n\n\tA #1 cafe\u0301\u00a0opened\u2028"today" _ \x0c!'


@Language.component("keep_doc")
def keep_doc(doc):
    return doc


@Language.component("attach_to_first_word")
def attach_to_first_word(doc):
    for sentence in list(doc.sents):
        for token in sentence:
            token.lemma_ = token.text.upper()
            token.head, token.dep_ = sentence[0], "dep" if token.i > sentence.start else "ROOT"
    return doc


def validate_with_flat_trees(text, directory):
    """Run udvalidate at level 2, after attaching each word to the first."""

    def attach(match):
        return f"{match[0]}0\troot" if match[1] == "1" else f"{match[0]}1\tdep"

    text = re.sub(r"(?m)^(\d+)\t(?:[^\t]*\t){5}(?=_\t_)", attach, text)
    path = write_file(directory, re.sub(r"\t(root|dep)_\t_", r"\t\1", text), "flat.conllu")
    command = [Path(sys.executable).with_name("udvalidate"), "--lang", "ud", "--level", "2", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_only_predicted_columns_of_conllu_change(model):
    text = FRENCH + "# a comment alone\n\n" + FRENCH + "# the end\n\n"
    tagged = run_cli("tag", model, stdin=text).stdout
    for before, after in zip(text.split("\n"), tagged.split("\n"), strict=True):
        expected = before.split("\t")
        if expected[0].isdigit():
            expected[3] = after.split("\t")[3]
            assert expected[3].isupper()
        assert after.split("\t") == expected


def test_tags_in_the_input_are_not_copied(model):
    assert "\tDET\t" in run_cli("tag", model, stdin="1\tThe\t_\tNN\t_\t_\t_\t_\t_\t_").stdout


def test_conllu_plus_gains_the_columns_that_it_lacks(model, tmp_path):
    plus = write_file(tmp_path, "# global.columns = FORM NER\nThe\tO\ntrain\tO\n", "a.conllup")
    plain = write_file(tmp_path, conllu("1 The"))
    assert (
        run_cli("tag", model, plus, plain).stdout
        == (
            "# global.columns = FORM NER UPOS\nThe\tO\tDET\ntrain\tO\tNOUN\n\n"
            "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
        )
        + run_cli("tag", model, plain).stdout
    )


@pytest.mark.parametrize("model_name", ["full_model", "rule_model"])
def test_raw_text_becomes_valid_conllu(request, model_name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_file(tmp_path, RAW + "\n\nElle parle du thé.", "a b.txt")
    text = run_cli("tag", request.getfixturevalue(model_name), "a b.txt").stdout
    assert text.startswith("# newdoc id = a b.txt\n# newpar\n# sent_id = a%20b.txt-1\n# text = The")
    assert text.count("# newpar") == 3
    sentences = list(read_sentences(write_file(tmp_path, text)))
    assert [sentence.text for sentence in sentences[:2]] == ["The old train left.", "We didn't go."]
    expected = RAW.replace("e\u0301", "é").split()
    assert " ".join(sentence.text for sentence in sentences[:-1]).split() == expected
    validate_with_flat_trees(text, tmp_path)


def test_multiword_tokens_have_range_lines_and_lemmas(full_model):
    text = run_cli("tag", full_model, stdin="Elle parle du thé.").stdout
    rows = [line.split("\t")[:4] for line in text.split("\n")[6:9]]
    assert rows == [["3-4", "du", "_", "_"], ["3", "de", "de", "ADP"], ["4", "le", "le", "DET"]]


def test_separately_tagged_shards_join_into_valid_conllu(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outputs = [run_cli("tag", model, stdin=text).stdout for text in ("It rains.", "We left.")]
    for year in ("1990", "2000"):
        (tmp_path / year).mkdir()
        outputs.append(
            run_cli("tag", model, write_file(tmp_path / year, "We go .", "t.tok")).stdout
        )
    assert outputs[2].startswith(
        "# newdoc id = 1990/t.tok\n# sent_id = 1990:t.tok-1\n# text = We go ."
    )
    assert len(set(re.findall("# newdoc id = .*", "".join(outputs)))) == 4
    validate_with_flat_trees("".join(outputs), tmp_path)


@pytest.mark.parametrize("name", ["a.txt", "a.tok", "a.conllu"])
def test_all_formats_agree_with_the_pipeline(full_model, tmp_path, name):
    words = ["The", "trains", "left", "."]
    rows = [f"{index}\t{word}" + "\t_" * 8 for index, word in enumerate(words, 1)]
    source = write_file(tmp_path, "\n".join(rows) if name == "a.conllu" else " ".join(words), name)
    nlp = spacy.load(full_model)
    doc = nlp(" ".join(words))
    expected = {
        "pos": [t.pos_ for t in doc],
        "tag": [t.tag_ for t in doc],
        "lemma": [t.lemma_ for t in doc],
    }
    assert expected["lemma"][1] == "train"
    for output in ("out.jsonl", "out.spacy", "out.conllu.gz", "out.vrt", "out.xlsx"):
        run_cli("tag", full_model, source, "--output", tmp_path / output)
        (sentence,) = read_sentences(tmp_path / output)
        assert {attr: list(sentence.columns[attr]) for attr in expected} == expected
    (stored,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    attrs = ["ORTH", "POS", "TAG", "MORPH"]
    assert stored.to_array(attrs).tolist() == doc.to_array(attrs).tolist()
    tagged = run_cli("tag", full_model, source, "--output-format", "tagged").stdout
    assert tagged.split() == [f"{token}/{token.pos_}" for token in doc]
    options = ["--output-format", "underscore", "--columns", "word,tag,lemma"]
    tagged = run_cli("tag", full_model, source, *options).stdout
    assert tagged.split() == [f"{token}_{token.tag_}_{token.lemma_}" for token in doc]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A file in each input format, with an invalid sentence where one can be skipped."""
    directory, sentences = tmp_path_factory.mktemp("inputs"), list(read_sentences(TEST))
    texts = [RAW, "Elle parle du thé.", *(sentence.text for sentence in sentences)]
    contents = {
        "a.txt": "\r\n\r\n".join(texts) + "\n\ncaf\udce9",
        "a.tok": "\n".join(" ".join(sentence.words) for sentence in sentences),
        "a.conllu": FRENCH + conllu("1 a\n3 b") + TEST.read_text(encoding="utf-8"),
        "a.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in [*texts, None]),
        "a.xml": "<r><p>We <i>didn't</i> go. Elle parle du thé.</p><s>Go. Now.</s></r>",
        "a.vrt": "<s>\nThe\ntrain\n<g/>\n.\n</s>\n",
    }
    for name, content in contents.items():
        write_file(directory, content.encode(errors="surrogateescape"), name)
    return directory


@pytest.mark.parametrize("output_format", ["conllu", "vertical", "jsonl", "tagged"])
def test_arrays_and_docs_write_the_same_bytes_and_errors(
    full_model, inputs, tmp_path, output_format
):
    doc_model = add_component(full_model, tmp_path, "keep_doc")
    for options in (["--skip-invalid", "--confidence"], ["--skip-invalid", "--keep-tags"], []):
        arguments = [inputs, "--output-format", output_format, *options]
        expected = run_cli("tag", full_model, *arguments, exit_code=int(not options))
        result = run_cli("tag", doc_model, *arguments, exit_code=int(not options))
        assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
        assert "a.conllu:21: expected word id 2" in result.stderr


def test_our_own_pipeline_makes_no_docs(full_model, inputs, monkeypatch):
    for name in ("make_doc", "tokenize_in_chunks"):
        monkeypatch.delattr(batch_annotation, name)
    assert run_cli("tag", full_model, inputs, "--skip-invalid").stdout.count("\tNOUN\t") > 100


@pytest.mark.parametrize("output_format", ["conllu", "vertical"])
def test_batches_jobs_and_memory_limits_change_nothing(
    full_model, inputs, tmp_path, monkeypatch, output_format
):
    arguments = [inputs, "--skip-invalid", "--output-format", output_format]
    expected = run_cli("tag", full_model, *arguments).stdout
    monkeypatch.setattr(streams, "READ_BYTES", 1000)
    assert run_cli("tag", full_model, *arguments, "--jobs", 2).stdout == expected
    monkeypatch.setattr(string_ids, "_MAX_STRINGS", 0)
    assert run_cli("tag", full_model, *arguments).stdout == expected
    monkeypatch.setattr(batch_annotation, "_MAX_PERMANENT_LEXEMES", 0)
    assert (
        run_cli("tag", add_component(full_model, tmp_path, "keep_doc"), *arguments).stdout
        == expected
    )


@pytest.mark.parametrize("output_format", ["conllu", "vertical", "jsonl", "csv", "tagged"])
@pytest.mark.parametrize("format", ["text", "lines"])
def test_small_files_that_are_tagged_together_keep_their_own_output(
    full_model, tmp_path, format, output_format
):
    contents = [RAW, " \n", "Il parle du livre.\n\nGo!", b"Fine.\n\ncaf\xe9", "We left.", "Yes"]
    paths = [write_file(tmp_path, content, f"{i}.txt") for i, content in enumerate(contents)]
    options = "--format", format, "--output-format", output_format, "--skip-invalid"
    result = run_cli("tag", full_model, *paths, *options, "--output-directory", tmp_path / "out")
    assert "3.txt:3" in result.stderr
    for path in paths:
        (output,) = (tmp_path / "out").glob(f"{path.stem}.*")
        assert output.read_text("utf-8") == run_cli("tag", full_model, path, *options).stdout


@pytest.mark.parametrize("text", ["04/09/87 03/09/87 04/09/87", "1/2 3/4 5/8", "a_1 a_2 a_3"])
def test_dates_and_fractions_are_not_read_as_words_with_tags(model, text):
    assert f"# text = {text}\n" in run_cli("tag", model, stdin=text).stdout


@pytest.mark.parametrize("text", ["We go", conllu("1 We we\n2 go go _ _ _ 0 root")])
def test_lemmas_heads_and_relations_of_other_components_are_written(model, tmp_path, text):
    add_component(model, tmp_path, "attach_to_first_word")
    lines = run_cli("tag", tmp_path, stdin=text).stdout.strip().split("\n")[-2:]
    rows = [line.split("\t") for line in lines]
    assert [(row[2], row[6], row[7]) for row in rows] == [("WE", "0", "root"), ("GO", "1", "dep")]
    record = json.loads(run_cli("tag", tmp_path, "--output-format", "jsonl", stdin=text).stdout)
    assert (record["lemma"], record["head"], record["dep"]) == (
        ["WE", "GO"],
        [0, 1],
        ["root", "dep"],
    )


def test_a_rule_replaces_only_the_values_that_it_sets(model, tmp_path):
    nlp = spacy.load(model)
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "thé"}]], {"LEMMA": "tea"})
    nlp.to_disk(tmp_path)
    text = run_cli("tag", tmp_path, stdin=FRENCH).stdout
    assert "\tthé\ttea\t" in text and "\tparle\tparler\t" in text


def test_a_pipelines_own_sentence_splitter_is_used(rule_model, tmp_path):
    add_component(rule_model, tmp_path, "sentencizer", first=True, config={"punct_chars": [";"]})
    assert run_cli("tag", tmp_path, stdin="We go; you go. They go").stdout.count("# text") == 2


@pytest.mark.parametrize("format", ["text", "lines", "tokens", "conllu", "vertical", "jsonl"])
def test_blank_input_gives_no_output(model, format):
    assert run_cli("tag", model, "--format", format, stdin=" \n\n").stdout == ""


@pytest.mark.parametrize("jobs", [1, 2])
def test_an_error_names_its_line_and_keeps_the_previous_output(model, tmp_path, jobs):
    source = write_file(tmp_path, FRENCH + "1\tshort\n")
    output = write_file(tmp_path, "previous", "out")
    before = snapshot_directory(tmp_path)
    error = run_failing_cli("tag", model, source, "--output", output, "--jobs", jobs)
    assert f"corpus.conllu:{FRENCH.count('\n') + 1}: expected the 10" in error
    assert snapshot_directory(tmp_path) == before


def test_skip_invalid_goes_on_after_a_corrupt_file(model, tmp_path):
    write_file(tmp_path, gzip.compress(b"We go.")[:-9], "a.txt.gz")
    write_file(tmp_path, "We left.", "b.txt")
    result = run_cli("tag", model, tmp_path, "--skip-invalid")
    assert "# text = We left." in result.stdout and "dropped: 1 invalid files" in result.stderr


def test_another_encoding_is_read_when_it_is_named(model, tmp_path):
    source = write_file(tmp_path, b"caf\xe9", "a.txt")
    assert "a.txt:1: not UTF-8" in run_failing_cli("tag", model, source)
    assert "café" in run_cli("tag", model, source, "--encoding", "latin-1").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "a.txt"], "overwrite the input"),
        (["--output", "."], "must be a file"),
        (["--output", "b.xml"], "tag does not write xml"),
        (["--output-format", "spacy"], "spacy needs a file"),
        (["--output", "b.xlsx.gz"], "xlsx needs a file"),
        (["--columns", "word,pos"], "conllu has fixed columns"),
        (["--columns", "word,color", "-o", "b.vrt"], "--columns must list word"),
        (["--confidence", "-o", "b.spacy"], "a DocBin holds no confidences"),
        (["--output", "b", "--output-directory", "c"], "cannot be given with --output"),
        (["--output-directory", "a.txt"], "must be a directory"),
    ],
)
def test_unsafe_or_conflicting_options_are_rejected(model, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    before = snapshot_directory(write_file(tmp_path, "We go.", "a.txt").parent)
    assert message in run_failing_cli("tag", model, "a.txt", *options)
    assert snapshot_directory(tmp_path) == before


def test_the_model_is_never_overwritten(model):
    assert "overwrite the input" in run_failing_cli("tag", model, TEST, "-o", model / "config.cfg")


def test_tag_words_agrees_with_docs(full_model):
    nlp = spacy.load(full_model)
    sentences = [[], *(sentence.words for sentence in read_sentences(TEST))]
    docs = nlp.pipe(
        Doc(nlp.vocab, words, sent_starts=[not i for i in range(len(words))]) for words in sentences
    )
    expected = [[(t.text, t.pos_, str(t.morph), t.lemma_) for t in doc] for doc in docs]
    assert tag_words(nlp, iter(sentences), ("pos", "morph", "lemma")) == expected
    assert tag_words(nlp, sentences[1:2]) == [[row[:2] for row in expected[1]]]


@pytest.mark.parametrize(
    ("sentences", "attrs"), [(["We go"], None), ([["a", ""]], None), ([["a"]], ["lemma"])]
)
def test_tag_words_rejects_invalid_arguments(model, sentences, attrs):
    with pytest.raises(UserError, match="but got"):
        tag_words(spacy.load(model), sentences, attrs)


def test_output_for_a_treebank_is_valid(test_data_directory, tmp_path):
    treebank = test_data_directory / "treebanks" / "fr_sequoia"
    run_cli("train", treebank / "fr_sequoia-ud-dev.conllu", "--output", tmp_path / "model")
    texts = [sentence.text for sentence in read_sentences(treebank / "fr_sequoia-ud-test.conllu")]
    output = run_cli("tag", tmp_path / "model", stdin="\n".join(texts)).stdout
    assert re.search(r"\n\d+-\d+\tdu\t", output)
    validate_with_flat_trees(output, tmp_path)
