"""The error for invalid input, and a reader's counters and error policy."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import UserError

STDIN = Path("-")
ENCODING_MESSAGE = (
    "not UTF-8 text, or not in the encoding given; "
    "name the file's with --encoding (latin-1, gb18030, utf-16, ...)"
)


def format_path(path: Path) -> str:
    """The name of an input in messages."""
    return "<stdin>" if path == STDIN else str(path)


class CorpusError(UserError):
    """Invalid input in the file `path`. `line` counts from 1, and is None for the whole file."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        super().__init__(path, line, message)
        self.path, self.line, self.message = path, line, message

    def __str__(self) -> str:
        name = format_path(self.path)
        return f"{name}:{self.line}: {self.message}" if self.line else f"{name}: {self.message}"


@dataclass
class ReadStatistics:
    """Counts of what was read, and of what was dropped by its description.

    on_invalid: receives the error of each invalid sentence, which is then dropped. Without it,
        the error is raised.
    on_inferred: receives a file and what was inferred from its content, such as its format.
    """

    on_invalid: Callable[[CorpusError], object] | None = None
    on_inferred: Callable[[Path, str], object] = lambda path, finding: None
    sentences: int = 0
    words: int = 0
    merged_tokens: int = 0
    dropped: Counter[str] = field(default_factory=Counter)

    def handle_invalid_sentence(self, error: CorpusError) -> None:
        """Raise `error`, or report and count it."""
        if self.on_invalid is None:
            raise error
        self.on_invalid(error)
        self.dropped["invalid sentences"] += 1
