"""fit, sweep and study from start to finish. The commands call these."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow

from bc_core import notebook
from bc_core.checks import check_choice
from bc_core.errors import InputError
from bc_core.files import check_writable, write_files
from bc_core.threads import in_order
from bc_lab.blas import one_blas_thread
from bc_lab.comparison import Comparison
from bc_lab.evaluate import claims, results
from bc_lab.evaluate.odds import odds_ratios
from bc_lab.evaluate.plane import find_axes
from bc_lab.evaluate.suspects import table_warnings
from bc_lab.limits import FORMATS, NAMES
from bc_lab.outcome import Fit, file_names
from bc_lab.prepare.dataset import Choices, Dataset, prepare
from bc_lab.prepare.inputs import Names
from bc_lab.read.reader import Reading, is_shape
from bc_lab.read.shapes import shape
from bc_lab.read.table import Table
from bc_lab.show import terminal
from bc_lab.show.progress import progress_bars
from bc_lab.show.study import study_figure
from bc_lab.show.style import picture
from bc_lab.train import study as studies
from bc_lab.train.ensemble import MEMBER_HIDDEN
from bc_lab.train.fitting import learn_encoder, train_model
from bc_lab.train.folds import can_validate
from bc_lab.train.settings import Settings
from bc_lab.train.sweeps import run_sweep

Folder = str | Path | None
Reference = Mapping[str | int, Any] | Sequence[str] | str | None


@one_blas_thread()
def fit(
    data: Any, y: Any = None, *,
    label: str | int | None = None, positive: Any = None,
    features: Names = None, ignore: Names = None, categorical: Names = None,
    reference: Reference = None, group: str | int | None = None,
    header: bool | None = None, decimal: str | None = None,
    encoding: str | None = None, sheet: str | int | None = None,
    test: Any = None, test_fraction: float = 0.25,
    plain: bool = False, hidden: Sequence[int] | None = None, activation: str = "relu",
    degree: int | None = None, l2: float | None = None, learning_rate: float | None = None,
    epochs: int = 10_000, scale: bool = True, seed: int = 0, threshold: float | str = 0.5,
    axes: Names = None, animate: bool = False, neurons: bool = False,
    output: Folder = None, format: str = "png", verbose: bool = False,
) -> Fit:  # fmt: skip
    """Train logistic regression and the network on a file, a DataFrame, or arrays X and y.

    The keywords are the options of `bc-lab fit`. Files are written only if `output` is given.
    """
    given = locals() | {"plain": plain or animate or neurons}
    results.check_threshold(threshold)
    names = file_names(format, animate, neurons)
    check_output(output, names, format, data, test)
    dataset, settings = set_up(given)
    chosen_axes = find_axes(dataset, axes)
    encoders = {kind: learn_encoder(kind, dataset, settings) for kind in NAMES}
    suspects = table_warnings(dataset)
    if verbose:
        terminal.print_table_notes(suspects, dataset.notes)

    with progress_bars() as progress:
        jobs: list[Any] = [
            partial(train_model, k, dataset, encoders[k], settings, progress)
            for k in reversed(NAMES)
        ]
        jobs.append(partial(odds_ratios, dataset, settings.degree))
        network, logistic, odds = in_order(lambda job: job(), jobs)
    models = {m.kind: results.with_threshold(dataset, m, threshold) for m in (logistic, network)}
    found = results.assemble(dataset, settings, models, odds, suspects)
    outcome = Fit(dataset, settings, models, found, chosen_axes)

    if verbose:
        terminal.print_results(found)
    if output is not None:
        write(output, *outcome.files(names), verbose)
    if verbose:
        terminal.print_verdict(found, suspects)
    else:
        for warning in found["warnings"]:
            warnings.warn(warning, stacklevel=3)
    return outcome


@one_blas_thread()
def sweep(
    data: Any, setting: str, values: Sequence[Any], *, y: Any = None, model: str | None = None,
    label: str | int | None = None, positive: Any = None,
    features: Names = None, ignore: Names = None, categorical: Names = None,
    reference: Reference = None, group: str | int | None = None,
    header: bool | None = None, decimal: str | None = None,
    encoding: str | None = None, sheet: str | int | None = None,
    test: Any = None, test_fraction: float = 0.25,
    hidden: Sequence[int] | None = None, activation: str = "relu",
    degree: int | None = None, l2: float | None = None, learning_rate: float | None = None,
    epochs: int = 10_000, scale: bool = True, seed: int = 0,
    axes: Names = None, output: Folder = None, format: str = "png", verbose: bool = False,
) -> pd.DataFrame:  # fmt: skip
    """Train one plain model for each value of a setting. Returns a row of scores for each."""
    given, name = locals() | {"plain": True}, f"sweep.{format}"
    check_output(output, [name], format, data, test)
    dataset, settings = set_up(given)
    chosen_axes, suspects = find_axes(dataset, axes), table_warnings(dataset)
    if verbose:
        terminal.print_table_notes(suspects, dataset.notes)
    else:
        for warning in suspects:
            warnings.warn(warning, stacklevel=3)
    with progress_bars() as progress:
        trials = run_sweep(dataset, settings, setting, values, model, progress)

    comparison = Comparison(dataset, trials, chosen_axes)
    if verbose:
        terminal.print_table(comparison.grid())
    if output is not None or notebook.is_running():
        drawing = comparison.drawing()
        notebook.show(lambda: picture(drawing, "png").content)
    if output is not None:
        content, lacks_glyphs = picture(drawing, format)
        write(output, {name: content}, lacks_glyphs, verbose)
    problems = [trial.problem for trial in trials]
    return pd.DataFrame({setting: list(values), **comparison.columns(), "problem": problems})


def study(
    seeds: int = 100,
    *,
    points: str = "fresh",
    output: Folder = None,
    format: str = "png",
    verbose: bool = False,
) -> pd.DataFrame:
    """Repeat the article's experiments, on "fresh" points or the "article"'s. Returns the runs."""
    name = f"study.{format}"
    check_output(output, ["runs.csv", "verdicts.txt", name], format)
    with progress_bars() as progress:
        runs = studies.run_study(seeds, points, progress)
    lines = claims.verdict_lines(runs)
    if verbose:
        terminal.print_lines(lines)
    if output is not None:
        files = {
            "runs.csv": runs[studies.COLUMNS].to_csv(index=False, lineterminator="\n").encode(),
            "verdicts.txt": "".join(f"{line}\n" for line in lines).encode(),
            name: picture(partial(study_figure, runs), format).content,
        }
        write(output, files, False, verbose)
    return runs


def set_up(given: dict[str, Any]) -> tuple[Dataset, Settings]:
    """Sort a call's keywords into those for reading, for the table and for training."""

    def own(kind: type) -> dict[str, Any]:
        return {f.name: given[f.name] for f in fields(kind) if given.get(f.name) is not None}

    settings, data = Settings(**own(Settings)), given["data"]
    if not settings.hidden:
        raise InputError("the network needs a hidden layer. Logistic regression is trained anyway")
    if is_shape(data):
        data = shape(data, seed=settings.seed)
    reading, choices = Reading(**own(Reading)), Choices(**own(Choices))
    dataset = prepare(data, given["y"], reading, choices, settings.scale, settings.seed)
    pyarrow.default_memory_pool().release_unused()  # the cells as typed
    # The lessons and the textbooks' results need the plain network, and an average needs folds.
    set_by_hand = any(given[name] is not None for name in ("degree", "l2", "learning_rate"))
    too_few = not can_validate(dataset.parts["train"].groups)
    if settings.plain or set_by_hand or not settings.scale or dataset.heading.simulated or too_few:
        return dataset, replace(settings, plain=True)
    if given["hidden"] is None:
        settings = replace(settings, hidden=MEMBER_HIDDEN)
    return dataset, settings


def check_output(output: Folder, names: Iterable[str], format: str, *inputs: Any) -> None:
    check_choice("format", format, FORMATS)
    sources = (data.source if isinstance(data, Table) else data for data in inputs)
    files = [Path(source) for source in sources if isinstance(source, str | Path)]
    if output is not None:
        check_writable((Path(output, name) for name in names), files)


def write(output: str | Path, files: dict[str, bytes], lacks_glyphs: bool, verbose: bool) -> None:
    write_files({Path(output, name): content for name, content in files.items()})
    if lacks_glyphs:
        warnings.warn(
            "No font has all the characters in these figures. Install Noto Sans CJK.", stacklevel=3
        )
    if verbose:
        terminal.print_lines([f"Wrote {', '.join(files)} to {output}"])
