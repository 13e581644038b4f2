"""A study's verdicts, and study.png: the spread of each cost, beside the published one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import bc_utils
from bc_core.figures import new_figure
from bc_data import PUBLISHED
from bc_lab.evaluate.claims import CONSTANT_COST, LINEAR_FLOOR, verdicts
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


def verdict_lines(runs: pd.DataFrame) -> list[str]:
    lines = [f"{runs.seed.nunique():,} seeds. A gap is J_test - J_train. Intervals are 95%.", ""]
    for v in verdicts(runs).itertuples():
        lines += [
            f"{v.claim}: {v.verdict.upper()}",
            f"    {v.measure} is above {v.above:g} in {v.share:.0%} of seeds "
            f"({v.share_low:.0%} to {v.share_high:.0%}), "
            f"mean {v.mean:.4f} ({v.mean_low:.4f} to {v.mean_high:.4f})",
        ]
    lines += ["", "Medians, and the middle 95% of the seeds:"]
    for (data, kind), group in runs.groupby(["data", "model"]):
        costs = (
            "{} {:.4f} ({:.4f} to {:.4f})".format(
                name, *group[name.lower()].quantile([0.5, 0.025, 0.975])
            )
            for name in ("J_train", "J_test")
        )
        lines.append(f"{bc_utils.title(data, kind)}: {', '.join(costs)}")
    networks = runs[runs.model == "network"]
    collapsed = f"{networks.one_class.sum()} of {len(networks)} networks collapsed to one class"
    return [*lines, f"{collapsed}. All runs are kept."]
