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
from bc_core.model import ACTIVATIONS
from bc_core.threads import CORES
from bc_lab import limits
from bc_lab.blas import one_blas_thread
from bc_lab.model.classifier import load
from bc_lab.model.predictions import PredictionsCsv, cutting_at
from bc_lab.read.reader import Reading, as_pieces, is_shape
from bc_lab.read.shapes import SHAPES, shape
from bc_utils import OUTPUT

Options = dict[str, Any]


def parse_threshold(text: str) -> float | str:
    return text if text == "balanced" else limits.THRESHOLDS.parse(text)


def add_data_options(parser: argparse.ArgumentParser) -> None:
    kinds = (
        f"text, a workbook, Parquet or Stata; - for standard input; or one of {', '.join(SHAPES)}"
    )
    parser.add_argument("data", metavar="FILE", help=kinds)
    add = parser.add_argument_group("reading").add_argument
    add("--sheet", metavar="NAME", help="of a workbook (the only one with a table)")
    add("--header", choices=["yes", "no"], help="whether the file has one (worked out)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (worked out)")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--samples", type=checks.SAMPLES.parse, metavar="N", help="points of a shape (1000)")
    add("--noise", type=limits.NOISES.parse, metavar="X", help="of a shape (each has its own)")
    add("--seed", type=checks.SEEDS.parse, metavar="N", help="for points, split and weights (0)")


def add_training_options(parser: argparse.ArgumentParser, nargs: Any = None) -> None:
    add_data_options(parser)
    add = parser.add_argument_group("columns, by name or by position from 1").add_argument
    add("--label", metavar="COLUMN", help="what to predict (the last, or the only two-valued one)")
    add("--positive", metavar="VALUE", help="class 1 (1, yes, true, or the larger number)")
    add("--features", metavar="A,B", help="use only these")
    add("--ignore", metavar="A,B", help="leave these out")
    add("--categorical", metavar="A,B", help="treat these as categories, even if they hold numbers")
    add("--reference", action="append", metavar="COLUMN=VALUE", help="the category to compare with")
    add("--group", metavar="COLUMN", help="keep rows that share it together, or none (worked out)")
    add("--axes", metavar="A,B", help="the two to draw (those that matter most)")

    training = parser.add_argument_group("training")
    add = training.add_mutually_exclusive_group().add_argument
    add("--test-fraction", type=limits.TEST_FRACTIONS.parse, metavar="F", help="held out (0.25)")
    add("--test", metavar="FILE", help="test on this table instead")
    add = training.add_argument
    add("--hidden", type=checks.parse_hidden, nargs=nargs, metavar="N,N", help="layer sizes")
    add("--activation", choices=list(ACTIVATIONS), nargs=nargs, help="(relu)")
    add("--epochs", type=checks.EPOCHS.parse, metavar="N", help="at most (10000)")

    add = parser.add_argument_group("training one plain network").add_argument
    add("--degree", type=limits.DEGREES.parse, nargs=nargs, metavar="N", help="of polynomials (1)")
    add("--l2", type=checks.PENALTIES.parse, nargs=nargs, metavar="X", help="(cross-validated)")
    rate = checks.LEARNING_RATES.parse
    add("--learning-rate", type=rate, nargs=nargs, metavar="R", help="(a safe one)")
    add("--no-scale", dest="scale", action="store_false", help="do not standardise the features")
    add_output_options(parser, "output/<FILE's stem>")


def add_output_options(parser: argparse.ArgumentParser, folder: str) -> None:
    parser.add_argument("--output", type=Path, metavar="DIR", help=f"folder ({folder})")
    parser.add_argument("--format", choices=limits.FORMATS, help="of the figures (png)")


