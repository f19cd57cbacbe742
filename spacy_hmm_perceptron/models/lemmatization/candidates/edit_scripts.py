"""Edit scripts: a new prefix and suffix around the longest substring that form and lemma share."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.hash_table import HashTable, index_keys
from ....kernels.jit import compile_inline, compile_kernel, i64
from ...text.code_points import CodePoints, encode_code_points, get_codes, hash_codes, hash_strings

MAX_WORD_LENGTH = 64  # Longer words are not edited.
MAX_TRUNCATION = 16  # Any ending up to this length may be cut off, even without a script.
_MAX_SCRIPTS_PER_SUFFIX = 32
# A rarer script that only cuts off a suffix is left out, so that training meets unseen suffixes.
_MIN_TRUNCATION_COUNT = 4
_MIN_PREFIX_SCRIPT_COUNT = 2  # A single pair that changes its prefix is mostly suppletive.
_MIN_PRECISION = 0.002  # Among the forms that a script applies to. Rarer ones only cost time.


class EditScript(NamedTuple):
    """What a folded form loses and gains at each end."""

    removed_suffix: str
    added_suffix: str
    removed_prefix: str
    added_prefix: str


class Edit(NamedTuple):
    """An edit script that is known to apply: the lemma is prefix + form[start:stop] + suffix."""

    prefix: str
    start: int
    stop: int | None
    suffix: str


IDENTITY = EditScript("", "", "", "")


class ScriptIndex(NamedTuple):
    """Edit scripts, grouped by the suffix that they remove."""

    suffix_table: HashTable  # From a removed suffix's hash to its index in `suffix_offsets`.
    suffix_offsets: NDArray[np.int64]  # Each suffix's range of scripts.
    affixes: CodePoints  # The four fields of each script in turn.
    max_suffix_length: int


def learn_edit_scripts(pairs: Collection[tuple[str, str]]) -> list[EditScript]:
    """The most frequent scripts of distinct, folded (form, lemma) pairs. IDENTITY is the first."""
    changed = [pair for pair in pairs if pair[0] != pair[1]]
    # The longest shared substring may be an ending, which would tie the script to one stem.
    counts = Counter(extract_edit_scripts(changed)) | Counter(
        extract_edit_scripts(changed, keeps_prefix=True)
    )
    # Only short suffixes are frequent enough to matter here.
    suffix_counts = Counter(form[len(form) - length :] for form, _ in pairs for length in range(3))
    frequent = [
        script
        for script, count in counts.most_common()
        if count >= _get_min_count(script)
        and (
            script.removed_prefix or count >= _MIN_PRECISION * suffix_counts[script.removed_suffix]
        )
    ]
    scripts = sorted([IDENTITY, *frequent], key=_get_removed_suffix)
    groups = groupby(scripts, _get_removed_suffix)
    return [*list(group)[:_MAX_SCRIPTS_PER_SUFFIX] for _, group in groups]


def estimate_new_edit_rate(pairs: Collection[tuple[str, str]]) -> float:
    """The Good-Turing probability that a further pair replaces a suffix as none of `pairs` does."""
    scripts = extract_edit_scripts(list(pairs), keeps_prefix=True)
    unique_count = sum(count == 1 for count in Counter(scripts).values())
    return (unique_count + len(pairs) - len(scripts)) / max(len(pairs), 1)


def _get_min_count(script: EditScript) -> int:
    if script.removed_prefix or script.added_prefix:
        return _MIN_PREFIX_SCRIPT_COUNT
    return 1 if script.added_suffix else _MIN_TRUNCATION_COUNT


def _get_removed_suffix(script: EditScript) -> str:
    return script.removed_suffix


def extract_edit_scripts(
    pairs: Sequence[tuple[str, str]], keeps_prefix: bool = False
) -> list[EditScript]:
    """The script of each (form, lemma) pair that shares a character and is not too long.

    keeps_prefix: build the script around the common prefix, not the longest common substring.
    """
    pairs = [pair for pair in pairs if max(map(len, pair)) <= MAX_WORD_LENGTH]
    matches = np.zeros((len(pairs), 3), np.int64)
    _find_longest_matches(
        encode_code_points([*pair for pair in pairs]),
        1 if keeps_prefix else MAX_WORD_LENGTH,
        matches,
    )
    return [
        EditScript(
            form[form_start + length :],
            lemma[lemma_start + length :],
            form[:form_start],
            lemma[:lemma_start],
        )
        for (form, lemma), (form_start, lemma_start, length) in zip(
            pairs, matches.tolist(), strict=True
        )
        if length
    ]


@compile_kernel
def _find_longest_matches(pairs: CodePoints, start_limit: int, matches: NDArray[np.int64]) -> None:
    """Set each row of `matches` to the first longest common substring's two starts and length.

    start_limit: both starts are below it.
    """
    for index in range(len(matches)):
        form, lemma = get_codes(pairs, 2 * index), get_codes(pairs, 2 * index + 1)
        for form_start in range(min(len(form), start_limit)):
            for lemma_start in range(min(len(lemma), start_limit)):
                length, limit = 0, min(len(form) - form_start, len(lemma) - lemma_start)
                while length < limit and form[form_start + length] == lemma[lemma_start + length]:
                    length += 1
                if length > matches[index, 2]:
                    matches[index, 0], matches[index, 1] = form_start, lemma_start
                    matches[index, 2] = length


def list_edits(scripts: Sequence[EditScript]) -> list[Edit]:
    """The edit of each script, and then one for cutting off each number of characters."""
    edits = [
        Edit(added_prefix, len(removed_prefix), -len(removed_suffix) or None, added_suffix)
        for removed_suffix, added_suffix, removed_prefix, added_prefix in scripts
    ]
    return edits + [Edit("", 0, -length, "") for length in range(1, MAX_TRUNCATION + 1)]


def index_edit_scripts(scripts: Sequence[EditScript]) -> ScriptIndex:
    """Index scripts that are sorted by removed suffix."""
    suffixes = list(map(_get_removed_suffix, scripts))
    suffix_table, suffix_ids = index_keys(hash_strings(suffixes))
    return ScriptIndex(
        suffix_table,
        suffix_ids.searchsorted(np.arange(suffix_ids.max() + 2)),
        encode_code_points([*script for script in scripts]),
        max(map(len, suffixes)),
    )


@compile_inline
def _append_codes(source: NDArray[np.uint32], target: NDArray[np.uint32], length: int) -> int:
    for index in range(len(source)):
        target[length + index] = source[index]
    return length + len(source)


@compile_inline
def apply_edit_script(
    scripts: ScriptIndex, script: int, form: NDArray[np.uint32], buffer: NDArray[np.uint32]
) -> int:
    """Write the lemma of a `form` that has the script's suffix to `buffer`.

    buffer: has 3 * MAX_WORD_LENGTH elements.
    RETURNS: The lemma's length, or zero if the script does not apply.
    """
    removed_prefix = get_codes(scripts.affixes, 4 * script + 2)
    stem = form[len(removed_prefix) : len(form) - len(get_codes(scripts.affixes, 4 * script))]
    if len(stem) == 0 or hash_codes(form[: len(removed_prefix)]) != hash_codes(removed_prefix):
        return 0
    length = _append_codes(get_codes(scripts.affixes, 4 * script + 3), buffer, i64(0))
    length = _append_codes(stem, buffer, length)
    return _append_codes(get_codes(scripts.affixes, 4 * script + 1), buffer, length)
