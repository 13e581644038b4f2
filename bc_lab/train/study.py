"""The article's four experiments, over many seeds."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import bc_utils
from bc_core.threads import in_order
from bc_core.training import HIDDEN, train
from bc_data import PUBLISHED
from bc_lab.train.settings import Progress
from bc_utils import NUM_DATA_POINTS

MODELS = {"logistic": (), "network": HIDDEN}
COLUMNS = ["seed", "data", "model", "j_train", "j_test", "train_accuracy", "test_accuracy"]


def run_study(seeds: int, points: str, progress: Progress) -> pd.DataFrame:
    """A row for each run: COLUMNS, and whether it predicts `one_class` on all of its points."""

    def run(job: tuple[int, tuple[str, str]]) -> list[Any]:
        seed, (data, kind) = job
        sets = bc_utils.data_sets(NUM_DATA_POINTS if points == "fresh" else None, seed)[data]
        model = train(*sets[0], hidden=MODELS[kind], seed=seed, warn=False)
        costs, accuracies = [model.cost(*s) for s in sets], [model.accuracy(*s) for s in sets]
        one_class = not np.ptp(model.predict(np.vstack([X for X, _ in sets])))
        return [seed, data, kind, *costs, *accuracies, one_class]

    runs = []
    for row in in_order(run, product(range(seeds), PUBLISHED)):
        runs.append(row)
        progress(f"Training {4 * seeds:,} models", len(runs) / (4 * seeds))
    return pd.DataFrame(runs, columns=[*COLUMNS, "one_class"])
