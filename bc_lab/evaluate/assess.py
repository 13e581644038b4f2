"""Trained models → their Results."""

from dataclasses import replace

from msgspec.structs import asdict

from bc_core.errors import InputError
from bc_lab.evaluate import findings, scores
from bc_lab.evaluate.coefficients import original_units
from bc_lab.evaluate.importance import importance
from bc_lab.evaluate.odds import Odds
from bc_lab.evaluate.results import (
    LogisticResults,
    ModelResults,
    NoEstimate,
    Results,
    RowCounts,
    Suspect,
)
from bc_lab.evaluate.scores import Predicted
from bc_lab.model.features import Category
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Trained


def predictions(data: Dataset, trained: Trained) -> dict[str, Predicted]:
    """For "train", and for "out_of_fold" and "test" if there are any. The last is the fairest."""
    parts = {part: Predicted(trained.logits[part], r.y, r.groups) for part, r in data.parts.items()}
    found = {"train": parts.pop("train")}
    if trained.validation:
        found["out_of_fold"] = replace(found["train"], logits=trained.validation.logits)
    return found | parts


def with_threshold(data: Dataset, trained: Trained, threshold: float | str) -> Trained:
    if threshold == "balanced":
        if not (folds := predictions(data, trained).get("out_of_fold")):
            raise InputError("there are too few rows to choose a balanced threshold. Give a number")
        threshold = scores.balanced_threshold(folds)
    return replace(trained, classifier=replace(trained.classifier, threshold=float(threshold)))


def model_results(data: Dataset, trained: Trained, judged_on: str) -> ModelResults:
    descent, threshold = trained.descent, trained.classifier.threshold
    parts, rate = predictions(data, trained), float(data.parts["train"].y.mean())
    cuts = {"default": 0.5}
    if "out_of_fold" in parts:
        cuts["balanced"] = scores.balanced_threshold(parts["out_of_fold"])
    if threshold not in cuts.values():
        cuts["chosen"] = threshold
    test, out_of_fold = (
        scores.held_out_scores(parts[part], threshold, rate) if part in parts else None
        for part in ("test", "out_of_fold")
    )
    return ModelResults(
        members=len(descent.members),
        l2=descent.l2,
        learning_rate=descent.learning_rate,
        momentum=descent.momentum,
        epochs=descent.epochs,
        converged=descent.converged,
        threshold=threshold,
        train=scores.scores(parts["train"], threshold, rate),
        test=test,
        out_of_fold=out_of_fold,
        cuts={name: scores.cut(parts[judged_on], p) for name, p in cuts.items()},
        importance=importance(data, trained),
    )


def assemble(
    data: Dataset,
    settings: Settings,
    trained: dict[str, Trained],
    odds: Odds,
    suspects: list[Suspect],
) -> Results:
    validated = all(each.validation for each in trained.values())
    part = "test" if "test" in data.parts else "out_of_fold" if validated else "train"
    models = {kind: model_results(data, each, part) for kind, each in trained.items()}
    intercept, coefficients = original_units(trained["logistic"].classifier)
    models["logistic"] = logistic = LogisticResults(
        **asdict(models["logistic"]), intercept=intercept, coefficients=coefficients
    )
    notes = {ratio.note for ratio in odds.ratios.values()}
    if not logistic.l2 and NoEstimate.INFINITE in notes:
        logistic.converged = False  # its weights only grow too slowly to see
    for kind, model in models.items():
        model.warnings = findings.problems(model, trained[kind].fault, notes, settings)

    folds = (predictions(data, each).get("out_of_fold") for each in trained.values())
    best = findings.recommend(*folds)
    rows, rate = {name: len(r.y) for name, r in data.parts.items()}, data.parts["train"].y.mean()
    rank = {name: i for i, name in enumerate(logistic.importance)}
    return Results(
        warnings=suspects,
        recommended=best,
        verdict=findings.verdict(models[best]),
        label=data.label.name,
        positive=data.label.classes[1],
        negative=data.label.classes[0],
        rows=RowCounts(rows["train"], rows.get("test", 0), data.dropped),
        judged_on=part,
        features=[feature.name for feature in data.features],
        ignored=data.ignored,
        notes=data.notes,
        settings=settings,
        baseline={name: scores.base_rate_accuracy(r.y, rate) for name, r in data.parts.items()},
        models=models,
        odds_ratios=dict(sorted(odds.ratios.items(), key=lambda pair: rank[pair[1].feature])),
        odds_ratios_note=odds.fit,
        overlaps=odds.overlaps,
        references={f.name: f.show(0) for f in data.features if isinstance(f, Category)},
    )
