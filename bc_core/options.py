"""The options of `python binary_classification.py`."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bc_core import checks
from bc_core.command import Parser


def parse_options(argv: Sequence[str] | None, **defaults: Any) -> Namespace:
    parser = Parser(description="Reproduce the article and the cost-function tutorial.")
    add = parser.add_argument
    add("--fresh", action="store_true", help="draw new points instead of the article's own")
    add("--samples", type=checks.SAMPLES.parse, metavar="N", help="fresh points in each set")
    add("--seed", type=checks.SEEDS.parse, default=0, metavar="N", help="of points and weights (0)")
    add("--hidden", type=checks.parse_hidden, metavar="N,N", help="layer sizes (10,10)")
    add("--epochs", type=checks.EPOCHS.parse, metavar="N", help="steps (20000)")
    add("--learning-rate", type=checks.LEARNING_RATES.parse, metavar="R", help="step size (0.1)")
    add("--no-compile", action="store_true", help="one session.run for each step, without XLA")
    add("--output", type=Path, metavar="DIR", help="folder (output)")
    add("--quiet", action="store_true", help="print no log lines")
    parser.set_defaults(**defaults)
    return parser.parse_args(argv)
