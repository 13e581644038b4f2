"""The bc-lab command: its arguments, and the call that each subcommand makes."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import bc_utils
import binary_classification as bc
from bc_core.checks import EPOCHS, LEARNING_RATES, PENALTIES, SAMPLES, SEEDS, UNITS, InputError
from bc_core.command import Parser, printable, run
from bc_core.files import check_writable, write_files
from bc_lab import api
from bc_lab.evaluate.studies import SEED_COUNTS
from bc_lab.model.classifier import load
from bc_lab.model.predictions import predictions_csv
from bc_lab.prepare.dataset import TEST_FRACTIONS
from bc_lab.read.reader import read_table
from bc_lab.read.shapes import NOISES, SHAPES, shape
from bc_lab.read.table import Table
from bc_lab.show.view import FORMATS
from bc_lab.train.descent import DEGREES
from bc_lab.train.fitting import NAMES
from bc_lab.train.sweeps import SWEEPABLE

Options = dict[str, Any]


def layer_sizes(text: str) -> tuple[int, ...]:
    return tuple(map(UNITS.parse, text.split(",")))


def add_data_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help=f"a table, or one of: {', '.join(SHAPES)}")
    add = parser.add_argument_group("reading").add_argument
    add("--header", choices=["yes", "no"], help="whether the file has one (worked out)")
    add("--decimal", choices=[".", ","], metavar="MARK", help=". or , (worked out)")
    add("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    add("--samples", type=SAMPLES.parse, metavar="N", help="points of a shape (1000)")
    add("--noise", type=NOISES.parse, metavar="X", help="of a shape (each has its own)")
    add("--seed", type=SEEDS.parse, metavar="N", help="for points, split and weights (0)")


def add_training_options(parser: argparse.ArgumentParser, nargs: Any = None) -> None:
    add_data_options(parser)
    add = parser.add_argument_group("columns, by name or by position from 1").add_argument
    add("--label", metavar="COLUMN", help="what to predict (the last, or the only two-valued one)")
    add("--positive", metavar="VALUE", help="class 1 (1, yes, true, or the larger number)")
    add("--features", metavar="A,B", help="use only these")
    add("--ignore", metavar="A,B", help="leave these out")
    add("--categorical", metavar="A,B", help="treat these as categories, even if they hold numbers")
    add("--axes", metavar="A,B", help="the two to draw (those that matter most)")

    training = parser.add_argument_group("training")
    add = training.add_mutually_exclusive_group().add_argument
    add("--test-fraction", type=TEST_FRACTIONS.parse, metavar="F", help="rows held out (0.25)")
    add("--test", metavar="FILE", help="test on this table instead")
    add = training.add_argument
    add("--hidden", type=layer_sizes, nargs=nargs, metavar="N,N", help="layer sizes (10,10)")
    add("--activation", choices=list(bc.ACTIVATIONS), nargs=nargs, help="(relu)")
    add("--degree", type=DEGREES.parse, nargs=nargs, metavar="N", help="of polynomial terms (1)")
    add("--l2", type=PENALTIES.parse, nargs=nargs, metavar="X", help="penalty (cross-validated)")
    add(
        "--learning-rate",
        type=LEARNING_RATES.parse,
        nargs=nargs,
        metavar="R",
        help="(a safe one)",
    )
    add("--epochs", type=EPOCHS.parse, metavar="N", help="at most; stops on convergence (10000)")
    add("--no-scale", dest="scale", action="store_false", help="do not standardise the features")
    add_output_options(parser, "output/<FILE's stem>")


def add_output_options(parser: argparse.ArgumentParser, folder: str) -> None:
    parser.add_argument("--output", type=Path, metavar="DIR", help=f"folder ({folder})")
    parser.add_argument("--format", choices=FORMATS, help="of the figures (png)")


def parser() -> Parser:
    parser = Parser(prog="bc-lab", description="From a table to trained models and pictures.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(run: Any) -> argparse.ArgumentParser:
        # Options that are not given stay absent, so that the functions' own defaults apply.
        text, absent = run.__doc__, argparse.SUPPRESS
        command = commands.add_parser(
            run.__name__, help=text, description=text, argument_default=absent
        )
        command.set_defaults(run=run)
        return command

    command = add_command(fit)
    add_training_options(command)
    command.add_argument("--animate", action="store_true", help="also write training.gif")
    command.add_argument("--neurons", action="store_true", help="also draw each hidden unit")

    command = add_command(predict)
    command.add_argument("model", type=Path, metavar="MODEL", help="logistic.json or network.json")
    add_data_options(command)
    command.add_argument("--output", type=Path, metavar="FILE", help="(standard output)")

    command = add_command(sweep)
    add_training_options(command, nargs="+")
    command.add_argument("--model", choices=list(NAMES), help="(network; for --degree, logistic)")

    command = add_command(study)
    command.add_argument("--seeds", type=SEED_COUNTS.parse, metavar="N", help="how many (100)")
    add_output_options(command, "output/study")
    return parser


def read_tables(options: Options) -> Table:
    """Use up the reading options: return the data, and turn any test option into a table."""
    reading = {key: options.pop(key) for key in ("header", "decimal", "encoding") if key in options}
    drawing = {key: options.pop(key) for key in ("samples", "noise") if key in options}
    if "header" in reading:
        reading["header"] = reading["header"] == "yes"
    rng = np.random.default_rng(options.get("seed", 0))
    names = [options.pop("data"), *([options["test"]] if "test" in options else [])]
    built_in = [name in SHAPES and not Path(name).is_file() for name in names]
    if drawing and not any(built_in):
        raise InputError(f"--samples and --noise apply only to the shapes: {', '.join(SHAPES)}")
    data, *test = (
        shape(name, seed=rng, **drawing) if is_shape else read_table(name, **reading)
        for name, is_shape in zip(names, built_in, strict=True)
    )
    if test:
        options["test"] = test[0]
    return data


def default_output(options: Options) -> None:
    options.setdefault(
        "output", bc_utils.OUTPUT / (Path(options["data"]).stem.strip(".") or "table")
    )


def fit(options: Options) -> None:
    """Train logistic regression and the network on a table, and draw them."""
    default_output(options)
    api.fit(read_tables(options), verbose=True, **options)


def predict(options: Options) -> None:
    """Add a saved model's probability and prediction to each row of a table."""
    output = options.get("output")
    check_writable([output] if output else [], [options["model"], Path(options["data"])])
    classifier, table = load(options["model"]), read_tables(options)
    notes = table.notes[1:]  # all but the routine one
    content = predictions_csv(classifier, table, notes, terminal=not output and sys.stdout.isatty())
    for note in notes:
        print(printable(note), file=sys.stderr)
    if output:
        write_files({output: content})
    else:
        sys.stdout.buffer.write(content)


def sweep(options: Options) -> None:
    """Compare several values of --hidden, --l2, --learning-rate, --degree or --activation."""
    given = {name: options.pop(name) for name in SWEEPABLE if name in options}
    swept = [name for name, values in given.items() if len(values) > 1]
    if len(swept) != 1:
        raise InputError("give several values to exactly one option, such as --hidden 2 4 10,10")
    options |= {name: values[0] for name, values in given.items() if name not in swept}
    default_output(options)
    api.sweep(read_tables(options), swept[0], given[swept[0]], verbose=True, **options)


def study(options: Options) -> None:
    """Test the article's claims over many seeds."""
    options.setdefault("output", bc_utils.OUTPUT / "study")
    api.study(verbose=True, **options)


def main(argv: Sequence[str] | None = None) -> None:
    options = vars(parser().parse_args(argv))
    options.pop("run")(options)


def command() -> None:
    run(main)
