"""A saved model on new rows: whether its scores still hold, and which features have moved."""

import math
from enum import Enum, auto

import numpy as np
from msgspec import Struct

from bc_lab.evaluate.findings import has_learned
from bc_lab.evaluate.intervals import margin, student
from bc_lab.evaluate.scores import Predicted, area_under_roc, held_out_scores
from bc_lab.model.classifier import Classifier
from bc_lab.model.features import Category, Feature
from bc_lab.model.reasons import moves
from bc_lab.model.scores import HeldOutScores
from bc_lab.model.storage import Plan
from bc_lab.model.terms import Term
from bc_lab.prepare.dataset import Rows, new_rows
from bc_lab.read.table import Table, is_blank
from bc_utils import sample_rows

SHIFT_ROWS = 20_000
FALSE_SHIFTS = 0.03  # the chance of naming any feature of a table that has not moved
LEAST_SHIFT = 0.15  # standard deviations, however sure
LEAST_UNKNOWN = 0.1  # of the rows with a gap or category that training never had
ASSUMED_ROWS = 200  # of training, where a model does not say
LEAST_DRIFT = 0.25  # in the calibration intercept


class Outcome(Enum):
    NO_LABEL = auto()
    WORSE = auto()
    RATE_IS_OFF = auto()
    NOT_SHOWN = auto()  # not clearly worse than before, nor clearly better than the baseline
    BEATS_BASELINE = auto()  # with no earlier scores to compare
    HARDER_ROWS = auto()  # a score is worse, but only as far as the model foresaw
    HOLDS = auto()


class Shift(Struct):
    feature: str
    measure: str  # mean, median, gaps, unseen, or share
    level: str | None  # whose share it is
    before: float
    now: float


class Recheck(Struct):
    outcome: Outcome
    rows: int
    flagged: float  # the share of rows above the threshold
    mean_probability: float
    expected_cost: float  # were its probabilities right
    expected_auc: float
    scores: HeldOutScores | None
    before: HeldOutScores | None
    shifts: list[Shift]
    notes: list[str]


def has_risen(before: HeldOutScores, now: HeldOutScores, measure: str, by: float = 1) -> bool:
    """Beyond the chance in both scores, `by` times over."""
    old, new = (getattr(each.intervals, measure) for each in (before, now))
    a, b = getattr(before, measure), getattr(now, measure)
    return bool(old and new and b - a > by * math.hypot(old[1] - a, b - new[0]))


def foreseen(rows: Predicted) -> tuple[float, float]:
    """The log loss and the AUC that a model would have on these rows, were it right about them."""
    costs = np.logaddexp(0, rows.logits) - rows.p * rows.logits
    return float(costs.mean()), area_under_roc(rows.logits, rows.p.clip(1e-12, 1 - 1e-12))


def outcome(
    before: HeldOutScores | None, now: HeldOutScores | None, expected: tuple[float, float] | None
) -> Outcome:
    """A worse score is excused if its interval reaches the `expected` log loss or AUC."""
    if not now:
        return Outcome.NO_LABEL
    (cost, auc), sure = expected or (-math.inf, math.inf), now.intervals
    costs_more = before and has_risen(before, now, "cost")
    ranks_worse = before and has_risen(now, before, "auc")
    if costs_more and sure.cost and cost < sure.cost[0]:
        return Outcome.WORSE
    if ranks_worse and sure.auc and auc > sure.auc[1]:
        return Outcome.WORSE
    if before and abs(now.calibration_intercept or 0) > LEAST_DRIFT:
        pairs = (before, now), (now, before)
        if any(has_risen(*pair, "calibration_intercept", by=1.5) for pair in pairs):
            return Outcome.RATE_IS_OFF
    if not has_learned(now):
        return Outcome.NOT_SHOWN
    if costs_more or ranks_worse:
        return Outcome.HARDER_ROWS
    return Outcome.HOLDS if before else Outcome.BEATS_BASELINE


