"""The simulated table that the benchmarks share."""

import numpy as np
import pandas as pd


def simulated(rows: int, columns: int = 20) -> pd.DataFrame:
    """Correlated columns on unlike scales, and a noisy label with interactions."""
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(rows, columns))
    signal = Z[:, 0] * Z[:, 1] + np.abs(Z[:, 2]) + Z[:, 3:8].sum(axis=1) / 2 - 1
    X = (Z + Z[:, ::-1] / 2) * np.geomspace(1, 1000, columns)
    y = 2 * signal > rng.logistic(size=rows)
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(y=y.astype(int))
