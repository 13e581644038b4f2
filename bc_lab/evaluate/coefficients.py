"""The saved logistic regression, in the table's own units."""

from collections import defaultdict
from typing import Any

from bc_lab.model.classifier import Classifier


def original_units(logistic: Classifier) -> tuple[float, dict[str, float]]:
    """The intercept, and each term's coefficient."""
    encoder, [(W, b)] = logistic.encoder, logistic.members[0].weights
    features: list[Any] = encoder.features
    products = defaultdict[tuple[int, ...], float](float, {(): float(b[0])})  # by their factors
    weights = [w / term.scale for term, w in zip(encoder.terms, W[:, 0].tolist(), strict=True)]
    for term, w in zip(encoder.terms, weights, strict=True):
        products[()] -= w * term.centre
        if term.kind == "product":
            for factors, coefficient in multiplied_out([(j, features[j]) for j in term.of]).items():
                products[factors] += w * coefficient
    return products[()], {
        name: products[term.of] if term.kind == "product" else w
        for name, term, w in zip(encoder.names, encoder.terms, weights, strict=True)
    }


def multiplied_out(numbers: list[tuple[int, Any]]) -> dict[tuple[int, ...], float]:
    """The product of each (x - centre) / scale, as a coefficient for each product of the x."""
    expanded: dict[tuple[int, ...], float] = {(): 1.0}
    for j, number in numbers:
        product = defaultdict[tuple[int, ...], float](float)
        for factors, coefficient in expanded.items():
            product[(*factors, j)] += coefficient / number.scale
            product[factors] -= coefficient * number.centre / number.scale
        expanded = product
    return expanded
