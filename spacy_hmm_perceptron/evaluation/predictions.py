"""Running a pipeline over a gold corpus: on its words, and on its raw text."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language

from ..corpus.data.batch import make_batch
from ..corpus.data.sentence import Sentence
from ..corpus.data.spacing import infer_spaces
from ..corpus.data.values import sort_feats
from ..corpus.spacy_docs.examples import get_usable_tokenizer
from ..errors import UserError
from ..pipeline.batch_annotation import BatchAnnotator
from ..pipeline.loading import get_components_by_attr
from .segmentation import build_paragraph_texts, get_column
lazy from ..kernels.string_table import StringTable
lazy from ..pipeline.tagger.component import SequenceTagger

type StringArray = NDArray[np.object_]

_SENTENCES_PER_BATCH = 20


class AttributePredictions(NamedTuple):
    """One attribute of every gold word. Each array has shape (word_count,).

    gold: "" where the corpus has no value. Such a word is not scored.
    training_label_counts: how many labels the word had in training: 0 if it is unknown.
    confidences: the probability that the tagger gives its prediction, if that was requested.
    is_gold_label_known: whether the tagger can predict the gold value. None for lemmas.
    """

    gold: StringArray
    predicted: StringArray
    training_label_counts: NDArray[np.integer]
    confidences: NDArray[np.floating] | None = None
    is_gold_label_known: NDArray[np.bool_] | None = None

    @property
    def has_gold(self) -> NDArray[np.bool_]:
        """Whether each word is scored."""
        return self.gold != ""

    @property
    def is_correct(self) -> NDArray[np.bool_]:
        """Whether each word has its gold value."""
        return self.gold == self.predicted


@dataclass
class Predictions:
    """What a pipeline makes of gold `sentences`.

    seconds: the time that it took to annotate the gold words.
    is_trained: whether each sentence is in the tagger's training data.
    from_raw_text: the sentences that it finds in the raw text. Empty if it cannot tokenize.
    """

    sentences: Sequence[Sentence]
    by_attr: dict[str, AttributePredictions]
    seconds: float
    is_trained: Sequence[bool] = ()
    from_raw_text: Sequence[Sentence] = ()


def check_gold_annotations(sentences: Sequence[Sentence], attrs: Sequence[str]) -> None:
    """Reject a corpus that has none of `attrs`."""
    if not any(any(sentence.columns.get(attr, ())) for sentence in sentences for attr in attrs):
        raise UserError(
            f"the corpus to score on has no {' or '.join(attrs)} annotation; "
            "it may use another tag set than the model"
        )


def predict_sentences(
    nlp: Language, sentences: Sequence[Sentence], *, with_confidence: bool = False
) -> Predictions:
    """Annotate the syntactic words of gold sentences, and separately their raw text."""
    word_lists = [sentence.words for sentence in sentences]
    annotator = BatchAnnotator(nlp)
    annotator.tag_sentences(word_lists[:1])  # Loading the kernels is no part of the speed.
    start_time = time.perf_counter()
    annotated = annotator.tag_sentences(word_lists)
    seconds = time.perf_counter() - start_time

    words, by_attr = [*words for words in word_lists], {}
    components = get_components_by_attr(nlp)
    for attr, component in components.items():
        gold = _normalize_values(attr, get_column(sentences, attr))
        predicted = _normalize_values(attr, get_column(annotated, attr))
        if attr == "lemma":
            lemma_counts = component.training_lemma_counts(words)
            by_attr[attr] = AttributePredictions(gold, predicted, lemma_counts)
            continue
        labels = set(_get_label_values(component, attr))
        by_attr[attr] = AttributePredictions(
            gold,
            predicted,
            component.training_tag_counts(words),
            _compute_confidences(component, attr, word_lists, predicted)
            if with_confidence
            else None,
            np.fromiter(map(labels.__contains__, gold), bool, len(gold)),
        )
    tagger = next((components[attr] for attr in components if attr != "lemma"), None)
    is_trained = _find_trained_sentences(tagger, sentences) if tagger else ()
    from_raw_text = predict_from_raw_text(nlp, sentences) if get_usable_tokenizer(nlp) else ()
    return Predictions(sentences, by_attr, seconds, is_trained, from_raw_text)


def predict_from_raw_text(nlp: Language, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Tokenize and annotate the text of gold sentences. Spacing that they lack is inferred."""
    texts = build_paragraph_texts(list(map(_add_missing_spaces, sentences)))
    return [*predicted for predicted in BatchAnnotator(nlp).tag_texts(texts)]


def _add_missing_spaces(sentence: Sentence) -> Sentence:
    if sentence.spaces_after is not None:
        return sentence
    return replace(sentence, spaces_after=[" " * space for space in infer_spaces(sentence.words)])


def _find_trained_sentences(tagger: SequenceTagger, sentences: Sequence[Sentence]) -> list[bool]:
    batch = make_batch(StringTable(), sentences)
    return tagger.find_trained_sentences(batch.columns, batch.strings).tolist()


def _normalize_values(attr: str, values: list[str]) -> StringArray:
    return np.array(list(map(sort_feats, values)) if attr == "morph" else values, dtype=object)


def _get_label_values(tagger: SequenceTagger, attr: str) -> StringArray:
    """The value of `attr` in each of the tagger's joint labels."""
    attr_index = tagger.attrs.index(attr)
    return _normalize_values(attr, [label[attr_index] for label in tagger.label_values])


def _compute_confidences(
    tagger: SequenceTagger, attr: str, word_lists: list[Sequence[str]], predicted: StringArray
) -> NDArray[np.floating]:
    """Sum the marginals of all the joint labels that agree with each prediction."""
    values = _get_label_values(tagger, attr)
    id_by_value = {value: value_id for value_id, value in enumerate(values)}
    label_value_ids = np.array([id_by_value[value] for value in values])
    predicted_ids = np.array([id_by_value.get(value, -1) for value in predicted])
    sums, start, strings = [], 0, StringTable()
    for group in batched(word_lists, _SENTENCES_PER_BATCH, strict=False):
        batch = make_batch(strings, list(map(Sentence, group)))
        agrees = predicted_ids[start : (start := start + len(batch)), None] == label_value_ids
        sums.append(
            tagger.compute_column_marginals(batch.columns, strings).sum(axis=1, where=agrees)
        )
    return np.concatenate(sums).clip(0, 1)


def concatenate_predictions(runs: Sequence[Predictions]) -> Predictions:
    """Pool the folds of a cross-validation."""
    by_attr = {}
    for attr in runs[0].by_attr:
        fields = zip(*(run.by_attr[attr] for run in runs), strict=True)
        pooled: Any = (None if arrays[0] is None else np.concatenate(arrays) for arrays in fields)
        by_attr[attr] = AttributePredictions(*pooled)
    return Predictions(
        [*run.sentences for run in runs],
        by_attr,
        sum(run.seconds for run in runs),
        [*run.is_trained for run in runs],
        [*run.from_raw_text for run in runs],
    )
