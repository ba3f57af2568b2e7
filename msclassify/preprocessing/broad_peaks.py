"""Peaks several times as broad as the instrument's usual ones, as of large or varied proteins.

The least height was chosen on the mean spectrum of sepsis_lps, and by cross-validated accuracy on
that study, breast and acinetobacter.
"""

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.detection import curvature, noise_between_peaks, significant_maxima
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH

_BREADTHS = (2.0, 3.0, 4.5)  # in peak widths; the usual baseline leaves nothing broader
# A broad filter averages more noise away, but below this share of a sharp peak's least height it
# finds the ripples that baseline removal leaves.
_LOWEST = 0.65


def broad_peaks(
    mean: Floats, scatter: Floats, least: Floats, snr: float, sharp: Floats
) -> tuple[Floats, Floats]:
    """Positions in points, and breadths in peak widths, of the peaks that ``sharp`` lacks.

    ``scatter`` is the noise of the ``mean`` spectrum without its peaks, and ``least`` a floor for
    that noise at one peak width.
    """
    position, breadth = np.empty(0), np.empty(0)
    responses = np.array([curvature(mean, b * POINTS_PER_WIDTH) for b in _BREADTHS])
    for scale, response in zip(_BREADTHS, responses, strict=True):
        width = scale * POINTS_PER_WIDTH
        noise = np.maximum(noise_between_peaks(curvature(scatter, width), width), _LOWEST * least)
        found = significant_maxima(response, noise, width, snr)[0]
        found = found[(found > 1.5 * width) & (found < len(mean) - 1.5 * width)]
        # A cluster of sharp peaks looks broad to a broad filter.
        taken = np.sort(np.r_[sharp, position])
        reach = max(0.6 * width, 1.5 * POINTS_PER_WIDTH)
        found = found[taken.searchsorted(found - reach) == taken.searchsorted(found + reach)]
        # The filter responds most to a peak of its own width.
        best = responses[:, np.rint(found).astype(int)].argmax(axis=0)
        position, breadth = np.r_[position, found], np.r_[breadth, np.take(_BREADTHS, best)]
    return position, breadth
