"""Small pieces of English, for errors and reports alike."""

from collections.abc import Iterable
from typing import Any

MODEL_NAMES = {"logistic": "logistic regression", "network": "network"}
IN_A_SENTENCE = {"logistic": "logistic regression", "network": "the network"}
SUBJECTS = {kind: name.capitalize() for kind, name in IN_A_SENTENCE.items()}
PART_NAMES = {"train": "training", "test": "test", "out_of_fold": "out-of-fold"}


def listing(items: Iterable[Any], most: int = 12) -> str:
    texts = [str(item)[:50] for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def short_of_the_ends(share: float, form: str) -> str:
    """Never all or nothing, unless it is."""
    text, step = format(share, form), 10.0 ** -int(form[1]) / (100 if form.endswith("%") else 1)
    if 0 < share < 1 and text in (format(0, form), format(1, form)):
        return f"<{step:{form}}" if share < 0.5 else f">{1 - step:{form}}"
    return text


def percent(share: float, decimals: int = 1) -> str:
    return short_of_the_ends(share, f".{decimals}%")


def auc_text(auc: float, decimals: int = 2) -> str:
    return short_of_the_ends(auc, f".{decimals}f")
