"""Messages and progress bars on standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..corpus.errors import STDIN, ReadStatistics, format_path
from ..corpus.files.discovery import FileSelection
from ..corpus.files.streams import ProgressCallback

# The monitor is a thread, which must not be alive when `tag --jobs` forks.
tqdm.monitor_interval = 0


def print_message(message: str) -> None:
    """Print a line on standard error, above any progress bar."""
    tqdm.write(message, file=sys.stderr)


def report_skipped_files(selection: FileSelection) -> list[Path]:
    """Print which files are not read, and return those that are."""
    for line in selection.format_skipped_files():
        print_message(line)
    return selection.files


def create_read_statistics(skip_invalid: bool) -> ReadStatistics:
    """Counters for a reader. With `skip_invalid`, an invalid sentence is printed and dropped."""
    findings: set[str] = set()

    def print_finding(path: Path, finding: str) -> None:
        if finding not in findings:  # Once is enough for many similar files.
            findings.add(finding)
            print_message(f"{format_path(path)}: {finding}")

    on_invalid = (lambda error: print_message(f"skipped {error}")) if skip_invalid else None
    return ReadStatistics(on_invalid, print_finding)


def format_dropped_counts(statistics: ReadStatistics) -> str:
    """The end of a line such as `Read 9 words; dropped: 1 title lines`. Empty if nothing was."""
    counts = ", ".join(f"{count:,} {name}" for name, count in statistics.dropped.items() if count)
    return counts and f"; dropped: {counts}"


def create_progress_bar(action: str, **options: Any) -> tqdm:
    """A bar that is drawn only if standard error is a terminal. `options` are tqdm's."""
    return tqdm(desc=action, leave=False, disable=None, delay=0.2, mininterval=0.2, **options)


@contextmanager
def track_read_progress(files: Iterable[Path], action: str) -> Iterator[ProgressCallback]:
    """Yield a callback that advances a progress bar by a number of bytes of `files`."""
    sizes = [file.stat().st_size if file != STDIN and file.is_file() else None for file in files]
    total_size = None if None in sizes else sum(filter(None, sizes))
    with create_progress_bar(action, total=total_size, unit="B", unit_scale=True) as bar:
        yield bar.update
