"""Telling the m/z of a profile's points from those of peaks, and from mere numbering."""

import numpy as np
from numpy.typing import ArrayLike

_STEP_CHANGE = 0.35
"""Between neighbouring points of a profile. Peaks lie at random: one step in five is so alike."""
LEAST_POINTS = 100
_MZ_RANGE = (50, 1e6)
"""Of an axis's upper end. Below lie small numberings such as 1.1, and above them probes' ids."""


def evenness(mz: ArrayLike) -> float:
    """The share of the steps that are as long as the step before, but for rounding."""
    values = np.asarray(mz, dtype=float)
    steps = np.abs(np.diff(values := values[np.isfinite(values)]))
    if len(steps) < 2:
        return float(len(steps))
    digits = next((n for n in range(6) if np.allclose(values, values.round(n), 0, 1e-9)), 9)
    slack = np.maximum(_STEP_CHANGE * np.maximum(steps[1:], steps[:-1]), 1.001 * 10.0**-digits)
    return float(np.mean(np.abs(np.diff(steps)) <= slack))


def like_mz(values: ArrayLike) -> bool:
    """Whether numbers are in order and of the size of m/z, and do not just count from 0 or 1."""
    values = np.asarray(values, dtype=float)
    if len(values) < 3 or not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    counting = values.min() <= 1 and (np.abs(steps) == 1).all()
    in_order = ((steps >= 0).all() or (steps <= 0).all()) and np.median(steps) != 0
    return bool(in_order and not counting and _MZ_RANGE[0] < values.max() < _MZ_RANGE[1])


def is_axis(values: ArrayLike) -> bool:
    """Whether numbers are the m/z of a profile's points."""
    return np.size(values) >= LEAST_POINTS and like_mz(values) and evenness(values) > 0.9
