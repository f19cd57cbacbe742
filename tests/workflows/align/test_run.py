import gzip
import os
import sys
from pathlib import Path

import pytest

from spacy_hmm_perceptron import align_words
from spacy_hmm_perceptron.corpus.formats import read_sentences
from spacy_hmm_perceptron.corpus.resources.parallel_text import SentenceLinks
from spacy_hmm_perceptron.evaluation.alignment import score_links

from ...corpus.helpers import write_file
from ...helpers import (
    TRAIN,
    get_examples,
    run_cli,
    run_failing_cli,
    run_in_directory,
    run_shell_examples,
)

PAIRS = [
    ("the house", "la maison"),
    ("the flower", "la fleur"),
    ("", ""),
    ("a house", "une maison"),
    ("a flower", ""),
    ("Paris a flower", "Paris une fleur"),
]
LINKS = "0-0 1-1\n0-0 1-1\n\n0-0 1-1\n\n0-0 1-1 2-2\n"


def write_lines(path, lines, newline="\n", encoding="utf-8"):
    path.write_text("".join(f"{line}\n" for line in lines), encoding, newline=newline)
    return path


@pytest.fixture
def sides(tmp_path):
    source, target = zip(*PAIRS, strict=True)
    return write_lines(tmp_path / "text.en", source), write_lines(tmp_path / "text.fr", target)


def test_two_files(sides):
    assert run_cli("align", *sides).stdout == LINKS


@pytest.mark.parametrize("template", ["{} ||| {}", "{}|||{}", "{}\t{}", " {}\t{} \t0-1 2?2"])
def test_one_file_as_people_save_it(template, tmp_path):
    lines = [template.format(*pair) if any(pair) else "" for pair in PAIRS]
    path = write_lines(tmp_path / "pairs.txt", lines, "\r\n", "utf-8-sig")
    assert run_cli("align", path).stdout == LINKS
    assert run_cli("align", "-", stdin=path.read_bytes().rstrip()).stdout == LINKS


def test_compressed_output_and_translations(sides, tmp_path):
    output, translations = tmp_path / "links.gz", tmp_path / "translations.tsv"
    run_cli("align", *sides, "-o", output, "--translations", translations, "--model", "ibm1")
    assert gzip.decompress(output.read_bytes()).decode().startswith("0-0 1-1\n0-0 1-1\n\n")
    rows = [line.split("\t") for line in translations.read_text().splitlines()]
    house = [(target, float(value)) for source, target, value in rows if source == "house"]
    assert house[0][0] == "maison" and house[0][1] > 0.8
    assert sum(value for _, value in house) == pytest.approx(1, abs=0.01)


def test_giza_layout_of_raw_text(tmp_path):
    path = write_lines(tmp_path / "pairs.txt", ["Paris, 2024. ||| 2024,  Paris.", ""])
    lines = run_cli("align", path, "--lang", "en,fr", "--output-format", "giza").stdout.split("\n")
    header, _, score = lines[0].partition(" : ")
    assert header == "# Sentence pair (1) source length 4 target length 4 alignment score"
    assert 0 < float(score) <= 1
    assert lines[1:3] == [
        "2024 , Paris . ",
        "NULL ({ }) Paris ({ 3 }) , ({ 2 }) 2024 ({ 1 }) . ({ 4 }) ",
    ]
    assert lines[3].startswith("# Sentence pair (2) source length 0")
    assert lines[4:] == ["", "NULL ({ }) ", ""]
    assert "give --lang" in run_cli("align", path).stderr


def test_scores_with_sure_and_possible_links(sides, tmp_path):
    gold = write_lines(tmp_path / "gold.txt", ["0-0 1?1", "0-0 0-1 1p0"])
    result = run_cli("align", *sides, "--gold", gold)
    expected = "first 2 of 6 pairs: precision 75.00, recall 66.67, error rate 28.57"
    assert result.stdout == LINKS and expected in result.stderr
    assert expected in run_cli("align", *sides, "--gold", gold, "-o", tmp_path / "links").stdout


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["0-0", "1-1 2-2"], "gold.txt:2: the link 2-2 is outside a pair of 2 and 2 words"),
        (["0-0 1:1"], "gold.txt:1: expected only links"),
        (["0-0"] * 7, "7 lines of links, for 6 sentence pairs"),
        ([""], "no sure links"),
    ],
)
def test_invalid_gold(lines, message, sides, tmp_path):
    gold = write_lines(tmp_path / "gold.txt", lines)
    assert message in run_failing_cli("align", *sides, "--gold", gold)


def test_invalid_text_writes_nothing(sides, tmp_path):
    source, target = sides
    short, output = write_lines(tmp_path / "short.fr", ["la maison"]), tmp_path / "links"
    assert f"has 6 lines and {short} has 1;" in run_failing_cli(
        "align", source, short, "-o", output
    )
    assert f"has 1 lines and {target} has 6;" in run_failing_cli("align", short, target)
    assert "text.en:1: expected one |||" in run_failing_cli("align", source)
    assert "<stdin>:1: expected one tab" in run_failing_cli("align", "-", stdin="1\thouse\tmaison")
    assert "<stdin>:2: not UTF-8" in run_failing_cli("align", "-", stdin=b"a ||| b\n\xe9 ||| e")
    assert "would overwrite" in run_failing_cli("align", *sides, "--translations", target)
    assert not output.exists()