def excess(term: Term, column: np.ndarray, alike: np.ndarray, trained_on: int, p: float) -> float:
    """How far the term's mean has moved, as a multiple of what would be clear."""
    # Any but a product lies between 0 and 1.
    usual = term.scale if term.kind == "product" else abs(term.centre * (1 - term.centre)) ** 0.5
    spread, rows = max(float(column.std()), usual, 1e-12), len(column)
    by_chance = max(margin(column, alike, p), student(math.inf, p) * spread / math.sqrt(rows))
    clear = max(by_chance * math.sqrt(1 + rows / trained_on), LEAST_SHIFT * spread)
    return abs(column.mean() - term.centre) / clear


def described(feature: Feature, term: Term, column: np.ndarray, values: np.ndarray) -> Shift:
    if term.kind == "missing" or np.isnan(values).all():
        before = term.centre if term.kind == "missing" else 0
        return Shift(feature.name, "gaps", None, before, float(np.isnan(values).mean()))
    if isinstance(feature, Category):
        return Shift(
            feature.name, "share", feature.show(term.level or 0), term.centre, column.mean()
        )
    if (feature.centre, feature.scale) == (0, 1):  # it was not standardised, so no mean is stored
        return Shift(feature.name, "median", None, feature.fill, float(np.nanmedian(values)))
    return Shift(feature.name, "mean", None, feature.centre, float(np.nanmean(values)))


def find_shifts(model: Classifier, rows: Rows) -> list[Shift]:
    """The most important feature first."""
    rows = rows.take(sample_rows(len(rows.y), SHIFT_ROWS))
    features, terms = model.encoder.features, model.encoder.terms
    trained_on, p = model.record.rows if model.record else ASSUMED_ROWS, FALSE_SHIFTS / len(terms)
    found: dict[int, tuple[float, Shift]] = {}
    for term, column in zip(terms, model.encoder.columns(rows.values), strict=True):
        j, size = term.of[0], excess(term, column, rows.alike, trained_on, p)
        if len(term.of) == 1 and size > found.get(j, (1,))[0]:
            found[j] = size, described(features[j], term, column, rows.values[:, j])
    marked = {term.of[0] for term in terms if term.kind == "missing"}
    for j, share in enumerate(np.isnan(rows.values).mean(axis=0).tolist()):
        if j not in marked and share > LEAST_UNKNOWN and share * len(rows.y) >= 5:
            measure = "unseen" if isinstance(features[j], Category) else "gaps"
            found[j] = math.inf, Shift(features[j].name, measure, None, 0, share)
    if model.record and model.record.importance:
        weights = [model.record.importance.get(feature.name, 0) for feature in features]
    else:
        weights = moves(model, rows.values[:2000]).std(axis=0).tolist()
    return [found[j][1] for j in sorted(found, key=lambda j: -weights[j])]


def recheck(model: Classifier, table: Table) -> Recheck:
    record, notes, y = model.record, table.all_notes, np.zeros(len(table.frame), int)
    has_label = any(not is_blank(table.frame[n]).all() for n in table.matches(model.label.name))
    if has_label:
        table, y, label_notes = model.label.labelled_rows(table)
        notes = notes + label_notes
    plan, count = (record.plan, record.count) if record else (Plan([], None, True), None)
    rows, row_notes = new_rows(table, y, model.encoder.features, plan, count)
    y = rows.y
    predicted = Predicted(model.logits(rows.values), y, rows.alike, model.threshold)
    rate = record.rate if record else float(np.clip(y.mean(), 1e-9, 1 - 1e-9))
    before = record.test if record else None
    now = held_out_scores(predicted, rate) if has_label else None
    expected, shifts = foreseen(predicted), find_shifts(model, rows)
    # A model also foresees doing worse when its inputs go missing, but that is no excuse.
    is_blind = any(each.measure in ("gaps", "unseen") and each.now > each.before for each in shifts)
    return Recheck(
        outcome=outcome(before, now, None if is_blind else expected),
        rows=len(y),
        flagged=float(predicted.flagged.mean()),
        mean_probability=float(predicted.p.mean()),
        expected_cost=expected[0],
        expected_auc=expected[1],
        scores=now,
        before=before,
        shifts=shifts,
        notes=notes + row_notes,
    )
