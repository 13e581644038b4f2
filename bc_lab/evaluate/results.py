"""What a fit finds, as data. `show` puts it into words, and docs/formats.md describes its JSON."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from bc_core.model import Fault
from bc_lab.train.settings import Settings

Interval = tuple[float, float]


class Intervals(Struct):
    cost: Interval | None
    accuracy: Interval | None
    auc: Interval | None


class Scores(Struct):
    cost: float
    accuracy: float
    auc: float | None  # None with only one class
    confusion: list[list[int]]  # a row for each true class
    base_rate_cost: float

    @property
    def rows(self) -> int:
        return sum(map(sum, self.confusion))


class HeldOutScores(Scores):
    intervals: Intervals


class Cut(Struct):
    threshold: float
    sensitivity: float | None
    specificity: float | None
    precision: float | None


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
    importance: dict[str, float]  # the largest first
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


class OddsRatio(Struct, kw_only=True):
    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    per: float = 1.0
    note: NoEstimate | None = None
    feature: str


class Obstacle(Enum):
    """To odds ratios, or to their intervals."""

    TOO_FEW_ROWS = auto()
    TOO_FEW_GROUPS = auto()
    TOO_LARGE = auto()
    NOTHING_VARIES = auto()


class OddsFit(Struct):
    """What the odds ratios rest on."""

    rows: int
    rarer: int  # rows of the rarer class
    terms: dict[str, int]  # for each feature, how many
    groups: int | None = None  # None if the rows are independent
    obstacle: Obstacle | None = None


class Way(Enum):
    """How a feature gives the label away."""

    BLANK = auto()
    VALUES = auto()
    CUT = auto()
    WHERE_BLANK = auto()
    WHERE_FILLED = auto()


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


Suspect = Giveaway | WildCells | SeenTestRows


class RowCounts(Struct):
    train: int
    test: int
    dropped: int


class Results(Struct):
    warnings: list[Suspect]
    recommended: str
    verdict: Verdict
    label: str
    positive: str
    negative: str
    rows: RowCounts
    judged_on: str
    features: list[str]
    ignored: dict[str, str]
    notes: list[str]
    settings: Settings
    baseline: dict[str, float]
    models: dict[str, ModelResults]
    odds_ratios: dict[str, OddsRatio]
    odds_ratios_note: OddsFit
    overlaps: dict[str, float]
    references: dict[str, str]  # for each feature of categories

    @property
    def best(self) -> ModelResults:
        return self.models[self.recommended]
