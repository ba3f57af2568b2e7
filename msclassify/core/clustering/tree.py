"""Ward's tree (Ward 1963), as scipy's linkage matrix, and the support for its branches."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import linkage

from msclassify.arrays import Array, Floats, Ints
from msclassify.core.clustering.large_tree import large_ward_tree
from msclassify.core.clustering.similarity import directions_of, products

RESAMPLES = 100
_MOST_PAIRED = 4000
"""scipy holds two copies of all distances, which for so many rows is 128 MB."""
_LEAST_TRACED = 5
"""Of a branch that is only partly traced, fewer leaves than this say too little."""


def ward_tree(directions: Floats) -> Floats:
    """Matrix products give the distances many times faster than ``pdist``."""
    if len(directions) > _MOST_PAIRED:
        return large_ward_tree(directions)
    n, filled = len(directions), 0
    distances = np.empty(n * (n - 1) // 2)
    for rows, dots in products(directions):
        later = dots[rows[:, None] < np.arange(n)]
        distances[filled : filled + len(later)] = np.sqrt(np.maximum(2 - 2 * later, 0))
        filled += len(later)
    return np.asarray(linkage(distances, "ward"))


def cuts(tree: Floats, most: int) -> Iterator[Ints]:
    """The leaves' clusters when there are ``most``, then one fewer, and so on down to one."""
    n, children = len(tree) + 1, tree[:, :2].astype(np.intp)
    top = np.arange(2 * n - 1)
    for step in range(n - most - 1, -1, -1):
        top[children[step]] = top[n + step]
    top = top[:n]
    for step in range(n - most, n):
        yield np.unique(top, return_inverse=True)[1]
        if step < n - 1:
            top[(top == children[step, 0]) | (top == children[step, 1])] = n + step


def bootstrap_support(Z: Floats, tree: Floats, traced: Ints, rng: np.random.Generator) -> Floats:
    """For each join, the share of trees from resampled features that have the same branch.

    This is Felsenstein's (1985) bootstrap. The new trees have only the leaves ``traced``. The root
    gets NaN, as do branches with too few of those.
    """
    # A branch is known by the sum of its leaves' random keys, whatever its inner shape.
    keys, counts = np.zeros((2, len(Z)), np.int64)
    keys[traced], counts[traced] = rng.integers(2**52, size=len(traced)), 1
    branches, found, Z = _totals(tree, keys), np.zeros(len(tree)), Z[traced]
    for _ in range(RESAMPLES):
        columns = rng.integers(Z.shape[1], size=Z.shape[1])
        found += np.isin(branches, _totals(ward_tree(directions_of(Z[:, columns])), keys[traced]))
    held = _totals(tree, counts)
    known = (held >= np.minimum(tree[:, 3], _LEAST_TRACED)) & (held < len(traced))
    # A branch with all of its parent's traced leaves would borrow the parent's support.
    for side in tree[:, :2].astype(np.intp).T - len(counts):
        known[side[(side >= 0) & (held[np.maximum(side, 0)] == held)]] = False
    return np.where(known, found / RESAMPLES, np.nan)


def _totals(tree: Floats, of_leaves: Ints) -> Array:
    totals = of_leaves.tolist()
    for left, right in tree[:, :2].astype(int).tolist():
        totals.append(totals[left] + totals[right])
    return np.array(totals[len(of_leaves) :])


def newick(tree: Floats, names: Sequence[str], support: Floats) -> str:
    """Branch lengths are differences in height, and inner nodes are labelled with support in %."""
    texts = dict(enumerate(map(_quoted, names)))
    heights = np.r_[np.zeros(len(names)), tree[:, 2]]
    for node, (pair, share) in enumerate(zip(tree[:, :2], support, strict=True), len(names)):
        both = ",".join(f"{texts.pop(i)}:{heights[node] - heights[i]:.6f}" for i in map(int, pair))
        texts[node] = f"({both})" + ("" if np.isnan(share) else f"{100 * share:.0f}")
    return f"{texts.popitem()[1]};\n"


def _quoted(name: str) -> str:
    """Unquoted, an underscore would be read as a space."""
    if name.isascii() and name.replace(".", "").replace("-", "").isalnum():
        return name
    return "'" + " ".join(name.splitlines()).replace("'", "''") + "'"
