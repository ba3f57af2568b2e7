"""Where a cohort is measured, as the settings ask."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.preprocessing import steps
from msclassify.preprocessing.aligner import Aligner
from msclassify.preprocessing.alignment import warp_peaks
from msclassify.preprocessing.common_peaks import frequent_peaks, mean_spectrum_peaks, peak_counts
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.isotopes import monoisotopic
from msclassify.preprocessing.processed import ProcessedSpectra
from msclassify.preprocessing.quantification import Windows, bin_windows, peak_windows


def common_windows(
    instrument: Instrument,
    aligner: Aligner,
    spectra: ProcessedSpectra,
    rows: Ints,
    samples: Ints,
    batches: Ints | None,
) -> Windows:
    """The cohort's own peaks, from one pass over its aligned spectra."""
    settings, grid = instrument.settings, instrument.mz
    # Replicates share some noise, so they go to the same half.
    codes, sample = np.unique(samples, return_inverse=True)
    half = (sample if len(codes) > 3 else np.arange(len(rows))) % 2
    sums, counts = np.zeros((2, len(grid))), np.zeros(len(grid))
    for part, block, warps, aligned in aligner.stream(instrument, spectra, rows, batches):
        for side, intensity in zip(half[part], aligned, strict=True):
            sums[side] += intensity
        counts += peak_counts(warp_peaks(block.peaks, warps.error, grid), grid)
    if instrument.centroided or settings.peak_list == "frequent":
        least = max(settings.min_frequency * len(rows), min(2, len(rows)))
        mz, _ = frequent_peaks(counts, grid, least)
    else:
        sizes = np.bincount(half, minlength=2).astype(float)
        mz = mean_spectrum_peaks(sums, sizes, grid, instrument.noise, settings.snr)
    mz = mz[~steps.excluded(mz, settings)]
    if not len(mz):
        raise InputError(
            "the spectra have no peak in common: look at a few with `msclassify inspect --plot`, "
            "or lower the setting snr"
        )
    return peak_windows(mz, grid, instrument.noise)


def feature_windows(instrument: Instrument, common: Windows, heights: Floats) -> Windows:
    """The features: the user's list, bins, or the ``common`` peaks with these mean ``heights``."""
    settings, grid = instrument.settings, instrument.mz
    if settings.peaks_mz:
        return peak_windows(np.unique(settings.peaks_mz), grid, instrument.noise)
    if settings.peak_list == "bins":
        windows = bin_windows(grid, instrument.noise, settings.bin_da)
        kept = ~steps.excluded(windows.mz, settings)
        if not kept.any():
            raise InputError("no bin fits in the m/z range: lower the setting bin_da")
    elif settings.monoisotopic:
        windows, kept = common, monoisotopic(common.mz, heights)
    else:
        return common
    return Windows(windows.mz[kept], windows.width_da[kept], windows.noise[kept])
