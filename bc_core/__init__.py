"""What a student need not read: speed, checks and files. It wraps the model from outside."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bc_core.session import Session
    from bc_core.training import train

__all__ = ["Session", "train"]

HOMES = {"Session": "bc_core.session", "train": "bc_core.training"}


def __getattr__(name: str) -> Any:
    """Each is imported at its first use, since a Session needs TensorFlow."""
    if name not in HOMES:
        raise AttributeError(f"module 'bc_core' has no attribute {name!r}")
    return getattr(importlib.import_module(HOMES[name]), name)
