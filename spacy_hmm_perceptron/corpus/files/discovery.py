"""Deciding which files are read. Every command, and the config reader, asks `select_files`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from ..errors import STDIN, CorpusError
from .streams import get_format_extension, strip_compression_suffix


class Split(StrEnum):
    """A part of a corpus that is divided for training and evaluation."""

    TRAIN = "train"
    DEV = "dev"
    TEST = "test"


class SkipReason(StrEnum):
    """Why a file in a directory is not read. The value is shown to the user."""

    DOCUMENTATION = "documentation"
    EMPTY = "empty"
    UNRELEASED = "under not-to-release"
    AUXILIARY = "has no words or texts"
    EXTENSION = "other extension"
    CONVERTED = "converted from a file that is read"
    EXCLUDED = "given as another argument"
    TRAIN_SPLIT = "train split"
    DEV_SPLIT = "dev split"
    TEST_SPLIT = "test split"
    NO_SPLIT = "in no split; name it to use it"


_SKIP_REASON_BY_SPLIT = frozendict(
    {
        Split.TRAIN: SkipReason.TRAIN_SPLIT,
        Split.DEV: SkipReason.DEV_SPLIT,
        Split.TEST: SkipReason.TEST_SPLIT,
        None: SkipReason.NO_SPLIT,
    }
)
_SPLIT_BY_WORD = frozendict(
    dict.fromkeys(("train", "training", "trn"), Split.TRAIN)
    | dict.fromkeys(("dev", "devel", "development", "val", "valid", "validation"), Split.DEV)
    | dict.fromkeys(("testa", "heldout", "holdout"), Split.DEV)
    | dict.fromkeys(("test", "testing", "tst", "testb", "devtest", "eval"), Split.TEST)
    | {"evaluation": Split.TEST}
)
_NAME_WORD = re.compile(r"(?i:h[eo]ld[-_ ]out)|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_WORD_AFFIXES = re.compile(r"[-_ ]|(set|data|s)$")
_DOCUMENTATION_NAME = re.compile(
    r"(readme|licen[cs]e|copying|copyright|contributing|changelog|contents|citation|authors)"
    r"([-_][a-z0-9]{1,5}|\.[a-z]{2})?(\.(txt|md|rst|html|pdf))?|stats\.xml|eval\.log|metadata\.\w+",
    re.IGNORECASE,
)
_DOMINANT_EXTENSION_FRACTION = 0.9
_MAX_LISTED_FILES = 5


@dataclass
class FileSelection:
    """The files to read, in order, and the other files of the same directories by reason."""

    files: list[Path] = field(default_factory=list)
    skipped: dict[str, list[Path]] = field(default_factory=lambda: defaultdict(list))

    def format_skipped_files(self) -> Iterator[str]:
        """A line for each reason, which names the first few files."""
        for reason, files in self.skipped.items():
            if files:
                omitted_count = len(files) - _MAX_LISTED_FILES
                names = ", ".join(map(str, files[:_MAX_LISTED_FILES]))
                more = f" and {omitted_count:,} more" if omitted_count > 0 else ""
                yield f"Skipped ({reason}): {names}{more}"


def select_files(
    paths: Iterable[Path],
    extensions: Collection[str],
    *,
    fallback_extensions: Collection[str] = (),
    fall_back_to_all_files: bool = False,
    split: Split | None = None,
    exclude: Iterable[Path] = (),
    is_auxiliary: Callable[[Path], bool] = lambda path: False,
) -> FileSelection:
    """Expand files, directories and `-` to files. A file that `paths` names is always read.

    extensions: those of the files to read in a directory, in lower case with the dot.
    fallback_extensions: those to read in a directory that has none of `extensions`.
    fall_back_to_all_files: read such a directory whole, as when the user has named the format.
    split: TRAIN leaves out a directory's held-out splits. DEV and TEST take that split if the
        directory has it, and otherwise the other held-out one. None takes every split.
    exclude: files and directories not to read from a directory, such as the output.
    is_auxiliary: whether a file holds no corpus. Such a file is read only if there is no other.
    """
    selection = FileSelection()
    excluded_paths = {path.resolve() for path in exclude}
    real_paths: dict[Path, str] = {}
    for path in paths:
        if path != STDIN and not path.exists():
            raise CorpusError(path, None, "no such file or directory")
        if path == STDIN or not path.is_dir():
            selection.files.append(path)
            continue
        # An excluded path that contains the directory itself, such as `.`, excludes nothing.
        excluded = excluded_paths - {path.resolve(), *path.resolve().parents}
        skip_reasons = dict(_walk_directory(path, {path.resolve()}, excluded, real_paths))
        files = list(skip_reasons)
        candidates = [file for file in files if not skip_reasons[file]]
        if len(candidates) > 1:
            auxiliary = set(filter(is_auxiliary, candidates))
            others = [file for file in candidates if file not in auxiliary]
            if fall_back_to_all_files or _filter_by_extension(
                others, [*extensions, *fallback_extensions]
            ):
                skip_reasons |= dict.fromkeys(auxiliary if others else (), SkipReason.AUXILIARY)
                candidates = others or candidates
        matching = (
            _filter_by_extension(candidates, extensions)
            or _filter_by_extension(candidates, fallback_extensions)
            or (_filter_dominant_extension(candidates) if fall_back_to_all_files else [])
        )
        if not matching:
            message = f"no {', '.join(extensions)} files to read in this directory"
            hint = "; give --format to read files with other names" if candidates else ""
            raise CorpusError(path, None, message + hint)
        skip_reasons |= dict.fromkeys(set(candidates) - set(matching), SkipReason.EXTENSION)
        skip_reasons |= dict.fromkeys(_find_conversions(matching), SkipReason.CONVERTED)
        if split:
            readable = [file for file in files if not skip_reasons[file]]
            skip_reasons |= _find_other_splits(readable, path, split)
        for file, reason in skip_reasons.items():
            (selection.skipped[reason] if reason else selection.files).append(file)
    selection.files = _remove_duplicates(selection.files, real_paths)
    for skipped_files in selection.skipped.values():
        skipped_files[:] = sorted(set(skipped_files).difference(selection.files))
    return selection


def get_split(file: Path, directory: Path) -> Split | None:
    """The split that the name of `file` marks, or else that of a subdirectory of `directory`."""
    for name in reversed(file.relative_to(directory).parts):
        for word in reversed(_NAME_WORD.findall(name)):
            if split := _SPLIT_BY_WORD.get(_WORD_AFFIXES.sub("", word.lower())):
                return split
    return None


def _walk_directory(
    directory: Path,
    visited: set[Path],
    excluded_paths: set[Path],
    real_paths: dict[Path, str],
    is_unreleased: bool = False,
) -> Iterator[tuple[Path, SkipReason | None]]:
    """The visible files under `directory`, by name. Symbolic links are followed once.

    real_paths: gets the path of each file without symbolic links.
    """
    real_directory = str(directory.resolve())
    prefixes = tuple(os.path.join(path, "") for path in excluded_paths)
    for entry in sorted(os.scandir(directory), key=lambda entry: os.path.normcase(entry.name)):
        if entry.name.startswith((".", "~$")):  # Excel's lock files start with ~$.
            continue
        path = directory / entry.name
        # UD treebanks keep the sources of all their splits there.
        is_skipped = is_unreleased or entry.name == "not-to-release"
        if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
            if path.resolve() not in visited:
                visited.add(path.resolve())
                yield from _walk_directory(path, visited, excluded_paths, real_paths, is_skipped)
            continue
        real_path = real_paths[path] = (
            os.path.realpath(path)
            if entry.is_symlink()
            else os.path.join(real_directory, entry.name)
        )
        is_excluded = (real_path + os.sep).startswith(prefixes)
        yield path, SkipReason.EXCLUDED if is_excluded else _get_skip_reason(path, is_skipped)


def _get_skip_reason(file: Path, is_unreleased: bool) -> SkipReason | None:
    if is_unreleased:
        return SkipReason.UNRELEASED
    if _DOCUMENTATION_NAME.fullmatch(file.name):
        return SkipReason.DOCUMENTATION
    return None if file.is_file() and os.path.getsize(file) else SkipReason.EMPTY


def _filter_by_extension(files: list[Path], extensions: Collection[str]) -> list[Path]:
    return [file for file in files if get_format_extension(file) in extensions]


def _filter_dominant_extension(files: list[Path]) -> list[Path]:
    """`files`, without the few whose extension differs from that of nearly all the others."""
    for suffix, count in Counter(map(get_format_extension, files)).most_common(1):
        if count >= _DOMINANT_EXTENSION_FRACTION * len(files):
            return _filter_by_extension(files, [suffix])
    return files


def _find_conversions(files: list[Path]) -> list[Path]:
    """The DocBins and shards that are next to a source file with the same stem."""
    docbins = _filter_by_extension(files, [".spacy"])
    sources = set(files).difference(docbins) if docbins else ()
    outputs = {strip_compression_suffix(file).with_suffix(".spacy") for file in sources}
    return [file for file in docbins if file in outputs or file.parent in outputs]


def _find_other_splits(files: list[Path], directory: Path, split: Split) -> dict[Path, SkipReason]:
    """The files of `directory` that must not be read as `split`."""
    splits = {file: get_split(file, directory) for file in files}
    present = set(splits.values())
    if split != Split.TRAIN:
        preference = (split, Split.TEST, Split.DEV, None, Split.TRAIN)
        selected = {next(candidate for candidate in preference if candidate in present)}
    elif present.isdisjoint({Split.TRAIN, None}):
        raise CorpusError(
            directory,
            None,
            f"holds only held-out data, such as {files[0].relative_to(directory)}; "
            "to train on a dev or test file, name it",
        )
    elif Split.TRAIN in present and not present.isdisjoint({Split.DEV, Split.TEST}):
        # Next to the splits, a file such as all.conllu may contain the held-out sentences.
        selected = {Split.TRAIN}
    else:
        selected = {Split.TRAIN, None}
    return {
        file: _SKIP_REASON_BY_SPLIT[file_split]
        for file, file_split in splits.items()
        if file_split not in selected
    }


def _remove_duplicates(files: list[Path], real_paths: dict[Path, str]) -> list[Path]:
    """Keep the first path to each file."""
    first_paths: dict[str, Path] = {}
    for file in files:
        first_paths.setdefault(real_paths.get(file) or os.path.realpath(file), file)
    return list(first_paths.values())
