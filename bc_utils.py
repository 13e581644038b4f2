"""The article's data, plots and results, and the pieces that other figures are drawn with."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bc_core import background
from bc_core.checks import SAMPLES, Data, check_data
from bc_core.figures import new_figure, save
from bc_core.graph_model import Costs
from bc_data import PUBLISHED

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Rng = np.random.Generator | int | None
Limits = tuple[tuple[float, float], tuple[float, float]]
History = Mapping[int, float]  # epoch: cost
Predict = Callable[[np.ndarray], ArrayLike]
Sets = dict[str, tuple[Data, Data]]  # "linear" or "non_linear": training and test points
Results = dict[tuple[str, str], Costs]  # by data and model, as in PUBLISHED

OUTPUT = Path("output")
NUM_DATA_POINTS = 300
PARTS = ("train", "test")
ARTICLE_LIMITS = ((-0.1, 1.1), (-0.1, 1.1))
REGION_COLOURS = ("#ff6868", "#6875ff")  # class 0, class 1
POINT_COLOURS = ("#ff0000", "#0000ff")
MARKERS = ("o", "^")
LINE_COLOURS = ("#e69f00", "#0072b2", "#000000", "#009e73")  # Okabe and Ito's colour-blind set
MOST_POINTS = 2_000  # more would hide each other and the boundary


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


def data_sets(samples: int | None, seed: int) -> Sets:
    """Both kinds of data: the article's own points, or `samples` fresh ones in each set."""
    generators = {"linear": generate_linear_data, "non_linear": generate_non_linear_data}
    if samples is None:
        load = load_article_data
        return {name: (load(f"{name}_train"), load(f"{name}_test")) for name in generators}
    rng = np.random.default_rng(seed)
    return {name: (draw(samples, rng), draw(samples, rng)) for name, draw in generators.items()}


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


def draw_boundary(ax: Axes, grid: Grid, shaded: bool = False, cut: float | None = 0.5) -> list[Any]:
    """Fill the predicted regions: flat as in the article, or shaded, with a line at `cut`."""
    # Fixed levels, so that a model that predicts one class gets that class's colour.
    levels, colours = np.array([0, 0.5, 1]), list[Any](REGION_COLOURS)
    if shaded:
        from matplotlib.colors import LinearSegmentedColormap

        fade = LinearSegmentedColormap.from_list("", [colours[0], "white", colours[1]])
        levels = np.linspace(0, 1, 11)
        colours = list(fade(levels[1:] - 0.05))
    artists = [ax.contourf(*grid, levels=levels, colors=colours, zorder=0)]
    if shaded and cut is not None and grid.values.min() < cut < grid.values.max():
        artists.append(ax.contour(*grid, levels=[cut], colors="black", linewidths=2, zorder=2))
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


# The article's plots.


def create_output_dir(output_dir: str | Path = OUTPUT) -> None:
    Path(output_dir).mkdir(parents=True, exist_ok=True)


def plot_data(
    X: ArrayLike, Y: ArrayLike, plot_name: str, *, title: str = "", output_dir: str | Path = OUTPUT
) -> None:
    X, Y = check_data(X, Y, features=2)
    save(Path(output_dir, plot_name), plane_figure, X, Y, title or "Data")


def plot_data_sets(sets: Sets, output_dir: Path) -> None:
    for data, pair in sets.items():
        for part, (X, Y) in zip(PARTS, pair, strict=True):
            title = f"{data.replace('_', '-').capitalize()} data, {part} set"
            plot_data(X, Y, f"data_{data}_{part}.png", title=title, output_dir=output_dir)


def plot_decision_boundary(
    X_train: ArrayLike,
    Y_train: ArrayLike,
    predict_func: Predict,
    plot_name: str,
    *,
    title: str = "",
    output_dir: str | Path = OUTPUT,
) -> None:
    """`predict_func` maps (m, 2) points to (m, 1) probabilities of class 1."""
    X, Y = check_data(X_train, Y_train, features=2)
    # Interpolating between points 0.002 apart places the boundary to the article's 0.001.
    grid = evaluate_grid(predict_func, window(X), 601)
    save(Path(output_dir, plot_name), plane_figure, X, Y, title or "Decision boundary", grid)


