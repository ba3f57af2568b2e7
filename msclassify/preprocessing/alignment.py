"""Mass alignment by matching peaks to a reference list.

A warp is a spectrum's relative mass error, observed / true - 1, at a few knots.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH, width_at
from msclassify.record import Record

KNOTS = 33
_LANDMARKS = 64
_TERMS = {"shift": 1, "linear": 2, "quadratic": 3, "lowess": 3}


@dataclass(frozen=True)
class Landmarks:
    """The clearest peaks of some spectra, a row each. Padding has no ``weight``."""

    mz: Floats
    weight: Floats
    width: Floats  # relative to m/z

    def __getitem__(self, rows: Ints) -> "Landmarks":
        return Landmarks(self.mz[rows], self.weight[rows], self.width[rows])


@dataclass(frozen=True)
class Warps:
    """For each spectrum: the warp, the peaks matched, whether they suffice, and their errors."""

    error: Floats
    matched: Ints
    trusted: Mask
    shift_ppm: Floats
    before_ppm: Floats
    after_ppm: Floats


def landmarks(peaks: Sequence[Floats], grid: Floats) -> Landmarks:
    """Choose landmarks from peak tables. A weak peak's position is less sure, and weighs less."""
    mz, snr = np.full((len(peaks), _LANDMARKS), grid[0]), np.zeros((len(peaks), _LANDMARKS))
    for row, table in enumerate(peaks):
        best = table[np.argsort(-table[:, 2], kind="stable")[:_LANDMARKS]]
        mz[row, : len(best)], snr[row, : len(best)] = best[:, 0], best[:, 2]
    return Landmarks(mz, snr**2 / (snr**2 + 100), width_at(mz, grid) / mz)


