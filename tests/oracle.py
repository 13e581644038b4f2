"""Gradient descent written out by hand in float64, sharing nothing with the product."""

import numpy as np

# Each activation, and its derivative in terms of its output.
ACTIVATIONS = {
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
    "tanh": (np.tanh, lambda a: 1 - a**2),
    "sigmoid": (lambda z: 1 / (1 + np.exp(-z)), lambda a: a * (1 - a)),
}


def descend(weights, X, y, learning_rate, epochs, activation="relu", l2=0, momentum=0):
    activate, slope = ACTIVATIONS[activation]
    weights = [[W.astype(float), b.astype(float)] for W, b in weights]
    velocity = [[0, 0] for _ in weights]
    for _ in range(epochs):
        inputs = [X]
        for W, b in weights[:-1]:
            inputs.append(activate(inputs[-1] @ W + b))
        z = inputs[-1] @ weights[-1][0] + weights[-1][1]
        delta = (0.5 + 0.5 * np.tanh(z / 2) - y.reshape(-1, 1)) / len(X)
        for layer, v, A in zip(weights[::-1], velocity[::-1], inputs[::-1], strict=True):
            gradients = A.T @ delta + l2 / len(X) * layer[0], delta.sum(axis=0)
            delta = delta @ layer[0].T * slope(A)
            for k, gradient in enumerate(gradients):
                v[k] = momentum * v[k] + gradient
                layer[k] = layer[k] - learning_rate * (gradient + momentum * v[k])
    return weights


def newton(X, y, l2=0):
    """The exact optimum of logistic regression: the intercept, then the coefficients."""
    A = np.column_stack([np.ones(len(X)), X])
    penalty = np.diag([0] + [l2] * X.shape[1])
    w = np.zeros(A.shape[1])
    for _ in range(50):
        p = 1 / (1 + np.exp(-A @ w))
        w -= np.linalg.solve(A.T * (p * (1 - p)) @ A + penalty, A.T @ (p - y) + penalty @ w)
    return w
