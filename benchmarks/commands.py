"""Time each command beside its yardstick, in turn.

Usage: python -m benchmarks.commands PEERS_PYTHON [quick]
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

import bc_utils
import binary_classification as bc
from bc_core.model import Model, initial_weights
from benchmarks import engines
from benchmarks.tables import simulated
from benchmarks.timing import print_heading, print_row, with_spread

IMPORT = "python -c 'import tensorflow'"
ARTICLE = "python -c 'from benchmarks.commands import articles_way; articles_way()'"
CATBOOST = "peers -m benchmarks.catboost_script {}.csv"
PANDAS = (
    "python -c \"import pandas; pandas.read_csv('1000000.csv').to_csv('copy.csv', index=False)\""
)
PREDICT = "bc-lab predict output/100000/network.json {}.csv --output p.csv"
# Each command, its yardstick, and how many rounds they take part in: in all, and when quick.
COMMANDS = [
    ("python -m binary_classification", IMPORT, 5, 3),
    (ARTICLE, IMPORT, 1, 0),
    ("python -m binary_classification --samples 100000 --epochs 500", IMPORT, 1, 0),
    ("bc-lab --help", IMPORT, 5, 0),
    ("bc-lab fit 1000.csv", IMPORT, 5, 3),
    ("bc-lab fit 600.csv", IMPORT, 3, 0),
    ("bc-lab fit 1000.csv --animate", IMPORT, 3, 0),
    ("bc-lab fit 10000.csv", CATBOOST.format(10_000), 3, 3),
    ("bc-lab fit 100000.csv", CATBOOST.format(100_000), 3, 1),
    ("bc-lab fit 1000000.csv", CATBOOST.format(1_000_000), 1, 0),
    (PREDICT.format(1_000), IMPORT, 5, 1),
    (PREDICT.format(100_000), IMPORT, 3, 0),
    (PREDICT.format(1_000_000), PANDAS, 3, 1),
    (PREDICT.replace("--output", "--reasons 3 --output").format(1_000), IMPORT, 3, 0),
    (PREDICT.replace("--output", "--reasons 3 --output").format(1_000_000), PANDAS, 1, 0),
    ("bc-lab check output/100000/network.json 1000.csv", IMPORT, 3, 0),
    ("bc-lab check output/100000/network.json 1000000.csv", PANDAS, 1, 0),
    ("bc-lab sweep 1000.csv --hidden 2 4 10,10", IMPORT, 3, 0),
    ("bc-lab sweep 100000.csv --l2 0.1 10 1000", IMPORT, 1, 0),
    ("bc-lab study --seeds 100", IMPORT, 1, 0),
]
NAMES = {IMPORT: "the import", ARTICLE: "The article's way, as a whole program", PANDAS: "pandas"}


def articles_way() -> None:
    """The article's whole program: its training loop, and its eight plots."""
    for data, (train, test) in bc_utils.data_sets(None, seed=0).items():
        bc_utils.plot_data(*train, f"{data}_train.png")
        bc_utils.plot_data(*test, f"{data}_test.png")
        for kind, hidden in (("logistic", ()), ("network", bc.HIDDEN)):
            start = [tuple(map(np.float32, w)) for w in initial_weights((2, *hidden, 1), 0)]
            weights = engines.article(*train, start, bc.NUM_EPOCHS)  # type: ignore[arg-type]
            model = Model("relu", weights)
            bc_utils.plot_decision_boundary(*train, model.predict_proba, f"{kind}_{data}.png")


def measure(command: str, folder: str, peers_python: str) -> tuple[float, float]:
    """Wall seconds, and the peak MB of its largest process."""
    program, *arguments = shlex.split(command)
    path = (
        Path(peers_python).absolute()
        if program == "peers"
        else Path(sys.executable).with_name(program)
    )
    began = time.perf_counter()
    process = subprocess.Popen(
        [path, *arguments],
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
    for rows in (600, 1_000, 10_000, 100_000, 1_000_000):
        simulated(rows).to_csv(f"{rows}.csv", index=False)


def main(peers_python: str, quick: str = "") -> None:
    chosen = [
        (command, yardstick, few if quick else many) for command, yardstick, many, few in COMMANDS
    ]
    runs: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        run = partial(measure, folder=folder, peers_python=peers_python)
        # In a child, since later children would inherit this process's peak memory.
        run("python -c 'from benchmarks.commands import write_tables; write_tables()'")
        run(IMPORT)  # into the disk cache
        for turn in range(max(rounds for _, _, rounds in chosen)):
            due = (each for *pair, rounds in chosen if turn < rounds for each in pair)
            for command in dict.fromkeys(due):
                runs[command].append(run(command))
    print_heading("Command", "Seconds", "Peak MB", "Beside", "Its seconds", "Ratio")
    for command, yardstick, _ in (each for each in chosen if each[2]):
        times, others = ([seconds for seconds, _ in runs[each]] for each in (command, yardstick))
        name = NAMES.get(
            command, f"`{command.replace('output/100000/', '').split(' --output')[0]}`"
        )
        peak, ratio = max(peak for _, peak in runs[command]), median(times) / median(others)
        beside = NAMES.get(yardstick, "CatBoost")
        print_row(
            name, with_spread(times), f"{peak:,.0f}", beside, with_spread(others), f"{ratio:.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
