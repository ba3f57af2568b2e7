"""Peak width as a function of m/z, measured from the spectra."""

from collections.abc import Sequence

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.continuous_wavelet import wavelet_peaks
from msclassify.preprocessing.noise import least_noise
from msclassify.spectrum import Spectrum

_FALLBACK_POINTS = 8  # for spectra without a single clear peak


def profile_widths(spectra: Sequence[Spectrum], mz: Floats) -> Floats:
    """The full width at half height, in Da, at each of ``mz``, from the clearest peaks."""
    found = [np.empty((0, 3))]
    for whole in spectra:
        inside = (whole.mz >= mz[0]) & (whole.mz <= mz[-1])
        if inside.sum() < 16:
            continue
        spectrum = Spectrum(whole.mz[inside], whole.intensity[inside])
        widest = np.clip(len(spectrum) / 100, 8, 256)
        position, snr, points = wavelet_peaks(
            spectrum.intensity, 1.5, widest, 6.0, least_noise(spectrum.intensity)
        )
        if len(snr):
            # Single ions make spikes at the sampling limit, which can far outnumber the peaks.
            height = spectrum.intensity[np.rint(position).astype(int)] - spectrum.intensity.min()
            tallest = np.argsort(-height)[:5]
            real = points > min(float(np.median(points[tallest])) / 1.8, 4)
            real |= height > 0.05 * np.median(height[tallest])
            position, snr, points = position[real], snr[real], points[real]
        index = np.arange(len(spectrum))
        low, high = (np.interp(position + s * points, index, spectrum.mz) for s in (-0.5, 0.5))
        found.append(np.column_stack([(low + high) / 2, high - low, snr]))
    peaks = np.concatenate(found)
    step = np.median([np.interp(mz, s.mz[1:], np.diff(s.mz)) for s in spectra], axis=0)
    if not len(peaks):
        return np.asarray(_FALLBACK_POINTS * step)
    widths: Floats = np.maximum(_trend(peaks[:, 0], peaks[:, 1], peaks[:, 2], mz), 1.5 * step)
    return widths


def centroid_widths(spectra: Sequence[Spectrum], mz: Floats) -> Floats:
    """A width for peak lists, which have none: half the spacing of the closest listed peaks."""
    spacing = np.concatenate([np.diff(np.log(s.mz[s.mz > 0])) for s in spectra])
    closest = np.quantile(spacing, 0.05) if len(spacing) else np.inf
    widths: Floats = mz * np.clip(closest / 2, 50e-6, 2000e-6)
    return widths


def _trend(peak_mz: Floats, width_da: Floats, snr: Floats, mz: Floats) -> Floats:
    """A robust, smooth curve of log width on log m/z, drawn towards a power law.

    Where peaks are few the power tends to 1, a constant resolving power.
    """
    x, y = np.log(peak_mz), np.log(width_da / peak_mz)
    knots = np.linspace(np.log(mz[0]), np.log(mz[-1]), 8)
    basis = np.column_stack([np.interp(x, knots, unit) for unit in np.eye(len(knots))])
    slope, bend = (np.diff(np.eye(len(knots)), order, axis=0) for order in (1, 2))
    # Neighbours share their weight, so a crowded stretch does not rule the whole curve.
    weight = np.minimum(snr, 30) / np.sqrt(basis @ basis.sum(axis=0))
    weight /= weight.sum()
    step = knots[1] - knots[0]
    penalty = 0.002 * slope.T @ slope / step + 0.01 * bend.T @ bend / step**3
    fitted = np.full(len(x), np.median(y))
    for _ in range(15):
        robust = weight / (1 + ((y - fitted) / 0.25) ** 2)
        level = np.linalg.solve((basis.T * robust) @ basis + penalty, basis.T @ (robust * y))
        fitted = basis @ level
    widths: Floats = np.maximum.accumulate(mz * np.exp(np.interp(np.log(mz), knots, level)))
    return widths
