"""The errors that a user can mend."""


class InputError(ValueError):
    """Something the user can mend. The message says what, where and how."""


class DivergenceError(InputError):
    """The weights or the cost overflowed."""

    epoch: int


def divergence(epoch: int, learning_rate: float, or_before: bool = False) -> DivergenceError:
    error = DivergenceError(
        f"training diverged at epoch {epoch}{' or just before' if or_before else ''}. "
        f"Lower the learning rate (now {learning_rate:g}) or scale the features"
    )
    error.epoch = epoch
    return error
