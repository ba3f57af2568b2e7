"""Where a cohort is measured, as the settings ask."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.preprocessing import steps
from msclassify.preprocessing.aligner import Aligner
from msclassify.preprocessing.alignment import KNOTS, nearest, warp_peaks, warped_sums
from msclassify.preprocessing.common_peaks import (
    frequent_peaks,
    mean_spectrum_peaks,
    peak_counts,
    with_distinct,
)
from msclassify.preprocessing.envelopes import RESOLVED_DA, Envelopes, find_envelopes
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import Mapper, ProcessedSpectra, in_parts, placed_blocks
from msclassify.preprocessing.quantification import Windows, bin_windows, peak_windows
from msclassify.preprocessing.resampling import width_at


def common_windows(
    instrument: Instrument,
    aligner: Aligner,
    spectra: ProcessedSpectra,
    rows: Ints,
    samples: Ints,
    batches: Ints | None,
    mapper: Mapper,
) -> tuple[Windows, Floats, Floats]:
    """The cohort's own peaks, each row's warp and the mean spectrum, from one pass."""
    settings, grid = instrument.settings, instrument.mz
    # Replicates share some noise, so they go to the same half. Alternate samples would not do, as
    # sheets often alternate the classes.
    codes, sample = np.unique(samples if len(set(samples)) > 3 else rows, return_inverse=True)
    half = np.random.default_rng(0).permutation(len(codes))[sample] % 2
    by_frequency = instrument.centroided or settings.peak_list == "frequent"
    sums, counts = np.zeros((2, len(grid))), np.zeros(len(grid))
    error = np.empty((len(rows), KNOTS))

    def totals(part: Ints) -> tuple[Floats, Floats, Floats]:
        sums, counts = np.zeros((2, len(grid))), np.zeros(len(grid))
        error = np.empty((len(part), KNOTS))
        for at, block in placed_blocks(spectra, rows[part]):
            codes = None if batches is None else batches[part[at]]
            error[at] = own = aligner.warps(instrument, block.peaks, codes).error
            mz = np.concatenate(warp_peaks(block.peaks, own, grid))
            if not by_frequency:
                mz = mz[np.concatenate(block.peaks)[:, 2] > 3 * settings.snr]
            sums += warped_sums(block.intensity, own, grid, half[part[at]], 2)
            counts += peak_counts([mz], grid)
        return error, sums, counts

    for part, (warps, more_sums, more_counts) in in_parts(totals, rows, mapper):
        error[part] = warps
        sums += more_sums
        counts += more_counts
    broad: Floats = np.empty(0)
    breadths: Floats = np.empty(0)
    if by_frequency:
        mz, _ = frequent_peaks(
            counts, grid, max(settings.min_frequency * len(rows), min(2, len(rows)))
        )
    else:
        sizes = np.bincount(half, minlength=2).astype(float)
        mz, broad, breadths = mean_spectrum_peaks(sums, sizes, grid, instrument.noise, settings.snr)
        # The mean dilutes the peaks of a rare class. Strong ones in two samples or more are added.
        rare, _ = frequent_peaks(counts, grid, max(2 * len(rows) / len(codes), 0.005 * len(rows)))
        mz = with_distinct(mz, rare, 1.5 * width_at(rare, grid))
        reach = breadths * width_at(broad, grid) / 2
        alone = mz.searchsorted(broad - reach) == mz.searchsorted(broad + reach)
        if settings.monoisotopic is not False:  # It may be a blurred isotope envelope.
            alone &= width_at(broad, grid) >= RESOLVED_DA
        broad, breadths = broad[alone], breadths[alone]
    mz, breadths = np.r_[mz, broad], np.r_[np.ones(len(mz)), breadths]
    kept = np.unique(mz, return_index=True)[1]
    kept = kept[~steps.excluded(mz[kept], settings)]
    if not len(kept):
        raise InputError(
            "the spectra have no peak in common",
            "check that the files belong to one study, or lower the setting snr",
        )
    common = peak_windows(mz[kept], grid, instrument.noise, breadths[kept])
    return common, error, sums.sum(axis=0) / len(rows)


def feature_windows(
    instrument: Instrument, common: Windows, means: Floats, mean_spectrum: Floats
) -> tuple[Windows, Envelopes | None]:
    """The features: the user's list, bins, or the molecules among the ``common`` peaks."""
    settings, grid = instrument.settings, instrument.mz
    if settings.peaks_mz:
        mz = np.unique(settings.peaks_mz)
        # A mass that names one of the cohort's broad peaks gets that peak's breadth.
        own = nearest(common.mz, mz)
        within = np.abs(mz - common.mz[own]) < common.width_da[own] / 4
        breadths = np.where(within, (common.width_da / width_at(common.mz, grid))[own], 1)
        return peak_windows(mz, grid, instrument.noise, breadths), None
    if settings.peak_list == "bins":
        windows = bin_windows(grid, instrument.noise, settings.bin_da)
        kept = ~steps.excluded(windows.mz, settings)
        if not kept.any():
            raise InputError("no bin fits in the m/z range: lower the setting bin_da")
        return Windows(windows.mz[kept], windows.width_da[kept], windows.noise[kept]), None
    if settings.monoisotopic is False:
        return common, None
    forced = bool(settings.monoisotopic)
    return find_envelopes(common, means, grid, mean_spectrum, forced) or (common, None)
