"""The article's experiments over many seeds, and what they say of its claims."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import bc_utils
import binary_classification as bc
from bc_core.checks import Range
from bc_core.figures import new_figure
from bc_core.session import CORES
from bc_data import PUBLISHED
from bc_lab.train.progress import progress_bar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MODELS = {"logistic": (), "network": bc.HIDDEN}
SEED_COUNTS = Range(int, 1, 100_000)
COLUMNS = ["seed", "data", "model", "j_train", "j_test", "train_accuracy", "test_accuracy"]


def entropy(p: Any) -> Any:
    return -p * np.log(p) - (1 - p) * np.log1p(-p)


# The least expected cost on the linear data: flip chances run from 0 to 0.3 on 60% of the square.
LINEAR_FLOOR = 0.6 * entropy(np.arange(0.00005, 0.3, 0.0001)).mean()
# On the non-linear data the floor is 0, but no straight line beats the best constant.
CONSTANT_COST = entropy(np.pi * 0.3**2)


def run_study(seeds: int) -> pd.DataFrame:
    """A row for each run: COLUMNS, and whether it predicts `one_class` on all of its points."""
    SEED_COUNTS.check("seeds", seeds)

    def run(job: int) -> list[Any]:
        seed, (data, kind) = job // 4, list(PUBLISHED)[job % 4]
        sets = bc_utils.data_sets(bc.NUM_DATA_POINTS, seed)[data]
        model = bc.train(*sets[0], hidden=MODELS[kind], seed=seed, warn=False)
        one_class = not np.ptp(model.predict(np.vstack([X for X, _ in sets])))
        return [
            seed,
            data,
            kind,
            *(model.cost(*s) for s in sets),
            *(model.accuracy(*s) for s in sets),
            one_class,
        ]

    runs = []
    with progress_bar(f"Training {4 * seeds:,} models", 4 * seeds) as advance:
        for row in ThreadPoolExecutor(CORES).map(run, range(4 * seeds)):
            runs.append(row)
            advance(len(runs))
    return pd.DataFrame(runs, columns=[*COLUMNS, "one_class"])


def wilson_interval(share: float, n: int, z: float = 1.959964) -> tuple[float, float]:
    centre, reach = (
        share + z**2 / (2 * n),
        z * np.sqrt(share * (1 - share) / n + (z / (2 * n)) ** 2),
    )
    return max(0, (centre - reach) / (1 + z**2 / n)), min(1, (centre + reach) / (1 + z**2 / n))


def bootstrap_interval(values: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.quantile(
        [rng.choice(values, len(values)).mean() for _ in range(2_000)], [0.025, 0.975]
    )


def verdicts(runs: pd.DataFrame) -> pd.DataFrame:
    """Each claim, put to every seed. It holds if true of more than half, with 95% confidence."""
    by_seed = (
        runs.assign(gap=runs.j_test - runs.j_train)
        .set_index(["data", "model", "seed"])
        .sort_index()
    )
    line, line_net, disc, disc_net = (by_seed.loc[experiment] for experiment in PUBLISHED)
    # For each claim: a measure, each seed's value of it, and the value to exceed.
    # 86% is three standard errors of 300 test points below the linear data's ceiling of 91%.
    claims = {
        "Logistic regression does well on the linear data":
            ("test accuracy", line.test_accuracy, 0.86),
        "It predicts one class on all the non-linear points":
            ("one class (1 or 0)", disc.one_class, 0),
        "The network fits the linear data":
            ("test accuracy", line_net.test_accuracy, 0.86),
        "The network fits the non-linear data":
            ("test accuracy", disc_net.test_accuracy, 0.95),
        "The network beats logistic regression on the non-linear data":
            ("test cost saved", disc.j_test - disc_net.j_test, 0),
        "The network overfits the linear data more":
            ("its gap less logistic regression's", line_net.gap - line.gap, 0),
        "The network's gap is larger on the non-linear data":
            ("that gap less its linear one", disc_net.gap - line_net.gap, 0),
        "Not claimed: the network beats logistic regression on the linear data":
            ("test cost saved", line.j_test - line_net.j_test, 0),
    }  # fmt: skip
    rows = []
    for claim, (measure, series, bar) in claims.items():
        values = series.to_numpy(float)
        share = np.mean(values > bar)
        low, high = wilson_interval(share, len(values))
        verdict = "holds" if low > 0.5 else "fails" if high < 0.5 else "undecided"
        rows.append(
            [
                claim,
                verdict,
                measure,
                bar,
                share,
                low,
                high,
                values.mean(),
                *bootstrap_interval(values),
            ]
        )
    columns = "claim verdict measure above share share_low share_high mean mean_low mean_high"
    return pd.DataFrame(rows, columns=columns.split())


def verdict_lines(runs: pd.DataFrame) -> list[str]:
    lines = [f"{runs.seed.nunique():,} seeds. A gap is J_test - J_train. Intervals are 95%.", ""]
    for v in verdicts(runs).itertuples():
        lines += [
            f"{v.claim}: {v.verdict.upper()}",
            f"    {v.measure} is above {v.above:g} in {v.share:.0%} of seeds "
            f"({v.share_low:.0%} to {v.share_high:.0%}), "
            f"mean {v.mean:.4f} ({v.mean_low:.4f} to {v.mean_high:.4f})",
        ]
    lines.append("")
    for (data, kind), group in runs.groupby(["data", "model"]):
        lines.append(
            f"{bc_utils.title(data, kind)}: median J_train {group.j_train.median():.3f}, "
            f"J_test {group.j_test.median():.3f}"
        )
    networks = runs[runs.model == "network"]
    collapsed = f"{networks.one_class.sum()} of {len(networks)} networks collapsed to one class"
    return [*lines, f"{collapsed}. All runs are kept."]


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
        ax.set_ylabel("cost" + " (logarithmic above 0.001)" * (data != "linear"))
    figure.legend(
        legend.values(), legend.keys(), loc="outside lower center", ncols=5, frameon=False
    )
    return figure
