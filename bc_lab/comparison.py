"""What a sweep finds: the way from its trials to their scores and their figure."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial

from bc_lab.evaluate.assess import predicted
from bc_lab.evaluate.importance import importance, judges_of
from bc_lab.evaluate.plane import Plane, top_two
from bc_lab.evaluate.scores import scores
from bc_lab.model.scores import Scores
from bc_lab.outcome import Sketch
from bc_lab.prepare.dataset import Dataset
from bc_lab.show.findings import trial_problem, trial_title
from bc_lab.show.plane import Tile, sweep_figure, tile_title
from bc_lab.show.tables import Printed
from bc_lab.train.sweeps import Trial
from bc_lab.wording import MODEL_NAMES


@dataclass(frozen=True, eq=False)
class Comparison:
    data: Dataset
    trials: list[Trial]
    axes: list[int]  # the features to draw, if the user chose them

    @cached_property
    def scored(self) -> list[dict[str, Scores]]:
        """Each trial's scores on each part of the data. One that diverged has none."""
        rate, parts = self.data.train.y.mean(), self.data.parts
        return [
            {part: scores(predicted(trial.trained, part), rate) for part in parts}
            if trial.trained
            else {}
            for trial in self.trials
        ]

    def columns(self) -> dict[str, list[float]]:
        return {
            f"{part}_{measure}": [
                getattr(own[part], measure) if own else math.nan for own in self.scored
            ]
            for part in self.data.parts
            for measure in ("cost", "accuracy")
        }

    def printed(self) -> Printed:
        columns = self.columns()
        rows = [
            [
                trial_title(trial),
                *(f"{x:.4f}" if trial.trained else "" for x in numbers),
                trial_problem(trial),
            ]
            for trial, *numbers in zip(self.trials, *columns.values(), strict=True)
        ]
        return Printed(
            ["", *(name.replace("_cost", " log loss").replace("_", " ") for name in columns), ""],
            rows,
        )

    def drawing(self) -> Sketch:
        rises = Counter[str]({feature.name: 0 for feature in self.data.features})
        for trial in self.trials:
            if trial.trained and len(self.data.features) > 2 and not self.axes:
                rises.update(
                    {each.feature: each.mean for each in importance(judges_of(trial.trained))}
                )
        plane, tiles = Plane(self.data, self.axes or top_two(self.data, dict(rises))), []
        for trial, own in zip(self.trials, self.scored, strict=True):
            title, problem = trial_title(trial), trial_problem(trial)
            if trained := trial.trained:
                heading = tile_title(f"{MODEL_NAMES[trained.kind]}, {title}", own)
                tiles.append(Tile(heading, plane.panel(trained), problem))
            else:
                tiles.append(Tile(f"{title}\n\n", None, problem))
        return partial(sweep_figure, plane.scene, tiles)
