"""What goes with clusters and with the variation: features, and things known of the samples."""

import numpy as np
from scipy import stats
from scipy.special import gammaln
from sklearn.metrics import adjusted_mutual_info_score

from msclassify.arrays import Floats, Ints, means_by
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


def rank_correlations(
    X: Floats, values: Floats, batch: Ints | None = None
) -> tuple[Floats, Floats]:
    """Each feature's Spearman correlation with ``values``, within any ``batch``, and its P."""
    batch = np.zeros(len(X), np.intp) if batch is None else batch
    ranks, order = stats.rankdata(X, axis=0), stats.rankdata(values)
    rho, p = correlations(ranks, order, batch)
    # In a handful of samples, t would promise more than the number of orders allows.
    orders = np.exp(min(gammaln(np.bincount(batch) + 1).sum(), 600))
    return rho, np.maximum(p, 2 / orders)


def correlations(X: Floats, values: Floats, batch: Ints) -> tuple[Floats, Floats]:
    """Pearson's r with ``values`` about each batch's means, and its P by Student's t."""
    X, column = (each - means_by(each, batch)[batch] for each in (X, values[:, None]))
    lengths, degrees = np.linalg.norm(X, axis=0) * np.linalg.norm(column), len(X) - batch.max() - 2
    r = np.clip(column[:, 0] @ X / np.where(lengths > 0, lengths, 1), -1, 1)
    return r, 2 * stats.t.sf(np.abs(r) * np.sqrt(degrees / np.maximum(1 - r**2, 1e-15)), degrees)
