"""Clusters from a tree, by k-means or by k-medoids, and their silhouettes."""

from typing import Literal

import numpy as np
from scipy.cluster.hierarchy import leaves_list

from msclassify.arrays import Floats, Ints
from msclassify.core.clustering.similarity import sums_by
from msclassify.core.clustering.tree import cuts

ClusterMethod = Literal["hierarchical", "k-means", "k-medoids"]
_MOST_ROUNDS = 100


def partition(directions: Floats, tree: Floats, count: int, method: ClusterMethod) -> Ints:
    """``count`` clusters, numbered from 0 in the order in which the tree shows them.

    k-means (Lloyd 1982) and k-medoids (by alternation) start from the tree's clusters, so they
    need no seed. They stop rather than empty a cluster.
    """
    centres: Floats
    cluster = next(cuts(tree, count))
    for _ in range(0 if method == "hierarchical" else _MOST_ROUNDS):
        if method == "k-means":
            centres = sums_by(directions, cluster) / np.bincount(cluster)[:, None]
        else:
            centres = directions[medoids(directions, cluster)]
        nearest = (2 * directions @ centres.T - (centres**2).sum(axis=1)).argmax(axis=1)
        if (nearest == cluster).all() or len(np.unique(nearest)) < count:
            break
        cluster = nearest
    first_seen = np.unique(cluster[leaves_list(tree)], return_index=True)[1]
    return np.asarray(first_seen.argsort().argsort()[cluster])


def medoids(directions: Floats, cluster: Ints) -> Ints:
    """In each cluster, the row that is most similar to the others."""
    closeness = (directions * sums_by(directions, cluster)[cluster]).sum(axis=1)
    order = np.lexsort((-closeness.round(9), cluster))
    return np.asarray(order[np.unique(cluster[order], return_index=True)[1]])


def silhouettes(directions: Floats, cluster: Ints) -> Floats:
    """Rousseeuw's (1987), with 1 - similarity as the distance. A row that is alone gets 0."""
    sizes, own = np.bincount(cluster), (np.arange(len(cluster)), cluster)
    totals = sizes - directions @ sums_by(directions, cluster).T
    itself = 1 - (directions**2).sum(axis=1)
    within = (totals[own] - itself) / np.maximum(sizes[cluster] - 1, 1)
    totals[own] = np.inf
    between = (totals / sizes).min(axis=1)
    larger = np.maximum(np.maximum(within, between), 1e-9)
    return np.where(sizes[cluster] > 1, (between - within) / larger, 0.0)
