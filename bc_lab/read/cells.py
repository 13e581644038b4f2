"""What a cell means: a number, a category or nothing."""

import re
import unicodedata
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
NO_ANSWER = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", *SPREADSHEET_ERRORS}
# Among numbers these stand for a missing value. Among words they are categories.
NO_NUMBER = {*NO_ANSWER, "-", "--", ".", "none", "missing", "unknown"}

QUANTITY = re.compile(
    r"(?P<before>[-+(]?)(?P<currency>[$€£¥₹]?) ?(?P<minus>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>e[-+]?\d+)?(?P<after>[-)]?)"
    r" ?(?P<unit>[%$€£¥₹]|°[cf]?|[^\W\d_]{1,10}(?:/\w+)?)?"
)
DIGITS = {  # for each decimal mark; thousands come in threes
    ".": re.compile(r"([1-9]\d{0,2}([,' ]\d{3})+|\d*)(\.\d*)?"),
    ",": re.compile(r"([1-9]\d{0,2}([.' ]\d{3})+|\d*)(,\d*)?"),
}
DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ t].*)?|\d\d?[- ][a-z]{3,9}[- ]\d{2,4}")
LOOKALIKES = str.maketrans({"−": "-", "–": "-", "—": "-", "’": "'", "\0": "", "\u200b": ""})


def tidy(cell: Any) -> str:
    """The cell without differences of case, spacing and Unicode form."""
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(LOOKALIKES)
    return " ".join(text.casefold().split())


class Quantity(NamedTuple):
    value: float
    unit: str


def quantity(cell: Any, decimal: str) -> Quantity | None:
    """Read 12, 1,234.5, (3), $5 or 7 kg. None if the cell is no such thing."""
    if isinstance(cell, int | float | np.number | np.bool_):
        return Quantity(float(cell), "")
    match = QUANTITY.fullmatch(tidy(cell))
    if not match or not DIGITS[decimal].fullmatch(match["digits"]):
        return None
    sign = match["before"] + match["minus"] + match["after"]
    if sign not in ("", "+", "-", "()"):
        return None
    digits = re.sub(rf"[^\d{decimal}]", "", match["digits"]).replace(",", ".")
    value = float(digits + (match["exponent"] or ""))
    unit = match["currency"] + (match["unit"] or "")
    return Quantity(value if sign in ("", "+") else -value, unit)


def decimal_marks(cell: str) -> str:
    """The marks under which the cell is a number: "" for text, ".," for 12 and for 1,234."""
    return "".join(mark for mark in DIGITS if quantity(cell, mark))


def is_number(cell: str) -> bool:
    return any((found := quantity(cell, mark)) and not found.unit for mark in DIGITS)


def category_key(cell: Any) -> str:
    """Equal for cells that mean the same, such as Yes and "yes ", or 1 and 1.0."""
    text = tidy(cell)
    if re.fullmatch(r"[-+]?\d{1,15}([.,]0{0,2}|\.0+)?", text):
        return str(int(re.split("[.,]", text)[0]))
    return text.removesuffix(".") or text


class Categories(NamedTuple):
    codes: np.ndarray  # for each row a position in `names`, or -1 if the cell is empty
    names: list[str]  # the commonest spelling of each, in the order of their keys
    respelled: int  # how many cells were spelled another way

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))


def categories(column: pd.Series) -> Categories:
    codes, cells = pd.factorize(column)
    spellings = [str(cell).strip() for cell in cells]
    if column.dtype.kind == "f":
        spellings = [text.removesuffix(".0") for text in spellings]
    keys = [category_key(text) for text in spellings]
    counts = np.bincount(codes[codes >= 0], minlength=len(keys))
    commonest = {keys[i]: spellings[i] for i in np.argsort(-counts, kind="stable")[::-1] if keys[i]}
    position = {key: i for i, key in enumerate(sorted(commonest))}
    others = [text != commonest.get(key, text) for key, text in zip(keys, spellings, strict=True)]
    return Categories(
        np.array([*(position.get(key, -1) for key in keys), -1])[codes],
        [commonest[key] for key in position],
        int(counts @ others),
    )
