"""The plane on which a data set and its models are drawn."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

import bc_utils
from bc_core.checks import InputError
from bc_core.command import printable
from bc_lab.model.features import Encoder
from bc_lab.prepare.dataset import Dataset, Names, find_all
from bc_lab.read.table import listing
from bc_lab.train.fitting import Trained

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 1_000
FORMATS = ("png", "svg", "pdf")


def slide_style() -> Any:
    """A context in which figures get type that is large enough for a slide."""
    import matplotlib

    return matplotlib.rc_context({"font.size": 13, "text.parse_math": False})


def short(name: str, most: int = 40) -> str:
    """Cut from the middle, since names that are alike tend to differ at one end."""
    kept = (most - 1) // 2
    return printable(name if len(name) <= most else f"{name[:kept]}…{name[-kept:]}")


def find_axes(data: Dataset, names: Names) -> list[int]:
    """The positions among the features of the columns named for the picture."""
    used = [feature.name for feature in data.features]
    chosen = find_all(data.heading, names)
    if chosen and not (
        len(set(chosen)) == len(chosen) == min(2, len(used)) and set(chosen) <= set(used)
    ):
        raise InputError(
            f"--axes needs two of the features ({listing(used)}), not {listing(chosen)}"
        )
    return [used.index(name) for name in chosen]


def most_important(data: Dataset, models: list[Trained]) -> list[int]:
    """The two features whose shuffling raises the models' training cost the most."""
    if len(data.features) <= 2 or not models:
        return list(range(len(data.features)))[:2]
    values, y, _ = data.parts["train"]
    rows = bc_utils.sample_rows(len(y), 2_000)
    shuffle = np.random.default_rng(0).permutation(len(rows))
    harm = np.zeros(len(data.features))
    for trained in models:
        encoder, model = trained.classifier.encoder, trained.classifier.model
        X = encoder.matrix(values[rows])
        uses = np.zeros((len(harm), X.shape[1]), bool)  # feature × term
        for k, term in enumerate(encoder.terms):
            uses[term.factors, k] = True
        cost, shuffled = model.cost(X, y[rows]), X[shuffle]
        pull = uses @ (np.linalg.norm(model.weights[0][0], axis=1) * X.std(axis=0, dtype=float))
        for j in np.argsort(-pull)[:30]:  # a feature with next to no weight cannot matter
            harm[j] += max(model.cost(np.where(uses[j], shuffled, X), y[rows]) - cost, 0)
    return sorted(np.argsort(-harm, kind="stable")[:2].tolist())


