"""Intensity in fixed windows, measured in every spectrum whether or not a peak was detected."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.compiled import kernel
from msclassify.preprocessing.alignment import displacement
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH, width_at
from msclassify.record import Record


@dataclass(frozen=True)
class Windows(Record, kind="windows"):
    """Stretches of m/z, with the usual noise of one spectrum in each."""

    mz: Floats
    width_da: Floats
    noise: Floats

    def means(self, intensity: Floats, error: Floats, grid: Floats) -> Floats:
        """Each row's area in each window, divided by ``width_da``.

        The rows are not aligned: the windows follow each row's warp, ``error``, instead.
        """
        return self._summary(intensity, error, grid, False)

    def heights(self, intensity: Floats, error: Floats, grid: Floats) -> Floats:
        """Each row's maximum in each window."""
        return self._summary(intensity, error, grid, True)

    def presence(self, peak_mz: Sequence[Floats]) -> Mask:
        """Whether each of the ascending peak lists has a peak in each window."""
        low, high = self.mz - self.width_da / 2, self.mz + self.width_da / 2
        return np.array([mz.searchsorted(high) > mz.searchsorted(low) for mz in peak_mz])

    def _summary(self, intensity: Floats, error: Floats, grid: Floats, maximum: bool) -> Floats:
        edges = self.mz + np.array([[-0.5], [0.5]]) * self.width_da
        low, high = np.interp(edges, grid, np.arange(float(len(grid))))
        starts = (low + displacement(error, grid, low)).clip(0, len(grid) - 1 - (high - low))
        values = np.require(intensity, np.float32, ["C", "W"])
        return _summarize(values, np.ascontiguousarray(starts), high - low, maximum)


def peak_windows(mz: Floats, grid: Floats, noise: Floats, breadths: Floats | float = 1) -> Windows:
    """Windows that are ``breadths`` peak widths wide."""
    return Windows(mz, breadths * width_at(mz, grid), np.interp(mz, grid, noise))


def bin_windows(grid: Floats, noise: Floats, bin_da: float | None) -> Windows:
    """Adjoining bins over the whole grid, each ``bin_da`` or else one peak width wide."""
    edges = np.arange(grid[0], grid[-1], bin_da) if bin_da else grid[::POINTS_PER_WIDTH]
    mz = (edges[1:] + edges[:-1]) / 2
    return Windows(mz, np.diff(edges), np.interp(mz, grid, noise))


@kernel
def _summarize(intensity: Floats, starts: Floats, lengths: Floats, maximum: bool) -> Floats:
    out = np.empty(starts.shape)
    for row in range(len(intensity)):
        for k in range(len(lengths)):
            low, high = starts[row, k], starts[row, k] + lengths[k]
            total, top = 0.0, -np.inf
            for i in range(int(low + 0.5), int(high + 0.5) + 1):
                total += intensity[row, i] * (min(high, i + 0.5) - max(low, i - 0.5))
                top = max(top, intensity[row, i])
            out[row, k] = top if maximum else total / lengths[k]
    return out
