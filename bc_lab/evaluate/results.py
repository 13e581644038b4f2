"""What a fit finds, as data. `show` puts it into words, and docs/formats.md describes its JSON."""

from enum import Enum, StrEnum, auto
from typing import Literal

from msgspec import Struct, field

from bc_core.model import Fault
from bc_lab.model.scores import HeldOutScores, Interval, Scores
from bc_lab.prepare.columns import Reason
from bc_lab.train.settings import Settings


class Cut(Struct):
    threshold: float
    sensitivity: float | None
    specificity: float | None
    precision: float | None
    intervals: dict[str, Interval | None]  # for those three


class Gain(Struct):
    """Of the rows with the highest probabilities."""

    top: float  # their share of all rows
    found: float  # the share of class 1 that is among them
    interval: Interval | None
    precision: float
    threshold: float  # the lowest of those probabilities


class Shape(StrEnum):
    RISES = auto()
    FALLS = auto()
    PEAKS = auto()
    DIPS = auto()
    CATEGORIES = auto()


class Direction(Struct):
    """How a feature moves the recommended model's probability."""

    feature: str
    shape: Shape
    highest: str  # the value at which it is highest
    lowest: str


class Problem(Enum):
    """With one model. The numbers behind it are in the model's results."""

    INFINITE_TERMS = auto()
    REPEATED_TERMS = auto()
    NOT_CONVERGED = auto()
    OVERFITS = auto()
    NO_BETTER_IN_TRAINING = auto()
    NO_BETTER = auto()
    TOO_FEW_TO_TELL = auto()
    ONLY_RANKS = auto()


class ModelResults(Struct):
    members: int
    l2: float
    learning_rate: float
    momentum: float
    epochs: int
    converged: bool
    threshold: float
    train: Scores
    test: HeldOutScores | None
    out_of_fold: HeldOutScores | None
    cuts: dict[str, Cut]
    gains: list[Gain]
    importance: dict[str, float]  # the largest first
    importance_intervals: dict[str, Interval | None]
    matters: list[str]  # the features whose importance is clearly above zero
    warnings: list[Fault | Problem] = []

    @property
    def held_out(self) -> HeldOutScores | None:
        return self.test or self.out_of_fold

    @property
    def judged(self) -> Scores:
        """The fairest scores that there are."""
        return self.held_out or self.train


class LogisticResults(ModelResults, kw_only=True):
    intercept: float
    coefficients: dict[str, float]


class Evidence(Enum):
    """For the recommended model."""

    NONE_HELD_OUT = auto()
    ONE_CLASS_HELD_OUT = auto()
    NOT_LEARNED = auto()
    UNCONFIRMED = auto()  # the folds show a signal, and the test rows are too few to say
    LEARNED = auto()


class Verdict(Struct):
    evidence: Evidence
    cut_is_poor: bool  # 0.5 fails one class, and the balanced threshold does better


class NoEstimate(StrEnum):
    """The values are those in results.json."""

    REPEATS = "repeats other terms"
    INFINITE = "no finite estimate"
    TOO_LARGE = "too large for one unit: rescale it"
    REFERENCE = "reference"


class Estimate(Struct, kw_only=True):
    """Odds, or their ratio."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    note: NoEstimate | None = None
    coefficient: float | None = None  # its logarithm
    standard_error: float | None = None


class Level(Struct):
    name: str
    rows: int
    events: int  # rows of class 1


class Band(Estimate, kw_only=True):
    name: str
    rows: int
    events: int


class OddsRatio(Estimate, kw_only=True):
    feature: str
    per: float = 1.0
    level: int | None = None  # its position among the feature's `categories`
    unadjusted: Estimate | None = None
    bands: list[Band] | None = None


class Obstacle(StrEnum):
    """To odds ratios, or to their intervals."""

    TOO_FEW_ROWS = auto()
    TOO_FEW_GROUPS = auto()
    TOO_LARGE = auto()
    NOTHING_VARIES = auto()


class OddsFit(Struct):
    """What the odds ratios rest on."""

    rows: int
    events: int
    incomplete: int  # rows with a gap, which it does without
    left_out: list[str]  # features with too many gaps
    groups: int | None  # None if the rows are independent
    terms: dict[str, int] = field(default_factory=dict)  # for each feature, how many
    obstacle: Obstacle | None = None
    intercept: Estimate | None = None
    categories: dict[str, list[Level]] = field(default_factory=dict)  # the reference first

    @property
    def rarer(self) -> int:
        return min(self.events, self.rows - self.events)


class Way(Enum):
    """How a feature gives the label away."""

    BLANK = auto()
    VALUES = auto()
    CUT = auto()
    WHERE_BLANK = auto()
    WHERE_FILLED = auto()
    WHERE_NOT_ZERO = auto()


class Giveaway(Struct):
    feature: str
    way: Way
    right: float = 1.0  # the share of rows that it gets right
    value: str = ""  # the cut, or the one class that some rows all have


class WildCells(Struct):
    feature: str
    count: int
    cells: list[tuple[str, str]]  # the first few: a value and its place


class SeenTestRows(Struct):
    copies: int
    rows: int


class SharedSubjects(Struct):
    columns: list[str]
    shared: int
    rows: int


Suspect = SharedSubjects | Giveaway | WildCells | SeenTestRows


class RowCounts(Struct):
    train: int
    test: int
    dropped: int


StandsFor = Literal["new rows", "new subjects", "later dates"]


class Split(Struct):
    stands_for: StandsFor
    rounds: int  # of testing: 4 where each quarter has its turn, else 1 or 0
    subjects: list[str]
    time: str | None
    groups: int
    copies: int  # rows that repeat an earlier one


class ColumnRead(Struct):
    name: str
    role: str  # label, feature, subject, time, count, or left out
    kind: str
    reason: Reason | None = None  # why it is no feature
    range: tuple[float, float] | None = None
    unit: str = ""
    categories: int | None = None
    commonest: dict[str, int] = field(default_factory=dict)  # for the label, class 1 first
    gaps: int = 0
    missing: list[str] = field(default_factory=list)  # values that were read as gaps


class Results(Struct):
    warnings: list[Suspect]
    recommended: str
    verdict: Verdict
    label: str
    positive: str
    negative: str
    rows: RowCounts
    split: Split
    judged_on: str
    features: list[str]
    ignored: dict[str, Reason]
    columns: list[ColumnRead]
    notes: list[str]
    settings: Settings
    baseline: dict[str, float]
    models: dict[str, ModelResults]
    directions: list[Direction]
    odds_ratios: dict[str, OddsRatio]
    odds_fit: OddsFit
    overlaps: dict[str, float]

    @property
    def best(self) -> ModelResults:
        return self.models[self.recommended]
