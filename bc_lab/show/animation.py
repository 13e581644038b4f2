"""training.gif: both boundaries above their learning curves."""

import io
from typing import Any, NamedTuple

import numpy as np

from bc_core.figures import keep_text_literal, new_figure
from bc_lab.evaluate.plane import Scene
from bc_lab.show.diagnostics import draw_learning_curves
from bc_lab.show.plane import cut_entry, draw_rows, draw_shading, explain
from bc_utils import Grid

FRAMES = 40


class Film(NamedTuple):
    """One model's training."""

    name: str
    shadings: dict[int, Grid]  # by epoch
    curves: dict[str, dict[int, float]]
    converged: bool
    threshold: float


def training_gif(scene: Scene, films: list[Film]) -> bytes:
    from PIL import Image

    figure = new_figure(11, 8, layout="constrained")
    figure.set_dpi(90)
    planes, charts = figure.subplots(2, 2, height_ratios=[2.3, 1])
    for plane, chart, film in zip(planes, charts, films, strict=True):
        stand_in = draw_shading(plane, scene, film.shadings[0], film.threshold)
        legend = draw_rows(plane, scene)
        plane.set_title(f"{film.name}\nepoch", fontsize=15, alpha=0, animated=True)
        draw_learning_curves(chart, film.curves)
        for artist in stand_in:
            artist.set_visible(False)
    explain(
        figure,
        list(planes),
        scene,
        stand_in[0],
        legend | cut_entry(scene, {f.threshold for f in films}),
    )
    keep_text_literal(figure)

    # Text and axes are slow to draw, so they are drawn once and each frame is painted over them.
    canvas: Any = figure.canvas
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)

    def frame(epoch: int) -> Image.Image:
        canvas.restore_region(background)
        for plane, chart, film in zip(planes, charts, films, strict=True):
            reached = max(each for each in film.shadings if each <= epoch)
            points = [each for each in plane.collections if each.get_visible()]
            passing = draw_shading(plane, scene, film.shadings[reached], film.threshold)
            cursor = chart.axvline(reached, color="black", linewidth=2)
            done = " (converged)" if film.converged and reached == max(film.shadings) else ""
            plane.title.set(text=f"{film.name}\nepoch {reached:,}{done}", alpha=1)
            layers = sorted([*passing, *points], key=lambda artist: artist.get_zorder())
            for artist in (*layers, *plane.spines.values(), plane.title, cursor):
                figure.draw_artist(artist)
            for artist in (*passing, cursor):
                artist.remove()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    epochs = max((list(film.shadings) for film in films), key=max)  # spaced geometrically
    picks = np.unique(np.linspace(0, len(epochs) - 1, FRAMES).round().astype(int))
    palette = frame(epochs[-1]).quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (
        frame(epochs[i]).quantize(palette=palette, dither=Image.Dither.NONE) for i in picks
    )
    file = io.BytesIO()
    durations = [*(200 for _ in rest), 2500]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
