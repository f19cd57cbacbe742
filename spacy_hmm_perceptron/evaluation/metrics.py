"""The metrics of an evaluation, as plain values that JSON can hold."""

import math
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .predictions import AttributePredictions, Predictions
from .segmentation import compute_raw_text_scores, compute_ud_scores

type Metrics = dict[str, Any]

CALIBRATION_BIN_COUNT = 10
_Z_95 = 1.959964
# If more than this fraction of the known words have a gold label that the tagger lacks, the corpus
# uses another tag set. With one tag set, a known word rarely has a label that training never had.
_MAX_UNRECOGNIZED_LABEL_FRACTION = 0.15
_MIN_KNOWN_WORDS = 20
_EXAMPLE_LABEL_COUNT = 4


def compute_metrics(predictions: Predictions) -> Metrics:
    """Score each attribute that the model predicts and the corpus annotates in the same tag set."""
    sentences = predictions.sentences
    by_attr = {
        attr: result for attr, result in predictions.by_attr.items() if result.has_gold.any()
    }
    mismatches = {
        attr: mismatch
        for attr, result in by_attr.items()
        if attr in ("pos", "tag") and (mismatch := _find_tag_set_mismatch(result))
    }
    by_attr = {attr: result for attr, result in by_attr.items() if attr not in mismatches}
    details = {attr: _score_attribute(attr, result) for attr, result in by_attr.items()}
    lengths = np.array([len(sentence.words) for sentence in sentences])
    trained_lengths = lengths[np.flatnonzero(predictions.is_trained)]
    value_pairs = {
        attr: list(zip(result.gold, result.predicted, strict=True))
        for attr, result in by_attr.items()
    }
    metrics = {
        "sentences": len(sentences),
        "words": int(lengths.sum()),
        "speed": float(lengths.sum() / predictions.seconds),
        **{f"{attr}_acc": details[attr]["groups"]["overall"]["accuracy"] for attr in details},
        "ud": compute_ud_scores(value_pairs),
        "trained": {"sentences": len(trained_lengths), "words": int(trained_lengths.sum())},
        "tag_set_mismatches": mismatches,
        "attrs": details,
    }
    if predictions.from_raw_text:
        metrics["raw_text"] = compute_raw_text_scores(
            sentences, predictions.from_raw_text, list(by_attr)
        )
        metrics["spacing_inferred"] = any(sentence.spaces_after is None for sentence in sentences)
    return metrics


def compute_wilson_interval(correct_count: int, word_count: int) -> list[float]:
    """The 95% score interval (Wilson 1927), which stays valid for few words and near 100%."""
    variance = correct_count * (word_count - correct_count) / word_count
    radius = _Z_95 * math.sqrt(variance + _Z_95**2 / 4)
    center, denominator = correct_count + _Z_95**2 / 2, word_count + _Z_95**2
    return [max(0.0, (center - radius) / denominator), min(1.0, (center + radius) / denominator)]


def _find_tag_set_mismatch(result: AttributePredictions) -> Metrics | None:
    """Examples of both tag sets, if the corpus's is not the tagger's."""
    if result.is_gold_label_known is None:
        return None
    is_unrecognized = result.has_gold & ~result.is_gold_label_known
    is_known = result.has_gold & (result.training_label_counts > 0)
    if is_known.sum() >= _MIN_KNOWN_WORDS:
        is_mismatch = is_unrecognized[is_known].mean() > _MAX_UNRECOGNIZED_LABEL_FRACTION
    else:
        is_mismatch = is_unrecognized[result.has_gold].mean() > 1 - _MAX_UNRECOGNIZED_LABEL_FRACTION
    if not is_mismatch:
        return None
    gold_labels, model_labels = (
        [label for label, _ in Counter(values[is_unrecognized]).most_common(_EXAMPLE_LABEL_COUNT)]
        for values in (result.gold, result.predicted)
    )
    fraction = float(is_unrecognized[result.has_gold].mean())
    return {"fraction": fraction, "gold_labels": gold_labels, "model_labels": model_labels}


def _score_attribute(attr: str, result: AttributePredictions) -> Metrics:
    has_gold = result.has_gold
    is_correct, label_counts = result.is_correct[has_gold], result.training_label_counts[has_gold]
    pair_counts = Counter(zip(result.gold[has_gold], result.predicted[has_gold], strict=True))
    errors = sorted((-count, *pair) for pair, count in pair_counts.items() if pair[0] != pair[1])
    groups = {
        "overall": _compute_accuracy(is_correct),
        "known": _compute_accuracy(is_correct[label_counts > 0]),
        "unknown": _compute_accuracy(is_correct[label_counts == 0]),
    }
    details: Metrics = {"groups": groups}
    if attr != "lemma":  # Lemmas are no closed set of labels.
        groups["ambiguous"] = _compute_accuracy(is_correct[label_counts > 1])
        details["labels"] = _score_labels(pair_counts)
    details["confusions"] = [
        {"gold": gold, "predicted": predicted, "count": -negated_count}
        for negated_count, gold, predicted in errors
    ]
    if result.confidences is not None:
        details["calibration"] = _compute_calibration(result.confidences[has_gold], is_correct)
    return details


def _compute_accuracy(is_correct: NDArray[np.bool_]) -> Metrics:
    correct_count, word_count = int(is_correct.sum()), len(is_correct)
    return {
        "words": word_count,
        "correct": correct_count,
        "accuracy": correct_count / word_count if word_count else None,
        "interval": compute_wilson_interval(correct_count, word_count) if word_count else None,
    }


def _score_labels(pair_counts: Counter[tuple[str, str]]) -> list[Metrics]:
    """Most frequent first. A ratio over no words is None."""
    gold_counts: Counter[str] = Counter()
    predicted_counts: Counter[str] = Counter()
    for (gold, predicted), count in pair_counts.items():
        gold_counts[gold] += count
        predicted_counts[predicted] += count
    return [
        {
            "label": label,
            "words": gold_counts[label],
            "correct": pair_counts[label, label],
            "precision": pair_counts[label, label] / predicted_counts[label]
            if predicted_counts[label]
            else None,
            "recall": pair_counts[label, label] / gold_counts[label]
            if gold_counts[label]
            else None,
            "f1": 2 * pair_counts[label, label] / (gold_counts[label] + predicted_counts[label]),
        }
        for label in sorted(
            gold_counts | predicted_counts, key=lambda label: (-gold_counts[label], label)
        )
    ]


def _compute_calibration(
    confidences: NDArray[np.floating], is_correct: NDArray[np.bool_]
) -> Metrics:
    """The expected calibration error: the difference between confidence and accuracy, by bins."""
    bin_indices = np.minimum(
        (confidences * CALIBRATION_BIN_COUNT).astype(int), CALIBRATION_BIN_COUNT - 1
    )
    bins = [
        {
            "from": index / CALIBRATION_BIN_COUNT,
            "to": (index + 1) / CALIBRATION_BIN_COUNT,
            "words": int(in_bin.sum()),
            "confidence": float(confidences[in_bin].mean()),
            "accuracy": float(is_correct[in_bin].mean()),
        }
        for index in range(CALIBRATION_BIN_COUNT)
        if (in_bin := bin_indices == index).any()
    ]
    weighted_error = sum(row["words"] * abs(row["confidence"] - row["accuracy"]) for row in bins)
    return {"error": weighted_error / len(is_correct), "bins": bins}