def window(X: np.ndarray) -> Limits:
    """The article's, unless the points leave it or are lost in it."""
    fits = X.min() >= -0.1 and X.max() <= 1.1 and not 0 < np.ptp(X, axis=0).max() < 0.3
    return ARTICLE_LIMITS if fits else (padded(X[:, 0]), padded(X[:, 1]))


def plane_figure(X: np.ndarray, Y: np.ndarray, title: str, grid: Grid | None = None) -> Figure:
    """Points, over the predicted regions if there are any."""
    figure = new_figure(6, 6.2)
    draw_plane(figure.add_axes((0.15, 0.16, 0.78, 0.76)), X, Y, title, window(X), grid)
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


# The results of the article's four experiments.


def title(data: str, kind: str) -> str:
    name = {"logistic": "Logistic Regression", "network": "NN Classification"}[kind]
    return f"{name} - {data.replace('_', '-')} data"


def write_results(results: Results, sets: Sets, output_dir: Path) -> None:
    """The article's results.txt, which prints costs as float32 does, and our summary.png."""

    def digits(J: float) -> str:
        return np.format_float_positional(np.float32(J), trim="0")

    text = "".join(
        f"{title(*key)}> J_train: {digits(J_train)}, J_test: {digits(J_test)}\n"
        for key, (J_train, J_test) in results.items()
    )
    background.write(output_dir / "results.txt", text.encode)
    experiments = {key: experiment(*key, costs, sets) for key, costs in results.items()}
    save(output_dir / "summary.png", summary_figure, experiments)


def results_table(results: Results, sets: Sets, beside_published: bool) -> str:
    rows = []
    for (data, kind), costs in results.items():
        row = []
        for part, J, published in zip(PARTS, costs, PUBLISHED[data, kind], strict=True):
            row.append((f"J_{part}", f"{J:.5f}"))
            if beside_published:
                row.append(("published", f"{published:.5f}"))
        for part, points in zip(PARTS, sets[data], strict=True):
            row.append((f"{part} acc", f"{costs.model.accuracy(*points):.1%}"))
        rows.append(f"{title(data, kind):37}" + "".join(f" {cell:>9}" for _, cell in row))
    return "\n".join([" " * 37 + "".join(f" {name:>9}" for name, _ in row), *rows])


class Experiment(NamedTuple):
    """What summary.png shows of one model."""

    heading: str
    points: Data
    grid: Grid
    history: History


def experiment(data: str, kind: str, costs: Costs, sets: Sets) -> Experiment:
    accuracies = [costs.model.accuracy(*points) for points in sets[data]]
    scores = "cost {:.4f} train, {:.4f} test\naccuracy {:.1%} train, {:.1%} test"
    heading = f"{title(data, kind)}\n{scores.format(*costs, *accuracies)}"
    grid = evaluate_grid(costs.model.predict_proba, ARTICLE_LIMITS, 241)
    return Experiment(heading, sets[data][0], grid, costs.model.history)


def summary_figure(experiments: dict[tuple[str, str], Experiment]) -> Figure:
    """The four boundaries beside their learning curves."""
    figure = new_figure(14, 8.8)
    cells = figure.add_gridspec(2, 2, left=0.05, right=0.59, top=0.9, bottom=0.11, hspace=0.45)
    for i, each in enumerate(experiments.values()):
        ax = figure.add_subplot(cells[i])
        draw_plane(ax, *each.points, each.heading, ARTICLE_LIMITS, each.grid)
        ax.set(xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    handles, _ = ax.get_legend_handles_labels()
    figure.legend(handles=handles, loc=(0.22, 0.005), ncols=2, frameon=False, fontsize=13)

    ax = figure.add_axes((0.655, 0.25, 0.33, 0.65))
    for (data, kind), each in experiments.items():
        colour = LINE_COLOURS[0] if kind == "logistic" else LINE_COLOURS[1]
        dashes = "-" if data == "linear" else "--"
        draw_history(ax, each.history, label=title(data, kind), color=colour, ls=dashes)
    ax.set_title("Cost on the training points", fontsize=13)
    ax.set(xlim=0, ylim=0)
    figure.legend(handles=ax.lines, loc=(0.68, 0.04), frameon=False, fontsize=13)
    return figure
