"""Time train() beside its peers, in turn.

Usage: python -m benchmarks.training PEERS_PYTHON [quick]
"""

import sys
from statistics import median

from benchmarks.timing import Worker, print_heading, print_row, with_spread

REPEATS = 5
PEERS = {"jax": "JAX", "torch": "PyTorch", "numpy": "NumPy", "sklearn": "scikit-learn"}
PEERS |= {"article": "Article's way"}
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


def main(peers_python: str, quick: str = "") -> None:
    """`quick` keeps to the article's network and the two fastest peers."""
    peers = {name: PEERS[name] for name in ("jax", "numpy")} if quick else PEERS
    engines = {"ours": "Ours", **peers}
    if not quick:
        engines["jax_our_way"] = "JAX, our way"
    workers = {}
    for engine in engines:
        python = sys.executable if engine in ("ours", "article") else peers_python
        pinnings = [False] if engine == "ours" else [False, True]
        workers[engine] = [
            Worker(python, "benchmarks.engines", engine, one_core=p) for p in pinnings
        ]
    print_heading("Layers", "Rows × epochs", "Lead", *engines.values(), "First call: ours, JAX")
    for rows, epochs, sizes in SHAPES[:3] if quick else SHAPES:
        first, warm = compare(workers, " ".join(map(str, (rows, epochs, *sizes))))
        lead = min(median(warm[peer]) for peer in peers) / median(warm["ours"])
        cells = ["-".join(map(str, (*sizes, 1))), f"{rows:,} × {epochs:,}", f"**{lead:.2f}×**"]
        print_row(
            *cells, *map(with_spread, warm.values()), f"{first['ours']:.2f}, {first['jax']:.2f}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
