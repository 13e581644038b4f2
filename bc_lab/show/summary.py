"""The page's first screen, for a reader who knows no statistics."""

from bc_lab.evaluate.results import Direction, Evidence, Results, Shape
from bc_lab.show.findings import on_the_split
from bc_lab.wording import IN_A_SENTENCE, SUBJECTS, percent


def outcome(results: Results, value: str | None = None) -> str:
    """Such as "Churn = 1", or "pressure >=140"."""
    value = value or results.positive
    return f"{results.label} {value}" if value[0] in "<>" else f"{results.label} = {value}"


def on_direction(found: Direction, results: Results) -> str:
    if found.feature in results.overlaps:
        return f"{found.feature}: it moves with other columns, so it has no direction of its own"
    ways = {
        Shape.RISES: "the higher it is, the likelier",
        Shape.FALLS: "the higher it is, the less likely",
        Shape.PEAKS: f"likeliest near {found.highest}",
        Shape.DIPS: f"least likely near {found.lowest}",
        Shape.CATEGORIES: f"likeliest for {found.highest}, least likely for {found.lowest}",
    }
    return f"{found.feature}: {ways[found.shape]}"


def which_model(results: Results) -> str:
    kind, evidence = results.recommended, results.verdict.evidence
    if evidence not in (Evidence.LEARNED, Evidence.UNCONFIRMED):
        return "Neither yet. These rows do not show that either model does better than guessing."
    why = {
        "logistic": "It is the simpler one, and the network is not clearly better.",
        "network": "It is clearly better than logistic regression.",
    }
    doubt = " But the test rows are too few to confirm that it works."
    return f"{SUBJECTS[kind]}, in {kind}.json. {why[kind]}" + (
        doubt if evidence is Evidence.UNCONFIRMED else ""
    )


def answers(results: Results) -> dict[str, str]:
    [label] = (column for column in results.columns if column.role == "label")
    ones, zeros = label.commonest.values()
    target, name = outcome(results), IN_A_SENTENCE[results.recommended]
    found = {
        "What is predicted": (
            f"Whether a row has {target}, as {percent(ones / (ones + zeros), 0)} of these "
            f"{ones + zeros:,} rows do."
        ),
        "Which model to use": which_model(results),
    }
    scores = results.best.held_out
    if results.verdict.evidence is not Evidence.LEARNED or not (scores and scores.intervals.auc):
        return found
    auc, low, high = (percent(each or 0, 0) for each in (scores.auc, *scores.intervals.auc))
    [tenth] = (gain for gain in results.best.gains if gain.top == 0.1)
    return found | {
        "How good it is": (
            f"Given one row with {target} and one without, {name} tells which is which {auc} of "
            f"the time (probably {low} to {high}). Guessing gets 50%. {on_the_split(results)}"
        ),
        "Where to look first": (
            f"The tenth of the rows that {name} ranks highest holds {percent(tenth.found, 0)} of "
            f"all with {target}. Of that tenth, {percent(tenth.precision, 0)} have it."
        ),
    }
