"""Round trips and corrupted files. CI also runs these with bounds checks in the kernels."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_hmm_perceptron.attributes import UD_TAGS
from spacy_hmm_perceptron.corpus.data.batch import make_batch
from spacy_hmm_perceptron.corpus.data.sentence import MultiwordToken, Sentence
from spacy_hmm_perceptron.corpus.data.string_ids import Slices
from spacy_hmm_perceptron.corpus.errors import CorpusError, ReadStatistics
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.formats import FORMATS, read_sentences
from spacy_hmm_perceptron.corpus.formats.base import OutputBatch, WriteOptions
from spacy_hmm_perceptron.corpus.formats.docbin import write_shards
from spacy_hmm_perceptron.corpus.rendering.templates import Numbers, render_rows
from spacy_hmm_perceptron.corpus.spacy_docs.building import group_sentences, make_doc
from spacy_hmm_perceptron.corpus.writing import write_conllu
from spacy_hmm_perceptron.kernels.string_table import StringTable
from spacy_hmm_perceptron.workflows.tag.outputs import write_outputs

from .helpers import FRENCH, read_docs, write_file
from .tagging import tag_file

PRINTABLE = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=6)
SYNTAX = st.sampled_from(
    ["#", "1/2", "a_b", "<s>", "</s>", "&amp;", '"', "\\", "=1+1", "007", "a,b;c"]
)
FORMS = PRINTABLE | SYNTAX | st.sampled_from(["_", "a b", "1-2", "SpaceAfter=No"])
VALUES = {
    "pos": st.sampled_from(sorted(UD_TAGS)),
    "tag": SYNTAX | st.sampled_from(["NN", "Vc--", "$,"]),
    "morph": st.sampled_from(["_", "Case=Acc,Dat", "Number=Sing|Number[psor]=Plur"]),
    "lemma": SYNTAX | PRINTABLE.filter(lambda lemma: lemma != "_"),
}


@st.composite
def generate_sentences(draw):
    words = draw(st.lists(FORMS, min_size=1, max_size=8))

    def draw_column(values):
        return draw(st.lists(values, min_size=len(words), max_size=len(words)))

    order = draw(st.permutations(range(len(words))))
    heads = [0] * len(words)
    for rank, word in enumerate(order[1:], 1):
        heads[word] = draw(st.sampled_from(order[:rank])) + 1
    columns = {name: draw_column(values) for name, values in VALUES.items()}
    columns["morph"][0] = "Foreign=Yes"
    columns["dep"] = ["nmod:poss" if head else "root" for head in heads]
    spaces_after = [*draw_column(st.sampled_from(["", " ", "  ", "\u00a0"]))[1:], " "]
    return Sentence(words, spaces_after, columns, heads)


CORPORA = st.lists(generate_sentences(), min_size=1, max_size=4)


def get_content(sentence):
    columns = {name: list(values) for name, values in sentence.columns.items()}
    return list(sentence.words), list(sentence.spaces_after), columns, list(sentence.heads)


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


@given(CORPORA)
def test_round_trip_through_docs_conllu_and_docbin(directory, generated):
    vocab, file = Vocab(), io.StringIO()
    write_conllu((make_doc(vocab, group) for group in group_sentences(generated, 3)), file)
    parsed = list(read_sentences(write_file(directory, file.getvalue())))
    assert list(map(get_content, parsed)) == list(map(get_content, generated))
    write_shards(group_sentences(parsed, 3), directory / "corpus.spacy")
    stored = read_sentences(directory / "corpus.spacy")
    assert list(map(get_content, stored)) == list(map(get_content, generated))


@pytest.mark.parametrize(
    "name", [name for name, row in FORMATS.items() if row.render or row.write_file]
)
@settings(max_examples=50)
@given(generated=CORPORA)
def test_whatever_is_written_is_read_back(directory, name, generated):
    row, columns = FORMATS[name], ("word", *VALUES)
    generated[0].words = ["de", "le", *generated[0].words[2:]][: len(generated[0].words)]
    if len(generated[0].words) > 1 and name not in ("tagged", "underscore"):
        generated[0].multiwords = [MultiwordToken(0, 2, "du")]
    if name in ("tagged", "underscore"):
        # These formats take a file of one-word lines for one word a line.
        generated = [sentence for sentence in generated if len(sentence.words) > 1] or generated[:1]
    batch, options = make_batch(StringTable(), generated), WriteOptions(tuple(VALUES), columns)
    output = OutputBatch(sent_ids=list(map(str, range(len(generated)))))
    if row.render:
        output.text = row.render(batch, options)
        output.field_names = row.list_headings(batch, options) if row.list_headings else ()
    else:
        output.sentences = batch.to_sentences()
    write_outputs([output], path := directory / f"written{row.extensions[0]}", row, options)
    format = "slash" if name == "tagged" else name
    parsed = read_sentences(
        path, ReadOptions(format, columns=None if row.list_headings else columns)
    )
    for sentence, expected in zip(parsed, generated, strict=True):
        words = expected.words
        if name in ("tagged", "underscore"):
            words = [word.replace(" ", "_") for word in words]
        assert list(sentence.words) == words
        assert all(list(sentence.columns[attr]) == expected.columns[attr] for attr in VALUES)


@given(st.lists(st.tuples(st.text(max_size=40), st.integers(0, 10**18), st.binary(max_size=999))))
def test_rendering_concatenates_strings_numbers_and_slices(rows):
    texts, numbers, values = ([row[index] for row in rows] for index in range(3))
    strings = StringTable()
    fragments = (
        strings.add_all(texts),
        ":",
        Numbers(np.array(numbers, np.int64)),
        Slices.join(values),
    )
    expected = [f"{text}:{number}".encode() + value for text, number, value in rows]
    assert render_rows(strings, len(rows), *fragments).split() == expected


SEEDS = {
    "conllu": FRENCH + "# global.columns = FORM ID UPOS\na\t1\tX\n",
    "conllx": FRENCH,
    "tagged": "The/DT 1/2/CD cup/NN\nGo/VB !/.\n",
    "tsv": "The\tDT\ncup\tNN\n\nGo\tVB\n",
    "vertical": "<doc id='a'>\n<p>\n<s>\nA\tDET\ta\n<g/>\n&lt;\tX\tb\n</s>\n<s>\nGo\tX\tgo\n",
    "jsonl": '{"text": "du x", "words": ["de", "le", "x"], "multiwords": [[0, 2, "du"]]}\n' * 2,
    "xml": "<r><p a='b'>Go. <i>A &amp; b</i></p>\n<s>Now</s></r>",
    "tokens": "a b\nhọc sinh\tđi\n\n1\u00a0000",
    "text": "Go. Now\n\nthé\n",
}
SEPARATORS = ("\t", "\n", "\n\n", "\r", "\u00a0", "-", ".", "|", "=", "1-9", *"_#/ 0123<>")
INSERTIONS = st.binary(max_size=3) | st.sampled_from([text.encode() for text in SEPARATORS])
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), INSERTIONS), min_size=1, max_size=4)


def write_corrupted_file(directory, format, edits):
    data = SEEDS[format].encode()
    for fraction, length, insertion in edits:
        start = int(fraction * len(data))
        data = data[:start] + insertion + data[start + length :]
    return write_file(directory, data, "corrupted")


@pytest.mark.parametrize("format", [name for name in SEEDS if FORMATS[name].read_sentences])
@settings(max_examples=200)
@given(edits=EDITS, multiword=st.sampled_from(["auto", "merge", "split"]))
def test_corrupted_corpora_raise_only_our_errors(directory, format, edits, multiword):
    path, statistics = write_corrupted_file(directory, format, edits), ReadStatistics()
    try:
        docs = read_docs(path, multiword, format=format, statistics=statistics)
    except CorpusError as error:
        assert error.path == path
    else:
        assert sum(len(list(doc.sents)) for doc in docs) == statistics.sentences


@pytest.mark.parametrize("format", ["conllu", "vertical", "jsonl", "xml", "tokens", "text"])
@settings(max_examples=100)
@given(
    edits=EDITS, output_format=st.sampled_from(["conllu", "vertical", "jsonl"]), flags=st.booleans()
)
def test_corrupted_input_is_skipped_and_the_rest_is_tagged(
    directory, format, edits, output_format, flags
):
    path = write_corrupted_file(directory, format, edits)
    options = {"keep_tags": flags, "confidence": flags, "skip_invalid": True}
    output = tag_file(path, output_format, format=format, **options)
    # The output is valid input, and tagging CoNLL-U again changes nothing.
    copy = write_file(directory, data := output.read_bytes(), "copy")
    second_output = tag_file(copy, output_format, format=output_format, keep_tags=flags)
    if output_format == "conllu":
        assert second_output.read_bytes().split() == data.split()
