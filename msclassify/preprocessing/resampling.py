"""Putting spectra on a common grid, whether profiles, profiles with gaps, or peak lists."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.compiled import kernel
from msclassify.preprocessing.smoothing import WIDTH_PER_SIGMA, convolve

POINTS_PER_WIDTH = 6


def width_grid(mz: Floats, width_da: Floats) -> Floats:
    """A grid over the range of ``mz`` on which every peak is POINTS_PER_WIDTH points wide."""
    density = POINTS_PER_WIDTH / width_da
    points = np.append(0, np.cumsum(np.diff(mz) * (density[1:] + density[:-1]) / 2))
    return np.interp(np.linspace(0, points[-1], round(points[-1]) + 1), points, mz)


def width_at(mz: Floats, grid: Floats) -> Floats:
    """The peak width in Da, which the grid's spacing records."""
    after = grid.searchsorted(mz).clip(1, len(grid) - 1)
    width: Floats = POINTS_PER_WIDTH * (grid[after] - grid[after - 1])
    return width


def resample(mz: Floats, intensity: Floats, grid: Floats) -> Floats:
    """The mean of the joined-up points over each grid cell, which keeps areas and averages noise.

    Beyond the spectrum's ends, the end values continue.
    """
    return _cell_means(*(np.require(a, np.float64, ["C", "W"]) for a in (mz, intensity, grid)))


def draw_centroids(mz: Floats, intensity: Floats, grid: Floats) -> Floats:
    """A profile with a Gaussian of the grid's peak width, and the listed height, at each m/z."""
    inside = (mz >= grid[0]) & (mz < grid[-1])
    mz, height = mz[inside], intensity[inside]
    below = grid.searchsorted(mz, "right") - 1
    above = height * (mz - grid[below]) / (grid[below + 1] - grid[below])
    sticks = np.bincount(np.r_[below, below + 1], np.r_[height - above, above], len(grid))
    offsets = np.arange(-2 * POINTS_PER_WIDTH, 2 * POINTS_PER_WIDTH + 1) / POINTS_PER_WIDTH
    return convolve(
        sticks.astype(float, copy=False), np.exp(-0.5 * (offsets * WIDTH_PER_SIGMA) ** 2)
    )


def is_centroided(mz: Floats, intensity: Floats) -> bool:
    """Whether these are listed peaks, judged from the points: files' flags are often wrong."""
    if len(mz) < 16:
        return True
    if _even_share(mz, 0.3) > 0.95:
        return False
    step = np.diff(mz)
    if np.mean(np.abs(step - 1.003) < 0.05) > 0.3 and step.min() > 0.02 and intensity.min() > 0:
        return True  # lists of isotope peaks are evenly spaced too
    if _even_share(mz, 0.06) > 0.4:  # a grid with gaps
        return False
    # On an irregular grid, a profile still changes little from one point to the next.
    return len(mz) < 200 or bool(np.mean(np.diff(intensity) ** 2) > 0.5 * np.var(intensity))


def restore_gaps(mz: Floats, intensity: Floats) -> tuple[Floats, Floats]:
    """Put back the zeros that an export left out. Other spectra come back as they are."""
    if len(mz) < 3 or not _jumps(mz):
        return mz, intensity
    step = np.diff(mz)
    nearby = np.lib.stride_tricks.sliding_window_view(np.pad(step, 10, "symmetric"), 21)
    usual = np.sort(nearby, axis=1)[:, 10]
    gaps = np.flatnonzero(step > 1.7 * usual)
    if not len(gaps) or _even_share(mz, 0.3) < 0.5:
        return mz, intensity
    # Zeros were cut only if the signal beside the gaps is on its way to zero.
    if np.median(np.minimum(intensity[gaps], intensity[gaps + 1])) > 0.05 * intensity.max():
        return mz, intensity
    counts = np.ones(len(step), dtype=int)
    counts[gaps] = np.rint(step[gaps] / usual[gaps]).clip(2, 100_000)
    places = np.append(0, np.cumsum(counts))
    filled = np.zeros(places[-1] + 1)
    filled[places] = intensity
    return np.interp(np.arange(len(filled)), places, mz), filled


@kernel
def _even_share(mz: Floats, tolerance: float) -> float:
    """The share of steps that equal the next one, to this relative tolerance."""
    count = 0
    for i in range(len(mz) - 2):
        before, after = mz[i + 1] - mz[i], mz[i + 2] - mz[i + 1]
        count += abs(after - before) < tolerance * (after + before) / 2
    return count / (len(mz) - 2)


@kernel
def _jumps(mz: Floats) -> int:
    count = 0
    for i in range(len(mz) - 2):
        # Around m/z 0, where SELDI exports begin, the spacing shrinks to nothing and grows again.
        count += mz[i] > 1 and mz[i + 2] - mz[i + 1] > 1.7 * (mz[i + 1] - mz[i])
    return count


@kernel
def _cell_means(mz: Floats, intensity: Floats, grid: Floats) -> Floats:
    size, count, one = len(grid), np.uint64(len(mz)), np.uint64(1)  # unsigned indices are faster
    edges, out = np.empty(size + 1), np.empty(size + 1)
    edges[0], edges[size] = grid[0], grid[-1]
    inner, following = edges[1:], grid[1:]
    for i in range(size - 1):
        inner[i] = 0.5 * (grid[i] + following[i])
    j, left, value = np.uint64(0), 0.0, 0.0  # mz[j] is the first point beyond the edge at left
    for i in range(size + 1):
        right = edges[i]
        x, area = left, 0.0
        while j < count and mz[j] <= right:
            area += (mz[j] - x) * (intensity[j] + value)
            x, value = mz[j], intensity[j]
            j += one
        if j == 0 or j == count:
            edge = intensity[min(j, count - one)]
        else:
            # From the two points, and not from the last edge, so that no division waits for one.
            before = intensity[j - one]
            edge = before + (intensity[j] - before) * (right - mz[j - one]) / (mz[j] - mz[j - one])
        out[i] = area + (right - x) * (edge + value)
        left, value = right, edge
    means = out[1:]
    for i in range(size):
        means[i] = 0.5 * means[i] / (inner[i] - edges[i])
    return means
