"""Docs to batches and sentences, through arrays."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...attributes import PREDICTED_ATTRS
from ..data.batch import MISSING_HEAD, Batch, Multiwords, intern_values
from ..data.sentence import COLUMNS, Sentence
from ..data.string_ids import (
    Indices,
    Mask,
    get_string_id,
    get_strings,
    map_strings,
    map_to_integers,
)
from .arrays import lookup_strings, read_array
from .multiword_records import Word, get_expansions, get_range_lengths
lazy from ...kernels.string_table import StringTable

_STRUCTURE_ATTRS = ("ORTH", "SPACY", "SENT_START", "HEAD", "IDX", "LENGTH")
_WORD_FIELDS = ("orth", *PREDICTED_ATTRS)  # In the order of `Word`.


def extract_sentences(
    docs: Sequence[Doc], columns: Collection[str] = COLUMNS
) -> list[list[Sentence]]:
    """The sentences of each Doc. The first of each starts a document."""
    if not docs:
        return []
    batch, doc_indices = extract_batch(docs, StringTable(), columns)
    sentences = batch.to_sentences()
    bounds = pairwise(doc_indices.searchsorted(np.arange(len(docs) + 1)).tolist())
    groups = [sentences[start:stop] for start, stop in bounds]
    for doc, group in zip(docs, groups, strict=True):
        for index, sentence in enumerate(group):
            sentence.starts_document = index == 0
            if doc.has_unknown_spaces:
                sentence.spaces_after = None
    return groups


def extract_batch(
    docs: Sequence[Doc],
    strings: StringTable,
    columns: Collection[str] = COLUMNS,
    *,
    keep_whitespace: bool = False,
) -> tuple[Batch, Indices]:
    """The syntactic words of some Docs, and the index of each sentence's Doc.

    Whitespace tokens go into `spaces_after`, unless `keep_whitespace`. One with a blank line ends
    a paragraph. The batch's offsets are relative to each Doc's text.
    """
    attrs = [*_STRUCTURE_ATTRS, *(name.upper() for name in columns)]
    array = np.concatenate([read_array(doc, attrs) for doc in docs])
    values = dict(zip(attrs, array.T, strict=True))
    doc_indices = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])
    token_columns = {
        name: intern_values(strings, lookup_strings(docs[0].vocab, keys).tolist())
        for name in ("orth", *columns)
        if (keys := values[name.upper()]).any() or name == "orth"
    }
    is_word = keep_whitespace | (map_to_integers(strings, token_columns["orth"], str.isspace) == 0)
    is_start = (values["SENT_START"] == 1) | (np.diff(doc_indices, prepend=-1) > 0)
    word_columns = {name: ids[is_word] for name, ids in token_columns.items()}
    word_columns["sent_start"] = np.diff(is_start.cumsum()[is_word], prepend=0)
    batch = Batch(strings, word_columns)
    starts = values["IDX"][is_word]
    batch.offsets = np.stack([starts, starts + values["LENGTH"][is_word]]).view(np.int64)

    spaces = values["SPACY"] * get_string_id(strings, " ")
    batch.spaces_after = _fold_whitespace(
        strings, token_columns["orth"], spaces, is_word, doc_indices
    )
    if "dep" in word_columns:
        heads = _find_head_words(values["HEAD"].view(np.int64), is_word)
        word_columns["head"] = np.where(word_columns["dep"], heads, MISSING_HEAD)
        word_columns["dep"] = map_strings(strings, word_columns["dep"], _convert_relation)
    doc_indices = doc_indices[is_word]
    sentence_doc_indices = doc_indices[batch.sentence_offsets[:-1]]
    preceding_spaces = batch.spaces_after[batch.sentence_offsets[1:-1] - 1]
    follows_blank_line = map_to_integers(strings, preceding_spaces, _has_blank_line)
    batch.paragraphs = (np.flatnonzero(follows_blank_line) + 1).tolist()
    if any(doc.user_data for doc in docs):
        _restore_multiwords(batch, docs, doc_indices, columns)
    return batch, sentence_doc_indices


def _convert_relation(relation: str) -> str:
    return "root" if relation == "ROOT" else relation


def _has_blank_line(whitespace: str) -> bool:
    return whitespace.count("\n") > 1


def _fold_whitespace(
    strings: StringTable, orth: np.ndarray, spaces: np.ndarray, is_word: Mask, doc_indices: Indices
) -> NDArray[np.uint64]:
    """The whitespace after each word: its own space, and the whitespace tokens that follow."""
    previous_words = np.maximum.accumulate(np.where(is_word, np.arange(len(orth)), 0))
    is_folded = ~is_word & is_word[previous_words] & (doc_indices[previous_words] == doc_indices)
    parts: dict[int, list[str]] = {}
    for word, text, space in zip(
        previous_words[is_folded].tolist(),
        get_strings(strings, orth[is_folded]),
        get_strings(strings, spaces[is_folded]),
        strict=True,
    ):
        parts.setdefault(word, [" " if spaces[word] else ""]).append(text + space)
    spaces[list(parts)] = strings.add_all(list(map("".join, parts.values())))
    return spaces[is_word]


def _find_head_words(head_offsets: Indices, is_word: Mask) -> Indices:
    """The index among words of each word's head. A whitespace head gives way to its own head."""
    heads = np.arange(len(is_word)) + head_offsets
    for _ in range(len(heads).bit_length()):
        has_whitespace_head = ~is_word[heads]
        heads[has_whitespace_head] = heads[heads[has_whitespace_head]]
    word_indices = is_word.cumsum() - 1
    return np.where(is_word[heads], word_indices[heads], word_indices)[is_word]


