"""Reading parallel text and word links, and writing links in the Pharaoh and GIZA++ layouts."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from ...errors import UserError
from ..errors import STDIN, CorpusError, ReadStatistics
from ..files.streams import InputFile, ReadOptions

type Link = tuple[int, int]  # A source index and a target index, from 0.

_SEPARATOR = "|||"
_LINK = re.compile(r"([0-9]{1,9})([-?pP])([0-9]{1,9})")


class SentenceLinks(NamedTuple):
    """The links of one sentence pair. `possible` has those that are not sure."""

    sure: list[Link]
    possible: list[Link]


def _read_lines(path: Path, options: ReadOptions) -> Iterator[str]:
    for block in InputFile(path, options).read_blocks(keeps_inner_returns=True):
        block.validate_encoding()
        yield from block.text.split("\n")[:-1]


def read_sentence_pairs(
    source: Path, target: Path | None, options: ReadOptions
) -> Iterator[tuple[str, str]]:
    """A pair for each line of two parallel files, or of one with `|||` or a tab between sides."""
    lines = _read_lines(source, options)
    if target is None:
        yield from _split_lines(source, lines, options.statistics)
        return
    if source == target == STDIN:
        raise UserError("only one of SOURCE and TARGET can be standard input")
    pairs = zip_longest(lines, _read_lines(target, options))
    for index, pair in enumerate(pairs):
        if None in pair:
            longer_count = index + 1 + sum(1 for _ in pairs)
            counts = [index if line is None else longer_count for line in pair]
            raise UserError(
                f"{source} has {counts[0]:,} lines and {target} has {counts[1]:,}; "
                "each line must translate the same line of the other file"
            )
        yield pair


def _split_lines(
    path: Path, lines: Iterator[str], statistics: ReadStatistics
) -> Iterator[tuple[str, str]]:
    separator = None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            yield "", ""
            continue
        if not separator:
            separator = "\t" if "\t" in line and _SEPARATOR not in line else _SEPARATOR
            name = "tab" if separator == "\t" else separator
            statistics.on_inferred(path, f"format source {name} target")
        source, *fields = line.split(separator)
        # Data sets often keep their links in a third field.
        if not fields or not all(map(_LINK.fullmatch, " ".join(fields[1:]).split())):
            advice = "" if fields else ", or give the target side as a second file"
            raise CorpusError(
                path, number, f"expected one {name} between source and target{advice}"
            )
        yield source, fields[0]


def read_links(path: Path, encoding: str, is_one_based: bool) -> list[SentenceLinks]:
    """Each line's links: `0-1` is sure, and `0?1` or `0p1` is possible.

    is_one_based: indices count from 1, and a link to 0 is one to no word.
    """
    sentences = []
    for number, line in enumerate(_read_lines(path, ReadOptions(encoding=encoding)), 1):
        links = SentenceLinks([], [])
        for item in line.split():
            if not (match := _LINK.fullmatch(item)):
                message = f"expected only links such as 0-1 or 0?1, but got {item[:40]!r}"
                raise CorpusError(path, number, message)
            group = links.sure if match[2] == "-" else links.possible
            if min(link := (int(match[1]) - is_one_based, int(match[3]) - is_one_based)) >= 0:
                group.append(link)
        sentences.append(links)
    return sentences


def validate_links(
    path: Path, sentences: Sequence[SentenceLinks], lengths: Sequence[tuple[int, int]]
) -> None:
    """Reject links outside pairs of these (source, target) `lengths`. Empty pairs are skipped."""
    if len(sentences) > len(lengths):
        message = f"{len(sentences):,} lines of links, for {len(lengths):,} sentence pairs"
        raise CorpusError(path, None, message)
    for number, (links, (source_length, target_length)) in enumerate(
        zip(sentences, lengths, strict=False), 1
    ):
        for source, target in chain(*links) if source_length else ():
            if source >= source_length or target >= target_length:
                raise CorpusError(
                    path,
                    number,
                    f"the link {source}-{target} is outside a pair of {source_length} and "
                    f"{target_length} words; indices count tokens, source first, "
                    "from 0 or, with --one-based, from 1",
                )


def format_pharaoh(links: Sequence[Link]) -> str:
    """One line, such as `0-0 1-2`."""
    return " ".join([f"{source}-{target}" for source, target in links]) + "\n"


def format_giza(
    number: int, source: Sequence[str], target: Sequence[str], links: Sequence[Link], score: float
) -> str:
    """The three lines of one pair in GIZA++'s `A3.final`, which counts from 1."""
    linked: list[list[int]] = [[] for _ in source]
    for source_index, target_index in links:
        linked[source_index].append(target_index)
    unlinked = sorted(set(range(len(target))).difference(*linked))
    groups = "".join(
        f"{word} ({{ {''.join(f'{index + 1} ' for index in indices)}}}) "
        for word, indices in zip(("NULL", *source), (unlinked, *linked), strict=True)
    )
    return (
        f"# Sentence pair ({number}) source length {len(source)} target length {len(target)} "
        f"alignment score : {score:g}\n{''.join(f'{word} ' for word in target)}\n{groups}\n"
    )
