"""Files of word classes: ours, those of mkcls, and those of Brown clustering.

The number of columns tells the three apart, so no word can be mistaken for a class.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...atomic_write import open_output
from ..errors import CorpusError
from ..files.streams import InputFile

MAX_LISTED_WORDS = 2_000_000
MAX_CLASSES = 10_000
_BROWN_COLUMNS = 3
_LAYOUTS = {
    2: "word<TAB>class (mkcls)",
    _BROWN_COLUMNS: "bits<TAB>word<TAB>count (Brown clustering)",
    4: "word<TAB>class<TAB>class<TAB>class (the classes command)",
}
_BROWN_PREFIXES = (4, 8)
_NUMBER = re.compile("[0-9]{1,18}")
_BITS = re.compile("[01]+")
_NOT_WRITABLE = re.compile("^\ufeff|[\t\n\r]")


def write_word_classes(path: Path, words: Sequence[str], classes: NDArray[np.int32]) -> None:
    """Write `classes` (n_words, 3), leaving out any word that a line cannot start with."""
    with open_output(path) as file:
        for word, (coarse, middle, fine) in zip(words, classes.tolist(), strict=True):
            if not _NOT_WRITABLE.search(word):
                file.write(f"{word}\t{coarse}\t{middle}\t{fine}\n".encode())


def read_word_classes(path: Path | str) -> tuple[list[str], NDArray[np.int32]]:
    """Distinct words, ordered by any counts, and their classes: int32, (n_words, n_levels).

    There are one to three levels, coarse to fine, and the ids of each are dense from 0.
    """
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise CorpusError(path, None, "no such file of word classes")
    entries: dict[str, tuple[int, ...]] = {}
    level_ids: list[dict[str, int]] = [{}, {}, {}]
    counts: dict[str, int] = {}
    column_count = 0
    for line, fields in _read_rows(path):
        column_count = column_count or len(fields)
        try:
            word, labels = _parse_row(fields, column_count)
            classes = tuple(map(_assign_class_id, level_ids, labels, strict=False))
            if entries.setdefault(word, classes) != classes:
                raise ValueError(f"{word!r:.60} is listed earlier with another class")
            if column_count == _BROWN_COLUMNS:
                counts[word] = int(fields[-1])
            if len(entries) > MAX_LISTED_WORDS:
                raise ValueError(f"more than {MAX_LISTED_WORDS:,} words; keep the most frequent")
        except ValueError as error:
            raise CorpusError(path, line, str(error)) from None
    if not entries:
        raise CorpusError(path, None, "the file has no word classes")
    words = sorted(entries, key=lambda word: -counts.get(word, 0))
    return words, np.array([entries[word] for word in words], np.int32)


def _read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The number and fields of each line that has any. Spaces separate where there is no tab."""
    for block in InputFile(path).read_blocks():
        try:
            block.validate_encoding()
        except CorpusError as error:
            raise CorpusError(path, error.line, "not UTF-8 text; save the file as UTF-8") from None
        for line, text in enumerate(block.text.split("\n"), block.line):
            if not (text := text.rstrip()):
                continue
            if "\t" in text:
                yield line, [field.strip(" ") for field in text.split("\t")]
            else:
                yield line, [field for field in text.split(" ") if field]


def _parse_row(fields: list[str], column_count: int) -> tuple[str, list[str]]:
    """A word, and the name of its class at each level."""
    if column_count not in _LAYOUTS:
        raise ValueError(f"expected {', or '.join(_LAYOUTS.values())}")
    if len(fields) != column_count:
        raise ValueError(
            f"expected {column_count} columns as on the first line, found {len(fields)}"
        )
    if column_count == _BROWN_COLUMNS:
        bits, word, count = fields
        labels = [*(bits[:length] for length in _BROWN_PREFIXES), bits]
        is_valid = bool(_BITS.fullmatch(bits) and _NUMBER.fullmatch(count))
    else:
        word, *labels = fields
        is_valid = all(map(_NUMBER.fullmatch, labels))
    if not (word and is_valid):
        raise ValueError(
            f"{column_count} columns must be {_LAYOUTS[column_count]}, not {fields!r:.80}"
        )
    return word, labels


def _assign_class_id(ids: dict[str, int], label: str) -> int:
    class_id = ids.setdefault(label, len(ids))
    if class_id >= MAX_CLASSES:
        raise ValueError(f"more than {MAX_CLASSES:,} classes; is this a file of word classes?")
    return class_id
