"""What in the table itself undermines the result: a giveaway, wild cells, a test that was seen."""

import numpy as np

import bc_utils
from bc_lab.evaluate.scores import cuts
from bc_lab.model.features import Feature, Number
from bc_lab.prepare.dataset import Dataset
from bc_lab.prepare.groups import copies
from bc_lab.prepare.split import sample_keeping_rare
from bc_lab.read.table import counted, listing

LEAST_ROWS = 10  # of each class, to speak of a giveaway
WILD = 50  # times the width of the middle 96% of a column
MOST_NAMED = 5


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
    levels, hits, false_alarms = cuts(values[~gaps], y[~gaps])
    wrong = hits[-1] - hits + false_alarms
    wrong = np.minimum(wrong, hits[-1] + false_alarms[-1] - wrong)
    k = int(wrong.argmin())
    return int(wrong[k] + np.bincount(y[gaps], minlength=2).min()), float(levels[k : k + 2].mean())


def giveaway(
    feature: Feature, values: np.ndarray, y: np.ndarray, classes: tuple[str, str]
) -> str | None:
    """How the feature alone removes nine tenths of the mistakes that guessing makes, if it does."""
    blank, few = blanks_of(feature, values), np.bincount(y).min() / 10
    ways = {"by being blank": mistakes_by_value(blank, y)}
    if not isinstance(feature, Number) or len(np.unique(values)) <= 20:
        ways["by its values"] = mistakes_by_value(values, y)
    if isinstance(feature, Number):
        wrong, cut = best_cut(values, y)
        ways[f"by a cut at {feature.show(cut)}"] = wrong
    for way, wrong in ways.items():
        if wrong <= few:
            return f"alone gives the label away, {way} ({1 - wrong / len(y):.0%} of rows right)"
    for word, rows in (("blank", blank), ("filled in", ~blank)):
        if 0.05 <= rows.mean() < 1 and not np.ptp(y[rows]):
            k = y[rows][0]
            if np.mean(y == k) ** rows.sum() < 1e-9:  # far beyond chance
                return f"gives the label away where it is {word}: every such row is {classes[k]}"
    return None


def giveaways(data: Dataset) -> list[str]:
    features, (values, y, _, _) = data.everything
    if np.bincount(y).min() < LEAST_ROWS or data.heading.simulated:
        return []
    found = []
    sample, _ = sample_keeping_rare(y, 4_000)
    for feature, column in zip(features, values.T, strict=True):
        # The sample rules most features out. A rare class weighs more there, so all rows decide.
        if giveaway(feature, column[sample], y[sample], data.label.classes) and (
            how := giveaway(feature, column, y, data.label.classes)
        ):
            found.append(
                f"{feature.name} {how}. If it is known only after the outcome, the scores are "
                "too good: leave it out with --ignore."
            )
    return found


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


def wild_cells(data: Dataset) -> list[str]:
    features, rows = data.everything
    found = []
    for feature, values in zip(features, rows.values.T, strict=True):
        if isinstance(feature, Number):
            low, high = usual_range(values, WILD)
            if len(wild := np.flatnonzero((values < low) | (values > high))):
                cells = (
                    f"{feature.show(values[i])} on {data.heading.place} {rows.places[i]}"
                    for i in wild[:1000]
                )
                found.append(
                    f"{feature.name} has {counted(len(wild), 'value')} far beyond the rest: "
                    f"{listing(cells, 3)}. They can mislead logistic regression. "
                    "If they are slips or codes for a gap, correct or empty them."
                )
    return found


def seen_test_rows(data: Dataset) -> list[str]:
    if data.test_fraction is not None:
        return []
    train, test = data.parts["train"], data.parts["test"]
    groups = copies(list(np.vstack([train.values, test.values]).T), np.append(train.y, test.y))
    seen = np.isin(groups[len(train.y) :], groups[: len(train.y)])
    if seen.mean() < 0.02:
        return []
    return [
        f"{seen.sum():,} of the {len(seen):,} test rows are copies of training rows, so the test "
        "scores are too good. Remove them from one of the tables."
    ]


def table_warnings(data: Dataset) -> list[str]:
    found = []
    for kind in (giveaways(data), seen_test_rows(data), wild_cells(data)):
        found += kind[:MOST_NAMED]
        if rest := kind[MOST_NAMED:]:
            found.append(f"The same goes for {counted(len(rest), 'more column')}.")
    return found
