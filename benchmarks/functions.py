"""Time the functions, warm, and watch their memory. Usage: python -m benchmarks.functions"""

import ctypes
import re
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

import bc_lab
import bc_utils
import binary_classification as bc
from bc_lab.read.shapes import generate_spiral_data
from benchmarks.engines import problem
from benchmarks.tables import simulated
from benchmarks.timing import print_heading, print_row


def status(field: str) -> int:
    """A figure that Linux keeps on this process: VmRSS and VmHWM in kB, or Threads."""
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0])


def seconds(call: Callable[[], Any], repeats: int = 3) -> float:
    call()
    return median(timeit.repeat(call, number=1, repeat=repeats))


def seconds_and_memory(call: Callable[[], Any]) -> tuple[float, float]:
    """The memory is the MB by which a warm call raises the process's peak."""
    call()
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    pyarrow.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = status("VmRSS")
    took = timeit.timeit(call, number=1)
    return took, (status("VmHWM") - before) / 1024


def growing_calls(folder: Path) -> dict[str, Callable[[int], Callable[[], Any]]]:
    """For each job, a function from 1 or 10 to a call of that size."""

    def reading(name: str, save: str, rows: int) -> Callable[[], Any]:
        getattr(simulated(rows), save)(folder / name, index=False)
        return partial(bc_lab.read_table, folder / name)

    def with_towns(count: int) -> pd.DataFrame:
        towns = np.random.default_rng(0).integers(count, size=10_000)
        return simulated(10_000).assign(x19=[f"town {town}" for town in towns])

    return {
        "`train`, 30-10-10-1, 50 epochs, 300,000 rows": lambda k: partial(
            bc.train, *problem(300_000 * k, 30), num_epochs=50, warn=False
        ),
        "`fit`, 10,000 rows": lambda k: partial(bc_lab.fit, simulated(10_000 * k)),
        "`fit`, 100,000 rows": lambda k: partial(bc_lab.fit, simulated(100_000 * k)),
        "`fit`, 20 columns of 5,000 rows": lambda k: partial(bc_lab.fit, simulated(5_000, 20 * k)),
        "`fit`, 10 categories in a column": lambda k: partial(bc_lab.fit, with_towns(10 * k)),
        "`read_table`, 100,000 rows of CSV": lambda k: reading("t.csv", "to_csv", 100_000 * k),
        "`read_table`, 100,000 rows of Parquet": lambda k: reading(
            "t.parquet", "to_parquet", 100_000 * k
        ),
        "`read_table`, 5,000 rows of a workbook": lambda k: reading(
            "t.xlsx", "to_excel", 5_000 * k
        ),
    }


def growth() -> None:
    print_heading("Job", "Seconds", "At ten times that", "Ratio", "Extra MB", "At ten times that")
    with tempfile.TemporaryDirectory() as folder:
        for name, make in growing_calls(Path(folder)).items():
            (small, few), (large, many) = (seconds_and_memory(make(k)) for k in (1, 10))
            print_row(
                name,
                f"{small:.3g}",
                f"{large:.3g}",
                f"{large / small:.1f}",
                f"{few:,.0f}",
                f"{many:,.0f}",
            )


def many_calls() -> None:
    print_heading(
        "Calls, on 20 to 20,000 rows", "Seconds", "MB", "Threads", "Slowest `predict_proba`"
    )
    rng, began, slowest = np.random.default_rng(0), time.perf_counter(), 0.0
    for call in range(1, 2_001):
        X, Y = problem(int(20 * 1000 ** rng.random()), 2)
        model = bc.train(X, Y, num_epochs=5, warn=False)
        slowest = max(slowest, timeit.timeit(partial(model.predict_proba, X), number=1))
        if call in (1, 500, 1_000, 2_000):
            took, memory = f"{time.perf_counter() - began:.1f}", f"{status('VmRSS') / 1024:,.0f}"
            print_row(f"{call:,}", took, memory, status("Threads"), f"{slowest * 1000:.1f} ms")


def calls(rows: int, folder: str) -> dict[str, Callable[[], Any]]:
    X, Y = bc_utils.generate_non_linear_data(rows, rng=0)
    predict = bc.train(X[:300], Y[:300]).predict_proba
    frame = simulated(rows)
    frame.to_csv(path := Path(folder, "table.csv"), index=False)
    network = bc_lab.fit(frame[:1000]).network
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
        "bc_lab.predict, 3 reasons": lambda: bc_lab.predict(network, frame, reasons=3),
        "bc_lab.check": lambda: bc_lab.check(network, frame),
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
    print_heading("Function, ms", "1,000 rows", "100,000 rows")
    for name in small:
        print_row(f"`{name}`", f"{small[name] * 1000:,.1f}", f"{large[name] * 1000:,.1f}")
    print(f"\n`bc_lab.study(10)` takes {seconds(lambda: bc_lab.study(10), 1):.1f} s.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    many_calls()
    growth()
    each_function()
