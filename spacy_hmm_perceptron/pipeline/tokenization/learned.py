"""`spacy_hmm_perceptron.Tokenizer.v1`: tokens, sentences and multiword tokens, as in the corpus."""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...corpus.spacy_docs.multiword_records import register_words_extension
from ...kernels.string_table import StringTable
from ...models.segmentation.model import SegmentationModel
from ...models.segmentation.segmenter import Segmentation, Segmenter
from ...models.segmentation.training.fitting import create_untrained_model, fit_segmentation_model
from ...serialization import State
from ..component import SerializableComponent, get_training_seed, read_initial_examples
from .doc_builder import DocBuilder
from .gold import read_gold_tokens
from .registry import LEARNED_TOKENIZER


class LearnedTokenizer(SerializableComponent):
    """Splits text into tokens and sentences. Until `initialize`, it follows a few general rules."""

    factory = LEARNED_TOKENIZER
    name = "tokenizer"
    expands_multiwords = True

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self._set_model(None)
        register_words_extension()

    def _set_model(self, model: SegmentationModel | None) -> None:
        self._lock = Lock()
        self._model = model
        self._doc_builder: DocBuilder | None = None
        self._segmenter: Segmenter | None = None

    def _get_model(self) -> SegmentationModel:
        if self._model is None:
            self._model = create_untrained_model()
        return self._model

    def __call__(self, text: str) -> Doc:
        """A Doc whose text is `text`, with sentence starts and `token._.words`."""
        with self._lock:
            builder = self._doc_builder or DocBuilder(self._get_model(), self.vocab)
            self._doc_builder = None  # An interrupted call may leave it inconsistent.
            doc = builder.build_doc(text)
            self._doc_builder = None if builder.is_full else builder
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """A Doc for each text. `batch_size` has no effect, as in spaCy's tokenizer."""
        return map(self, texts)

    def tokenize_bytes(
        self, data: NDArray[np.uint8], text_offsets: np.ndarray, strings: StringTable
    ) -> Segmentation:
        """The syntactic words of each text `data[text_offsets[i] : text_offsets[i + 1]]`.

        data: valid UTF-8. Each text starts a sentence, and whitespace yields no words.
        strings: gets the words. Results are cached for as long as the same table is given.
        """
        with self._lock:
            if self._segmenter is None or self._segmenter.strings is not strings:
                self._segmenter = Segmenter(self._get_model(), strings)
            return self._segmenter.find_words(data, text_offsets)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Learn from the examples' reference Docs, replacing any earlier model.

        A bare `nlp.initialize()` has no examples, and keeps the model.
        """
        examples = read_initial_examples(self.name, get_examples)
        gold = read_gold_tokens(example.reference for example in examples)
        if not gold.forms:
            return
        exceptions = (nlp.Defaults.tokenizer_exceptions if nlp else None) or {}
        abbreviations = [form[:-1] for form in exceptions if len(form) > 2 and form.endswith(".")]
        self._set_model(fit_segmentation_model(gold, abbreviations, get_training_seed(nlp)))

    def _load_kernels(self) -> None:
        Segmenter(self._get_model(), StringTable())

    def _to_state(self) -> State:
        return self._get_model().to_state()

    def _from_state(self, state: State, format_version: int) -> None:
        self._set_model(SegmentationModel.from_state(state))
