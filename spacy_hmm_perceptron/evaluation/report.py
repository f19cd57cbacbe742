"""The error report: one HTML page that needs no other file and no network."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import numpy as np
lazy import jinja2

from ..corpus.data.sentence import Sentence
from ..corpus.errors import STDIN
from .metrics import Metrics
from .predictions import Predictions
from .tables import format_warnings


def render_report(predictions: Predictions, metrics: Metrics, title: str) -> str:
    """The page for `predictions`, which must have been made with confidences.

    Corpus text enters the page only as escaped JSON, and leaves it only as text nodes.
    """
    template, script, style = (
        files("spacy_hmm_perceptron.evaluation").joinpath(name).read_text(encoding="utf-8")
        for name in ("report.html.jinja", "report.js", "report.css")
    )
    environment = jinja2.Environment(autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(template).render(
        title=title,
        metrics=metrics,
        warnings=format_warnings(metrics),
        data={"attrs": metrics["attrs"], **_collect_errors(predictions, metrics)},
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
    )


def _collect_errors(predictions: Predictions, metrics: Metrics) -> dict[str, Any]:
    """The sentences that have errors, and each attribute's errors, the most confident first.

    To keep the page small, an error is an array of the fields that report.js names in `parseError`,
    with its gold and predicted values as indices into the attribute's `values`.
    """
    starts = np.cumsum([0, *(len(sentence.words) for sentence in predictions.sentences)])
    page_indices: dict[int, int] = {}
    errors: dict[str, list[list[float | None]]] = {}
    values: dict[str, list[str]] = {}
    for attr, details in metrics["attrs"].items():
        result = predictions.by_attr[attr]
        index_by_value = {
            row["label"]: index for index, row in enumerate(details.get("labels", []))
        }
        confidences = result.confidences
        word_indices = np.flatnonzero(result.has_gold & ~result.is_correct)
        if confidences is not None:
            word_indices = word_indices[np.argsort(-confidences[word_indices], kind="stable")]
        sentence_indices = np.searchsorted(starts, word_indices, side="right") - 1
        errors[attr] = [
            [
                page_indices.setdefault(sentence, len(page_indices)),
                int(word - starts[sentence]),
                index_by_value.setdefault(result.gold[word], len(index_by_value)),
                index_by_value.setdefault(result.predicted[word], len(index_by_value)),
                None if confidences is None else round(float(confidences[word]), 4),
                int(result.training_label_counts[word] == 0),
            ]
            for word, sentence in zip(word_indices.tolist(), sentence_indices.tolist(), strict=True)
        ]
        values[attr] = list(index_by_value)
    return {
        "errors": errors,
        "values": values,
        "sentences": [
            {"location": _format_location(sentence, index), "words": sentence.words}
            for index in page_indices
            for sentence in [predictions.sentences[index]]
        ],
    }


def _format_location(sentence: Sentence, index: int) -> str:
    if sentence.origin is None:
        return f"sentence {index + 1}"
    path, line = sentence.origin
    return f"line {line}" if path == STDIN else f"{path.name}:{line}"
