"""The `perceptron_tagger` component."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ...models.data.labels import LabelSet
from ...models.perceptron.model import Perceptron, WordFeatures
from ...serialization import State
from ..component import validate_choice
from .component import SequenceTagger
from .validation import parse_attrs


class PerceptronTagger(SequenceTagger):
    """An averaged perceptron tagger."""

    factory = "perceptron_tagger"

    def __init__(
        self,
        nlp: Language,
        name: str,
        attrs: Sequence[str],
        order: int,
        word_features: WordFeatures | None,
        **settings: Any,
    ) -> None:
        self.word_features = word_features
        model = Perceptron(
            labels=LabelSet(parse_attrs(name, attrs)),
            order=validate_choice(name, "order", order, Perceptron.ORDERS),
            word_features=word_features,
        )
        super().__init__(nlp, name, model, **settings)

    def _restore_model(self, state: State) -> Perceptron:
        return Perceptron.from_state(state, self.word_features)
