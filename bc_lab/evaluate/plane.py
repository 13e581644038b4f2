"""The plane of one or two features: where the rows lie, and what a model says at each place."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import bc_utils
from bc_core.errors import InputError
from bc_core.model import Model, sigmoid
from bc_lab.evaluate.suspects import usual_range
from bc_lab.model.average import Average
from bc_lab.model.features import Category, Feature, Number
from bc_lab.model.label import Label
from bc_lab.model.terms import Encoder
from bc_lab.options import Names
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.inputs import find_all
from bc_lab.train.trained import Trained
from bc_lab.wording import listing
from bc_utils import Grid

MOST_DRAWN, LEAST_OF_A_CLASS = 1_000, 100
SIZE = 161  # places along each axis


class Axis(NamedTuple):
    feature: Feature
    limits: tuple[float, float]
    discrete: bool  # categories or a few whole numbers, where points pile up


class Scene(NamedTuple):
    """What the panels of one figure share."""

    label: Label
    axes: list[Axis]  # with only one, the probability goes upwards
    points: dict[str, bc_utils.Data]  # for each part of the data, positions and classes
    support: np.ndarray | None  # with more than two features: 0 where no rows are near, up to 1
    rows: int
    off_plane: int  # rows with a gap or a wild value in one of the axes

    @property
    def is_averaged(self) -> bool:
        return self.support is not None


class Panel(NamedTuple):
    """One model on the plane."""

    shading: Grid
    threshold: float
    mistakes: np.ndarray  # their positions, among the points drawn


def find_axes(data: Dataset, names: Names) -> list[int]:
    """The positions among the features of the columns named for the picture."""
    used = [feature.name for feature in data.features]
    chosen = find_all(data.sample.heading, names)
    if chosen and not (
        len(set(chosen)) == len(chosen) == min(2, len(used)) and set(chosen) <= set(used)
    ):
        raise InputError(
            f"--axes needs two of the features ({listing(used)}), not {listing(chosen)}"
        )
    return [used.index(name) for name in chosen]


def top_two(data: Dataset, importance: dict[str, float]) -> list[int]:
    best = sorted(importance, key=importance.__getitem__, reverse=True)[:2]
    return [j for j, feature in enumerate(data.features) if feature.name in best]


def make_axis(feature: Feature, values: np.ndarray) -> Axis:
    values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
    if isinstance(feature, Category) or (np.ptp(values) <= 12 and not (values % 1).any()):
        return Axis(feature, (values.min() - 0.49, values.max() + 0.49), True)
    low, high = usual_range(values, 3)
    return Axis(feature, bc_utils.padded(values[(low <= values) & (values <= high)]), False)


@dataclass(frozen=True, eq=False)
class Plane:
    data: Dataset
    positions: list[int]  # of its features

    def joined(self, parts: dict[str, np.ndarray]) -> np.ndarray:
        return np.concatenate([parts[part] for part in self.data.parts])

    @cached_property
    def xy(self) -> np.ndarray:
        """Every row's place, training rows first."""
        return self.joined(
            {name: part.values[:, self.positions] for name, part in self.data.parts.items()}
        )

    @cached_property
    def y(self) -> np.ndarray:
        return self.joined({name: part.y for name, part in self.data.parts.items()})

    @cached_property
    def axes(self) -> list[Axis]:
        return [
            make_axis(self.data.features[j], x)
            for j, x in zip(self.positions, self.xy.T, strict=True)
        ]

    @cached_property
    def limits(self) -> bc_utils.Limits:
        return self.axes[0].limits, self.axes[1].limits if self.axes[1:] else (-0.1, 1.1)

    @cached_property
    def on_plane(self) -> np.ndarray:
        low, high = np.array([axis.limits for axis in self.axes]).T
        return np.flatnonzero(((low <= self.xy) & (self.xy <= high)).all(axis=1))

    @cached_property
    def drawn(self) -> np.ndarray:
        """The same share of each class, but enough of a rare one to see it."""
        share, picks = MOST_DRAWN / max(len(self.on_plane), 1), []
        for k in (0, 1):
            rows = self.on_plane[self.y[self.on_plane] == k]
            count = max(LEAST_OF_A_CLASS, round(share * len(rows)))
            picks.append(rows[bc_utils.sample_rows(len(rows), count)])
        return np.sort(np.concatenate(picks))

    @cached_property
    def points(self) -> np.ndarray:
        """Where the drawn rows are drawn. Those in one category are spread out a little."""
        xy = np.column_stack([self.xy[self.drawn], self.y[self.drawn]])[:, :2]
        reach = [*(0.3 if axis.discrete else 0 for axis in self.axes), 0.04][:2]
        return xy + np.random.default_rng(0).uniform(-1, 1, xy.shape) * reach

    @property
    def is_projection(self) -> bool:
        return len(self.data.features) > 2

    @cached_property
    def scene(self) -> Scene:
        is_test = self.drawn >= len(self.data.train.y)
        sides = {"train": ~is_test, "test": is_test}
        points = {
            part: (self.points[sides[part]], self.y[self.drawn][sides[part]])
            for part in self.data.parts
        }
        support = None
        if self.is_projection:
            support = np.clip(self.nearby(self.on_plane, None, self.reach) / 0.7, 0, 1)
        off_plane = len(self.y) - len(self.on_plane)
        return Scene(self.data.label, self.axes, points, support, len(self.y), off_plane)

    @property
    def reach(self) -> float:
        """How far "near" is, as a share of an axis."""
        return float(np.clip(0.25 * max(len(self.on_plane), 1) ** -0.25, 0.035, 0.1))

    def nearby(self, rows: np.ndarray, values: np.ndarray | None, reach: float) -> np.ndarray:
        """The sum of the rows' values around each place: by a bell curve, within one category."""
        cells, kernels = [], []
        for axis, x in zip(self.axes, self.xy[rows].T, strict=True):
            low, high = axis.limits
            places = np.linspace(low, high, SIZE)
            cells.append(((x - low) / (high - low) * (SIZE - 1)).round().astype(int))
            if axis.discrete:
                kernels.append(places.round()[:, None] == places.round())
            else:
                distances = (places[:, None] - places) / (high - low)
                kernels.append(np.exp(-0.5 * (distances / reach) ** 2))
        sums = np.bincount(cells[1] * SIZE + cells[0], values, SIZE**2).reshape(SIZE, SIZE)
        return kernels[1] @ sums.astype(float) @ kernels[0]

    def local_mean(self, rows: np.ndarray, p: np.ndarray) -> Grid:
        """Of the nearest rows where they are dense, and elsewhere of those within reach."""
        within_reach = np.maximum(self.nearby(rows, None, self.reach), 1e-300)
        wide = self.nearby(rows, p, self.reach) / within_reach
        close = self.reach / 3
        mean = (self.nearby(rows, p, close) + 20 * wide) / (self.nearby(rows, None, close) + 20)
        return self.grid(mean.clip(0, 1))

    def grid(self, values: np.ndarray) -> Grid:
        x, y = (np.linspace(*limits, SIZE) for limits in self.limits)
        return Grid(x, y, values.reshape(SIZE, SIZE))

    def slice_values(self, size: int) -> np.ndarray:
        """A row for each place on a grid, with any other feature at its median or commonest."""
        typical = [
            f.fill if isinstance(f, Number) else np.bincount(x[~np.isnan(x)].astype(int)).argmax()
            for f, x in zip(self.data.features, self.data.train.values.T, strict=True)
        ]
        values = np.asfortranarray(np.tile(np.array(typical, float), (size**2, 1)))
        for j, x in zip(self.positions, bc_utils.grid_points(self.limits, size).T, strict=False):
            values[:, j] = x.round() if isinstance(self.data.features[j], Category) else x
        return values

    def shadings(self, encoder: Encoder, stages: list[list[Model]]) -> list[Grid]:
        """For the members at each stage of training. Many rows are sampled."""
        if not self.is_projection:
            X = encoder.matrix(self.slice_values(SIZE))
            return [self.grid(sigmoid(Average(members).logits(X))) for members in stages]
        rows = self.on_plane[bc_utils.sample_rows(len(self.on_plane), 10_000)]
        values = self.joined({name: part.values for name, part in self.data.parts.items()})
        X = encoder.matrix(values[rows])
        return [self.local_mean(rows, sigmoid(Average(members).logits(X))) for members in stages]

    def panel(self, trained: Trained) -> Panel:
        model, p = trained.classifier, sigmoid(self.joined(trained.logits))
        if self.is_projection:
            shading = self.local_mean(self.on_plane, p[self.on_plane])
        else:
            [shading] = self.shadings(model.encoder, [model.members])
        wrong = (p[self.drawn] > model.threshold) != self.y[self.drawn]
        return Panel(shading, model.threshold, self.points[wrong])
