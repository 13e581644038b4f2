"""One setting at several values, on the same split."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import binary_classification as bc
from bc_core.checks import InputError
from bc_core.figures import new_figure
from bc_lab.prepare.dataset import Dataset
from bc_lab.show.view import View, most_important, score_lines
from bc_lab.train.descent import Settings
from bc_lab.train.fitting import NAMES, Trained, learn_encoder, train_model

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SWEEPABLE = ("hidden", "l2", "learning_rate", "degree", "activation")
MOST_VALUES = 12


@dataclass(frozen=True)
class Panel:
    title: str
    trained: Trained | None  # None if it diverged
    problem: str


def run_sweep(
    data: Dataset, settings: Settings, name: str, values: Sequence[Any], kind: str | None
) -> list[Panel]:
    kind = kind or ("logistic" if name == "degree" else "network")
    if name not in SWEEPABLE or not 2 <= len(values) <= MOST_VALUES:
        raise InputError(
            f"a sweep takes 2 to {MOST_VALUES} values of one of {', '.join(SWEEPABLE)}"
        )
    if kind not in NAMES or (kind == "logistic" and name in ("hidden", "activation")):
        raise InputError(f"cannot sweep {name} for the model {kind!r}. Use the network")
    variants = [replace(settings, **{name: value}) for value in values]
    encoders = [learn_encoder(data, variant) for variant in variants]  # refuses before any training

    panels = []
    for value, variant, encoder in zip(values, variants, encoders, strict=True):
        shown = ",".join(map(str, value)) if name == "hidden" else value
        title = f"{name.replace('_', ' ').replace('l2', 'L2')} {shown}".removesuffix(".0")
        try:
            trained = train_model(kind, data, encoder, variant)
        except bc.DivergenceError as error:
            panels.append(Panel(title, None, str(error).split(". ")[0]))
            continue
        title += f" (L2 {trained.descent.l2:g})" * (settings.l2 is None and name != "l2")
        problem = trained.fault or "has not converged" * (not trained.descent.converged)
        panels.append(Panel(title, trained, problem))
    return panels


def sweep_figure(data: Dataset, panels: list[Panel], axes: list[int]) -> Figure:
    models = [panel.trained for panel in panels if panel.trained]
    axes = axes or most_important(data, models)
    down = 1 if len(panels) <= 4 else 2 if len(panels) <= 8 else 3
    across = -(-len(panels) // down)
    figure = new_figure(
        4.3 * across + 1.5, 4.5 * down + 0.6 + 0.5 * (len(data.features) > 2), layout="constrained"
    )
    cells = [figure.add_subplot(down, across, i + 1) for i in range(len(panels))]
    for ax, panel in zip(cells, panels, strict=True):
        if trained := panel.trained:
            view = View(data, trained.classifier.encoder, axes)
            shading, *_ = view.draw_model(ax, trained.classifier.model.predict_proba)
            legend = view.draw_data(ax)
            ax.set_title(
                f"{NAMES[trained.kind]}, {panel.title}\n{score_lines(trained)}", fontsize=13
            )
        else:
            ax.set(xticks=[], yticks=[], facecolor="0.93")
            ax.set_title(f"{panel.title}\n\n", fontsize=13)
        if panel.problem:
            ax.annotate(
                textwrap.fill(panel.problem, 34),
                (0.5, 0.03 if trained else 0.5),
                xycoords="axes fraction",
                ha="center",
                va="bottom",
                fontsize=12,
                bbox={"facecolor": "white", "alpha": 0.9},
            )
    if models:
        view.explain(figure, cells, shading, legend)
    return figure
