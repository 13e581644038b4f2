"""What the lab's figures share: type size, colours, short names, and the way to a file."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from bc_core import figures
from bc_core.command import printable
from bc_lab.model.features import Feature, Number
from bc_lab.model.label import Label
from bc_utils import LINE_COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MODEL_STYLES: dict[str, Any] = {
    "logistic": {"color": LINE_COLOURS[0], "linestyle": "--"},
    "network": {"color": LINE_COLOURS[1], "linestyle": "-"},
}
PART_STYLES: dict[str, Any] = {
    "train": {"color": LINE_COLOURS[2], "linestyle": "-"},
    "test": {"color": LINE_COLOURS[3], "linestyle": "--"},
}


@contextmanager
def slide_style() -> Iterator[None]:
    """Figures made in here get type that is large enough for a slide."""
    with figures.settings({"font.size": 13, "text.parse_math": False}):
        yield


class Picture(NamedTuple):
    content: bytes
    lacks_glyphs: bool
    panels: list[bytes]  # of a PNG that was drawn in `cells`


def picture(draw: Callable[[], Figure | bytes], format: str) -> Picture:
    with slide_style(), warnings.catch_warnings(record=True, action="always") as caught:
        made = draw()
        content = made if isinstance(made, bytes) else figures.render(made, format)
    lacks_glyphs = any("Glyph" in str(warning.message) for warning in caught)
    has_cells = format == "png" and not isinstance(made, bytes) and made.subfigs
    return Picture(content, lacks_glyphs, cut_up(made, content) if has_cells else [])


def cells(
    count: int, across: int, width: float, height: float, **options: Any
) -> tuple[Figure, list[Any]]:
    """Equal parts that can each be read alone, so that a page can stack them on a phone."""
    down = math.ceil(count / across)
    figure = figures.new_figure(across * width, down * height, **options)
    places = figure.add_gridspec(down, across, wspace=0, hspace=0)
    return figure, [figure.add_subfigure(places[k]) for k in range(count)]


def cut_up(figure: Any, png: bytes) -> list[bytes]:
    from PIL import Image

    whole, panels = Image.open(io.BytesIO(png)).convert("RGB"), []
    for cell in figure.subfigs:
        left, bottom, right, top = map(round, cell.bbox.extents)
        panel = whole.crop((left, whole.height - top, right, whole.height - bottom))
        panel.save(file := io.BytesIO(), "PNG", compress_level=3)
        panels.append(file.getvalue())
    return panels


def write_key(cell: Any, legend: dict[str, Any], caption: str, letters: int) -> None:
    cell.legend(
        legend.values(),
        legend.keys(),
        loc="upper left",
        frameon=False,
        bbox_to_anchor=(0.03, 0.97),
        bbox_transform=cell.transSubfigure,
        labelspacing=0.3,
    )
    cell.text(0.06, 0.04, textwrap.fill(caption, letters), va="bottom", fontsize=12)


def warm_up() -> None:
    """Load matplotlib and its fonts."""
    figure = figures.new_figure(1, 1, layout="constrained")
    figure.subplots()
    picture(lambda: figure, "png")


def short(name: str, most: int = 40) -> str:
    """Cut from the middle, since names that are alike tend to differ at one end."""
    kept = (most - 1) // 2
    return printable(name if len(name) <= most else f"{name[:kept]}…{name[-kept:]}")


def distinct(names: Sequence[str], most: int) -> list[str]:
    """Shortened, but still all different: by keeping where they part, or else by a number."""
    cut = [short(name, most) for name in names]
    for alike in {name for name in cut if cut.count(name) > 1}:
        at = [i for i, name in enumerate(cut) if name == alike]
        columns = zip(*(names[i] for i in at), strict=False)
        same = next((k for k, letters in enumerate(columns) if len(set(letters)) > 1), 0)
        for i in at:
            start = names[i].rfind(" ", max(0, same - 6), same) + 1 or max(0, same - 3)
            cut[i] = printable(f"{names[i][:4]}…{names[i][start : start + most - 6]}…")
    return [f"{name} ({i + 1})" if cut.count(name) > 1 else name for i, name in enumerate(cut)]


def axis_label(feature: Feature, most: int = 40) -> str:
    unit = feature.rule.units[0] if isinstance(feature, Number) else ""
    return f"{short(feature.name, most)} ({unit})" if unit else short(feature.name, most)


def probability_label(label: Label) -> str:
    return f"probability of {short(label.name, 20)} = {distinct(label.classes, 20)[1]}"


def slant_if_crowded(ax: Axes, labels: Sequence[str], room: int) -> None:
    """`room` is the number of letters that fit along the x axis."""
    if len(labels) * (1 + max(map(len, labels))) > room:
        for label in ax.get_xticklabels():
            label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")