@dataclass(frozen=True)
class Reference(Record, kind="alignment-reference"):
    """The masses to align to.

    A spectrum is warped only if it matches ``min_matches`` of them, and clearly more than chance.
    """

    mz: Floats
    weight: Floats
    max_shift_ppm: float
    min_matches: int

    def warps(self, marks: Landmarks, grid: Floats, method: str) -> Warps:
        """Fit each spectrum's warp by itself: vote on a shift, then match and refit in turn."""
        knots = knot_mz(grid)
        targets = self.mz if len(self.mz) else np.array([grid[0] / 2])
        limit = self.max_shift_ppm * 1e-6
        start = _vote(marks.mz, marks.weight, marks.width, self.mz, self.weight, limit)[:, None]
        if method == "none":
            start = np.zeros_like(start)
        fitted, error = start + np.zeros_like(marks.mz), start + np.zeros(KNOTS)
        middle = knots[KNOTS // 2]
        basis, at_knots = (_basis(mz / middle, _TERMS.get(method, 0)) for mz in (marks.mz, knots))
        for tolerance in (1.5, 1.0, 0.7):  # in peak widths
            match = nearest(targets, marks.mz / (1 + fitted))
            observed = marks.mz / targets[match] - 1
            misfit = np.abs(observed - fitted) / marks.width
            weight = marks.weight * (1 - np.minimum(misfit / tolerance, 1) ** 2) ** 2
            weight *= self.weight[match] / marks.width**2 if len(self.mz) else 0
            terms = _ridge(basis, observed - start, weight, marks.width)
            fitted = start + (basis * terms[:, None]).sum(axis=2)
            error = start + (at_knots * terms[:, None]).sum(axis=2)
        if method == "lowess":
            local = _lowess(np.sqrt(marks.mz), observed - fitted, weight, np.sqrt(knots))
            error += local
            fitted += [np.interp(mz, knots, row) for mz, row in zip(marks.mz, local, strict=True)]
        matched = (weight > 0) & (np.abs(observed - fitted) < 0.5 * marks.width)
        count = matched.sum(axis=1)
        chance = (marks.weight > 0).sum(axis=1) * len(self.mz) * POINTS_PER_WIDTH / len(grid)
        trusted = (count >= self.min_matches) & (count > chance + 3.5 * np.sqrt(chance))
        fitted *= trusted[:, None]
        error = error.clip(-2 * limit, 2 * limit) * trusted[:, None]
        means = (_mean_ppm(v, matched) for v in (fitted, abs(observed), abs(observed - fitted)))
        return Warps(error, count, trusted, *means)


def knot_mz(grid: Floats) -> Floats:
    """The m/z of the knots, which are evenly spaced in points."""
    return grid[_knots(grid)]


def displacement(error: Floats, grid: Floats, position: Floats) -> Floats:
    """By how many points each row's warp has moved the signal that belongs at each position."""
    knots = _knots(grid)
    shifts = error * (POINTS_PER_WIDTH * grid[knots] / width_at(grid[knots], grid))
    k = (knots.searchsorted(position) - 1).clip(0, KNOTS - 2)
    share = (position - knots[k]) / (knots[k + 1] - knots[k])
    moved: Floats = shifts[:, k] + share * (shifts[:, k + 1] - shifts[:, k])
    return moved


def warp_spectra(intensity: Floats, error: Floats, grid: Floats) -> Floats:
    """Resample each row so that its peaks move to their true m/z."""
    knots = _knots(grid)
    sources = knots + displacement(error, grid, knots.astype(float))
    return _warp(
        np.require(intensity, np.float32, ["C", "W"]), knots, np.ascontiguousarray(sources)
    )


def warp_peaks(peaks: Sequence[Floats], error: Floats, grid: Floats) -> list[Floats]:
    """The true m/z of each spectrum's peaks."""
    knots = knot_mz(grid)
    return [
        table[:, 0] / (1 + np.interp(table[:, 0], knots, row))
        for table, row in zip(peaks, error, strict=True)
    ]


def nearest(ascending: Floats, mz: Floats) -> Ints:
    """For each of ``mz``, the index of the closest value."""
    return ((ascending[1:] + ascending[:-1]) / 2).searchsorted(mz)


def _knots(grid: Floats) -> Ints:
    return np.arange(KNOTS) * (len(grid) - 1) // (KNOTS - 1)


def _basis(ratio: Floats, terms: int) -> Floats:
    """An error of a m + b + c m^2 in Da is a + b / m + c m in relative terms."""
    return np.stack([np.ones_like(ratio), 1 / ratio - 1, ratio - 1], axis=-1)[..., :terms]


def _ridge(basis: Floats, target: Floats, weight: Floats, width: Floats) -> Floats:
    """Least squares with a penalty, so that a few matches give a shift and not a wild curve."""
    weighted = basis * weight[..., None]
    normal = np.einsum("rpi,rpj->rij", weighted, basis)
    prior = np.diag([1e-6, 0.03, 0.1][: basis.shape[2]]) / width[:, :1, None] ** 2
    terms: Floats = np.linalg.solve(
        normal + prior, np.einsum("rpi,rp->ri", weighted, target)[..., None]
    )
    return terms[..., 0]


def _lowess(x: Floats, y: Floats, weight: Floats, knots: Floats) -> Floats:
    """Local lines with tricube weights over a quarter of the range, damped where peaks are few."""
    offset = (x[:, None] - knots[:, None]) / (0.25 * (knots[-1] - knots[0]))
    near = (1 - np.minimum(np.abs(offset), 1) ** 3) ** 3
    near *= (weight / np.maximum(weight.max(axis=1, keepdims=True), 1e-300))[:, None]
    s0, s1, s2 = ((near * offset**power).sum(axis=2) for power in range(3))
    t0, t1 = ((near * offset**power * y[:, None]).sum(axis=2) for power in range(2))
    level: Floats = (t0 * (s2 + 0.05) - t1 * s1) / ((s0 + 0.05) * (s2 + 0.05) - s1**2)
    return level


def _mean_ppm(values: Floats, matched: Mask) -> Floats:
    count = matched.sum(axis=1)
    return np.where(count > 0, 1e6 * (values * matched).sum(axis=1) / np.maximum(count, 1), np.nan)


@kernel
def _vote(
    mz: Floats, weight: Floats, width: Floats, targets: Floats, trust: Floats, limit: float
) -> Floats:
    """Each row's shift, within the limit, that brings most landmarks onto a target."""
    shifts = np.zeros(len(mz))
    for row in range(len(mz)):
        step = max(width[row, 0] / 5, limit / 2000)
        reach = int(limit / step)
        votes = np.zeros(2 * reach + 1)
        for i in range(mz.shape[1]):
            if weight[row, i] == 0:
                break
            radius = 0.7 * width[row, i] / step
            for j in range(len(targets)):
                if abs(mz[row, i] - targets[j]) < limit * targets[j]:
                    centre = reach + (mz[row, i] / targets[j] - 1) / step
                    first, last = int(centre - radius + 1), int(centre + radius)
                    for k in range(max(first, 0), min(last, 2 * reach) + 1):
                        votes[k] += weight[row, i] * trust[j] * (1 - ((k - centre) / radius) ** 2)
        best = 0.0
        for k in range(len(votes)):
            score = votes[k] * (1 - 0.3 * ((k - reach) / (reach + 1)) ** 2)  # small is likelier
            if score > best:
                best, shifts[row] = score, (k - reach) * step
    return shifts


@kernel
def _warp(intensity: Floats, knots: Ints, sources: Floats) -> Floats:
    rows, size = intensity.shape
    out = np.empty((rows, size), np.float32)
    for row in range(rows):
        values = intensity[row]
        for k in range(KNOTS - 1):
            stretch, start = out[row, knots[k] : knots[k + 1] + 1], sources[row, k]
            slope = (sources[row, k + 1] - start) / (len(stretch) - 1)
            for i in range(len(stretch)):
                place = min(max(start + slope * i, 0.0), size - 1.000001)
                j = np.uint32(place)  # unsigned, which spares the test for negative indices
                stretch[i] = values[j] + (place - j) * (values[j + np.uint32(1)] - values[j])
    return out
