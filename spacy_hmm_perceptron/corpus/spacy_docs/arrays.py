"""Token attributes as arrays of spaCy's keys."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab


def read_array(doc: Doc, attrs: Sequence[str]) -> NDArray[np.uint64]:
    """`Doc.to_array`, always of shape (tokens, attrs)."""
    return cast(Any, doc.to_array([*attrs])).reshape(-1, len(attrs))


def write_array(doc: Doc, attrs: Sequence[str], values: NDArray[np.uint64]) -> Doc:
    """`Doc.from_array`, for `values` of shape (tokens, attrs)."""
    return doc.from_array([*attrs], cast(Any, values))


def intern_attr_values(vocab: Vocab, attr: str, values: Sequence[str]) -> NDArray[np.uint64]:
    """The key of each value of `attr`, as `Doc.from_array` takes it. The empty string gives 0."""
    keys = np.fromiter(map(vocab.strings.add, values), np.uint64, len(values))
    if attr != "morph":
        return keys
    # The morphology remembers keys whose strings ended with a memory zone.
    key_by_value = {value: vocab.morphology.add(value) if value else 0 for value in set(values)}
    return np.fromiter(map(key_by_value.__getitem__, values), np.uint64, len(values))


def lookup_strings(vocab: Vocab, keys: NDArray[np.uint64]) -> NDArray[np.object_]:
    """The strings of some keys, looking each distinct one up once."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    return np.array([vocab.strings[key] for key in distinct.tolist()], dtype=object)[inverse]
