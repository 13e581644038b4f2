"""Small pieces of English, for errors and reports alike."""

from collections.abc import Iterable
from typing import Any

MODEL_NAMES = {"logistic": "logistic regression", "network": "network"}
PART_NAMES = {"train": "training", "test": "test", "out_of_fold": "out-of-fold"}


def listing(items: Iterable[Any], most: int = 12) -> str:
    texts = [str(item)[:50] for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
