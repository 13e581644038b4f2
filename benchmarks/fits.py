"""A worker for quality.py. For each line "seed folder" it prints two test costs and two times."""

import sys
import time
import warnings

import pandas as pd

import bc_lab
from bc_core.lazy import load_tensorflow


def serve() -> None:
    load_tensorflow()
    warnings.simplefilter("ignore")
    print(flush=True)
    for line in sys.stdin:
        seed, folder = line.strip().split(" ", 1)
        train, test = (pd.read_csv(f"{folder}/{part}.csv") for part in ("train", "test"))
        times = []
        for _ in range(2):  # the first may have to compile
            began = time.perf_counter()
            fit = bc_lab.fit(train, test=test, label=train.columns[-1], seed=int(seed))
            times.append(time.perf_counter() - began)
        costs = (fit.results["models"][kind]["test"]["cost"] for kind in ("network", "logistic"))
        print(*costs, *times, flush=True)


if __name__ == "__main__":
    serve()
