"""An evaluation's metrics as plain text."""

from collections.abc import Sequence

from .metrics import Metrics

_MAX_LABELS = 50
_MAX_CONFUSIONS = 10
# Separate splits share a few short or formulaic sentences by chance, with fewer words than this.
_MAX_CHANCE_OVERLAP_FRACTION = 0.05


def format_percentage(ratio: float | None) -> str:
    """`ratio` in percent with two decimals, or a dash for None."""
    return "-" if ratio is None else f"{100 * ratio:.2f}"


def format_warnings(metrics: Metrics) -> list[str]:
    """Why scores are missing or misleading: another tag set, or sentences that were trained on."""
    warnings = [
        f"{attr} is not scored, since the corpus uses another tag set than the model: "
        f"{mismatch['fraction']:.0%} of its words have tags such as "
        f"{' '.join(mismatch['gold_labels'])}, where the model has "
        f"{' '.join(mismatch['model_labels'])}"
        for attr, mismatch in metrics["tag_set_mismatches"].items()
    ]
    trained = metrics["trained"]
    if trained["words"] > _MAX_CHANCE_OVERLAP_FRACTION * metrics["words"]:
        warnings.append(
            f"{trained['sentences']:,} of the {metrics['sentences']:,} scored sentences "
            f"({trained['words'] / metrics['words']:.0%} of the words) were trained on, "
            "so the scores are too high"
        )
    return warnings


def format_summary(metrics: Metrics) -> str:
    """The table of accuracies, and that of `udeval`'s scores on gold words and from raw text."""
    accuracy_rows = [
        (
            f"{attr} {name}",
            format_percentage(group["accuracy"]),
            " to ".join(map(format_percentage, group["interval"] or [None])),
            f"{group['words']:,}",
        )
        for attr, details in metrics["attrs"].items()
        for name, group in details["groups"].items()
    ]
    gold_scores, raw_scores = metrics["ud"], metrics.get("raw_text", {})
    ud_rows = [
        (name, format_percentage(gold_scores.get(name)), format_percentage(raw_scores.get(name)))
        for name in raw_scores | gold_scores
    ]
    raw_heading = "Raw text, spacing inferred" if metrics.get("spacing_inferred") else "Raw text"
    return "\n\n".join(
        [
            _format_table(("", "Accuracy", "95% interval", "Words"), accuracy_rows, 1),
            _format_table(("UD F1", "Gold words", raw_heading), ud_rows, 1),
        ]
    )


def format_metrics(metrics: Metrics) -> str:
    """The summary and the speed, then each attribute's labels and most frequent confusions."""
    sections = [format_summary(metrics), f"Speed: {metrics['speed']:,.0f} words/s"]
    for attr, details in metrics["attrs"].items():
        if "labels" in details:
            sections.append(_format_label_table(attr, details["labels"]))
        rows = [
            (confusion["gold"], confusion["predicted"], f"{confusion['count']:,}")
            for confusion in details["confusions"][:_MAX_CONFUSIONS]
        ]
        if rows:
            sections.append(_format_table((f"Gold {attr}", "Confused with", "Words"), rows, 2))
    return "\n\n".join(sections)


def _format_label_table(attr: str, labels: list[Metrics]) -> str:
    rows = [
        (
            label["label"],
            *(format_percentage(label[ratio]) for ratio in ("precision", "recall", "f1")),
            f"{label['words']:,}",
        )
        for label in labels[:_MAX_LABELS]
    ]
    table = _format_table((attr, "Precision", "Recall", "F1", "Words"), rows, 1)
    if omitted_count := len(labels) - len(rows):
        return f"{table}\n... and {omitted_count:,} rarer labels, which --output and --report list"
    return table


def _format_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], name_column_count: int
) -> str:
    """Names are aligned left, and the numbers in the other columns right."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if index < name_column_count else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in (header, *rows)
    )
