"""Time each command beside `import tensorflow`, in turn. Usage: python -m benchmarks.commands"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

import bc_utils
import binary_classification as bc
from benchmarks import engines
from benchmarks.training import with_spread

BASELINE = "python -c 'import tensorflow'"
ARTICLE = "python -c 'from benchmarks.commands import articles_way; articles_way()'"
# Each command, and how many of the rounds it takes part in.
COMMANDS = {
    BASELINE: 7,
    "python -m binary_classification": 7,
    ARTICLE: 1,
    "bc-lab --help": 7,
    "bc-lab fit 1000.csv": 5,
    "bc-lab fit 1000.csv --animate": 5,
    "bc-lab fit 100000.csv": 3,
    "bc-lab fit 1000000.csv": 1,
    "bc-lab predict output/1000/network.json 1000.csv": 5,
    "bc-lab predict output/1000/network.json 1000000.csv": 3,
    "bc-lab sweep 1000.csv --hidden 2 4 10,10": 3,
    "bc-lab sweep 100000.csv --l2 0.1 10 1000": 1,
    "bc-lab study --seeds 10": 3,
    "bc-lab study --seeds 100": 3,
    "bc-lab study --seeds 200": 1,
}


def articles_way() -> None:
    """The article's whole program: its training loop, and its eight plots."""
    for data, (train, test) in bc_utils.data_sets(None, seed=0).items():
        bc_utils.plot_data(*train, f"{data}_train.png")
        bc_utils.plot_data(*test, f"{data}_test.png")
        for kind, hidden in (("logistic", ()), ("network", bc.HIDDEN)):
            start = [tuple(map(np.float32, w)) for w in bc.initial_weights((2, *hidden, 1), 0)]
            weights = engines.article(*train, start, bc.NUM_EPOCHS)  # type: ignore[arg-type]
            model = bc.Model(bc.forward, "relu", weights)
            bc_utils.plot_decision_boundary(*train, model.predict_proba, f"{kind}_{data}.png")


def table(rows: int) -> pd.DataFrame:
    """20 correlated columns on unlike scales, and a noisy label that needs the network."""
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(rows, 20))
    signal = Z[:, 0] * Z[:, 1] + np.abs(Z[:, 2]) + Z[:, 3:8].sum(axis=1) / 2 - 1
    X = (Z + Z[:, ::-1] / 2) * np.geomspace(1, 1000, 20)
    return pd.DataFrame(X.round(4)).add_prefix("x").assign(y=2 * signal > rng.logistic(size=rows))


def measure(command: str, folder: str) -> tuple[float, float]:
    """Wall seconds, and the peak MB of its largest process."""
    program, *arguments = shlex.split(command)
    began = time.perf_counter()
    process = subprocess.Popen(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(Path.cwd())},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def write_tables() -> None:
    for rows in (1_000, 100_000, 1_000_000):
        table(rows).to_csv(f"{rows}.csv", index=False)


def main() -> None:
    runs: dict[str, list[tuple[float, float]]] = {command: [] for command in COMMANDS}
    with tempfile.TemporaryDirectory() as folder:
        # In a child, since later children would inherit this process's peak memory.
        measure("python -c 'from benchmarks.commands import write_tables; write_tables()'", folder)
        measure(BASELINE, folder)  # into the disk cache
        for turn in range(max(COMMANDS.values())):
            for command, rounds in COMMANDS.items():
                if turn < rounds:
                    runs[command].append(measure(command, folder))
    unit = median(seconds for seconds, _ in runs[BASELINE])
    print("| Command | Runs | Seconds | × import | Peak MB |\n| --- | --- | --- | --- | --- |")
    for command, results in runs.items():
        times, peaks = map(list, zip(*results, strict=True))
        name = "The article's way, as a whole program" if command == ARTICLE else f"`{command}`"
        cells = f"{with_spread(times)} | {median(times) / unit:.2f} | {max(peaks):,.0f}"
        print(f"| {name} | {len(times)} | {cells} |")


if __name__ == "__main__":
    main()
