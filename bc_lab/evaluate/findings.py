"""Scores → sentences: which model to use, whether it has learned anything, and what went wrong."""

from typing import Any

import numpy as np

from bc_lab.evaluate.intervals import margin
from bc_lab.evaluate.odds import INFINITE, REPEATS, Odds
from bc_lab.evaluate.scores import PART_NAMES, Predicted, base_rate_scores
from bc_lab.limits import NAMES
from bc_lab.read.table import listing
from bc_lab.train.settings import Settings, Trained

Scores = dict[str, Any]  # one model's entry in results.json
SUBJECTS = {"logistic": "Logistic regression", "network": "The network"}


def recommend(logistic: Predicted | None, network: Predicted | None) -> tuple[str, str]:
    """The kind to use and why, from out-of-fold predictions for the same rows."""
    if not (logistic and network):
        return "logistic", "The models could not be compared out of fold, so neither is preferred."
    simple, complex_ = logistic.costs.mean(), network.costs.mean()
    # The network's slope and shift were fitted to these rows, which is worth about 2 in the sum.
    sure = margin(logistic.costs - network.costs, logistic.groups) + 2 / len(logistic.y)
    # Where both are nearly perfect, a share of next to nothing is no gain.
    _, base = base_rate_scores(logistic.y, logistic.y)
    if simple - complex_ > max(sure, 0.01 * simple, 0.005 * base):
        return "network", (
            "Use the network: in cross-validation its cost is clearly below logistic regression's "
            f"({complex_:.3f} against {simple:.3f})."
        )
    return "logistic", (
        "Use logistic regression: it is simpler, and in cross-validation the network is not "
        f"clearly better (cost {complex_:.3f} against {simple:.3f})."
    )


def ranks_clearly(scores: Scores | None) -> bool:
    return bool(scores and scores["intervals"]["auc"] and scores["intervals"]["auc"][0] > 0.5)


def beats_base_rate(scores: Scores | None) -> bool:
    return bool(scores and scores["cost"] < 0.999 * scores["base_rate_cost"])


def has_learned(scores: Scores | None) -> bool:
    return ranks_clearly(scores) and beats_base_rate(scores)


def is_unconfirmed(model: Scores) -> bool:
    """Whether the folds show a signal that the test rows neither bear out nor rule out."""
    test, folds = model["test"], model["out_of_fold"]
    if not test or has_learned(test) or not has_learned(folds):
        return False
    within = (test["intervals"][measure] or [0, 1] for measure in ("auc", "cost"))
    (_, best_auc), (best_cost, _) = within
    return best_auc >= folds["intervals"]["auc"][0] and best_cost < test["base_rate_cost"]


def against_base_rate(scores: Scores) -> str:
    auc = "" if scores["auc"] is None else f"AUC {scores['auc']:.2f} against 0.50, and "
    return f"{auc}cost {scores['cost']:.3f} against {scores['base_rate_cost']:.3f}"


def training_problems(trained: Trained, settings: Settings, odds: Odds) -> list[str]:
    """Advice comes only where following it would help."""
    found = []
    # With a rare class or no signal, a healthy network also predicts one class everywhere.
    if trained.fault and trained.fault != "predicts one class everywhere":
        given = {"--learning-rate": settings.learning_rate, "--l2": settings.l2}
        options = " or ".join(option for option, value in given.items() if value)
        cure = f". Try a lower {options}, or another --seed" if options else ""
        found.append(trained.fault + cure)
    if trained.kind == "logistic" and not trained.descent.l2:
        found += arbitrary_coefficients(odds)
    if not trained.descent.converged and not found:
        advice = ["Raise --epochs or --l2" if settings.plain else "Raise --epochs"]
        advice += [] if settings.scale else ["leave out --no-scale"]
        advice += ["change --learning-rate"] if settings.learning_rate else []
        epochs = trained.descent.epochs
        found.append(f"has not converged after {epochs:,} epochs. {', or '.join(advice)}")
    return found


