import json

import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.formats import read_sentences

from ...helpers import run_cli
from ..helpers import FRENCH, write_file
from ..tagging import tag_content, tag_to_records

RECORDS = '{"id": 7, "text": "Go!\\n\\nNow", "pos": "top", "a b": {"c": [1]}}\n\n{"text": "Hi"}\n'


def test_each_sentence_keeps_the_other_fields_of_its_record(tmp_path):
    first, second, third = tag_to_records(tmp_path, RECORDS, "a.jsonl")
    assert first == {
        "text": "Go!",
        "words": ["Go", "!"],
        "pos": ["NOUN", "PUNCT"],
        "lemma": ["go", "!"],
        "offsets": [[0, 2], [2, 3]],
        "source_file": "a.jsonl",
        "source_line": 1,
        "id": 7,
        "input_pos": "top",
        "a b": {"c": [1]},
    }
    assert (second["id"], second["offsets"]) == (7, [[5, 8]])
    assert third["source_line"] == 3 and "id" not in third


def test_records_become_documents_with_their_fields(tmp_path):
    conllu = tag_content(tmp_path, RECORDS, "a.jsonl")
    assert conllu.startswith("# newdoc id = a.jsonl\n# meta::id = 7\n# meta::input_pos = top\n")
    assert "# newdoc id = a.jsonl-3\n" in conllu
    vertical = tag_content(tmp_path, RECORDS, "a.jsonl", "vertical")
    assert vertical.startswith('<text id="7" input_pos="top" a_b="{&quot;c&quot;: [1]}">\n')


def test_tagging_the_output_again_renames_the_annotation(tmp_path):
    record = {"text": "Go", "words": ["G", "o"], "tag": ["X", "X"], "genre": "news"}
    (output,) = tag_to_records(tmp_path, json.dumps(record), "a.jsonl")
    assert (output["words"], output["genre"]) == (["Go"], "news") and "tag" not in output
    assert output["input_tag"] == ["X", "X"]


def test_multiword_tokens_and_spacing_are_read_back(tmp_path):
    records = tag_to_records(tmp_path, FRENCH, "a.conllu")
    assert [record["multiwords"] for record in records] == [[[2, 4, "du"]], [[1, 3, "don't"]]]
    sentences = read_sentences(tmp_path / "output.jsonl")
    assert [sentence.text for sentence in sentences] == ["Elle parle du thé.", "I don't."]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[1]", "one JSON object a line"),
        ("[" * 1_000_000, "one JSON object a line"),
        ('{"body": "Go"}', r"the fields are \['body'\]"),
        ('{"text": "\\ud83d"}', "half of a surrogate pair"),
    ],
    ids=["list", "nested", "no-text", "surrogate"],
)
def test_an_invalid_record_is_rejected_or_skipped(tmp_path, line, message):
    content = f'{{"text": "Go"}}\n{line}\n'
    with pytest.raises(CorpusError, match=f"a.jsonl:2: .*{message}"):
        tag_content(tmp_path, content, "a.jsonl")
    assert len(tag_to_records(tmp_path, content, "a.jsonl", skip_invalid=True)) == 1


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": "Go"}, 'the field "words"'),
        ({"words": ["Go", ""]}, "none empty"),
        ({"words": ["Go"], "pos": ["VERB", "X"]}, "expected 1 strings for pos"),
        ({"tokens": ["Go"], "tags": [3]}, "expected 1 strings for tag"),
        ({"words": ["a", "b"], "multiwords": [[1, 3, "ab"]]}, "within the sentence"),
    ],
)
def test_an_invalid_annotated_sentence_is_rejected(tmp_path, record, message):
    with pytest.raises(CorpusError, match=f":1: .*{message}"):
        list(read_sentences(write_file(tmp_path, json.dumps(record), "a.jsonl")))


def test_a_value_named_like_a_field_does_not_make_a_record_annotated(model, tmp_path):
    path = write_file(tmp_path, '{"text": "Go.", "topic": "words"}', "a.jsonl")
    run_cli("tag", model, path, "--output", tmp_path / "a.spacy")
    assert [sentence.text for sentence in read_sentences(tmp_path / "a.spacy")] == ["Go."]


def test_keep_tags_reads_a_record_with_tokens(model):
    record = '{"text": "The dog", "tokens": ["The", "dog"], "pos": ["X", null]}'
    output = run_cli("tag", model, "--keep-tags", "--output-format", "jsonl", stdin=record).stdout
    assert json.loads(output)["pos"][0] == "X"
