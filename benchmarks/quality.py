"""Compare the test costs of `bc-lab fit` and of scikit-learn, all at their defaults.

Usage, in the peers' environment: python -m benchmarks.quality BC_LAB [TABLE ...]
Without tables it takes those that scikit-learn ships or generates.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bc_lab.train.fitting import learn_encoder, set_up

SPLITS = 4


def bundled_tables(folder: Path) -> Iterator[Path]:
    for name, (X, y), is_positive in [
        ("diagnostic breast cancer", datasets.load_breast_cancer(return_X_y=True), lambda y: y > 0),
        ("wine, second grower", datasets.load_wine(return_X_y=True), lambda y: y == 1),
        ("iris, versicolor", datasets.load_iris(return_X_y=True), lambda y: y == 1),
        ("digits, odd", datasets.load_digits(return_X_y=True), lambda y: y % 2 == 1),
        ("diabetes, above 140", datasets.load_diabetes(return_X_y=True), lambda y: y > 140),
        (
            "make_classification",
            datasets.make_classification(1000, random_state=0),
            lambda y: y > 0,
        ),
        ("make_friedman1", datasets.make_friedman1(800, noise=1, random_state=0), lambda y: y > 14),
        ("make_hastie_10_2", datasets.make_hastie_10_2(1000, random_state=0), lambda y: y > 0),
    ]:
        pd.DataFrame(X).add_prefix("x").assign(y=is_positive(y)).to_csv(folder / name, index=False)
        yield folder / name


def held_out_costs(command: str, table: Path, seed: int, folder: Path) -> list[float]:
    options = ["--seed", str(seed), "--output", str(folder)]
    subprocess.run([command, "fit", table, *options], check=True, capture_output=True)
    ours = json.loads((folder / "results.json").read_bytes())["models"]
    costs = [ours[kind]["test"]["cost"] for kind in ("network", "logistic")]

    data, settings = set_up(table, None, {"seed": seed})
    encode, (train, test) = learn_encoder(data, settings).matrix, data.parts.values()
    for peer in (MLPClassifier(random_state=seed), LogisticRegression()):
        with warnings.catch_warnings(action="ignore"):  # that its defaults did not converge
            model = make_pipeline(StandardScaler(), peer).fit(encode(train.values), train.y)
        costs.append(log_loss(test.y, model.predict_proba(encode(test.values))))
    return costs


def main(command: str, *names: str) -> None:
    print(
        "| Table | Network | Logistic | "
        "`MLPClassifier` | `LogisticRegression` | Network ÷ best peer |"
    )
    print("|" + " --- |" * 6)
    means = []
    with tempfile.TemporaryDirectory() as scratch:
        for table in [*map(Path, names)] or bundled_tables(Path(scratch)):
            costs = np.mean(
                [held_out_costs(command, table, seed, Path(scratch)) for seed in range(SPLITS)],
                axis=0,
            )
            cells = " | ".join(f"{cost:.3f}" for cost in costs)
            print(f"| {table.stem} | {cells} | {costs[0] / min(costs[2:]):.2f} |", flush=True)
            means.append(costs)
    print(f"| Mean | {' | '.join(f'{cost:.3f}' for cost in np.mean(means, axis=0))} | |")


if __name__ == "__main__":
    main(*sys.argv[1:])
