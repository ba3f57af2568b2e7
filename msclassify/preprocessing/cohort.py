"""The steps that learn from a cohort, and are refitted inside every fold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints
from msclassify.errors import InputError
from msclassify.preprocessing.aligner import Aligner, fit_aligner
from msclassify.preprocessing.alignment import Warps, nearest, warp_peaks, warp_spectra
from msclassify.preprocessing.feature_windows import common_windows, feature_windows
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.normalization import probabilistic_quotient
from msclassify.preprocessing.novelty import Novelty, fit_novelty
from msclassify.preprocessing.processed import FAILED, Block, ProcessedSpectra
from msclassify.preprocessing.quantification import Windows, peak_windows
from msclassify.preprocessing.repeatability import sample_means
from msclassify.record import Record

UNLIKE = "unlike anything in training"


@dataclass(frozen=True)
class Measured:
    """A row for each spectrum: linear features, alignment figures, and the whole profile."""

    X: Floats
    diagnostics: pd.DataFrame
    profiles: Floats


@dataclass(frozen=True)
class Cohort(Record, kind="cohort"):
    """Everything learned from the training spectra, short of labels.

    ``common`` are the cohort's peaks, on which spectra are normalized and judged. ``windows`` are
    the features: the same, unless the settings ask for others. ``levels`` are the common peaks'
    usual intensities, and ``offsets`` are added to the features before the logarithm.
    """

    aligner: Aligner
    common: Windows
    levels: Floats
    windows: Windows
    offsets: Floats
    log_base: float
    novelty: Novelty

    @property
    def mz(self) -> Floats:
        """The position of each feature."""
        return self.windows.mz

    @property
    def names(self) -> list[str]:
        """A name for each feature, with as many decimals as it takes to tell them apart."""
        decimals = 1 if self.windows.width_da.min() > 0.5 else 2
        while len(set(names := [f"mz_{mz:.{decimals}f}" for mz in self.mz])) < len(names):
            decimals += 1
        return names

    def features(self) -> pd.DataFrame:
        """The features' windows, by name."""
        columns = {"mz": self.mz, "width_da": self.windows.width_da, "offset": self.offsets}
        return pd.DataFrame(columns, index=pd.Index(self.names, name="feature"))

    def aligned(self, instrument: Instrument, block: Block) -> Floats:
        """The block's spectra on the grid, aligned and normalized as the features are."""
        warps = self.aligner.warps(instrument, block.peaks)
        aligned = warp_spectra(block.intensity, warps.error, instrument.mz)
        aligned /= self._divisors(instrument, aligned, self.common.means(aligned, instrument.mz))
        return aligned

    def measure(
        self,
        instrument: Instrument,
        spectra: ProcessedSpectra,
        rows: Ints,
        batches: Ints | None = None,
    ) -> Measured:
        """Measure ``rows``, each by itself. ``batches`` must use the codes of the fit."""
        X = np.empty((len(rows), len(self.mz)))
        profiles = np.empty((len(rows), len(self.common.mz)), np.float32)
        figures = np.empty((len(rows), 6))
        grid, settings = instrument.mz, instrument.settings
        for part, block, warps, aligned in self.aligner.stream(instrument, spectra, rows, batches):
            means = self.common.means(aligned, grid)
            divisors = self._divisors(instrument, aligned, means)
            profiles[part] = _profiles(self.common, means, block, warps, grid)
            if settings.quantity == "area":
                X[part] = self.windows.means(aligned, grid) * self.windows.width_da / divisors
            elif settings.quantity == "height":
                X[part] = self.windows.heights(aligned, grid) / divisors
            else:
                half = self.windows.width_da / 2
                for row, mz in zip(part, warp_peaks(block.peaks, warps.error, grid), strict=True):
                    X[row] = mz.searchsorted(self.mz + half) > mz.searchsorted(self.mz - half)
            figures[part] = np.column_stack(
                [
                    *(warps.matched, warps.shift_ppm, warps.before_ppm, warps.after_ppm),
                    divisors,
                    _lacks_standard(instrument, block, warps),
                ]
            )
        names = ["matched_peaks", "shift_ppm", "error_before_ppm", "error_after_ppm", "divisor"]
        columns: dict[str, Array] = dict(zip(names, figures.T, strict=False))
        columns["matched_peaks"] = figures[:, 0].astype(int)
        columns["aligned"] = figures[:, 0] >= self.aligner.reference.min_matches
        if settings.normalization == "peak":
            columns["reference_peak_found"] = figures[:, 5] == 0
        return Measured(np.maximum(X, 0, out=X), pd.DataFrame(columns), profiles)

    def merge(self, X: Floats, samples: Ints) -> Floats:
        """One row for each distinct code, ascending: the mean of its spectra on the final scale."""
        return sample_means(np.log2(X + self.offsets) if self.log_base else X, samples)

    def doubts(self, measured: Measured, samples: Ints) -> list[str]:
        """For each merged row, why it should get no call, or ""."""
        distance = self.novelty.distance(sample_means(measured.profiles, samples))
        limit = self.novelty.limit
        reasons = [
            f"{UNLIKE} (distance {d:.2f}, limit {limit:.2f})" if d > limit else "" for d in distance
        ]
        if "reference_peak_found" in measured.diagnostics:
            found = measured.diagnostics[["reference_peak_found"]].to_numpy(float)
            for row in np.flatnonzero(sample_means(found, samples) < 1):
                reasons[row] = f"{FAILED}: the reference peak is missing"
        return reasons

    def _divisors(self, instrument: Instrument, aligned: Floats, means: Floats) -> Floats:
        settings = instrument.settings
        if settings.normalization == "quotient":
            return probabilistic_quotient(means, self.levels)[:, None]
        if settings.normalization == "peak":
            at = np.array([settings.normalization_mz])
            standard = peak_windows(at, instrument.mz, instrument.noise)
            return np.maximum(standard.means(aligned, instrument.mz), standard.noise)
        return np.ones((len(means), 1))


