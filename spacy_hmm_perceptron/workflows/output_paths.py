"""Naming outputs, and checking before any work that they destroy nothing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..atomic_write import check_replaceable, check_writable, is_stdout, is_stream
from ..corpus.errors import STDIN
from ..corpus.files.streams import strip_compression_suffix
from ..errors import UserError


def check_output_is_not_input(output: Path, inputs: Iterable[Path]) -> None:
    """Reject an `output` that is one of `inputs`, or a directory that holds one."""
    output = Path("/dev/stdout") if is_stdout(output) else output
    if not (output.is_file() or output.is_dir()):
        return
    status, directory = output.stat(), output.resolve() if output.is_dir() else None
    for path in inputs:
        path = Path("/dev/stdin") if path == STDIN else path
        if path.exists() and (
            os.path.samestat(path.stat(), status)
            or (directory and directory in path.resolve().parents)
        ):
            raise UserError(f"writing {output} would overwrite the input {path}")


def check_output_file(output: Path, inputs: Iterable[Path]) -> None:
    """Check an output for `open_output`: a file, a stream or `-`."""
    if not is_stream(output):
        if output.is_dir():
            raise UserError(f"the output must be a file, but {output} is a directory")
        check_writable(output)
    check_output_is_not_input(output, inputs)


def check_docbin_output(output: Path, inputs: Iterable[Path]) -> None:
    """Check an output for `write_tree_atomically`: a DocBin, or a directory of its shards."""
    check_output_is_not_input(output, inputs)
    check_replaceable(output)


def check_pipeline_output(output: Path, inputs: Iterable[Path]) -> None:
    """Check the directory that a pipeline is to be saved to."""
    check_output_is_not_input(output, inputs)
    if output.is_file():
        raise UserError(f"--output must be a directory, but {output} is a file")
    check_replaceable(output)


def name_outputs(
    files: Iterable[Path], roots: Sequence[Path], output_directory: Path, extension: str
) -> dict[Path, Path]:
    """The output of each file, which mirrors its path below the first of `roots` that holds it."""
    roots = [Path(os.path.abspath(root)) for root in roots]
    file_by_output: dict[Path, Path] = {}
    for file in files:
        path = Path(os.path.abspath("stdin" if file == STDIN else file))
        root = next((root for root in roots if root in path.parents), path.parent)
        name = strip_compression_suffix(path.relative_to(root)).with_suffix(extension)
        if (other := file_by_output.setdefault(output := output_directory / name, file)) != file:
            raise UserError(f"both {other} and {file} would be written to {output}")
    return {file: output for output, file in file_by_output.items()}
