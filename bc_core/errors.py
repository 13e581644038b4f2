"""The errors that a user can mend."""


class InputError(ValueError):
    """Something the user can mend. The message says what, where and how."""


class DivergenceError(InputError):
    """The weights or the cost overflowed."""
