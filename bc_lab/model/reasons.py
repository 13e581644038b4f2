"""Why a row gets its probability: the features that move it most, against their average."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bc_lab.model.average import Average, cache_sized
from bc_lab.model.classifier import Classifier
from bc_lab.model.features import Number
from bc_lab.read.categories import BLANK
from bc_lab.read.table import Table

LEAST_MOVE = 1e-4  # in the logit


def moves(model: Classifier, values: np.ndarray) -> np.ndarray:
    """(rows, features): the logit, less what it is with that feature's terms at their mean."""
    network, found = Average(model.members, np.float32), []
    owners = model.encoder.terms_of_features
    for matrix in model.matrices(values):
        for X in cache_sized(matrix):
            Z = network.first_layer(X)
            # Terms are centred, so at their mean they add nothing.
            without = [network.finish(Z - network.W[:, own] @ X.T[own]) for own in owners]
            found.append((network.finish(Z) - without).T)
    return np.vstack(found)


def reasons(model: Classifier, table: Table, values: np.ndarray, count: int) -> list[pa.Array]:
    """So many columns of texts such as "tenure = 2 (raises)", the largest move first."""
    if not count:
        return []
    features, moved = model.encoder.features, moves(model, values)
    cells = []
    for feature, column in zip(features, values.T, strict=True):
        text = pc.utf8_trim_whitespace(table.text(table.only_match(feature.name)))
        if isinstance(feature, Number):
            cells.append(pc.if_else(np.isnan(column), "(missing)", text))
        else:
            cells.append(pc.if_else(pc.equal(text, ""), BLANK, text))
    names, directions = pa.array([f.name for f in features]), pa.array(["(lowers)", "(raises)"])
    found = []
    for which in np.argsort(-np.abs(moved), kind="stable").T[:count]:
        move = moved[np.arange(len(which)), which]
        parts = names.take(which), "=", pc.choose(which, *cells), directions.take(1 * (move > 0))
        found.append(
            pc.if_else(np.abs(move) > LEAST_MOVE, pc.binary_join_element_wise(*parts, " "), "")
        )
    return found + [pa.repeat("", len(values))] * (count - len(found))
