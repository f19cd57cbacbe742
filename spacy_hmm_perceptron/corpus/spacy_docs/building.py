"""Sentences to Docs, through arrays."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...attributes import PREDICTED_ATTRS
from ...errors import UserError
from ..data.sentence import COLUMNS, Sentence
from ..data.trees import compute_depths, get_doc_compatible_heads
from ..errors import ReadStatistics
from .arrays import intern_attr_values, read_array, write_array
from .multiword_modes import resolve_multiwords
from .multiword_records import MultiwordRecord, set_multiword

STARTS_PARAGRAPH_KEY = "starts_paragraph"
_PLAIN_SPACES = frozenset({"", " "})
PARAGRAPH_BREAK = "\n\n"

# Arrays of equal length, by the name of a token attribute such as "POS".
type _AttributeArrays = dict[str, NDArray[np.uint64]]


def group_sentences(
    sentences: Iterable[Sentence], max_sentences: int, statistics: ReadStatistics | None = None
) -> Iterator[list[Sentence]]:
    """Group sentences into what can be one Doc.

    A group never crosses a document. Nor does it mix parsed and unparsed sentences, because
    spaCy would then derive all its sentence starts from the heads.
    """
    if max_sentences < 1:
        raise UserError(f"n_sents must be at least 1, not {max_sentences}")
    group: list[Sentence] = []
    coverage = None
    for sentence in sentences:
        heads = get_doc_compatible_heads(sentence)
        if statistics and heads is not sentence.heads:
            head_count = sum(head is not None for head in sentence.heads)
            lost_count = head_count - len(heads) + heads.count(None)
            statistics.dropped["heads of incomplete trees"] += lost_count
        previous_coverage, coverage = coverage, (bool(heads), sentence.spaces_after is None)
        if group and (sentence.starts_document or coverage != previous_coverage):
            yield group
            group = []
        group.append(sentence)
        if len(group) == max_sentences:
            yield group
            group = []
    if group:
        yield group


def make_doc(
    vocab: Vocab,
    group: Sequence[Sentence],
    columns: Collection[str] = COLUMNS,
    *,
    paragraph_breaks: bool = False,
) -> Doc:
    """Build a Doc with sentence starts and those of `columns` that the sentences have.

    Multiword tokens are stored as `multiword_records` describes.

    paragraph_breaks: put a whitespace token with a blank line between paragraphs, and record in
        `user_data` whether the Doc starts one.
    """
    has_multiwords = any(sentence.multiwords for sentence in group)
    merged = list(resolve_multiwords(group, "auto")) if has_multiwords else group
    words = [*sentence.words for sentence in merged]
    first_indices = list(accumulate((len(sentence.words) for sentence in merged[:-1]), initial=0))
    arrays = _build_attribute_arrays(vocab, merged, columns)
    arrays["SENT_START"] = np.full(len(words), -1, np.int64).view(np.uint64)
    arrays["SENT_START"][first_indices] = 1

    spaces_after = [*(sentence.spaces_after or [" "] * len(sentence.words)) for sentence in merged]
    for index, sentence in zip(first_indices, group, strict=True):
        if paragraph_breaks and index and (sentence.starts_paragraph or sentence.starts_document):
            spaces_after[index - 1] = PARAGRAPH_BREAK
    tokens, spaces, token_indices = words, list(map(bool, spaces_after)), None
    if not _PLAIN_SPACES.issuperset(spaces_after):
        tokens, spaces, token_indices = _insert_whitespace_tokens(words, spaces_after)
        arrays = _scatter_arrays(arrays, token_indices, len(tokens))
    doc = Doc(vocab, words=tokens, spaces=None if group[0].spaces_after is None else spaces)
    write_array(doc, list(arrays), np.column_stack(list(arrays.values())))
    if paragraph_breaks:
        doc.user_data[STARTS_PARAGRAPH_KEY] = group[0].starts_paragraph or group[0].starts_document

    if has_multiwords:
        offsets = read_array(doc, ["IDX"])[:, 0]
        offsets = offsets if token_indices is None else offsets[token_indices]
        for index, sentence in zip(first_indices, group, strict=True):
            _store_multiwords(doc, sentence, offsets[index:], columns)
    return doc


def _build_attribute_arrays(
    vocab: Vocab, group: Sequence[Sentence], columns: Collection[str]
) -> _AttributeArrays:
    arrays = {}
    for name in columns:
        if name != "dep" and any(name in sentence.columns for sentence in group):
            values = [
                *(sentence.columns.get(name) or [""] * len(sentence.words)) for sentence in group
            ]
            arrays[name.upper()] = intern_attr_values(vocab, name, values)
    if "dep" in columns and get_doc_compatible_heads(group[0]):
        head_offsets, relations = [], []
        for sentence in group:
            heads = get_doc_compatible_heads(sentence)
            head_offsets += [head - word_id if head else 0 for word_id, head in enumerate(heads, 1)]
            relations += [
                relation if head else "" if head is None else "ROOT"
                for head, relation in zip(heads, sentence.columns["dep"], strict=True)
            ]
        arrays["HEAD"] = np.array(head_offsets, np.int64).view(np.uint64)
        arrays["DEP"] = intern_attr_values(vocab, "dep", relations)
    return arrays


def _insert_whitespace_tokens(
    words: list[str], spaces_after: list[str]
) -> tuple[list[str], list[bool], NDArray[np.int64]]:
    """Make a token of whitespace other than one space. Also returns each word's token index."""
    tokens: list[str] = []
    spaces, token_indices = [], []
    for word, whitespace in zip(words, spaces_after, strict=True):
        token_indices.append(len(tokens))
        tokens.append(word)
        spaces.append(whitespace.startswith(" "))
        if remainder := whitespace.removeprefix(" "):
            tokens.append(remainder)
            spaces.append(False)
    return tokens, spaces, np.array(token_indices)


def _scatter_arrays(
    arrays: _AttributeArrays, token_indices: NDArray[np.int64], token_count: int
) -> _AttributeArrays:
    """Move the words' values to their tokens. Whitespace is unannotated, so it is not scored."""
    scattered = {name: np.zeros(token_count, np.uint64) for name in arrays}
    scattered["SENT_START"].view(np.int64)[:] = -1
    for name, values in arrays.items():
        if name == "HEAD":
            heads = np.arange(len(values)) + values.view(np.int64)
            values = (token_indices[heads] - token_indices).view(np.uint64)
        scattered[name][token_indices] = values
    return scattered


def _store_multiwords(
    doc: Doc, sentence: Sentence, offsets: NDArray[np.uint64], columns: Collection[str]
) -> None:
    """offsets: the character offset of each token that is not whitespace, from the sentence's."""
    if not sentence.multiwords:
        return
    missing = [""] * len(sentence.words)
    fields = [
        sentence.columns.get(name, missing) if name in columns else missing
        for name in PREDICTED_ATTRS
    ]
    depths = compute_depths(sentence.heads) if sentence.heads else [0] * len(sentence.words)
    merged_count = 0
    for start, end, form in sentence.multiwords:
        offset = int(offsets[start - merged_count])
        if "".join(sentence.words[start:end]) == form:
            stop = int(offsets[end - 1 - merged_count]) + len(sentence.words[end - 1])
            set_multiword(doc, offset, MultiwordRecord(stop - offset, end - start))
            continue
        words = list(zip(*(field[start:end] for field in (sentence.words, *fields)), strict=True))
        main_index = min(range(start, end), key=depths.__getitem__) - start
        set_multiword(doc, offset, MultiwordRecord(len(form), 1, main_index, words))
        merged_count += end - start - 1
