"""Odds ratios → their table, and the note below it."""

import math
from collections import Counter

from bc_lab.evaluate.results import (
    Band,
    Estimate,
    Level,
    NoEstimate,
    Obstacle,
    OddsFit,
    OddsRatio,
    Results,
)
from bc_lab.show.tables import Printed
from bc_lab.wording import counted, listing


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


def estimate_cells(found: Estimate | None, per: float = 1) -> list[str]:
    """The ratio, its interval and p."""
    if not found:
        return ["", "", ""]
    if found.note is NoEstimate.REFERENCE:
        return ["1", found.note, ""]
    value = "" if found.estimate is None else ratio(found.estimate, per)
    if found.p is None or found.low is None or found.high is None:
        return [value, str(found.note or "none"), ""]
    interval = f"{ratio(found.low, per)} to {ratio(found.high, per)}"
    return [value, interval, "<0.001" if found.p < 0.001 else f"{found.p:.3f}"]


def events(level: Level | Band) -> str:
    return f"{level.events:,} of {level.rows:,}"


def odds_rows(term: str, odds: OddsRatio, fit: OddsFit) -> list[list[str]]:
    """Each has a name, the three `estimate_cells`, the unadjusted ratio and the events."""
    if odds.bands:
        return [
            [f"{term} {band.name}", *estimate_cells(band), "", events(band)] for band in odds.bands
        ]
    name = term if odds.per == 1 else f"{term} (per {odds.per:,.12g})"
    alone, interval, _ = estimate_cells(odds.unadjusted, odds.per)
    alone = f"{alone} ({interval})" if alone else interval
    counts = events(fit.categories[odds.feature][odds.level]) if odds.level else ""
    return [[name, *estimate_cells(odds, odds.per), alone, counts]]


def odds_table(results: Results, most: int, whole: bool) -> Printed:
    """A `whole` one has the references, the intercept, the unadjusted ratios and the events."""
    fit, terms, rows = results.odds_fit, leading_terms(results.odds_ratios, most), []
    for term, odds in terms.items():
        if whole and odds.level == 1:
            first = fit.categories[odds.feature][0]
            rows.append([f"{odds.feature}={first.name}", "1", "reference", "", "", events(first)])
        rows += odds_rows(term, odds, fit)
    if whole and fit.intercept:
        rows.append(["(intercept)", *estimate_cells(fit.intercept), "", ""])
    note = on_the_fit(results)
    if more := len(results.odds_ratios) - len(terms):
        note += f" results.json has {counted(more, 'more term')}."
    heading = ["term", "odds ratio", "95% interval", "p"]
    if whole:
        heading += ["unadjusted", f"rows of class {results.positive}"]
    return Printed(heading, [row[: len(heading)] for row in rows], note=note)


def on_obstacle(fit: OddsFit) -> str:
    terms = sum(fit.terms.values())
    match fit.obstacle:
        case Obstacle.TOO_FEW_ROWS:
            [(largest, most)] = Counter(fit.terms).most_common(1)
            cure = "more rows or fewer --features"
            if most > terms / 2 > 5:
                cure = f"--ignore {largest}, which has {most}"
            rows = counted(fit.rarer, "row")
            return f"the rarer class has {rows} for {counted(terms, 'term')}. Try {cure}."
        case Obstacle.TOO_FEW_GROUPS:
            return f"{counted(fit.groups or 0, 'group')} of rows are too few."
        case Obstacle.TOO_LARGE:
            count = f"{terms:,} terms" if terms else "the terms"
            return f"{count} × {fit.rows:,} rows are too many. Try fewer --features."
    return "no term varies."


def on_the_fit(results: Results) -> str:
    fit, ratios = results.odds_fit, results.odds_ratios
    rows = f"all {fit.rows:,} labelled rows"
    if fit.incomplete:
        rows = f"the {fit.rows:,} complete rows of {fit.rows + fit.incomplete:,}"
    sentences = [f"From an unpenalised logistic fit on {rows}, not the saved model."]
    if not ratios:
        sentences = [f"No odds ratios: {on_obstacle(fit)}"]
    elif fit.obstacle:
        rough = ", and rough estimates" if fit.obstacle is Obstacle.TOO_FEW_ROWS else ""
        sentences.append(f"No intervals{rough}: {on_obstacle(fit)}")
    elif fit.groups:
        alike = "neighbours in time" if results.split.time else f"the {fit.groups:,} groups of rows"
        sentences.append(f"The intervals allow for {alike}.")
        if any(odds.estimate and not odds.p and odds.low is None for odds in ratios.values()):
            sentences.append("A term has none where it rests on too few of them.")
    if fit.left_out:
        sentences.append(f"Left out of it for too many gaps: {listing(fit.left_out)}.")
    if bent := [term for term, odds in ratios.items() if odds.bands]:
        sentences.append(f"No straight line fits {listing(bent, 5)}, so a second fit gives bands.")
    return " ".join(sentences)