def _restore_multiwords(
    batch: Batch, docs: Sequence[Doc], doc_indices: Indices, names: Collection[str]
) -> None:
    """Replace each token that has an expansion with its words, and record all the ranges."""
    assert batch.offsets is not None and batch.spaces_after is not None
    strings, forms = batch.strings, get_strings(batch.strings, batch.columns["orth"])
    keys = zip(doc_indices.tolist(), batch.offsets[0].tolist(), strict=True)
    token_indices = {key: index for index, key in enumerate(keys)}
    word_counts, main_indices = np.ones(len(batch), np.int64), np.zeros(len(batch), np.int64)
    # A retokenizer may have left a range or an expansion without its tokens.
    ranges: dict[int, tuple[int, str]] = {}
    words: list[Sequence[str]] = []
    for doc_index, doc in enumerate(docs):
        for offset, length in get_range_lengths(doc).items():
            index = token_indices.get((doc_index, offset), len(batch))
            stop = index + length
            if stop <= len(batch) and not batch.columns["sent_start"][index + 1 : stop].any():
                ranges[index] = length, "".join(forms[index:stop])
        for offset, main_index, expansion in get_expansions(doc):
            if (index := token_indices.get((doc_index, offset), -1)) >= 0:
                word_counts[index], main_indices[index] = len(expansion), main_index
                ranges[index] = len(expansion), forms[index]
                words += (Word(*fields) for fields in expansion)

    sources = np.repeat(np.arange(len(batch)), word_counts)
    first_words = word_counts.cumsum() - word_counts
    is_expanded, is_first = word_counts[sources] > 1, np.diff(sources, prepend=-1) > 0
    columns = batch.columns = {name: values[sources] for name, values in batch.columns.items()}
    batch.set_sentence_starts(is_first & (columns["sent_start"] == 1))
    batch.offsets, batch.spaces_after = batch.offsets[:, sources], batch.spaces_after[sources]
    batch.spaces_after[:-1][~is_first[1:]] = get_string_id(strings, " ")
    for name, values in zip(_WORD_FIELDS, zip(*words, strict=True), strict=False):
        if name in ("orth", *names) and any(values):
            columns.setdefault(name, np.zeros(len(sources), np.uint64))
            columns[name][is_expanded] = intern_values(strings, list(values))
    if "head" in columns:
        # The main word takes the token's place in the tree, and the others depend on it.
        main_words, has_head = first_words + main_indices, columns["head"] != MISSING_HEAD
        is_dependent = has_head & (main_words[sources] != np.arange(len(sources)))
        heads = main_words[np.where(is_dependent, sources, columns["head"])]
        columns["head"] = np.where(has_head, heads, MISSING_HEAD)
        columns["dep"][is_dependent] = get_string_id(strings, "dep")
    indices = sorted(ranges)
    starts = first_words[indices]
    stops = starts + np.array([ranges[index][0] for index in indices], np.int64)
    batch.multiwords = Multiwords(starts, stops, strings.add_all([ranges[i][1] for i in indices]))
