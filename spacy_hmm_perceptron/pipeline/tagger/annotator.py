"""A trained tagger model applied to Docs and to word columns."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ...attributes import EMPTY_MORPH
from ...corpus.spacy_docs.arrays import intern_attr_values
from ...corpus.spacy_docs.word_arrays import (
    CONFIDENCE_EXTENSION,
    WordArray,
    read_confidences,
    read_extension,
    write_confidences,
    write_extension,
)
from ...kernels.string_table import StringTable
from ...models.data.token_array import FIRST_ATTR_COLUMN, TokenArray
from ...models.tagging.model import TaggerModel
from ...models.tagging.predictor import EncodedTokens, Predictor, UserLexicon
from ..component import WordColumns
from ..doc_arrays import read_doc_words, read_span_words, stack_columns, write_words

_WHITESPACE_VALUES = frozendict(pos="SPACE", tag="_SP", morph=EMPTY_MORPH)
# For each token that had values before tagging, a bit for each attribute that it had.
_PRESET = "spacy_hmm_perceptron_preset"
_PRESET_BITS = frozendict(pos=1, tag=2, morph=4)
_INITIAL_CONTEXT_TOKENS = 8

type LabelKeys = NDArray[np.uint64]  # (label_count + 1, attribute_count); last for whitespace.


class SpanContext(NamedTuple):
    """The sentences around a span, as they were before tagging."""

    tokens: TokenArray
    encoded: EncodedTokens
    rows: NDArray[np.int64]  # Of `tokens`, for each token of the span.


def register_confidence_extension() -> None:
    """Make `token._.tag_confidence` available."""
    if not Token.has_extension(CONFIDENCE_EXTENSION):
        Token.set_extension(CONFIDENCE_EXTENSION, default=None)


class Annotator:
    """Holds the caches for one model and user lexicon."""

    def __init__(self, model: TaggerModel, user_lexicon: UserLexicon, vocab: Vocab) -> None:
        self.model, self.attrs = model, model.labels.attrs
        self._user_lexicon, self._vocab = user_lexicon, vocab
        self._label_values = [*model.labels.values, [_WHITESPACE_VALUES[x] for x in self.attrs]]
        self._preset_bits = np.array([_PRESET_BITS[attr] for attr in self.attrs])
        self._vocab_keys: tuple[Vocab, LabelKeys] | None = None
        self._table_cache: tuple[StringTable, LabelKeys, Predictor] | None = None

    @cached_property
    def predictor(self) -> Predictor:
        """The predictor for spaCy's keys, which are the same in every vocabulary."""
        return Predictor(self.model, self._user_lexicon)

    def load_kernels(self, confidence: bool) -> None:
        """Run every kernel that tagging uses."""
        predictor, tokens = Predictor(self.model, {}), np.ones((1, FIRST_ATTR_COLUMN), np.uint64)
        predict = predictor.predict_with_confidence if confidence else predictor.predict_labels
        predict(tokens, {1: "X"})

    def prepare_for_docs(self) -> None:
        """Do the work that the first Doc would otherwise wait for."""
        self.get_label_keys(self._vocab)
        self.predictor.preload_words(self._vocab.strings)

    def get_label_keys(self, vocab: Vocab) -> LabelKeys:
        """What to write for each label. A sourced component meets vocabularies not its own."""
        if (cached := self._vocab_keys) and cached[0] is vocab:
            return cached[1]
        columns = zip(self.attrs, zip(*self._label_values, strict=True), strict=True)
        keys = np.column_stack([intern_attr_values(vocab, *column) for column in columns])
        if not vocab.in_memory_zone:  # type: ignore[attr-defined]  # A zone's strings end with it.
            self._vocab_keys = vocab, keys
        return keys

    def read_docs(self, docs: Sequence[Doc], overwrite: bool) -> WordArray:
        """The words of Docs that share a vocabulary, with their values unless to `overwrite`."""
        return read_doc_words(docs, () if overwrite else self.attrs)

    def annotate_docs(self, docs: Sequence[Doc], overwrite: bool) -> None:
        """Tag Docs that share a vocabulary."""
        words = self.read_docs(docs, overwrite)
        labels = self.predictor.predict_labels(words.tokens, docs[0].vocab.strings)
        self.write_labels(docs, words, labels)

    def annotate_with_confidence(
        self, docs: Sequence[Doc], overwrite: bool, is_first_pass: bool
    ) -> None:
        """is_first_pass: the Docs' values and confidences are all those of other components."""
        words, vocab = self.read_docs(docs, overwrite), docs[0].vocab
        if is_first_pass:
            tokens, factors = words.tokens, read_confidences(docs, words)
        else:
            tokens, factors = (
                self._remove_predictions(words, [x[:] for x in docs], vocab),
                np.ones(1),
            )
        labels, confidences = self.predictor.predict_with_confidence(tokens, vocab.strings)
        self.write_labels(docs, words, labels)
        write_confidences(docs, words, factors * confidences)

    def write_labels(self, docs: Sequence[Doc], words: WordArray, labels: np.ndarray) -> None:
        """Write the values of a label for each word, except where the word has one already."""
        keys, presets = self.get_label_keys(docs[0].vocab), words.tokens[:, FIRST_ATTR_COLUMN:]
        if not np.count_nonzero(presets):
            values = keys.take(labels, axis=0)
        else:
            values = _fill_values(keys, words.tokens, labels)
            # Once a Doc is tagged, nothing else tells its presets from its predictions.
            bits = words.split_by_doc(docs, (presets != 0) @ self._preset_bits)
            changes = words.split_by_doc(docs, (values != presets).any(axis=1))
            for doc, doc_bits, is_changed in zip(docs, bits, changes, strict=True):
                if doc_bits.any() and is_changed.any():
                    write_extension(doc, _PRESET, doc_bits, doc_bits != 0)
        write_words(docs, words, self.attrs, values)

    def get_table_predictor(self, strings: StringTable) -> tuple[LabelKeys, Predictor]:
        """What to write for each label, and the predictor, for the ids of `strings`."""
        cached = self._table_cache  # Another thread may replace it.
        if not (cached and cached[0] is strings):
            vars(self).pop("predictor", None)  # Frees the cache for Docs until one comes.
            keys = strings.add_all([*label for label in self._label_values])
            predictor = Predictor(self.model, self._user_lexicon)
            cached = self._table_cache = strings, keys.reshape(-1, len(self.attrs)), predictor
        return cached[1:]

    def annotate_columns(
        self, columns: WordColumns, strings: StringTable, overwrite: bool, confidence: bool
    ) -> None:
        """Tag word columns."""
        keys, predictor = self.get_table_predictor(strings)
        has_presets = not overwrite and any(attr in columns for attr in self.attrs)
        tokens = stack_columns(columns, self.attrs if has_presets else ())
        if confidence:
            labels, confidences = predictor.predict_with_confidence(tokens, strings)
            columns["confidence"] = columns.get("confidence", 1) * confidences
        else:
            labels = predictor.predict_labels(tokens, strings)
        values = np.ascontiguousarray(_fill_values(keys, tokens, labels).T)
        columns.update(zip(self.attrs, values, strict=True))

    def format_labels(self, vocab: Vocab, tokens: TokenArray, labels: np.ndarray) -> list[str]:
        """What `write_labels` would leave on each token, in the form of a label's name."""
        values = _fill_values(self.get_label_keys(vocab), tokens, labels).tolist()
        return [" ".join(vocab.strings[key] for key in keys if key) for keys in values]

    def read_context(self, text: Doc | Span, overwrite: bool) -> SpanContext:
        """Read the sentences that `text` is part of, in time that does not depend on its Doc."""
        span = text[:] if isinstance(text, Doc) else text
        doc, margin, attrs = span.doc, _INITIAL_CONTEXT_TOKENS, () if overwrite else self.attrs
        while True:
            window = doc[max(span.start - margin, 0) : span.end + margin]
            words = (
                read_doc_words([doc], attrs)
                if len(window) == len(doc)
                else read_span_words(window, attrs)
            )
            tokens = self._remove_predictions(words, [window], doc.vocab)
            encoded = self.predictor.encode_tokens(tokens, doc.vocab.strings)
            rows = words.select_tokens(np.arange(len(tokens)))[span.start - window.start :][
                : len(span)
            ]
            # The window's first and last sentences may be cut, so the span must be in neither.
            sentence_ids = np.cumsum(encoded.sequence.type_ids == 0)
            span_ids = sentence_ids[encoded.positions[rows][encoded.positions[rows] > 0]]
            is_start_cut = window.start > 0 and (span_ids == 1).any()
            if not (
                is_start_cut or (window.end < len(doc) and (span_ids == sentence_ids[-1] - 1).any())
            ):
                return SpanContext(tokens, encoded, rows)
            margin *= 4

    def _remove_predictions(self, words: WordArray, spans: list[Span], vocab: Vocab) -> TokenArray:
        """The token array without the values that tagging put there.

        Those are the values that are not recorded as presets, in each sentence that tagging would
        give exactly the values that it has.
        """
        values = words.tokens[:, FIRST_ATTR_COLUMN:]
        if not np.count_nonzero(values):
            return words.tokens
        bits = np.zeros(len(values), np.int64)
        if any(span.doc.user_data for span in spans):
            rows = words.select_tokens(np.arange(len(values)))
            bits[rows] = [*read_extension(span, _PRESET, 0) for span in spans]
        tokens = words.tokens.copy()
        tokens[:, FIRST_ATTR_COLUMN:] *= (bits[:, None] & self._preset_bits) != 0
        sequence, positions, _ = self.predictor.encode_tokens(tokens, vocab.strings)
        labels = self.model.state_labels[self.model.decode_states(sequence)[positions]]
        differs = (_fill_values(self.get_label_keys(vocab), tokens, labels) != values).any(axis=1)
        sentence_ids = np.cumsum(sequence.type_ids == 0)[positions] * (positions > 0)
        is_preset = np.isin(sentence_ids, sentence_ids[differs])
        tokens[is_preset] = words.tokens[is_preset]
        return tokens


def _fill_values(keys: LabelKeys, tokens: TokenArray, labels: np.ndarray) -> NDArray[np.uint64]:
    """The keys of each token's label, except where the token has a preset value."""
    values, presets = keys.take(labels, axis=0), tokens[:, FIRST_ATTR_COLUMN:]
    if np.count_nonzero(presets):
        np.copyto(values, presets, where=presets != 0)
    return values
