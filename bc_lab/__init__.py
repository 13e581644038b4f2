"""From your own table to trained models and pictures. docs/lab.md is the reference."""

from bc_core.checks import InputError
from bc_lab.api import fit, study, sweep
from bc_lab.evaluate.studies import verdicts
from bc_lab.model.classifier import load
from bc_lab.model.predictions import predict
from bc_lab.read.reader import read_table
from bc_lab.read.shapes import shape

__all__ = [
    "InputError",
    "fit",
    "load",
    "predict",
    "read_table",
    "shape",
    "study",
    "sweep",
    "verdicts",
]
