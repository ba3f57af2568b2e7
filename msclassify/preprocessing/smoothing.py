"""Smoothing. Windows hold 2 * half_window + 1 points; keep them within two peak widths."""

from functools import lru_cache

import numpy as np

from msclassify.arrays import Floats
from msclassify.compiled import reduction

WIDTH_PER_SIGMA = float(np.sqrt(8 * np.log(2)))


def savitzky_golay(intensity: Floats, half_window: int, degree: int = 3) -> Floats:
    """Local polynomial least squares (Savitzky and Golay 1964), which keeps peak heights."""
    intensity = np.asarray(intensity, dtype=np.float64)
    half_window = min(half_window, (len(intensity) - 1) // 2)
    if half_window < 1:
        return intensity.copy()
    hat = _hat_matrix(half_window, degree)
    smooth = convolve(intensity, hat[half_window])
    smooth[:half_window] = hat[:half_window] @ intensity[: len(hat)]
    smooth[-half_window:] = hat[-half_window:] @ intensity[-len(hat) :]
    return smooth


def gaussian(intensity: Floats, sigma: float) -> Floats:
    """A Gaussian filter whose standard deviation is ``sigma`` points."""
    reach = int(4 * sigma + 0.5)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    return convolve(intensity, weights / weights.sum())


def moving_average(intensity: Floats, half_window: int) -> Floats:
    """The plain mean of each window."""
    size = 2 * half_window + 1
    return convolve(intensity, np.full(size, 1 / size))


def undecimated_wavelet(intensity: Floats, levels: int, threshold: float = 3.0) -> Floats:
    """Drop stationary wavelet details below ``threshold`` noise levels (after Coombes 2005).

    Choose ``levels`` so that 2 ** levels points are about the window to smooth over.
    """
    import pywt

    from msclassify.preprocessing.noise import local_noise

    size, margin = len(intensity), 8 * 2**levels
    padded = np.pad(intensity, (margin, margin + -size % 2**levels), mode="symmetric")
    trend, *details = pywt.swt(padded.astype(np.float64), "sym4", levels, trim_approx=True)
    kept = [d * (np.abs(d) > threshold * local_noise(d, 64 * 2**levels)) for d in details]
    smooth: Floats = pywt.iswt([trend, *kept], "sym4")[margin : margin + size]
    return smooth


def convolve(intensity: Floats, weights: Floats) -> Floats:
    """Apply a symmetric filter of odd length. Beyond the ends, the end values continue."""
    reach = len(weights) // 2
    padded = np.empty(len(intensity) + 2 * reach)
    padded[:reach], padded[len(padded) - reach :] = intensity[0], intensity[-1]
    padded[reach : len(padded) - reach] = intensity
    return _convolve(padded, np.ascontiguousarray(weights, dtype=np.float64))


@lru_cache(maxsize=16)
def _hat_matrix(half_window: int, degree: int) -> Floats:
    powers = np.vander(np.linspace(-1, 1, 2 * half_window + 1), degree + 1)
    hat: Floats = powers @ np.linalg.pinv(powers)
    return hat


@reduction
def _convolve(padded: Floats, weights: Floats) -> Floats:
    size = len(padded) - len(weights) + 1
    out = np.zeros(size)
    for start in range(0, size, 1024):  # tiles that stay in the fastest cache
        tile = out[start : start + 1024]
        middle, source = len(weights) // 2, padded[start:]
        for k in range(middle + 1):
            weight = weights[k] / 2 if k == middle else weights[k]
            left, right = source[k:], source[2 * middle - k :]
            for i in range(len(tile)):
                tile[i] += weight * (left[i] + right[i])
    return out
