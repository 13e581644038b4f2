"""Time train() beside its peers, in turn. Usage: python -m benchmarks.training PEERS_PYTHON"""

import os
import subprocess
import sys
from statistics import median

REPEATS = 5
PEERS = {"jax": "JAX", "torch": "PyTorch", "numpy": "NumPy", "sklearn": "scikit-learn"}
PEERS |= {"article": "Article's way"}
ENGINES = {"ours": "Ours", **PEERS, "jax_our_way": "JAX, our way"}
# rows, epochs, and the sizes of the input and hidden layers
SHAPES = [
    (300, 20_000, (2, 10, 10)),
    (10_000, 1_000, (2, 10, 10)),
    (1_000_000, 20, (2, 10, 10)),
    *(
        (rows, epochs, sizes)
        for sizes in ((2,), (30,), (30, 10, 10))
        for rows, epochs in ((300, 5_000), (10_000, 500), (1_000_000, 20))
    ),
    (300, 2_000, (2, 64, 64)),
    (10_000, 100, (2, 64, 64)),
    (1_237, 2_000, (2, 10, 10)),
    (4_099, 1_000, (7, 10, 10)),
    (77_773, 100, (13, 10, 10)),
]


class Worker:
    """One engine in a process of its own, on one core or on all."""

    def __init__(self, python: str, engine: str, one_core: bool) -> None:
        self.process = subprocess.Popen(
            [python, "-m", "benchmarks.engines", engine],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # Every one of these libraries sizes its thread pool by the cores it may use.
            preexec_fn=lambda: (
                os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]) if one_core else None
            ),
        )
        self.answer()

    def answer(self) -> list[float]:
        assert self.process.stdout
        line = self.process.stdout.readline()
        return list(map(float, line.split())) if line else sys.exit(f"{self.process.args!r} failed")

    def run(self, job: str) -> list[float]:
        print(job, file=self.process.stdin, flush=True)
        return self.answer()


def compare(
    workers: dict[str, list[Worker]], job: str
) -> tuple[dict[str, float], dict[str, list[float]]]:
    """Each engine's first time and its warm times, on its better number of cores."""
    first, warm, chosen, costs = {}, {}, {}, {}
    for engine, choices in workers.items():
        cold = [worker.run(job) for worker in choices]
        times = [worker.run(job)[0] for worker in choices]
        best = times.index(min(times))
        chosen[engine], warm[engine] = choices[best], [times[best]]
        first[engine], costs[engine] = cold[best]
    if not all(abs(cost - costs["ours"]) < 1e-3 for cost in costs.values()):
        sys.exit(f"The final costs of {job} disagree: {costs}")
    for _ in range(REPEATS - 1):
        for engine, worker in chosen.items():
            warm[engine].append(worker.run(job)[0])
    return first, warm


def with_spread(times: list[float]) -> str:
    spread = (max(times) - min(times)) / 2 / median(times)
    return f"{median(times):.3g}" + f" ±{spread:.0%}" * (len(times) > 1)


def main(peers_python: str) -> None:
    workers = {
        engine: [
            Worker(sys.executable if engine in ("ours", "article") else peers_python, engine, one)
            for one in ([False] if engine == "ours" else [False, True])
        ]
        for engine in ENGINES
    }
    heads = ["Layers", "Rows × epochs", "Lead", *ENGINES.values(), "First call: ours, JAX"]
    print(f"| {' | '.join(heads)} |\n|{' --- |' * len(heads)}")
    for rows, epochs, sizes in SHAPES:
        first, warm = compare(workers, " ".join(map(str, (rows, epochs, *sizes))))
        lead = min(median(warm[peer]) for peer in PEERS) / median(warm["ours"])
        cells = ["-".join(map(str, (*sizes, 1))), f"{rows:,} × {epochs:,}", f"**{lead:.2f}×**"]
        cells += [*map(with_spread, warm.values()), f"{first['ours']:.2f}, {first['jax']:.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
