"""How each column of the table was read."""

import numpy as np

from bc_lab.evaluate.results import ColumnRead
from bc_lab.model.features import Category, Feature
from bc_lab.prepare.columns import Reason
from bc_lab.prepare.dataset import Dataset

MOST_SHOWN = 3  # of a column's values
KINDS = {
    Reason.ROW_NUMBERS: "identifier",
    Reason.IDENTIFIER: "identifier",
    Reason.GROUP: "identifier",
    Reason.FREE_TEXT: "text",
    Reason.DATES: "dates",
    Reason.TIME: "dates or numbers",
    Reason.COUNT: "numbers",
}


def of_feature(feature: Feature, values: np.ndarray) -> ColumnRead:
    found = ColumnRead(feature.name, "feature", "numbers", missing=feature.missing)
    if not isinstance(feature, Category):
        found.range, found.unit = feature.limits, feature.rule.units[0]
        found.gaps = int(np.isnan(values).sum())
        return found
    counts = dict(zip(feature.levels, np.bincount(values.astype(int)).tolist(), strict=True))
    found.kind, found.gaps, found.categories = "categories", counts.pop("", 0), len(counts)
    found.commonest = dict(sorted(counts.items(), key=lambda pair: -pair[1])[:MOST_SHOWN])
    return found


def columns_read(data: Dataset) -> list[ColumnRead]:
    """In the table's order. No value of a column that is left out is kept."""
    sample, whole, label = data.sample, data.everything, data.label
    found = {
        name: ColumnRead(name, "left out", KINDS.get(why, ""), why, gaps=sample.blanks[name])
        for name, why in sample.left_out.items()
    }
    found |= {
        f.name: of_feature(f, x) for f, x in zip(whole.features, whole.train.values.T, strict=True)
    }
    classes = dict(zip(label.classes[::-1], np.bincount(sample.y)[::-1].tolist(), strict=True))
    found[label.name] = ColumnRead(
        label.name,
        "label",
        "classes",
        commonest=classes,
        gaps=sample.dropped,
        missing=label.missing,
    )
    roles = dict.fromkeys(sample.dependence.subjects, "subject")
    roles |= {sample.dependence.time or "": "time", sample.count or "": "count"}
    for name, role in roles.items():
        if name and name not in sample.columns:  # it may be a DataFrame's index
            found.setdefault(name, ColumnRead(name, role, "")).role = role
    return [found.pop(name) for name in sample.heading.names] + list(found.values())
