"""The errors that a user can mend."""


class InputError(ValueError):
    """Something the user can mend. The message says what, where and how."""


class DivergenceError(InputError):
    """The weights or the cost overflowed."""


def divergence(when: str, learning_rate: float) -> DivergenceError:
    return DivergenceError(
        f"training diverged at {when}. "
        f"Lower the learning rate (now {learning_rate:g}) or scale the features"
    )
