"""What `fit` returns: the models and results, and the way from those to each figure and file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from bc_core import background
from bc_core.checks import check_choice
from bc_lab.evaluate.assess import Tested, with_record
from bc_lab.evaluate.diagnostics import diagnose, learning_curves
from bc_lab.evaluate.effects import effects
from bc_lab.evaluate.plane import Plane, top_two
from bc_lab.evaluate.results import Results
from bc_lab.evaluate.units import hidden_layers
from bc_lab.model.classifier import Classifier
from bc_lab.model.csv_text import csv_column, csv_header, csv_lines
from bc_lab.model.storage import json_bytes
from bc_lab.options import FitOptions
from bc_lab.prepare.dataset import Dataset
from bc_lab.read.table import as_text
from bc_lab.show import html, page
from bc_lab.show.animation import Film, training_gif
from bc_lab.show.diagnostics import diagnostics_figure
from bc_lab.show.document import as_document
from bc_lab.show.effects import MOST_EFFECTS, effects_figure
from bc_lab.show.neurons import neurons_figure
from bc_lab.show.plane import Tile, boundary_figure, tile_title
from bc_lab.show.style import Picture, picture, slide_style
from bc_lab.train.settings import Settings
from bc_lab.train.trained import Trained
from bc_lab.wording import MODEL_NAMES, PART_NAMES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Sketch = Callable[[], Any]  # holds all its numbers, and can be sent to another process


def file_names(options: FitOptions) -> list[str]:
    figures = [*page.FIGURES, "neurons"] if options.neurons else page.FIGURES
    names = ["report.html", *(f"{name}.{options.format}" for name in figures)]
    names += ["logistic.json", "network.json", "results.json", "test_predictions.csv"]
    return [*names, "training.gif"] if options.animate else names


@dataclass(frozen=True, eq=False)
class Fit:
    data: Dataset
    settings: Settings
    tested: dict[str, Tested]
    found: Results
    axes: list[int]  # the features to draw, if the user chose them

    @cached_property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return as_document(self.found)

    @property
    def models(self) -> dict[str, Trained]:
        return {kind: each.saved for kind, each in self.tested.items()}

    @property
    def logistic(self) -> Classifier:
        return with_record(self.models["logistic"], self.found.models["logistic"])

    @property
    def network(self) -> Classifier:
        return with_record(self.models["network"], self.found.models["network"])

    def __repr__(self) -> str:
        return f"<bc_lab.Fit: {' '.join(self.results['verdict'])}>"

    def _repr_html_(self) -> str:
        pictures = self.pictures((name, "png") for name in page.FIGURES)
        return self.report(pictures)

    def figure(self, name: str) -> Figure:
        """decision_boundary, effects or diagnostics; for a plain network also neurons."""
        name = str(name).removesuffix(".png")
        known = [*page.FIGURES, "neurons"] if self.settings.plain else page.FIGURES
        check_choice("the figure", name, known)
        with slide_style():
            return self.drawing(name)()

    @cached_property
    def plane(self) -> Plane:
        return Plane(self.data, self.axes or top_two(self.data, self.found.best.importance))

    def drawing(self, name: str) -> Sketch:
        data, entries, part = self.data, self.found.models, self.found.judged_on
        if name == "diagnostics":
            curves = {kind: diagnose(each) for kind, each in self.tested.items()}
            return partial(diagnostics_figure, curves, data.label.classes, PART_NAMES[part])
        if name == "effects":
            rises = {kind: entry.importance for kind, entry in entries.items()}
            ranking = list(self.found.best.importance)
            top = effects(data, self.models, ranking[:MOST_EFFECTS])
            overlaps, rows = self.found.overlaps, PART_NAMES[part]
            return partial(effects_figure, rises, ranking, top, overlaps, data.label, rows)
        if name == "neurons":
            layers = hidden_layers(self.plane, self.network)
            return partial(neurons_figure, self.plane.scene, layers, self.settings.activation)
        if name == "training":
            films = [self.film(model) for model in self.models.values()]
            return partial(training_gif, self.plane.scene, films)
        tiles = []
        for kind, model in self.models.items():
            scores = {
                PART_NAMES["train"]: entries[kind].train,
                PART_NAMES[part]: entries[kind].judged,
            }
            name = MODEL_NAMES[kind].capitalize()
            title = tile_title(
                f"{name}: local averages" if self.plane.is_projection else name, scores
            )
            tiles.append(Tile(title, self.plane.panel(model)))
        return partial(boundary_figure, self.plane.scene, tiles)

    def film(self, model: Trained) -> Film:
        stages = model.descent.snapshots
        shadings = self.plane.shadings(model.classifier.encoder, list(stages.values()))
        return Film(
            MODEL_NAMES[model.kind].capitalize(),
            dict(zip(stages, shadings, strict=True)),
            learning_curves(model),
            model.descent.converged,
            model.classifier.threshold,
        )

    def pictures(self, wanted: Iterable[tuple[str, str]]) -> dict[str, Picture]:
        """By file name, from pairs of a figure's name and a format."""
        drawings: dict[str, Sketch] = {}
        started = {}
        for name, format in wanted:
            drawings[name] = drawings.get(name) or self.drawing(name)
            started[f"{name}.{format}"] = background.start(partial(picture, drawings[name], format))
        return {name: each.result() for name, each in started.items()}

    def report(self, pictures: dict[str, Picture]) -> str:
        images = {name: pictures[f"{name}.png"].panels for name in page.FIGURES}
        return page.report(self.found, Path(self.data.sample.heading.source).name, images)

    def test_predictions(self) -> bytes:
        """Only the header, if there are no test rows."""
        header = csv_header(["line", "label", *self.models])
        if not (testers := self.tested["network"].testers):
            return header
        places, *others = (each.data.parts["test"].places for each in testers)
        order = np.argsort(np.concatenate([each.data.parts["test"].positions for each in testers]))
        judged = [each.judged() for each in self.tested.values()]
        columns = [
            csv_column(as_text(places.append(others).to_flat_index().to_series())),
            csv_column(pa.array(self.data.label.classes)).take(judged[0].y),
            *(pa.array(rows.p).cast(pa.string()) for rows in judged),
        ]
        return header + csv_lines([column.take(order) for column in columns])

    def files(self, names: list[str]) -> tuple[dict[str, bytes], bool]:
        """The content of each of `file_names`, and whether a font lacked some characters."""
        others = {
            "logistic.json": self.logistic.to_json(),
            "network.json": self.network.to_json(),
            "results.json": json_bytes(self.results),
            "test_predictions.csv": self.test_predictions(),
        }
        wanted = [name for name in names if name not in (*others, "report.html")]
        wanted += [f"{name}.png" for name in page.FIGURES]  # for the page
        pictures = self.pictures(
            (Path(name).stem, Path(name).suffix[1:]) for name in dict.fromkeys(wanted)
        )
        others["report.html"] = html.document(page.title(self.found), self.report(pictures))
        made = others | {name: each.content for name, each in pictures.items()}
        lacks_glyphs = any(each.lacks_glyphs for each in pictures.values())
        return {name: made[name] for name in names}, lacks_glyphs
