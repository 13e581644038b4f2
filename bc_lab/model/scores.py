"""A model's scores, which are reported and also saved with it."""

from msgspec import Struct

Interval = tuple[float, float]


class Intervals(Struct):
    cost: Interval | None
    accuracy: Interval | None
    auc: Interval | None
    brier: Interval | None
    calibration_slope: Interval | None
    calibration_intercept: Interval | None


class Scores(Struct):
    cost: float
    accuracy: float
    auc: float | None  # None with only one class
    confusion: list[list[int]]  # a row for each true class
    base_rate_cost: float
    brier: float

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))


class HeldOutScores(Scores):
    calibration_slope: float | None  # None where there is no finite estimate
    calibration_intercept: float | None
    intervals: Intervals
