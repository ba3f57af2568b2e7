"""Ward's tree in memory that grows with the rows, and not with their pairs.

Two clusters that are each other's nearest will be joined, whatever else is joined first, and no
join brings a cluster nearer to a third. So all such pairs are joined at once, round after round,
and only those that lost their nearest look for another.
"""

import numpy as np

from msclassify.arrays import Floats, Ints

_CELLS_AT_ONCE = 2**21


def large_ward_tree(X: Floats) -> Floats:
    """As scipy's linkage matrix."""
    centres, node, code, size = np.unique(
        X, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    # Copies would all have the same nearest, and take a round each.
    joins, count = list[tuple[int, int, float, int]](), np.ones(len(node), int)
    for row in np.setdiff1d(np.arange(len(X)), node):
        count[own := code.ravel()[row]] += 1
        joins.append((node[own], row, 0.0, count[own]))
        node[own] = len(X) + len(joins) - 1
    nearest, stale = np.zeros(len(node), np.intp), np.ones(len(node), bool)
    gap, height = np.zeros(len(node)), np.zeros(len(node))
    while len(node) > 1:
        nearest[stale], gap[stale] = _nearest(centres, size, np.flatnonzero(stale))
        place = np.arange(len(node))
        a = np.flatnonzero((nearest[nearest] == place) & (place < nearest))
        a = a if len(a) else np.array([gap.argmin()])  # Rounding may make a ring of equal gaps.
        b, both = nearest[a], size[a] + size[nearest[a]]
        step = centres[b] - centres[a]
        apart = np.sqrt(2 * size[a] * size[b] / both) * np.linalg.norm(step, axis=1)
        height[a] = np.max([apart, height[a], height[b]], axis=0)
        joins += zip(node[a], node[b], height[a], both, strict=True)
        centres[a] += step * (size[b] / both)[:, None]
        size[a], node[a] = both, len(X) + np.arange(len(joins) - len(a), len(joins))
        kept = ~np.isin(place, b)
        stale, nearest = np.isin(nearest, np.r_[a, b])[kept], (kept.cumsum() - 1)[nearest[kept]]
        centres, size, node = centres[kept], size[kept], node[kept]
        gap, height = gap[kept], height[kept]
    return _by_height(np.array(joins, float))


def _nearest(centres: Floats, size: Ints, rows: Ints) -> tuple[Ints, Floats]:
    """For these clusters: the one whose joining adds least to the squares, and how much."""
    squares, shares = np.einsum("ij,ij->i", centres, centres), 1 / size
    nearest, gap = [], []
    for part in np.array_split(rows, -(-len(rows) * len(size) // _CELLS_AT_ONCE)):
        cost = -2 * centres[part] @ centres.T
        cost += squares
        cost += squares[part, None]
        cost /= shares[part, None] + shares
        cost[np.arange(len(part)), part] = np.inf
        nearest.append(cost.argmin(axis=1))
        gap.append(cost[np.arange(len(part)), nearest[-1]])
    return np.concatenate(nearest), np.concatenate(gap)


def _by_height(joins: Floats) -> Floats:
    order, leaves = np.argsort(joins[:, 2], kind="stable"), len(joins) + 1
    number = np.r_[np.arange(leaves), leaves + order.argsort()]
    pairs = np.sort(number[joins[order, :2].astype(np.intp)], axis=1)
    return np.column_stack([pairs, joins[order, 2:]])
