"""What in the table itself undermines the result: a giveaway, wild cells, a test that was seen."""

from collections.abc import Iterator

import numpy as np

import bc_utils
from bc_lab.evaluate.results import Giveaway, SeenTestRows, SharedSubjects, Suspect, Way, WildCells
from bc_lab.evaluate.scores import falling_cut
from bc_lab.model.features import Feature, Number
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.groups import copies
from bc_lab.prepare.split import sample_keeping_rare

LEAST_OF_EACH = 10  # of each class, to speak of a giveaway
WILD = 50  # times the width of the middle 96% of a column


def blanks_of(feature: Feature, values: np.ndarray) -> np.ndarray:
    if isinstance(feature, Number):
        return np.isnan(values)
    return values == (feature.levels.index("") if "" in feature.levels else -1)


def mistakes_by_value(values: np.ndarray, y: np.ndarray) -> int:
    """Of answering each value's commoner class. A value that is seen once predicts nothing."""
    codes = np.unique(values, return_inverse=True)[1]
    ones, rows = np.bincount(codes, y), np.bincount(codes)
    is_rarer = y == (y.mean() < 0.5)
    return int(np.minimum(ones, rows - ones).sum() + is_rarer[rows[codes] == 1].sum())


def best_cut(values: np.ndarray, y: np.ndarray) -> tuple[int, float]:
    """The fewest mistakes of one cut, and where it lies. Gaps get their own commoner class."""
    gaps = np.isnan(values)
    if gaps.all():
        return len(y), 0.0
    levels, hits, false_alarms = falling_cut(values[~gaps], y[~gaps])
    wrong = hits[-1] - hits + false_alarms
    wrong = np.minimum(wrong, hits[-1] + false_alarms[-1] - wrong)
    k = int(wrong.argmin())
    return int(wrong[k] + np.bincount(y[gaps], minlength=2).min()), float(levels[k : k + 2].mean())


def giveaway(
    feature: Feature, values: np.ndarray, y: np.ndarray, classes: tuple[str, str]
) -> Giveaway | None:
    """How the feature alone removes nine tenths of the mistakes that guessing makes, if it does."""
    blank, few = blanks_of(feature, values), np.bincount(y).min() / 10
    ways = {Way.BLANK: (mistakes_by_value(blank, y), "")}
    if not isinstance(feature, Number) or len(np.unique(values)) <= 20:
        ways[Way.VALUES] = mistakes_by_value(values, y), ""
    if isinstance(feature, Number):
        wrong, cut = best_cut(values, y)
        ways[Way.CUT] = wrong, feature.show(cut)
    for way, (wrong, value) in ways.items():
        if wrong <= few:
            return Giveaway(feature.name, way, 1 - wrong / len(y), value)
    parts = {Way.WHERE_BLANK: blank, Way.WHERE_FILLED: ~blank}
    if isinstance(feature, Number) and np.mean(values == 0) >= 0.05:  # 0 often stands for blank
        parts[Way.WHERE_NOT_ZERO] = ~blank & (values != 0)
    for way, rows in parts.items():
        if 0.05 <= rows.mean() < 1 and not np.ptp(y[rows]):
            k = y[rows][0]
            if np.mean(y == k) ** rows.sum() < 1e-9:  # far beyond chance
                return Giveaway(feature.name, way, value=classes[k])
    return None


def giveaways(data: Dataset) -> Iterator[Giveaway]:
    features, rows = data.everything.features, data.everything.train
    y, classes = rows.y, data.label.classes
    if np.bincount(y).min() < LEAST_OF_EACH or data.sample.heading.simulated:
        return
    sample, _ = sample_keeping_rare(y, 4_000)
    for feature, column in zip(features, rows.values.T, strict=True):
        # The sample rules most features out. A rare class weighs more there, so all rows decide.
        is_suspect = giveaway(feature, column[sample], y[sample], classes)
        if is_suspect and (found := giveaway(feature, column, y, classes)):
            yield found


def usual_range(values: np.ndarray, widths: float) -> tuple[float, float]:
    """The middle 96% of the values, with so many times its width on each side."""
    sample = values[bc_utils.sample_rows(len(values), 5_000)]
    sample = sample[~np.isnan(sample)]
    if len(sample) < 20:
        return -np.inf, np.inf
    low = np.quantile(sample, 0.02, method="higher")
    high = np.quantile(sample, 0.98, method="lower")
    reach = widths * (high - low) or np.inf
    return low - reach, high + reach


def wild_cells(data: Dataset) -> Iterator[WildCells]:
    features, rows = data.everything.features, data.everything.train
    for feature, values in zip(features, rows.values.T, strict=True):
        if isinstance(feature, Number):
            low, high = usual_range(values, WILD)
            if len(wild := np.flatnonzero((values < low) | (values > high))):
                place = data.sample.heading.place
                cells = [(feature.show(values[i]), f"{place} {rows.places[i]}") for i in wild[:3]]
                yield WildCells(feature.name, len(wild), cells)


def seen_test_rows(data: Dataset) -> Iterator[SeenTestRows]:
    if data.test_fraction is None:
        train, test = data.train, data.parts["test"]
        groups = copies(list(np.vstack([train.values, test.values]).T), np.append(train.y, test.y))
        seen = np.isin(groups[len(train.y) :], groups[: len(train.y)])
        if seen.mean() >= 0.02:
            yield SeenTestRows(int(seen.sum()), len(seen))


def shared_subjects(data: Dataset) -> Iterator[SharedSubjects]:
    """With a split by time, later rows of the same subjects are what is asked for."""
    if data.known_subjects and not data.sample.dependence.time:
        names = list(data.sample.subject_cells)
        yield SharedSubjects(names, data.known_subjects, len(data.parts["test"].y))


def find_suspects(data: Dataset) -> list[Suspect]:
    return [*shared_subjects(data), *giveaways(data), *seen_test_rows(data), *wild_cells(data)]