@dataclass(frozen=True, eq=False)
class View:
    """Two features, with the rest held at typical values. Or one, against the probability."""

    data: Dataset
    encoder: Encoder
    axes: list[int]

    def column(self, j: int) -> np.ndarray:
        return np.concatenate([part.values[:, j] for part in self.data.parts.values()])

    @cached_property
    def discrete(self) -> list[bool]:
        """Whether each axis holds categories or a few whole numbers, where points pile up."""
        return [
            bool(self.data.features[j].levels) or (np.ptp(x) <= 12 and not (x % 1).any())
            for j, x in zip(self.axes, map(self.column, self.axes), strict=True)
        ]

    @cached_property
    def limits(self) -> bc_utils.Limits:
        def span(i: int) -> tuple[float, float]:
            x = self.column(self.axes[i])
            return (x.min() - 0.49, x.max() + 0.49) if self.discrete[i] else bc_utils.padded(x)

        return span(0), span(1) if self.axes[1:] else (-0.1, 1.1)

    @cached_property
    def size(self) -> int:
        return min(201, int(np.sqrt(2e7 / max(len(self.encoder.terms), len(self.data.features)))))

    @cached_property
    def matrix(self) -> np.ndarray:
        """What a model sees at each point of the grid."""
        points = bc_utils.grid_points(self.limits, self.size)
        values = np.tile([float(feature.fill) for feature in self.data.features], (len(points), 1))
        values[:, self.axes] = points[:, : len(self.axes)]
        return self.encoder.matrix(values)

    @cached_property
    def shown(self) -> dict[str, np.ndarray]:
        """The rows that are drawn: an equal share of each part, with a rare class kept visible."""
        share = MOST_POINTS / sum(len(part.y) for part in self.data.parts.values())

        def sample(y: np.ndarray) -> np.ndarray:
            classes = (np.flatnonzero(y == label) for label in (0, 1))
            picks = (
                r[bc_utils.sample_rows(len(r), max(10, round(share * len(r))))] for r in classes
            )
            return np.concatenate(list(picks))

        return {name: sample(part.y) for name, part in self.data.parts.items()}

    def points(self, part: str) -> bc_utils.Data:
        """Positions and classes. Points in one category are spread out a little."""
        values, y, _ = self.data.parts[part]
        rows = self.shown[part]
        xy = np.column_stack([values[rows][:, self.axes], y[rows]])[:, :2]
        reach = [0.3 * discrete for discrete in self.discrete] + [0.04]
        return xy + np.random.default_rng(len(y)).uniform(-1, 1, xy.shape) * reach[:2], y[rows]

    def draw_model(self, ax: Axes, predict: Callable[[np.ndarray], np.ndarray]) -> list[Any]:
        grid = bc_utils.evaluate_grid(lambda _: predict(self.matrix), self.limits, self.size)
        artists = bc_utils.draw_boundary(ax, grid, shaded=True)
        if len(self.axes) == 1:
            artists += ax.plot(grid.x, grid.values[0], color="black", linewidth=3, zorder=3)
        return artists

    def draw_data(self, ax: Axes, trained: Trained | None = None) -> dict[str, Any]:
        """The axes, the points and a model's mistakes. Returns the legend's entries."""
        legend, wrong = {}, []
        for part, rows in self.shown.items():
            xy, y = self.points(part)
            handles = bc_utils.draw_points(ax, xy, y, hollow=part == "test", size=26)
            for k, name in enumerate(self.data.label.classes):
                legend[f"{short(name, 24)} ({part}){' ' * k}"] = handles[k]  # apart even if cut
            if trained:
                wrong.append(xy[(trained.logits[part][rows] > 0) != y])
        if trained:
            ring: dict[str, Any] = {"s": 100, "facecolors": "none", "edgecolors": "black"}
            legend["mistake"] = ax.scatter(*np.vstack(wrong).T, linewidths=0.8, **ring)

        ax.set(xlim=self.limits[0], ylim=self.limits[1], ylabel=self.probability_label)
        for axis, j, whole in zip((ax.xaxis, ax.yaxis), self.axes, self.discrete, strict=False):
            axis.get_major_locator().set_params(nbins=6, integer=whole)  # type: ignore[call-arg]
            feature = self.data.features[j]
            axis.set_label_text(short(feature.name) + f" ({feature.unit})" * bool(feature.unit))
            if levels := feature.levels:
                ticks = range(0, len(levels), 1 + len(levels) // 16)
                axis.set_ticks(ticks, [short(levels[i], 16) for i in ticks])
                if axis is ax.xaxis and sum(map(len, levels)) > 24:
                    ax.tick_params("x", labelrotation=40, labelrotation_mode="xtick")
        return legend

    @property
    def probability_label(self) -> str:
        label = self.data.label
        return f"probability of {short(label.name, 20)} = {short(label.classes[1], 20)}"

    @property
    def caption(self) -> str:
        """What the picture leaves out."""
        sentences = []
        others = [f for j, f in enumerate(self.data.features) if j not in self.axes]
        if others:
            held = listing(
                (f"{short(f.name, 24)} = {short(f.show(f.fill), 20)}" for f in others), 10
            )
            sentences.append(
                f"A slice, with the rest held at their median or commonest value: {held}. "
                "Scores and mistakes use each row's own values."
            )
        if any(self.data.features[j].name in self.data.with_gaps for j in self.axes):
            sentences.append("Missing numbers are drawn at the median.")
        if any(self.discrete):
            sentences.append("Points that share a whole number or category are spread out.")
        shown = sum(map(len, self.shown.values()))
        if shown < (total := sum(len(part.y) for part in self.data.parts.values())):
            sentences.append(f"A random {shown:,} of {total:,} rows are drawn.")
        return " ".join(sentences)

    def explain(
        self, figure: Figure, axes: list[Axes], shading: Any, legend: dict[str, Any]
    ) -> None:
        """Add the colour bar, the legend and the caption around a figure's panels."""
        from matplotlib.lines import Line2D

        figure.colorbar(shading, ax=axes, label=self.probability_label, aspect=25, pad=0.02)
        legend = legend | {"probability 0.5": Line2D([], [], color="black", linewidth=2)}
        wide = figure.get_figwidth() > 12 and sum(map(len, legend)) < 85
        figure.legend(
            legend.values(),
            legend.keys(),
            loc="outside upper center",
            ncols=6 if wide else 3,
            frameon=False,
            markerscale=1.4,
            columnspacing=1.2,
            handletextpad=0.3,
        )
        if self.caption:
            figure.supxlabel(
                textwrap.fill(self.caption, int(10.5 * figure.get_figwidth())), fontsize=12
            )


def score_lines(trained: Trained) -> str:
    return "\n".join(
        f"{part}: accuracy {scores['accuracy']:.1%}, cost {scores['cost']:.3f}"
        for part, scores in trained.scores.items()
    )
