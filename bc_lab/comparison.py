"""What a sweep finds: the way from its trials to their scores and their figure."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from bc_lab.evaluate.importance import importance
from bc_lab.evaluate.plane import Plane, top_two
from bc_lab.evaluate.scores import predictions, scores
from bc_lab.limits import NAMES
from bc_lab.outcome import Drawing
from bc_lab.prepare.dataset import Dataset
from bc_lab.show.plane import Tile, sweep_figure, tile_title
from bc_lab.show.tables import Grid
from bc_lab.train.sweeps import Trial


@dataclass(frozen=True, eq=False)
class Comparison:
    data: Dataset
    trials: list[Trial]
    axes: list[int]  # the features to draw, if the user chose them

    @cached_property
    def scored(self) -> list[dict[str, dict[str, Any]]]:
        """Each trial's scores on each part of the data. One that diverged has none."""
        predicted = (predictions(self.data, t.trained) if t.trained else {} for t in self.trials)
        return [
            {part: scores(rows) for part, rows in parts.items() if part in self.data.parts}
            for parts in predicted
        ]

    def columns(self) -> dict[str, list[float]]:
        return {
            f"{part}_{measure}": [own[part][measure] if own else math.nan for own in self.scored]
            for part in self.data.parts
            for measure in ("cost", "accuracy")
        }

    def grid(self) -> Grid:
        columns = self.columns()
        rows = [
            [trial.title, *(f"{x:.4f}" if trial.trained else "" for x in numbers), trial.problem]
            for trial, *numbers in zip(self.trials, *columns.values(), strict=True)
        ]
        return Grid(["", *(name.replace("_", " ") for name in columns), ""], rows)

    def drawing(self) -> Drawing:
        rises = Counter[str]({feature.name: 0 for feature in self.data.features})
        for trial in self.trials:
            if trial.trained and len(self.data.features) > 2 and not self.axes:
                rises.update(importance(self.data, trial.trained))
        plane, tiles = Plane(self.data, self.axes or top_two(self.data, dict(rises))), []
        for (title, trained, problem), own in zip(self.trials, self.scored, strict=True):
            if trained:
                heading = tile_title(f"{NAMES[trained.kind]}, {title}", own)
                tiles.append(Tile(heading, plane.panel(trained), problem))
            else:
                tiles.append(Tile(f"{title}\n\n", None, problem))
        return partial(sweep_figure, plane.scene, tiles)
