"""fit, sweep and study from start to finish. The commands call these."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from bc_core import notebook
from bc_core.threads import in_order
from bc_lab.blas import one_blas_thread
from bc_lab.comparison import Comparison
from bc_lab.evaluate import assess
from bc_lab.evaluate.assess import Tested
from bc_lab.evaluate.odds import Odds, odds_ratios
from bc_lab.evaluate.plane import find_axes
from bc_lab.evaluate.suspects import find_suspects
from bc_lab.keywords import takes
from bc_lab.options import FitOptions, StudyOptions, SweepOptions
from bc_lab.outcome import Fit, file_names
from bc_lab.prepare.dataset import Dataset, prepare, quarters
from bc_lab.saving import check_output, warn, write
from bc_lab.show import findings, terminal
from bc_lab.show.progress import progress_bars
from bc_lab.show.study import study_figure, verdict_lines
from bc_lab.show.style import picture
from bc_lab.train import study as studies
from bc_lab.train.fitting import check_size, train_model
from bc_lab.train.folds import can_validate
from bc_lab.train.settings import Settings, settle
from bc_lab.train.sweeps import run_sweep
from bc_lab.wording import MODEL_NAMES


@takes(FitOptions)
@one_blas_thread()
def fit(options: FitOptions) -> Fit:
    """Train logistic regression and the network on a file, a DataFrame, or arrays X and y.

    The result has `.results`, as in results.json, the models `.logistic` and `.network`, and
    `.figure(name)`. Files are written only if `output` is given.
    """
    names = file_names(options)
    check_output(options, names, options.data, options.test)
    data = prepare(options.data, options.y, options, options)
    asked_plain = options.plain or options.animate or options.neurons
    settings, axes = settle(options, data, asked_plain), find_axes(data, options.axes)
    if rounds := test_rounds(data, options, settings):
        data = data.everything
    check_size(data, settings)
    suspects = find_suspects(data)
    if options.verbose:
        terminal.print_table_notes(suspects, data)

    tested, odds = train_all(data, rounds, settings, options.threshold)
    results = assess.assemble(settings, tested, odds, suspects)
    outcome = Fit(data, settings, tested, results, axes)

    if options.verbose:
        terminal.print_results(results)
    if options.output is not None:
        write(options, *outcome.files(names))
    if options.verbose:
        terminal.print_verdict(results)
    else:
        warn(findings.warnings(results))
    return outcome


def test_rounds(data: Dataset, options: FitOptions, settings: Settings) -> list[Dataset]:
    """The splits that test each quarter of a small table in turn, unless one split is asked for."""
    if options.test is not None or options.test_fraction is not None or settings.plain:
        return []
    rounds = quarters(data, settings.seed)
    return rounds if all(can_validate(each.train.groups) for each in rounds) else []


def train_all(
    data: Dataset, rounds: list[Dataset], settings: Settings, threshold: float | str
) -> tuple[dict[str, Tested], Odds]:
    """Side by side, and the slowest first."""
    with progress_bars() as progress:
        train = partial(train_model, settings=settings, progress=progress)
        jobs: list[Callable[[], Any]] = [
            partial(train, kind, each) for each in (data, *rounds) for kind in reversed(MODEL_NAMES)
        ]
        jobs.insert(2, partial(odds_ratios, data, settings.degree))
        network, logistic, odds, *others = in_order(lambda job: job(), jobs)
    tested = {}
    for saved in (logistic, network):
        own = [assess.with_threshold(each, threshold) for each in others if each.kind == saved.kind]
        tested[saved.kind] = Tested(assess.with_threshold(saved, threshold), own)
    return tested, odds


@takes(SweepOptions)
@one_blas_thread()
def sweep(options: SweepOptions) -> pd.DataFrame:
    """Train one plain model for each value of a setting. Returns a row of scores for each."""
    name = f"sweep.{options.format}"
    check_output(options, [name], options.data, options.test)
    data = prepare(options.data, options.y, options, options)
    axes, suspects = find_axes(data, options.axes), find_suspects(data)
    if options.verbose:
        terminal.print_table_notes(suspects, data)
    else:
        warn(findings.on_suspects(suspects))
    with progress_bars() as progress:
        comparison = Comparison(data, run_sweep(data, options, progress), axes)

    if options.verbose:
        terminal.print_table(comparison.printed())
    if options.output is not None or notebook.is_running():
        drawing = comparison.drawing()
        notebook.show(lambda: picture(drawing, "png").content)
    if options.output is not None:
        drawn = picture(drawing, options.format)
        write(options, {name: drawn.content}, drawn.lacks_glyphs)
    problems = list(map(findings.trial_problem, comparison.trials))
    columns = {options.setting: list(options.values), **comparison.columns(), "problem": problems}
    return pd.DataFrame(columns)


@takes(StudyOptions)
def study(options: StudyOptions) -> pd.DataFrame:
    """Repeat the article's four experiments over many seeds. Returns a row for each run."""
    name = f"study.{options.format}"
    check_output(options, ["runs.csv", "verdicts.txt", name])
    with progress_bars() as progress:
        runs = studies.run_study(options.seeds, options.points, progress)
    lines = verdict_lines(runs)
    if options.verbose:
        terminal.print_lines(lines)
    if options.output is not None:
        files = {
            "runs.csv": runs[studies.COLUMNS].to_csv(index=False, lineterminator="\n").encode(),
            "verdicts.txt": "".join(f"{line}\n" for line in lines).encode(),
            name: picture(partial(study_figure, runs), options.format).content,
        }
        write(options, files)
    return runs
