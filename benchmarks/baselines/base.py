"""The shape that every tagger in the comparison shares."""

from abc import ABC, abstractmethod
from typing import Any

from ..treebanks import GoldSentence


class Baseline(ABC):
    """Only `train` and `tag` are timed. The rest converts to and from native types."""

    name: str

    def prepare_training(self, train: list[GoldSentence], dev: list[GoldSentence]) -> Any:
        return train

    @abstractmethod
    def train(self, prepared: Any) -> None: ...

    def prepare(self, sentences: list[GoldSentence]) -> Any:
        """The words alone. Call it before each `tag`, since some taggers modify their input."""
        return [sentence.words for sentence in sentences]

    @abstractmethod
    def tag(self, prepared: Any) -> Any: ...

    def get_upos(self, output: Any) -> list[list[str]]:
        return output
