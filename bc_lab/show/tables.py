"""results.json → the tables and sentences that the terminal and the page both show."""

import math
from collections import Counter
from typing import Any, NamedTuple

from bc_lab.evaluate.scores import PART_NAMES
from bc_lab.limits import NAMES
from bc_lab.read.table import listing

Results = dict[str, Any]


class Grid(NamedTuple):
    heading: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold numbers
    note: str = ""


def with_interval(scores: dict[str, Any], measure: str, form: str) -> str:
    if scores[measure] is None:
        return "none"
    interval = scores.get("intervals", {}).get(measure)
    ends = " ({}–{})".format(*(format(end, form) for end in interval)) if interval else ""
    return format(scores[measure], form) + ends


def judged_rows(results: Results) -> str:
    part = results["judged_on"]
    count = sum(map(sum, results["models"][results["recommended"]][part]["confusion"]))
    return f"{count:,} {PART_NAMES[part]} rows"


def score_heading(results: Results) -> str:
    return f"On the {judged_rows(results)}, with 95% intervals:"


def score_table(results: Results) -> Grid:
    part, models = results["judged_on"], results["models"]
    forms = {"cost": ".3f", "accuracy": ".1%", "auc": ".3f"}
    rows = [
        [kind, *(with_interval(m[part], *each) for each in forms.items())]
        for kind, m in models.items()
    ]
    accuracy = results["baseline"]["test" if part == "test" else "train"]
    cost = models["logistic"][part]["base_rate_cost"]
    rows.append(["baseline", f"{cost:.3f}", f"{accuracy:.1%}", "0.500"])
    note = (
        "Cost is the mean cross entropy, so lower is better. AUC is "
        "the chance that a row of class 1 is ranked above one of class 0. The baseline gives every "
        "row the share of class 1 in training."
    )
    return Grid(["model", "cost", "accuracy", "AUC"], rows, note=note)


def cut_table(results: Results) -> Grid:
    rows = []
    for kind, model in results["models"].items():
        for name, cut in model["cuts"].items():
            shares = (cut[measure] for measure in ("sensitivity", "specificity", "precision"))
            saved = ", saved" if cut["threshold"] == model["threshold"] else ""
            where = f"{cut['threshold']:.3g} ({name}{saved})"
            rows.append([kind, where, *("none" if s is None else f"{s:.1%}" for s in shares)])
    note = (
        f"On the {judged_rows(results)}. Sensitivity is the share of class {results['positive']} "
        f"that is found, specificity the share of class {results['negative']} that is cleared, and "
        "precision the share of the flagged rows that is right. The balanced threshold is where "
        "the first two are equal out of fold. Choose one with --threshold."
    )
    return Grid(["model", "threshold", "sensitivity", "specificity", "precision"], rows, 2, note)


def ratio(value: float, per: float) -> str:
    power = per * math.log10(value)
    if abs(power) >= 4:
        return f"{10 ** (power % 1):.1f}e{math.floor(power)}"
    decimals = 3 if abs(power) < 0.04 else max(0, 2 - math.floor(power))  # more of them near 1
    return f"{10**power:,.{decimals}f}"


def leading_terms(ratios: dict[str, Any], most: int) -> dict[str, Any]:
    """They come in order of importance. One feature's many categories may not fill the table."""
    seen, kept = Counter[str](), dict[str, Any]()
    for term, odds in ratios.items():
        seen[odds["feature"]] += 1
        if len(ratios) <= most or (seen[odds["feature"]] <= most / 3 and len(kept) < most):
            kept[term] = odds
    return kept


def odds_table(results: Results, most: int) -> Grid:
    rows = []
    for term, odds in leading_terms(results["odds_ratios"], most).items():
        per = odds["per"]
        name = term if per == 1 else f"{term} (per {per:,.12g})"
        if odds["note"]:
            rows.append([name, "", odds["note"], ""])
        elif odds["p"] is None:
            rows.append([name, ratio(odds["estimate"], per), "none", ""])
        else:
            interval = f"{ratio(odds['low'], per)} to {ratio(odds['high'], per)}"
            p = "<0.001" if odds["p"] < 0.001 else f"{odds['p']:.3f}"
            rows.append([name, ratio(odds["estimate"], per), interval, p])
    note = results["odds_ratios_note"]
    if rest := len(results["odds_ratios"]) - len(rows):
        note += f" results.json has {rest:,} more terms."
    return Grid(["term", "odds ratio", "95% interval", "p"], rows, note=note)


def training_lines(results: Results) -> list[str]:
    settings, rows, models = results["settings"], results["rows"], results["models"]
    numbers = "standardised" if settings["scale"] else "centred but unscaled"
    layers = "-".join(map(str, settings["hidden"]))
    kind = f"one plain {layers} network ({numbers} numbers)"
    if not settings["plain"]:
        kind = f"an average of {models['network']['members']} networks of {layers} units"
    tested = f" and tested on {rows['test']:,}" if rows["test"] else ""
    lines = [f"Trained logistic regression and {kind} on {rows['train']:,} rows{tested}."]
    for name, model in models.items():
        how = "by cross-validation" if model["out_of_fold"] else "too few rows to tune it"
        how, scores = how if settings["l2"] is None else "as given", model["train"]
        lines.append(
            f"{NAMES[name].capitalize()}: L2 {model['l2']:.3g} ({how}), "
            f"learning rate {model['learning_rate']:.3g}, {model['epochs']:,} epochs, "
            f"training cost {scores['cost']:.3f} and accuracy {scores['accuracy']:.1%}."
        )
    return lines


def other_warnings(results: Results) -> list[str]:
    """Those on the model that is not recommended."""
    found = (warning for model in results["models"].values() for warning in model["warnings"])
    return [warning for warning in found if warning not in results["warnings"]]


def top_features(results: Results) -> str:
    rises = results["models"][results["recommended"]]["importance"]
    top = [f"{name} ({rise:.3f})" for name, rise in list(rises.items())[:5] if rise >= 0.0005]
    sentence = (
        f"What matters most, by the rise in cost when shuffled: {', '.join(top) or 'nothing'}."
    )
    if overlaps := [name for name in rises if name in results["overlaps"]]:
        sentence += (
            f" The other features nearly determine {listing(overlaps, 5)}, so do not read "
            "the importance, curve or odds ratio of any of these on its own."
        )
    return sentence
