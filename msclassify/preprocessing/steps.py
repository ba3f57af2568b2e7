"""The per-spectrum methods by their names in the settings, on a grid that follows peak width."""

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.config.preprocessing import Preprocessing
from msclassify.preprocessing import baseline, detection, smoothing, transform
from msclassify.preprocessing.continuous_wavelet import wavelet_peaks
from msclassify.preprocessing.normalization import median_intensity, total_ion_current
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH


def transformed(intensity: Floats, settings: Preprocessing) -> Floats:
    """The intensities after the variance-stabilizing transform."""
    if settings.transform == "none":
        return intensity
    return (transform.square_root if settings.transform == "sqrt" else transform.logarithm)(
        intensity
    )


def corrected(
    intensity: Floats, grid: Floats, settings: Preprocessing, trace: dict[str, Floats]
) -> Floats:
    """Transform, smooth and subtract the baseline, noting each result in ``trace``."""
    if settings.transform != "none":
        intensity = trace["transformed"] = transformed(intensity, settings)
    if settings.smoothing != "none":
        intensity = trace["smoothed"] = _smoothed(intensity, settings)
    if settings.baseline != "none":
        trace["baseline"] = _baseline(intensity, grid, settings)
        intensity = trace["corrected"] = intensity - trace["baseline"]
    return intensity


def detected(
    signal: Floats, settings: Preprocessing, trace: dict[str, Floats], least_noise: float
) -> tuple[Floats, Floats, Floats]:
    """The positions and signal-to-noise of the peaks, and the noise at each point."""
    if settings.smoothing == "wavelet":  # it leaves no noise to judge the peaks by
        signal = signal - trace["smoothed"] + trace.get("transformed", trace["resampled"])
    width, least_snr = POINTS_PER_WIDTH, settings.snr
    position, snr, noise = detection.curvature_peaks(signal, width, least_snr, least_noise)
    if settings.detection == "wavelet":
        position, snr, _ = wavelet_peaks(signal, width / 2, 4 * width, least_snr, least_noise)
    elif settings.detection == "maxima":
        position, snr = detection.maxima_peaks(signal, width, least_snr, least_noise)
    return position, snr, noise


def divisor(signal: Floats, grid: Floats, settings: Preprocessing) -> float:
    """What normalizes the spectrum. Quotient and reference peak refine the ion current later."""
    if settings.normalization == "none":
        return 1.0
    if settings.exclude_mz:
        signal = signal * ~excluded(grid, settings)
    if settings.normalization == "median":
        return median_intensity(signal)
    return total_ion_current(grid, np.maximum(signal, 0)) / float(grid[-1] - grid[0])


def excluded(mz: Floats, settings: Preprocessing) -> Mask:
    """Which of ``mz`` lie in an excluded range."""
    inside = np.zeros(len(mz), dtype=bool)
    for low, high in settings.exclude_mz:
        inside |= (mz >= low) & (mz <= high)
    return inside


def at_positions(values: Floats, position: Floats) -> Floats:
    """Linear interpolation at fractional indices, short of the last point."""
    below = position.astype(int)
    between: Floats = values[below] + (position - below) * (values[below + 1] - values[below])
    return between


def _smoothed(intensity: Floats, settings: Preprocessing) -> Floats:
    points = settings.smoothing_widths * POINTS_PER_WIDTH
    if settings.smoothing == "savitzky-golay":
        return smoothing.savitzky_golay(intensity, int(points / 2))
    if settings.smoothing == "wavelet":
        return smoothing.undecimated_wavelet(intensity, int(np.clip(np.log2(points), 1, 8)))
    # These two flatten peaks, so they get the narrower windows that remove as much noise.
    if settings.smoothing == "gaussian":
        return smoothing.gaussian(intensity, points / 8)
    return smoothing.moving_average(intensity, round(points / 4.5))


def _baseline(intensity: Floats, grid: Floats, settings: Preprocessing) -> Floats:
    if settings.baseline == "convex-hull":
        return baseline.convex_hull(grid, intensity)
    if settings.baseline.startswith("pybaselines:"):
        return baseline.from_pybaselines(intensity, settings.baseline.partition(":")[2])
    methods = {
        "snip": baseline.snip,
        "top-hat": baseline.top_hat,
        "median": baseline.rolling_median,
    }
    half_window = max(round(settings.baseline_widths * POINTS_PER_WIDTH / 2), 1)
    return methods[settings.baseline](intensity, half_window)
