"""Results → the tables and sentences that the terminal and the page both show."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bc_lab.evaluate.results import Results
from bc_lab.model.scores import HeldOutScores, Interval, Scores
from bc_lab.show.findings import judged_rows
from bc_lab.wording import IN_A_SENTENCE, MODEL_NAMES, auc_text, listing, percent

# Each score's name and form.
MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "cost": ("log loss", "{:.3f}".format),
    "accuracy": ("accuracy", percent),
    "auc": ("AUC", partial(auc_text, decimals=3)),
    "brier": ("Brier score", "{:.3f}".format),
    "calibration_slope": ("calibration slope", "{:z.2f}".format),
    "calibration_intercept": ("calibration intercept", "{:z.2f}".format),
}


class Printed(NamedTuple):
    """A table, as text."""

    heading: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers
    note: str = ""


def with_interval(
    value: float | None, interval: Interval | None, form: Callable[[float], str]
) -> str:
    if value is None:
        return "none"
    dash = " to " if interval and (interval[0] < 0 or not form(interval[1])[0].isdigit()) else "–"
    return f"{form(value)} ({dash.join(map(form, interval))})" if interval else form(value)


def score_cell(scores: Scores, measure: str) -> str:
    interval = getattr(scores.intervals, measure) if isinstance(scores, HeldOutScores) else None
    return with_interval(getattr(scores, measure, None), interval, MEASURES[measure][1])


def score_heading(results: Results) -> str:
    return f"On the {judged_rows(results)}, with 95% intervals:"


def measure_table(results: Results, measures: list[str], note: str) -> Printed:
    rows = [
        [kind, *(score_cell(model.judged, measure) for measure in measures)]
        for kind, model in results.models.items()
    ]
    return Printed(["model", *(MEASURES[measure][0] for measure in measures)], rows, note=note)


def score_table(results: Results) -> Printed:
    note = (
        "Log loss measures the error of the probabilities, so lower is better. AUC is the chance "
        "that a row of class 1 is ranked above one of class 0. The baseline gives every row the "
        "share of class 1 in training."
    )
    found = measure_table(results, ["cost", "accuracy", "auc"], note)
    accuracy = results.baseline.get("test", results.baseline["train"])
    cost = results.best.judged.base_rate_cost
    found.rows.append(["baseline", f"{cost:.3f}", percent(accuracy), "0.500"])
    return found


def calibration_table(results: Results) -> Printed:
    note = (
        "The Brier score is the mean squared error of the probabilities. A calibration slope under "
        "1 means that they are too extreme, and an intercept above 0 that they are too low."
    )
    return measure_table(results, ["brier", "calibration_slope", "calibration_intercept"], note)


def gain_table(results: Results) -> Printed:
    rows = [
        [
            percent(gain.top, 0),
            with_interval(gain.found, gain.interval, partial(percent, decimals=0)),
            percent(gain.precision, 0),
            f"{gain.threshold:.3g}",
        ]
        for gain in results.best.gains
    ]
    note = (
        f"What acting on only the rows that {IN_A_SENTENCE[results.recommended]} ranks highest "
        f"would gain, on the {judged_rows(results)}."
    )
    heading = ["top rows", f"share of class {results.positive} found", "precision", "threshold"]
    return Printed(heading, rows, note=note)


def cut_table(results: Results, kinds: list[str]) -> Printed:
    rows, measures = [], ("sensitivity", "specificity", "precision")
    for kind in kinds:
        for name, cut in results.models[kind].cuts.items():
            shares = (with_interval(getattr(cut, m), cut.intervals[m], percent) for m in measures)
            saved = ", saved" if cut.threshold == results.models[kind].threshold else ""
            where = f"{cut.threshold:.3g} ({name}{saved})"
            rows.append([kind, where, *shares])
    note = (
        f"On the {judged_rows(results)}. Sensitivity is the share of class {results.positive} "
        f"that is found, specificity the share of class {results.negative} that is cleared, and "
        "precision the share of the flagged rows that is right. The balanced threshold is where "
        "the first two are equal out of fold. Choose one with --threshold."
    )
    return Printed(["model", "threshold", *measures], rows, 2, note)


def training_lines(results: Results) -> list[str]:
    settings, rows = results.settings, results.rows
    numbers = "standardised" if settings.scale else "centred but unscaled"
    layers = "-".join(map(str, settings.hidden))
    kind = f"one plain {layers} network ({numbers} numbers)"
    if not settings.plain:
        kind = f"an average of {results.models['network'].members} networks of {layers} units"
    tested = f" and tested on {rows.test:,}" if rows.test else ""
    if results.split.rounds > 1:
        tested = ". Four more fits, each without a quarter of them, tested every row"
    lines = [f"Trained logistic regression and {kind} on {rows.train:,} rows{tested}."]
    for name, model in results.models.items():
        tuned = "by cross-validation" if model.out_of_fold else "too few rows to tune it"
        lines.append(
            f"{MODEL_NAMES[name].capitalize()}: L2 {model.l2:.3g} "
            f"({tuned if settings.l2 is None else 'as given'}), "
            f"learning rate {model.learning_rate:.3g}, {model.epochs:,} epochs, "
            f"training log loss {model.train.cost:.3f} "
            f"and accuracy {percent(model.train.accuracy)}."
        )
    return lines


def top_features(results: Results) -> str:
    rises = results.best.importance
    top = [f"{name} ({rises[name]:.3f})" for name in results.best.matters[:5]]
    sentence = (
        f"What matters most to {IN_A_SENTENCE[results.recommended]}, by the rise in log loss when "
        f"shuffled: {', '.join(top) or 'nothing clearly'}."
    )
    if overlaps := [name for name in rises if name in results.overlaps]:
        sentence += (
            f" The other features nearly determine {listing(overlaps, 5)}, so do not read "
            "the importance, curve or odds ratio of any of these on its own."
        )
    return sentence
