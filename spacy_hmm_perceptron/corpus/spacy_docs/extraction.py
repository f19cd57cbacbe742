"""Docs to batches and sentences, through arrays."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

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
from .multiword_records import Multiword
from .word_arrays import (
    WordArray,
    count_token_words,
    expand_tokens,
    find_all_multiwords,
    read_confidences,
)
lazy from ...kernels.string_table import StringTable

_STRUCTURE_ATTRS = ("orth", "spacy", "sent_start", "head", "idx", "length")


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
    with_confidence: bool = False,
) -> tuple[Batch, Indices]:
    """The syntactic words of some Docs, and the index of each sentence's Doc.

    Whitespace tokens go into `spaces_after`, unless `keep_whitespace`. One with a blank line ends
    a paragraph. The batch's offsets are relative to each Doc's text.
    """
    values, words, multiwords = _read_words(docs, columns)
    doc_indices = values["doc"]
    token_columns = {
        name: intern_values(strings, lookup_strings(docs[0].vocab, keys).tolist())
        for name in ("orth", *columns)
        if (keys := values[name]).any() or name == "orth"
    }
    is_word = keep_whitespace | (map_to_integers(strings, token_columns["orth"], str.isspace) == 0)
    is_start = (values["sent_start"] == 1) | (np.diff(doc_indices, prepend=-1) > 0)
    word_columns = {name: ids[is_word] for name, ids in token_columns.items()}
    word_columns["sent_start"] = np.diff(is_start.cumsum()[is_word], prepend=0)
    batch = Batch(strings, word_columns)
    starts = values["idx"][is_word]
    batch.offsets = np.stack([starts, starts + values["length"][is_word]]).view(np.int64)

    spaces = values["spacy"] * get_string_id(strings, " ")
    batch.spaces_after = _fold_whitespace(
        strings, token_columns["orth"], spaces, is_word, doc_indices
    )
    if "dep" in word_columns:
        heads = _find_head_words(values["head"], is_word)
        word_columns["head"] = np.where(word_columns["dep"], heads, MISSING_HEAD)
        word_columns["dep"] = map_strings(strings, word_columns["dep"], _convert_relation)
    doc_indices = doc_indices[is_word]
    sentence_doc_indices = doc_indices[batch.sentence_offsets[:-1]]
    preceding_spaces = batch.spaces_after[batch.sentence_offsets[1:-1] - 1]
    follows_blank_line = map_to_integers(strings, preceding_spaces, _has_blank_line)
    batch.paragraphs = (np.flatnonzero(follows_blank_line) + 1).tolist()
    if multiwords:
        batch.multiwords = _locate_multiwords(batch, words, multiwords, is_word)
    if with_confidence:
        word_columns["confidence"] = read_confidences(docs, words)[is_word]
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


def _find_head_words(heads: Indices, is_word: Mask) -> Indices:
    """The index among words of each word's head. A whitespace head gives way to its own head."""
    for _ in range(len(heads).bit_length()):
        has_whitespace_head = ~is_word[heads]
        heads[has_whitespace_head] = heads[heads[has_whitespace_head]]
    word_indices = is_word.cumsum() - 1
    return np.where(is_word[heads], word_indices[heads], word_indices)[is_word]


def _read_words(
    docs: Sequence[Doc], columns: Collection[str]
) -> tuple[dict[str, np.ndarray], WordArray, list[Multiword]]:
    """spaCy's keys for each word or whitespace token, with "head" as a row and its "doc" index."""
    names = (*_STRUCTURE_ATTRS, *columns)
    tokens = np.concatenate([read_array(doc, [name.upper() for name in names]) for doc in docs])
    multiwords = find_all_multiwords(docs, with_ranges=True)
    expansions = [multiword for multiword in multiwords if multiword.record.words]
    words = expand_tokens(tokens, names, expansions)
    values = dict(zip(names, words.tokens.T, strict=True))
    sources = np.repeat(np.arange(len(tokens)), count_token_words(len(tokens), expansions))
    values["doc"] = np.repeat(np.arange(len(docs)), [len(doc) for doc in docs])[sources]
    values["spacy"][:-1] |= np.diff(sources) == 0
    # The main word takes the token's place in the tree, and the others depend on it.
    main_rows = words.select_tokens(np.arange(len(sources)))
    is_main = main_rows[sources] == np.arange(len(sources))
    values["head"] = main_rows[sources + values["head"].view(np.int64) * is_main]
    if "dep" in values:
        values["dep"][~is_main & (values["dep"] != 0)] = docs[0].vocab.strings.add("dep")
    return values, words, multiwords


def _locate_multiwords(
    batch: Batch, words: WordArray, multiwords: list[Multiword], is_word: Mask
) -> Multiwords:
    """The multiword tokens by word index, except any that a sentence boundary divides."""
    docs, indices, offsets, records = zip(*multiwords, strict=True)
    rows = words.select_tokens(is_word.cumsum() - 1)[list(indices)]
    starts = rows - [record.main_index for record in records]
    stops = starts + [len(record.words) or record.token_count for record in records]
    forms = get_strings(batch.strings, batch.columns["orth"])
    texts = [
        doc.char_span(offset, offset + record.character_count).text
        if record.words
        else "".join(forms[start:stop])
        for doc, offset, record, start, stop in zip(
            docs, offsets, records, starts, stops, strict=True
        )
    ]
    is_valid = stops <= batch.sentence_offsets[batch.sentence_offsets.searchsorted(starts, "right")]
    return Multiwords(starts[is_valid], stops[is_valid], batch.strings.add_all(texts)[is_valid])
