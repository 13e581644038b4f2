"""Compare the test costs and times of `bc_lab.fit` and its peers, all at their defaults.

Usage, in the peers' environment: python -m benchmarks.quality OUR_PYTHON [FOLDER]
FOLDER holds CSV files whose last column is a label of 0 and 1. Without it, the tables are those
that scikit-learn ships or generates, and a large simulated one.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn import datasets
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from benchmarks.tables import simulated
from benchmarks.timing import Worker, print_heading, print_row

SPLITS = 3
PEERS = ("CatBoost", "LightGBM")


def bundled_tables() -> Iterator[tuple[str, pd.DataFrame]]:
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
        yield name, pd.DataFrame(X).add_prefix("x").assign(y=is_positive(y).astype(int))
    yield "simulated", simulated(100_000)


def peer(name: str, X: pd.DataFrame, seed: int) -> tuple[Any, pd.DataFrame]:
    """The model, and the raw columns in the form that its own users give it."""
    numbers = list(X.select_dtypes(["number", "bool"]))
    words = [column for column in X if column not in numbers]
    X = X.astype(dict.fromkeys(numbers, float)).fillna(dict.fromkeys(words, ""))
    if name == "CatBoost":
        quiet = {"verbose": False, "allow_writing_files": False}
        return CatBoostClassifier(cat_features=words, random_seed=seed, **quiet), X
    X = X.astype(dict.fromkeys(words, "category")).set_axis(range(X.shape[1]), axis=1)
    return LGBMClassifier(random_state=seed, verbose=-1), X


def one_split(ours: Worker, table: pd.DataFrame, seed: int, folder: Path) -> dict[str, float]:
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    train, test = train_test_split(table.index, test_size=0.25, stratify=y, random_state=seed)
    table.loc[train].to_csv(folder / "train.csv", index=False)
    table.loc[test].to_csv(folder / "test.csv", index=False)
    found = dict(
        zip(("Network", "Logistic", "first", "warm"), ours.run(f"{seed} {folder}"), strict=True)
    )
    for name in PEERS:
        model, columns = peer(name, X, seed)
        began = time.perf_counter()
        model.fit(columns.loc[train], y[train])
        found[f"{name} seconds"] = time.perf_counter() - began
        found[name] = log_loss(y[test], model.predict_proba(columns.loc[test]))
    return found


def main(our_python: str, folder: str = "") -> None:
    paths = sorted(Path(folder).glob("*.csv"))
    tables = ((path.stem, pd.read_csv(path)) for path in paths) if folder else bundled_tables()
    ours, results = Worker(our_python, "benchmarks.fits"), []
    models, times = ["Network", "Logistic", *PEERS], ["first", "warm", "CatBoost seconds"]
    print_heading(
        "Table", "Rows × features", *models, "Network ÷ CatBoost", "Seconds: first, warm, CatBoost"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name, table in tables:
            mean = pd.DataFrame(
                one_split(ours, table, seed, Path(scratch)) for seed in range(SPLITS)
            ).mean()
            size, ratio = f"{len(table):,} × {table.shape[1] - 1}", mean.Network / mean.CatBoost
            seconds = ", ".join(map("{:.2f}".format, mean[times]))
            print_row(name, size, *map("{:.3f}".format, mean[models]), f"{ratio:.2f}", seconds)
            results.append(mean)
    means = pd.DataFrame(results)
    ratios = np.exp(np.log(means[models].div(means.CatBoost, axis=0)).mean())
    totals = ", ".join(map("{:.1f}".format, means[times].sum()))
    print_row("÷ CatBoost, geometric mean; total", "", *map("{:.3f}".format, ratios), "", totals)


if __name__ == "__main__":
    main(*sys.argv[1:])
