"""Writing files and directories so that a failure leaves the previous content intact."""

import hashlib
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from .compressed_files import is_compressed, open_compressed
from .errors import UserError

STDOUT = Path("-")
# Lists the files of a directory that `write_tree_atomically` wrote, with their checksums.
MANIFEST_NAME = ".spacy-hmm-perceptron.json"
# File managers leave these in any directory that they show.
_FILE_MANAGER_NAMES = (".DS_Store", "Thumbs.db", "desktop.ini", ".directory")
_STDOUT_PATHS = frozenset(map(Path, ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")))
_FILE_DESCRIPTOR_PATH = re.compile(r"/dev/stderr|/(dev|proc/\w+)/fd/\d+")


def is_stdout(path: Path) -> bool:
    """Whether `path` is `-` or a name of standard output, such as `/dev/stdout`."""
    return path in _STDOUT_PATHS


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open file descriptor, which is never replaced."""
    return (
        is_stdout(path)
        or bool(_FILE_DESCRIPTOR_PATH.fullmatch(str(path)))
        or (path.exists() and not (path.is_file() or path.is_dir()))
    )


@contextmanager
def open_output(path: Path) -> Iterator[IO[bytes]]:
    """Open an output for writing bytes, compressed if its extension is that of a compressor.

    A file is replaced only if the block succeeds. A stream is appended to.
    """
    with ExitStack() as exit_stack:
        file: IO[bytes]
        if is_stdout(path):
            sys.stdout.flush()
            file = sys.stdout.buffer
        elif is_stream(path):
            file = exit_stack.enter_context(path.open("ab"))
        else:
            temporary_path = exit_stack.enter_context(write_file_atomically(path))
            file = exit_stack.enter_context(temporary_path.open("wb"))
        if is_compressed(path):
            file = exit_stack.enter_context(open_compressed(file, path, "wb"))
        yield file


@contextmanager
def write_file_atomically(path: Path) -> Iterator[Path]:
    """Yield a temporary path, whose file replaces `path` only if the block succeeds.

    Missing parent directories are created, and removed again on failure.
    """
    check_writable(path)
    with _reserve_temporary_path(path := path.resolve()) as temporary_path:
        yield temporary_path
        if path.is_file():
            shutil.copymode(path, temporary_path)
        os.replace(temporary_path, path)


@contextmanager
def write_tree_atomically(path: Path) -> Iterator[Path]:
    """Like `write_file_atomically`, where the old or the new content may be a directory.

    An existing directory must pass `check_replaceable`.
    """
    check_replaceable(path)
    with _reserve_temporary_path(path := path.resolve()) as temporary_path:
        yield temporary_path
        if temporary_path.is_dir():
            checksums = _compute_checksums(temporary_path)
            (temporary_path / MANIFEST_NAME).write_text(json.dumps(checksums, indent=0))
        if not (path.is_dir() or (temporary_path.is_dir() and path.exists())):
            os.replace(temporary_path, path)
            return
        check_replaceable(path)  # Files may have been added while the block ran.
        backup_path = temporary_path.with_suffix(".old")
        try:
            os.replace(path, backup_path)
            os.replace(temporary_path, path)
        finally:
            if path.exists():
                _remove_path(backup_path)
            else:
                os.replace(backup_path, path)


def check_writable(path: Path) -> None:
    """Reject a read-only `path`, which a rename would replace regardless."""
    if path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise UserError(f"{path} is read-only; make it writable, or give another output")


def check_replaceable(path: Path) -> None:
    """Reject `path` unless it is absent, a file, or a directory whose loss costs nothing.

    Such a directory is empty, or holds only what `write_tree_atomically` wrote, unchanged.
    """
    if is_stream(path):
        raise UserError(f"this output must be a file or a directory, but {path} is a stream")
    check_writable(path)
    if not path.is_dir():
        return
    if Path.cwd().is_relative_to(path.resolve()) or path.resolve().is_mount():
        raise UserError(
            f"{path} holds the working directory or is a mount point, and cannot be replaced; "
            f"give a new directory, such as {path / 'output'}"
        )
    try:
        expected = json.loads((path / MANIFEST_NAME).read_bytes())
    except FileNotFoundError, ValueError:
        expected = {}
    for name in _list_file_names(path):
        if name not in expected or expected[name] != _compute_checksum(path / name):
            message = "has changed" if name in expected else "this program did not write"
            raise UserError(
                f"replacing {path} would delete {path / name}, which {message}; "
                "give a new or empty directory, or delete this one first"
            )
        check_writable(path / name)


def _list_file_names(directory: Path) -> Iterator[str]:
    for parent, _, names in directory.walk():
        for name in sorted(set(names) - {MANIFEST_NAME, *_FILE_MANAGER_NAMES}):
            if not name.startswith("._"):  # macOS keeps a file's attributes there.
                yield (parent / name).relative_to(directory).as_posix()


def _compute_checksums(directory: Path) -> dict[str, str]:
    names = sorted(_list_file_names(directory))
    return {name: _compute_checksum(directory / name) for name in names}


def _compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _reserve_temporary_path(path: Path) -> Iterator[Path]:
    """Yield an unused path in the directory of `path`, and remove what is left there."""
    new_directories = [directory for directory in path.parents if not directory.exists()]
    temporary_path = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary_path
    finally:
        _remove_path(temporary_path)
        with suppress(OSError):
            for directory in new_directories:
                directory.rmdir()


def _remove_path(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.exists():
        path.unlink()
