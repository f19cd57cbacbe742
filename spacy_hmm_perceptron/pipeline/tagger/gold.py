"""Examples as token arrays with their gold values."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.strings import StringStore
from spacy.training import Example

from ...errors import UserError
from ...models.data.token_array import (
    FIRST_ATTR_COLUMN,
    NOT_SENT_START,
    ORTH_COLUMN,
    SENT_START_COLUMN,
    TokenArray,
)
from ...models.tagging.predictor import Predictor
from ..doc_arrays import concatenate_token_arrays, get_attribute_ids, read_doc_words

_POS_IDS = np.array(list(UNIVERSAL_TAGS.values()), np.uint64)
_CONLLU_COLUMNS = frozendict(pos="UPOS", tag="XPOS", morph="FEATS")

type GoldArrays = tuple[TokenArray, StringStore]


def read_gold_arrays(
    examples: Iterable[Example], attrs: tuple[str, ...], with_predicted_tokens: bool
) -> Iterator[GoldArrays]:
    """A token array for each run of examples that share a vocabulary, and its strings.

    with_predicted_tokens: where the tokenizer cuts a gold sentence differently, add its version,
        with values only on the tokens that differ, so that nothing is counted twice.
    """
    for vocab, group in groupby(examples, lambda example: example.reference.vocab):
        arrays = []
        for example in group:
            arrays.append(read_doc_words([example.reference], attrs).tokens)
            if with_predicted_tokens and example.predicted is not example.reference:
                arrays.append(_read_predicted_tokens(example, attrs))
        tokens = concatenate_token_arrays(arrays)
        if "pos" in attrs and not np.isin(tokens[:, FIRST_ATTR_COLUMN], _POS_IDS).all():
            raise UserError(
                "The training data has pos values that are not Universal Dependencies tags. "
                'Put other tag sets in token.tag, and use attrs = ["tag"].'
            )
        yield tokens, vocab.strings


def check_annotated(name: str, attrs: Sequence[str], gold: list[GoldArrays]) -> None:
    """Reject data in which one of `attrs` is never set."""
    for column, attr in enumerate(attrs, FIRST_ATTR_COLUMN):
        if not any(tokens[:, column].any() for tokens, _ in gold):
            raise UserError(
                f"'{name}' is to learn {attr}, but no word in the training data has one "
                f"({_CONLLU_COLUMNS[attr]} in CoNLL-U). "
                "Set attrs to what the data has: pos, tag or morph."
            )


def count_errors(predictor: Predictor | None, tokens: TokenArray, strings: StringStore) -> int:
    """The number of words with a gold value that the model does not predict."""
    gold = tokens[:, FIRST_ATTR_COLUMN:]
    if predictor is None:
        return int(np.count_nonzero(gold.any(axis=1)))
    values = predictor.model.labels.values
    labels = predictor.predict_labels(np.ascontiguousarray(tokens[:, :FIRST_ATTR_COLUMN]), strings)
    is_word = labels < len(values)
    used, rows = np.unique(labels[is_word], return_inverse=True)
    keys = np.array([[strings[value] for value in values[label]] for label in used], np.uint64)
    gold = gold[is_word]
    return int(((gold != 0) & (gold != keys[rows].reshape(gold.shape))).any(axis=1).sum())


def _read_predicted_tokens(example: Example, attrs: tuple[str, ...]) -> TokenArray:
    """The sentences of `example.predicted` that have a token which is not a gold word."""
    attribute_ids = get_attribute_ids(attrs)
    gold: np.ndarray = example.reference.to_array(attribute_ids)
    words: np.ndarray = example.predicted.to_array(attribute_ids[:1])
    if not (len(gold) and len(words)) or words.tobytes() == gold[:, ORTH_COLUMN].tobytes():
        return gold[:0]
    alignment = example.alignment.x2y
    aligned = np.flatnonzero(alignment.lengths)
    if not len(aligned):
        return gold[:0]
    if example.predicted.vocab is not example.reference.vocab:
        for token in example.predicted:
            example.reference.vocab.strings.add(token.text)
    sources, words = np.ravel(alignment.data), words[aligned]
    firsts = (np.cumsum(alignment.lengths) - alignment.lengths)[aligned]
    tokens = gold[sources[firsts]]
    differs = tokens[:, ORTH_COLUMN] != words
    # A token that covers several gold words has a value only if they agree on it.
    values = gold[sources, FIRST_ATTR_COLUMN:]
    agree = np.minimum.reduceat(values, firsts) == np.maximum.reduceat(values, firsts)
    tokens[:, FIRST_ATTR_COLUMN:] *= agree & differs[:, None]
    sentence_ids = np.cumsum(gold[:, SENT_START_COLUMN] == 1)[sources[firsts]]
    tokens[:, ORTH_COLUMN] = words
    tokens[:, SENT_START_COLUMN] = np.where(np.diff(sentence_ids, prepend=-1), 1, NOT_SENT_START)
    return tokens[np.isin(sentence_ids, sentence_ids[differs])]
