"""Scores from the distances to stored points, which may be training rows."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer


def squared_distances(X: Floats, points: Floats) -> Floats:
    """Rows by points. Differences are taken first, so equal distances come out equal."""
    distances = np.empty((len(X), len(points)))
    step = max(1, 2**16 // points.size)
    for start in range(0, len(X), step):
        gaps = X[start : start + step, None] - points
        distances[start : start + step] = np.einsum("ijk,ijk->ij", gaps, gaps)
    return distances


def memberships(distances: Floats) -> Floats:
    """Shares in proportion to 1 / d^2, from squared distances. A distance of 0 takes all."""
    distances = distances + np.finfo(float).tiny
    closeness = distances.min(axis=1, keepdims=True) / distances
    return np.asarray(closeness / closeness.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Neighbours(Scorer, kind="neighbours"):
    """Each class's share of the votes of the ``n_votes`` nearest points.

    Half a vote more is shared out by 1 / d^2 to each class's nearest point. It grades the scores
    and settles ties, but cannot overturn a majority. With no votes, it is the whole score.
    """

    points: Floats
    labels: Ints
    n_votes: int

    def scores(self, X: Floats) -> Floats:
        distances = squared_distances(X, self.points)
        member = self.labels[:, None] == np.arange(self.labels.max() + 1)
        nearest = np.column_stack([distances[:, own].min(axis=1) for own in member.T])
        voters = np.argsort(distances, axis=1, kind="stable")[:, : self.n_votes]
        votes = member[voters].sum(axis=1) + memberships(nearest) / 2
        return np.asarray(votes / (self.n_votes + 0.5))


def log_kernel_sums(distances: Floats, labels: Ints, width: float) -> Floats:
    """ln of the sum of exp(-d^2 / (2 width^2)) over each class's points, without underflow."""
    sums = np.empty((len(distances), labels.max() + 1))
    for r in range(sums.shape[1]):
        exponents = distances[:, labels == r] / (-2 * width**2)
        top = exponents.max(axis=1)
        sums[:, r] = top + np.log(np.exp(exponents - top[:, None]).sum(axis=1))
    return sums


@dataclass(frozen=True, eq=False)
class Parzen(Scorer, kind="parzen"):
    """bias_r + ln of the sum of Gaussian kernels on the points of class r."""

    points: Floats
    labels: Ints
    width: float
    bias: Floats

    def scores(self, X: Floats) -> Floats:
        distances = squared_distances(X, self.points)
        return self.bias + log_kernel_sums(distances, self.labels, self.width)
