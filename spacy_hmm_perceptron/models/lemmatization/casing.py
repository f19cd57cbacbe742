"""The letter case of a lemma, which a second ranker chooses for a form that has capitals."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ...kernels.hash_table import combine_hashes
from ...kernels.jit import compile_kernel, u64
from ..learning.ranking import RankingDataset, allocate_classification_dataset
from ..text.code_points import get_codes, hash_suffix
from .candidates.edit_scripts import Edit
from .candidates.features import append_feature
from .lexicon import get_label
from .words import MORPH, POS, TAG, EncodedWords, WordArrays

_TEMPLATE_COUNT = 12


class Casing(IntEnum):
    """What happens to the capitals of a form."""

    KEEP = 0
    LOWER = 1
    TITLE = 2


def find_casing(form: str, lemma: str) -> Casing:
    """The casing that turns a `form` with capitals into `lemma`."""
    if lemma == lemma.lower():
        return Casing.LOWER
    is_recased = (
        lemma[1:] == lemma[1:].lower() and form[1 : len(lemma)] != form[1 : len(lemma)].lower()
    )
    return Casing.TITLE if is_recased else Casing.KEEP


def build_cased_lemma(form: str, folded: str, edit: Edit, casing: int) -> str:
    """Apply an edit and a casing to a normalized `form` with capitals, which `folded` lacks."""
    prefix, start, stop, suffix = edit
    lemma = prefix + (form if casing == Casing.KEEP else folded)[start:stop] + suffix
    if casing == Casing.LOWER:
        return lemma
    if casing == Casing.KEEP and form.isupper():
        return lemma.upper()
    if casing == Casing.KEEP and not (form[0].isupper() and (prefix or start)):
        return lemma
    return (form[0] if lemma[0] == folded[0] else lemma[0].upper()) + lemma[1:]


def build_casing_dataset(words: EncodedWords, indices: Sequence[int]) -> RankingDataset:
    """An example for each word at `indices`, with a candidate for each `Casing`."""
    dataset = allocate_classification_dataset(len(indices), _TEMPLATE_COUNT, len(Casing))
    shapes = _classify_shapes([words.normalized[index] for index in indices])
    _extract_features(words.arrays, np.array(indices, np.int64), shapes, dataset.shared_features)
    return dataset


def _classify_shapes(forms: Sequence[str]) -> NDArray[np.uint64]:
    """0 for title case, 1 for all capitals, and 2 for any other mixture."""
    shapes = [1 if form.isupper() else 0 if form == form.capitalize() else 2 for form in forms]
    return np.array(shapes, np.uint64)


@compile_kernel
def _extract_features(
    words: WordArrays,
    indices: NDArray[np.int64],
    shapes: NDArray[np.uint64],
    features: NDArray[np.uint32],
) -> None:
    for row, index in enumerate(indices):
        form, label, shape = get_codes(words.folded, index), get_label(words, index), shapes[row]
        coarse_tag = label[POS] if label[POS] else label[TAG]
        tagged_shape = combine_hashes(coarse_tag, shape)
        values = (
            shape,
            coarse_tag,
            tagged_shape,
            label[TAG],
            label[TAG] + label[MORPH] + shape,
            tagged_shape + u64(min(len(form), 8)),
            tagged_shape + hash_suffix(form, 1),
            tagged_shape + hash_suffix(form, 2),
            coarse_tag + hash_suffix(form, 3),
            hash_suffix(form, 2),
            hash_suffix(form, 4),
            combine_hashes(form[0], shape),
        )
        for template, value in enumerate(values):
            append_feature(features, row * _TEMPLATE_COUNT + template, 200 + template, value)
