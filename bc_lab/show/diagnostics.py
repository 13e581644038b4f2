"""diagnostics.png: both models side by side in the top row, and then a row for each."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np

import bc_utils
from bc_lab.evaluate.diagnostics import Diagnostics
from bc_lab.show.style import MODEL_STYLES, PART_STYLES, cells, distinct
from bc_lab.wording import MODEL_NAMES, auc_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Models = dict[str, Diagnostics]


def diagnostics_figure(models: Models, classes: tuple[str, str], rows: str) -> Figure:
    """`rows` names those that the models are judged on."""
    figure, parts = cells(9, 3, 4.5, 4)
    roc, precision, calibration, *rest = (cell.add_axes((0.19, 0.16, 0.76, 0.74)) for cell in parts)
    own = rest[:3], rest[3:]
    draw_roc(roc, models)
    draw_precision_recall(precision, models)
    draw_calibration(calibration, models)
    for ax in (roc, precision, calibration):
        ax.set_title(f"{ax.get_title()}, {rows} rows", fontsize=14)
    names = distinct(classes, 15)
    for (curves, confusion, spread), (kind, model) in zip(own, models.items(), strict=True):
        name = MODEL_NAMES[kind].capitalize()
        draw_learning_curves(curves, model.learning)
        curves.set_title(f"{name}: learning", fontsize=14)
        draw_confusion(confusion, model.confusion, names)
        confusion.set_title(f"{name}: cut at {model.threshold:.2g}", fontsize=14)
        draw_probabilities(spread, model, names)
        spread.set_title(f"{name}: by class", fontsize=14)
    return figure


def draw_roc(ax: Axes, models: Models) -> None:
    ax.plot([0, 1], [0, 1], ":", color="grey")
    for kind, model in models.items():
        if model.roc:
            ax.plot(
                *model.roc,
                linewidth=2,
                label=f"{kind}, AUC {auc_text(model.auc or 0, 3)}",
                **MODEL_STYLES[kind],
            )
    ax.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    if len(ax.lines) > 1:
        ax.legend(loc="lower right", fontsize=12, handlelength=1.6)


def draw_precision_recall(ax: Axes, models: Models) -> None:
    for kind, model in models.items():
        if model.precision_recall:
            ax.plot(
                *model.precision_recall,
                linewidth=2,
                drawstyle="steps-pre",
                label=kind,
                **MODEL_STYLES[kind],
            )
    ax.axhline(model.base_rate, linestyle=":", color="grey", label="base rate")
    ax.set(title="Precision", xlabel="recall (sensitivity)", ylabel="precision")
    ax.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
    ax.legend(loc="best", fontsize=12, handlelength=1.6)


def draw_calibration(ax: Axes, models: Models) -> None:
    top = 1.05 * max(model.calibration.max() for model in models.values())
    ax.plot([0, top], [0, top], ":", color="grey")
    for kind, model in models.items():
        predicted, observed, low, high = model.calibration
        ax.plot(predicted, observed, marker="o", linewidth=2, label=kind, **MODEL_STYLES[kind])
        ax.vlines(predicted, low, high, MODEL_STYLES[kind]["color"], alpha=0.5)
    ax.set(
        title="Calibration", xlabel="predicted probability", ylabel="observed share, 95% interval"
    )
    ax.legend(loc="upper left", fontsize=12, handlelength=1.6)


def draw_learning_curves(ax: Axes, curves: dict[str, dict[int, float]]) -> None:
    for part, history in curves.items():
        bc_utils.draw_history(ax, history, label=part, **PART_STYLES[part])
    ax.set(xlim=0, ylim=0, ylabel="log loss")
    ax.xaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    ax.legend(fontsize=12, loc="best")


def draw_confusion(ax: Axes, counts: np.ndarray, names: list[str]) -> None:
    """Shaded by the share of each true class, so that a rare one shows."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Greys", vmin=0, vmax=2.5, aspect="auto")
    for (true, predicted), count in np.ndenumerate(counts):
        ax.text(predicted, true, f"{count:,}", ha="center", va="center", fontsize=16)
    labels = [textwrap.fill(name, 15) for name in names]
    ax.set_xticks([0, 1], labels)
    ax.set_yticks([0, 1], labels, rotation=90, va="center", fontsize=12)
    ax.set(xlabel="predicted", ylabel="true")


def draw_probabilities(ax: Axes, model: Diagnostics, names: list[str]) -> None:
    styles = zip(model.shares, bc_utils.POINT_COLOURS, ("///", ".."), strict=True)
    bars = [
        ax.stairs(shares, model.edges, color=colour, hatch=hatch, linewidth=2)
        for shares, colour, hatch in styles
    ]
    ax.axvline(model.threshold, color="black", linewidth=1)
    ax.set(
        xlabel=f"probability of {names[1]}",
        ylabel="share of the class",
        ylim=(0, 1.3 * model.shares.max()),
    )
    ax.legend(
        bars,
        names,
        loc="upper center",
        ncols=2,
        fontsize=12,
        columnspacing=1,
        handlelength=1.2,
        framealpha=1,
    )
