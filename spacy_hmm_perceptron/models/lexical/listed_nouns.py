"""Keeping a dictionary's nouns from the tags of function words.

A treebank's typos teach that a rare word which resembles `what` is a determiner, as `wheat` does.
"""

import numpy as np
from numpy.typing import NDArray

from ..data.labels import LabelSet
from . import columns
from .candidates import LabelConstraints
from .columns import LexicalAttributes
from .dictionary import Dictionary
from .lexicon import Lexicon

_FUNCTION_TAGS = "ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"


def _find_function_labels(labels: LabelSet) -> NDArray[np.bool_]:
    return np.array([label[0] in _FUNCTION_TAGS for label in labels.values])


def list_function_words(lexicon: Lexicon, labels: LabelSet) -> list[str]:
    """The training words that ever had the tag of a function word."""
    word_ids = lexicon.entries.words[_find_function_labels(labels)[lexicon.entries.labels]]
    return [lexicon.words[index] for index in np.unique(word_ids).tolist()]


class ListedNouns:
    """The words that a dictionary has only as nouns.

    function_keys: the LOWER attributes of `list_function_words`, which are exempt.
    """

    def __init__(
        self, dictionary: Dictionary, labels: LabelSet, function_keys: NDArray[np.uint64]
    ) -> None:
        self._entries = dictionary.list_entry_attributes("noun")
        self._function_keys = frozenset(function_keys.tolist())
        self._mask = ~_find_function_labels(labels)

    def add_constraints(
        self, lex_attrs: LexicalAttributes, constraints: LabelConstraints
    ) -> LabelConstraints:
        """`constraints`, and one for each such word that has none."""
        indices = (lex_attrs[:, columns.DICTIONARY_ENTRY, None] == self._entries).nonzero()[0]
        keys = zip(indices.tolist(), lex_attrs[indices, columns.LOWER].tolist(), strict=True)
        nouns = [index for index, key in keys if key not in self._function_keys]
        if not (nouns and self._mask.any()):
            return constraints
        rows = constraints.rows.copy() if len(constraints.rows) else np.full(len(lex_attrs), -1)
        rows[nouns] = np.where(rows[nouns] < 0, len(constraints.masks), rows[nouns])
        return LabelConstraints(rows, np.array([*constraints.masks, self._mask]))
