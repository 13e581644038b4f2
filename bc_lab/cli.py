"""The bc-lab command: its arguments, and the call that each subcommand makes.

Each subcommand imports what it needs, so that predict loads no training code.
"""

import argparse
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from bc_core import background, checks
from bc_core.command import Parser, printable
from bc_core.errors import InputError
from bc_core.files import check_writable, write_files, write_whole
from bc_core.lazy import load_tensorflow
from bc_core.threads import CORES
from bc_lab import options
from bc_lab.blas import one_blas_thread
from bc_lab.keywords import add_flags
from bc_lab.model.predictions import PredictionsCsv, chosen_model
from bc_lab.read.reader import as_pieces, is_shape
from bc_lab.read.shapes import NOISES, SHAPES, shape
from bc_utils import OUTPUT

Given = dict[str, Any]  # the flags on the command line, and no others


def parser() -> Parser:
    parser = Parser(prog="bc-lab", description="From a table to trained models and a report.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for run, kind in (
        (fit, options.FitOptions),
        (predict, options.PredictOptions),
        (check, options.CheckOptions),
        (sweep, options.SweepOptions),
        (study, options.StudyOptions),
    ):
        text, absent = run.__doc__, argparse.SUPPRESS
        command = commands.add_parser(
            run.__name__, help=text, description=text, argument_default=absent
        )
        command.set_defaults(run=run)
        add = command.add_argument
        if run in (predict, check):
            add("model", type=Path, metavar="MODEL", help="logistic.json or network.json")
            add("--seed", type=checks.SEEDS.parse, metavar="N", help="of a shape (0)")
        if run is predict:
            add("--output", type=Path, metavar="FILE", help="(standard output)")
        if run is not study:
            add(
                "data",
                metavar="FILE",
                help=f"a table; - for standard input; or {', '.join(SHAPES)}",
            )
            add("--samples", type=checks.SAMPLES.parse, metavar="N", help="of a shape (1000)")
            add("--noise", type=NOISES.parse, metavar="X", help="of a shape (each has its own)")
        add_flags(command, kind, several=options.SWEEPABLE if run is sweep else ())
    return parser


def draw_shapes(given: Given) -> None:
    """Turn the names of shapes into their points."""
    drawing = {key: given.pop(key) for key in ("samples", "noise") if key in given}
    shapes = [key for key in ("data", "test") if is_shape(given.get(key))]
    if drawing and not shapes:
        raise InputError(f"--samples and --noise apply only to the shapes: {', '.join(SHAPES)}")
    rng = np.random.default_rng(given.get("seed", 0))
    for key in shapes:
        given[key] = shape(given[key], seed=rng, **drawing)


def default_output(given: Given) -> None:
    name = Path(given["data"]).name.removesuffix(".gz").removesuffix(".zip")
    given.setdefault("output", OUTPUT / (Path(name).stem.strip(".-") or "table"))


@contextmanager
def head_start(data: Any) -> Iterator[None]:
    """Other processes get ready to draw, while this one reads and imports TensorFlow."""
    from bc_lab.show.style import warm_up

    with background.processes(count := min(CORES, 3)):
        for _ in range(count):
            background.start(warm_up)
        if isinstance(data, str) and Path(data).is_file() and Path(data).stat().st_size > 5e6:
            threading.Thread(target=load_tensorflow).start()  # while it is being read
        yield


@one_blas_thread()  # first, since finding the libraries is slow once TensorFlow loads
def fit(given: Given) -> None:
    """Train logistic regression and the network on a table, and report on them."""
    from bc_lab import api

    default_output(given)
    draw_shapes(given)
    with head_start(given["data"]):
        api.fit(verbose=True, **given)


@one_blas_thread()
def predict(given: Given) -> None:
    """Add a saved model's probability and prediction to each row of a table."""
    output = given.pop("output", None)
    check_writable([output] if output else [], [given["model"], Path(given["data"])])
    draw_shapes(given)
    given.pop("seed", None)
    chosen = options.PredictOptions(**given)
    classifier = chosen_model(chosen)
    pieces = as_pieces(chosen.data, chosen, classifier.expected)
    content = PredictionsCsv(
        classifier, pieces, chosen.reasons, terminal=not output and sys.stdout.isatty()
    )
    if output:
        write_files({output: content})
    else:
        write_whole(sys.stdout.buffer, content)
    for note in content.notes:
        print(printable(note), file=sys.stderr)


def check(given: Given) -> None:
    """Score a saved model on new rows, and name the features that have moved since training."""
    from bc_lab import checking

    default_output(given)
    draw_shapes(given)
    given.pop("seed", None)
    checking.check(verbose=True, **given)


def sweep(given: Given) -> None:
    """Compare several values of --hidden, --l2, --learning-rate, --degree or --activation."""
    from bc_lab import api

    lists = {name: given.pop(name) for name in options.SWEEPABLE if name in given}
    swept = [name for name, values in lists.items() if len(values) > 1]
    if len(swept) != 1:
        raise InputError("give several values to exactly one option, such as --hidden 2 4 10,10")
    given |= {name: values[0] for name, values in lists.items() if name not in swept}
    default_output(given)
    draw_shapes(given)
    api.sweep(setting=swept[0], values=lists[swept[0]], verbose=True, **given)


def study(given: Given) -> None:
    """Test the article's claims over many seeds."""
    from bc_lab import api

    given.setdefault("output", OUTPUT / "study")
    api.study(verbose=True, **given)


def main(argv: Sequence[str] | None = None) -> None:
    commands = parser()
    given = vars(commands.parse_args(argv))
    if {"test", "test_fraction"} <= given.keys():
        commands.error("give --test or --test-fraction, not both")
    given.pop("run")(given)
