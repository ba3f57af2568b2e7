"""A cohort's peak list: from its mean spectrum, or from how often each peak is detected."""

from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.broad_peaks import broad_peaks
from msclassify.preprocessing.detection import curvature, noise_between_peaks, significant_maxima
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH, draw_centroids

_MOST_AVERAGED = 20


def mean_spectrum_peaks(
    sums: Floats, counts: Floats, grid: Floats, noise: Floats, snr: float
) -> tuple[Floats, Floats, Floats]:
    """The m/z of the mean spectrum's sharp peaks (after Morris 2005), and of its broad ones.

    The third array has the breadths of the latter, in peak widths.

    ``sums`` has the summed aligned spectra of two halves of the cohort, of ``counts`` spectra.
    Their difference shows the mean's noise without its peaks. A peak must also be visible in the
    mean of _MOST_AVERAGED spectra with the usual ``noise``, so the list stops growing with the
    cohort.
    """
    total = counts.sum()
    mean = scatter = sums.sum(axis=0) / total
    if counts.min() > 0:
        scatter = (sums[0] / counts[0] - sums[1] / counts[1]) * np.sqrt(counts.prod()) / total
    least = noise / np.sqrt(min(total, _MOST_AVERAGED))
    # The filter that matches the peaks finds the weakest. A narrower one parts close neighbours,
    # but lets more noise through, and rings beside a peak.
    weak = _filtered_peaks(mean, scatter, POINTS_PER_WIDTH, least, snr)
    ringing = np.maximum(1.5 * least, 0.02 / snr * _nearby_maximum(mean))
    sharp = _filtered_peaks(mean, scatter, 0.55 * POINTS_PER_WIDTH, ringing, snr)
    position = with_distinct(sharp, weak, 0.8 * POINTS_PER_WIDTH)
    broad, breadth = broad_peaks(mean, scatter, least, snr, position)
    points = np.arange(len(grid))
    return np.interp(position, points, grid), np.interp(broad, points, grid), breadth


def with_distinct(peaks: Floats, others: Floats, reach: Floats | float) -> Floats:
    """The ascending ``peaks``, joined by the ``others`` that have none of them within ``reach``."""
    distinct = peaks.searchsorted(others - reach) == peaks.searchsorted(others + reach)
    return np.union1d(peaks, others[distinct])


def peak_counts(peak_mz: Sequence[Floats], grid: Floats) -> Floats:
    """About how many of the lists have a peak at each point of the grid."""
    pooled = np.concatenate(peak_mz)
    return draw_centroids(pooled, np.ones(len(pooled)), grid)


def frequent_peaks(counts: Floats, grid: Floats, least: float) -> tuple[Floats, Floats]:
    """The m/z and counts of the peaks that about ``least`` spectra have, or more."""
    # Scatter in position lowers the summit of the counts.
    position, found = significant_maxima(counts, np.ones(len(grid)), POINTS_PER_WIDTH, 0.75 * least)
    return np.interp(position, np.arange(len(grid)), grid), found


def _filtered_peaks(
    mean: Floats, scatter: Floats, width: float, least: Floats, snr: float
) -> Floats:
    level = np.maximum(noise_between_peaks(curvature(scatter, width), POINTS_PER_WIDTH), least)
    return significant_maxima(curvature(mean, width), level, POINTS_PER_WIDTH, snr)[0]


def _nearby_maximum(values: Floats) -> Floats:
    """The largest value within about two peak widths."""
    blocks = np.maximum.reduceat(values, np.arange(0, len(values), 2 * POINTS_PER_WIDTH))
    padded = np.pad(blocks, 1)
    widened = np.maximum(np.maximum(padded[:-2], padded[2:]), blocks)
    return np.asarray(widened.repeat(2 * POINTS_PER_WIDTH)[: len(values)])
