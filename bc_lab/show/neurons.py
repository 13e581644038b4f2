"""neurons.png: a tile for each hidden unit, layer below layer."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from bc_core.figures import new_figure
from bc_lab.evaluate.plane import Scene
from bc_lab.evaluate.units import Layer
from bc_lab.show.style import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def neurons_figure(scene: Scene, layers: list[Layer], activation: str) -> Figure:
    most = max(len(layer.tiles) for layer in layers)
    across = min(max(most, 6), 10 if most <= 30 else 16)
    heights = [math.ceil(len(layer.tiles) / across) for layer in layers]
    inches = 0.8 + sum(0.5 + 13.8 / across * 1.15 * height for height in heights)
    figure = new_figure(14, inches, layout="constrained")
    axes = figure.subplots(len(layers), squeeze=False, height_ratios=heights)[:, 0]

    for k, (ax, (tiles, dead), height) in enumerate(zip(axes, layers, heights, strict=True)):
        draw_units(ax, tiles, dead, across)
        cut = f" (the first {len(tiles)} are shown)" if len(tiles) < len(dead) else ""
        ax.set_title(
            f"Hidden layer {k + 1}: {dead.sum()} of {len(dead)} units dead{cut}", loc="left"
        )
        ax.set(xlim=(0, across), ylim=(-1.15 * height + 0.2, 0.2))
        ax.set_axis_off()

    directions = zip(scene.axes, ("across", "upwards"), strict=False)
    plane = " and ".join(f"{short(axis.feature.name)} {way}" for axis, way in directions)
    held = "" if scene.support is None else ", the other features at typical values"
    caption = (
        f"Each {activation} unit's output over the plane ({plane}{held}), from its lowest "
        "(dark) to its highest (yellow). A dead unit gives every training row the same output. "
        "A faint one varies here by under 1% of its layer's range."
    )
    figure.supxlabel(textwrap.fill(caption, 145), fontsize=13)
    return figure


def draw_units(ax: Axes, tiles: np.ndarray, dead: np.ndarray, across: int) -> None:
    faint = 0.01 * np.ptp(tiles)
    for unit, tile in enumerate(tiles):
        x, y = unit % across, -1.15 * (unit // across)
        place: dict[str, Any] = {"extent": (x, x + 0.92, y - 0.92, y), "origin": "lower"}
        label = str(unit + 1)
        if dead[unit] or np.ptp(tile) <= faint:
            ax.imshow([[0.8 if dead[unit] else 0.15]], "Greys", vmin=0, vmax=1, **place)
            mark, ink = ("dead", "white") if dead[unit] else ("faint", "black")
            ax.text(x + 0.46, y - 0.46, mark, color=ink, ha="center", va="center", weight="bold")
        else:
            ax.imshow(tile, "viridis", **place)
            if across <= 10:
                label += f": {tile.min():z.2g} to {tile.max():z.2g}"
        ax.text(x + 0.46, y + 0.02, label, ha="center", va="bottom", fontsize=11)
