"""The m/z range worth analysing: what the spectra share, less the matrix region."""

from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.spectrum import Spectrum

_MATRIX_LIMIT_MZ = 1000.0  # clusters of the usual matrices end about here
_TRIMERS_MZ = 700.0  # three of sinapinic acid, the heaviest of them, with a cation


def shared_range(starts: Floats, ends: Floats) -> tuple[float, float]:
    """The range that the spectra share, leaving aside a few that are much shorter."""
    first, last = np.sqrt(starts), np.sqrt(ends)  # flight time, in which points are evenly spaced
    span = float(np.median(last) - np.median(first))
    return float(starts[_usual(-first, span)].max()), float(ends[_usual(last, span)].min())


def narrowing(starts: Floats, ends: Floats, grid: Floats) -> Floats | None:
    """If short spectra cost the grid over 5% of the range that a quarter of them have: that range,
    and the share of the spectra that are short of it."""
    low, high = np.quantile(starts, 0.25, method="higher"), np.quantile(ends, 0.75, method="lower")
    slack = 0.05 * (np.sqrt(high) - np.sqrt(low))
    late, early = np.sqrt(starts) - np.sqrt(low), np.sqrt(high) - np.sqrt(ends)
    lost = max(np.sqrt(grid[0]) - np.sqrt(low), 0) + max(np.sqrt(high) - np.sqrt(grid[-1]), 0)
    short = (late > slack / 2) | (early > slack / 2)
    return np.array([low, high, short.mean()]) if lost > slack and short.any() else None


def matrix_end(spectra: Sequence[Spectrum], low: float, high: float) -> float:
    """The m/z at which the matrix region ends; ``low`` if the spectra show none.

    Matrix ions fill a stretch with signal, whereas analytes leave most of it empty. So the test
    is on each stretch's median roughness, compared with that just above the matrix limit.
    """
    if low >= _MATRIX_LIMIT_MZ or high < 2 * _MATRIX_LIMIT_MZ:
        return low
    edges = np.arange(np.sqrt(low), np.sqrt(2 * _MATRIX_LIMIT_MZ), 1.5) ** 2
    roughness = np.median([_roughness(spectrum, edges) for spectrum in spectra], axis=0)
    below = edges[:-1] < _MATRIX_LIMIT_MZ
    usual = np.median(roughness[~below])
    swamped = np.flatnonzero(below & (roughness > 3 * usual))
    if not len(swamped) or usual == 0:
        return low
    # Single matrix peaks trail on for two stretches or so, and at least to the trimers.
    return max(float(edges[swamped[-1] + 3]), _TRIMERS_MZ)


def _usual(reach: Floats, span: float) -> Mask:
    """All but the lowest few: a tenth if a clear gap sets them apart, or less than a quarter if
    they would cost a larger share of the usual ``span`` than they are of the spectra."""
    ordered, n, middle = np.sort(reach), len(reach), np.median(reach)
    counts = np.arange(-(-n // 4))
    dropped = int(np.argmax((n - counts) * (span - (middle - ordered[counts]))))
    for k in range(max(n // 10, 1) if n > 2 else 0, dropped, -1):
        if ordered[k] - ordered[k - 1] > max(0.02 * span, (middle - ordered[k]) / 2):
            return np.asarray(reach >= ordered[k])
    return np.asarray(reach >= ordered[dropped])


def _roughness(spectrum: Spectrum, edges: Floats) -> list[float]:
    change = np.abs(np.diff(spectrum.intensity))
    stretches = np.split(change, spectrum.mz.searchsorted(edges))[1:-1]
    return [float(np.median(stretch)) if len(stretch) else 0.0 for stretch in stretches]
