"""Running a pipeline on batches: on arrays if its parts are ours, and otherwise through Docs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import batched, pairwise
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.morphology import Morphology
from spacy.tokens import Doc

from ..attributes import PREDICTED_ATTRS
from ..corpus.data.batch import Batch, Multiwords, make_batch
from ..corpus.data.sentence import JOINED_PREFIX, Sentence
from ..corpus.data.string_ids import (
    Indices,
    Mask,
    Slices,
    get_string_id,
    map_strings,
    replace_table_if_full,
)
from ..corpus.formats.base import TokenSpans, group_sentence_chunks
from ..corpus.formats.text.paragraphs import divide_texts
from ..corpus.spacy_docs.arrays import write_array
from ..corpus.spacy_docs.building import make_doc
from ..corpus.spacy_docs.examples import has_learned_tokenizer
from ..corpus.spacy_docs.extraction import extract_batch
from ..errors import UserError
from .tokenization.given_tokens import blank_out_tokens, insert_tokens
from .tokenization.language import tokenize_in_chunks
from .tokenization.sentencizer import set_sentence_starts

_OUTPUT_ATTRS = (*PREDICTED_ATTRS, "head", "dep")
# The first words stay in the vocabulary, and are mostly the frequent ones. Later words last for
# one batch, so memory stays flat.
_MAX_PERMANENT_LEXEMES = 100_000
_SENTENCES_PER_DOC = 100


class BatchAnnotator:
    """Annotates batches with a pipeline. Not thread-safe.

    confidence: add the probability of each word's tags.
    keep_tags: the values in a batch of words stay, and constrain the others.
    """

    def __init__(self, nlp: Language, *, confidence: bool = False, keep_tags: bool = False) -> None:
        self.nlp, self.confidence, self.keep_tags = nlp, confidence, keep_tags
        self.strings = replace_table_if_full()
        self._components: dict[str, Any] = {
            name: pipe for name, pipe in nlp.pipeline if hasattr(pipe, "annotate_columns")
        }
        self._needs_docs = len(self._components) < len(nlp.pipeline)
        assigned = {*nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names}
        self._finds_sentences = "token.is_sent_start" in assigned or has_learned_tokenizer(nlp)
        attrs = {*component.attrs for component in self._components.values()}
        if self._needs_docs:
            # Many components do not declare what they assign.
            doc = nlp(make_doc(nlp.vocab, [Sentence(["The", "dogs", "bark", "."])]))
            attrs |= extract_batch([doc], self.strings)[0].columns.keys()
        self.attrs = tuple(filter(attrs.__contains__, _OUTPUT_ATTRS))

    def replace_strings_if_full(self) -> None:
        """Call between batches, to bound memory. Earlier batches stay valid."""
        self.strings = replace_table_if_full(self.strings)

    def iter_batches(self, sentences: Iterable[Sequence[str]]) -> Iterator[Batch]:
        """Annotate lists of syntactic words, none of them empty."""
        for chunk in group_sentence_chunks(map(Sentence, sentences)):
            self.replace_strings_if_full()
            yield self.annotate_words(make_batch(self.strings, chunk.sentences))

    def tag_sentences(self, sentences: Iterable[Sequence[str]]) -> list[Sentence]:
        """`iter_batches`, as objects."""
        return [*batch.to_sentences() for batch in self.iter_batches(sentences)]

    def tag_texts(self, texts: Iterable[str]) -> list[list[Sentence]]:
        """The annotated sentences of each raw text."""
        texts = list(texts)
        results: list[list[Sentence]] = []
        for group in map(texts.__getitem__, divide_texts(texts)):
            self.replace_strings_if_full()
            batch, indices = self.annotate_texts(group)
            sentences = batch.to_sentences()
            bounds = indices.searchsorted(np.arange(len(group) + 1)).tolist()
            results += (sentences[start:stop] for start, stop in pairwise(bounds))
        return results

    def annotate_words(self, batch: Batch) -> Batch:
        """Set the columns of `batch` that the pipeline predicts, and return it."""
        presets = self._get_presets(batch) if self.keep_tags else {}
        columns = {name: batch.columns[name] for name in ("orth", "sent_start")}
        words = Batch(batch.strings, columns | {name: ids.copy() for name, ids in presets.items()})
        if self._needs_docs and len(batch):
            predicted = self._annotate_through_docs(words)
        else:
            predicted = self._annotate_columns(words)
        for name in _OUTPUT_ATTRS:
            previous = batch.columns.get(name)
            if name in self.attrs and name not in presets:
                batch.columns.pop(JOINED_PREFIX + name, None)
            if name in self.attrs and name not in predicted:
                batch.columns.pop(name, None)
            elif name in predicted and (name in self.attrs or previous is None):
                batch.columns[name] = predicted[name]
            elif name in predicted and previous is not None and name != "head":
                # A component such as a rule sets only some values.
                batch.columns[name] = np.where(predicted[name], predicted[name], previous)
        for name, values in presets.items():
            batch.columns[name] = np.where(values, values, batch.columns.get(name, values))
        if self.confidence:
            batch.columns["confidence"] = predicted["confidence"]
        return batch

    def annotate_texts(
        self,
        texts: Sequence[str],
        *,
        is_single_sentence: bool | Sequence[bool] = False,
        offsets: bool = False,
        token_spans: TokenSpans = frozendict(),
    ) -> tuple[Batch, Indices]:
        """Tokenize and annotate texts. Also returns the index of each sentence's text.

        is_single_sentence: whether all texts, or each, are one sentence.
        offsets: give the batch the offsets of its words in their texts.
        token_spans: the tokens that are given, around which the rest is tokenized.
        """
        is_single = np.broadcast_to(np.array(is_single_sentence, bool), len(texts))
        runs_in_docs = self._needs_docs and bool(texts) and not token_spans
        unmarked = blank_out_tokens(texts, token_spans)
        if not texts:
            batch, text_indices = make_batch(self.strings, []), np.empty(0, np.int64)
            batch.offsets = np.empty((2, 0), np.int64)
        elif has_learned_tokenizer(self.nlp) and not runs_in_docs:
            batch, text_indices = self._tokenize_bytes(unmarked, offsets or bool(token_spans))
        else:
            batch, text_indices = self._tokenize_through_docs(unmarked, is_single, runs_in_docs)
        if token_spans:
            batch, text_indices = insert_tokens(batch, text_indices, texts, token_spans)
        text_indices = _join_sentences(batch, text_indices, is_single)
        if not runs_in_docs:
            (self.annotate_words if self._needs_docs else self._annotate_columns)(batch)
        spaces = map_strings(self.strings, batch.get_spaces_after(), _normalize_line_break)
        last_sentences = np.flatnonzero(np.diff(text_indices, append=len(texts)))
        spaces[batch.sentence_offsets[last_sentences + 1] - 1] = get_string_id(self.strings, " ")
        batch.spaces_after, batch.is_raw_text, batch.paragraphs = spaces, True, ()
        batch.offsets = batch.offsets if offsets else None
        return batch, text_indices

    def _get_presets(self, batch: Batch) -> dict[str, np.ndarray]:
        presets = {name: batch.columns[name] for name in PREDICTED_ATTRS if name in batch.columns}
        if "pos" in self.attrs and batch.is_tag_copied:
            presets.pop("tag", None)
        if "morph" in presets:
            presets["morph"] = map_strings(batch.strings, presets["morph"], _sort_as_spacy)
        return presets

    def _annotate_columns(self, batch: Batch) -> dict[str, np.ndarray]:
        """Run our components on `batch`, and return its columns."""
        if self.confidence:
            batch.columns["confidence"] = np.ones(len(batch))
        for component in self._components.values() if len(batch) else ():
            component.annotate_columns(batch.columns, batch.strings, confidence=self.confidence)
        return batch.columns

    def _run_pipeline(self, docs: Iterable[Doc]) -> list[Doc]:
        options = {name: {"confidence": self.confidence} for name in self._components}
        return list(self.nlp.pipe(docs, component_cfg=options))

    def _limit_vocabulary(self) -> AbstractContextManager[object]:
        is_below_limit = len(self.nlp.vocab) <= _MAX_PERMANENT_LEXEMES
        return nullcontext() if is_below_limit else self.nlp.memory_zone()

    def _annotate_through_docs(self, words: Batch) -> dict[str, np.ndarray]:
        with self._limit_vocabulary():
            groups = batched(words.to_sentences(), _SENTENCES_PER_DOC, strict=False)
            docs = self._run_pipeline(make_doc(self.nlp.vocab, group) for group in groups)
            columns = extract_batch(
                docs, words.strings, keep_whitespace=True, with_confidence=self.confidence
            )[0].columns
        if not np.array_equal(columns["orth"], words.columns["orth"]):
            raise UserError("the pipeline merges or splits tokens, so it can tag only raw text")
        return columns

    def _tokenize_through_docs(
        self, texts: Sequence[str], is_single_sentence: Mask, runs_pipeline: bool
    ) -> tuple[Batch, Indices]:
        """The words, and the index of each one's text."""
        with self._limit_vocabulary():
            docs: list[Doc] = [tokenize_in_chunks(self.nlp, text) for text in texts]
            if not self._finds_sentences:
                set_sentence_starts(docs)
            for index in np.flatnonzero(is_single_sentence).tolist():
                starts = np.where(np.arange(len(docs[index])), -1, 1).view(np.uint64)
                write_array(docs[index], ["SENT_START"], starts)
            batch, indices = extract_batch(
                self._run_pipeline(docs) if runs_pipeline else docs,
                self.strings,
                with_confidence=self.confidence and runs_pipeline,
            )
        return batch, batch.repeat_for_words(indices)

    def _tokenize_bytes(self, texts: Sequence[str], offsets: bool) -> tuple[Batch, Indices]:
        data, _, text_stops = Slices.join(list(map(str.encode, texts)))
        array, text_offsets = np.frombuffer(data, np.uint8), np.append(0, text_stops)
        words = cast(Any, self.nlp.tokenizer).tokenize_bytes(array, text_offsets, self.strings)
        batch = Batch(self.strings, {"orth": words.orth, "sent_start": words.sent_start})
        # The words of an expansion all have their token's offsets, and a space between them.
        next_starts = np.append(words.starts[1:], words.stops[-1:])
        whitespace = Slices(data, words.stops, np.maximum(next_starts, words.stops))
        spaces = whitespace.intern(self.strings)
        spaces[next_starts < words.stops] = get_string_id(self.strings, " ")
        batch.spaces_after = spaces
        starts = np.flatnonzero(words.range_lengths)
        stops = starts + words.range_lengths[starts]
        forms = Slices(data, words.starts[starts], words.stops[stops - 1]).intern(self.strings)
        batch.multiwords = Multiwords(starts, stops, forms)
        word_counts = np.diff(words.starts.searchsorted(text_offsets))
        text_indices = np.repeat(np.arange(len(texts)), word_counts)
        if offsets:
            character_counts = np.append(0, (array & 0xC0 != 0x80).cumsum())
            bounds = character_counts[np.stack([words.starts, words.stops])]
            batch.offsets = bounds - character_counts[text_offsets][text_indices]
        return batch, text_indices


def _join_sentences(batch: Batch, text_indices: Indices, is_single_sentence: Mask) -> Indices:
    """Make one sentence of each text in the mask. Returns the text index of each sentence."""
    if is_single_sentence.any():
        is_start = (batch.columns["sent_start"] != 0) & ~is_single_sentence[text_indices]
        batch.set_sentence_starts(is_start | (np.diff(text_indices, prepend=-1) > 0))
    return text_indices[batch.sentence_offsets[:-1]]


def _normalize_line_break(whitespace: str) -> str:
    """Neither CRLF nor the indentation of a line matters."""
    return "\n" if "\n" in whitespace or "\r" in whitespace else whitespace


def _sort_as_spacy(feats: str) -> str:
    return Morphology.dict_to_feats(Morphology.feats_to_dict(feats)) or feats
