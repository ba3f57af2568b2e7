"""Peak detection in one spectrum. Positions are in points, with a fractional part."""

from functools import lru_cache

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.compiled import kernel
from msclassify.preprocessing.noise import local_noise, local_quantile, signal_to_noise
from msclassify.preprocessing.smoothing import WIDTH_PER_SIGMA, convolve

NOISE_WIDTHS = 80  # enough independent values for a steady median, and still local


def local_maxima(intensity: Floats, half_window: int, threshold: Floats | float) -> Ints:
    """The points above ``threshold`` that are the highest within ``half_window`` points."""
    values = np.ascontiguousarray(intensity, dtype=np.float64)
    return _maxima(values, values > threshold, half_window)


def maxima_peaks(
    intensity: Floats, width: float, snr: float, least_noise: float = 0.0
) -> tuple[Floats, Floats]:
    """Positions and signal-to-noise of the local maxima that stand out from the local level."""
    window = round(NOISE_WIDTHS * width)
    residual = intensity - local_quantile(intensity, window, 0.5)
    noise = np.maximum(local_noise(residual, window), least_noise)
    return significant_maxima(residual, noise, width, snr)


def curvature_peaks(
    intensity: Floats, width: float, snr: float, least_noise: float = 0.0
) -> tuple[Floats, Floats, Floats]:
    """Positions and signal-to-noise of peaks about ``width`` points wide, and the noise curve.

    It finds shoulders too, which are no local maxima of the spectrum itself.
    """
    response = curvature(intensity, width)
    noise = np.maximum(noise_between_peaks(response, width), least_noise)
    return *significant_maxima(response, noise, width, snr), noise


def noise_between_peaks(response: Floats, width: float) -> Floats:
    """The local noise of a ``curvature`` response, measured again without the clear peaks.

    Where peaks crowd they fill half the points, and even a median takes them for noise.
    """
    window = round(NOISE_WIDTHS * width)
    size = np.abs(response)
    first = local_quantile(size, window, 0.2) / 0.2533  # a fifth of normal noise is below 0.2533
    quiet = _away_from(size > 3.5 * first, round(width))
    if quiet.sum() < window / 2:
        return first
    noise: Floats = local_noise(response[quiet], window)[(quiet.cumsum() - 1).clip(0)]
    return noise


def curvature(intensity: Floats, width: float) -> Floats:
    """The Ricker wavelet's response: a Gaussian peak of this ``width`` gives its own height.

    It ignores a sloping baseline and a strong neighbour's tail.
    """
    return convolve(intensity, _ricker(width))


def significant_maxima(
    signal: Floats, noise: Floats, width: float, snr: float
) -> tuple[Floats, Floats]:
    """Positions and signal-to-noise of the maxima of ``signal`` that reach ``snr``."""
    ratio = signal_to_noise(signal, noise)
    found = _maxima(signal, ratio >= snr, max(round(0.6 * width), 1))
    found = found[(found > 0) & (found < len(signal) - 1)]
    return found + vertex(signal[found - 1], signal[found], signal[found + 1]), ratio[found]


def vertex(left: Floats, middle: Floats, right: Floats) -> Floats:
    """Where the parabola through three values peaks, from -0.5 to 0.5."""
    offset: Floats = 0.5 * (right - left) / np.maximum(2 * middle - left - right, 1e-300)
    return offset.clip(-0.5, 0.5)


@lru_cache(maxsize=8)
def _ricker(width: float) -> Floats:
    sigma = width / WIDTH_PER_SIGMA
    reach = max(int(4 * sigma), 1)
    square = (np.arange(-reach, reach + 1) / sigma) ** 2
    bell = np.exp(-square / 2)
    weights = (square @ bell / bell.sum() - square) * bell  # sums to zero exactly
    ricker: Floats = weights / (weights @ bell)
    return ricker


@kernel
def _maxima(values: Floats, candidate: Mask, half_window: int) -> Ints:
    found = np.empty(len(values), np.int64)
    count = 0
    for i in range(len(values)):
        if candidate[i]:
            for k in range(1, half_window + 1):
                if i >= k and values[i - k] >= values[i]:
                    break
                if i + k < len(values) and values[i + k] > values[i]:
                    break
            else:
                found[count] = i
                count += 1
    return found[:count]


@kernel
def _away_from(marked: Mask, reach: int) -> Mask:
    away = np.ones(len(marked), np.bool_)
    for i in range(len(marked)):
        if marked[i]:
            for j in range(max(i - reach, 0), min(i + reach + 1, len(marked))):
                away[j] = False
    return away
