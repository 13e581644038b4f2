"""fit, sweep and study from start to finish: check, train, draw, write. The commands call these."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from bc_core.checks import InputError
from bc_core.figures import render
from bc_core.files import check_writable, write_files
from bc_lab.evaluate import studies
from bc_lab.model.classifier import json_bytes
from bc_lab.prepare.dataset import Names
from bc_lab.read.table import Table
from bc_lab.show import animation as learning
from bc_lab.show import figures
from bc_lab.show import terminal as report
from bc_lab.show.view import FORMATS, View, find_axes, most_important, slide_style
from bc_lab.train import sweeps
from bc_lab.train.fitting import Fit, fit_both, set_up

Folder = str | Path | None


def check_output(output: Folder, names: Iterable[str], format: str, *inputs: Any) -> None:
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    sources = (data.source if isinstance(data, Table) else data for data in inputs)
    files = [Path(source) for source in sources if isinstance(source, str | Path)]
    if output is not None:
        check_writable((Path(output, name) for name in names), files)


def write(output: Folder, makers: dict[str, Callable[[], Any]], verbose: bool) -> None:
    """Make each file's content, as bytes or a figure, and then write them all."""
    if output is None:
        return
    files = {}
    with slide_style(), warnings.catch_warnings(record=True) as caught:
        for name, make in makers.items():
            made, path = make(), Path(output, name)
            files[path] = made if isinstance(made, bytes) else render(made, path.suffix[1:])
    write_files(files)
    if any("Glyph" in str(warning.message) for warning in caught):
        report.print_lines(
            ["No font has all the characters in these figures. Install Noto Sans CJK."]
        )
    if verbose:
        report.print_lines([f"Wrote {', '.join(makers)} to {output}"])


def fit(
    data: Any,
    y: Any = None,
    *,
    output: Folder = None,
    format: str = "png",
    axes: Names = (),
    animate: bool = False,
    neurons: bool = False,
    verbose: bool = False,
    **options: Any,
) -> Fit:
    """Train logistic regression and the network on a file, a DataFrame, or arrays X and y.

    The keywords are the options of `bc-lab fit`. Files are written only if `output` is given.
    """
    dataset, settings = set_up(data, y, options)
    chosen_axes = find_axes(dataset, axes)
    makers: dict[str, Callable[[], Any]] = {
        f"decision_boundary.{format}": lambda: figures.boundary_figure(result, view),
        f"diagnostics.{format}": lambda: figures.diagnostics_figure(result),
        "logistic.json": lambda: result.logistic.to_json(),
        "network.json": lambda: result.network.to_json(),
        "results.json": lambda: json_bytes(result.results),
    }
    if animate:
        makers["training.gif"] = lambda: learning.training_gif(result, view)
    if neurons:
        makers[f"neurons.{format}"] = lambda: learning.neurons_figure(result, view)
    check_output(output, makers, format, data, options.get("test"))

    report.print_lines(dataset.notes if verbose else [])
    result: Fit = fit_both(dataset, settings)
    if verbose:
        report.print_results(result.results)
    if output is not None:
        chosen_axes = chosen_axes or most_important(dataset, list(result.models.values()))
        view: View = View(dataset, result.network.encoder, chosen_axes)
        write(output, makers, verbose)
    return result


def sweep(
    data: Any,
    setting: str,
    values: Sequence[Any],
    *,
    y: Any = None,
    model: str | None = None,
    output: Folder = None,
    format: str = "png",
    axes: Names = (),
    verbose: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Train one model for each value of a setting. Returns a row of scores for each."""
    dataset, settings = set_up(data, y, options)
    chosen_axes, name = find_axes(dataset, axes), f"sweep.{format}"
    check_output(output, [name], format, data, options.get("test"))
    report.print_lines(dataset.notes if verbose else [])
    panels = sweeps.run_sweep(dataset, settings, setting, values, model)

    measures = [(part, measure) for part in dataset.parts for measure in ("cost", "accuracy")]
    columns = {
        f"{part}_{measure}": [
            p.trained.scores[part][measure] if p.trained else None for p in panels
        ]
        for part, measure in measures
    }
    if verbose:
        rows = [
            [panel.title, *("" if v is None else f"{v:.4f}" for v in scores), panel.problem]
            for panel, *scores in zip(panels, *columns.values(), strict=True)
        ]
        report.print_table(["", *(" ".join(measure) for measure in measures), ""], rows)
    write(output, {name: partial(sweeps.sweep_figure, dataset, panels, chosen_axes)}, verbose)
    problems = [panel.problem for panel in panels]
    return pd.DataFrame({setting: list(values), **columns, "problem": problems})


def study(
    seeds: int = 100, *, output: Folder = None, format: str = "png", verbose: bool = False
) -> pd.DataFrame:
    """Repeat the article's experiments on fresh points. Returns a row for each run."""
    makers: dict[str, Callable[[], Any]] = {
        "runs.csv": lambda: runs[studies.COLUMNS].to_csv(index=False, lineterminator="\n").encode(),
        "verdicts.txt": lambda: "".join(f"{line}\n" for line in lines).encode(),
        f"study.{format}": lambda: studies.study_figure(runs),
    }
    check_output(output, makers, format)
    runs: pd.DataFrame = studies.run_study(seeds)
    lines: list[str] = studies.verdict_lines(runs)
    report.print_lines(lines if verbose else [])
    write(output, makers, verbose)
    return runs
