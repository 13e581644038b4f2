"""Results → the tables and sentences that the terminal and the page both show."""

from typing import NamedTuple

from bc_lab.evaluate.results import HeldOutScores, Results, Scores
from bc_lab.show.findings import judged_rows
from bc_lab.wording import MODEL_NAMES, listing


class Printed(NamedTuple):
    """A table, as text."""

    heading: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers
    note: str = ""


def with_interval(scores: Scores, measure: str, form: str) -> str:
    if (value := getattr(scores, measure)) is None:
        return "none"
    interval = getattr(scores.intervals, measure) if isinstance(scores, HeldOutScores) else None
    ends = " ({}–{})".format(*(format(end, form) for end in interval)) if interval else ""
    return format(value, form) + ends


def score_heading(results: Results) -> str:
    return f"On the {judged_rows(results)}, with 95% intervals:"


def score_table(results: Results) -> Printed:
    forms = {"cost": ".3f", "accuracy": ".1%", "auc": ".3f"}
    rows = [
        [kind, *(with_interval(model.judged, *each) for each in forms.items())]
        for kind, model in results.models.items()
    ]
    accuracy = results.baseline.get("test", results.baseline["train"])
    rows.append(
        ["baseline", f"{results.best.judged.base_rate_cost:.3f}", f"{accuracy:.1%}", "0.500"]
    )
    note = (
        "Cost is the mean cross entropy, so lower is better. AUC is "
        "the chance that a row of class 1 is ranked above one of class 0. The baseline gives every "
        "row the share of class 1 in training."
    )
    return Printed(["model", "cost", "accuracy", "AUC"], rows, note=note)


def cut_table(results: Results, kinds: list[str]) -> Printed:
    rows = []
    for kind in kinds:
        for name, cut in results.models[kind].cuts.items():
            shares = cut.sensitivity, cut.specificity, cut.precision
            saved = ", saved" if cut.threshold == results.models[kind].threshold else ""
            where = f"{cut.threshold:.3g} ({name}{saved})"
            rows.append([kind, where, *("none" if s is None else f"{s:.1%}" for s in shares)])
    note = (
        f"On the {judged_rows(results)}. Sensitivity is the share of class {results.positive} "
        f"that is found, specificity the share of class {results.negative} that is cleared, and "
        "precision the share of the flagged rows that is right. The balanced threshold is where "
        "the first two are equal out of fold. Choose one with --threshold."
    )
    return Printed(["model", "threshold", "sensitivity", "specificity", "precision"], rows, 2, note)


def training_lines(results: Results) -> list[str]:
    settings, rows = results.settings, results.rows
    numbers = "standardised" if settings.scale else "centred but unscaled"
    layers = "-".join(map(str, settings.hidden))
    kind = f"one plain {layers} network ({numbers} numbers)"
    if not settings.plain:
        kind = f"an average of {results.models['network'].members} networks of {layers} units"
    tested = f" and tested on {rows.test:,}" if rows.test else ""
    lines = [f"Trained logistic regression and {kind} on {rows.train:,} rows{tested}."]
    for name, model in results.models.items():
        tuned = "by cross-validation" if model.out_of_fold else "too few rows to tune it"
        lines.append(
            f"{MODEL_NAMES[name].capitalize()}: L2 {model.l2:.3g} "
            f"({tuned if settings.l2 is None else 'as given'}), "
            f"learning rate {model.learning_rate:.3g}, {model.epochs:,} epochs, "
            f"training cost {model.train.cost:.3f} and accuracy {model.train.accuracy:.1%}."
        )
    return lines


def top_features(results: Results) -> str:
    rises = results.best.importance
    top = [f"{name} ({rise:.3f})" for name, rise in list(rises.items())[:5] if rise >= 0.0005]
    sentence = (
        f"What matters most, by the rise in cost when shuffled: {', '.join(top) or 'nothing'}."
    )
    if overlaps := [name for name in rises if name in results.overlaps]:
        sentence += (
            f" The other features nearly determine {listing(overlaps, 5)}, so do not read "
            "the importance, curve or odds ratio of any of these on its own."
        )
    return sentence
