"""Learn each feature's rule, and the models' terms, from the training rows alone."""

import math
from itertools import combinations_with_replacement

import numpy as np
from msgspec.structs import replace

from bc_core.errors import InputError
from bc_lab.model.features import Category, Feature, Meaning, Number
from bc_lab.model.terms import MOST_TERMS, Encoder, Term
from bc_lab.prepare.columns import MOST_CATEGORIES
from bc_lab.read.categories import Categories
from bc_lab.read.cells import NO_ANSWER, TRUTHS, category_key, tidy
from bc_lab.read.numbers import Numbers
from bc_lab.wording import listing

OTHER = "(other)"  # the rarer ones beyond MOST_CATEGORIES
MOST_CELLS = 250_000_000  # rows times terms
NOTHING_VARIES = "no feature varies among the training rows. Choose other --features"


def spread(values: np.ndarray) -> float:
    return (float(values.std()) if values.min() < values.max() else 0.0) or 1.0


def learn_number(name: str, column: Numbers, rows: np.ndarray, scale: bool) -> Number:
    values = column.values[rows]
    values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
    unit = column.rule.units[0]
    # 7 can only mean 7 kg. But 0.8 could mean 0.8% or 80%.
    rule = replace(column.rule, units=[unit] if unit in ("", "%") else [unit, ""])
    limits = float(values.min()), float(values.max())
    centre, width = (float(values.mean()), spread(values)) if scale else (0.0, 1.0)
    return Number(name, rule, float(np.median(values)), centre, width, limits, list(column.missing))


def learn_category(
    name: str, column: Categories, rows: np.ndarray, reference: str | None, codes: dict[str, str]
) -> Category:
    counts = column._replace(codes=column.codes[rows]).counts
    commonest = np.argsort(-counts, kind="stable")[: min(MOST_CATEGORIES, np.count_nonzero(counts))]
    pooled = np.count_nonzero(counts) > len(commonest)  # then the alphabet's first may be rare
    levels = [column.names[i] for i in (commonest if pooled else sorted(commonest))]
    levels.sort(key=lambda level: (tidy(level) in NO_ANSWER, not level))  # never the reference
    are_truths = {category_key(level) for level in levels if level} <= TRUTHS.keys()
    meaning: Meaning = "truth" if are_truths else "number" if column.typed else "text"
    if reference is not None:
        feature = Category(name, levels, meaning=meaning, codes=codes)
        if np.isnan(position := feature.position("" if reference == "(blank)" else reference)):
            known = listing(map(feature.show, range(len(levels))))
            raise InputError(
                f"--reference: {name} has no {reference!r} in training. It has {known}"
            )
        levels.insert(0, levels.pop(int(position)))
    fill = len(levels) if pooled else None
    return Category(
        name, [*levels, OTHER] if pooled else levels, fill, meaning, list(column.missing), codes
    )


def check_terms(terms: int, rows: int) -> None:
    if terms > MOST_TERMS or terms * rows > MOST_CELLS:
        raise InputError(
            f"{terms:,} terms × {rows:,} rows is past the limit of {MOST_TERMS:,} terms "
            f"or {MOST_CELLS:,} values. Lower --degree, or choose fewer --features"
        )
    if not terms:
        raise InputError(NOTHING_VARIES)


def plain_terms(features: list[Feature], values: np.ndarray, degree: int) -> list[Term]:
    """The features in column order, then the products of the numbers by degree."""
    terms, flags = [], set()
    for j, feature in enumerate(features):
        if isinstance(feature, Category):
            terms += [Term("level", (j,), level) for level in range(1, len(feature.levels))]
        else:
            terms.append(Term("product", (j,)))
            if np.isnan(values[:, j]).any():
                terms.append(Term("missing", (j,)))
                flags.add(terms[-1])
    numeric = [j for j, feature in enumerate(features) if isinstance(feature, Number)]
    count = len(terms) + math.comb(len(numeric) + degree, degree) - 1 - len(numeric)
    check_terms(count - len(flags), len(values))
    if count > MOST_TERMS or count * len(values) > MOST_CELLS:  # the table fits only without them
        terms = [term for term in terms if term not in flags]
    for power in range(2, degree + 1):
        terms += [Term("product", of) for of in combinations_with_replacement(numeric, power)]
    return terms


def plain_encoder(features: list[Feature], values: np.ndarray, degree: int, scale: bool) -> Encoder:
    terms = plain_terms(features, values, degree)
    # Terms are always centred. That only moves the biases, and float32 needs it.
    # A rare category's 0/1 column would be blown up by its small spread, so those are not scaled.
    with np.errstate(all="ignore"):  # Encoder.matrix reports an overflow
        terms = [
            replace(
                term,
                centre=float(x.mean()),
                scale=spread(x) if scale and term.kind == "product" else 1.0,
            )
            for term, x in zip(terms, Encoder(features, terms).columns(values), strict=True)
        ]
    return Encoder(features, terms)
