"""Models and rows on the plane: decision_boundary.png and sweep.png."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import bc_utils
from bc_core.figures import new_figure
from bc_lab.evaluate.plane import LEAST_OF_A_CLASS, Panel, Scene
from bc_lab.model.features import Category
from bc_lab.model.scores import Scores
from bc_lab.show.style import (
    axis_label,
    cells,
    distinct,
    probability_label,
    slant_if_crowded,
    write_key,
)
from bc_lab.wording import counted, percent
from bc_utils import Grid

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_RINGS = 60  # more could not be told apart
FADED = (0.88, 0.88, 0.88)


class Tile(NamedTuple):
    title: str
    panel: Panel | None  # None if there is no model to draw
    problem: str = ""


def draw_shading(ax: Axes, scene: Scene, grid: Grid, threshold: float) -> list[Any]:
    """The fill first, and then what lies on it."""
    if scene.support is not None:
        grid = grid._replace(values=np.ma.masked_where(scene.support < 0.1, grid.values))
    artists = bc_utils.draw_boundary(
        ax, grid, shaded=True, cut=None if scene.is_averaged else threshold
    )
    if scene.support is not None:
        veil = np.dstack(
            [np.full((*scene.support.shape, 3), FADED), np.clip(1.2 * (1 - scene.support), 0, 1)]
        )
        extent = (*scene.axes[0].limits, *scene.axes[1].limits)
        ax.set_facecolor(FADED)
        artists.append(ax.imshow(veil, extent=extent, origin="lower", aspect="auto", zorder=0.5))
    if len(scene.axes) == 1:
        artists += ax.plot(grid.x, grid.values[0], color="black", linewidth=3, zorder=3)
    return artists


def draw_rows(ax: Axes, scene: Scene, letters_across: int = 36) -> dict[str, Any]:
    """The axes and the points. Returns the legend's entries."""
    legend: dict[str, Any] = {}
    names = distinct(scene.label.classes, 24)
    classes = np.concatenate([y for _, y in scene.points.values()])
    size, rarer = 26 if len(classes) <= 500 else 16, int(2 * classes.sum() < len(classes))
    for part, (xy, y) in scene.points.items():
        handles = bc_utils.draw_points(ax, xy, y, hollow=part == "test", size=size)
        handles[rarer].set_zorder(1.5)
        legend |= {f"{name} ({part})": each for name, each in zip(names, handles, strict=True)}

    ax.set(xlim=scene.axes[0].limits, ylabel=probability_label(scene.label))
    ax.set_ylim(scene.axes[1].limits if scene.axes[1:] else (-0.1, 1.1))
    for line, (feature, _, discrete) in zip((ax.xaxis, ax.yaxis), scene.axes, strict=False):
        line.get_major_locator().set_params(nbins=6, integer=discrete)  # type: ignore[call-arg]
        line.set_label_text(axis_label(feature))
        if isinstance(feature, Category):
            ticks = range(0, len(feature.levels), 1 + len(feature.levels) // 16)
            labels = distinct([feature.show(i) for i in ticks], 18)
            line.set_ticks(ticks, labels)
            if line is ax.xaxis:
                slant_if_crowded(ax, labels, letters_across)
    return legend


def ring_mistakes(ax: Axes, mistakes: np.ndarray) -> Any:
    return ax.scatter(
        mistakes[:, 0],
        mistakes[:, 1],
        s=100,
        facecolors="none",
        edgecolors="black",
        linewidths=0.8,
        zorder=1.6,
        label="mistake",
    )


def caption(scene: Scene) -> str:
    """What the picture leaves out."""
    sentences = []
    if scene.is_averaged:
        sentences.append(
            "The shading shows local averages, not a boundary: the mean probability of the rows "
            "near each place, with all their other features. It is grey where there are none."
        )
    if any(axis.discrete for axis in scene.axes):
        sentences.append("Points that share a whole number or category are spread out.")
    if scene.off_plane:
        sentences.append(
            f"Not drawn: {counted(scene.off_plane, 'row')} with a gap or a far-out value."
        )
    classes = np.concatenate([y for _, y in scene.points.values()])
    if (drawn := len(classes)) < scene.rows - scene.off_plane:
        sentences.append(f"A sample of {drawn:,} of {scene.rows:,} rows is drawn.")
        if min(np.bincount(classes, minlength=2)) <= LEAST_OF_A_CLASS:
            sentences.append("It has more than its share of the rare class.")
    return " ".join(sentences)


def explain(
    figure: Figure, axes: list[Axes], scene: Scene, shading: Any, legend: dict[str, Any]
) -> None:
    """Add the colour bar, the legend and the caption around a figure's panels."""
    figure.colorbar(shading, ax=axes, label=probability_label(scene.label), aspect=25, pad=0.02)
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
    if text := caption(scene):
        figure.supxlabel(textwrap.fill(text, int(10.5 * figure.get_figwidth())), fontsize=12)


def cut_entry(scene: Scene, thresholds: set[float]) -> dict[str, Any]:
    from matplotlib.lines import Line2D

    name = f"probability {min(thresholds):.2g}" if len(thresholds) == 1 else "the model's threshold"
    return {} if scene.is_averaged else {name: Line2D([], [], color="black", linewidth=2)}


def draw_tiles(
    axes: list[Axes], scene: Scene, tiles: list[Tile], rings: bool
) -> tuple[Any, dict[str, Any]]:
    """Returns one of the shadings, if there is any, and the legend."""
    shading, legend = None, {}
    panels, ringed = [tile.panel for tile in tiles if tile.panel], None
    for ax, (title, panel, problem) in zip(axes, tiles, strict=True):
        ax.set_title(title, fontsize=13)
        if panel:
            shading, *_ = draw_shading(ax, scene, panel.shading, panel.threshold)
            legend = draw_rows(ax, scene, 30)
            if rings and len(panel.mistakes) <= MOST_RINGS:
                ringed = ring_mistakes(ax, panel.mistakes)
        else:
            ax.set(xticks=[], yticks=[], facecolor="0.93")
        if problem:
            ax.annotate(
                textwrap.fill(problem, 34),
                (0.5, 0.03 if panel else 0.5),
                xycoords="axes fraction",
                ha="center",
                va="bottom",
                fontsize=12,
                bbox={"facecolor": "white", "alpha": 0.9},
            )
    if ringed:
        everywhere = all(len(panel.mistakes) <= MOST_RINGS for panel in panels)
        legend["mistake" if everywhere else "mistake, where few"] = ringed
    return shading, legend | cut_entry(scene, {panel.threshold for panel in panels})


def boundary_figure(scene: Scene, tiles: list[Tile]) -> Figure:
    figure, (*own, key) = cells(3, 3, 4.9, 5.3, layout="constrained")
    shading, legend = draw_tiles([cell.subplots() for cell in own], scene, tiles, rings=True)
    for cell in own:  # over the whole cell, however long the axis's names are
        cell.suptitle(cell.axes[0].get_title(), fontsize=13)
        cell.axes[0].set_title("")
    bar = key.add_axes((0.08, 0.5, 0.84, 0.035))
    key.colorbar(shading, cax=bar, orientation="horizontal")
    bar.set_title(probability_label(scene.label), fontsize=13)
    write_key(key, legend, caption(scene), 48)
    return figure


def sweep_figure(scene: Scene, tiles: list[Tile]) -> Figure:
    down = math.ceil(len(tiles) / 4)
    across = math.ceil(len(tiles) / down)
    height = 4.5 * down + (1.1 if caption(scene) else 0.6)
    figure = new_figure(4.3 * across + 1.5, height, layout="constrained")
    axes = [figure.add_subplot(down, across, i + 1) for i in range(len(tiles))]
    shading, legend = draw_tiles(axes, scene, tiles, rings=False)
    if shading:
        explain(figure, axes, scene, shading, legend)
    return figure


def tile_title(name: str, scores: dict[str, Scores]) -> str:
    lines = (
        f"{part}: {percent(s.accuracy)} right, log loss {s.cost:.3f}" for part, s in scores.items()
    )
    return "\n".join([name, *lines])
