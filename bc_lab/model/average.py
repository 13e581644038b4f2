"""The mean logit of a model's members, worked out for all of them together."""

import numpy as np

from bc_core.model import ACTIVATIONS, Model


class Average:
    """In two halves, so that a change to a few terms need not go through the first layer again."""

    def __init__(self, members: list[Model], precision: type[np.floating] = np.float64) -> None:
        self.activate = ACTIVATIONS[members[0].activation]
        layers = []  # W as (members, outputs, inputs), and b as (members, outputs, 1)
        for alike in zip(*(member.weights for member in members), strict=True):
            W, b = (np.array(parts, precision) for parts in zip(*alike, strict=True))
            layers.append((W.transpose(0, 2, 1).copy(), b[:, :, None]))
        (W, b), *self.later = layers
        self.W, self.b, self.members = W.reshape(b.size, -1), b.reshape(-1, 1), len(members)

    def first_layer(self, X: np.ndarray) -> np.ndarray:
        """(all members' units, rows), from X (rows, terms)."""
        return self.W @ X.T + self.b

    def finish(self, Z: np.ndarray) -> np.ndarray:
        Z = Z.reshape(self.members, -1, Z.shape[-1])
        for W, b in self.later:
            Z = W @ self.activate(Z, np) + b
        return Z.mean(axis=(0, 1))

    def logits(self, X: np.ndarray) -> np.ndarray:
        return np.concatenate([self.finish(self.first_layer(part)) for part in cache_sized(X)])


def cache_sized(X: np.ndarray, rows: int = 512) -> list[np.ndarray]:
    return [X[start : start + rows] for start in range(0, len(X), rows)]
