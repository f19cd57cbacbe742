"""Collecting the lexicon's entries from the training data."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....kernels.arrays import factorize_values
from ...text.titles import TITLE_ABBREVIATIONS
from ..training.gold_text import GoldTokens
from ..unicode.characters import CHARACTERS
from ..unicode.graphemes import hash_texts, split_graphemes
from .lookup import (
    ABBREVIATION_BIT,
    FIRST_PART_OFFSET,
    FOLD_COUNT,
    LAST_PART_OFFSET,
    TAG_MASK,
    TAG_SHIFT,
    TITLE_BIT,
    VERB_BIT,
    get_folds,
)

# Abbreviations that a small treebank may lack, in lower case and without the final period.
# They are Latin, or used in several languages.
ABBREVIATIONS = frozenset(
    {
        *("abbr", "al", "approx", "appt", "assn", "asst", "avg", "ca", "cf", "ch", "chap", "dept"),
        *("dr", "e.g", "eds", "eq", "eqs", "esp", "etc", "excl", "ext", "fig", "figs", "govt"),
        *("i.e", "ibid", "incl", "misc", "mlle", "mme", "mr", "mrs", "nr", "p", "pp", "prof"),
        *("ref", "refs", "resp", "sect", "seq", "st", "viz", "vol", "vols", "vs"),
    }
)


class _Occurrences(NamedTuple):
    keys: NDArray[np.uint64]
    folds: NDArray[np.uint8]
    tag_ids: NDArray[np.int64]
    tags: list[str]  # By id.


def collect_lexicon_entries(
    gold: GoldTokens,
    abbreviations: Collection[str],
    clitics: Mapping[str, str],
    unspaced_scripts: NDArray[np.uint32],
) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """The sorted keys and the entries of all words, their parts, and abbreviations.

    abbreviations: of the language, without their final periods.
    clitics: words with their tags, which count as occurring in every fold.
    """
    starts, stops = gold.compute_byte_offsets()
    occurrences = _list_occurrences(gold, get_folds(starts, stops[-1]), clitics, unspaced_scripts)
    abbreviation_keys = _select_abbreviations(gold, occurrences.keys, abbreviations)
    keys = np.union1d(occurrences.keys, abbreviation_keys)
    key_ids, entries = keys.searchsorted(occurrences.keys), np.zeros(len(keys), np.int64)
    np.bitwise_or.at(entries, key_ids, np.int64(1) << occurrences.folds)
    entries[keys.searchsorted(abbreviation_keys)] |= ABBREVIATION_BIT
    title_keys = np.intersect1d(abbreviation_keys, hash_texts([*TITLE_ABBREVIATIONS]))
    entries[keys.searchsorted(title_keys)] |= TITLE_BIT

    tag_count = occurrences.tag_ids.max() + 1
    pairs, counts = np.unique(key_ids * tag_count + occurrences.tag_ids, return_counts=True)
    pair_keys, pair_tags = np.divmod(pairs[np.argsort(-counts, kind="stable")], tag_count)
    known_ids, most_frequent = np.unique(pair_keys, return_index=True)
    entries[known_ids] |= np.minimum(pair_tags[most_frequent] + 1, TAG_MASK) << TAG_SHIFT
    is_verb = np.isin(occurrences.tags, ("VERB", "AUX"))
    entries[known_ids] |= VERB_BIT * is_verb[pair_tags[most_frequent]]
    return keys, entries


def _list_occurrences(
    gold: GoldTokens,
    folds: NDArray[np.int64],
    clitics: Mapping[str, str],
    unspaced_scripts: NDArray[np.uint32],
) -> _Occurrences:
    """Tokens, the words of multiword tokens, clitics, and the first and last parts of all."""
    words, tags, token_indices = gold.forms.copy(), gold.tags.copy(), []
    for index, (example, word_tags) in gold.multiwords.items():
        words += example.words
        tags += word_tags
        token_indices += [index] * len(word_tags)
    words += [*clitics] * FOLD_COUNT
    tags += [*clitics.values()] * FOLD_COUNT
    folds = np.concatenate(
        [folds, folds[token_indices], np.arange(FOLD_COUNT).repeat(len(clitics))]
    )
    forms, form_ids = factorize_values(words)
    scripts = set(unspaced_scripts.tolist())
    form_keys = hash_texts(forms)
    parts = [_split_parts(form, scripts) or [form] for form in forms]
    first_keys = hash_texts([form_parts[0] for form_parts in parts]) + FIRST_PART_OFFSET
    last_keys = hash_texts([form_parts[-1] for form_parts in parts]) + LAST_PART_OFFSET
    compounds = np.flatnonzero(np.array([len(form_parts) > 1 for form_parts in parts])[form_ids])
    compound_ids = form_ids[compounds]
    rows = np.concatenate([np.arange(len(words)), compounds, compounds])
    distinct_tags, tag_ids = factorize_values(tags)
    return _Occurrences(
        np.concatenate([form_keys[form_ids], first_keys[compound_ids], last_keys[compound_ids]]),
        folds.astype(np.uint8)[rows],
        tag_ids[rows],
        distinct_tags,
    )


def _split_parts(form: str, unspaced_scripts: set[int]) -> list[str]:
    """The characters of a word in an unspaced script, or else its space-separated syllables."""
    if unspaced_scripts and form and CHARACTERS[ord(form[0])]["script"] in unspaced_scripts:
        return split_graphemes(form)
    return form.split()


def _select_abbreviations(
    gold: GoldTokens, token_keys: NDArray[np.uint64], abbreviations: Collection[str]
) -> NDArray[np.uint64]:
    """The built-in abbreviations, and those others that the corpus mostly writes with a period."""
    without_period = np.flatnonzero([form != "." for form in gold.forms[1:]])
    word_keys, counts = np.unique(token_keys[without_period], return_counts=True)
    stems = [form[:-1] for form in gold.forms if form[-1] == "." and form[-3:-1].isalpha()]
    stem_keys, stem_counts = np.unique(hash_texts([x for x in stems if x[1:]]), return_counts=True)
    _, word_indices, stem_indices = np.intersect1d(word_keys, stem_keys, return_indices=True)
    counts[word_indices] -= stem_counts[stem_indices]
    keys = np.union1d(hash_texts(list(abbreviations)), stem_keys[stem_counts > 1])
    keys = np.setdiff1d(keys, word_keys[counts > 1])
    return np.union1d(keys, hash_texts(list(ABBREVIATIONS)))
