"""Every option of the lab, once: its type, default, help and limits.

The commands' flags, the functions' keywords and the estimator's parameters all come from here.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass
from pathlib import Path
from typing import Any

from bc_core import checks
from bc_core.checks import Range
from bc_core.errors import InputError
from bc_core.model import ACTIVATIONS
from bc_lab.keywords import OneOf, option
from bc_lab.wording import MODEL_NAMES

Name = str | int
Names = Iterable[Name] | Name | None

PROBABILITIES = Range(float, 0, 1)
TABLES = "a path, a shape's name, a DataFrame, a 2-D array or a table"
SWEEPABLE = ("hidden", "l2", "learning_rate", "degree", "activation")


class YesOrNo:
    def check(self, name: str, value: Any) -> None:
        if value not in (True, False):
            raise InputError(f"{name} must be True or False, not {value!r}")

    def parse(self, text: str) -> bool:
        return OneOf(("yes", "no")).parse(text) == "yes"


class Layers:
    parse = staticmethod(checks.parse_hidden)

    def check(self, name: str, value: Any) -> None:
        if not checks.check_hidden(value):
            raise InputError("the network needs a layer. Logistic regression is trained anyway")


class Threshold:
    def check(self, name: str, value: Any) -> None:
        if value != "balanced":
            PROBABILITIES.check(f'{name}, unless it is "balanced",', value)

    def parse(self, text: str) -> float | str:
        return text if text == "balanced" else PROBABILITIES.parse(text)


def switch(default: bool, help: str) -> Any:
    return option(default, help, action="store_false" if default else "store_true")


@dataclass(kw_only=True, eq=False)
class Reading:
    """Reading, worked out from the file unless given."""

    header: bool | None = option(None, "whether there is a header", "yes|no", YesOrNo())
    decimal: str | None = option(None, "the decimal mark: . or ,", "MARK", OneOf((".", ",")))
    encoding: str | None = option(None, "if not UTF-8, UTF-16 or Windows-1252", "NAME")
    sheet: Name | None = option(None, "the sheet of a workbook", "NAME")


@dataclass(kw_only=True, eq=False)
class Columns:
    """Columns, by name or by position from 1, worked out unless given."""

    features: Names = option(None, "use only these", "A,B")
    ignore: Names = option(None, "leave these out", "A,B")
    categorical: Names = option(None, "treat these as categories, even if numbers", "A,B")
    reference: Mapping[Name, Any] | Sequence[str] | str | None = option(
        None, "the category to compare with", "COLUMN=VALUE", action="append"
    )
    group: Name | None = option(None, "keep rows that share it together, or none", "COLUMN")
    time: Name | None = option(None, "test on the rows that are latest in it, or none", "COLUMN")
    count: Name | None = option(None, "how many rows each row stands for, or none", "COLUMN")
    missing: Mapping[Name, Any] | Sequence[str] | str | None = option(
        None, "values that stand for a gap; none for no such value", "COLUMN=A,B", action="append"
    )


@dataclass(kw_only=True, eq=False)
class Task(Columns, Reading):
    """The label and the test."""

    label: Name | None = option(None, "what to predict (the last column, if it fits)", "COLUMN")
    positive: Any = option(
        None, "class 1: a value, several as A,B, or a cut such as '>=140'", "VALUE"
    )
    test: Any = option(None, "test on this table; in Python also on (X, y)", "FILE")
    test_fraction: float | None = option(
        None,
        "hold out this share once (0.25; in a small table, each quarter in turn)",
        "F",
        Range(float, 0, 0.95),
    )


@dataclass(kw_only=True, eq=False)
class Training:
    """Training. The last four ask for the plain network."""

    hidden: Sequence[int] | None = option(None, "the network's layer sizes", "N,N", Layers())
    activation: str = option("relu", ", ".join(ACTIVATIONS), "NAME", OneOf(ACTIVATIONS))
    epochs: int = option(10_000, "at most", "N", checks.EPOCHS)
    seed: int = option(0, "for shapes, split and weights", "N", checks.SEEDS)
    degree: int | None = option(None, "add products up to this degree", "N", Range(int, 1, 20))
    l2: float | None = option(None, "the penalty (cross-validated)", "X", checks.PENALTIES)
    learning_rate: float | None = option(None, "the step (a safe one)", "R", checks.LEARNING_RATES)
    scale: bool = switch(True, "numbers are standardised, unless this is turned off")


@dataclass(kw_only=True, eq=False)
class Models(Training):
    """The models."""

    plain: bool = switch(False, "one network on standardised numbers, not an average")
    threshold: float | str = option(0.5, "class 1 lies above it; or balanced", "P", Threshold())


@dataclass(kw_only=True, eq=False)
class Output:
    """Output."""

    output: str | Path | None = option(None, "the folder for the files", "DIR", type=Path)
    verbose: bool = option(False, "print the report, in place of raising its warnings")


@dataclass(kw_only=True, eq=False)
class Figures(Output):
    """Figures."""

    format: str = option("png", "png, svg or pdf", "NAME", OneOf(("png", "svg", "pdf")))


@dataclass(kw_only=True, eq=False)
class Drawing(Figures):
    """The plane."""

    axes: Names = option(None, "the two features to draw (those that matter most)", "A,B")


@dataclass(eq=False)
class FitOptions(Drawing, Models, Task):
    """More pictures, of the plain network."""

    data: Any = option(MISSING, TABLES)
    y: Any = option(None, "the labels, if they are not in the table")
    _: KW_ONLY
    animate: bool = switch(False, "also write training.gif")
    neurons: bool = switch(False, "also draw each hidden unit")


@dataclass(eq=False)
class SweepOptions(Drawing, Training, Task):
    """The sweep."""

    data: Any = option(MISSING, TABLES)
    setting: str = option(MISSING, ", ".join(SWEEPABLE), values=OneOf(SWEEPABLE))
    values: Sequence[Any] = option(MISSING, "2 to 12 values of that setting")
    _: KW_ONLY
    y: Any = option(None, "the labels, if they are not in the table")
    model: str | None = option(
        None, "network, or for a sweep of the degree, logistic", "NAME", OneOf(MODEL_NAMES)
    )


@dataclass(eq=False)
class StudyOptions(Figures):
    """The study."""

    seeds: int = option(100, "how many", "N", Range(int, 1, 100_000))
    _: KW_ONLY
    points: str = option(
        "fresh", "fresh for each seed, or article for all", "KIND", OneOf(("fresh", "article"))
    )


@dataclass(eq=False)
class Applying(Reading):
    """A model and new rows."""

    model: Any = option(MISSING, "a model, or the path of a saved one")
    data: Any = option(MISSING, TABLES)


@dataclass(kw_only=True, eq=False)
class PredictOptions(Applying):
    """Predicting."""

    threshold: float | None = option(None, "for class 1 (the model's)", "P", PROBABILITIES)
    reasons: int = option(
        0,
        "add the features that move each row's probability most, against their average. For the "
        "network, each is what putting that feature alone at its average would undo",
        "N",
        Range(int, 0, 100),
    )


@dataclass(kw_only=True, eq=False)
class CheckOptions(Output, Applying):
    """Checking."""


@dataclass(eq=False)
class ReadOptions(Reading):
    """The file."""

    path: str | Path = option(MISSING, "the file, or - for standard input")
