"""A cohort's peak list: from its mean spectrum, or from how often each peak is detected."""

from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.detection import curvature, noise_between_peaks, significant_maxima
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH, draw_centroids

_MOST_AVERAGED = 50


def mean_spectrum_peaks(
    sums: Floats, counts: Floats, grid: Floats, noise: Floats, snr: float
) -> Floats:
    """The m/z of the peaks in the mean spectrum (after Morris 2005).

    ``sums`` has the summed aligned spectra of two halves of the cohort, of ``counts`` spectra.
    Their difference shows the mean's noise without its peaks. A peak must also be visible in the
    mean of _MOST_AVERAGED spectra with the usual ``noise``, so the list stops growing with the
    cohort.
    """
    total = counts.sum()
    response = curvature(sums.sum(axis=0) / total, POINTS_PER_WIDTH)
    scatter = response
    if counts.min() > 0:
        difference = curvature(sums[0] / counts[0] - sums[1] / counts[1], POINTS_PER_WIDTH)
        scatter = difference * np.sqrt(counts.prod()) / total
    level = noise_between_peaks(scatter, POINTS_PER_WIDTH)
    level = np.maximum(level, noise / np.sqrt(min(total, _MOST_AVERAGED)))
    position, _ = significant_maxima(response, level, POINTS_PER_WIDTH, snr)
    return np.interp(position, np.arange(len(grid)), grid)


def peak_counts(peak_mz: Sequence[Floats], grid: Floats) -> Floats:
    """About how many of the lists have a peak at each point of the grid."""
    pooled = np.concatenate(peak_mz)
    return draw_centroids(pooled, np.ones(len(pooled)), grid)


def frequent_peaks(counts: Floats, grid: Floats, least: float) -> tuple[Floats, Floats]:
    """The m/z and counts of the peaks that about ``least`` spectra have, or more."""
    # Scatter in position lowers the summit of the counts.
    position, found = significant_maxima(counts, np.ones(len(grid)), POINTS_PER_WIDTH, 0.75 * least)
    return np.interp(position, np.arange(len(grid)), grid), found
