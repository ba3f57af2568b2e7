"""Whether samples fall into clusters at all, and into how many."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.clustering.partition import silhouettes
from msclassify.core.clustering.similarity import directions_of
from msclassify.core.clustering.tree import cuts, ward_tree

ROTATIONS = 99
MOST_CLUSTERS = 50
LEVEL, LEAST_EXCESS = 0.01, 0.05
"""Real samples without clusters are not quite one normal cloud, and with enough of them that
shows. So the level is strict, and the silhouette must also lie this far above chance."""
_MOST_ON_ONE_AXIS = 0.8
"""Points on a line have only two directions, so a cloud would part as cleanly as two clusters.
Noise is added until the first axis holds no more than this share of the variance."""


@dataclass(frozen=True, eq=False)
class Structure:
    """The mean silhouette at each of ``counts``: ``observed``, and a row of ``null`` a rotation."""

    n_rows: int
    counts: Ints
    observed: Floats
    null: Floats

    @property
    def p(self) -> float:
        """Of the largest z-score at any count, so that trying many counts is allowed for."""
        curves = np.vstack([self.observed, self.null])
        largest = ((curves - curves.mean(axis=0)) / (curves.std(axis=0) + 1e-9)).max(axis=1)
        return float(np.mean(largest >= largest[0] - 1e-6))

    @property
    def chance(self) -> Floats:
        """The usual silhouette without clusters. It varies with the count."""
        return np.asarray(self.null.mean(axis=0))

    def best(self, curve: Floats) -> int:
        """The fewest clusters whose silhouette in ``curve`` is about the furthest above chance.

        Within half a standard deviation of chance is as good. A whole one, as in the gap statistic
        (Tibshirani et al. 2001), often merges two of six distinct clusters.
        """
        excess = curve - self.chance
        enough = excess.max() - self.null[:, excess.argmax()].std() / 2
        return int(self.counts[np.argmax(excess >= enough)])

    @property
    def found(self) -> bool:
        """Whether there are clusters."""
        return self.p <= LEVEL and bool((self.observed - self.chance).max() >= LEAST_EXCESS)


def cluster_structure(Z: Floats, rng: np.random.Generator) -> Structure:
    """Compare the rows with random rotations of them (after Langsrud 2005).

    A rotation mixes the samples into one cloud, and keeps the covariance of the features exactly.
    So peaks that rise and fall together are not taken for clusters, as they would be if each were
    shuffled by itself. For samples from one normal distribution the test is exact.
    """
    most = min(MOST_CLUSTERS, max(len(Z) // 2, 2))
    left, spreads, _ = np.linalg.svd(Z - Z.mean(axis=0), full_matrices=False)
    if (lacking := spreads[0] ** 2 / _MOST_ON_ONE_AXIS - (spreads**2).sum()) > 0:
        blur = rng.standard_normal((len(Z), len(Z))) * np.sqrt(lacking) / len(Z)
        Z = np.hstack([left * spreads, blur - blur.mean(axis=0)])
        left, spreads, _ = np.linalg.svd(Z, full_matrices=False)
    left, spreads = left[:, : len(Z) - 1], spreads[: len(Z) - 1]
    null = []
    for _ in range(ROTATIONS):
        noise = rng.standard_normal(left.shape)
        null.append(_curve(np.linalg.qr(noise - noise.mean(axis=0))[0] * spreads, most))
    return Structure(len(Z), np.arange(2, most + 1), _curve(left * spreads, most), np.array(null))


def _curve(centred: Floats, most: int) -> Floats:
    directions = directions_of(centred)
    return silhouette_curve(directions, ward_tree(directions), most)


def silhouette_curve(directions: Floats, tree: Floats, most: int) -> Floats:
    """The mean silhouette when the tree is cut into 2 to ``most`` clusters."""
    clusterings = list(cuts(tree, most))[-2::-1]
    return np.array([silhouettes(directions, cluster).mean() for cluster in clusterings])
