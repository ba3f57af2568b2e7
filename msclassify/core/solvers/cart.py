"""Growing a tree by Gini, and pruning it by misclassification cost (Breiman et al. 1984)."""

from typing import NamedTuple

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel
from msclassify.core.solvers.stumps import midpoint

# Total mass is 1 and the largest cost is 1, so ties can be judged on an absolute scale.
_TIE = 1e-12


class Grown(NamedTuple):
    """A maximal tree, level by level. A node's children are ``left`` and ``left + 1``.

    A node is a leaf of the tree pruned at any complexity of at least its ``alpha``, which never
    rises from parent to child, and is 0 at the leaves of the maximal tree. Those have feature -1.
    """

    feature: Ints
    threshold: Floats
    left: Ints
    counts: Floats
    label: Ints
    risk: Floats
    alpha: Floats


@kernel
def grow(
    columns: Floats, order: Ints, y: Ints, train: Mask, priors: Floats, costs: Floats, min_leaf: int
) -> Grown:
    """The maximal tree on the ``train`` rows, from sorted columns."""
    p, k = len(order), len(priors)
    rows = np.empty((p, len(y) + 1), dtype=np.uint32)
    n = 0
    for j in range(p):
        n = 0
        for row in order[j]:
            rows[j, n] = row
            n += train[row]
    size = 2 * n + 1
    feature, left = np.zeros(size, dtype=np.intp), np.zeros(size, dtype=np.intp)
    start, stop = np.zeros(size, dtype=np.intp), np.zeros(size, dtype=np.intp)
    label, counts = np.zeros(size, dtype=np.intp), np.zeros((size, k))
    threshold, risk = np.zeros(size), np.zeros(size)
    share, altered, totals, mass = np.zeros(k), np.zeros(k), np.zeros(k), np.zeros(k)
    goes_left, spare = np.zeros(len(y), dtype=np.intp), np.empty(n + 1, dtype=np.uint32)
    stop[0], node, nodes = n, 0, 1
    while node < nodes:
        low, high = start[node], stop[node]
        for row in rows[0, low:high]:
            counts[node, y[row]] += 1
        if node == 0:
            # Costs reach the splits through altered priors, pi_r sum_s L[r, s].
            for r in range(k):
                share[r] = priors[r] / max(counts[0, r], 1.0)
                for s in range(k):
                    altered[r] += share[r] * costs[r, s]
        risk[node] = np.inf
        for s in range(k):
            totals[s] = altered[s] * counts[node, s]
            cost = 0.0
            for r in range(k):
                cost += costs[r, s] * share[r] * counts[node, r]
            if cost < risk[node] - _TIE:
                risk[node], label[node] = cost, s
        best, position = -1, 0
        if risk[node] > 0:
            best, position = _best_split(
                columns, rows, low, high, y, altered, totals, mass, min_leaf
            )
        feature[node] = best
        if best >= 0:
            below, above = rows[best, position - 1], rows[best, position]
            threshold[node] = midpoint(columns[best, below], columns[best, above])
            for i in range(low, high):
                goes_left[rows[best, i]] = i < position
            for j in range(p):
                _partition(rows[j, low:high], goes_left, spare)
            left[node] = nodes
            start[nodes], stop[nodes] = low, position
            start[nodes + 1], stop[nodes + 1] = position, high
            nodes += 2
        node += 1
    alpha = _weakest_links(left[:nodes], risk)
    return Grown(
        feature[:nodes],
        threshold[:nodes],
        left[:nodes],
        counts[:nodes],
        label[:nodes],
        risk[:nodes],
        alpha,
    )


@kernel
def _best_split(
    columns: Floats,
    rows: Ints,
    low: int,
    high: int,
    y: Ints,
    weight: Floats,
    totals: Floats,
    mass: Floats,
    min_leaf: int,
) -> tuple[int, int]:
    """The feature and position of greatest sum over both sides of sum_r mass_r^2 / sum_r mass_r."""
    total = squares = 0.0
    for r in range(len(totals)):
        total, squares = total + totals[r], squares + totals[r] ** 2
    purest, best, position = 0.0, -1, 0
    for j in range(len(rows)):
        x, sorted_rows = columns[j], rows[j, low:high]
        for r in range(len(mass)):
            mass[r] = 0.0
        below, squares_below, squares_above = 0.0, 0.0, squares
        for i in range(high - low - min_leaf):
            r = y[sorted_rows[i]]
            w = weight[r]
            growth = w * (2 * mass[r] + w)
            mass[r] += w
            below += w
            squares_below += growth
            squares_above += growth - 2 * w * totals[r]
            above = total - below
            # Multiplied out, since most cuts fail this test and division is slow.
            if (
                squares_below * above + squares_above * below > (purest + _TIE) * below * above
                and i + 1 >= min_leaf
                and x[sorted_rows[i]] < x[sorted_rows[i + 1]]
            ):
                purest, best = squares_below / below + squares_above / above, j
                position = low + i + 1
    return best, position


@kernel
def _partition(rows: Ints, goes_left: Ints, spare: Ints) -> None:
    """Move the left child's rows to the front, keeping both parts sorted."""
    kept = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[kept] = spare[i - kept] = row
        kept += goes_left[row]
    for i in range(len(rows) - kept):
        rows[kept + i] = spare[i]


@kernel
def _weakest_links(left: Ints, risk: Floats) -> Floats:
    """Repeatedly collapse all nodes of least g = (R(t) - R(branch)) / (leaves - 1)."""
    nodes = len(left)
    alpha, g, branch, leaves = np.zeros(nodes), np.zeros(nodes), np.zeros(nodes), np.zeros(nodes)
    for node in range(nodes):
        alpha[node] = np.inf if left[node] else 0.0
    level = 0.0
    while alpha[0] == np.inf:
        least = np.inf
        for node in range(nodes - 1, -1, -1):
            branch[node], leaves[node] = risk[node], 1
            if alpha[node] == np.inf:
                child = left[node]
                branch[node] = branch[child] + branch[child + 1]
                leaves[node] = leaves[child] + leaves[child + 1]
                g[node] = (risk[node] - branch[node]) / (leaves[node] - 1)
                least = min(least, g[node])
        if least > level + _TIE:
            level = least
        for node in range(nodes):
            if alpha[node] == np.inf and g[node] <= level + _TIE:
                alpha[node] = level
            if left[node]:
                for child in range(left[node], left[node] + 2):
                    alpha[child] = min(alpha[child], alpha[node])
    return alpha


@kernel
def classify_pruned(tree: Grown, columns: Floats, train: Mask, alphas: Floats, out: Ints) -> None:
    """Write to ``out`` (alphas by rows) each held-out row's class at each rising complexity."""
    for row in range(len(train)):
        if not train[row]:
            node = 0
            for m in range(len(alphas) - 1, -1, -1):
                while tree.alpha[node] > alphas[m] + _TIE:
                    above = columns[tree.feature[node], row] > tree.threshold[node]
                    node = tree.left[node] + above
                out[m, row] = tree.label[node]
