"""Whether some samples are more alike than others of their class, as those of one subject are."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from scipy.special import ndtri
from scipy.stats import binom

from msclassify.arrays import Floats, Ints, means_by
from msclassify.validation.design import codes, linked

_MOST_FEATURES = 1000
_MOST_PAIRS = 2000
_MOST_CLUSTERED = 1500
_CLEAR_Z = 3.5
"""One grouping in 4,000 reaches this by chance, and a study has some dozens."""


@dataclass(frozen=True)
class Likeness:
    """``excess`` is how much more a group's members correlate than others; ``z`` how clearly."""

    excess: float
    z: float

    @property
    def clear(self) -> bool:
        """Whether chance is ruled out."""
        return self.z >= _CLEAR_Z


def residuals(X: Floats, y: Ints, batch: Ints) -> Floats:
    """What is particular to each sample: its standardized features, less its class and batch."""
    X = X[:, np.argsort(-X.var(axis=0), kind="stable")[:_MOST_FEATURES]]
    for code in (codes(y), codes(batch), codes(y)):
        X = X - means_by(X, code)[code]
    # Without the clipping, one wild value would make up a whole profile.
    return np.asarray(np.clip(X / np.maximum(X.std(axis=0), 1e-12), -3, 3), dtype=np.float32)


def likeness(R: Floats, stratum: Ints, group: Ints) -> Likeness:
    """Pairs within a group, against the same pairs with a partner swapped within its stratum."""
    rng, R = np.random.default_rng(0), _unit_rows(R)
    first, second = _pairs(group, rng)
    # A pair whose group fills its stratum has nothing to be compared with.
    cell = codes(stratum * len(group) + group)
    comparable = (np.bincount(cell)[cell] < np.bincount(stratum)[stratum])[second]
    first, second = first[comparable], second[comparable]
    if not len(first):
        return Likeness(0.0, 0.0)
    drawn, order = rng.integers(len(first), size=_MOST_PAIRS), np.argsort(stratum, kind="stable")
    start, size = stratum[order].searchsorted(stratum[second[drawn]]), np.bincount(stratum)
    other = order[start + rng.integers(size[stratum[second[drawn]]])]
    apart = group[other] != group[first[drawn]]
    if apart.sum() < _MOST_PAIRS / 10:
        return Likeness(0.0, 0.0)
    own = np.einsum("ij,ij->i", R[first], R[second])
    usual = np.sort(np.einsum("ij,ij->i", R[first[drawn][apart]], R[other[apart]]))
    below = (usual.searchsorted(own) + usual.searchsorted(own, "right")) / 2
    scores = ndtri((below + 0.5) / (len(usual) + 1))
    z = scores.mean() / np.sqrt(1 / len(own) + 1 / len(usual))
    return Likeness(float(own.mean() - usual.mean()), float(z))


def _unit_rows(R: Floats) -> Floats:
    return np.asarray(R / np.maximum(np.linalg.norm(R, axis=1, keepdims=True), 1e-12))


def _pairs(group: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
    order = np.lexsort((rng.random(len(group)), group))
    pairs = np.empty((2, 0), np.intp)
    for step in range(1, np.bincount(group).max()):
        same = group[order[step:]] == group[order[:-step]]
        pairs = np.hstack([pairs, [order[step:][same], order[:-step][same]]])
        if pairs.shape[1] >= _MOST_PAIRS:
            break
    first, second = pairs[:, rng.permutation(pairs.shape[1])[:_MOST_PAIRS]]
    return first, second


def clusters(
    R: Floats, y: Ints, stratum: Ints, fewest: int = 4, own_class_p: float = 0.01
) -> tuple[Ints, float]:
    """Groups within each ``stratum``, and their mean silhouette.

    That is 0 unless samples find their nearest neighbours in their own class although class is
    taken out. Only then can likeness flatter a validation. A stratum with fewer groups than
    ``fewest`` is taken to have subtypes, and stays apart.
    """
    R = _unit_rows(R)
    group, best = np.arange(len(R)), 0.0
    if _neighbours_p(R, y) > own_class_p or not (trees := list(_trees(R, stratum))):
        return group, best
    heights = np.concatenate([tree[:, 2] for *_, tree in trees])
    for height in np.unique(np.quantile(heights, np.linspace(0.04, 0.96, 24), method="lower")):
        cut, widths = np.arange(len(R)), np.zeros(len(R))
        for rows, distance, tree in trees:
            found = fcluster(tree, height, "distance") - 1
            if found.max() + 1 >= fewest:
                cut[rows] = rows[np.unique(found, return_index=True)[1]][found]
                widths[rows] = _silhouettes(distance, found)
        if widths.mean() > best:
            group, best = cut, float(widths.mean())
    # One cut parts some replicates, and that would flatter. Joining two subjects only costs power.
    nearest = np.concatenate(
        [_nearest(R, rows) for rows in np.array_split(np.arange(len(R)), len(R) // 500 + 1)]
    )
    own = np.flatnonzero(y[nearest] == y)
    return linked(group, np.r_[own, nearest[own]], np.r_[own, own]), best


def flattened(R: Floats) -> Floats:
    """With the few broadest patterns, such as subtypes or drift, made no stronger than the next.

    What two measurements of one subject share is spread over many patterns, and stays.
    """
    _, values, axes = np.linalg.svd(R[:: -(-len(R) // 500)], full_matrices=False)
    count = min(len(R) // 6, R.shape[1] // 3, 30)
    shrink = 1 - values[count] / np.maximum(values[:count], 1e-12)
    return np.asarray(R - (R @ axes[:count].T * shrink) @ axes[:count])


def _nearest(R: Floats, rows: Ints) -> Ints:
    similarity = R[rows] @ R.T
    similarity[np.arange(len(rows)), rows] = -np.inf
    return np.asarray(similarity.argmax(axis=1))


def _neighbours_p(R: Floats, y: Ints) -> float:
    asked = np.arange(len(R))[:: -(-len(R) // _MOST_CLUSTERED)]
    pairs = np.unique(np.sort([asked, _nearest(R, asked)], axis=0), axis=1)
    chance = np.mean((np.bincount(y)[y] - 1) / (len(y) - 1))
    return float(binom.sf((y[pairs[0]] == y[pairs[1]]).sum() - 1, pairs.shape[1], chance))


def _trees(R: Floats, y: Ints) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Rows, their distances and their average linkage: code by code, and a large one in parts."""
    for label in np.flatnonzero(np.bincount(y) >= 4):
        members = np.flatnonzero(y == label)
        members = members[np.argsort(R[members].sum(axis=1))]
        for rows in np.array_split(members, -(-len(members) // _MOST_CLUSTERED)):
            distance = np.maximum(1 - R[rows] @ R[rows].T, 0)
            np.fill_diagonal(distance, 0)
            yield rows, distance, linkage(squareform(distance, checks=False), "average")


def _silhouettes(distance: Floats, group: Ints) -> Floats:
    rows, size = np.arange(len(group)), np.bincount(group)[group]
    means = means_by(distance, group).T
    inside = means[rows, group] * size / np.maximum(size - 1, 1)
    means[rows, group] = np.inf
    outside = means.min(axis=1)
    return np.where(
        size > 1, (outside - inside) / np.maximum(np.maximum(outside, inside), 1e-12), 0
    )
