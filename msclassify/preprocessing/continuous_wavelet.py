"""Peaks of unknown width, from the continuous wavelet transform (after Du 2006)."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.detection import NOISE_WIDTHS, significant_maxima, vertex
from msclassify.preprocessing.noise import local_noise
from msclassify.preprocessing.smoothing import WIDTH_PER_SIGMA

_RATIO = 2**0.5


def wavelet_peaks(
    intensity: Floats, narrowest: float, widest: float, snr: float
) -> tuple[Floats, Floats, Floats]:
    """Positions, signal-to-noise and widths of peaks, all in points.

    A peak is a maximum of the Ricker transform over both position and scale. A broad one that
    holds a narrower one is a cluster, and is dropped.
    """
    widths = narrowest * _RATIO ** np.arange(-1, np.log(widest / narrowest) / np.log(_RATIO) + 1.5)
    found = np.empty((0, 3))
    responses = _responses(intensity, widths)
    finer, response = next(responses), next(responses)
    for width, coarser in zip(widths[1:], responses, strict=False):
        noise = local_noise(response, round(NOISE_WIDTHS * width))
        position, ratio = significant_maxima(response, noise, width, snr)
        at = np.rint(position).astype(int)
        best = (response[at] >= finer[at]) & (response[at] > coarser[at])
        taken = np.sort(found[:, 0])
        best &= taken.searchsorted(position - width / 2) == taken.searchsorted(position + width / 2)
        exact = width * _RATIO ** vertex(finer[at], response[at], coarser[at])
        found = np.concatenate([found, np.column_stack([position, ratio, exact])[best]])
        finer, response = response, coarser
    position, ratio, width = found[np.argsort(found[:, 0])].T
    return position, ratio, width


def _responses(intensity: Floats, widths: Floats) -> Iterator[Floats]:
    """Scaled so that a Gaussian peak responds most at its own width, where s = sqrt(2) sigma."""
    size, margin = len(intensity), int(3 * widths[-1])
    unit = 2 ** max((size + 2 * margin).bit_length() - 3, 0)  # lengths at which the FFT is quick
    total = -(-(size + 2 * margin) // unit) * unit
    padded = np.pad(intensity, (margin, total - size - margin), "reflect", reflect_type="odd")
    transform = np.fft.rfft(padded)
    frequency = 2 * np.pi * np.fft.rfftfreq(total)
    for width in widths:
        scaled = frequency * (width / WIDTH_PER_SIGMA)
        square = scaled[: scaled.searchsorted(5)] ** 2
        band = transform[: len(square)] * (square * np.exp(-square))
        yield np.fft.irfft(band, total)[margin : margin + size]
