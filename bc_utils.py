"""The article's data and plots, and the pieces that every other figure is drawn with.

matplotlib loads on first use, and never through pyplot: the caller's backend is left alone.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import bc_costs
from bc_command import InputError, Range, printable, write_files

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Data = tuple[np.ndarray, np.ndarray]  # X (n, features) and Y (n, 1)
Rng = np.random.Generator | int | None
Limits = tuple[tuple[float, float], tuple[float, float]]
History = Mapping[int, float]  # epoch: cost
Predict = Callable[[np.ndarray], ArrayLike]

SAMPLES = Range(int, 1, 10_000_000)
OUTPUT = Path("output")
ARTICLE_LIMITS = ((-0.1, 1.1), (-0.1, 1.1))
REGION_COLOURS = ("#ff6868", "#6875ff")  # class 0, class 1
POINT_COLOURS = ("#ff0000", "#0000ff")
MARKERS = ("o", "^")
LINE_COLOURS = ("#e69f00", "#0072b2", "#000000", "#009e73")  # Okabe and Ito's colour-blind set
MOST_POINTS = 2_000  # more would hide each other and the boundary
# For names in scripts that matplotlib's own font lacks, where one of these is installed.
SPARE_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS")


# Data. Every generator is (num_data_points, rng, noise) -> X, Y.


def generate_linear_data(num_data_points: int, rng: Rng = None, noise: float = 0.3) -> Data:
    """Class 0 above x₂ = 0.5. Labels flip with chance `noise` less the distance to that line."""
    rng = np.random.default_rng(rng)
    X = unit_square(num_data_points, rng)
    flipped = rng.random(num_data_points) < noise - np.abs(X[:, 1] - 0.5)
    return X, column((X[:, 1] <= 0.5) ^ flipped)


def generate_non_linear_data(num_data_points: int, rng: Rng = None, noise: float = 0.0) -> Data:
    """Class 0 within 0.3 of the centre. Each point then moves by a normal step of `noise`."""
    rng = np.random.default_rng(rng)
    X = unit_square(num_data_points, rng)
    return rng.normal(X, noise) if noise else X, column(np.hypot(*(X - 0.5).T) >= 0.3)


def unit_square(num_data_points: int, rng: np.random.Generator) -> np.ndarray:
    SAMPLES.check("num_data_points", num_data_points)
    return rng.random((num_data_points, 2))


def column(labels: np.ndarray) -> np.ndarray:
    return labels.astype(int).reshape(-1, 1)


def load_article_data(name: str) -> Data:
    """One of the article's own sets, such as "linear_train" or "non_linear_test"."""
    lines = (resources.files("bc_data") / f"{name}.csv").read_text().splitlines()
    table = np.loadtxt(lines, delimiter=",", skiprows=1)
    return table[:, :2], column(table[:, 2])


def check_features(X: ArrayLike, features: int | None = None) -> np.ndarray:
    """X as a (samples, features) array of numbers that float32 can hold."""
    try:
        X = np.asarray(X)
        X = X if X.dtype.kind == "f" else X.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers: {error}") from None
    if X.ndim != 2 or X.size == 0 or features not in (None, X.shape[1]):
        shape = f"(samples, {features or 'features'})"
        raise InputError(f"X must be shaped {shape} and not be empty, but is shaped {X.shape}")
    largest = np.finfo(np.float32).max
    if not (-largest <= X.min() and X.max() <= largest):  # NaN fails both
        i, j = np.argwhere(~(np.abs(X) <= largest))[0]
        raise InputError(f"X[{i}, {j}] is {X[i, j]}; features must be finite float32 numbers")
    return X


def check_data(X: ArrayLike, Y: ArrayLike, features: int | None = None) -> Data:
    """X as above, and Y as an (n, 1) column of booleans."""
    X, Y = check_features(X, features), np.asarray(Y)
    if Y.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"X has {len(X)} rows, so Y needs {len(X)} labels, not shape {Y.shape}")
    Y = Y.reshape(-1, 1)
    if (wrong := (Y != 0) & (Y != 1)).any():
        i = int(wrong.argmax())
        raise InputError(f"Y[{i}] is {Y.item(i)!r}; labels must be 0 or 1")
    return X, Y == 1


