"""`spacy_hmm_perceptron.Tokenizer.v1`: tokens, sentences and multiword tokens, as in the corpus."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from threading import Lock

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ...corpus.spacy_docs.multiword_records import register_words_extension
from ...errors import UserError
from ...kernels.string_table import StringTable
from ...models.segmentation.model import SegmentationModel
from ...models.segmentation.segmenter import Segmentation, Segmenter
from ...models.segmentation.tokens.token_match import TokenMatch
from ...models.segmentation.unicode.characters import encode_text
from ...serialization import State
from ..component import SerializableComponent, get_training_seed, read_initial_examples
from .registry import LEARNED_TOKENIZER
from .rules import (
    TokenAttrs,
    TokenizerRules,
    UnsupportedRule,
    decode_rules,
    parse_special_case,
    select_norm_exceptions,
)
lazy from ...models.segmentation.training.fitting import (
    create_untrained_model,
    fit_segmentation_model,
)
lazy from .doc_builder import DocBuilder
lazy from .gold import read_gold_tokens, read_language_hints

_WARM_UP_TEXT = "\u00a0"  # Not ASCII, so that it goes through every kernel.
_WRONG_CONFIG_MESSAGE = (
    "THIS IS A LEARNED TOKENIZER, BUT THE CONFIG NAMES ANOTHER. In config.cfg, under "
    f'[nlp.tokenizer], set @tokenizers = "{LEARNED_TOKENIZER}"'
)


class LearnedTokenizer(SerializableComponent):
    """Splits text into tokens and sentences. Until `initialize`, it follows a few general rules."""

    factory = LEARNED_TOKENIZER
    name = "tokenizer"
    expands_multiwords = True

    prefix_search, suffix_search = UnsupportedRule(), UnsupportedRule()
    infix_finditer, url_match = UnsupportedRule(), UnsupportedRule()
    # spaCy's rule tokenizer reads this field of a file, and its error quotes the invalid key.
    envelope_fields = frozendict(exceptions={_WRONG_CONFIG_MESSAGE: []})

    def __init__(self, vocab: Vocab, exceptions: Mapping[str, TokenAttrs] | None = None) -> None:
        """exceptions: those of spaCy's rules for the language, which give tokens their norms."""
        self.vocab, self.language_exceptions = vocab, exceptions
        self._reset(None, TokenizerRules())
        register_words_extension()

    def _reset(self, model: SegmentationModel | None, rules: TokenizerRules) -> None:
        self._lock: Lock = getattr(self, "_lock", None) or Lock()  # Unpickling skips `__init__`.
        with self._lock:
            self._model, self._rules = model, rules
            self._doc_builder: DocBuilder | None = None
            self._segmenter: Segmenter | None = None

    def add_special_case(self, string: str, substrings: TokenAttrs) -> None:
        """Always split `string` into `substrings`, which have an ORTH and perhaps a NORM."""
        case, rules = parse_special_case(string, substrings), self._rules
        cases = {**rules.special_cases, string: case}
        self._reset(self._model, rules._replace(special_cases=cases))

    @property
    def rules(self) -> dict[str, list[dict[int, str]]]:
        """A copy of the special cases. Assigning replaces them all."""
        return {text: case.to_attrs() for text, case in self._rules.special_cases.items()}

    @rules.setter
    def rules(self, rules: Mapping[str, TokenAttrs] | None) -> None:
        cases = {text: parse_special_case(text, tokens) for text, tokens in (rules or {}).items()}
        self._reset(self._model, self._rules._replace(special_cases=cases))

    @property
    def token_match(self) -> TokenMatch | None:
        """A function that accepts the strings that are to stay one token."""
        return self._rules.token_match

    @token_match.setter
    def token_match(self, token_match: TokenMatch | None) -> None:
        if token_match is not None and not callable(token_match):
            raise UserError(
                f"token_match must be a function such as re.compile(...).match, not {token_match!r}"
            )
        self._reset(self._model, self._rules._replace(token_match=token_match))

    def _create_segmenter(self, strings: StringTable) -> Segmenter:
        return Segmenter(self._get_model(), strings, self._rules.to_user_rules())

    def _create_doc_builder(self) -> DocBuilder:
        cases = {**select_norm_exceptions(self.language_exceptions), **self._rules.special_cases}
        return DocBuilder(self._create_segmenter(StringTable()), self.vocab, cases)

    def _get_model(self) -> SegmentationModel:
        if self._model is None:
            self._model = create_untrained_model()
        return self._model

    def __call__(self, text: str) -> Doc:
        """A Doc whose text is `text`, with sentence starts and `token._.words`."""
        with self._lock:
            builder = self._doc_builder or self._create_doc_builder()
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
                self._segmenter = self._create_segmenter(strings)
            return self._segmenter.find_words(data, text_offsets)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Learn from the examples' reference Docs, replacing any earlier model but not the rules.

        A bare `nlp.initialize()` has no examples, and keeps the model.
        """
        examples = read_initial_examples(self.name, get_examples)
        gold = read_gold_tokens(example.reference for example in examples)
        if not gold.forms:
            return
        model = fit_segmentation_model(gold, read_language_hints(nlp), get_training_seed(nlp))
        self._reset(model, self._rules)

    def _load_kernels(self) -> None:
        data = encode_text(_WARM_UP_TEXT)
        self._create_segmenter(StringTable()).find_words(data, np.array([0, len(data)]))

    def _prepare_for_docs(self) -> None:
        self(_WARM_UP_TEXT)

    def _get_model_path(self, path: Path) -> Path:
        """A file, as for spaCy's tokenizer. In formats 1 and 2 it is a directory."""
        return super()._get_model_path(path) if path.is_dir() else path

    def _to_state(self) -> State:
        return self._get_model().to_state() | self._rules.to_state()

    def _from_state(self, state: State, format_version: int) -> None:
        self._reset(SegmentationModel.from_state(state), decode_rules(state))
