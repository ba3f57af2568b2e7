"""What goes with clusters and with the variation: features, and things known of the samples."""

import math

import numpy as np
from scipy import stats
from sklearn.metrics import adjusted_mutual_info_score

from msclassify.arrays import Floats, Ints
from msclassify.core.clustering.similarity import sums_by


def against_the_rest(X: Floats, cluster: Ints) -> tuple[Floats, Floats]:
    """Clusters by features: the AUC, and the difference of means, against all other rows."""
    inside = np.bincount(cluster)[:, None]
    outside, sums = len(X) - inside, sums_by(X, cluster)
    wins = sums_by(stats.rankdata(X, axis=0), cluster) - inside * (inside + 1) / 2
    return wins / (inside * outside), sums / inside - (X.sum(axis=0) - sums) / outside


def share_by_groups(Z: Floats, group: Ints) -> float:
    """The share of the variance between groups, less what any groups would get by chance."""
    Z = Z - Z.mean(axis=0)
    between = (sums_by(Z, group) ** 2).sum(axis=1) @ (1 / np.bincount(group))
    return _adjusted(between, Z, int(group.max()))


def share_by_order(Z: Floats, values: Floats) -> float:
    """The same for a straight line through the ranks of ``values``."""
    Z, rank = Z - Z.mean(axis=0), stats.rankdata(values) - (len(values) + 1) / 2
    return _adjusted(((rank @ Z) ** 2).sum() / (rank @ rank), Z, 1)


def _adjusted(explained: float, Z: Floats, degrees: int) -> float:
    """Adjusted R squared."""
    if not (total := (Z**2).sum()):
        return 0.0
    return max(float(1 - (1 - explained / total) * (len(Z) - 1) / (len(Z) - 1 - degrees)), 0.0)


def foretold(cluster: Ints, group: Ints) -> float:
    """How much of a row's cluster its group gives away: 0 by chance, and 1 if all of it.

    This is the adjusted mutual information (Vinh, Epps and Bailey 2010), over the entropy of the
    clusters.
    """
    own, other = (stats.entropy(np.bincount(codes)) for codes in (cluster, group))
    if own == 0:
        return 0.0
    over = "min" if own <= other else "max"
    return float(np.clip(adjusted_mutual_info_score(cluster, group, average_method=over), 0, 1))


def rank_correlations(X: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Each feature's Spearman correlation with ``values``, and its P by Student's t."""
    middle, degrees = (len(X) + 1) / 2, len(X) - 2
    ranks, order = stats.rankdata(X, axis=0) - middle, stats.rankdata(values) - middle
    lengths = np.linalg.norm(ranks, axis=0) * np.linalg.norm(order)
    rho = np.clip(order @ ranks / np.where(lengths > 0, lengths, 1), -1, 1)
    t = np.abs(rho) * np.sqrt(degrees / np.maximum(1 - rho**2, 1e-15))
    # In a handful of samples, t would promise more than the number of orders allows.
    return rho, np.maximum(2 * stats.t.sf(t, degrees), 2 / math.factorial(min(len(X), 150)))
