"""Odds ratios → their table, and the note below it."""

import math
from collections import Counter

from bc_lab.evaluate.results import Obstacle, OddsFit, OddsRatio, Results
from bc_lab.show.tables import Printed
from bc_lab.wording import counted


def ratio(value: float, per: float) -> str:
    power = per * math.log10(value)
    if abs(power) >= 4:
        return f"{10 ** (power % 1):.1f}e{math.floor(power)}"
    decimals = 3 if abs(power) < 0.04 else max(0, 2 - math.floor(power))  # more of them near 1
    return f"{10**power:,.{decimals}f}"


def leading_terms(ratios: dict[str, OddsRatio], most: int) -> dict[str, OddsRatio]:
    """They come in order of importance. One feature's many categories may not fill the table."""
    seen, kept = Counter[str](), dict[str, OddsRatio]()
    for term, odds in ratios.items():
        seen[odds.feature] += 1
        if len(ratios) <= most or (seen[odds.feature] <= most / 3 and len(kept) < most):
            kept[term] = odds
    return kept


def odds_row(term: str, odds: OddsRatio) -> list[str]:
    name = term if odds.per == 1 else f"{term} (per {odds.per:,.12g})"
    if odds.estimate is None:
        return [name, "", str(odds.note), ""]
    if odds.p is None or odds.low is None or odds.high is None:
        return [name, ratio(odds.estimate, odds.per), "none", ""]
    estimate, low, high = (ratio(each, odds.per) for each in (odds.estimate, odds.low, odds.high))
    return [name, estimate, f"{low} to {high}", "<0.001" if odds.p < 0.001 else f"{odds.p:.3f}"]


def odds_table(results: Results, most: int) -> Printed:
    rows = [odds_row(*each) for each in leading_terms(results.odds_ratios, most).items()]
    note = on_the_fit(results)
    if rest := len(results.odds_ratios) - len(rows):
        note += f" results.json has {rest:,} more terms."
    return Printed(["term", "odds ratio", "95% interval", "p"], rows, note=note)


def on_obstacle(fit: OddsFit) -> str:
    terms = sum(fit.terms.values())
    match fit.obstacle:
        case Obstacle.TOO_FEW_ROWS:
            [(largest, count)] = Counter(fit.terms).most_common(1)
            cure = "more rows or fewer --features"
            if count > terms / 2 > 5:
                cure = f"--ignore {largest}, which has {count}"
            rows = counted(fit.rarer, "row")
            return f"the rarer class has {rows} for {counted(terms, 'term')}. Try {cure}."
        case Obstacle.TOO_FEW_GROUPS:
            return f"{counted(fit.groups or 0, 'group')} of rows are too few."
        case Obstacle.TOO_LARGE:
            count = f"{terms:,} terms" if terms else "the terms"
            return f"{count} × {fit.rows:,} rows are too many. Try fewer --features."
    return "no term varies."


def on_the_fit(results: Results) -> str:
    fit = results.odds_ratios_note
    if not results.odds_ratios:
        return f"No odds ratios: {on_obstacle(fit)}"
    note = (
        f"From an unpenalised logistic fit on all {fit.rows:,} labelled rows, not the saved model."
    )
    if fit.obstacle:
        rough = ", and rough estimates" if fit.obstacle is Obstacle.TOO_FEW_ROWS else ""
        return f"{note} No intervals{rough}: {on_obstacle(fit)}"
    return (
        f"{note} The intervals allow for the {fit.groups:,} groups of rows." if fit.groups else note
    )
