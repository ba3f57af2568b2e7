"""The exact optimum of the binary SVM dual over the samples that lie on the margin."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.compiled import reduction


@reduction
def settle_margin(
    gram: Floats, low: Floats, high: Floats, coef: Floats, gradient: Floats, most: int
) -> int:
    """Optimize the coefficients strictly within their bounds, and return how many remain so.

    Each Newton step stops at the first bound met, and that sample leaves the system. Nothing is
    done for over ``most`` samples, or where the kernel is not positive semidefinite.
    """
    n = len(coef)
    rows = np.empty(n, dtype=np.int64)
    m, shift = 0, 0.0
    for i in range(n):
        if low[i] < coef[i] < high[i]:
            rows[m] = i
            shift += abs(gram[i, i])
            m += 1
    if m < 2 or m > most:
        return m

    # A constant added to K changes nothing while the sum is fixed, and restores the rank that the
    # bias needs. The ridge turns any remaining flat direction into a long step towards a bound.
    shift /= m
    ridge = 1e-11 * shift
    factor = np.zeros((m + 3, m))
    for j in range(m):
        # Cholesky, four rows at a time, which is what makes these short sums quick.
        for i in range(j, m, 4):
            a = b = c = d = 0.0
            for t in range(j):
                a -= factor[j, t] * factor[i, t]
                b -= factor[j, t] * factor[i + 1, t]
                c -= factor[j, t] * factor[i + 2, t]
                d -= factor[j, t] * factor[i + 3, t]
            factor[i, j], factor[i + 1, j], factor[i + 2, j], factor[i + 3, j] = a, b, c, d
        factor[j, j] += gram[rows[j], rows[j]] + shift + ridge
        if not factor[j, j] > 0:
            return m
        factor[j, j] = np.sqrt(factor[j, j])
        scale = 1 / factor[j, j]
        for i in range(j + 1, m):
            factor[i, j] = (factor[i, j] + gram[rows[j], rows[i]] + shift) * scale

    moved = np.empty(n)
    for i in range(n):
        moved[i] = -coef[i]
    step, unit = np.empty(m), np.empty(m)
    remaining = 1.0  # A step of length s leaves (1 - s) of the gradient, up to a constant.
    while m > 1:
        # Forward substitution, removal of the part that would change the sum, back substitution.
        along = norm = 0.0
        for i in range(m):
            a, b = remaining * (gradient[rows[i]] - gradient[rows[0]]), 1.0
            for t in range(i):
                a -= factor[i, t] * step[t]
                b -= factor[i, t] * unit[t]
            step[i], unit[i] = a / factor[i, i], b / factor[i, i]
            along += step[i] * unit[i]
            norm += unit[i] * unit[i]
        for i in range(m):
            step[i] -= along / norm * unit[i]
        drift = 0.0
        for i in range(m - 1, -1, -1):
            a = step[i] = step[i] / factor[i, i]
            drift += a / m
            for t in range(i):
                step[t] -= a * factor[i, t]

        length, blocked = 1.0, -1
        for i in range(m):
            step[i] -= drift
            room = (high[rows[i]] if step[i] > 0 else low[rows[i]]) - coef[rows[i]]
            if abs(room) < length * abs(step[i]):
                length, blocked = abs(room / step[i]), i
        for i in range(m):
            coef[rows[i]] += length * step[i]
        if blocked < 0:
            break
        coef[rows[blocked]] = high[rows[blocked]] if step[blocked] > 0 else low[rows[blocked]]
        remaining *= 1 - length
        m -= 1
        # Delete the row, and rotate neighbouring columns to make the factor triangular again.
        for i in range(blocked, m):
            rows[i] = rows[i + 1]
            for t in range(i + 2):
                factor[i, t] = factor[i + 1, t]
        for j in range(blocked, m):
            a, b = factor[j, j], factor[j, j + 1]
            norm = np.sqrt(a * a + b * b)
            cos, sin = a / norm, b / norm
            for i in range(j, m):
                a, b = factor[i, j], factor[i, j + 1]
                factor[i, j], factor[i, j + 1] = cos * a + sin * b, cos * b - sin * a

    for i in range(n):
        moved[i] += coef[i]
    subtract_rows(gradient, gram, moved)
    return m


@reduction
def subtract_rows(gradient: Floats, gram: Floats, weights: Floats) -> None:
    """gradient -= weights @ gram, for weights that are often 0."""
    for i in range(len(weights)):
        weight = weights[i]
        if weight != 0:
            for t in range(len(gradient)):
                gradient[t] -= weight * gram[i, t]
