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
    keys = {value: vocab.strings.add(value) for value in set(values)}
    if attr == "morph":  # The morphology remembers keys whose strings ended with a memory zone.
        keys = {value: key and vocab.morphology.add(value) for value, key in keys.items()}
    return np.fromiter(map(keys.__getitem__, values), np.uint64, len(values))


def lookup_strings(vocab: Vocab, keys: NDArray[np.uint64]) -> NDArray[np.object_]:
    """The strings of some keys, looking each distinct one up once."""
    distinct, inverse = np.unique(keys, return_inverse=True)
    return np.array([vocab.strings[key] for key in distinct.tolist()], dtype=object)[inverse]
