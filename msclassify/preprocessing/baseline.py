"""Baseline estimates. A half window, in points, should span several peak widths."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import kernel
from msclassify.errors import InputError


def snip(intensity: Floats, half_window: int) -> Floats:
    """Clip each point to the mean of its neighbours k away, for k from ``half_window`` down to 1.

    After Ryan (1988), with the decreasing window of Morhac (2009).
    """
    # Single precision doubles the speed, and errs by under a millionth of the signal's range.
    least = np.min(intensity)
    clipped = _snip((intensity - least).astype(np.float32), half_window).astype(np.float64)
    clipped += least
    return np.minimum(clipped, intensity, out=clipped)


def top_hat(intensity: Floats, half_window: int) -> Floats:
    """The morphological opening: a rolling minimum, then a rolling maximum."""
    from scipy.ndimage import grey_opening

    values = np.asarray(intensity, dtype=np.float64)
    opened: Floats = grey_opening(values, 2 * half_window + 1, mode="nearest")
    return opened


def rolling_median(intensity: Floats, half_window: int) -> Floats:
    """The median of each window. It runs through the noise, and too high where peaks crowd."""
    from scipy.ndimage import median_filter

    values = np.asarray(intensity, dtype=np.float64)
    median: Floats = median_filter(values, 2 * half_window + 1, mode="reflect")
    return median


def convex_hull(mz: Floats, intensity: Floats) -> Floats:
    """The lower convex hull. It has no window, and cannot follow a hump."""
    mz, intensity = np.array(mz, dtype=np.float64), np.array(intensity, dtype=np.float64)
    corners = _lower_hull(mz, intensity)
    return np.interp(mz, mz[corners], intensity[corners])


def from_pybaselines(intensity: Floats, method: str) -> Floats:
    """The baseline by a method of ``pybaselines.Baseline``, with that package's defaults."""
    try:
        from pybaselines import Baseline
    except ImportError:
        raise InputError(f"baseline {method!r} needs msclassify's extra 'baselines'") from None
    try:
        baseline: Floats = getattr(Baseline(), method)(intensity)[0]
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"pybaselines cannot run {method!r} ({error}): name a method such as arpls"
        ) from error
    return baseline


@kernel
def _clip(left: Floats, middle: Floats, right: Floats, out: Floats) -> None:
    for i in range(len(out)):
        mean = np.float32(0.5) * (left[i] + right[i])
        out[i] = mean if mean < middle[i] else middle[i]


@kernel
def _snip(current: Floats, half_window: int) -> Floats:
    size = len(current)
    # The untouched margin shrinks with k, so both buffers always hold the original there.
    other = current.copy()
    for k in range(min(half_window, (size - 1) // 2), 0, -1):
        _clip(current, current[k:], current[2 * k :], other[k : size - k])
        current, other = other, current
    return current


@kernel
def _lower_hull(x: Floats, y: Floats) -> Ints:
    """Andrew's monotone chain."""
    corners = np.empty(len(x), np.int64)
    count = 0
    for c in range(len(x)):
        while count >= 2:
            a, b = corners[count - 2], corners[count - 1]
            if (x[b] - x[a]) * (y[c] - y[a]) > (y[b] - y[a]) * (x[c] - x[a]):
                break
            count -= 1
        corners[count] = c
        count += 1
    return corners[:count]
