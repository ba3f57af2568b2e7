"""Multiclass SVMs that fit all classes in one problem, by coordinate ascent on their duals.

Each keeps coefficients B, classes by samples, and the training scores F = BK + b. A sweep visits
the samples in shuffled order and reports the largest violation of optimality that it met.
"""

from functools import lru_cache

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import reduction
from msclassify.core.solvers.llw_interior import llw_interior
from msclassify.core.solvers.machines import warn_unconverged

MAX_SWEEPS = 20_000


class Joint:
    """``form`` is ww (after Weston and Watkins 1999), bsvm (the same with a penalized bias, after
    Hsu and Lin 2002), cs (after Crammer and Singer 2001) or llw (after Lee, Lin and Wahba 2004).
    """

    def __init__(self, form: str, y: Ints, k: int, bounds: Floats, tol: float) -> None:
        self.form, self.bounds, self.tol = form, bounds, float(tol)
        self.y = y.astype(np.int64)
        self.free_bias = form in ("ww", "llw")
        self.alphas: Floats = np.zeros((len(y), k))
        self.coefs: Floats = np.zeros((k, len(y)))
        self.biases: Floats = np.zeros(k)

    def solve(self, gram: Floats) -> None:
        """Update ``coefs`` and ``biases``."""
        if self.form == "cs":
            problem = self.y, self.bounds, _shuffles(len(gram)), self.tol, self.coefs
            converged = _crammer_singer(gram, self.coefs @ gram, *problem)
        elif self.form == "llw":
            converged = self._ascend(gram, 100) or self._restart(gram)
        else:
            converged = self._ascend(gram, MAX_SWEEPS)
        if not converged:
            warn_unconverged()

    def _ascend(self, gram: Floats, sweeps: int) -> bool:
        # Adding rho to K penalizes the bias by 1 / rho. Moving the point to which it is drawn
        # (the method of multipliers) then removes the penalty.
        # The term in 1 / C lets the bias move at the same pace however small the coefficients are.
        rho = 0.1 * float(gram.trace() / len(gram) + 1 / self.bounds.mean())
        rho = rho if self.free_bias else 1.0
        shifted = gram + rho
        offset = self.biases * self.free_bias
        scores = self.coefs @ shifted + offset[:, None]
        problem = self.y, self.bounds, _shuffles(len(gram)), self.tol, self.coefs, self.alphas
        bias = offset, rho * self.free_bias
        converged = _box(shifted, scores, *problem, *bias, self.form == "llw", sweeps)
        self.biases = offset + rho * self.coefs.sum(axis=1)
        return converged

    def _restart(self, gram: Floats) -> bool:
        """Continue from an interior-point solution, after sweeps that cost about as much."""
        values, vectors = np.linalg.eigh(gram)
        kept = values > 1e-12 * values[-1]
        if self._ascend(gram, 12 * int(kept.sum()) ** 2 // len(gram)):
            return True
        rows = vectors[:, kept] * np.sqrt(values[kept])
        self.alphas, self.biases = llw_interior(rows, self.y, len(self.coefs), self.bounds)
        self.coefs[:] = self.alphas.mean(axis=1) - self.alphas.T
        return self._ascend(gram, MAX_SWEEPS)


@lru_cache(maxsize=8)
def _shuffles(n: int) -> Ints:
    return np.random.default_rng(0).permuted(np.tile(np.arange(n), (101, 1)), axis=1)


@reduction
def _box(
    gram: Floats,
    scores: Floats,
    y: Ints,
    bounds: Floats,
    shuffles: Ints,
    tol: float,
    coefs: Floats,
    alphas: Floats,
    offset: Floats,
    rho: float,
    llw: bool,
    sweeps: int,
) -> bool:
    """WW or LLW: one variable in [0, C] for each sample and wrong class."""
    k, n = coefs.shape
    change = np.empty(k)
    imbalance = 1.0
    for sweep in range(sweeps):
        worst = 0.0
        for position in range(n):
            i = shuffles[sweep % len(shuffles), position]
            curvature = gram[i, i] * (1 - 1 / k if llw else 2.0)
            total = 0.0
            for r in range(k):
                change[r] = 0.0
                if r == y[i]:
                    continue
                if llw:
                    slope = scores[r, i] + gram[i, i] * total / k + 1 / (k - 1)
                else:
                    slope = 2 - scores[y[i], i] - gram[i, i] * total + scores[r, i]
                old = alphas[i, r]
                if (slope > 0 and old < bounds[i]) or (slope < 0 and old > 0):
                    worst = abs(slope) if abs(slope) > worst else worst
                    new = old + 1.5 * slope / curvature  # Overshooting halves the sweeps.
                    alphas[i, r] = 0.0 if new < 0 else bounds[i] if new > bounds[i] else new
                    change[r] = old - alphas[i, r]
                    total -= change[r]
            for r in range(k):
                change[r] += total / k if llw else total if r == y[i] else 0.0
            _move(gram, scores, coefs, i, change)
        # Early updates of the bias save sweeps but can cycle, so they become ever more patient.
        if worst < tol or worst < imbalance * 1000 / (100 + sweep):
            imbalance = 0.0
            for r in range(k):
                shift = 0.0
                for i in range(n):
                    shift += rho * coefs[r, i]
                change[r] = shift
                imbalance = abs(shift) if abs(shift) > imbalance else imbalance
            if worst < tol and imbalance < tol:
                return True
            for r in range(k):
                offset[r] += change[r]
                for i in range(n):
                    scores[r, i] += change[r]
    return False


@reduction
def _crammer_singer(
    gram: Floats, scores: Floats, y: Ints, bounds: Floats, shuffles: Ints, tol: float, coefs: Floats
) -> bool:
    """Each sample's k coefficients are set exactly, by a projection on a simplex."""
    k, n = coefs.shape
    change, target = np.empty(k), np.empty(k)
    for sweep in range(MAX_SWEEPS):
        worst = 0.0
        for position in range(n):
            i = shuffles[sweep % len(shuffles), position]
            if gram[i, i] <= 1e-300:
                continue
            top, bottom = -1e300, 1e300
            for r in range(k):
                slope = scores[r, i] + (r != y[i])
                change[r] = (bounds[i] if r == y[i] else 0.0) - coefs[r, i]
                top = slope if slope > top else top
                if change[r] > 1e-12 * bounds[i] and slope < bottom:
                    bottom = slope
                target[r] = change[r] + slope / gram[i, i]
            worst = top - bottom if top - bottom > worst else worst
            if top - bottom < tol / 10:
                continue
            # The level at which the parts of the target above it sum to C; it only ever rises.
            level = -1e300
            for _ in range(k):
                total, count = -bounds[i], 0
                for r in range(k):
                    if target[r] >= level:
                        total += target[r]
                        count += 1
                if count == 0 or total / count <= level:
                    break
                level = total / count
            for r in range(k):
                if target[r] > level:
                    change[r] -= target[r] - level
            _move(gram, scores, coefs, i, change)
        if worst < tol:
            return True
    return False


@reduction
def _move(gram: Floats, scores: Floats, coefs: Floats, i: int, change: Floats) -> None:
    for r in range(len(change)):
        step = change[r]
        if step != 0:
            coefs[r, i] += step
            for t in range(len(gram)):
                scores[r, t] += step * gram[i, t]
