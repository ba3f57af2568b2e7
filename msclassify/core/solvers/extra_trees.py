"""Extremely randomized trees (Geurts, Ernst and Wehenkel 2006), grown in one call.

The features are laid out in random order, and a node tries those that follow a random place.
Sixteen neighbours in a row then cost what one feature would.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from msclassify.arrays import Array, Floats, Ints
from msclassify.compiled import kernel
from msclassify.core.forms.trees import Trees
from msclassify.core.solvers.lanes import (
    WIDTH,
    below,
    bits_below,
    filled,
    first_lane,
    greater,
    lesser,
    load,
    store,
)

_MOST_LEAVES = 600
"""In a larger study, leaves hold several samples, which bounds time and a model's size."""
_SAMPLED_ROWS, _ENOUGH_OF_A_CLASS = 4000, 500
"""Trees that only judge features or weights each take about so many of a larger study's rows."""
_LEAST_TELLING = 4
"""Nearly any feature parts fewer rows, so such a split adds only noise to importances."""
# Few features are laid out in several orders, so that each meets all others as rivals.
_MOST_ORDERS, _PLACES = 6, 400
_RANDOM_SHARES = 4096
_SIDE_BY_SIDE = 128


@dataclass(frozen=True, eq=False)
class Forest(Trees):
    """Scores as ``Trees`` do, with a kernel, and is stored as they are."""

    def scores(self, X: Floats) -> Floats:
        rows = np.require(X, np.float64, ["C", "W"])
        return _scores(rows, self.roots, self.feature, self.threshold, self.children, self.value)


def forest(
    X: Floats, y: Ints, n_trees: int, tries: int, rng: np.random.Generator, sampled: bool = False
) -> tuple[Forest, Floats]:
    """Trees whose values sum to class shares, and how much each feature lowered Gini's index."""
    *nodes, importance = _grown(X, y, n_trees, tries, rng, True, sampled)
    return Forest(*nodes), importance


def importances(X: Floats, y: Ints, n_trees: int, tries: int, rng: np.random.Generator) -> Floats:
    """As from ``forest``, without its trees and their smallest splits."""
    return _grown(X, y, n_trees, tries, rng, False, True)[-1]


