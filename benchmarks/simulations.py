"""Whether the lab's verdicts and intervals hold up on tables whose truth is known.

Usage: python -m benchmarks.simulations [RUNS]
"""

import math
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import bc_lab
from bc_lab.evaluate import scores
from bc_lab.evaluate.results import Evidence
from benchmarks.timing import print_heading, print_row

WEIGHTS = np.array([1.0, 0.5, 0, 0, 0])
Rng = np.random.Generator
Draw = Callable[[int, Rng], np.ndarray]  # standard normal columns: the features, and the noise


def independent(rows: int, rng: Rng) -> np.ndarray:
    return rng.normal(size=(rows, 6))


def grouped(rows: int, rng: Rng) -> np.ndarray:
    """Five rows for each subject, who brings 80% of the variance."""
    return 0.8**0.5 * independent(rows // 5, rng).repeat(5, 0) + 0.2**0.5 * independent(rows, rng)


def dated(rows: int, rng: Rng) -> np.ndarray:
    """Each day keeps 0.9 of the one before."""
    smooth = pd.DataFrame(independent(rows + 100, rng)).ewm(alpha=0.1, adjust=False).mean()
    return smooth.to_numpy()[100:] * 19**0.5


KINDS: dict[str, tuple[Draw, int]] = {
    "independent": (independent, 1500),
    "small": (independent, 200),
    "grouped": (grouped, 600),
    "dated": (dated, 1500),
}


def table(draw: Draw, rows: int, strength: float, rng: Rng) -> pd.DataFrame:
    """The noise is logistic in every row, so the true log odds ratios are strength × WEIGHTS."""
    *features, noise = draw(rows, rng).T
    below = np.array([math.erfc(-z / 2**0.5) / 2 for z in noise])
    y = strength * WEIGHTS @ features - 0.5 + np.log(below / (1 - below)) > 0
    frame = pd.DataFrame(np.transpose(features)).add_prefix("x")
    if draw is grouped:
        frame["patient_id"] = np.arange(rows) // 5
    if draw is dated:
        frame["day"] = pd.date_range("2000-01-01", periods=rows)
    return frame.assign(y=y.astype(int))


def random_walk(rng: Rng, rows: int = 1300, ahead: int = 30) -> pd.DataFrame:
    level = pd.Series(100 + rng.normal(size=rows + 2 * ahead).cumsum())
    frame = pd.DataFrame({"level": level, "mean": level.rolling(ahead).mean()})
    frame["day"] = pd.date_range("2000-01-01", periods=len(level))
    return frame.assign(y=(level.shift(-ahead) > level).astype(int))[ahead:-ahead]


def claims_a_signal(fit: Any) -> bool:
    return fit.found.verdict.evidence in (Evidence.LEARNED, Evidence.UNCONFIRMED)


def covered(fit: Any, strength: float, new: pd.DataFrame) -> dict[str, bool]:
    """The true scores are those of the saved model on many new rows."""
    model, saved = fit.found.best, fit.models[fit.found.recommended].classifier
    logits, rows = saved.logits(new.filter(like="x").to_numpy()), np.arange(len(new))
    predicted = scores.Predicted(logits, new.y.to_numpy(), rows[:, None])
    truth, cut = scores.held_out_scores(predicted, 0.5), scores.cut(predicted, 0.5)
    pairs = {
        name: (getattr(model.test.intervals, name), getattr(truth, name))
        for name in ("auc", "cost", "brier", "accuracy")
    }
    pairs["sensitivity"] = model.cuts["default"].intervals["sensitivity"], cut.sensitivity
    ratio = fit.found.odds_ratios["x1"]
    pairs["odds ratio"] = ratio.low and (ratio.low, ratio.high), math.exp(strength * WEIGHTS[1])
    return {name: ends[0] <= true <= ends[1] for name, (ends, true) in pairs.items() if ends}


def simulate(kind: str, strength: float, runs: int) -> dict[str, float]:
    (draw, rows), rng = KINDS[kind], np.random.default_rng(0)
    new, found = table(independent, 50_000, strength, rng), defaultdict(list)
    for _ in range(runs):
        fit = bc_lab.fit(table(draw, rows, strength, rng))
        outcomes = {"signal": claims_a_signal(fit), "matters": bool(fit.found.best.matters)}
        for name, holds in (covered(fit, strength, new) if strength else outcomes).items():
            found[name].append(holds)
    return {name: float(np.mean(each)) for name, each in found.items()}


def main(runs: str = "60") -> None:
    warnings.simplefilter("ignore")
    measures = ["auc", "cost", "brier", "accuracy", "sensitivity", "odds ratio"]
    print_heading("Table", "Noise called a signal", "A feature of noise matters", *measures)
    for kind, (_, rows) in KINDS.items():
        noise, signal = (simulate(kind, strength, int(runs)) for strength in (0, 1))
        shares = [noise["signal"], noise["matters"], *map(signal.get, measures)]
        print_row(f"{kind}, {rows:,} rows", *(f"{share:.0%}" for share in shares))
    strong = simulate("independent", 10, int(runs))
    print_row("AUC 0.99, 1,500 rows", "", "", *(f"{strong[name]:.0%}" for name in measures))
    rng = np.random.default_rng(0)
    walks = [claims_a_signal(bc_lab.fit(random_walk(rng))) for _ in range(int(runs))]
    print_row("random walk, 1,300 rows", f"{np.mean(walks):.0%}", *[""] * (1 + len(measures)))


if __name__ == "__main__":
    main(*sys.argv[1:])
