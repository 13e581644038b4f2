"""Pictures of how a network learns: its training in motion, and its hidden units."""

from __future__ import annotations

import io
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from bc_core.figures import keep_text_literal, new_figure
from bc_lab.show.figures import draw_learning_curves
from bc_lab.show.view import View, short
from bc_lab.train.fitting import NAMES, Fit

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

FRAMES = 40
MOST_UNITS = 240  # in one picture


def training_gif(fit: Fit, view: View) -> bytes:
    """Both boundaries above their learning curves, at geometrically spaced epochs."""
    from PIL import Image

    figure = new_figure(11, 8, layout="constrained")
    figure.set_dpi(90)
    planes, curves = figure.subplots(2, 2, height_ratios=[2.3, 1])
    models = list(fit.models.values())
    for plane, curve, trained in zip(planes, curves, models, strict=True):
        last = view.draw_model(plane, trained.classifier.model.predict_proba)
        legend = view.draw_data(plane)
        plane.set_title(f"{NAMES[trained.kind].capitalize()}\nepoch", fontsize=15, animated=True)
        draw_learning_curves(curve, fit.data, trained)
        if trained is models[-1]:
            view.explain(figure, list(planes), last[0], legend)
        for artist in last:
            artist.set_visible(False)
    keep_text_literal(figure)

    # Text and axes are slow to draw, so they are drawn once and each frame is painted over them.
    canvas: Any = figure.canvas
    for plane in planes:
        plane.title.set_alpha(0)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def frame(epoch: int) -> Image.Image:
        canvas.restore_region(background)
        for plane, curve, trained in zip(planes, curves, models, strict=True):
            model = next(m for m in reversed(trained.descent.snapshots) if m.epochs <= epoch)
            points = [each for each in plane.collections if each.get_visible()]
            shading, *lines = view.draw_model(plane, model.predict_proba)
            cursor = curve.axvline(model.epochs, color="black", linewidth=2)
            done = " (converged)" * (
                trained.descent.converged and model is trained.classifier.model
            )
            plane.title.set(
                text=f"{NAMES[trained.kind].capitalize()}\nepoch {model.epochs:,}{done}", alpha=1
            )
            for artist in (shading, *points, *lines, *plane.spines.values(), plane.title, cursor):
                figure.draw_artist(artist)
            for artist in (shading, *lines, cursor):
                artist.remove()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    epochs = max(([m.epochs for m in each.descent.snapshots] for each in models), key=max)
    picks = np.unique(np.linspace(0, len(epochs) - 1, FRAMES).round().astype(int))
    palette = frame(epochs[-1]).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (
        frame(epochs[i]).quantize(palette=palette, dither=Image.Dither.NONE) for i in picks
    )
    file = io.BytesIO()
    durations = [200] * len(rest) + [2500]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def neurons_figure(fit: Fit, view: View) -> Figure:
    """A tile for each hidden unit, layer below layer."""
    model = fit.network.model
    dead = model.dead_units(fit.network.encoder.matrix(fit.data.parts["train"].values))
    shown = [min(len(units), MOST_UNITS // len(dead)) for units in dead]
    across = min(max(*shown, 6), 10 if max(shown) <= 30 else 16)
    heights = [-(-units // across) for units in shown]
    inches = 0.8 + sum(0.5 + 13.8 / across * 1.15 * height for height in heights)
    figure = new_figure(14, inches, layout="constrained")
    axes = figure.subplots(len(dead), squeeze=False, height_ratios=heights)[:, 0]

    for layer, (ax, units) in enumerate(zip(axes, shown, strict=True)):
        tiles = np.hstack([outputs[layer][:units] for outputs in model.layer_outputs(view.matrix)])
        draw_units(ax, tiles.reshape(units, view.size, view.size), dead[layer], across)
        total = len(dead[layer])
        title = f"Hidden layer {layer + 1}: {dead[layer].sum()} of {total} units dead"
        ax.set_title(title + f" (the first {units} are shown)" * (units < total), loc="left")
        ax.set(xlim=(0, across), ylim=(-1.15 * heights[layer] + 0.2, 0.2))
        ax.set_axis_off()

    names = [short(fit.data.features[j].name) for j in view.axes]
    plane = " across and ".join(names) + (" upwards" if names[1:] else " across")
    held = ", the other features at typical values" * (len(fit.data.features) > 2)
    caption = (
        f"Each {model.activation} unit's output over the plane ({plane}{held}), from its lowest "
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
            label += f": {tile.min():z.2g} to {tile.max():z.2g}" * (across <= 10)
        ax.text(x + 0.46, y + 0.02, label, ha="center", va="bottom", fontsize=11)
