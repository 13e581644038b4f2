"""Figure → file. matplotlib loads on first use, and never through pyplot, which has a backend."""

from __future__ import annotations

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bc_core import background, notebook
from bc_core.command import printable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# For names in scripts that matplotlib's own font lacks, where one of these is installed.
SPARE_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")
FORMATS = "avif eps gif jpeg jpg pdf pgf png ps raw rgba svg svgz tif tiff webp".split()  # noqa: SIM905
DRAWING = threading.RLock()  # matplotlib's settings are shared by all threads


@contextmanager
def settings(changes: dict[str, Any]) -> Iterator[None]:
    import matplotlib

    with DRAWING, matplotlib.rc_context(changes):  # type: ignore[arg-type]
        yield


def new_figure(width: float, height: float, **options: Any) -> Figure:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = FigureCanvasAgg(Figure((width, height), dpi=110, **options)).figure
    figure._repr_png_ = partial(render, figure)  # type: ignore[attr-defined] # for notebooks
    return figure


def keep_text_literal(figure: Figure) -> None:
    """Show every text as typed: a $ starts no formula."""
    from matplotlib.font_manager import get_font_names
    from matplotlib.text import Text

    spare = sorted(set(SPARE_FONTS) & set(get_font_names()))
    for text in figure.findobj(Text):
        text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
        text.set(parse_math=False, fontfamily=[*text.get_fontfamily(), *spare])


def fix_layout(figure: Figure) -> None:
    """The layout's solver varies in its last digits from run to run, and SVG's ids hash those."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        with settings({"figure.autolayout": False, "figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)  # with "none", savefig would still draw twice
        for ax in figure.axes:
            left, bottom, width, height = (round(x, 6) for x in ax.get_position(True).bounds)
            ax.set_position((left, bottom, width, height))


def render(figure: Figure, format: str = "png") -> bytes:
    """The figure as a file's content, free of dates and random ids so that runs repeat."""
    keep_text_literal(figure)
    fix_layout(figure)
    metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    file = io.BytesIO()
    with settings({"svg.hashsalt": "bc"}):
        figure.savefig(file, format=format, metadata=metadata)
    return file.getvalue()


def save(path: Path, draw: Callable[..., Figure], *arguments: Any) -> None:
    """Write `draw(*arguments)` in the format that the name ends in, or else as PNG."""
    if path.suffix[1:].lower() not in FORMATS:
        path = path.with_name(f"{path.name}.png")
    background.write(path, partial(draw_and_render, draw, arguments, path.suffix[1:].lower()))
    notebook.show(partial(draw_and_render, draw, arguments, "png"))


def draw_and_render(draw: Callable[..., Figure], arguments: tuple, format: str) -> bytes:
    return render(draw(*arguments), format)