def test_overlong_pair_is_reported_and_keeps_the_output_parallel():
    result = run_cli("align", "-", stdin=f"Rome ||| Roma\n{'a ' * 501}||| b\nRome ||| Roma\n")
    assert result.stdout == "0-0\n\n0-0\n"
    assert "more than 500 tokens on one side: line 2" in result.stderr


def test_projected_tags_train_a_tagger_for_the_other_side(joint_model, tmp_path):
    sentences = list(read_sentences(TRAIN))
    source = write_lines(tmp_path / "source", [" ".join(s.words) for s in sentences])
    cipher = str.maketrans("aeiou", "eioua")
    target = tmp_path / "target"
    target.write_text(source.read_text().translate(cipher))
    output = tmp_path / "projected.conllu"
    run_cli("project-tags", joint_model, source, target, "-o", output)
    projected = [*sentence.columns["pos"] for sentence in read_sentences(output)]
    gold = [*sentence.columns["pos"] for sentence in sentences]
    assert sum(map(str.__eq__, projected, gold, strict=True)) > 0.9 * len(gold)
    run_cli("train", output, "-o", tmp_path / "model")
    text = "We left the house .".translate(cipher)
    tagged = run_cli("tag", tmp_path / "model", "--format", "tokens", stdin=text).stdout
    assert "\tthi\t_\tDET" in tagged


def test_projection_along_given_links(joint_model, sides, tmp_path):
    links = write_lines(tmp_path / "links", ["1-1", "", "", "0-0 1-1", "", ""])
    arguments = "project-tags", joint_model, *sides, "-o", "-", "--alignments", links
    lines = run_cli(*arguments, "--lang", "fr").stdout.splitlines()
    assert [line[-1] for line in lines if line.startswith("# sent_id")] == ["1", "2", "4", "6"]
    tags = [line.split("\t")[3] for line in lines if "\t" in line]
    assert tags == ["_", "NOUN", "_", "_", "DET", "NOUN", "_", "_", "_"]
    write_lines(links, ["1-1"])
    assert "1 lines of links, for 6 sentence pairs" in run_failing_cli(*arguments)


def test_examples_of_the_manual(model, sides, tmp_path):
    printed = run_shell_examples(tmp_path, "alignment.md")
    assert printed == "0-0 1-1\n" * 3
    assert "house\tmaison\t" in (tmp_path / "translations.tsv").read_text()
    (script,) = get_examples("alignment.md", "python")
    assert f"# {run_in_directory(tmp_path, sys.executable, '-c', script)}" in script
    (tmp_path / "en").symlink_to(model)
    (commands,) = get_examples("alignment.md", "console")
    run_in_directory(tmp_path, "sh", "-ec", commands.replace("$ ", ""))
    assert (tmp_path / "fr" / "meta.json").exists()


def test_error_rate_on_gold_alignments(test_data_directory):
    paths = [test_data_directory / "xl-wa" / "es" / f"{name}.tsv" for name in ("dev", "train")]
    if not paths[0].exists():
        pytest.skip("TAGGER_TEST_DATA has no xl-wa/")
    dev, train = ([line.split("\t") for line in path.read_text().splitlines()] for path in paths)
    pairs = [(source.split(), target.split()) for source, target, _ in dev + train]
    gold = [
        SentenceLinks([tuple(map(int, link.split("-"))) for link in links.split()], [])
        for _, _, links in dev
    ]
    predicted = align_words(pairs)
    assert score_links(predicted, gold).error_rate < 0.16
    assert align_words(pairs) == predicted


def test_frequent_function_words_are_linked_in_a_large_corpus():
    path = Path(os.environ.get("NLTK_DATA", ""), "corpora", "comtrans", "alignment-en-fr.txt")
    if not path.exists():
        pytest.skip("set NLTK_DATA to a directory with corpora/comtrans")
    lines = [line.split() for line in path.read_text("latin-1").split("\n")[:30_000]]
    pairs = list(zip(lines[::3], lines[1::3], strict=True))
    linked = [
        *(target[index] for index in {index for _, index in links})
        for (_, target), links in zip(pairs, align_words(pairs), strict=True)
    ]
    words = [*target for _, target in pairs]
    for word in ("et", "la", "le", "nous", "pas", "mais"):
        assert linked.count(word) >= 0.8 * words.count(word)


def test_a_carriage_return_inside_a_line_shifts_no_pair(tmp_path):
    source = write_file(tmp_path, "the house\nthe red\rflower\na flower\n", "a.en")
    target = write_file(tmp_path, "la maison\nla fleur rouge\nune\rfleur\n", "a.fr")
    assert "Aligned 3 sentence pairs" in run_cli("align", source, target).stderr


def test_gold_links_that_count_from_one_need_the_option(tmp_path):
    pairs = write_file(tmp_path, "the house ||| la maison\nthe flower ||| la fleur\n", "a.txt")
    command = ["align", pairs, "--gold", write_file(tmp_path, "1-1 2-2\n1-1 2-2\n", "a.gold")]
    assert "--one-based" in run_failing_cli(*command)
    assert "recall 100.00" in run_cli(*command, "--one-based").stderr
