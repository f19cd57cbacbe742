"""The error for invalid input, with its file and line."""

from pathlib import Path

from ..errors import UserError

STDIN = Path("-")
ENCODING_MESSAGE = (
    "not UTF-8 text, or not in the encoding given; "
    "name the file's with --encoding (latin-1, gb18030, utf-16, ...)"
)


class CorpusError(UserError):
    """Invalid input in the file `path`. `line` counts from 1, and is None for the whole file."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        super().__init__(path, line, message)
        self.path, self.line, self.message = path, line, message

    def __str__(self) -> str:
        name = "<stdin>" if self.path == STDIN else str(self.path)
        return f"{name}:{self.line}: {self.message}" if self.line else f"{name}: {self.message}"
