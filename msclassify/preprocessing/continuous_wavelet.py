"""Peaks of unknown width, from the continuous wavelet transform (after Du 2006)."""

from collections.abc import Iterator

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.detection import NOISE_WIDTHS, significant_maxima, vertex
from msclassify.preprocessing.noise import local_noise
from msclassify.preprocessing.smoothing import WIDTH_PER_SIGMA

_RATIO = 2**0.5


def wavelet_peaks(
    intensity: Floats, narrowest: float, widest: float, snr: float, least_noise: float = 0.0
) -> tuple[Floats, Floats, Floats]:
    """Positions, signal-to-noise and widths of peaks, all in points.

    A peak is a maximum of the Ricker transform over both position and scale.
    """
    widths = narrowest * _RATIO ** np.arange(-1, np.log(widest / narrowest) / np.log(_RATIO) + 1.5)
    found: Floats = np.empty((0, 4))
    responses = _responses(intensity, widths)
    finer, response = next(responses), next(responses)
    for width, coarser in zip(widths[1:], responses, strict=False):
        noise = np.maximum(local_noise(response, round(NOISE_WIDTHS * width)), least_noise)
        position, ratio = significant_maxima(response, noise, width, snr)
        at = np.rint(position).astype(int)
        best = (response[at] >= finer[at]) & (response[at] > coarser[at])
        exact = width * _RATIO ** vertex(finer[at], response[at], coarser[at])
        found = _merged(found, np.column_stack([position, ratio, exact, response[at]])[best])
        finer, response = response, coarser
    return found[:, 0], found[:, 1], found[:, 2]


def _merged(narrow: Floats, broad: Floats) -> Floats:
    """Settle overlaps between rows of position, signal-to-noise, width and response.

    Narrow peaks inside a broad one are the members of a cluster or, if much weaker, noise on it.
    """
    kept, added = np.ones(len(narrow), dtype=bool), np.ones(len(broad), dtype=bool)
    first, last = (narrow[:, 0].searchsorted(broad[:, 0] + s * broad[:, 2]) for s in (-0.7, 0.7))
    for k in np.flatnonzero(last > first):
        _, snr, _, response = narrow[first[k] : last[k]].max(axis=0)
        added[k] = broad[k, 3] > 1.5 * response or broad[k, 1] > 2 * snr
        kept[first[k] : last[k]] &= not added[k]
    found = np.concatenate([narrow[kept], broad[added]])
    return found[np.argsort(found[:, 0])]


def _responses(intensity: Floats, widths: Floats) -> Iterator[Floats]:
    """A Gaussian peak responds most at its own width (s = sqrt(2) sigma), and with its height."""
    size, margin = len(intensity), int(3 * widths[-1])
    unit = 2 ** max((size + 2 * margin).bit_length() - 3, 0)  # lengths at which the FFT is quick
    total = -(-(size + 2 * margin) // unit) * unit
    padded = np.pad(intensity, (margin, total - size - margin), "reflect", reflect_type="odd")
    transform = np.fft.rfft(padded)
    frequency = 2 * np.pi * np.fft.rfftfreq(total)
    for width in widths:
        scaled = frequency * (width / WIDTH_PER_SIGMA)
        square = scaled[: scaled.searchsorted(5)] ** 2
        band = transform[: len(square)] * (27**0.5 * square * np.exp(-square))
        yield np.fft.irfft(band, total)[margin : margin + size]