def _grown(
    X: Floats,
    y: Ints,
    n_trees: int,
    tries: int,
    rng: np.random.Generator,
    keep: bool,
    sampled: bool,
) -> tuple[Array, Array, Array, Array, Floats, Floats]:
    sizes, seed = np.bincount(y), int(rng.integers(2**62))
    taken = sizes.clip(
        max=max(_SAMPLED_ROWS // len(sizes), _ENOUGH_OF_A_CLASS) if sampled else len(y)
    )
    least = max(2 if keep else _LEAST_TELLING, len(y) // _MOST_LEAVES)
    by_class = np.lexsort((rng.random(len(y)), y) if (taken < sizes).any() else (y,))
    X, shares = (
        np.require(X, np.float64, ["C", "W"]),
        rng.random(_RANDOM_SHARES + WIDTH, np.float32),
    )
    # What NumPy can do as well stays out of the kernels, which take long to compile.
    state, label = np.full(1, seed, np.uint64), y[by_class].astype(np.uint32)
    most = 2 * (n := int(taken.sum())) * (n_trees if keep else 1)
    roots, importance = np.empty(n_trees, np.intp), np.zeros(X.shape[1])
    splits = np.empty(most, np.intp), np.empty(most), np.empty((most, 2), np.intp)
    nodes: tuple[Array, ...] = (*splits, np.zeros((most * keep, len(sizes))))
    cells, *places = _lay_out(X, by_class, state)
    laid, classes = (cells.ravel(), *places), (label, sizes, taken, 1 / taken)
    count = _grow(laid, classes, n, roots, nodes, importance, tries, least, shares, state, keep)
    feature, threshold, children, value = (each[:count].copy() for each in nodes)
    return roots, feature, threshold, children, value, importance


@kernel
def _draw(state: Array, limit: int) -> Any:
    """A whole number below ``limit``, by Knuth's linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.intp((state[0] >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@kernel
def _lay_out(X: Floats, by_class: Ints, state: Array) -> tuple[Floats, Ints, Floats, Floats]:
    """The cells row after row, each place's column, and each column's origin and range.

    Cells run from 0 to 1, so that single precision serves any unit. A row ends as it began.
    """
    n, p = X.shape
    places = p * max(min(_PLACES // p, _MOST_ORDERS), 1)
    column = np.empty(places + WIDTH, np.uint32)
    for start in range(0, places, p):
        for j in range(p):
            other = start + _draw(state, j + 1)
            column[start + j] = column[other]
            column[other] = j
    for place in range(places, len(column)):
        column[place] = column[place - places]
    origin, extent, factor = np.empty(p), np.empty(p), np.empty(p)
    for j in range(p):
        origin[j] = extent[j] = X[0, j]
    for i in range(n):
        for j in range(p):
            origin[j] = X[i, j] if X[i, j] < origin[j] else origin[j]
            extent[j] = X[i, j] if X[i, j] > extent[j] else extent[j]
    for j in range(p):
        extent[j] -= origin[j]
        factor[j] = 1 / extent[j] if extent[j] > 1e-300 else 0.0
    cells, scaled = np.empty((n, len(column)), np.float32), np.empty(p, np.float32)
    for i in range(n):
        row = X[by_class[i]]
        for j in range(p):
            scaled[j] = (row[j] - origin[j]) * factor[j]
        for place in range(len(column)):
            cells[i, place] = scaled[column[place]]
    return cells, column, origin, extent


@kernel
def _take_rows(sizes: Ints, taken: Ints, state: Array, rows: Ints) -> None:
    """So many of each class in turn, from a random one on."""
    first = count = 0
    for r in range(len(sizes)):
        start = _draw(state, sizes[r]) if taken[r] < sizes[r] else 0
        for i in range(start, start + taken[r]):
            rows[count] = first + i - sizes[r] * (i >= sizes[r])
            count += 1
        first += sizes[r]


@kernel
def _grow(
    laid_out: tuple[Array, ...],
    classes: tuple[Array, ...],
    n: int,
    roots: Ints,
    nodes: tuple[Array, ...],
    importance: Floats,
    tries: int,
    least: int,
    shares: Floats,
    state: Array,
    keep: bool,
) -> int:
    """A node of ``least`` rows or more takes the best of random cuts in ``tries`` features.

    The best has the greatest purity: over both sides, the sum of squared class masses divided by
    the side's mass. A node's rows stay sorted by class, so that each class is one run of them.
    It fills in the nodes of trees on ``n`` rows each, and gives their number.
    """
    (cells, column, origin, extent), (label, sizes, taken, weight) = laid_out, classes
    feature, threshold, children, value = nodes
    p, stride, n_trees = len(origin), len(column), len(roots)
    places, span = stride - WIDTH, np.empty((2 * n, 2), np.uint32)
    ends = np.empty(len(sizes) + 1, np.uint32)
    rows, spare = np.empty(n, np.uint32), np.empty(n, np.uint32)
    purities, cuts, count = np.empty(WIDTH, np.float32), np.empty(WIDTH, np.float32), 0
    for tree in range(n_trees):
        _take_rows(sizes, taken, state, rows)
        roots[tree] = root = node = count * keep
        span[0, 0], span[0, 1], count = 0, n, root + 1
        while node < count:
            start, stop = span[node - root, 0], span[node - root, 1]
            runs, total, squares, ends[0] = 1, 0.0, 0.0, start
            if label[rows[start]] != label[rows[stop - 1]]:
                for i in range(np.uint64(start + 1), np.uint64(stop)):
                    ends[runs] = i
                    runs += label[rows[i]] != label[rows[i - np.uint64(1)]]
            ends[runs] = stop
            for run in range(runs):
                mass = (ends[run + 1] - ends[run]) * weight[label[rows[ends[run]]]]
                total, squares = total + mass, squares + mass * mass
            best, best_place, best_cut = 0.0, -1, np.float32(0)
            wanted = tries if runs > 1 and stop - start >= least else 0
            place, unseen = _draw(state, places) if wanted else 0, min(places, 2 * p)
            while wanted and unseen > 0:
                low = high = load(cells, rows[start] * stride + place)
                for i in range(start, stop):
                    lanes = load(cells, rows[i] * stride + place)
                    low, high = lesser(low, lanes), greater(high, lanes)
                cut = high - (high - low) * load(shares, _draw(state, _RANDOM_SHARES))
                usable = bits_below(low, cut)
                if usable:
                    left = right = left_squares = right_squares = filled(0.0)
                    for run in range(runs):
                        under = filled(0.0)
                        for i in range(ends[run], ends[run + 1]):
                            under = under + below(load(cells, rows[i] * stride + place), cut)
                        each = filled(weight[label[rows[ends[run]]]])
                        over = (filled(ends[run + 1] - ends[run]) - under) * each
                        under = under * each
                        left, left_squares = left + under, left_squares + under * under
                        right, right_squares = right + over, right_squares + over * over
                    store(purities, left_squares / left + right_squares / right)
                    store(cuts, cut)
                while usable and wanted:
                    lane = first_lane(usable)
                    better = purities[lane] > best
                    best_place = place + lane if better else best_place
                    best_cut = cuts[lane] if better else best_cut
                    best = max(best, purities[lane])
                    usable, wanted = usable & (usable - 1), wanted - 1
                if best > total * (1 - 1e-6):  # Both sides are pure.
                    break
                place, unseen = place + WIDTH, unseen - WIDTH
                while place >= places:
                    place -= places
            feature[node], threshold[node], children[node, 0], children[node, 1] = -1, 0.0, -1, -1
            if best_place >= 0:
                feature[node] = chosen = column[best_place]
                threshold[node] = origin[chosen] + extent[chosen] * best_cut
                importance[chosen] += max(best - squares / total, 0.0)
                middle, moved = np.uint64(start), np.uint64(0)
                for i in range(start, stop):
                    rows[middle] = spare[moved] = row = rows[i]
                    goes_left = cells[np.uint64(row * stride + best_place)] < best_cut
                    middle, moved = middle + np.uint64(goes_left), moved + np.uint64(not goes_left)
                for i in range(moved):
                    rows[middle + i] = spare[i]
                children[node, 0], children[node, 1] = count, count + 1
                span[count - root, 0], span[count - root, 1] = start, middle
                span[count - root + 1, 0], span[count - root + 1, 1] = middle, stop
                count += 2
            elif keep:
                for run in range(runs):
                    r = label[rows[ends[run]]]
                    value[node, r] = (ends[run + 1] - ends[run]) * weight[r] / total / n_trees
            node += 1
    return count


@kernel
def _scores(
    X: Floats, roots: Ints, feature: Ints, threshold: Floats, children: Ints, value: Floats
) -> Floats:
    """Many rows go down a tree side by side, so that the processor never waits for one."""
    scores = np.zeros((len(X), value.shape[1]))
    node, moving = np.empty(_SIDE_BY_SIDE, np.uintp), np.empty(_SIDE_BY_SIDE, np.uintp)
    for root in roots:
        for start in range(0, len(X), _SIDE_BY_SIDE):
            rows = X[start : start + _SIDE_BY_SIDE]
            for i in range(len(rows)):
                node[i], moving[i] = root, i
            left = len(rows) * (feature[root] >= 0)
            while left:
                count, left = left, 0
                for i in range(count):
                    row = moving[np.uintp(left)] = moving[i]
                    at = node[row]
                    above = rows[row, np.uintp(feature[at])] > threshold[at]
                    node[row] = at = np.uintp(children[at, int(above)])
                    left += feature[at] >= 0
            for i in range(len(rows)):
                for r in range(value.shape[1]):
                    scores[start + i, r] += value[node[i], r]
    return scores