def score_problems(model: Scores, part: str, settings: Settings) -> list[str]:
    found, scores, rows = [], model[part], f"on the {PART_NAMES[part]} rows"
    if part == "train":
        return [] if beats_base_rate(scores) else [f"does no better than the baseline {rows}"]
    learned = has_learned(scores) or is_unconfirmed(model)
    # With a cross-validated L2, a gap between the two costs is the best that these rows allow.
    if overfits(model["train"], scores) and (settings.l2 is not None or not learned):
        cure = "More rows" if settings.l2 is None else "More rows or a larger --l2"
        costs = f"{scores['cost']:.3f} {rows} and {model['train']['cost']:.3f} in training"
        found.append(f"overfits: its cost is {costs}. {cure} may help")
    if not learned and scores["auc"] is not None:
        what = "does no better than the baseline, beyond chance"
        if not scores["intervals"]["auc"] and beats_base_rate(scores):
            what = "has too few rows or groups held out to show that it beats the baseline"
        elif ranks_clearly(scores):
            what = "ranks the rows, but its probabilities are no better than the baseline's"
        found.append(f"{what}: {rows}, {against_base_rate(scores)}")
    return found


def model_warnings(
    trained: Trained, model: Scores, part: str, settings: Settings, odds: Odds
) -> list[str]:
    found = training_problems(trained, settings, odds) + score_problems(model, part, settings)
    return [f"{SUBJECTS[trained.kind]} {finding}." for finding in found]


def arbitrary_coefficients(odds: Odds) -> list[str]:
    return [
        f"has arbitrary coefficients without L2. {reason}: {listing(terms)}"
        for note, reason in (
            (INFINITE, "These terms have no finite estimate"),
            (REPEATS, "Each of these repeats other terms"),
        )
        if (terms := [term for term, ratio in odds.ratios.items() if ratio["note"] == note])
    ]


def overfits(train: Scores, unseen: Scores) -> bool:
    lowest = (unseen["intervals"]["cost"] or [0])[0]
    gap = unseen["cost"] - train["cost"]
    return gap > max(0.1, 0.25 * train["cost"], (unseen["cost"] - lowest) / 2)


def verdict(kind: str, choice: str, model: Scores, part: str, positive: str) -> list[str]:
    """The choice of model, how good that one is, and a word on the cut if it matters."""
    scores, rows = model[part], f"{np.sum(model[part]['confusion']):,} {PART_NAMES[part]} rows"
    if part == "train":
        return [choice, "With too few rows to hold any out, nothing shows how it does on new ones."]
    if is_unconfirmed(model):
        how = (
            f"In cross-validation it beats the baseline ({against_base_rate(model['out_of_fold'])}"
            f"), but the {rows} are too few to confirm that."
        )
    elif has_learned(scores):
        low, high = scores["intervals"]["auc"]
        how = (
            f"On {rows} it has an AUC of {scores['auc']:.2f} ({low:.2f} to {high:.2f}), and a cost "
            f"of {scores['cost']:.3f} against the baseline's {scores['base_rate_cost']:.3f}."
        )
    elif scores["auc"] is None:
        return [choice, f"The {rows} are all of one class, so they cannot show how well it ranks."]
    else:
        return [
            f"Rely on neither model yet: the {rows} do not show that the {NAMES[kind]}, which "
            "would be the choice, is clearly better than the baseline."
        ]
    return [choice, how, *on_the_cut(model, positive)]


def on_the_cut(model: Scores, positive: str) -> list[str]:
    usual, balanced = model["cuts"]["default"], model["cuts"].get("balanced")
    shares = usual["sensitivity"], usual["specificity"]
    if not balanced or model["threshold"] != 0.5 or None in shares or min(shares) >= 0.5:
        return []
    if min(balanced["sensitivity"], balanced["specificity"]) <= min(shares):
        return []
    return [
        f"The cut at 0.5 finds {shares[0]:.1%} of the rows of class {positive} and clears "
        f"{shares[1]:.1%} of the others. At {balanced['threshold']:.3g} (--threshold balanced) "
        f"it finds {balanced['sensitivity']:.1%} and clears {balanced['specificity']:.1%}."
    ]
