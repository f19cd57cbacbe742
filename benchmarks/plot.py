"""The plots in the docs."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter


def plot_accuracy_and_speed(points: dict[str, tuple[float, float]], path: Path) -> None:
    """`points` gives each tagger's speed and accuracy. Our names are in Markdown bold."""
    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, (speed, accuracy) in points.items():
        is_plugin = name.startswith("**")
        color = "#c2410c" if is_plugin else "#475569"
        axes.plot(speed, 100 * accuracy, "o", color=color, markersize=9 if is_plugin else 6)
        axes.annotate(
            name.strip("*"),
            (speed, 100 * accuracy),
            xytext=(8, 0),
            textcoords="offset points",
            va="center",
            fontsize=None if is_plugin else 8,
            color=color,
            weight="bold" if is_plugin else "normal",
        )
    axes.set(xscale="log", xlabel="Words a second on en_ewt", ylabel="Mean UPOS accuracy, %")
    axes.set_xlim(right=axes.get_xlim()[1] * 2.5)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    _save_figure(figure, path)


def plot_learning_curves(curves: dict[str, dict[str, np.ndarray]], path: Path) -> None:
    """`curves` gives, by treebank and strategy, a row of word counts and a row of accuracies."""
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, (name, by_strategy) in zip(
        figure.subplots(1, len(curves)), curves.items(), strict=True
    ):
        for (strategy, curve), color in zip(
            by_strategy.items(), ("#475569", "#c2410c"), strict=True
        ):
            axes.plot(curve[0], 100 * curve[1], color=color, label=strategy)
        axes.set(title=name, xlabel="Annotated words")
    figure.axes[0].set(ylabel="UPOS accuracy, %")
    figure.axes[0].legend(frameon=False)
    _save_figure(figure, path)


def _save_figure(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(path, metadata={"Date": None})
