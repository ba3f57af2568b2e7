"""Boosting of decision stumps, on columns that are sorted once.

This is AdaBoost.MH (Schapire and Singer 1999): every row answers "is it class r?" for each class,
each answer has a weight, and a stump votes on all these questions at once. For two classes there
is one question, and it is plain AdaBoost.
"""

from typing import NamedTuple

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel
from msclassify.core.solvers.statistics import sorted_columns

# Stumps whose losses differ by less than this are tied, and the lowest index wins.
_TIE = 1e-13


class Rounds(NamedTuple):
    """``votes[round, side, r]`` is whether class r gets the vote; side 1 is above the threshold."""

    feature: Ints
    threshold: Floats
    votes: Mask
    error: Floats
    alpha: Floats


def boost(
    X: Floats, y: Ints, weights: Floats, *, rounds: int, distinct: int, reuse: bool, gini: bool
) -> Rounds:
    """Up to ``rounds`` stumps on at most ``distinct`` features, each used once unless ``reuse``."""
    k = int(y.max()) + 1
    asked = np.arange(1 if k == 2 else 0, k)[:, None]
    # An answer's weight, negative for no. A row's yes weighs as much as all its noes.
    signed = np.where(y == asked, 1.0, -1 / (k - 1)) * weights
    signed /= np.abs(signed).sum()
    columns, order = sorted_columns(X)
    feature, votes = np.zeros(rounds, dtype=np.intp), np.zeros((rounds, 2, len(asked)), dtype=bool)
    threshold, error, alpha = np.zeros((3, rounds))
    settings = int(distinct), bool(reuse), bool(gini)
    done = _boost(columns, order, signed, *settings, feature, threshold, votes, error, alpha)
    if k == 2:
        votes = np.concatenate([~votes, votes], axis=2)
    return Rounds(feature[:done], threshold[:done], votes[:done], error[:done], alpha[:done])


@kernel
def midpoint(low: float, high: float) -> float:
    """A threshold with low <= threshold < high, even for neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if middle < high else low


@kernel
def _boost(
    columns: Floats,
    order: Ints,
    signed: Floats,
    distinct: int,
    reuse: bool,
    gini: bool,
    feature: Ints,
    threshold: Floats,
    votes: Mask,
    error: Floats,
    alpha: Floats,
) -> int:
    (p, n), questions = order.shape, len(signed)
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
    net, mass, edges = np.zeros(questions), np.zeros(questions), np.zeros(n)
    for done in range(len(feature)):
        for r in range(questions):
            net[r] = mass[r] = 0.0
            for i in range(n):
                net[r] += signed[r, i]
                mass[r] += abs(signed[r, i])
        least, best, cut = np.inf, -1, 0
        for j in range(p):
            if bound[j] < least - _TIE and questions == 1 and not gini:
                bound[j] = 1 - _edge_limit(order, j, first[j], signed, net[0])
            if bound[j] < least - _TIE:
                edge = _edges(order, can_cut, j, first[j], signed, net, mass, gini, edges)
                bound[j] = 1 - edge
                if bound[j] < least - _TIE:
                    least, best, cut = bound[j], j, first[j]
                    while edges[cut] < edge - _TIE:
                        cut += 1
        if best < 0:
            return done
        x = columns[best]
        level = midpoint(x[order[best, cut - 1]], x[order[best, cut]])
        wrong = 0.0
        for r in range(questions):
            above = 0.0
            for i in range(n):
                above += signed[r, i] * (x[i] > level)
            votes[done, 0, r], votes[done, 1, r] = net[r] - above > _TIE, above > _TIE
            for i in range(n):
                missed = votes[done, int(x[i] > level), r] != (signed[r, i] > 0)
                wrong += abs(signed[r, i]) * missed
        if wrong >= 0.5 - 1e-10:
            return done
        factor = (1 - max(wrong, 1e-10)) / max(wrong, 1e-10)
        feature[done], threshold[done] = best, level
        error[done], alpha[done] = wrong, np.log(factor)
        if wrong > 0:
            shrink = 1 / (1 + wrong * (factor - 1))
            for r in range(questions):
                for i in range(n):
                    missed = votes[done, int(x[i] > level), r] != (signed[r, i] > 0)
                    signed[r, i] *= shrink * (factor if missed else 1.0)
            for j in range(p):
                bound[j] *= shrink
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
def _edges(
    order: Ints,
    can_cut: Mask,
    j: int,
    first: int,
    signed: Floats,
    net: Floats,
    mass: Floats,
    gini: bool,
    edges: Floats,
) -> float:
    """Fill in 1 - 2 x loss for the cut below each sorted row of feature j, and give the largest.

    Each side of each question adds |net weight| for the error, or net^2 / mass for Gini. The rows
    before the ``first`` cut, often a long run of zeros, are never visited.
    """
    # Unsigned positions spare the test for a negative index, which doubles the speed.
    last, steps = np.uint64(len(edges) - 1), np.uint64(len(edges) - first)
    for step in range(steps):
        edges[last - step] = 0.0 if can_cut[j, last - step] else -9.0
    top = 0.0
    for r in range(len(signed)):
        total, above, mass_above = net[r], 0.0, 1e-300
        for step in range(steps):
            i = last - step
            weight = signed[r, order[j, i]]
            above += weight
            low, high = abs(total - above), abs(above)
            if gini:
                mass_above += abs(weight)
                low *= low / max(mass[r] - mass_above, low + 1e-300)
                high *= high / mass_above
            edge = edges[i] + (low + high)
            edges[i] = edge
            top = edge if edge > top else top
    return top


@kernel
def _edge_limit(order: Ints, j: int, first: int, signed: Floats, net: float) -> float:
    """A quick upper limit on ``_edges`` for one question's error: it also cuts between ties.

    With c the net weight above a cut, |net - c| + |c| = max(|net|, |net - 2c|).
    """
    above = lowest = highest = 0.0
    last = np.uint64(order.shape[1] - 1)
    for step in range(np.uint64(order.shape[1] - first)):
        above += signed[0, order[j, last - step]]
        lowest = above if above < lowest else lowest
        highest = above if above > highest else highest
    return max(net - 2 * lowest, 2 * highest - net)
