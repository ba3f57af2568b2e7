"""Compiled measures of how well a few features separate the classes, for population searches.

Arrays are C-contiguous: float64 values, int64 classes and subjects.
"""

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel, reduction


@reduction
def neighbours_agree(columns: Floats, y: Ints, subject: Ints, n_neighbours: int) -> int:
    """How many rows share their class with all their nearest rows from other subjects.

    ``columns`` is features by rows. A rival at the same distance counts against the row.
    """
    d, n = columns.shape
    distance = np.empty(n)
    agreed = 0
    for i in range(n):
        for t in range(n):
            distance[t] = 0.0
        for j in range(d):
            for t in range(n):
                distance[t] += (columns[j, t] - columns[j, i]) ** 2
        rival = np.inf
        for t in range(n):
            if y[t] != y[i] and subject[t] != subject[i] and distance[t] < rival:
                rival = distance[t]
        closer = 0
        for t in range(n):
            closer += (distance[t] < rival) & (subject[t] != subject[i])
        agreed += closer >= n_neighbours
    return agreed


@kernel
def lead_clusters(rows: Floats, radius: float, cluster: Ints, centroids: Floats) -> int:
    """Each row in turn joins the nearest centroid within ``radius``, or founds a cluster.

    Fills ``cluster`` and the first rows of ``centroids``, and returns the number of clusters.
    """
    n, d = rows.shape
    sizes = np.zeros(n)
    count = 0
    for i in range(n):
        nearest, least = count, np.inf
        for c in range(count):
            square = 0.0
            for j in range(d):
                square += (rows[i, j] - centroids[c, j]) ** 2
            if square < least and square <= radius * radius:
                nearest, least = c, square
        if nearest == count:
            count += 1
            for j in range(d):
                centroids[nearest, j] = 0.0
        cluster[i] = nearest
        sizes[nearest] += 1
        for j in range(d):
            centroids[nearest, j] += (rows[i, j] - centroids[nearest, j]) / sizes[nearest]
    return count


@kernel
def companions_agree(cluster: Ints, y: Ints, subject: Ints) -> int:
    """How many rows have the class of over half of their cluster's rows from other subjects."""
    agreed = 0
    for i in range(len(y)):
        lead = 0
        for t in range(len(y)):
            if cluster[t] == cluster[i] and subject[t] != subject[i]:
                lead += 1 if y[t] == y[i] else -1
        agreed += lead > 0
    return agreed


@kernel
def network_scores(
    X: Floats, y: Ints, training: Mask, theta: Floats, n_epochs: int, scores: Floats
) -> None:
    """Train a small tanh network on some rows, and fill ``scores`` for all of them.

    ``theta`` has a row for each hidden unit (input weights, bias, output weights), and a last one
    that holds only the output biases. Resilient propagation (Riedmiller and Braun 1993) needs no
    learning rate, and lowers the cross-entropy plus a quarter of the squared weights.
    """
    n, d = X.shape
    k, n_hidden = scores.shape[1], len(theta) - 1
    hidden, error = np.empty(n_hidden), np.empty(k)
    gradient, previous, step = np.zeros(theta.shape), np.zeros(theta.shape), np.empty(theta.shape)
    for epoch in range(n_epochs + 1):
        for i in range(n):
            if epoch < n_epochs and not training[i]:
                continue
            for h in range(n_hidden):
                net = theta[h, d]
                for j in range(d):
                    net += theta[h, j] * X[i, j]
                hidden[h] = 1 - 2 / (1 + np.exp(2 * net))
            total = 0.0
            for r in range(k):
                scores[i, r] = theta[n_hidden, d + 1 + r]
                for h in range(n_hidden):
                    scores[i, r] += theta[h, d + 1 + r] * hidden[h]
                error[r] = np.exp(scores[i, r])
                total += error[r]
            for r in range(k):
                error[r] = error[r] / total - (y[i] == r)
                gradient[n_hidden, d + 1 + r] += error[r]
            for h in range(n_hidden):
                back = 0.0
                for r in range(k):
                    gradient[h, d + 1 + r] += error[r] * hidden[h]
                    back += error[r] * theta[h, d + 1 + r]
                back *= 1 - hidden[h] ** 2
                gradient[h, d] += back
                for j in range(d):
                    gradient[h, j] += back * X[i, j]
        for h in range(n_hidden + 1 if epoch < n_epochs else 0):
            for j in range(theta.shape[1]):
                slope = gradient[h, j] + theta[h, j] / 2
                if epoch == 0:
                    step[h, j] = 0.15
                elif slope * previous[h, j] > 0:
                    step[h, j] *= 1.2
                elif slope * previous[h, j] < 0:
                    step[h, j] *= 0.5
                    slope = 0.0
                theta[h, j] -= np.sign(slope) * step[h, j]
                previous[h, j], gradient[h, j] = slope, 0.0
