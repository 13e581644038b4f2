"""Values → the matrix that a model sees, with one float32 column for each term."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from bc_core.errors import InputError
from bc_lab.model.features import Category, Feature, Finite, Number, Position, Positive
from bc_lab.read.table import unique_names

MOST_TERMS = 5_000


class Term(Struct, frozen=True):
    kind: Literal["product", "level", "missing", "curve"]
    of: tuple[Position, ...]  # its feature's position; for a product, each factor's
    level: Position | None = None  # the category that makes it 1
    x: tuple[Finite, ...] = ()  # the corners of a curve, which is flat beyond its ends
    y: tuple[Finite, ...] = ()
    centre: Finite = 0.0
    scale: Positive = 1.0

    def fits(self, features: list[Feature]) -> bool:
        """Whether it can be computed from these."""
        first, *others = (features[j] for j in self.of)
        rises = len(self.x) > 1 and bool((np.diff(self.x) > 0).all())
        if len(self.x) != len(self.y) or not (rises if self.kind == "curve" else not self.x):
            return False
        if self.kind == "level":
            return isinstance(first, Category) and self.level in range(len(first.levels))
        return self.level is None and all(isinstance(each, Number) for each in (first, *others))


@dataclass(frozen=True)
class Encoder:
    features: list[Feature]
    terms: list[Term]

    @property
    def names(self) -> list[str]:
        return unique_names(map(self.name, self.terms))

    @property
    def terms_of_features(self) -> list[list[int]]:
        """For each feature, the positions of the terms that it has a part in."""
        found: list[list[int]] = [[] for _ in self.features]
        for k, term in enumerate(self.terms):
            for j in set(term.of):
                found[j].append(k)
        return found

    def name(self, term: Term) -> str:
        feature = self.features[term.of[0]]
        if term.level is not None:
            return f"{feature.name}={feature.show(term.level)}"
        if term.kind == "missing":
            return f"{feature.name}=(missing)"
        powers = ((self.features[j].name, power) for j, power in Counter(term.of).items())
        return "*".join(name if power == 1 else f"{name}^{power}" for name, power in powers)

    def columns(self, values: np.ndarray) -> Iterator[np.ndarray]:
        """Each term before it is centred and scaled, in float64."""
        features: list[Any] = self.features

        @lru_cache(32)  # a number has several terms
        def filled(j: int) -> np.ndarray:
            return features[j].filled(values[:, j])

        for term in self.terms:
            own = values[:, term.of[0]]
            if term.kind == "level":  # an unknown category is each level in its usual share
                yield np.where(np.isnan(own), float(term.centre), own == term.level)
            elif term.kind == "missing":
                yield np.isnan(own).astype(float)
            elif term.kind == "curve":
                yield curve(filled(term.of[0]), term.x, term.y)
            else:
                scaled = ((filled(j) - features[j].centre) / features[j].scale for j in term.of)
                yield reduce(np.multiply, scaled)

    def matrix(self, values: np.ndarray) -> np.ndarray:
        matrix = np.empty((len(values), len(self.terms)), np.float32, order="F")
        with np.errstate(all="ignore"):
            for k, (term, column) in enumerate(zip(self.terms, self.columns(values), strict=True)):
                column -= term.centre
                np.divide(column, term.scale, out=matrix[:, k], casting="same_kind")
                if term.kind == "product" and not np.isfinite(matrix[:, k]).all():
                    raise InputError(
                        f"{self.name(term)} is too large for float32. "
                        "Check its values, lower --degree or leave out --no-scale"
                    )
        return matrix


def curve(values: np.ndarray, x: tuple[float, ...], y: tuple[float, ...]) -> np.ndarray:
    if len(x) > 2:
        return np.interp(values, x, y)
    ramp = values.clip(x[0], x[1])  # several times quicker
    ramp -= x[0]
    ramp *= (y[1] - y[0]) / (x[1] - x[0])
    ramp += y[0]
    return ramp
