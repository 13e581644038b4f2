"""Scores → findings: which model to use, whether it has learned anything, and what went wrong."""

from collections.abc import Collection

from bc_core.model import Fault
from bc_lab.evaluate.intervals import margin
from bc_lab.evaluate.results import (
    Evidence,
    LogisticResults,
    ModelResults,
    NoEstimate,
    Problem,
    Verdict,
)
from bc_lab.evaluate.scores import Predicted, base_rate_cost
from bc_lab.model.scores import HeldOutScores, Scores
from bc_lab.train.settings import Settings


def recommend(logistic: Predicted, network: Predicted) -> str:
    """From out-of-fold predictions for the same rows."""
    gains = logistic.costs - network.costs
    # The network's slope and shift were fitted to these rows, which is worth about 2 in the sum.
    sure = margin(gains, logistic.alike) + 2 / len(gains)
    # Where both are nearly perfect, a share of next to nothing is no gain.
    worthwhile = max(
        0.01 * logistic.costs.mean(), 0.005 * base_rate_cost(logistic.y, logistic.y.mean())
    )
    return "network" if gains.mean() > max(sure, worthwhile) else "logistic"


def ranks_clearly(scores: HeldOutScores) -> bool:
    return bool(scores.intervals.auc and scores.intervals.auc[0] > 0.5)


def beats_base_rate(scores: Scores) -> bool:
    return scores.cost < 0.999 * scores.base_rate_cost


def has_learned(scores: HeldOutScores) -> bool:
    return ranks_clearly(scores) and beats_base_rate(scores)


def is_beyond_doubt(folds: HeldOutScores) -> bool:
    """By half as much again as the interval asks, since this is noise's second chance."""
    if not (has_learned(folds) and folds.auc and folds.intervals.auc):
        return False
    return folds.auc - 0.5 > 1.5 * (folds.auc - folds.intervals.auc[0])


def leaves_room(test: HeldOutScores, folds: HeldOutScores) -> bool:
    """Whether the test rows' intervals allow for the signal that the folds show."""
    best_auc = test.intervals.auc[1] if test.intervals.auc else 1
    best_cost = test.intervals.cost[0] if test.intervals.cost else 0
    shown = folds.intervals.auc[0] if folds.intervals.auc else 1
    return best_auc >= shown and best_cost < test.base_rate_cost


def evidence(model: ModelResults, dated: bool) -> Evidence:
    scores, folds = model.held_out, model.out_of_fold
    if not scores:
        return Evidence.NONE_HELD_OUT
    if has_learned(scores):
        return Evidence.LEARNED
    # A fold of dated rows is predicted from later ones too, which can give its future away.
    if folds and not dated and is_beyond_doubt(folds) and leaves_room(scores, folds):
        return Evidence.UNCONFIRMED
    return Evidence.ONE_CLASS_HELD_OUT if scores.auc is None else Evidence.NOT_LEARNED


def overfits(train: Scores, unseen: HeldOutScores) -> bool:
    lowest = unseen.intervals.cost[0] if unseen.intervals.cost else 0
    return unseen.cost - train.cost > max(0.1, 0.25 * train.cost, (unseen.cost - lowest) / 2)


def problems(
    model: ModelResults,
    fault: Fault | None,
    odds: Collection[NoEstimate | None],
    settings: Settings,
    dated: bool,
) -> list[Fault | Problem]:
    # With a rare class or no signal, a healthy network also predicts one class everywhere.
    found: list[Fault | Problem] = [fault] if fault and fault.cause else []
    if isinstance(model, LogisticResults) and not model.l2:
        found += [Problem.INFINITE_TERMS] if NoEstimate.INFINITE in odds else []
        found += [Problem.REPEATED_TERMS] if NoEstimate.REPEATS in odds else []
    if not model.converged and not found:
        found.append(Problem.NOT_CONVERGED)
    return found + score_problems(model, settings, evidence(model, dated))


def score_problems(model: ModelResults, settings: Settings, shown: Evidence) -> list[Problem]:
    if not (scores := model.held_out):
        return [] if beats_base_rate(model.train) else [Problem.NO_BETTER_IN_TRAINING]
    found = []
    learned = shown in (Evidence.LEARNED, Evidence.UNCONFIRMED)
    # With a cross-validated L2, a gap between the two costs is the best that these rows allow.
    if overfits(model.train, scores) and (settings.l2 is not None or not learned):
        found.append(Problem.OVERFITS)
    if shown is not Evidence.NOT_LEARNED:
        return found
    if not scores.intervals.auc and beats_base_rate(scores):
        return [*found, Problem.TOO_FEW_TO_TELL]
    return [*found, Problem.ONLY_RANKS if ranks_clearly(scores) else Problem.NO_BETTER]


def verdict(model: ModelResults, dated: bool) -> Verdict:
    # For each cut, how well it serves the class that it serves worse.
    worst = {
        name: min(cut.sensitivity, cut.specificity)
        for name, cut in model.cuts.items()
        if cut.sensitivity is not None and cut.specificity is not None
    }
    is_poor = worst.get("default", 1) < min(0.5, worst.get("balanced", 0))
    return Verdict(evidence(model, dated), cut_is_poor=model.threshold == 0.5 and is_poor)
