"""Trained models → their Results."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec.structs import asdict

from bc_core.errors import InputError
from bc_core.threads import in_order
from bc_lab.evaluate import findings, scores
from bc_lab.evaluate.coefficients import original_units
from bc_lab.evaluate.columns import columns_read
from bc_lab.evaluate.effects import direction, effects
from bc_lab.evaluate.importance import importance, judges_of
from bc_lab.evaluate.odds import Odds
from bc_lab.evaluate.results import (
    LogisticResults,
    ModelResults,
    NoEstimate,
    Results,
    RowCounts,
    Split,
    StandsFor,
    Suspect,
)
from bc_lab.evaluate.scores import Predicted
from bc_lab.model.classifier import Classifier
from bc_lab.model.storage import Record
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Trained

MOST_DIRECTIONS = 4


def balanced_threshold(trained: Trained) -> float | None:
    if not trained.validation:
        return None
    return scores.balanced_threshold(trained.validation.logits, trained.data.train.y)


def with_threshold(trained: Trained, threshold: float | str) -> Trained:
    cut = balanced_threshold(trained) if threshold == "balanced" else float(threshold)
    if cut is None:
        raise InputError("there are too few rows to choose a balanced threshold. Give a number")
    return replace(trained, classifier=replace(trained.classifier, threshold=cut))


def predicted(trained: Trained, part: str) -> Predicted:
    rows = trained.data.parts["test" if part == "test" else "train"]
    folds = trained.validation
    logits = folds.logits if folds and part == "out_of_fold" else trained.logits[part]
    return Predicted(logits, rows.y, rows.alike, trained.classifier.threshold)


@dataclass(frozen=True, eq=False)
class Tested:
    """The model to save, and those whose test rows judge it: itself, its four rounds, or none."""

    saved: Trained
    rounds: list[Trained]

    @property
    def testers(self) -> list[Trained]:
        return [each for each in self.rounds or [self.saved] if "test" in each.data.parts]

    @property
    def judged_on(self) -> str:
        return "test" if self.testers else "out_of_fold" if self.saved.validation else "train"

    def pooled(self, thresholds: list[float]) -> Predicted:
        """Each tester cuts its own rows, so that no threshold has seen the rows that judge it."""
        parts = [predicted(each, "test") for each in self.testers]
        return Predicted(
            np.concatenate([part.logits for part in parts]),
            np.concatenate([part.y for part in parts]),
            np.concatenate([part.alike for part in parts]),
            np.repeat(thresholds, [len(part.y) for part in parts]),
        )

    def judged(self, threshold: float | None = None) -> Predicted:
        """The fairest predictions that there are, cut at this threshold or the model's own."""
        if not self.testers:
            rows = predicted(self.saved, self.judged_on)
        else:
            rows = self.pooled([each.classifier.threshold for each in self.testers])
        return rows if threshold is None else replace(rows, threshold=threshold)


def model_results(tested: Tested) -> ModelResults:
    saved, judged = tested.saved, tested.judged()
    descent, threshold, rate = saved.descent, saved.classifier.threshold, saved.data.train.y.mean()
    cuts = {"default": scores.cut(tested.judged(0.5), 0.5)}
    if (balanced := balanced_threshold(saved)) is not None:
        own = [balanced_threshold(each) or balanced for each in tested.testers]
        cuts["balanced"] = scores.cut(
            tested.pooled(own) if own else tested.judged(balanced), balanced
        )
    if threshold not in (0.5, balanced):
        cuts["chosen"] = scores.cut(judged, threshold)
    rises = importance([judge for each in tested.testers or [saved] for judge in judges_of(each)])
    folds = predicted(saved, "out_of_fold") if saved.validation else None
    return ModelResults(
        members=len(descent.members),
        l2=descent.l2,
        learning_rate=descent.learning_rate,
        momentum=descent.momentum,
        epochs=descent.epochs,
        converged=descent.converged,
        threshold=threshold,
        train=scores.scores(predicted(saved, "train"), rate),
        test=scores.held_out_scores(judged, rate) if tested.testers else None,
        out_of_fold=scores.held_out_scores(folds, rate) if folds else None,
        cuts=cuts,
        gains=scores.gains(judged),
        importance={rise.feature: rise.mean for rise in rises},
        importance_intervals={rise.feature: rise.interval for rise in rises},
        matters=[rise.feature for rise in rises if rise.is_clear],
    )


def split_of(data: Dataset, rounds: int) -> Split:
    dependence = data.sample.dependence
    stands_for: StandsFor = "new subjects" if dependence.subjects else "new rows"
    return Split(
        stands_for="later dates" if dependence.time else stands_for,
        rounds=rounds,
        subjects=dependence.subjects,
        time=dependence.time,
        groups=int(dependence.groups.max()) + 1,
        copies=dependence.repeats,
    )


def assemble(
    settings: Settings, tested: dict[str, Tested], odds: Odds, suspects: list[Suspect]
) -> Results:
    models = dict(zip(tested, in_order(model_results, tested.values()), strict=True))
    intercept, coefficients = original_units(tested["logistic"].saved.classifier)
    models["logistic"] = logistic = LogisticResults(
        **asdict(models["logistic"]), intercept=intercept, coefficients=coefficients
    )
    dated = bool(tested["logistic"].saved.data.sample.dependence.time)
    notes = {ratio.note for ratio in odds.ratios.values()}
    if not logistic.l2 and NoEstimate.INFINITE in notes:
        logistic.converged = False  # its weights only grow too slowly to see
    for kind, model in models.items():
        model.warnings = findings.problems(model, tested[kind].saved.fault, notes, settings, dated)

    best = "logistic"
    if all(each.saved.validation for each in tested.values()):
        best = findings.recommend(
            *(predicted(each.saved, "out_of_fold") for each in tested.values())
        )
    data, rank = tested[best].saved.data, {name: i for i, name in enumerate(logistic.importance)}
    labels = {"train": data.train.y}
    if tested[best].testers:
        labels["test"] = tested[best].judged().y
    return Results(
        warnings=suspects,
        recommended=best,
        verdict=findings.verdict(models[best], dated),
        label=data.label.name,
        positive=data.label.classes[1],
        negative=data.label.classes[0],
        rows=RowCounts(len(data.train.y), len(labels.get("test", ())), data.dropped),
        split=split_of(data, len(tested[best].testers)),
        judged_on=tested[best].judged_on,
        features=[feature.name for feature in data.features],
        ignored=data.sample.left_out,
        columns=columns_read(data),
        notes=data.notes,
        settings=settings,
        baseline={
            part: scores.base_rate_accuracy(y, data.train.y.mean()) for part, y in labels.items()
        },
        models=models,
        directions=[
            direction(each, best)
            for each in effects(
                data, {best: tested[best].saved}, models[best].matters[:MOST_DIRECTIONS]
            )
        ],
        odds_ratios=dict(sorted(odds.ratios.items(), key=lambda pair: rank[pair[1].feature])),
        odds_fit=odds.fit,
        overlaps=odds.overlaps,
    )


def with_record(trained: Trained, results: ModelResults | None) -> Classifier:
    sample, rows = trained.data.sample, trained.data.train
    record = Record(
        rows=len(rows.y),
        rate=float(rows.y.mean()),
        plan=sample.dependence.plan,
        count=sample.count,
        importance=results.importance if results else {},
        test=results.held_out if results else None,
    )
    return replace(trained.classifier, record=record)
