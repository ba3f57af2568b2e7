"""Extremely randomized trees (Geurts, Ernst and Wehenkel 2006), grown in one call."""

import numpy as np

from msclassify.arrays import Array, Floats, Ints
from msclassify.compiled import kernel
from msclassify.core.forms.trees import Trees

_MOST_LEAVES = 600
"""In a larger study, leaves hold several samples, which bounds time and a model's size."""


def forest(
    X: Floats, y: Ints, n_trees: int, tries: int, rng: np.random.Generator
) -> tuple[Trees, Floats]:
    """Trees whose values sum to class shares, and how much each feature lowered Gini's index."""
    sizes, least = np.bincount(y), max(2, len(y) // _MOST_LEAVES)
    columns = np.ascontiguousarray(X.T, dtype=np.float64)
    *nodes, value, importance = _grow(
        columns, y.astype(np.intp), 1 / sizes, n_trees, tries, least, rng
    )
    roots, feature, threshold, children = nodes
    return Trees(roots, feature, threshold, children, value / n_trees), importance


@kernel
def _grow(
    columns: Floats,
    y: Ints,
    class_weight: Floats,
    n_trees: int,
    tries: int,
    least: int,
    rng: np.random.Generator,
) -> tuple[Array, Array, Array, Array, Floats, Floats]:
    """A node of ``least`` rows or more takes the best of random cuts in ``tries`` features."""
    p, k, most = len(columns), len(class_weight), 2 * len(y) * n_trees
    roots, feature = np.empty(n_trees, np.intp), np.empty(most, np.intp)
    threshold, children = np.empty(most), np.empty((most, 2), np.intp)
    value, span = np.empty((most, k)), np.empty((most, 2), np.intp)
    importance, order, left = np.zeros(p), np.arange(p), np.empty(k)
    cells, count = np.empty(len(y)), 0
    for tree in range(n_trees):
        rows = np.arange(len(y))
        roots[tree] = node = count
        span[node, 0], span[node, 1] = 0, len(rows)
        count += 1
        while node < count:
            start, stop = span[node, 0], span[node, 1]
            value[node] = 0.0
            for i in range(start, stop):
                value[node, y[rows[i]]] += class_weight[y[rows[i]]]
            total, squares = 0.0, 0.0
            for r in range(k):
                total += value[node, r]
                squares += value[node, r] ** 2
            best, best_column, best_cut, tried = -1.0, -1, 0.0, 0
            mixed = stop - start >= least and squares < total**2 * (1 - 1e-9)
            for drawn in range(p if mixed else 0):
                other = drawn + int(rng.random() * (p - drawn))
                order[drawn], order[other] = order[other], order[drawn]
                column, low, high = order[drawn], np.inf, -np.inf
                for i in range(start, stop):
                    cells[i] = cell = columns[column, rows[i]]
                    low, high = min(low, cell), max(high, cell)
                if low == high:
                    continue
                cut = low + rng.random() * (high - low)
                left[:] = 0.0
                for i in range(start, stop):
                    left[y[rows[i]]] += cells[i] <= cut
                mass, below, above = 0.0, 0.0, 0.0
                for r in range(k):
                    part = left[r] * class_weight[r]
                    mass, below, above = (
                        mass + part,
                        below + part**2,
                        above + (value[node, r] - part) ** 2,
                    )
                if 0 < mass < total * (1 - 1e-12):
                    gain = below / mass + above / (total - mass) - squares / total
                    if gain > best:
                        best, best_column, best_cut = gain, column, cut
                tried += 1
                if tried == tries:
                    break
            feature[node], threshold[node] = best_column, best_cut
            children[node, 0], children[node, 1] = -1, -1
            for r in range(k):
                value[node, r] /= total
            if best_column >= 0:
                importance[best_column] += best
                middle = start
                for i in range(start, stop):
                    if columns[best_column, rows[i]] <= best_cut:
                        rows[i], rows[middle] = rows[middle], rows[i]
                        middle += 1
                children[node, 0], children[node, 1] = count, count + 1
                span[count, 0], span[count, 1] = start, middle
                span[count + 1, 0], span[count + 1, 1] = middle, stop
                count += 2
            node += 1
    return (
        roots,
        feature[:count].copy(),
        threshold[:count].copy(),
        children[:count].copy(),
        value[:count].copy(),
        importance,
    )
