"""Which files of a directory are read."""

import pytest

from spacy_hmm_perceptron.corpus.errors import CorpusError
from spacy_hmm_perceptron.corpus.files.discovery import Split
from spacy_hmm_perceptron.corpus.files.streams import ReadOptions
from spacy_hmm_perceptron.corpus.reading import select_corpus_files


def create_files(directory, names):
    for name in names.split():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text("content")
    return directory


def select_names(directory, **options):
    files = select_corpus_files([directory], **options).files
    return " ".join(file.relative_to(directory).as_posix() for file in files)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("x-ud-train.conllu x-ud-dev.conllu x-ud-test.conllu", "x-ud-train.conllu"),
        ("train.conllu valid.conllu test.conllu", "train.conllu"),
        ("Train.tsv DEV.tsv TestSet.tsv held-out.tsv corpus_val2.tsv testdata.tsv", "Train.tsv"),
        ("a.conllu b.conllu test.conllu", "a.conllu b.conllu"),
        ("train/a.pos validation/a.pos test/a.pos", "train/a.pos"),
        ("train.spacy/000001.spacy test.spacy/000001.spacy", "train.spacy/000001.spacy"),
        ("x-ud-train.conllu not-to-release/sources/a.conllu", "x-ud-train.conllu"),
        ("test_x-ud-train.conllu train_x-ud-test.conllu", "test_x-ud-train.conllu"),
        ("contest.pos device.pos latest.pos", "contest.pos device.pos latest.pos"),
        ("domain.conllu x-ud-train.conllu", "domain.conllu x-ud-train.conllu"),
        ("all.conllu train.conllu test.conllu", "train.conllu"),
        ("news/train.conllu web/train.spacy", "news/train.conllu web/train.spacy"),
        ("a.conllu a.spacy b.pos.gz b.spacy/000001.spacy", "a.conllu b.pos.gz"),
        ("sub/c.pos a.pos b.tsv .hidden.pos ~$a.xlsx LICENSE.txt", "a.pos b.tsv sub/c.pos"),
        ("README.txt train.txt test.txt", "train.txt"),
    ],
)
def test_training_files_of_a_directory(tmp_path, names, expected):
    directory = create_files(tmp_path / "my-ud-train-data", names)
    assert select_names(directory, split=Split.TRAIN) == expected


def test_directory_with_only_held_out_splits_is_rejected_for_training(tmp_path):
    create_files(tmp_path, "x-ud-dev.conllu x-ud-test.conllu")
    with pytest.raises(CorpusError, match="only held-out data"):
        select_names(tmp_path, split=Split.TRAIN)


def test_named_file_is_read_whatever_its_split(tmp_path):
    file = create_files(tmp_path, "train.conllu test.conllu") / "test.conllu"
    selection = select_corpus_files([tmp_path, file, file], split=Split.TRAIN)
    assert selection.files == [tmp_path / "train.conllu", file]
    assert not list(selection.format_skipped_files())


@pytest.mark.parametrize(
    ("names", "split", "expected"),
    [
        ("train.pos dev.pos test.pos", Split.TEST, "test.pos"),
        ("train.pos dev.pos test.pos", Split.DEV, "dev.pos"),
        ("train.pos dev.pos", Split.TEST, "dev.pos"),
        ("a.pos b.pos train.pos", Split.TEST, "a.pos b.pos"),
    ],
)
def test_files_to_score_on(tmp_path, names, split, expected):
    assert select_names(create_files(tmp_path, names), split=split) == expected


def test_every_visible_file_is_read_or_named_as_skipped(tmp_path):
    names = "all.pos train.pos dev.pos test.pos a.xyz README.md stats.xml not-to-release/b.pos"
    create_files(tmp_path, names)
    (tmp_path / "empty.pos").touch()
    selection = select_corpus_files([tmp_path], split=Split.TRAIN)
    message = "\n".join(selection.format_skipped_files())
    assert [name for name in names.split() if f"{tmp_path / name}" not in message] == ["train.pos"]
    assert f"Skipped (empty): {tmp_path / 'empty.pos'}" in message


def test_symbolic_links_to_directories_are_followed_once(tmp_path):
    directory = create_files(tmp_path / "corpus", "a.pos")
    (directory / "linked").symlink_to(create_files(tmp_path / "elsewhere", "b.pos"))
    (directory / "loop").symlink_to(directory)
    assert select_names(directory) == "a.pos linked/b.pos"


def test_format_reads_files_with_other_names_but_not_their_metadata(tmp_path):
    names = " ".join(f"ca{index}" for index in range(10, 30))
    create_files(tmp_path, f"{names} README CONTENTS cats.txt")
    assert select_names(tmp_path, options=ReadOptions("slash")) == names


def test_excluded_directory_is_not_read(tmp_path):
    create_files(tmp_path, "a.pos out/a.spacy")
    assert select_names(tmp_path, exclude=[tmp_path / "out", tmp_path]) == "a.pos"
