"""study.png: the spread of each cost over the seeds, beside the published one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import bc_utils
from bc_core.figures import new_figure
from bc_data import PUBLISHED
from bc_lab.evaluate.claims import CONSTANT_COST, LINEAR_FLOOR
from bc_lab.train.study import MODELS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def study_figure(runs: pd.DataFrame) -> Figure:
    figure = new_figure(13, 6.6, layout="constrained")
    rng = np.random.default_rng(0)
    legend: dict[str, Any] = {}
    for ax, data in zip(figure.subplots(1, 2), ("linear", "non_linear"), strict=True):
        columns = [(kind, part) for kind in MODELS for part in ("train", "test")]
        for x, (kind, part) in enumerate(columns):
            costs = runs[(runs.data == data) & (runs.model == kind)][f"j_{part}"]
            spread = x + rng.uniform(-0.25, 0.25, len(costs))
            legend["one seed"] = ax.scatter(
                spread, costs, 22, bc_utils.LINE_COLOURS[1], alpha=0.45, lw=0
            )
            legend["median"] = ax.hlines(costs.median(), x - 0.35, x + 0.35, "black", linewidth=2.5)
            published = PUBLISHED[data, kind][part == "test"]
            legend["published"] = ax.scatter(
                x, published, 130, bc_utils.LINE_COLOURS[0], marker="D", ec="black", zorder=3
            )
        floor = LINEAR_FLOOR if data == "linear" else 0
        legend["lowest expected cost"] = ax.axhline(floor, color="black", linestyle="--")
        if data == "non_linear":
            legend["best constant"] = ax.axhline(CONSTANT_COST, color="black", linestyle=":")
            ax.set_yscale("symlog", linthresh=0.001, linscale=0.3)
            ax.set_ylim(-0.0003, 1.2)
            ax.yaxis.set_major_formatter("{x:g}")
        ax.set_xticks(range(4), [f"{kind}\n{part}" for kind, part in columns])
        name = data.replace("_", "-").capitalize()
        ax.set_title(f"{name} data, {runs.seed.nunique():,} seeds")
        ax.set_ylabel("cost" if data == "linear" else "cost (logarithmic above 0.001)")
    figure.legend(
        legend.values(), legend.keys(), loc="outside lower center", ncols=5, frameon=False
    )
    return figure
