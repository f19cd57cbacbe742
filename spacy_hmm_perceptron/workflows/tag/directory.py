"""`tag --output-directory`: one output for each input, and a journal to resume from."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...corpus.errors import STDIN
from ...errors import UserError
from ..output_paths import name_outputs

JOURNAL_NAME = ".spacy-hmm-perceptron-tag.jsonl"


class OutputDirectory:
    """Knows which outputs are up to date, and never replaces a file that it did not write.

    The journal has a line for each output that is complete.

    settings: all that an output depends on, other than its input, as JSON values.
    """

    def __init__(self, path: Path, settings: Any) -> None:
        if path.exists() and not path.is_dir():
            raise UserError(f"--output-directory must be a directory, but {path} is a file")
        self.path, self._settings = path, json.loads(json.dumps(settings))
        self._entries: dict[str, dict[str, Any]] = {}
        with suppress(FileNotFoundError), (path / JOURNAL_NAME).open("rb") as journal:
            for line in journal:
                with suppress(ValueError, KeyError, TypeError):  # A full disk may have cut it.
                    entry = json.loads(line)
                    self._entries[entry["output"]] = entry

    def list_outputs(
        self, inputs: Sequence[Path], files: Sequence[Path], extension: str
    ) -> dict[Path, Path]:
        """The output of each file. It mirrors the path below the inputs' common directory."""
        if not all(file != STDIN and file.is_file() for file in files):
            raise UserError("--output-directory needs input files; for a stream, give --output")
        root = os.path.commonpath(
            [os.path.abspath(path if path.is_dir() else path.parent) for path in inputs]
        )
        return name_outputs(files, [Path(root)], self.path, extension)

    def is_up_to_date(self, file: Path, output: Path) -> bool:
        """Whether `output` is that of `file` as it is now. Rejects one that must not be lost."""
        if not output.exists():
            return False
        expected = self._make_entry(file, output)
        entry = self._entries.get(expected["output"], {})
        if entry.get("input") != expected["input"]:
            message = f"was not tagged from {file}"
        elif "output_version" in entry and expected.items() <= entry.items():
            return True
        elif entry.get("output_version") == get_file_version(output):
            return False
        else:
            message = "has been edited since it was tagged"
        raise UserError(f"{output} {message}; delete it, or give another --output-directory")

    @contextmanager
    def record(self, file: Path, output: Path) -> Iterator[None]:
        """Note that the block writes `output`."""
        entry = self._make_entry(file, output)
        self.is_up_to_date(file, output)  # It may have been edited since the run began.
        yield
        self._append(entry | {"output_version": get_file_version(output)})

    def _make_entry(self, file: Path, output: Path) -> dict[str, Any]:
        return {
            "output": output.relative_to(self.path).as_posix(),
            "input": os.path.relpath(file.resolve(), self.path.resolve()),
            "input_version": get_file_version(file),
            "settings": self._settings,
        }

    def _append(self, entry: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / JOURNAL_NAME).open("a", encoding="utf-8") as journal:
            journal.write("\n" + json.dumps(entry))


def get_file_version(path: Path) -> str:
    """A string that changes when the file does."""
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"
