"""Placing prototypes: learning vector quantization, self-organizing maps and fuzzy c-means."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction


@reduction
def lvq1(points: Floats, labels: Ints, X: Floats, y: Ints, visits: Ints, rate: float) -> None:
    """For each row visited, move the nearest point by ±alpha (x - w), as alpha falls to 0."""
    for step in range(len(visits)):
        i = visits[step]
        nearest, least = 0, np.inf
        for m in range(len(points)):
            distance = 0.0
            for j in range(X.shape[1]):
                distance += (X[i, j] - points[m, j]) ** 2
            if distance < least:
                nearest, least = m, distance
        alpha = rate * (1 - step / len(visits)) * (1 if labels[nearest] == y[i] else -1)
        for j in range(X.shape[1]):
            points[nearest, j] += alpha * (X[i, j] - points[nearest, j])


def self_organizing_map(
    vectors: Floats, side: int, n_epochs: int, rng: np.random.Generator
) -> Ints:
    """The unit of each vector on a square batch map, whose neighbourhood narrows to 0.5 units."""
    row, column = np.divmod(np.arange(side**2), side)
    apart = (row[:, None] - row) ** 2 + (column[:, None] - column) ** 2
    unit = rng.permutation(max(len(vectors), side**2))[: len(vectors)] % side**2
    for width in np.linspace(side / 2, 0.5, n_epochs):
        weights = (np.exp(-apart / (2 * width**2)) + np.finfo(float).tiny)[:, unit]
        means = weights @ vectors / weights.sum(axis=1, keepdims=True)
        unit = (vectors @ means.T - (means**2).sum(axis=1) / 2).argmax(axis=1)
    return unit
