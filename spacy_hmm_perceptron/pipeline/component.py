"""The base of every component: serialization, batching and reading the training examples."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.util import raise_error
from spacy.vocab import Vocab

from ..atomic_write import write_file_atomically
from ..corpus.spacy_docs.examples import get_usable_tokenizer
from ..corpus.spacy_docs.multiword_records import register_words_extension
from ..errors import UserError
from ..kernels.string_table import StringTable
from ..serialization import PAUSE_GARBAGE_COLLECTION, State, deserialize_state, serialize_state
from .doc_arrays import batch_docs

MODEL_FILE_NAME = "model.msgpack"
_MAX_BATCH_DOCS = 100  # Holding more starts garbage collections, which take 4% of `nlp.pipe`.
# False while a command loads a pipeline that will annotate arrays.
PREPARES_FOR_DOCS = ContextVar("prepares_for_docs", default=True)

# A column for each attribute, with a row for each syntactic word: "orth", "sent_start" (1 or 0) and
# any predicted attributes, as uint64 ids in a StringTable; and perhaps "confidence", as floats.
type WordColumns = dict[str, np.ndarray]


class SerializableComponent:
    """spaCy's serialization methods, and pickling, in terms of `_to_state` and `_from_state`.

    Pickles keep the attributes whose names have no leading underscore, so `_from_state` must set
    all the others.
    """

    factory: ClassVar[str]  # The registered name, which is saved and checked on loading.
    envelope_fields: ClassVar[Mapping[str, Any]] = frozendict()
    name: str

    def _get_model_path(self, path: Path) -> Path:
        return path / MODEL_FILE_NAME

    def _to_state(self) -> State:
        raise NotImplementedError

    def _from_state(self, state: State, format_version: int) -> None:
        """Validate all of `state`, and only then replace the model."""
        raise NotImplementedError

    def _load_kernels(self) -> None:
        """After `from_disk`, compile or load the model's kernels, for which no call should wait."""

    def _prepare_for_docs(self) -> None:
        """After that, fill the caches that only Docs use."""

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The model, as the content of its file."""
        return serialize_state(self.factory, self._to_state(), self.envelope_fields)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        """Replace the model with that of `to_bytes`. Invalid data leaves it as it was."""
        deserialize_state(bytes_data, self.factory, self._from_state, f"'{self.name}'")
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Write the model to `path`, atomically."""
        data = self.to_bytes()
        with write_file_atomically(self._get_model_path(Path(path))) as temporary_path:
            temporary_path.write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """Replace the model with that at `path`."""
        model_path = self._get_model_path(Path(path))
        if not model_path.is_file():
            raise UserError(f"Cannot load '{self.name}': {model_path} is missing.")
        with PAUSE_GARBAGE_COLLECTION:  # Loading makes many objects, and hardly any garbage.
            data = model_path.read_bytes()
            deserialize_state(data, self.factory, self._from_state, str(model_path))
            self._load_kernels()
            if PREPARES_FOR_DOCS.get():
                self._prepare_for_docs()
        return self

    def __reduce__(self) -> tuple:
        public = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return type(self).__new__, (type(self),), public | {"_saved": self.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        register_words_extension()
        self.from_bytes(vars(self).pop("_saved"))


class TrainableComponent(SerializableComponent, Pipe):
    """A pipeline component that annotates syntactic words, in Docs or in columns."""

    # spaCy's training loop takes anything else here for a Thinc model.
    model = None

    def __init__(self, vocab: Vocab, name: str, overwrite: bool, scorer: Callable | None) -> None:
        self.vocab, self.name, self.scorer = vocab, name, scorer
        self.overwrite = validate_choice(name, "overwrite", overwrite, (True, False))
        self.error_handler = raise_error  # Pipe's default, but quicker to look up.
        register_words_extension()

    @property
    def attrs(self) -> tuple[str, ...]:
        """The attributes that the component sets."""
        raise NotImplementedError

    @property
    def is_trainable(self) -> bool:
        """Gives the component a loss column in `spacy train`."""
        return True

    @property
    def cfg(self) -> dict[str, Any]:
        """What `Pipe.score` passes to the scorer."""
        return {"attrs": self.attrs}

    def annotate_docs(self, docs: Sequence[Doc], *, confidence: bool = False) -> None:
        """Set `attrs` on Docs that share a vocabulary.

        confidence: multiply each word's confidence by the probability of its values.
        """
        raise NotImplementedError

    def annotate_columns(
        self, columns: WordColumns, strings: StringTable, *, confidence: bool = False
    ) -> None:
        """`annotate_docs`, for word columns."""
        raise NotImplementedError

    def _learn_examples(self, examples: list[Example]) -> int:
        """Take in what is new. Returns the number of words that the model got wrong."""
        raise NotImplementedError

    def _make_untrained_error(self) -> UserError:
        return UserError(
            f"'{self.name}' is not trained. Load a trained pipeline, or give "
            f"nlp.initialize() or nlp.update() examples with {' and '.join(self.attrs)}."
        )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn the annotations that are new or revised. The loss counts wrong words."""
        losses, examples = {} if losses is None else losses, list(examples)
        validate_examples(examples, f"{self.name}.update")
        losses[self.name] = losses.get(self.name, 0.0) + self._learn_examples(examples)
        return losses

    def __call__(self, doc: Doc) -> Doc:
        """Annotate one Doc."""
        self.annotate_docs([doc])
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 1000, confidence: bool = False
    ) -> Iterator[Doc]:
        """Annotate Docs in batches."""
        for docs in batch_docs(stream, min(batch_size, _MAX_BATCH_DOCS)):
            try:
                self.annotate_docs(docs, confidence=confidence)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs


def read_initial_examples(
    name: str, get_examples: Callable[[], Iterable[Example]]
) -> Iterable[Example]:
    """Stream the examples for `initialize`. A bare `nlp.initialize()` gives an empty list."""
    examples = iter(get_examples())
    first_examples = list(islice(examples, 2))
    if not first_examples:
        raise UserError(
            f"'{name}': get_examples returned no examples. spaCy calls it several times, so it "
            "must return a list or a new generator each time."
        )
    validate_examples(first_examples, f"{name}.initialize")
    # A bare `nlp.initialize()` passes one unannotated example of these three words.
    reference = first_examples[0].reference
    is_placeholder = len(first_examples) == 1 and reference.text == "x y z "
    is_placeholder &= not any(map(reference.has_annotation, ("POS", "TAG", "MORPH", "LEMMA")))
    return [] if is_placeholder else chain(first_examples, examples)


def get_training_seed(nlp: Language | None) -> int:
    """`[training] seed` as an unsigned 32-bit integer."""
    return ((nlp and nlp.config.interpolate()["training"]["seed"]) or 0) % 2**32


def resolve_overwrite(nlp: Language, overwrite: bool | None) -> bool:
    """None means true only where spaCy's tokenizer for the language sets tags itself."""
    if overwrite is not None:
        return overwrite
    is_default = type(nlp.tokenizer).__module__ == f"spacy.lang.{nlp.lang}"
    return nlp.lang in ("ja", "ko") and (is_default or get_usable_tokenizer(nlp) is None)


def declare_attrs(factory: str, attrs: Sequence[str]) -> None:
    """Make the component that is being added assign and score only `attrs`.

    spaCy keeps this metadata for each factory, and copies it to a component that it has just named.
    """
    score_weights: dict[str, float | None] = {f"{attr}_acc": 1 / len(attrs) for attr in attrs}
    if "morph" in attrs:
        score_weights["morph_per_feat"] = None
    meta = replace(
        Language.get_factory_meta(factory),
        assigns=[f"token.{attr}" for attr in attrs],
        scores=list(score_weights),
        default_score_weights=score_weights,
    )
    Language.set_factory_meta(factory, meta)


def validate_choice[Value](
    name: str, setting: str, value: Value, choices: Sequence[Value]
) -> Value:
    """Return `value` if it is one of `choices`, and of the same type."""
    if not any(value == choice and type(value) is type(choice) for choice in choices):
        allowed = " or ".join(map(repr, choices))
        raise UserError(f"'{name}': {setting} must be {allowed}, not {value!r}.")
    return value
