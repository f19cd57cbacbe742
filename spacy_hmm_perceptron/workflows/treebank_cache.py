"""Universal Dependencies treebanks by name, cloned with git into the user's cache."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

lazy import platformdirs

from ..errors import UserError
from .console import print_message

_PREFIX = "ud:"
_ORGANIZATION_URL = "https://github.com/UniversalDependencies"
_REFERENCE = re.compile(r"(?:UD_)?(?P<name>[A-Za-z]\w*-\w+)(?:@(?P<release>\w[\w.-]*))?", re.ASCII)
_COMMIT_FILE_NAME = ".commit"
_GIT_ENVIRONMENT = frozendict(
    LC_ALL="C",
    # GitHub answers a request for an unknown repository by asking for a password.
    GIT_TERMINAL_PROMPT="0",
    GIT_ASKPASS="",
    GIT_HTTP_LOW_SPEED_LIMIT="1",
    GIT_HTTP_LOW_SPEED_TIME="60",
)
_UNKNOWN_REPOSITORY = re.compile(
    "not found|does not exist|not appear to be a git repository|could not read Username"
)


class Treebank(NamedTuple):
    """A cached treebank. `license` is as its README states it."""

    name: str
    directory: Path
    commit: str
    license: str

    def to_source(self) -> dict[str, str]:
        """The entry for the list `sources` in a pipeline's meta.json."""
        url = f"{_ORGANIZATION_URL}/{self.name}"
        return {"name": self.name, "url": url, "commit": self.commit, "license": self.license}


def resolve_treebanks(paths: Iterable[Path]) -> tuple[list[Path], list[Treebank]]:
    """Replace each path such as `ud:English-EWT@r2.16` by the directory of that treebank."""
    resolved, treebanks = [], []
    for path in paths:
        if str(path).lower().startswith(_PREFIX) and not path.exists():
            treebank = fetch_treebank(str(path)[len(_PREFIX) :])
            print_message(
                f"{treebank.name}, commit {treebank.commit[:7]}, license: {treebank.license}"
            )
            treebanks.append(treebank)
            path = treebank.directory
        resolved.append(path)
    return resolved, treebanks


def fetch_treebank(reference: str) -> Treebank:
    """Clone the treebank `Language-Name[@release]`, unless it is in the cache."""
    match = _REFERENCE.fullmatch(reference)
    if not match:
        raise UserError(
            f"{_PREFIX}{reference} is not a treebank's name; "
            f"expected one such as {_PREFIX}English-EWT or {_PREFIX}English-EWT@r2.16"
        )
    name, release = f"UD_{match['name']}", match["release"]
    if release and re.fullmatch(r"\d+\.\d+", release):
        release = f"r{release}"
    cache_directory = platformdirs.user_cache_path("spacy-hmm-perceptron") / "treebanks"
    directory = cache_directory / (f"{name}@{release}" if release else name)
    if not (directory / _COMMIT_FILE_NAME).is_file():
        print_message(f"Cloning {name} into {directory}")
        _clone_treebank(name, release, directory)
    readme = "".join(path.read_text("utf-8", "replace") for path in directory.glob("README*"))
    if _get_metadata_value(readme, "Includes text") == "no":
        raise UserError(f"{name} is published without its words; see the README in {directory}")
    license_name = _get_metadata_value(readme, "License") or "see LICENSE.txt in the treebank"
    return Treebank(name, directory, (directory / _COMMIT_FILE_NAME).read_text(), license_name)


def _get_metadata_value(readme: str, key: str) -> str | None:
    """A value from the machine-readable block that ends a treebank's README."""
    values = re.findall(rf"^{key}: *(\S.*?) *$", readme, re.MULTILINE)
    return values[-1] if values else None


def _clone_treebank(name: str, release: str | None, directory: Path) -> None:
    if not shutil.which("git"):
        raise UserError(f"fetching {name} needs git; install it, or give the treebank's directory")
    directory.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=directory.parent) as temporary_directory:
        clone = Path(temporary_directory, name)
        branch_options = ["--branch", release] if release else []
        try:
            _run_git("clone", "--depth=1", *branch_options, f"{_ORGANIZATION_URL}/{name}", clone)
            commit = _run_git("-C", clone, "rev-parse", "HEAD")
        except subprocess.CalledProcessError as error:
            raise UserError(_explain_failure(name, release, error.stderr)) from None
        (clone / _COMMIT_FILE_NAME).write_text(commit)
        # Another process may have cloned the same treebank meanwhile.
        if not (directory / _COMMIT_FILE_NAME).is_file():
            clone.replace(directory)


def _run_git(*arguments: str | Path) -> str:
    return subprocess.run(
        ["git", *arguments],
        env={**os.environ, **_GIT_ENVIRONMENT},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        encoding="utf-8",
        errors="replace",
    ).stdout.strip()


def _explain_failure(name: str, release: str | None, stderr: str) -> str:
    if "Remote branch" in stderr:
        return f"{name} has no release {release!r}; releases have names such as r2.16"
    if _UNKNOWN_REPOSITORY.search(stderr):
        return f"there is no treebank {name}; https://universaldependencies.org lists the names"
    message = stderr.strip().rpartition("\n")[2].removeprefix("fatal: ")
    return f"cannot clone {name}; is the network available? git reported: {message}"
