"""The m/z range worth analysing: what the spectra share, less the matrix region."""

from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.spectrum import Spectrum

_MATRIX_LIMIT_MZ = 1000.0  # clusters of the usual matrices end about here
_TRIMERS_MZ = 700.0  # three of sinapinic acid, the heaviest of them, with a cation


def shared_range(starts: Floats, ends: Floats) -> tuple[float, float]:
    """The range that the spectra share, leaving aside the odd one that is much shorter."""
    first, last = np.sqrt(starts), np.sqrt(ends)  # flight time, in which points are evenly spaced
    slack = 0.02 * float(np.median(last - first))
    return float(starts[_usual(-first, slack)].max()), float(ends[_usual(last, slack)].min())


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


def _usual(reach: Floats, slack: float) -> Mask:
    """All but the lowest few, if a clear gap sets those apart."""
    ordered = np.sort(reach)
    spare = max(len(reach) // 10, 1) if len(reach) > 2 else 0
    for k in range(spare, 0, -1):
        if ordered[k] - ordered[k - 1] > max(slack, (np.median(reach) - ordered[k]) / 2):
            return np.asarray(reach >= ordered[k])
    return np.ones(len(reach), dtype=bool)


def _roughness(spectrum: Spectrum, edges: Floats) -> list[float]:
    change = np.abs(np.diff(spectrum.intensity))
    stretches = np.split(change, spectrum.mz.searchsorted(edges))[1:-1]
    return [float(np.median(stretch)) if len(stretch) else 0.0 for stretch in stretches]
