import pytest

from spacy_hmm_perceptron.evaluation.metrics import compute_metrics, compute_wilson_interval
from spacy_hmm_perceptron.evaluation.tables import format_metrics

from .helpers import make_predictions


def test_metrics_of_five_words_equal_their_derived_values():
    metrics = compute_metrics(
        make_predictions(
            [
                ("the", "DET", "DET", 1, 1.0),
                ("run", "NOUN", "VERB", 2, 0.9),
                ("run", "NOUN", "NOUN", 2, 0.55),
                ("zorb", "NOUN", "VERB", 0, 0.55),
                ("unannotated", "", "VERB", 0, 0.1),
            ]
        )
    )
    assert (metrics["pos_acc"], metrics["ud"], metrics["speed"]) == (0.5, {"UPOS": 0.5}, 2.5)
    details = metrics["attrs"]["pos"]
    counts = {name: (group["correct"], group["words"]) for name, group in details["groups"].items()}
    assert counts == {"overall": (2, 4), "known": (2, 3), "unknown": (0, 1), "ambiguous": (1, 2)}
    assert [(row["label"], row["precision"], row["recall"]) for row in details["labels"]] == [
        ("NOUN", 1, 1 / 3),
        ("DET", 1, 1),
        ("VERB", 0, None),
    ]
    assert details["confusions"] == [{"gold": "NOUN", "predicted": "VERB", "count": 2}]
    assert details["calibration"]["error"] == pytest.approx((0.45 + 0.05) / 2)
    assert "NOUN      VERB" in format_metrics(metrics)


def test_ufeats_ignores_language_specific_features():
    metrics = compute_metrics(
        make_predictions([("a", "Typo=Yes", "_", 1, 1), ("b", "Poss=Yes", "_", 1, 1)], "morph")
    )
    assert (metrics["morph_acc"], metrics["ud"]["UFeats"]) == (0, 0.5)


@pytest.mark.parametrize(("correct_count", "word_count"), [(81, 263), (1, 3), (990, 1000)])
def test_wilson_bounds_have_the_critical_z_score(correct_count, word_count):
    low, high = compute_wilson_interval(correct_count, word_count)
    z_scores = [
        (correct_count - word_count * p) / (word_count * p * (1 - p)) ** 0.5 for p in (low, high)
    ]
    assert z_scores == pytest.approx([1.96, -1.96], abs=1e-3)
