"""The options for training, with what they leave open settled."""

from collections.abc import Callable
from itertools import pairwise

from msgspec import Struct

from bc_core.errors import InputError
from bc_core.training import HIDDEN
from bc_lab.options import Training
from bc_lab.prepare.dataset import Dataset
from bc_lab.train.folds import can_validate

MEMBER_HIDDEN = (24, 16)
MOST_WEIGHTS = 1_000_000

Progress = Callable[[str, float], None]  # a task, and the share of it that is done


class Settings(Struct, frozen=True):
    plain: bool  # one network on standardised numbers, in place of the averaged ones
    hidden: tuple[int, ...]
    activation: str
    degree: int
    l2: float | None  # None: chosen by cross-validation
    epochs: int  # at most
    learning_rate: float | None  # None: the largest safe step
    scale: bool
    seed: int
    test_fraction: float | None  # None with a separate test table

    def check_size(self, terms: int) -> None:
        weights = sum(m * n for m, n in pairwise((terms, *self.hidden, 1)))
        if weights > MOST_WEIGHTS:
            raise InputError(
                f"{weights:,} weights is past the limit of {MOST_WEIGHTS:,}. Lower --hidden"
            )


def needs_plain_network(options: Training, data: Dataset) -> bool:
    """The textbooks' settings and the lessons' shapes need it, and an average needs folds."""
    by_hand = (options.degree, options.l2, options.learning_rate) != (None, None, None)
    too_few = not can_validate(data.train.groups)
    return by_hand or not options.scale or data.sample.heading.simulated or too_few


def settle(options: Training, data: Dataset, asked_plain: bool) -> Settings:
    plain = bool(asked_plain) or needs_plain_network(options, data)
    usual = HIDDEN if plain else MEMBER_HIDDEN
    return Settings(
        plain=plain,
        hidden=usual if options.hidden is None else tuple(map(int, options.hidden)),
        activation=options.activation,
        degree=options.degree or 1,
        l2=options.l2,
        epochs=options.epochs,
        learning_rate=options.learning_rate,
        scale=options.scale,
        seed=options.seed,
        test_fraction=data.test_fraction,
    )
