"""The baselines that train in seconds, each on one thread and with its own native input."""

import os
import random
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pycrfsuite
from ltp_extension.perceptron import POSTrainer
from nltk.tag.perceptron import PerceptronTagger
from nltk.tag.tnt import TnT
from rustling.hmm import HiddenMarkovModel
from rustling.perceptron_pos_tagger import AveragedPerceptron

from ..treebanks import GoldSentence
from .base import Baseline

# The Rust baselines read this when they first use their thread pools.
os.environ["RAYON_NUM_THREADS"] = "1"


def _split_words_and_tags(sentences: list[GoldSentence]) -> tuple[list[list[str]], list[list[str]]]:
    return [gold.words for gold in sentences], [gold.upos for gold in sentences]


def _list_labels(sentences: list[GoldSentence]) -> list[str]:
    return sorted({tag for gold in sentences for tag in gold.upos})


@contextmanager
def _silence_stdout() -> Iterator[None]:
    """Compiled code writes to the file descriptor, past `sys.stdout`."""
    saved = os.dup(1)
    try:
        with open(os.devnull, "wb") as sink:
            os.dup2(sink.fileno(), 1)
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


class RustlingPerceptron(Baseline):
    name = "rustling perceptron (Rust)"

    def prepare_training(self, train: list[GoldSentence], dev: list[GoldSentence]) -> Any:
        return _split_words_and_tags(train)

    def train(self, prepared: Any) -> None:
        self.model = AveragedPerceptron(random_seed=0)
        self.model.fit(*prepared)

    def tag(self, prepared: Any) -> Any:
        return self.model.predict(prepared)


class RustlingHMM(Baseline):
    name = "rustling HMM (Rust)"

    def prepare_training(self, train: list[GoldSentence], dev: list[GoldSentence]) -> Any:
        self.labels = _list_labels(train)  # rustling numbers its states in this order.
        return _split_words_and_tags(train)

    def train(self, prepared: Any) -> None:
        self.model = HiddenMarkovModel(n_states=len(self.labels))
        self.model.fit(*prepared)

    def tag(self, prepared: Any) -> Any:
        return self.model.predict(prepared)

    def get_upos(self, output: Any) -> list[list[str]]:
        return [[self.labels[state] for state in states] for states in output]


class LTPPerceptron(Baseline):
    name = "LTP perceptron (Rust)"

    def prepare_training(self, train: list[GoldSentence], dev: list[GoldSentence]) -> Any:
        directory = tempfile.TemporaryDirectory()  # Lives as long as the prepared data.
        path = Path(directory.name, "train.txt")
        lines = (
            " ".join(f"{word}/{tag}" for word, tag in zip(words, gold.upos, strict=True))
            for words, gold in zip(self.prepare(train), train, strict=True)
        )
        path.write_text("\n".join(lines), encoding="utf-8")
        return _list_labels(train), path, directory

    def train(self, prepared: Any) -> None:
        labels, path, _ = prepared
        trainer = POSTrainer(labels)
        trainer.epoch = 10
        trainer.load_train_data(str(path))  # This also builds the features.
        with _silence_stdout():
            self.model = trainer.train()

    def prepare(self, sentences: list[GoldSentence]) -> Any:
        """LTP's training format separates words by spaces, so none may be inside a word."""
        return [[re.sub(r"\s", "_", word) for word in gold.words] for gold in sentences]

    def tag(self, prepared: Any) -> Any:
        return self.model.batch_predict(prepared, False)


class CRFsuite(Baseline):
    name = "CRFsuite"

    def train(self, prepared: Any) -> None:
        settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}
        trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
        for gold in prepared:
            trainer.append(_extract_crf_features(gold.words), gold.upos)
        self.model = pycrfsuite.Tagger()
        with tempfile.TemporaryDirectory() as directory:
            path = str(Path(directory, "model.crfsuite"))
            trainer.train(path)
            self.model.open(path)  # Reads the whole file into memory.

    def tag(self, prepared: Any) -> Any:
        return [self.model.tag(_extract_crf_features(words)) for words in prepared]


def _compute_shape(word: str) -> str:
    """Character kinds with runs collapsed: "McCain-08" gives "XxXx-d"."""
    shape = ""
    for char in word:
        kind = "X" if char.isupper() else "x" if char.isalpha() else "d" if char.isdigit() else char
        if not shape.endswith(kind):
            shape += kind
    return shape


def _extract_crf_features(words: list[str]) -> list[list[str]]:
    padded = ["<s>", "<s>", *(word.lower() for word in words), "</s>", "</s>"]
    features = []
    for index, word in enumerate(words):
        second_last, last, lower, following, second_following = padded[index : index + 5]
        features.append(
            [
                "bias",
                f"word={word}",
                f"lower={lower}",
                f"shape={_compute_shape(word)}",
                *[f"suffix{length}={lower[-length:]}" for length in range(1, 6)],
                *[f"prefix{length}={lower[:length]}" for length in range(1, 5)],
                f"-2={second_last}",
                f"-1={last}",
                f"+1={following}",
                f"+2={second_following}",
                f"-1 ending={last[-3:]}",
                f"+1 ending={following[-3:]}",
                f"-1,0={last} {lower}",
                f"0,+1={lower} {following}",
            ]
        )
    return features


class _NLTKBaseline(Baseline):
    model: Any

    def prepare_training(self, train: list[GoldSentence], dev: list[GoldSentence]) -> Any:
        return [list(zip(gold.words, gold.upos, strict=True)) for gold in train]

    def tag(self, prepared: Any) -> Any:
        return self.model.tag_sents(prepared)

    def get_upos(self, output: Any) -> list[list[str]]:
        return [[tag for _, tag in sentence] for sentence in output]


class NLTKPerceptron(_NLTKBaseline):
    name = "NLTK perceptron"

    def train(self, prepared: Any) -> None:
        random.seed(0)  # NLTK shuffles with the global generator.
        self.model = PerceptronTagger(load=False)
        self.model.train(prepared)


class NLTKTnT(_NLTKBaseline):
    name = "NLTK TnT"

    def train(self, prepared: Any) -> None:
        self.model = TnT(C=True)
        self.model.train(prepared)


FAST_BASELINES: list[type[Baseline]] = [
    CRFsuite,
    NLTKPerceptron,
    LTPPerceptron,
    RustlingPerceptron,
    NLTKTnT,
    RustlingHMM,
]
