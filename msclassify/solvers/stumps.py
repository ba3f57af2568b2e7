"""Boosting of decision stumps (SAMME), on columns that are sorted once."""

from typing import NamedTuple

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel
from msclassify.solvers.statistics import sorted_columns

# Stumps whose losses differ by less than this are tied, and the lowest index wins.
_TIE = 1e-13


class Stumps(NamedTuple):
    """One entry a round. ``labels`` holds the class at or below the threshold, then above it."""

    feature: Ints
    threshold: Floats
    labels: Ints
    error: Floats
    alpha: Floats


def boost(
    X: Floats, y: Ints, weights: Floats, *, rounds: int, distinct: int, reuse: bool, gini: bool
) -> Stumps:
    """Up to ``rounds`` stumps on at most ``distinct`` features, each used once unless ``reuse``."""
    columns, order = sorted_columns(X)
    out = Stumps(
        np.zeros(rounds, dtype=np.intp),
        np.zeros(rounds),
        np.zeros((rounds, 2), dtype=np.intp),
        np.zeros(rounds),
        np.zeros(rounds),
    )
    y, k = y.astype(np.intp), int(y.max()) + 1
    weights = weights / weights.sum()
    done = _boost(columns, order, y, k, weights, int(distinct), bool(reuse), bool(gini), *out)
    return Stumps(*(field[:done] for field in out))  # type: ignore[arg-type]


@kernel
def midpoint(low: float, high: float) -> float:
    """A threshold with low <= threshold < high, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if middle < high else low


@kernel
def _boost(
    columns: Floats,
    order: Ints,
    y: Ints,
    k: int,
    weights: Floats,
    distinct: int,
    reuse: bool,
    gini: bool,
    feature: Ints,
    threshold: Floats,
    labels: Ints,
    error: Floats,
    alpha: Floats,
) -> int:
    p, n = order.shape
    # Weights only grow between renormalizations, so a feature's last loss is a bound on its next,
    # and most features need no look in most rounds. Infinity takes a feature out of the pool.
    bound, entered = np.zeros(p), np.zeros(p, dtype=np.bool_)
    can_cut, first = np.zeros((p, n), dtype=np.bool_), np.zeros(p, dtype=np.intp)
    for j in range(p):
        for i in range(n - 1, 0, -1):
            if columns[j, order[j, i - 1]] < columns[j, order[j, i]]:
                can_cut[j, i], first[j] = True, i
        if first[j] == 0:
            bound[j] = np.inf
    totals, mass, above, sides = np.zeros(k), np.zeros(k), np.zeros(n), np.zeros((2, k))
    for done in range(len(feature)):
        totals[:] = 0.0
        for i in range(n):
            totals[y[i]] += weights[i]
        least, best, position = np.inf, -1, 0
        for j in range(p):
            if bound[j] < least - _TIE:
                bound[j], cut = _best_cut(
                    order[j], can_cut[j], first[j], y, weights, totals, gini, mass, above
                )
                if bound[j] < least - _TIE:
                    least, best, position = bound[j], j, cut
        if best < 0:
            return done
        rows = order[best]
        sides[:] = 0.0
        for i in range(n):
            sides[int(i >= position), y[rows[i]]] += weights[rows[i]]
        for side in range(2):
            for r in range(k):
                if sides[side, r] > sides[side, labels[done, side]] + _TIE:
                    labels[done, side] = r
        wrong = 0.0
        for i in range(n):
            wrong += weights[rows[i]] * (y[rows[i]] != labels[done, int(i >= position)])
        if wrong >= 1 - 1 / k - 1e-10:
            return done
        factor = (1 - max(wrong, 1e-10)) / max(wrong, 1e-10) * (k - 1)
        feature[done], error[done], alpha[done] = best, wrong, np.log(factor)
        threshold[done] = midpoint(columns[best, rows[position - 1]], columns[best, rows[position]])
        if wrong > 0:
            total = 1 + wrong * (factor - 1)
            for i in range(n):
                missed = y[rows[i]] != labels[done, int(i >= position)]
                weights[rows[i]] *= (factor if missed else 1.0) / total
            for j in range(p):
                bound[j] /= total
        elif reuse:
            return done + 1
        if not reuse:
            bound[best] = np.inf
        if not entered[best]:
            entered[best] = True
            distinct -= 1
            if distinct == 0:
                for j in range(p):
                    if not entered[j]:
                        bound[j] = np.inf
    return len(feature)


@kernel
def _best_cut(
    rows: Ints,
    can_cut: Mask,
    first: int,
    y: Ints,
    weights: Floats,
    totals: Floats,
    gini: bool,
    mass: Floats,
    above: Floats,
) -> tuple[float, int]:
    """The least loss on one feature, and how many rows lie below that cut.

    The loss is 1 less both sides' purity: the mass of the heaviest class, or for Gini the sum of
    squared masses over their sum. Either takes one update a row, however many classes there are.
    """
    n = len(rows)
    mass[:] = 0.0
    top = squares = total = 0.0
    for i in range(n - 1, first - 1, -1):
        w, r = weights[rows[i]], y[rows[i]]
        mass[r] += w
        if gini:
            squares += w * (2 * mass[r] - w)
            total += w
            top = squares / (total + 1e-300)
        else:
            top = max(top, mass[r])
        above[i] = top if can_cut[i] else -1.0
    # The rows before the first cut, often a long run of zeros, are never visited.
    top = squares = total = 0.0
    for r in range(len(mass)):
        mass[r] = max(totals[r] - mass[r], 0.0)
        top, squares, total = max(top, mass[r]), squares + mass[r] ** 2, total + mass[r]
    purest, position = -1.0, first
    for i in range(first, n):
        purity = above[i] + (squares / (total + 1e-300) if gini else top)
        if purity > purest + _TIE:
            purest, position = purity, i
        w, r = weights[rows[i]], y[rows[i]]
        mass[r] += w
        top = max(top, mass[r])
        if gini:
            squares += w * (2 * mass[r] - w)
            total += w
    return 1 - purest, position
