"""One setting at several values, on the same split."""

from dataclasses import replace
from typing import Any, NamedTuple

from bc_core.errors import DivergenceError, InputError
from bc_lab.keywords import checked
from bc_lab.options import SweepOptions
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.fitting import check_size, train_model
from bc_lab.train.settings import Progress, settle
from bc_lab.train.trained import Trained

MOST_VALUES = 12


class Trial(NamedTuple):
    setting: str
    value: Any
    tuned: bool  # whether its L2 was chosen by cross-validation
    trained: Trained | None
    diverged_at: int | None = None


def run_sweep(data: Dataset, options: SweepOptions, progress: Progress) -> list[Trial]:
    name, values = options.setting, options.values
    kind = options.model or ("logistic" if name == "degree" else "network")
    if not 2 <= len(values) <= MOST_VALUES:
        raise InputError(f"a sweep takes 2 to {MOST_VALUES} values, not {len(values)}")
    if kind == "logistic" and name in ("hidden", "activation"):
        raise InputError(f"cannot sweep {name} for the model {kind!r}. Use the network")
    changed = (checked(replace(options, **{name: value})) for value in values)
    variants = [settle(each, data, asked_plain=True) for each in changed]
    for variant in variants:
        check_size(data, variant)

    trials = []
    for value, variant in zip(values, variants, strict=True):
        try:
            trained = train_model(kind, data, variant, progress, validate=False)
            trials.append(Trial(name, value, variant.l2 is None, trained))
        except DivergenceError as error:
            trials.append(Trial(name, value, variant.l2 is None, None, error.epoch))
    return trials