def parser() -> Parser:
    parser = Parser(prog="bc-lab", description="From a table to trained models and a report.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(run: Any) -> argparse.ArgumentParser:
        # Options that are not given stay absent, so that the functions' own defaults apply.
        text, absent = run.__doc__, argparse.SUPPRESS
        command = commands.add_parser(
            run.__name__, help=text, description=text, argument_default=absent
        )
        command.set_defaults(run=run)
        return command

    add_training_options(command := add_command(fit))
    add = command.add_argument
    add("--threshold", type=parse_threshold, metavar="P", help="for class 1, or balanced (0.5)")
    add("--plain", action="store_true", help="one network on standardised numbers, not an average")
    add("--animate", action="store_true", help="also write training.gif; implies --plain")
    add("--neurons", action="store_true", help="also draw each hidden unit; implies --plain")

    command = add_command(predict)
    add = command.add_argument
    add("model", type=Path, metavar="MODEL", help="logistic.json or network.json")
    add_data_options(command)
    add("--threshold", type=limits.THRESHOLDS.parse, metavar="P", help="for class 1 (the model's)")
    add("--output", type=Path, metavar="FILE", help="(standard output)")

    add_training_options(command := add_command(sweep), nargs="+")
    command.add_argument(
        "--model", choices=list(limits.NAMES), help="(network; for --degree, logistic)"
    )

    command = add_command(study)
    add = command.add_argument
    add("--seeds", type=limits.SEED_COUNTS.parse, metavar="N", help="how many (100)")
    add("--points", choices=limits.POINTS, help="for each seed, or the article's for all (fresh)")
    add_output_options(command, "output/study")
    return parser


def resolve_tables(options: Options) -> None:
    """Turn the names of shapes into their points, and --header into a boolean."""
    if "header" in options:
        options["header"] = options["header"] == "yes"
    drawing = {key: options.pop(key) for key in ("samples", "noise") if key in options}
    shapes = [key for key in ("data", "test") if is_shape(options.get(key))]
    if drawing and not shapes:
        raise InputError(f"--samples and --noise apply only to the shapes: {', '.join(SHAPES)}")
    rng = np.random.default_rng(options.get("seed", 0))
    for key in shapes:
        options[key] = shape(options[key], seed=rng, **drawing)


def default_output(options: Options) -> None:
    name = Path(options["data"]).name.removesuffix(".gz").removesuffix(".zip")
    options.setdefault("output", OUTPUT / (Path(name).stem.strip(".-") or "table"))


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
def fit(options: Options) -> None:
    """Train logistic regression and the network on a table, and report on them."""
    from bc_lab import api

    default_output(options)
    resolve_tables(options)
    with head_start(options["data"]):
        api.fit(verbose=True, **options)


@one_blas_thread()
def predict(options: Options) -> None:
    """Add a saved model's probability and prediction to each row of a table."""
    output = options.get("output")
    check_writable([output] if output else [], [options["model"], Path(options["data"])])
    classifier = cutting_at(load(options["model"]), options.get("threshold"))
    resolve_tables(options)
    reading = Reading(*map(options.get, ("header", "decimal", "encoding", "sheet")))
    pieces = as_pieces(options["data"], reading, classifier.expected)
    content = PredictionsCsv(classifier, pieces, terminal=not output and sys.stdout.isatty())
    if output:
        write_files({output: content})
    else:
        write_whole(sys.stdout.buffer, content)
    for note in content.notes:
        print(printable(note), file=sys.stderr)


def sweep(options: Options) -> None:
    """Compare several values of --hidden, --l2, --learning-rate, --degree or --activation."""
    from bc_lab import api

    given = {name: options.pop(name) for name in limits.SWEEPABLE if name in options}
    swept = [name for name, values in given.items() if len(values) > 1]
    if len(swept) != 1:
        raise InputError("give several values to exactly one option, such as --hidden 2 4 10,10")
    options |= {name: values[0] for name, values in given.items() if name not in swept}
    default_output(options)
    resolve_tables(options)
    api.sweep(setting=swept[0], values=given[swept[0]], verbose=True, **options)


def study(options: Options) -> None:
    """Test the article's claims over many seeds."""
    from bc_lab import api

    options.setdefault("output", OUTPUT / "study")
    api.study(verbose=True, **options)


def main(argv: Sequence[str] | None = None) -> None:
    options = vars(parser().parse_args(argv))
    options.pop("run")(options)
