"""The binary SVM dual on a Gram matrix, with one bound a sample.

With c_i = a_i y_i the problem is: maximize y.c - c'Kc / 2, where c sums to 0 and each c_i lies
between 0 and y_i p_i. The decision values are Kc + bias.

Pair steps (sequential minimal optimization, with the second-order choice after Fan, Chen and Lin
2005) soon find which samples lie on the margin but are slow to settle their values, so they
alternate with Newton steps on those samples.
"""

import numpy as np

from msclassify.arrays import Floats
from msclassify.compiled import reduction
from msclassify.core.solvers.margin_newton import settle_margin, subtract_rows


@reduction
def smo(
    gram: Floats, limit: Floats, coef: Floats, tol: float, max_steps: int
) -> tuple[float, bool]:
    """Solve in place in ``coef``, and return the bias and whether ``tol`` was reached.

    ``limit`` is y_i p_i: the label's sign times the sample's bound. A limit of 0 leaves the
    sample out. ``coef`` holds zeros, or any earlier solution as a warm start. Arrays are
    C-contiguous float64. Other kernels may call this one.
    """
    n = len(limit)
    low, high, diagonal, gradient = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        low[i] = limit[i] if limit[i] < 0 else 0.0
        high[i] = limit[i] - low[i]
        diagonal[i] = gram[i, i]
        gradient[i] = 1.0 if limit[i] > 0 else -1.0
    _make_feasible(coef, low, high)
    subtract_rows(gradient, gram, coef)
    # Added to the gradient, these hide the samples that cannot rise or cannot fall.
    no_rise, no_fall = np.empty(n), np.empty(n)

    steps, top, bottom = 0, 0.0, 0.0
    while True:
        free = settle_margin(gram, low, high, coef, gradient, 100 if steps == 0 else n)
        for t in range(n):
            no_rise[t] = 0.0 if coef[t] < high[t] else -1e300
            no_fall[t] = 0.0 if coef[t] > low[t] else 1e300
        taken = 0
        # As many pair steps as a Newton step would cost, so that neither kind can dominate.
        while taken < 8 + free * free * (free + 60) // (60 * n):
            i, top = 0, -1e299
            for t in range(n):
                if gradient[t] + no_rise[t] > top:
                    i, top = t, gradient[t] + no_rise[t]
            j, gain, bottom = 0, 0.0, 1e299
            for t in range(n):
                value = gradient[t] + no_fall[t]
                if value < top:
                    if value < bottom:
                        bottom = value
                    curvature = diagonal[i] + diagonal[t] - 2 * gram[i, t]
                    curvature = curvature if curvature > 1e-12 else 1e-12
                    if (top - value) * (top - value) > gain * curvature:
                        j, gain = t, (top - value) * (top - value) / curvature
            if top - bottom < tol or steps >= max_steps:
                return _bias(low, high, coef, gradient), top - bottom < tol

            room_i, room_j = high[i] - coef[i], coef[j] - low[j]
            move = gain / (top - gradient[j])
            move = room_i if room_i < move else move
            move = room_j if room_j < move else move
            free -= (low[i] < coef[i] < high[i]) + (low[j] < coef[j] < high[j])
            coef[i] = high[i] if move == room_i else coef[i] + move
            coef[j] = low[j] if move == room_j else coef[j] - move
            free += (low[i] < coef[i] < high[i]) + (low[j] < coef[j] < high[j])
            no_rise[i], no_fall[i] = 0.0 if coef[i] < high[i] else -1e300, 0.0
            no_rise[j], no_fall[j] = 0.0, 0.0 if coef[j] > low[j] else 1e300
            for t in range(n):
                gradient[t] -= move * (gram[i, t] - gram[j, t])
            taken += 1
            steps += 1


@reduction
def _make_feasible(coef: Floats, low: Floats, high: Floats) -> None:
    """Clip to the bounds, then take any excess from margin samples first, and others after."""
    excess = size = 0.0
    for i in range(len(coef)):
        coef[i] = low[i] if coef[i] < low[i] else high[i] if coef[i] > high[i] else coef[i]
        excess += coef[i]
        size += abs(coef[i])
    for sweep in range(2):
        for i in range(len(coef)):
            if abs(excess) <= 1e-13 * size:
                return
            if coef[i] * excess > 0 and (sweep == 1 or low[i] < coef[i] < high[i]):
                cut = coef[i] if abs(coef[i]) < abs(excess) else excess
                coef[i] -= cut
                excess -= cut


@reduction
def _bias(low: Floats, high: Floats, coef: Floats, gradient: Floats) -> float:
    """The middle of the range that optimality allows, which margin samples narrow to a point."""
    top, bottom, slack = -1e299, 1e299, 0.0
    for i in range(len(coef)):
        slack += 1e-13 * abs(coef[i])  # Rounding can leave a coefficient just off its bound.
    for i in range(len(coef)):
        if coef[i] < high[i] - slack and gradient[i] > top:
            top = gradient[i]
        if coef[i] > low[i] + slack and gradient[i] < bottom:
            bottom = gradient[i]
    if top == -1e299 or bottom == 1e299:  # Only one class takes part.
        return 1.0 if bottom > top > -1e299 else -1.0
    return (top + bottom) / 2


@reduction
def smo_each(
    gram: Floats, limits: Floats, coefs: Floats, biases: Floats, tol: float, max_steps: int
) -> bool:
    """``smo`` for each row of ``limits``, on the part of the Gram matrix that the row uses."""
    n = len(gram)
    rows = np.empty(n, dtype=np.int64)
    converged = True
    for machine in range(len(limits)):
        m = 0
        for i in range(n):
            if limits[machine, i] != 0:
                rows[m] = i
                m += 1
        part = gram if m == n else np.empty((m, m))
        limit, coef = np.empty(m), np.empty(m)
        for i in range(m):
            limit[i], coef[i] = limits[machine, rows[i]], coefs[machine, rows[i]]
            for j in range(m if m < n else 0):
                part[i, j] = gram[rows[i], rows[j]]
        biases[machine], done = smo(part, limit, coef, tol, max_steps)
        converged &= done
        for i in range(n):
            coefs[machine, i] = 0.0
        for i in range(m):
            coefs[machine, rows[i]] = coef[i]
    return converged
