"""The baselines that train for minutes, and so keep their models between runs."""

import json
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc, DocBin
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as train_pipeline
from ufal import udpipe

from ..treebanks import GoldSentence, get_split_path, has_spacing, load_split


class CachedBaseline(ABC):
    """Keeps its model in `cache/<directory_name>/<treebank>`. Delete that to train again."""

    name: str
    directory_name: str

    def __init__(self, cache: Path, treebank: Path) -> None:
        self.directory = cache / self.directory_name / treebank.name
        # Written last, so an interrupted training leaves nothing that looks finished.
        record = self.directory / "training.json"
        if not record.exists():
            self.directory.mkdir(parents=True, exist_ok=True)
            start = time.process_time()
            self._train(treebank)
            record.write_text(json.dumps({"cpu_seconds": time.process_time() - start}))
        self.training_seconds = json.loads(record.read_text())["cpu_seconds"]
        self.model = self._load()

    @abstractmethod
    def _train(self, treebank: Path) -> None: ...

    @abstractmethod
    def _load(self) -> Any: ...


class UDPipe(CachedBaseline):
    """Its tokenizer, tagger and lemmatizer."""

    name = "UDPipe 1"
    directory_name = "udpipe"

    def _train(self, treebank: Path) -> None:
        train, dev = (_read_udpipe_sentences(treebank, split) for split in ("train", "dev"))
        error, options = (
            udpipe.ProcessingError(),
            ("epochs=25", "iterations=10", udpipe.Trainer.NONE),
        )
        model = udpipe.Trainer.train("morphodita_parsito", train, dev, *options, error)
        _raise_if_failed(error)
        (self.directory / "model.udpipe").write_bytes(model)

    def _load(self) -> Any:
        return udpipe.Model.load(str(self.directory / "model.udpipe"))

    def process_text(self, text: str, input_format: str = "tokenize") -> str:
        """Raw text or CoNLL-U to tagged CoNLL-U, through UDPipe's own reader and writer."""
        tagger, parser, error = (
            udpipe.Pipeline.DEFAULT,
            udpipe.Pipeline.NONE,
            udpipe.ProcessingError(),
        )
        output = udpipe.Pipeline(self.model, input_format, tagger, parser, "conllu").process(
            text, error
        )
        _raise_if_failed(error)
        return output

    def prepare(self, sentences: list[GoldSentence]) -> Any:
        prepared = [udpipe.Sentence() for _ in sentences]
        for sentence, gold in zip(prepared, sentences, strict=True):
            for word in gold.words:
                sentence.addWord(word)
        return prepared

    def tag(self, prepared: Any) -> Any:
        for sentence in prepared:
            self.model.tag(sentence, udpipe.Model.DEFAULT)
        return prepared

    def get_column(self, output: Any, column: str) -> list[list[str]]:
        """Word 0 of a UDPipe sentence is its artificial root."""
        field = {"upos": "upostag", "xpos": "xpostag", "feats": "feats", "lemmas": "lemma"}[column]
        return [[getattr(word, field) or "_" for word in sentence.words][1:] for sentence in output]

    def get_upos(self, output: Any) -> list[list[str]]:
        return self.get_column(output, "upos")


def _read_udpipe_sentences(treebank: Path, split: str) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(get_split_path(treebank, split).read_text(encoding="utf-8"))
    has_spaces = has_spacing(treebank)
    while reader.nextSentence(sentence := udpipe.Sentence()):
        for index in () if has_spaces else range(1, len(sentence.words)):
            sentence.words[index].setSpaceAfter(False)
        sentences.push_back(sentence)
    return sentences


def _raise_if_failed(error: udpipe.ProcessingError) -> None:
    if error.occurred():
        raise RuntimeError(f"UDPipe: {error.message}")


class TrainableLemmatizer(CachedBaseline):
    name = "spaCy `trainable_lemmatizer`"
    directory_name = "trainable_lemmatizer"

    def _train(self, treebank: Path) -> None:
        vocab = spacy.blank("xx").vocab
        config = init_config(lang="xx", pipeline=["trainable_lemmatizer"], optimize="efficiency")
        config["training"]["max_steps"] = 4000
        for split in ("train", "dev"):
            docs = (Doc(vocab, x.words, lemmas=x.lemmas) for x in load_split(treebank, split))
            DocBin(docs=docs).to_disk(path := self.directory / f"{split}.spacy")
            config["paths"][split] = str(path)
            config["corpora"][split]["gold_preproc"] = True
        train_pipeline(init_nlp(config), self.directory)

    def _load(self) -> Any:
        return spacy.load(self.directory / "model-best")

    def lemmatize(self, sentences: list[GoldSentence]) -> list[list[str]]:
        docs = self.model.pipe(Doc(self.model.vocab, sentence.words) for sentence in sentences)
        return [[token.lemma_ for token in doc] for doc in docs]
