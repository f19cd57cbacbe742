"""The spaCy component that both taggers are."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Span, Token
from spacy.training import Example

from ...corpus.resources.dictionary import load_dictionary, read_tag_lexicon
from ...corpus.resources.lookups import FUNCTION_WORD_TAG
from ...corpus.resources.word_classes import read_word_classes
from ...corpus.spacy_docs.arrays import intern_attr_values
from ...corpus.spacy_docs.examples import has_learned_tokenizer
from ...errors import UserError
from ...kernels.string_table import StringTable
from ...models.data.labels import Label
from ...models.data.token_array import SENT_START_COLUMN
from ...models.lexical.dictionary import Dictionary
from ...models.lexical.word_classes import WordClasses
from ...models.tagging.default_tags import DefaultTags
from ...models.tagging.explanation import Explanation, explain_prediction
from ...models.tagging.fingerprints import FingerprintIndex, compute_fingerprints
from ...models.tagging.model import TaggerModel, migrate_from_format_1
from ...models.tagging.probabilities import compute_marginals, decode_nbest
from ...models.tagging.trainer import BufferedTrainer
from ...serialization import State, read_field, validate_field
from ..component import (
    TrainableComponent,
    WordColumns,
    declare_attrs,
    get_training_seed,
    read_initial_examples,
    resolve_overwrite,
    validate_choice,
)
from ..doc_arrays import stack_columns
from .annotator import Annotator, register_confidence_extension
from .gold import check_annotated, count_errors, read_gold_arrays
from .validation import parse_labels, parse_user_lexicon, validate_labels, validate_lexicon_tags


class SequenceTagger(TrainableComponent):
    """Predicts one joint label of pos, tag and morph values for each word."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        model: TaggerModel,
        overwrite: bool | None,
        confidence: bool,
        scorer: Callable | None,
    ) -> None:
        self.confidence = validate_choice(name, "confidence", confidence, (True, False))
        # A tokenizer that is trained beside the tagger cuts text as the corpus does.
        self.learns_predicted_tokens = not has_learned_tokenizer(nlp)
        self._set_state(BufferedTrainer(model), {})
        super().__init__(nlp.vocab, name, resolve_overwrite(nlp, overwrite), scorer)

    def __setattr__(self, key: str, value: Any) -> None:
        """spaCy names a component as it adds it, also to another pipeline with `source`."""
        super().__setattr__(key, value)
        if key == "name":
            declare_attrs(self.factory, self.attrs)

    def _restore_model(self, state: State) -> TaggerModel:
        raise NotImplementedError

    def _set_state(self, trainer: BufferedTrainer, user_lexicon: dict[str, list[str]]) -> None:
        self._trainer, self._user_lexicon = trainer, user_lexicon
        self._cached_annotator: Annotator | None = None
        self._lock = threading.Lock()
        if self.confidence:
            register_confidence_extension()

    def _get_annotator(self) -> Annotator:
        if annotator := self._cached_annotator:
            return annotator
        with self._lock:
            model = self._trainer.fit_if_stale()
            if not model.is_trained:
                raise self._make_untrained_error()
            if not self._cached_annotator:
                validate_lexicon_tags(self._user_lexicon, model.labels)
                self._cached_annotator = Annotator(model, self._user_lexicon, self.vocab)
            return self._cached_annotator

    @property
    def attrs(self) -> tuple[str, ...]:
        """The attributes that the model predicts."""
        return self._trainer.fitted_model.labels.attrs

    @property
    def order(self) -> int:
        """How many earlier labels a label depends on."""
        return self._trainer.fitted_model.order

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels' names."""
        return self._trainer.get_labels().names

    @property
    def label_values(self) -> tuple[Label, ...]:
        """For each of `labels`, its value for each of `attrs`."""
        return self._trainer.get_labels().values

    @property
    def label_data(self) -> list:
        """What `spacy init labels` writes, and `initialize` takes as `labels`."""
        return [list(label) if len(label) > 1 else label[0] for label in self.label_values]

    def annotate_docs(self, docs: Sequence[Doc], *, confidence: bool = False) -> None:
        """Tag Docs that share a vocabulary."""
        if confidence or self.confidence:
            self._get_annotator().annotate_with_confidence(docs, self.overwrite, confidence)
        else:
            self._get_annotator().annotate_docs(docs, self.overwrite)

    def annotate_columns(
        self, columns: WordColumns, strings: StringTable, *, confidence: bool = False
    ) -> None:
        """Set the columns of `attrs`, and with `confidence` the column of that name."""
        self._get_annotator().annotate_columns(columns, strings, self.overwrite, confidence)

    def predict(self, docs: Iterable[Doc]) -> list[NDArray[np.int64]]:
        """For each Doc, its words' indices into `labels`; whitespace gets `len(labels)`."""
        annotator = self._get_annotator()
        return [
            annotator.predictor.predict_labels(
                annotator.read_docs([doc], self.overwrite).tokens, doc.vocab.strings
            )
            for doc in docs
        ]

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[np.ndarray]) -> None:
        """Write the output of `predict` to the Docs."""
        annotator = self._get_annotator()
        for doc, labels in zip(docs, predictions, strict=True):
            annotator.write_labels([doc], annotator.read_docs([doc], self.overwrite), labels)

    def marginals(self, doc: Doc | Span) -> NDArray[np.float32]:
        """The probability of each of `labels` for each token, in the context of its sentence."""
        annotator = self._get_annotator()
        _, (sequence, positions, _), rows = annotator.read_context(doc, self.overwrite)
        return compute_marginals(annotator.model, sequence)[positions[rows]]

    def compute_column_marginals(
        self, columns: WordColumns, strings: StringTable
    ) -> NDArray[np.float32]:
        """`marginals`, for the words of `columns` alone."""
        _, predictor = self._get_annotator().get_table_predictor(strings)
        sequence, positions, _ = predictor.encode_tokens(stack_columns(columns, ()), strings)
        return compute_marginals(predictor.model, sequence)[positions]

    def nbest(self, doc: Doc | Span, n: int) -> list[tuple[list[str], float]]:
        """Up to `n` distinct label sequences with their log probabilities, the tagger's first."""
        if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 1:
            raise UserError(f"n must be a whole number, 1 or more, not {n!r}.")
        annotator = self._get_annotator()
        tokens, (sequence, positions, _), rows = annotator.read_context(doc, self.overwrite)
        paths, scores = decode_nbest(annotator.model, sequence, positions[rows], int(n))
        sequences: dict[tuple[str, ...], float] = {}
        for labels, score in zip(paths, scores.tolist(), strict=True):
            names = annotator.format_labels(doc.vocab, tokens[rows], labels)
            sequences.setdefault(tuple(names), score)
        return [(list(names), score) for names, score in sequences.items()]

    def explain(self, token: Token, label: str | None = None) -> Explanation:
        """The evidence for a token's label against `label`, or by default against the runner-up."""
        annotator = self._get_annotator()
        tokens, _, (row,) = annotator.read_context(token.doc[token.i : token.i + 1], self.overwrite)
        return explain_prediction(annotator.predictor, tokens, token.vocab.strings, row, label)

    def training_tag_counts(self, words: Sequence[str]) -> NDArray[np.int64]:
        """How many different labels each word had in training."""
        model = self._trainer.fit_if_stale()
        return model.lexicon.count_distinct_labels(model.normalize_words(words))

    def find_trained_sentences(
        self, columns: WordColumns, strings: StringTable
    ) -> NDArray[np.bool_]:
        """Whether each sentence of `columns` was trained on. Format 1 needs its gold columns."""
        tokens = stack_columns(columns, self.attrs)
        for column, attr in enumerate(("orth", "sent_start", *self.attrs)):
            if column != SENT_START_COLUMN:
                ids, indices = np.unique(tokens[:, column], return_inverse=True)
                values = list(map(strings.__getitem__, ids.tolist()))
                tokens[:, column] = intern_attr_values(self.vocab, attr, values)[indices]
        return self._trainer.fingerprints.find_sentences(compute_fingerprints(tokens))

    def add_lexicon(self, entries: Mapping[str, Iterable[str]]) -> None:
        """Constrain words to the given tags. A later entry replaces an earlier one."""
        lexicon = parse_user_lexicon(entries)
        if labels := self._trainer.get_labels():  # Otherwise training will check the tags.
            validate_lexicon_tags(lexicon, labels)
        other_entries = {
            word: tags for word, tags in self._user_lexicon.items() if word not in lexicon
        }
        self._user_lexicon, self._cached_annotator = other_entries | lexicon, None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list | None = None,
        lexicon: str | Path | dict | None = None,
        word_classes: str | Path | None = None,
        dictionary: str | Path | list | None = None,
    ) -> None:
        """Train a new model on the examples. A bare `nlp.initialize()` keeps a trained one."""
        examples = read_initial_examples(self.name, get_examples)
        if isinstance(lexicon, str | Path):
            lexicon = read_tag_lexicon(Path(lexicon))
        if self._trainer.has_data and not examples:
            self.add_lexicon(lexicon or {})
            return
        user_lexicon = self._user_lexicon | parse_user_lexicon(lexicon or {})
        model = self._trainer.fitted_model.create_untrained(
            parse_labels(self.vocab, self.attrs, labels or [])
        )
        if word_classes:
            model = replace(
                model, classes=WordClasses.from_spellings(*read_word_classes(word_classes))
            )
        if dictionary:
            entries = load_dictionary(dictionary, self.vocab.lang, nlp)
            words, tags = [entry.word for entry in entries], [entry.tag for entry in entries]
            function_words = [x.word for x in entries if x.tag == FUNCTION_WORD_TAG]
            model = replace(
                model,
                dictionary=Dictionary.from_entries(words, tags),
                default_tags=DefaultTags.from_function_words(
                    function_words, zip(words, tags, strict=True)
                ),
            )
        trainer = BufferedTrainer(model, get_training_seed(nlp))
        gold = list(read_gold_arrays(examples, self.attrs, self.learns_predicted_tokens))
        if gold and not labels:
            check_annotated(self.name, self.attrs, gold)
        while gold:
            trainer.add_sentences(*gold.pop(0), is_update=False)
        if trainer.get_labels():
            validate_lexicon_tags(user_lexicon, trainer.get_labels())
        trainer.fit_if_stale()
        self._set_state(trainer, user_lexicon)

    def _learn_examples(self, examples: list[Example]) -> int:
        error_count = 0
        for tokens, strings in read_gold_arrays(examples, self.attrs, self.learns_predicted_tokens):
            error_count += count_errors(self._trainer.get_predictor(), tokens, strings)
            if self._trainer.add_sentences(tokens, strings, is_update=True):
                self._cached_annotator = None
                self._trainer.refit_if_buffer_doubled()
        return error_count

    def _to_state(self) -> State:
        return {
            "model": self._trainer.fit_if_stale().to_state(),
            "seed": self._trainer.seed,
            **self._trainer.fingerprints.to_state(),
            "user_lexicon": list(self._user_lexicon.items()),
        }

    def _from_state(self, state: State, format_version: int) -> None:
        model_state = read_field(state, "model", dict)
        model = self._restore_model(
            migrate_from_format_1(model_state) if format_version == 1 else model_state
        )
        validate_labels(model.labels)
        validate_field(0 <= read_field(state, "seed", int) < 2**32, "seed")
        entries = read_field(state, "user_lexicon", list)
        is_valid = all(type(x) is list and len(x) == 2 and type(x[0]) is str for x in entries)
        validate_field(is_valid, "user_lexicon")
        fingerprints = FingerprintIndex.from_state(state, format_version)
        self._set_state(
            BufferedTrainer(model, state["seed"], fingerprints), parse_user_lexicon(dict(entries))
        )

    def _load_kernels(self) -> None:
        if self._trainer.has_data:
            self._get_annotator().load_kernels(self.confidence)

    def _prepare_for_docs(self) -> None:
        if self._trainer.has_data:
            self._get_annotator().prepare_for_docs()
