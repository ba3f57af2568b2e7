"""From a matrix to its outliers, tree and clusters."""

from dataclasses import dataclass

import numpy as np

from msclassify import progress
from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.clustering.partition import ClusterMethod, partition, silhouettes
from msclassify.core.clustering.similarity import directions_of, outliers
from msclassify.core.clustering.structure import Structure, cluster_structure, silhouette_curve
from msclassify.core.clustering.tree import bootstrap_support, ward_tree
from msclassify.core.forms.base import Standardize

MOST_FEATURES = 2000
MOST_RESAMPLED = 500
"""The test and the bootstrap each grow a hundred trees, so they take this many rows at most."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """``Z`` holds the ``columns`` that were used, on a common ``scale``.

    ``remoteness`` is what ``outliers`` gives. ``curve`` is the mean silhouette at each of the
    structure's counts, and ``suggested`` the best count. With one cluster, silhouettes are NaN.
    """

    columns: Ints
    scale: Standardize
    Z: Floats
    directions: Floats
    remoteness: Floats
    outlier: Mask
    structure: Structure
    curve: Floats
    suggested: int
    tree: Floats
    support: Floats
    cluster: Ints
    silhouette: Floats

    @classmethod
    def of(cls, X: Floats, count: int | None, method: ClusterMethod, seed: int) -> "Clustering":
        """Without a ``count``, the data decide; it is 1 if they show no clusters."""
        columns = np.sort(np.argsort(-X.var(axis=0), kind="stable")[:MOST_FEATURES])
        scale = Standardize.of(X[:, columns])
        Z, rng = scale.apply(X[:, columns]), np.random.default_rng([seed, 11])
        directions, (remoteness, outlier) = directions_of(Z), outliers(Z)

        progress.note("Testing for clusters")
        # One outlier would stretch every rotation, and so hide the clusters of the others.
        structure = cluster_structure(Z[_some(np.flatnonzero(~outlier), rng)], rng)

        progress.note("Growing the tree")
        tree = ward_tree(directions)
        support = bootstrap_support(Z, tree, _some(np.arange(len(Z)), rng), rng)
        curve, suggested = structure.observed, 1
        if structure.found:
            # The test's tree lacks some samples, so it may part at other counts than this one.
            curve = silhouette_curve(directions, tree, int(structure.counts[-1]))
            suggested = structure.best(curve)
        count = count or suggested
        cluster = partition(directions, tree, count, method)
        silhouette = silhouettes(directions, cluster) if count > 1 else np.full(len(Z), np.nan)
        found = (structure, curve, suggested, tree, support, cluster, silhouette)
        return cls(columns, scale, Z, directions, remoteness, outlier, *found)

    def directions_for(self, X: Floats) -> Floats:
        """Those of other rows with the same features."""
        return directions_of(self.scale.apply(X[:, self.columns]))


def _some(rows: Ints, rng: np.random.Generator) -> Ints:
    return np.sort(rng.permutation(rows)[:MOST_RESAMPLED])
