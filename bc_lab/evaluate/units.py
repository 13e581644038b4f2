"""What each hidden unit of a plain network does on the plane."""

from typing import NamedTuple

import numpy as np

from bc_lab.evaluate.plane import Plane
from bc_lab.model.classifier import Classifier

MOST_UNITS = 240  # in one picture


class Layer(NamedTuple):
    tiles: np.ndarray  # (units shown, size, size): each one's output over the plane
    dead: np.ndarray  # for every unit, whether it gives all training rows the same output


def hidden_layers(plane: Plane, network: Classifier) -> list[Layer]:
    [model], encoder = network.members, network.encoder
    dead = model.dead_units(encoder.matrix(plane.data.train.values))
    size = min(101, int(np.sqrt(2e7 / max(len(encoder.terms), len(encoder.features)))))
    shown = MOST_UNITS // len(dead)
    batches = [
        [A[:shown].copy() for A in outputs]
        for outputs in model.layer_outputs(encoder.matrix(plane.slice_values(size)))
    ]
    return [
        Layer(np.hstack([batch[k] for batch in batches]).reshape(-1, size, size), units)
        for k, units in enumerate(dead)
    ]
