"""From your own table to trained models and pictures. docs/lab.md is the reference."""

from bc_command import InputError
from bc_lab.api import fit, study, sweep
from bc_lab.model import load
from bc_lab.predictions import predict
from bc_lab.reader import read_table
from bc_lab.shapes import shape
from bc_lab.studies import verdicts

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
