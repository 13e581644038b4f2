"""effects.png: the features ranked by importance, and how the top ones move the probability."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np

from bc_lab.evaluate.effects import Effect
from bc_lab.model.features import Category
from bc_lab.model.label import Label
from bc_lab.show.style import (
    MODEL_STYLES,
    axis_label,
    cells,
    distinct,
    probability_label,
    slant_if_crowded,
    write_key,
)
from bc_lab.wording import MODEL_NAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_RANKED = 10
MOST_EFFECTS = 6
MARKERS = {"logistic": "s", "network": "D"}


def effects_figure(
    importance: dict[str, dict[str, float]],
    ranking: list[str],
    effects: list[Effect],
    overlaps: dict[str, float],
    label: Label,
    rows: str,
) -> Figure:
    count = len(effects) + 2
    figure, (first, key, *others) = cells(
        count, {4: 2, 7: 4, 8: 4}.get(count, 3), 4.5, 3.9, layout="constrained"
    )
    draw_ranking(first.subplots(), importance, ranking, rows)
    rates = np.concatenate([p for e in effects for p in (e.observed[0], *e.predicted.values())])
    margin = 0.08 * np.ptp(rates) or 0.01
    for cell, effect in zip(others, effects, strict=True):
        legend = draw_effect(ax := cell.subplots(), effect)
        if effect.feature.name in overlaps:
            ax.set_xlabel("nearly determined by other features", fontsize=12, style="italic")
        ax.set_ylabel(textwrap.fill(probability_label(label), 30), fontsize=12)
        ax.set_ylim(rates.min() - margin, rates.max() + margin)
    caption = (
        "A model's curve is its mean probability if every row had that value and kept its others. "
        "The observed share is of the rows that really have it, and these differ in other ways "
        "too. Neither shows a cause."
    )
    write_key(key, legend, caption, 42)
    return figure


def draw_ranking(
    ax: Axes, importance: dict[str, dict[str, float]], ranking: list[str], rows: str
) -> None:
    shown = ranking[:MOST_RANKED]
    for (kind, rises), shift, hatch in zip(
        importance.items(), (-0.2, 0.2), ("//", ""), strict=True
    ):
        places, colour = np.arange(len(shown)) + shift, MODEL_STYLES[kind]["color"]
        ax.barh(
            places,
            [rises[name] for name in shown],
            0.4,
            color=colour,
            hatch=hatch,
            edgecolor="white",
            label=kind,
        )
    ax.legend(loc="lower right", fontsize=12, handlelength=1, borderpad=0.3, labelspacing=0.2)
    ax.set_yticks(range(len(shown)), distinct(shown, 16), fontsize=12)
    ax.axvline(0, color="black", linewidth=1)
    ax.locator_params(axis="x", nbins=4)
    ax.set(ylim=(max(len(shown), 3) - 0.4, -0.6), xlabel=f"rise in {rows} log loss\nwhen shuffled")
    ax.set_title("Importance" if shown == ranking else f"Top {len(shown)} of {len(ranking):,}")


def draw_effect(ax: Axes, effect: Effect) -> dict[str, Any]:
    """Returns the legend's entries."""
    feature, x, gap = effect.feature, effect.steps.copy(), np.isnan(effect.steps)
    joined = ~gap
    if isinstance(feature, Category):
        x, joined = np.arange(len(x)), np.zeros(len(x), bool)
        labels = distinct(list(map(feature.show, effect.steps)), 16)
        ax.set_xticks(x, labels, fontsize=12)
        ax.set_xlim(-0.6, len(x) - 0.4)
        slant_if_crowded(ax, labels, 36)
    else:
        low, high = (x[~gap].min(), x[~gap].max()) if joined.any() else (0, 0)
        ax.locator_params(axis="x", nbins=4, integer=not (x[~gap] % 1).any())
        if gap.any():  # to the right of the numbers
            x[gap] = high + 0.25 * (high - low or 1)
            ticks = [
                t for t in ax.xaxis.get_major_locator().tick_values(low, high) if low <= t <= high
            ]
            ax.set_xticks([*ticks, *x[gap]], [*map(feature.show, ticks), "missing"])
            ax.margins(x=0.1)
    legend: dict[str, Any] = {}
    for (kind, p), side in zip(effect.predicted.items(), (-1, 1), strict=True):
        beside = 0.2 * side if isinstance(feature, Category) else 0
        style = MODEL_STYLES[kind] | {"marker": MARKERS[kind], "label": kind}
        ax.plot(x[~joined] + beside, p[~joined], **style | {"linestyle": "none"})
        [legend[MODEL_NAMES[kind]]] = ax.plot(
            x[joined], p[joined], linewidth=2, markersize=4, **style
        )
    share, low_end, high_end = effect.observed
    ax.vlines(x, low_end, high_end, "black", linewidth=1, alpha=0.6)
    [legend["observed share, 95% interval"]] = ax.plot(
        x, share, "o", color="black", markerfacecolor="white", label="observed"
    )
    ax.set_title(axis_label(feature, 28), fontsize=14)
    ax.grid(True, axis="y", alpha=0.3)
    return legend
