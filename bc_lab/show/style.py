"""What the lab's figures share: type size, colours, short names, and the way to a file."""

from __future__ import annotations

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


def picture(draw: Callable[[], Figure | bytes], format: str) -> Picture:
    with slide_style(), warnings.catch_warnings(record=True, action="always") as caught:
        made = draw()
        content = made if isinstance(made, bytes) else figures.render(made, format)
    return Picture(content, any("Glyph" in str(warning.message) for warning in caught))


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
