"""Everything that a fit finds, as results.json holds it. The terminal and the page read this."""

from dataclasses import asdict, replace
from typing import Any

from bc_core.errors import InputError
from bc_lab.evaluate import findings, scores
from bc_lab.evaluate.coefficients import original_units
from bc_lab.evaluate.importance import importance
from bc_lab.evaluate.odds import INFINITE, Odds
from bc_lab.evaluate.scores import Predicted
from bc_lab.limits import THRESHOLDS
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.settings import Settings, Trained


def check_threshold(threshold: float | str) -> None:
    if threshold != "balanced":
        THRESHOLDS.check('threshold, unless it is "balanced",', threshold)


def balanced_threshold(data: Dataset, trained: Trained) -> float | None:
    folds = scores.predictions(data, trained).get("out_of_fold")
    return scores.balanced_threshold(folds.logits, folds.y) if folds else None


def with_threshold(data: Dataset, trained: Trained, threshold: float | str) -> Trained:
    cut = balanced_threshold(data, trained) if isinstance(threshold, str) else float(threshold)
    if cut is None:
        raise InputError("there are too few rows to choose a balanced threshold. Give a number")
    return replace(trained, classifier=replace(trained.classifier, threshold=cut))


def part_scores(data: Dataset, part: str, rows: Predicted, threshold: float) -> dict[str, Any]:
    found = scores.scores(rows, threshold)
    found["base_rate_cost"] = scores.base_rate_scores(rows.y, data.parts["train"].y)[1]
    if part != "train":
        found["intervals"] = scores.intervals(rows, threshold)
    return found


def model_results(data: Dataset, trained: Trained, judged_on: str) -> dict[str, Any]:
    descent, threshold = trained.descent, trained.classifier.threshold
    parts = scores.predictions(data, trained)
    cuts = {"default": 0.5, "balanced": balanced_threshold(data, trained)}
    if threshold not in cuts.values():
        cuts["chosen"] = threshold
    return {
        "members": len(descent.members),
        "l2": descent.l2,
        "learning_rate": descent.learning_rate,
        "momentum": descent.momentum,
        "epochs": descent.epochs,
        "converged": descent.converged,
        "threshold": threshold,
        **dict.fromkeys(scores.PART_NAMES),
        **{part: part_scores(data, part, rows, threshold) for part, rows in parts.items()},
        "cuts": {
            name: scores.rates(parts[judged_on], p) for name, p in cuts.items() if p is not None
        },
        "importance": importance(data, trained),
    }


def assemble(
    data: Dataset,
    settings: Settings,
    models: dict[str, Trained],
    odds: Odds,
    table_warnings: list[str],
) -> dict[str, Any]:
    validated = all(model.validation for model in models.values())
    part = "test" if "test" in data.parts else "out_of_fold" if validated else "train"
    entries = {kind: model_results(data, model, part) for kind, model in models.items()}
    intercept, coefficients = original_units(models["logistic"].classifier)
    entries["logistic"] |= {"intercept": intercept, "coefficients": coefficients}
    if not entries["logistic"]["l2"] and any(r["note"] == INFINITE for r in odds.ratios.values()):
        entries["logistic"]["converged"] = False  # its weights only grow too slowly to see
    for kind, entry in entries.items():
        entry["warnings"] = findings.model_warnings(models[kind], entry, part, settings, odds)

    folds = (scores.predictions(data, model).get("out_of_fold") for model in models.values())
    best, choice = findings.recommend(*folds)
    training = data.parts["train"].y
    rows = {name: len(rows.y) for name, rows in data.parts.items()}
    return {
        "warnings": table_warnings + entries[best]["warnings"],
        "recommended": best,
        "verdict": findings.verdict(best, choice, entries[best], part, data.label.classes[1]),
        "label": data.label.name,
        "positive": data.label.classes[1],
        "negative": data.label.classes[0],
        "rows": {"train": rows["train"], "test": rows.get("test", 0), "dropped": data.dropped},
        "judged_on": part,
        "features": [feature.name for feature in data.features],
        "ignored": data.ignored,
        "notes": data.notes,
        "settings": asdict(settings)
        | {"hidden": list(settings.hidden), "test_fraction": data.test_fraction},
        "baseline": {
            name: scores.base_rate_scores(r.y, training)[0] for name, r in data.parts.items()
        },
        "models": entries,
        "odds_ratios": by_importance(odds, list(entries["logistic"]["importance"])),
        "odds_ratios_note": odds.note,
        "overlaps": odds.overlaps,
    }


def by_importance(odds: Odds, features: list[str]) -> dict[str, dict[str, Any]]:
    rank = {name: i for i, name in enumerate(features)}
    terms = sorted(odds.ratios, key=lambda term: rank[odds.ratios[term]["feature"]])
    return {term: odds.ratios[term] for term in terms}