def fit_cohort(
    instrument: Instrument,
    spectra: ProcessedSpectra,
    rows: Ints,
    samples: Ints,
    batches: Ints | None = None,
) -> Cohort:
    """Learn from ``rows`` alone. ``samples`` and ``batches`` give a code for each of them."""
    if not len(rows):
        raise InputError("no spectrum passed quality control: see the reasons for the exclusions")
    grid, settings = instrument.mz, instrument.settings
    aligner = fit_aligner(instrument, spectra, rows, batches)
    common = common_windows(instrument, aligner, spectra, rows, samples, batches)
    means = np.empty((len(rows), len(common.mz)), np.float32)
    profiles = np.empty_like(means)
    for part, block, warps, aligned in aligner.stream(instrument, spectra, rows, batches):
        means[part] = common.means(aligned, grid)
        profiles[part] = _profiles(common, means[part], block, warps, grid)
    levels = np.median(sample_means(means, samples), axis=0)
    windows = feature_windows(instrument, common, means.mean(axis=0))
    offsets = windows.noise * (windows.width_da if settings.quantity == "area" else 1)
    logged = settings.scale == "log" and settings.quantity != "presence"
    novelty = fit_novelty(sample_means(profiles, samples))
    if settings.normalization == "peak":
        at = np.array([settings.normalization_mz])
        offsets = offsets / max(levels[nearest(common.mz, at)[0]], common.noise.min())
    return Cohort(aligner, common, levels, windows, offsets * logged, 2.0 * logged, novelty)


def _profiles(common: Windows, means: Floats, block: Block, warps: Warps, grid: Floats) -> Floats:
    """Each common peak's share of all the signal above the noise, unlisted peaks included."""
    signal = np.maximum(means - 2 * common.noise, 0)
    total = signal.sum(axis=1)
    true_mz = np.concatenate(warp_peaks(block.peaks, warps.error, grid))
    closest = nearest(common.mz, true_mz)
    unlisted = np.abs(true_mz - common.mz[closest]) > common.width_da[closest]
    row = np.repeat(np.arange(len(means)), [len(table) for table in block.peaks])
    height = np.concatenate(block.peaks)[:, 1]
    # A Gaussian's mean over its width is 0.81 of its height.
    total = total + np.bincount(row, 0.81 * height * unlisted, len(means))
    profiles: Floats = signal / np.maximum(total, 1e-30)[:, None]
    return profiles


def _lacks_standard(instrument: Instrument, block: Block, warps: Warps) -> Floats:
    """1 for each spectrum in which the peak to normalize by was not detected."""
    if (mz := instrument.settings.normalization_mz) is None:
        return np.zeros(len(block.rows))
    width = peak_windows(np.array([mz]), instrument.mz, instrument.noise).width_da
    lists = warp_peaks(block.peaks, warps.error, instrument.mz)
    return np.array([not (np.abs(found - mz) < width).any() for found in lists], dtype=float)
