"""From your own table to trained models and a report. docs/lab.md is the reference.

Each name is imported at its first use, so that predicting loads no training code.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bc_core.errors import InputError
    from bc_lab.api import fit, study, sweep
    from bc_lab.checking import check
    from bc_lab.estimator import Estimator  # noqa: F401 (it needs scikit-learn, so * skips it)
    from bc_lab.evaluate.claims import verdicts
    from bc_lab.model.classifier import load
    from bc_lab.model.predictions import predict
    from bc_lab.read.reader import read_table
    from bc_lab.read.shapes import shape

__all__ = [
    "InputError",
    "check",
    "fit",
    "load",
    "predict",
    "read_table",
    "shape",
    "study",
    "sweep",
    "verdicts",
]

HOMES = {
    "InputError": "bc_core.errors",
    "Estimator": "bc_lab.estimator",
    "check": "bc_lab.checking",
    "fit": "bc_lab.api",
    "study": "bc_lab.api",
    "sweep": "bc_lab.api",
    "verdicts": "bc_lab.evaluate.claims",
    "load": "bc_lab.model.classifier",
    "predict": "bc_lab.model.predictions",
    "read_table": "bc_lab.read.reader",
    "shape": "bc_lab.read.shapes",
}


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'bc_lab' has no attribute {name!r}")
    return getattr(importlib.import_module(HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
