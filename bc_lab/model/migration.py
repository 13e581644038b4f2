"""Earlier model formats, rewritten each as the next, so that they predict just as they did."""

from itertools import chain, combinations_with_replacement, islice
from typing import Any

from msgspec.structs import asdict

from bc_lab.model.terms import MOST_TERMS, Term
from bc_lab.read.cells import is_number


def from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had one network, and its terms were implied by the features and a degree."""
    encoder = saved["encoder"]
    features = encoder["features"]
    if not 1 <= encoder["degree"] <= 20:
        raise ValueError("bad degree")

    simple = []
    for j, feature in enumerate(features):
        levels = [Term("level", (j,), level) for level in range(1, len(feature["levels"]))]
        simple += levels if feature["levels"] else [Term("product", (j,))]
    numeric = [j for j, feature in enumerate(features) if not feature["levels"]]
    products = (
        Term("product", factors)
        for degree in range(2, encoder["degree"] + 1)
        for factors in combinations_with_replacement(numeric, degree)
    )
    terms = islice(chain(simple, products), MOST_TERMS + 1)
    return saved | {
        "threshold": 0.5,
        "features": list(map(feature_from_format_1, features)),
        "terms": [
            asdict(term) | {"centre": centre, "scale": scale}
            for term, centre, scale in zip(
                terms, encoder["centres"], encoder["scales"], strict=True
            )
        ],
        "members": [saved["layers"]],
    }


def feature_from_format_1(feature: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(levels := feature["levels"], list):
        raise ValueError("bad levels")
    if levels:
        # Blank and unseen cells both got `fill`. Among three or more numbers, 1.50 was read as 1.5.
        by_value = len(levels) > 2 and all(map(is_number, levels))
        return feature | {"meaning": "number" if by_value else "text"}
    # A unit was optional, and its case made no difference.
    units = list(dict.fromkeys([feature["unit"], feature["unit"].capitalize(), ""]))
    number = {key: feature[key] for key in ("name", "fill", "centre", "scale")}
    return number | {"rule": {"units": units, "decimal": "", "thousands": ""}, "limits": None}


def from_format_2(saved: dict[str, Any]) -> dict[str, Any]:
    """Format 2 knew no codes for gaps, value labels, rules for the label or scores."""
    nothing: dict[str, Any] = {"missing": [], "codes": {}}
    return saved | {
        "label": saved["label"] | nothing | {"positive": [], "cut": None},
        "features": [feature | nothing for feature in saved["features"]],
        "record": None,
    }
