"""Table → values → matrix, by rules learned from the training rows alone.

Values are one float64 column for each feature: the number, or the position of the category.
The matrix has one float32 column for each term that the models see.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bc_core.checks import InputError
from bc_lab.prepare.columns import Numbers, check_numbers, read_numbers
from bc_lab.read.cells import Categories, categories, category_key
from bc_lab.read.table import Table, counted, listing, unique_names

MOST_TERMS = 5_000
MOST_CELLS = 250_000_000  # rows times terms


@dataclass(frozen=True)
class Feature:
    name: str
    fill: float = 0.0  # the median, or the position of the commonest category
    levels: list[str] = field(default_factory=list)  # of a category, the reference first
    unit: str = ""
    centre: float = 0.0  # powers are taken of (value - centre) / scale
    scale: float = 1.0

    @classmethod
    def learn(
        cls, name: str, column: Numbers | Categories, rows: np.ndarray, scale: bool
    ) -> "Feature":
        if isinstance(column, Categories):
            counts = column._replace(codes=column.codes[rows]).counts
            present = np.flatnonzero(counts) if counts.any() else np.arange(1)
            return cls(name, int(counts[present].argmax()), [column.names[i] for i in present])
        values = column.values[rows]
        values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        feature = cls(name, float(np.median(values)), unit=column.unit)
        return (
            replace(feature, centre=float(values.mean()), scale=spread(values))
            if scale
            else feature
        )

    def read(self, table: Table) -> Numbers | Categories:
        if len(matches := table.matches(self.name)) != 1:
            raise table.no_column(self.name)
        if self.levels:
            return categories(table.frame[matches[0]])
        numbers = read_numbers(table, matches[0])
        if numbers.unit not in ("", self.unit):
            numbers = numbers._replace(unit=self.unit, stray=~np.isnan(numbers.values))
        check_numbers(table, matches[0], numbers)
        return numbers

    def values(self, column: Numbers | Categories, notes: list[str]) -> np.ndarray:
        """The column with its gaps filled. Adds to `notes` what was filled."""
        if isinstance(column, Categories):
            position = {category_key(level): i for i, level in enumerate(self.levels)}
            known = [position.get(category_key(name), -1) for name in column.names]
            values = np.array([*known, np.nan])[column.codes]
            if unseen := [name for name, i in zip(column.names, known, strict=True) if i < 0]:
                notes.append(
                    f"{self.name}: {counted(int((values < 0).sum()), 'row')} with a category "
                    f"unseen in training ({listing(unseen)}), treated as {self.show(self.fill)}."
                )
                values[values < 0] = self.fill
        else:
            values = column.values
        if gaps := int(np.isnan(values).sum()):
            how = "commonest" if self.levels else "median"
            notes.append(
                f"{self.name}: {counted(gaps, 'missing value')} filled with "
                f"{self.show(self.fill)}, the {how} in training."
            )
        return np.where(np.isnan(values), self.fill, values)

    def show(self, value: float) -> str:
        if self.levels:
            return self.levels[int(value)]
        return f"{value:.4g}" if abs(value) < 10_000 else f"{value:,.0f}"


def spread(values: np.ndarray) -> float:
    return float(values.std()) if values.min() < values.max() else 1.0


def read_values(features: list[Feature], table: Table, notes: list[str]) -> np.ndarray:
    return np.array([feature.values(feature.read(table), notes) for feature in features]).T


def count_terms(features: list[Feature], degree: int) -> int:
    numeric = sum(not feature.levels for feature in features)
    return math.comb(numeric + degree, degree) - 1 + sum(len(f.levels[1:]) for f in features)


@dataclass(frozen=True)
class Term:
    factors: tuple[int, ...]  # the features that are multiplied
    level: int | None = None  # or the category that makes it 1


@dataclass(frozen=True)
class Encoder:
    features: list[Feature]
    degree: int
    centres: list[float]  # of each term
    scales: list[float]

    @classmethod
    def learn(
        cls, features: list[Feature], values: np.ndarray, degree: int, scale: bool
    ) -> "Encoder":
        """Terms are always centred. That only moves the biases, and float32 needs it."""
        terms = count_terms(features, degree)
        if terms > MOST_TERMS or terms * len(values) > MOST_CELLS:
            raise InputError(
                f"{terms:,} terms × {len(values):,} rows is past the limit of {MOST_TERMS:,} terms "
                f"or {MOST_CELLS:,} values. Lower --degree, or choose fewer --features"
            )
        if not terms:
            raise InputError("no feature varies among the training rows. Choose other --features")
        encoder = cls(features, degree, [], [])
        with np.errstate(all="ignore"):  # matrix() reports an overflow
            for term, column in zip(encoder.terms, encoder.columns(values), strict=True):
                encoder.centres.append(float(column.mean()))
                # A rare category's 0/1 column would be blown up by its small spread.
                encoder.scales.append(spread(column) if scale and term.level is None else 1.0)
        return encoder

    @cached_property
    def terms(self) -> list[Term]:
        """The features in column order, then the products of numeric ones by degree."""
        terms = [
            Term((j,), level)
            for j, feature in enumerate(self.features)
            for level in (range(1, len(feature.levels)) if feature.levels else [None])
        ]
        numeric = [j for j, feature in enumerate(self.features) if not feature.levels]
        for degree in range(2, self.degree + 1):
            terms += map(Term, itertools.combinations_with_replacement(numeric, degree))
        return terms

    def name(self, term: Term) -> str:
        if term.level is not None:
            feature = self.features[term.factors[0]]
            return f"{feature.name}={feature.levels[term.level]}"
        powers = Counter(term.factors).items()
        return "*".join(self.features[j].name + f"^{power}" * (power > 1) for j, power in powers)

    def columns(self, values: np.ndarray) -> Iterator[np.ndarray]:
        for term in self.terms:
            if term.level is not None:
                yield values[:, term.factors[0]].round() == term.level
            else:
                factors = ((values[:, j], self.features[j]) for j in term.factors)
                yield math.prod((x - f.centre) / f.scale for x, f in factors)  # type: ignore[misc]

    def matrix(self, values: np.ndarray) -> np.ndarray:
        matrix = np.empty((len(values), len(self.terms)), np.float32, order="F")
        with np.errstate(all="ignore"):
            for k, column in enumerate(self.columns(values)):
                matrix[:, k] = (column - self.centres[k]) / self.scales[k]
                if not np.isfinite(matrix[:, k]).all():
                    raise InputError(
                        f"{self.name(self.terms[k])} is too large for float32. "
                        "Check its values, lower --degree or leave out --no-scale"
                    )
        return matrix

    def original_units(self, weights: np.ndarray, bias: float) -> tuple[float, dict[str, float]]:
        """A linear model's intercept and coefficients in the table's own units."""
        total: defaultdict[Term, float] = defaultdict(float, {Term(()): float(bias)})
        for term, w, centre, scale in zip(
            self.terms, weights.tolist(), self.centres, self.scales, strict=True
        ):
            total[Term(())] -= w * centre / scale
            expanded = {(): w / scale}  # multiply out each (x - centre) / scale
            for j in term.factors:
                feature, product = self.features[j], defaultdict[tuple[int, ...], float](float)
                for factors, coefficient in expanded.items():
                    product[(*factors, j)] += coefficient / feature.scale
                    product[factors] -= coefficient * feature.centre / feature.scale
                expanded = product  # type: ignore[assignment]
            for factors, coefficient in expanded.items():
                total[Term(factors, term.level if factors else None)] += coefficient
        names = unique_names(map(self.name, self.terms))
        return total[Term(())], {
            name: total[term] for name, term in zip(names, self.terms, strict=True)
        }
