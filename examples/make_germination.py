"""Write examples/germination.csv: a simulated seed trial, with the flaws of a real table."""

from pathlib import Path

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
n = 400
temperature, water = rng.uniform(4, 38, n).round(1), rng.uniform(0, 500, n).round().astype(int)
soil = rng.choice(["clay", "loam", "sand"], n)
# Seeds like it neither too hot nor too cold, and neither dry nor drowned.
comfort = 5 - ((temperature - 23) / 5) ** 2 - ((water - 280) / 75) ** 2 + (soil == "loam")
table = pd.DataFrame(
    {
        "tray_id": np.arange(1, n + 1),
        "temperature": pd.Series(temperature).mask(rng.random(n) < 0.02),
        "water_ml": water,
        "soil": soil,
        "sprouted": np.where(comfort + rng.logistic(size=n) > 0, "yes", "no"),
    }
)
table.to_csv(Path(__file__).with_name("germination.csv"), index=False, lineterminator="\n")
