"""Workers in processes of their own, and tables in Markdown."""

import os
import subprocess
import sys
from statistics import median


class Worker:
    """A module that answers each line with numbers, on one core or on all."""

    def __init__(self, python: str, *module: str, one_core: bool = False) -> None:
        # Every one of these libraries sizes its thread pool by the cores it may use.
        pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
        self.process = subprocess.Popen(
            [*pin, python, "-m", *module], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.answer()

    def answer(self) -> list[float]:
        assert self.process.stdout
        line = self.process.stdout.readline()
        return list(map(float, line.split())) if line else sys.exit(f"{self.process.args!r} failed")

    def run(self, job: str) -> list[float]:
        print(job, file=self.process.stdin, flush=True)
        return self.answer()


def with_spread(times: list[float]) -> str:
    spread = (max(times) - min(times)) / 2 / median(times)
    return f"{median(times):.3g} ±{spread:.0%}" if times[1:] else f"{times[0]:.3g}"


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*("---" for _ in names))
