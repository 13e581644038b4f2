"""The two figures of every fit."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

import bc_utils
from bc_core.figures import new_figure
from bc_core.model import sigmoid
from bc_lab.evaluate import metrics
from bc_lab.prepare.dataset import Dataset
from bc_lab.show.view import View, score_lines, short
from bc_lab.train.fitting import NAMES, Fit, Trained
from bc_utils import LINE_COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STYLES: dict[str, Any] = {
    "train": {"color": LINE_COLOURS[1], "linestyle": "-"},
    "test": {"color": LINE_COLOURS[0], "linestyle": "--"},
}


def boundary_figure(fit: Fit, view: View) -> Figure:
    figure = new_figure(13, 7, layout="constrained")
    axes = list(figure.subplots(1, 2))
    for ax, trained in zip(axes, fit.models.values(), strict=True):
        shading, *_ = view.draw_model(ax, trained.classifier.model.predict_proba)
        legend = view.draw_data(ax, trained)
        ax.set_title(f"{NAMES[trained.kind].capitalize()}\n{score_lines(trained)}", fontsize=14)
    view.explain(figure, axes, shading, legend)
    return figure


def learning_curves(data: Dataset, trained: Trained) -> dict[str, bc_utils.History]:
    """The cost on each part as training went. A large test part is sampled."""
    curves = {"train": trained.classifier.model.history}
    if test := data.parts.get("test"):
        rows = bc_utils.sample_rows(len(test.y), 20_000)
        X, y = trained.classifier.encoder.matrix(test.values[rows]), test.y[rows]
        curves["test"] = {model.epochs: model.cost(X, y) for model in trained.descent.snapshots}
    return dict(curves)


def draw_learning_curves(ax: Axes, data: Dataset, trained: Trained) -> None:
    for part, history in learning_curves(data, trained).items():
        bc_utils.draw_history(ax, history, label=part, **STYLES[part])
    ax.set(xlim=0, ylim=0)
    ax.xaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    ax.legend()


def diagnostics_figure(fit: Fit) -> Figure:
    """A row for each model, judged on the test rows if there are any."""
    figure = new_figure(16, 8.6, layout="constrained")
    part = list(fit.data.parts)[-1]
    y, names = fit.data.parts[part].y, [short(name, 15) for name in fit.data.label.classes]
    for panel, trained in zip(
        figure.subfigures(2, squeeze=False).flat, fit.models.values(), strict=True
    ):
        curves, roc, confusion, spread = panel.subplots(1, 4, width_ratios=[1.25, 1, 0.85, 1.25])
        panel.suptitle(NAMES[trained.kind].capitalize(), fontsize=17, fontweight="bold")
        draw_learning_curves(curves, fit.data, trained)
        curves.set_title("Learning curves")
        draw_roc(roc, fit.data, trained)
        draw_confusion(confusion, np.array(trained.scores[part]["confusion"]), names)
        confusion.set_title(f"Confusion, {part} rows")
        draw_probabilities(spread, sigmoid(trained.logits[part]), y, names)
        spread.set_title(f"Probability by class, {part} rows")
    return figure


def draw_roc(ax: Axes, data: Dataset, trained: Trained) -> None:
    ax.plot([0, 1], [0, 1], ":", color="grey")
    for part, rows in data.parts.items():
        if (auc := trained.scores[part]["auc"]) is not None:
            curve = np.array(metrics.roc_curve(trained.logits[part], rows.y))
            curve = curve[:, np.unique(np.linspace(0, curve.shape[1] - 1, 2_000).astype(int))]
            ax.plot(*curve, linewidth=2, label=f"{part}, AUC {auc:.3f}", **STYLES[part])
    ax.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
    ax.legend(loc="lower right", fontsize=12, handlelength=1.4)


def draw_confusion(ax: Axes, counts: np.ndarray, names: list[str]) -> None:
    ax.imshow(counts, cmap="Greys", vmin=0, vmax=2.5 * counts.max(), aspect="auto")
    for (true, predicted), count in np.ndenumerate(counts):
        ax.text(predicted, true, f"{count:,}", ha="center", va="center", fontsize=16)
    labels = [textwrap.fill(name, 10) for name in names]
    ax.set_xticks([0, 1], labels)
    ax.set_yticks([0, 1], labels, rotation=90, va="center")
    ax.set(xlabel="predicted", ylabel="true")


def draw_probabilities(ax: Axes, p: np.ndarray, y: np.ndarray, names: list[str]) -> None:
    bars = []
    for label, (colour, hatch) in enumerate(
        zip(bc_utils.POINT_COLOURS, ("///", ".."), strict=True)
    ):
        counts, edges = np.histogram(p[y == label], bins=20, range=(0, 1))
        bars.append(ax.stairs(counts, edges, color=colour, hatch=hatch, linewidth=2))
    ax.axvline(0.5, color="black", linewidth=1)
    ax.set(xlabel=f"probability of {names[1]}", ylabel="rows", ylim=(0, 1.25 * ax.get_ylim()[1]))
    ax.locator_params(axis="y", integer=True)
    ax.legend(bars, names, loc="upper center", ncols=2, fontsize=12, columnspacing=1, framealpha=1)
