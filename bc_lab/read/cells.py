"""What one cell means: a number, a category or nothing. No other cell has a say."""

import re
import unicodedata
from typing import Any, NamedTuple

SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
NO_ANSWER = {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", *SPREADSHEET_ERRORS}
# Among numbers these stand for a missing value. Among words they are categories.
NO_NUMBER = {*NO_ANSWER, "-", "--", ".", "none", "missing", "unknown"}
TRUTHS = {"true": "1", "yes": "1", "1": "1", "false": "0", "no": "0", "0": "0"}

QUANTITY = re.compile(
    r"(?P<before>[-+(]?)(?P<currency>[$€£¥₹]?) ?(?P<minus>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?)(?P<exponent>e[-+]?\d+)?(?P<after>[-)]?)"
    r" ?(?P<unit>[%$€£¥₹]|°[cf]?|[^\W\d_]{1,10}(?:/\w+)?)?",
    re.IGNORECASE,
)
DURATION = re.compile(r"(-?)(\d{1,6}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")  # h:mm or h:mm:ss
DIGITS = {  # for each decimal mark; thousands come in threes
    ".": re.compile(r"([1-9]\d{0,2}([,' ]\d{3})+|\d*)(\.\d*)?"),
    ",": re.compile(r"([1-9]\d{0,2}([.' ]\d{3})+|\d*)(,\d*)?"),
}
TO_PYTHON = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
LOOKALIKES = str.maketrans({"−": "-", "–": "-", "—": "-", "’": "'", "\0": "", "\u200b": ""})
SINGLE_QUOTED = r"^'(.*)'$"
GUARD = re.compile(r"(^|[;\s])'(?= *[-=+@])")  # the apostrophe that keeps a formula from running


def spelling(cell: Any) -> str:
    """The cell without differences of spacing, quoting and Unicode form."""
    text = str(cell)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(LOOKALIKES)
    if "'" in text:
        text = GUARD.sub(r"\1", re.sub(SINGLE_QUOTED, r"\1", text.strip()))
    return " ".join(text.split())


def tidy(cell: Any) -> str:
    return spelling(cell).casefold()


def category_key(cell: Any) -> str:
    """Equal for cells that mean the same, such as Yes and "yes ", or 1 and 1.0."""
    text = tidy(cell)
    if re.fullmatch(r"[-+]?\d{1,15}([.,]0{0,2}|\.0+)?", text):
        return str(int(re.split("[.,]", text)[0]))
    return text.removesuffix(".") or text


def unit_key(unit: str) -> str:
    """kg and KG are one unit, but the prefixes of mW and MW are a billion apart."""
    return unit[0] + unit[1:].casefold() if len(unit) > 1 and unit[0] == "M" else unit.casefold()


class Quantity(NamedTuple):
    readings: dict[str, float]  # its value under each decimal mark that fits
    digits: str
    unit: str

    @property
    def ambiguous(self) -> bool:
        """As 1,234 and 1.234 are."""
        return len(set(self.readings.values())) == 2

    def value(self, decimal: str = ".") -> float:
        """The decimal mark matters only where the cell itself leaves it open."""
        return self.readings[decimal if decimal in self.readings else next(iter(self.readings))]


def quantity(cell: Any) -> Quantity | None:
    """Read 12, 1,234.5, (3), $5, 7 kg, or 1:30:00 in seconds. None if it is no such thing."""
    if not (match := QUANTITY.fullmatch(text := spelling(cell))):
        if not (match := DURATION.fullmatch(text)):
            return None
        seconds = 3600 * int(match[2]) + 60 * int(match[3]) + float(match[4] or 0)
        return Quantity(dict.fromkeys(DIGITS, -seconds if match[1] else seconds), "", "")
    signs = {"": 1, "+": 1, "-": -1, "()": -1}
    sign, digits = signs.get(match["before"] + match["minus"] + match["after"]), match["digits"]
    readings = {
        mark: sign * float(digits.translate(TO_PYTHON[mark]) + (match["exponent"] or ""))
        for mark, pattern in DIGITS.items()
        if sign and pattern.fullmatch(digits)
    }
    unit = match["currency"] + (match["unit"] or "")
    return Quantity(readings, digits, unit) if readings else None


def number(cell: Any) -> float | None:
    """The cell's value, if it is a number without a unit."""
    found = quantity(cell)
    return found.value() if found and not found.unit else None


def is_number(cell: Any) -> bool:
    return number(cell) is not None


def marks_shown(quantities: list[Quantity | None]) -> set[str]:
    """The decimal marks that some of these numbers cannot do without."""
    return {mark for q in quantities if q and len(q.readings) == 1 for mark in q.readings}
