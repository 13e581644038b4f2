"""One setting at several values, on the same split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bc_core.errors import DivergenceError, InputError
from bc_lab.limits import NAMES, SWEEPABLE
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.fitting import learn_encoder, train_model
from bc_lab.train.settings import Progress, Settings, Trained

MOST_VALUES = 12


class Trial(NamedTuple):
    title: str
    trained: Trained | None  # None if it diverged
    problem: str


def run_sweep(
    data: Dataset,
    settings: Settings,
    name: str,
    values: Sequence[Any],
    kind: str | None,
    progress: Progress,
) -> list[Trial]:
    kind = kind or ("logistic" if name == "degree" else "network")
    if name not in SWEEPABLE or not 2 <= len(values) <= MOST_VALUES:
        raise InputError(
            f"a sweep takes 2 to {MOST_VALUES} values of one of {', '.join(SWEEPABLE)}"
        )
    if kind not in NAMES or (kind == "logistic" and name in ("hidden", "activation")):
        raise InputError(f"cannot sweep {name} for the model {kind!r}. Use the network")
    variants = [replace(settings, **{name: value}) for value in values]
    encoders = [learn_encoder(kind, data, variant) for variant in variants]

    trials = []
    for value, variant, encoder in zip(values, variants, encoders, strict=True):
        shown = ",".join(map(str, value)) if name == "hidden" else value
        title = f"{SWEEPABLE[name]} {shown}".removesuffix(".0")
        try:
            trained = train_model(kind, data, encoder, variant, progress, validate=False)
        except DivergenceError as error:
            trials.append(Trial(title, None, str(error).split(". ")[0]))
            continue
        if variant.l2 is None:
            title += f" (L2 {trained.descent.l2:g})"
        unsettled = "" if trained.descent.converged else "has not converged"
        trials.append(Trial(title, trained, trained.fault or unsettled))
    return trials
