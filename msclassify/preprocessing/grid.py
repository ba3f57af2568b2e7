"""The common grid of a study: its range, and a spacing that follows the peak width."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.preprocessing.peak_width import centroid_widths, profile_widths
from msclassify.preprocessing.resampling import restore_gaps, width_grid
from msclassify.preprocessing.trimming import matrix_end, narrowing, shared_range
from msclassify.spectrum import Spectrum


def common_grid(
    spectra: list[Spectrum], settings: Preprocessing, centroided: bool
) -> tuple[Floats, float]:
    """The grid, and how many Da of the range were cut as matrix."""
    filled = (
        spectra if centroided else [Spectrum(*restore_gaps(s.mz, s.intensity)) for s in spectra]
    )
    low, high = _recorded_range(spectra, filled, centroided)
    first, last = max(settings.mz_min or low, low), min(settings.mz_max or high, high)
    if last <= 1.001 * first:
        raise InputError(
            f"no m/z range is left: the spectra share {low:.0f} to {high:.0f}",
            "check the settings mz_min and mz_max, and that the files belong to one study",
        )
    for needed in settings.needed_mz:
        if not first < needed < last:
            raise InputError(
                f"the settings name m/z {needed:g}, outside the range {first:.0f} to {last:.0f}"
            )
    few, start = filled[:: -(-len(filled) // 12)], first
    if not (centroided or settings.mz_min):
        start = min([matrix_end(few, first, last), *(0.97 * mz for mz in settings.needed_mz)])
        start = max(start, first)
    mz = np.geomspace(start, last, 2000)
    widths: Floats
    if settings.peak_width_ppm:
        widths = mz * settings.peak_width_ppm * 1e-6
    elif settings.peak_width_da:
        widths = np.full(len(mz), settings.peak_width_da)
    else:
        widths = centroid_widths(filled, mz) if centroided else profile_widths(few, mz)
    span = np.trapezoid(1 / widths, mz)
    if not 6 <= span <= 1e6:
        raise InputError(
            f"m/z {start:.0f} to {last:.0f} holds {span:.0f} peak widths: "
            "check the settings for the range and the peak width"
        )
    return width_grid(mz, widths), start - first


def narrowed_from(
    spectra: list[Spectrum], settings: Preprocessing, grid: Floats, cut: float
) -> Floats | None:
    """What ``narrowing`` says of profiles. What settings or the matrix ``cut`` take is no loss."""
    whole = [s for s in spectra if len(restore_gaps(s.mz, s.intensity)[0]) == len(s)]
    if not whole:
        return None
    starts, ends = np.array([(s.mz[0], s.mz[-1]) for s in whole]).T
    low, high = grid[0] if cut else settings.mz_min or 1, settings.mz_max or np.inf
    return narrowing(starts.clip(low, high), ends.clip(low, high), grid)


def _recorded_range(
    spectra: list[Spectrum], filled: list[Spectrum], centroided: bool
) -> tuple[float, float]:
    """Peak lists, and exports without their zeros, may stop short of what was recorded."""
    starts, ends = np.array([(max(s.mz[0], 1), max(s.mz[-1], 1)) for s in spectra]).T
    if centroided:
        return 0.98 * starts.min(), 1.02 * ends.max()
    gaps = np.array([len(a) > len(b) for a, b in zip(filled, spectra, strict=True)])
    if gaps.any():
        starts[gaps], ends[gaps] = 0.995 * starts[gaps].min(), 1.005 * ends[gaps].max()
    return shared_range(starts, ends)
