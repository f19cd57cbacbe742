import gzip
import lzma
from pathlib import Path

import pytest

from spacy_hmm_perceptron.atomic_write import (
    open_output,
    write_file_atomically,
    write_tree_atomically,
)
from spacy_hmm_perceptron.errors import UserError


def write_tree(path, path_type, text, *, fails=False):
    with write_tree_atomically(path) as temporary_path:
        if path_type == "directory":
            temporary_path.mkdir()
        (temporary_path / "part" if path_type == "directory" else temporary_path).write_text(text)
        if fails:
            raise KeyboardInterrupt


def read_tree(path):
    return (path / "part" if path.is_dir() else path).read_text()


@pytest.mark.parametrize("old_type", ["file", "directory"])
@pytest.mark.parametrize("new_type", ["file", "directory"])
def test_only_a_finished_write_replaces(tmp_path, old_type, new_type):
    write_tree(path := tmp_path / "out", old_type, "old")
    with pytest.raises(KeyboardInterrupt):
        write_tree(path, new_type, "new", fails=True)
    assert (read_tree(path), list(tmp_path.iterdir())) == ("old", [path])
    write_tree(path, new_type, "new")
    assert (read_tree(path), list(tmp_path.iterdir())) == ("new", [path])


@pytest.mark.parametrize(("name", "message"), [("part", "has changed"), ("notes", "did not write")])
def test_directory_with_a_changed_or_added_file_is_kept(tmp_path, name, message):
    write_tree(path := tmp_path / "out", "directory", "old")
    (path / name).write_text("edited")
    with pytest.raises(UserError, match=f"would delete .*{name}, which .*{message}"):
        write_tree(path, "directory", "new")
    assert (path / name).read_text() == "edited"


def test_failure_leaves_no_new_directories(tmp_path):
    with pytest.raises(OSError, match="full"), open_output(tmp_path / "a" / "b" / "out") as file:
        file.write(b"half")
        raise OSError("full")
    assert not list(tmp_path.iterdir())


def test_links_and_permissions_survive(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    with write_file_atomically(link) as temporary_path:
        temporary_path.write_text("new")
    assert link.is_symlink() and target.read_text() == "new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_read_only_file_is_not_replaced(tmp_path):
    (path := tmp_path / "out").write_text("old")
    path.chmod(0o444)
    with pytest.raises(UserError, match="read-only"), open_output(path):
        pass
    assert path.read_text() == "old"


@pytest.mark.parametrize(("name", "module"), [("a.tsv.gz", gzip), ("a.XZ", lzma)])
def test_output_is_compressed_by_its_extension(tmp_path, name, module):
    with open_output(tmp_path / name) as file:
        file.write(b"text")
    assert module.decompress((tmp_path / name).read_bytes()) == b"text"


def test_file_descriptor_is_appended_to(tmp_path):
    (log := tmp_path / "log").write_text("old ")
    with log.open("a") as stream, open_output(Path(f"/dev/fd/{stream.fileno()}")) as file:
        file.write(b"new")
    assert log.read_text() == "old new"