def sample_rows(rows: int, most: int) -> np.ndarray:
    """The positions of at most `most` rows, in order, the same on every call."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


# Pieces of figures. Evaluating a grid is separate from drawing it.


class Grid(NamedTuple):
    x: np.ndarray  # (size,)
    y: np.ndarray  # (size,)
    values: np.ndarray  # (size, size), a row for each y


def grid_points(limits: Limits, size: int) -> np.ndarray:
    """(size², 2) points, row after row from the bottom."""
    x, y = (np.linspace(low, high, size) for low, high in limits)
    return np.array(np.meshgrid(x, y, copy=False)).reshape(2, -1).T


def evaluate_grid(predict_func: Predict, limits: Limits, size: int) -> Grid:
    points = grid_points(limits, size)
    values = np.asarray(predict_func(points), float).reshape(size, size)
    return Grid(points[:size, 0], points[::size, 1], values)


def padded(values: np.ndarray) -> tuple[float, float]:
    """An axis range around the values, with a margin in proportion."""
    low, high = float(values.min()), float(values.max())
    margin = 0.06 * (high - low or abs(high) or 1)
    return low - margin, high + margin


def draw_boundary(ax: Axes, grid: Grid, shaded: bool = False) -> list[Any]:
    """Fill the predicted regions: flat as in the article, or by probability with the 0.5 line."""
    # Fixed levels, so that a model that predicts one class gets that class's colour.
    levels, colours = np.array([0, 0.5, 1]), list[Any](REGION_COLOURS)
    if shaded:
        from matplotlib.colors import LinearSegmentedColormap

        fade = LinearSegmentedColormap.from_list("", [colours[0], "white", colours[1]])
        levels = np.linspace(0, 1, 11)
        colours = list(fade(levels[1:] - 0.05))
    artists = [ax.contourf(*grid, levels=levels, colors=colours, zorder=0)]
    if shaded and grid.values.min() < 0.5 < grid.values.max():
        artists.append(ax.contour(*grid, levels=[0.5], colors="black", linewidths=2, zorder=2))
    return artists


def draw_points(
    ax: Axes,
    X: np.ndarray,
    Y: np.ndarray,
    names: Sequence[str] = ("class 0", "class 1"),
    hollow: bool = False,
    size: float = 28,
) -> list[Any]:
    """Scatter each class in its own colour and shape. Returns the two legend handles."""
    return [
        ax.scatter(
            X[Y.ravel() == y, 0],
            X[Y.ravel() == y, 1],
            s=size,
            marker=MARKERS[y],
            facecolors="white" if hollow else colour,
            edgecolors=colour if hollow else "black",
            linewidths=1.3 if hollow else 0.6,
            label=names[y],
        )
        for y, colour in enumerate(POINT_COLOURS)
    ]


def draw_history(ax: Axes, history: History, **style: Any) -> None:
    """A learning curve over a logarithmic epoch axis."""
    ax.plot(list(history), list(history.values()), linewidth=2, **style)
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.set(xlabel="epoch", ylabel="cost")
    ax.grid(True, alpha=0.3)


def new_figure(width: float, height: float, **options: Any) -> Figure:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), dpi=110, **options)).figure


def keep_text_literal(figure: Figure) -> None:
    """Show every text as typed: a $ starts no formula."""
    from matplotlib.font_manager import get_font_names
    from matplotlib.text import Text

    spare = sorted(set(SPARE_FONTS) & set(get_font_names()))
    for text in figure.findobj(Text):
        text.set_text("\n".join(map(printable, text.get_text().split("\n"))))
        text.set(parse_math=False, fontfamily=[*text.get_fontfamily(), *spare])


def render(figure: Figure, format: str = "png") -> bytes:
    """The figure as a file's content, free of dates and random ids so that runs repeat."""
    import matplotlib

    keep_text_literal(figure)
    metadata = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    file = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "bc"}):
        figure.savefig(file, format=format, metadata=metadata)
    return file.getvalue()


