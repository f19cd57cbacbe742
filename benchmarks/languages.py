"""Ten more treebanks, against the published scores of UDPipe 1 and Stanza on the same files."""

import json
from collections.abc import Iterator
from statistics import mean

from .processes import PLUGIN_COMMAND, measure_process
from .report import ROOT, Table
from .settings import Settings

_PLUGIN = "**This plugin**"
_TREEBANKS = (
    *("ar_padt", "cu_proiel", "de_gsd", "fi_tdt", "he_htb"),
    *("id_gsd", "ja_gsd", "ko_gsd", "pl_lfg", "ru_gsd"),
)
# For UD 2.5: from the manual of UDPipe 1's models, and the performance page of Stanza 1.0.
_PUBLISHED_SCORES = {
    "UDPipe 1, published": {
        "Sentences": (82.1, 41.4, 80.9, 88.6, 99.4, 94.1, 94.7, 93.9, 99.7, 96.2),
        "Words": (94.6, 100.0, 99.6, 99.7, 85.0, 100.0, 90.6, 99.9, 99.8, 99.5),
        "UPOS": (90.4, 93.5, 91.7, 94.3, 80.5, 93.0, 88.0, 93.6, 96.7, 95.0),
        "UFeats": (84.2, 86.8, 69.8, 92.0, 78.7, 93.9, 90.6, 99.6, 89.1, 85.4),
        "Lemmas": (88.5, 90.9, 95.4, 86.9, 81.6, 92.2, 89.8, 87.1, 94.5, 92.3),
    },
    "Stanza 1.0, published": {
        "Sentences": (80.43, 49.26, 85.79, 93.05, 99.69, 93.78, 94.57, 96.65, 99.83, 97.16),
        "Words": (97.88, 100.0, 99.53, 99.73, 93.19, 99.99, 92.67, 99.88, 99.95, 99.65),
        "UPOS": (94.89, 96.58, 94.07, 96.97, 90.46, 93.68, 91.16, 96.18, 98.55, 97.38),
        "UFeats": (91.86, 90.65, 89.52, 95.36, 89.24, 96.0, 92.66, 99.66, 95.84, 93.11),
        "Lemmas": (93.27, 95.69, 96.37, 94.98, 90.27, 99.61, 92.02, 92.69, 96.86, 95.34),
    },
}
_METRICS = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas")


def build_tables(settings: Settings) -> Iterator[Table]:
    model, metrics_path = (settings.work_directory / name for name in ("model", "metrics.json"))
    options = "--attrs", "all", "--output", model
    # This loads the kernels into the cache.
    measure_process(*PLUGIN_COMMAND, "train", ROOT / "sample", "--tokenizer", "learned", *options)
    names, seconds = _TREEBANKS[1:2] if settings.smoke_test else _TREEBANKS, []
    own_scores: dict[str, list[float]] = {metric: [] for metric in _METRICS}
    for name in names:
        treebank = settings.get_treebank(name)
        seconds.append(measure_process(*PLUGIN_COMMAND, "train", treebank, *options).seconds)
        measure_process(*PLUGIN_COMMAND, "evaluate", model, treebank, "--output", metrics_path)
        raw_text_scores = json.loads(metrics_path.read_text(encoding="utf-8"))["raw_text"]
        for metric, values in own_scores.items():
            values.append(100 * raw_text_scores[metric])
    systems = {_PLUGIN: own_scores} | ({} if settings.smoke_test else _PUBLISHED_SCORES)
    rows = [
        (metric, system, *(f"{x:.2f}" for x in (*scores[metric], mean(scores[metric]))))
        for metric in _METRICS
        for system, scores in systems.items()
    ]
    rows.append(("Training, s", _PLUGIN, *(f"{x:.0f}" for x in (*seconds, mean(seconds)))))
    yield Table("F1 beside published scores", ("Metric", "System", *names, "Mean"), rows)
    rows = [(x, *(f"{mean(scores[x]):.1f}" for scores in systems.values())) for x in _METRICS]
    yield Table("Mean F1 on ten treebanks", ("", *systems), rows)
