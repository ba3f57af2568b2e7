"""Baseline estimates. A half window, in points, should span several peak widths."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.compiled import kernel
from msclassify.errors import InputError

_TILE = 2048


def snip(intensity: Floats, half_window: int) -> Floats:
    """Clip each point to the mean of its neighbours k away, for k from ``half_window`` down to 1.

    After Ryan (1988), with the decreasing window of Morhac (2009).
    """
    values = np.require(intensity, np.float64, ["C", "W"])
    return _snip(values, values.min(), min(half_window, (len(values) - 1) // 2))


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
def _clip(source: Floats, target: Floats, first: int, last: int, k: int) -> None:
    reach = np.uint64(k)  # unsigned indices let the loop be vectorized
    for i in range(np.uint64(first), np.uint64(last)):
        mean = np.float32(0.5) * (source[i - reach] + source[i + reach])
        target[i] = mean if mean < source[i] else source[i]


@kernel
def _snip(values: Floats, least: float, half_window: int) -> Floats:
    size = len(values)
    # Single precision doubles the speed, and errs by under a millionth of the signal's range.
    # The untouched margin shrinks with k, so both buffers always hold the original there.
    even, odd = np.empty(size, np.float32), np.empty(size, np.float32)
    for i in range(size):
        even[i] = odd[i] = values[i] - least
    # Each tile goes through all passes while it is in the fastest cache. A pass trails the one
    # before by k points, so its input is ready, and what it overwrites is no longer needed.
    for tile in range(0, size + half_window * (half_window + 1) // 2, _TILE):
        start = tile
        for k in range(half_window, 0, -1):
            first, last = max(start, k), max(min(start + _TILE, size - k), 0)
            if (half_window - k) % 2:
                _clip(odd, even, first, last, k)
            else:
                _clip(even, odd, first, last, k)
            start -= k
    result, out = odd if half_window % 2 else even, np.empty(size)
    for i in range(size):
        out[i] = min(result[i] + least, values[i])
    return out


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
