"""Tagging lists of words."""

import threading
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from spacy.language import Language

from ..attributes import PREDICTED_ATTRS
from ..corpus.data.string_ids import get_string_id, get_strings
from ..errors import UserError
from .batch_annotation import BatchAnnotator

_thread_state = threading.local()


def tag_words(
    nlp: Language, sentences: Iterable[Sequence[str]], attrs: Sequence[str] | None = None
) -> list[list[tuple[str, ...]]]:
    """Tag lists of words, as NLTK's `pos_tag_sents` does, without making Docs if possible.

    nlp (Language): A pipeline. Its tokenizer is not used.
    sentences (Iterable[Sequence[str]]): The words of each sentence.
    attrs (Sequence[str] | None): Any of "pos", "tag", "morph" and "lemma". By default, the first
        of these that the pipeline predicts.
    RETURNS (list[list[tuple[str, ...]]]): For each sentence, a tuple of each word and its values,
        as spaCy's tokens would give them.
    """
    annotator, sentences = BatchAnnotator(nlp), list(sentences)
    available = [attr for attr in annotator.attrs if attr in PREDICTED_ATTRS]
    attrs = available[:1] if attrs is None else [attrs] if isinstance(attrs, str) else attrs
    if not attrs or not set(attrs).issubset(available):
        raise UserError(
            f"attrs must be among the predicted ones, {available}, but got {list(attrs)}"
        )
    for words in sentences:
        if isinstance(words, str) or "" in words:
            raise UserError(
                f"each sentence must be a list of non-empty words, but got {words!r:.60}"
            )
    # The components keep their caches for as long as they get the same table.
    annotator.strings = getattr(_thread_state, "strings", annotator.strings)
    rows: list[tuple[str, ...]] = []
    for batch in annotator.iter_batches(filter(len, sentences)):
        columns, strings = batch.columns, batch.strings
        _thread_state.strings = strings
        if "morph" in attrs:
            columns["morph"] = columns["morph"] * (columns["morph"] != get_string_id(strings, "_"))
        rows += zip(
            *(get_strings(strings, columns[name]) for name in ("orth", *attrs)), strict=True
        )
    offsets = np.cumsum([0, *map(len, sentences)]).tolist()
    return [rows[start:stop] for start, stop in pairwise(offsets)]
