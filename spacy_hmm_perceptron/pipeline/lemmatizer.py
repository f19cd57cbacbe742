"""The `perceptron_lemmatizer` component."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..attributes import PREDICTED_ATTRS, UD_TAGS
from ..corpus.data.corrections import TYPO_FEATURE
from ..corpus.resources.dictionary import load_dictionary, read_lemma_lexicon
from ..corpus.spacy_docs.arrays import intern_attr_values
from ..errors import UserError
from ..kernels.hash_table import factorize_keys, hash_rows
from ..kernels.string_table import StringTable
from ..models.data.token_array import SENT_START_COLUMN, StringLookup, TokenArray
from ..models.lemmatization.cache import LemmaCache, decode_words
from ..models.lemmatization.dictionary import LemmaDictionary
from ..models.lemmatization.entries import Entry, EntryTable
from ..models.lemmatization.model import LemmaModel
from ..models.lemmatization.training import LemmaTrainer, fit_model
from ..models.lemmatization.user_lexicon import (
    LemmaOverrides,
    apply_user_lexicon,
    merge_user_lexicons,
    parse_user_lexicon,
)
from ..models.lemmatization.words import MORPH, LabeledWords
from ..models.text.code_points import detect_dotless_i
from ..serialization import State
from .component import TrainableComponent, WordColumns, get_training_seed, read_initial_examples
from .doc_arrays import batch_docs, read_doc_words, stack_columns, write_words

_LEMMA_COLUMN = -1  # Of a token array with PREDICTED_ATTRS.
_MAX_BATCH_DOCS = 10_000


class PerceptronLemmatizer(TrainableComponent):
    """Sets `token.lemma` from the word and any `pos`, `tag` and `morph`. See docs/lemmatizer.md."""

    factory = "perceptron_lemmatizer"

    def __init__(
        self, vocab: Vocab, name: str, *, overwrite: bool, scorer: Callable | None
    ) -> None:
        super().__init__(vocab, name, overwrite, scorer)
        self._set_user_lexicon({})

    @cached_property
    def _trainer(self) -> LemmaTrainer:
        """That of an untrained model, until one is trained or loaded."""
        no_dictionary = LemmaDictionary.from_rows([], False)
        return LemmaTrainer(fit_model(EntryTable.from_counts({}), no_dictionary, 0))

    def _set_trainer(self, trainer: LemmaTrainer, user_lexicon: LemmaOverrides) -> None:
        self._trainer = trainer
        self._set_user_lexicon(user_lexicon)

    def _set_user_lexicon(self, user_lexicon: LemmaOverrides) -> None:
        self._user_lexicon = user_lexicon
        self._cache: LemmaCache | None = None
        self._lock = threading.Lock()

    @property
    def attrs(self) -> tuple[str, ...]:
        """The attributes that the component sets."""
        return ("lemma",)

    def annotate_docs(self, docs: Sequence[Doc], *, confidence: bool = False) -> None:
        """Set the lemmas of Docs that share a vocabulary."""
        vocab, words = docs[0].vocab, read_doc_words(docs, PREDICTED_ATTRS)
        add_strings = partial(intern_attr_values, vocab, "lemma")
        is_transient = vocab.in_memory_zone  # type: ignore[attr-defined]
        lemmas = self._predict_keys(words.tokens, vocab.strings, add_strings, is_transient)
        write_words(docs, words, self.attrs, lemmas.reshape(-1, 1))

    def annotate_columns(
        self, columns: WordColumns, strings: StringTable, *, confidence: bool = False
    ) -> None:
        """Set the column "lemma". Lemmas have no confidence."""
        tokens = stack_columns(columns, PREDICTED_ATTRS)
        columns["lemma"] = self._predict_keys(tokens, strings, strings.add_all, False)

    def _predict_keys(
        self, tokens: TokenArray, strings: StringLookup, add_strings: Callable, is_transient: bool
    ) -> NDArray[np.uint64]:
        with self._lock:
            cache = self._cache
            if cache is None or cache.strings is not strings or cache.is_transient != is_transient:
                cache = self._cache = LemmaCache(strings, is_transient)
            lemmas = cache.get_lemma_keys(tokens, self._lemmatize, add_strings)
        presets = tokens[:, _LEMMA_COLUMN]
        if not self.overwrite and np.count_nonzero(presets):
            np.copyto(lemmas, presets, where=presets != 0)
        return lemmas

    def _lemmatize(self, words: LabeledWords) -> list[str]:
        model = self._trainer.get_model()
        if not model.is_trained:
            raise self._make_untrained_error()
        lemmas = model.lemmatize(words)
        if self._user_lexicon:
            apply_user_lexicon(self._user_lexicon, words, lemmas, model.has_dotless_i)
        return lemmas

    def training_lemma_counts(self, words: Sequence[str]) -> NDArray[np.int64]:
        """The number of distinct lemmas that each word had in training; 0 for an unknown word."""
        return self._trainer.get_model().count_lemmas(words)

    def add_lexicon(self, entries: Mapping[str, str | Mapping[str, str]]) -> None:
        """Fix lemmas, such as {"mice": "mouse", "saw": {"VERB": "see"}}. The latest entry wins."""
        additions = parse_user_lexicon(entries)
        self._validate_lexicon_tags(additions, self._trainer.get_model())
        self._user_lexicon = merge_user_lexicons(self._user_lexicon, additions)
        self._cache = None

    def _validate_lexicon_tags(self, lexicon: LemmaOverrides, model: LemmaModel) -> None:
        for word, lemmas in lexicon.items() if model.is_trained else ():
            for tag in lemmas:
                if tag and tag not in model.known_tags and tag not in UD_TAGS:
                    raise UserError(
                        f"'{self.name}': the lexicon gives {word!r} the tag {tag!r}, which is "
                        "neither a Universal Dependencies tag nor a tag of the training data."
                    )

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        lexicon: str | Path | dict | None = None,
        dictionary: str | Path | list | None = None,
    ) -> None:
        """Train a new model. A bare `nlp.initialize()` keeps a trained one.

        lexicon: entries for `add_lexicon`, or a file of them.
        dictionary: a file of words with optional tags and lemmas, or "lookups" for spaCy's tables.
            The model learns how far to trust it.
        """
        examples = read_initial_examples(self.name, get_examples)
        if isinstance(lexicon, str | Path):
            lexicon = read_lemma_lexicon(Path(lexicon))
        user_lexicon = merge_user_lexicons(self._user_lexicon, parse_user_lexicon(lexicon or {}))
        model = self._trainer.get_model()
        if examples or not model.is_trained:
            corpus = EntryTable.from_counts(_count_entries(examples))
            if examples and not corpus.lemmas:
                raise UserError(
                    f"'{self.name}' is to learn lemmas, but no word in the training data has one "
                    "(LEMMA in CoNLL-U). Remove the component, or train on data with lemmas."
                )
            rows = load_dictionary(dictionary, self.vocab.lang, nlp) if dictionary else []
            forms = corpus.words.forms or [row.word for row in rows]
            external = LemmaDictionary.from_rows(rows, detect_dotless_i(forms))
            model = fit_model(corpus, external, get_training_seed(nlp))
        self._validate_lexicon_tags(user_lexicon, model)
        self._set_trainer(LemmaTrainer(model), user_lexicon)

    def _learn_examples(self, examples: list[Example]) -> int:
        counts = _count_entries(examples)
        with self._lock:
            self._cache = None
            return self._trainer.add_entries(counts)

    def _to_state(self) -> State:
        return self._trainer.get_model().to_state() | {"user_lexicon": self._user_lexicon}

    def _from_state(self, state: State, format_version: int) -> None:
        user_lexicon = parse_user_lexicon(state.get("user_lexicon"))
        self._set_trainer(LemmaTrainer(LemmaModel.from_state(state)), user_lexicon)

    def _load_kernels(self) -> None:
        if (model := self._trainer.get_model()).is_trained:
            # A capitalized word that is not in the lexicon goes through every kernel.
            word = "X" + max(model.corpus.words.forms[:100], key=str.isalpha) * 3
            self.annotate_docs([Doc(Vocab(), words=[word])])


def _count_entries(examples: Iterable[Example]) -> Counter[Entry]:
    """Count the reference words that have a lemma. No alignment is needed without context."""
    counts: Counter[Entry] = Counter()
    for docs in batch_docs((example.reference for example in examples), _MAX_BATCH_DOCS):
        strings, tokens = docs[0].vocab.strings, read_doc_words(docs, PREDICTED_ATTRS).tokens
        tokens = tokens[tokens[:, _LEMMA_COLUMN] != 0]
        tokens[:, SENT_START_COLUMN] = 0
        ids, first_rows = factorize_keys(hash_rows(tokens))
        forms, label_ids, labels = decode_words(tokens[first_rows], strings)
        lemma_keys = tokens[first_rows, _LEMMA_COLUMN].tolist()
        rows = zip(forms, label_ids.tolist(), lemma_keys, np.bincount(ids).tolist(), strict=True)
        for form, label_id, lemma_key, count in rows:
            lemma = strings[lemma_key]
            if TYPO_FEATURE in labels[label_id][MORPH]:  # The lemma is another word's.
                continue
            # `spacy convert` copies CoNLL-U's mark for a missing lemma.
            if lemma.strip() and (lemma != "_" or form == "_"):
                counts[form, labels[label_id], lemma] += count
    return counts