# The article's plots.


def create_output_dir(output_dir: str | Path = OUTPUT) -> None:
    Path(output_dir).mkdir(parents=True, exist_ok=True)


def plot_data(
    X: ArrayLike, Y: ArrayLike, plot_name: str, *, output_dir: str | Path = OUTPUT
) -> None:
    save_plot(plane_figure(X, Y, "Data"), Path(output_dir, plot_name))


def plot_decision_boundary(
    X_train: ArrayLike,
    Y_train: ArrayLike,
    predict_func: Predict,
    plot_name: str,
    *,
    output_dir: str | Path = OUTPUT,
) -> None:
    """`predict_func` maps (m, 2) points to (m, 1) probabilities of class 1."""
    figure = plane_figure(X_train, Y_train, "Decision boundary", predict_func)
    save_plot(figure, Path(output_dir, plot_name))


def save_plot(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes():
        path = path.with_name(f"{path.name}.png")
    write_files({path: render(figure, path.suffix[1:].lower())})


def plane_figure(
    X: ArrayLike,
    Y: ArrayLike,
    title: str,
    predict_func: Predict | None = None,
    limits: Limits | None = None,
) -> Figure:
    """Points, over the predicted regions if there is a model."""
    X, Y = check_data(X, Y, features=2)
    if limits is None:  # the article's window, unless the points leave it or are lost in it
        fits = X.min() >= -0.1 and X.max() <= 1.1 and not 0 < np.ptp(X, axis=0).max() < 0.3
        limits = ARTICLE_LIMITS if fits else (padded(X[:, 0]), padded(X[:, 1]))
    figure = new_figure(6, 6.2)
    ax = figure.add_axes((0.15, 0.16, 0.78, 0.76))
    # Interpolating between points 0.002 apart places the boundary to the article's 0.001.
    grid = evaluate_grid(predict_func, limits, 601) if predict_func else None
    draw_plane(ax, X, Y, title, limits, grid)
    figure.legend(loc="lower center", ncols=2, frameon=False, fontsize=12)
    return figure


def draw_plane(
    ax: Axes, X: np.ndarray, Y: np.ndarray, title: str, limits: Limits, grid: Grid | None
) -> None:
    if grid:
        draw_boundary(ax, grid)
    shown = sample_rows(len(X), MOST_POINTS)
    draw_points(ax, X[shown], Y[shown])
    note = f" ({len(shown):,} of {len(X):,} points shown)" if len(shown) < len(X) else ""
    ax.set(xlim=limits[0], ylim=limits[1], aspect=1 if limits == ARTICLE_LIMITS else "auto")
    ax.set_title(title, fontsize=13, y=1)
    ax.set_xlabel(f"x₁{note}", fontsize=13)
    ax.set_ylabel("x₂", fontsize=13)


def summary_figure(
    panels: Sequence[tuple[str, Data, Predict]], histories: Mapping[str, History]
) -> Figure:
    """Four boundaries (title, points, model) beside their learning curves."""
    figure = new_figure(14, 8.8)
    cells = figure.add_gridspec(2, 2, left=0.05, right=0.59, top=0.9, bottom=0.11, hspace=0.45)
    for i, (title, (X, Y), predict_func) in enumerate(panels):
        ax = figure.add_subplot(cells[i])
        grid = evaluate_grid(predict_func, ARTICLE_LIMITS, 241)
        draw_plane(ax, X, Y, title, ARTICLE_LIMITS, grid)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    handles, _ = ax.get_legend_handles_labels()
    figure.legend(handles=handles, loc=(0.22, 0.005), ncols=2, frameon=False, fontsize=13)

    ax = figure.add_axes((0.655, 0.25, 0.33, 0.65))
    for i, (name, history) in enumerate(histories.items()):
        draw_history(ax, history, label=name, color=LINE_COLOURS[i % 2], ls=("-", "--")[i // 2])
    ax.set_title("Cost on the training points", fontsize=13)
    ax.set(xlim=0, ylim=0)
    figure.legend(handles=ax.lines, loc=(0.68, 0.04), frameon=False, fontsize=13)
    return figure


# The cost-function tutorial's plots.


def cost_figures() -> dict[str, Figure]:
    return {
        "cost_cross_entropy.png": cross_entropy_figure(),
        "cost_mean_square_error.png": mean_square_error_figure(),
        "cost_gradient_descent.png": gradient_descent_figure(),
        "cost_comparison.png": comparison_figure(),
    }


def chart(
    figure: Figure, box: tuple[float, float, float, float], title: str, x: str, y: str
) -> Axes:
    ax = figure.add_axes(box)
    ax.set_title(title, fontsize=14)
    ax.set_xlabel(x, fontsize=14)
    ax.set_ylabel(y, fontsize=14)
    ax.tick_params(labelsize=12)
    ax.grid(True, alpha=0.4)
    return ax


def single_chart(*texts: str) -> tuple[Figure, Axes]:
    figure = new_figure(8, 5.5)
    return figure, chart(figure, (0.11, 0.12, 0.85, 0.8), *texts)


def cross_entropy_figure() -> Figure:
    figure, ax = single_chart("Cross Entropy Error", "H", "Cost(H)")
    h = bc_costs.OUTPUTS
    zeros, ones = bc_costs.cross_entropy_shares(h)
    ax.plot(h, zeros, "--", color=POINT_COLOURS[0], lw=2, label="samples with y = 0")
    ax.plot(h, ones, ":", color=POINT_COLOURS[1], lw=2.5, label="samples with y = 1")
    ax.plot(h, zeros + ones, color="black", lw=2, label="their sum")
    ax.set_xlim(-0.1, 1.1)
    ax.legend(loc="upper center", fontsize=12)
    return figure


def mean_square_error_figure() -> Figure:
    figure, ax = single_chart("Mean Square Error", "W", "Cost(W)")
    ax.plot(bc_costs.WEIGHTS, bc_costs.mean_square_error(bc_costs.WEIGHTS), color="black", lw=2)
    return figure


def gradient_descent_figure() -> Figure:
    figure, ax = single_chart("Gradient Descent on Cross Entropy", "Trial", "Cost")
    weights = bc_costs.descend(bc_costs.mean_cross_entropy)[:-1]
    costs = bc_costs.mean_cross_entropy(weights)
    ax.plot(costs, "o-", color=LINE_COLOURS[1], lw=2)
    for trial, (w, cost) in enumerate(zip(weights, costs, strict=True)):
        label = f"w = {w:.4f}, cost {cost:.4f}"
        ax.annotate(label, (trial, cost), (9, 2), textcoords="offset points", fontsize=11)
    ax.set(xlim=(-0.5, 13.7), xticks=range(len(costs)))
    return figure


def comparison_figure() -> Figure:
    figure = new_figure(12, 5.2)
    left = chart(figure, (0.06, 0.13, 0.41, 0.78), "Both costs of sigmoid(w·x)", "w", "cost")
    right = chart(figure, (0.57, 0.13, 0.41, 0.78), "Their gradients", "w", "d cost / d w")
    w = np.linspace(-10, 10, 401)
    for name, cost, colour, dashes in (
        ("cross entropy", bc_costs.mean_cross_entropy, LINE_COLOURS[1], "-"),
        ("squared error", bc_costs.mean_square_error, LINE_COLOURS[0], "--"),
    ):
        slope = bc_costs.gradient(cost, w)
        left.plot(w, cost(w), dashes, color=colour, lw=3, label=name)
        right.plot(w, slope, dashes, color=colour, lw=3)
        right.plot(w[0], slope[0], "o", color=colour)
        note = f"{name}:\n{slope[0]:.3f}\nat w = -10".replace("-", "\N{MINUS SIGN}")
        right.annotate(note, (w[0], slope[0] + 0.05), fontsize=13)
    right.set_ylim(-1.05, 0.3)
    left.legend(fontsize=13)
    return figure
