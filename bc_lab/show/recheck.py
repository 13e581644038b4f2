"""A check of a saved model, as sentences, tables, check.json and a page."""

import json
from typing import Any

from bc_lab.evaluate.recheck import Outcome, Recheck, Shift
from bc_lab.model.features import shown_number
from bc_lab.model.storage import json_bytes
from bc_lab.show import html
from bc_lab.show.tables import MEASURES, Printed, score_cell
from bc_lab.wording import SUBJECTS, auc_text, counted, listing, percent

SUCCESSES = (Outcome.HOLDS, Outcome.HARDER_ROWS)
FAILURES = (Outcome.WORSE, Outcome.RATE_IS_OFF)


def verdict(found: Recheck, kind: str) -> str:
    now, before, name = found.scores, found.before, SUBJECTS[kind]
    if not now:
        moved = counted(len(found.shifts), "feature") if found.shifts else "no feature"
        return (
            f"{name} cannot be scored on these {found.rows:,} rows, which have no label, "
            f"and in which {moved} clearly moved."
        )
    scores = f"on {found.rows:,} new rows its log loss is {now.cost:.3f}"
    scores += f" ({before.cost:.3f} when tested)" if before else ""
    if now.auc is not None:
        scores += f" and its AUC {auc_text(now.auc)}"
        scores += f" ({auc_text(before.auc)})" if before and before.auc is not None else ""
    rate = percent(sum(now.confusion[1]) / found.rows)
    return {
        Outcome.HOLDS: f"{name} still holds: {scores}, which is no worse beyond chance.",
        Outcome.HARDER_ROWS: (
            f"{name} still holds: {scores}, but these rows are harder to call, and it foresaw a "
            f"log loss of {found.expected_cost:.3f} and an AUC of {auc_text(found.expected_auc)}."
        ),
        Outcome.WORSE: f"{name} no longer holds: {scores}, which is worse beyond chance.",
        Outcome.RATE_IS_OFF: (
            f"{name} no longer holds: it expects {percent(found.mean_probability)} of the "
            f"{found.rows:,} new rows to be of class 1, but {rate} are."
        ),
        Outcome.NOT_SHOWN: f"{name} is not shown to beat the baseline: {scores}.",
        Outcome.BEATS_BASELINE: (
            f"{name} beats the baseline: {scores}, but it was saved without scores to compare."
        ),
    }[found.outcome]


def on_shifts(found: Recheck) -> list[str]:
    if not found.shifts:
        return []
    moved = listing(shift.feature for shift in found.shifts)
    return [f"These have clearly moved since training, most important first: {moved}."]


def warnings(found: Recheck, kind: str) -> list[str]:
    return ([verdict(found, kind)] if found.outcome in FAILURES else []) + on_shifts(found)


def score_table(found: Recheck) -> Printed:
    columns = {"when tested": found.before, "on the new rows": found.scores}
    known = {name: scores for name, scores in columns.items() if scores}
    rows = [
        [name, *(score_cell(scores, measure) for scores in known.values())]
        for measure, (name, _) in MEASURES.items()
    ]
    note = (
        f"The model flags {percent(found.flagged)} of the new rows, and their mean probability "
        f"is {percent(found.mean_probability)}."
    )
    if not found.scores:
        return Printed([], [], note=note)
    return Printed(["95% intervals", *known], rows, note=note)


def shift_row(shift: Shift) -> list[str]:
    shares = {"share": f"share of {shift.level}", "gaps": "gaps", "unseen": "unseen categories"}
    form = percent if shift.measure in shares else shown_number
    return [
        shift.feature,
        shares.get(shift.measure, shift.measure),
        form(shift.before),
        form(shift.now),
    ]


def shift_table(found: Recheck) -> Printed:
    note = "Most important first." if found.shifts else "No feature has clearly moved."
    return Printed(
        ["moved", "measure", "training", "now"], list(map(shift_row, found.shifts)), 2, note
    )


def as_document(found: Recheck, kind: str) -> dict[str, Any]:
    holds = found.outcome in SUCCESSES if found.outcome in SUCCESSES + FAILURES else None
    document = json.loads(json_bytes(found))
    del document["outcome"]
    return {
        "verdict": [verdict(found, kind)],
        "holds": holds,
        "warnings": warnings(found, kind),
    } | document


def report(found: Recheck, kind: str, title: str, source: str) -> str:
    return html.main(
        html.tag("h1", title),
        html.tag("p", f"On {source}, by bc-lab", "note"),
        html.tag("p", verdict(found, kind), "warning" if found.outcome in FAILURES else "verdict"),
        *(html.tag("p", sentence, "warning") for sentence in on_shifts(found)),
        html.section("Scores", html.table(score_table(found))),
        html.section("What has moved", html.table(shift_table(found))),
        html.section("How the table was read", html.bullets(found.notes)) if found.notes else "",
    )
