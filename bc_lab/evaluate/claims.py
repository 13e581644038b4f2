"""What a study's runs say of the article's claims."""

from typing import Any

import numpy as np
import pandas as pd

from bc_data import PUBLISHED
from bc_lab.evaluate.intervals import bootstrap_interval, wilson_interval


def entropy(p: Any) -> Any:
    return -p * np.log(p) - (1 - p) * np.log1p(-p)


# The least expected cost on the linear data: flip chances run from 0 to 0.3 on 60% of the square.
LINEAR_FLOOR = 0.6 * entropy(np.arange(0.00005, 0.3, 0.0001)).mean()
# On the non-linear data the floor is 0, but no straight line beats the best constant.
CONSTANT_COST = entropy(np.pi * 0.3**2)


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
        mean = values.mean(), *bootstrap_interval(values)
        rows.append([claim, verdict, measure, bar, share, low, high, *mean])
    columns = "claim verdict measure above share share_low share_high mean mean_low mean_high"
    return pd.DataFrame(rows, columns=columns.split())
