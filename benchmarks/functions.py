"""Time the functions, warm, and watch their memory. Usage: python -m benchmarks.functions"""

import re
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import bc_lab
import bc_utils
import binary_classification as bc
from bc_lab.read.shapes import generate_spiral_data
from benchmarks.commands import table
from benchmarks.engines import problem


def status(field: str) -> int:
    """A figure that Linux keeps on this process: VmRSS and VmHWM in kB, or Threads."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def seconds(call: Callable[[], Any], repeats: int = 3) -> float:
    call()
    return median(timeit.repeat(call, number=1, repeat=repeats))


def growth_with_rows() -> None:
    print(
        "| `train`, 30-10-10-1, 50 epochs | Seconds | Data MB | Extra peak MB |\n|" + " --- |" * 4
    )
    for rows in (30_000, 300_000, 3_000_000):
        X, Y = problem(rows, 30)
        bc.train(X, Y, num_epochs=0)
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        before = status("VmRSS")
        took = seconds(lambda: bc.train(X, Y, num_epochs=50, warn=False))  # noqa: B023
        extra = (status("VmHWM") - before) / 1024
        print(f"| {rows:,} rows | {took:.3g} | {X.nbytes / 2**20:.0f} | {extra:.0f} |")


def many_calls() -> None:
    print("\n| Calls, on 20 to 20,000 rows | Seconds | MB | Threads | Slowest `predict_proba` |")
    print("|" + " --- |" * 5)
    rng, began, slowest = np.random.default_rng(0), time.perf_counter(), 0.0
    for call in range(1, 2_001):
        X, Y = problem(int(20 * 1000 ** rng.random()), 2)
        model = bc.train(X, Y, num_epochs=5, warn=False)
        slowest = max(slowest, timeit.timeit(lambda: model.predict_proba(X), number=1))  # noqa: B023
        if call in (1, 250, 500, 1_000, 2_000):
            cells = f"{status('VmRSS') / 1024:,.0f} | {status('Threads')} | {slowest * 1000:.1f} ms"
            print(f"| {call:,} | {time.perf_counter() - began:.1f} | {cells} |", flush=True)


def calls(rows: int, folder: str) -> dict[str, Callable[[], Any]]:
    X, Y = bc_utils.generate_non_linear_data(rows, rng=0)
    predict = bc.train(X[:300], Y[:300]).predict_proba
    frame = table(rows)
    frame.to_csv(path := Path(folder, "table.csv"), index=False)
    network = bc_lab.fit(frame[:1000], l2=10).network
    return {
        "generate_linear_data": lambda: bc_utils.generate_linear_data(rows),
        "generate_spiral_data": lambda: generate_spiral_data(rows),
        "predict_proba": lambda: predict(X),
        "plot_data": lambda: bc_utils.plot_data(X, Y, "a.png", output_dir=folder),
        "plot_decision_boundary": lambda: bc_utils.plot_decision_boundary(
            X, Y, predict, "a.png", output_dir=folder
        ),
        "bc_lab.read_table": lambda: bc_lab.read_table(path),
        "bc_lab.predict": lambda: bc_lab.predict(network, frame),
        "bc_lab.fit": lambda: bc_lab.fit(frame),
        "bc_lab.sweep": lambda: bc_lab.sweep(frame, "l2", [0.1, 10, 1000]),
    }


def each_function() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            {
                name: seconds(call, 1 if "lab" in name else 5)
                for name, call in calls(rows, folder).items()
            }
            for rows in (1_000, 100_000)
        )
    print("\n| Function, ms | 1,000 rows | 100,000 rows |\n| --- | --- | --- |")
    for name in small:
        print(f"| `{name}` | {small[name] * 1000:,.1f} | {large[name] * 1000:,.1f} |")
    print(f"\n`bc_lab.study(10)` takes {seconds(lambda: bc_lab.study(10), 1):.1f} s.")


if __name__ == "__main__":
    growth_with_rows()
    many_calls()
    each_function()
