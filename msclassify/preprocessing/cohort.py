"""The steps that learn from a cohort, and are refitted inside every fold."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.errors import InputError
from msclassify.finding import UNLIKE
from msclassify.preprocessing import coverage
from msclassify.preprocessing.aligner import Aligner, fit_aligner
from msclassify.preprocessing.alignment import warp_peaks, warp_spectra
from msclassify.preprocessing.envelopes import Envelopes
from msclassify.preprocessing.feature_windows import common_windows, feature_windows
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.normalization import log_mean_quotient, probabilistic_quotient
from msclassify.preprocessing.novelty import STRETCHES, Novelty, fit_novelty, whole_profiles
from msclassify.preprocessing.processed import (
    FAILED,
    Block,
    Mapper,
    ProcessedSpectra,
    in_parts,
    placed_blocks,
)
from msclassify.preprocessing.quantification import Windows, peak_windows
from msclassify.preprocessing.run_marks import mass_errors
from msclassify.record import ADDED, Record


@dataclass(frozen=True)
class Measured:
    """A row for each spectrum: linear features, alignment measures, and the whole profile.

    Features beyond the reach of a ``partial`` spectrum are NaN. ``common`` has the common peaks,
    and ``mass_errors`` those of ``RunMarks``, if they were asked for.
    """

    X: Floats
    diagnostics: pd.DataFrame
    profiles: Floats
    partial: Mask
    common: Floats
    mass_errors: Floats

    def take(self, rows: Ints | Mask) -> "Measured":
        """Some of the rows."""
        return Measured(
            self.X[rows],
            self.diagnostics.iloc[rows],
            self.profiles[rows],
            self.partial[rows],
            self.common[rows],
            self.mass_errors[rows],
        )


@dataclass(frozen=True)
class Cohort(Record, kind="cohort"):
    """Everything learned from the training spectra, short of labels.

    ``common`` are the cohort's peaks, on which spectra are normalized and judged. ``windows`` are
    the features: the same, unless the settings ask for others or ``envelopes`` join isotopes.
    ``levels`` are the common peaks' usual intensities, and ``offsets`` are added to the features
    before the logarithm. In a model, ``usual`` has the features' means and SDs in training, as two
    rows. In one that is adapted, ``site`` and ``site_common`` are log2 of the site's gain for each
    feature and for each common peak.
    """

    aligner: Aligner
    common: Windows
    levels: Floats
    windows: Windows
    offsets: Floats
    log_base: float
    novelty: Novelty
    usual: Floats | None = field(default=None, metadata=ADDED)
    site: Floats | None = field(default=None, metadata=ADDED)
    site_common: Floats | None = field(default=None, metadata=ADDED)
    envelopes: Envelopes | None = field(default=None, metadata=ADDED)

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
        error = self.aligner.warps(instrument, block.peaks).error
        block, means, beyond = self._common_means(instrument, block, error)
        aligned = warp_spectra(block.intensity, error, instrument.mz)
        aligned /= self._divisors(instrument, block, error, means, beyond)
        return aligned

    def measure(
        self,
        instrument: Instrument,
        spectra: ProcessedSpectra,
        rows: Ints,
        batches: Ints | None = None,
        with_errors: bool = False,
    ) -> Measured:
        """Measure ``rows``, each by itself. ``batches`` must use the codes of the fit."""
        grid, settings = instrument.mz, instrument.settings
        X = np.empty((len(rows), len(self.mz)))
        profiles = np.empty((len(rows), len(self.common.mz) + STRETCHES), np.float32)
        measures, standard_found = np.empty((5, len(rows))), np.ones(len(rows), dtype=bool)
        partial = np.empty(len(rows), dtype=bool)
        common = np.empty((len(rows), len(self.common.mz)), np.float32)
        reference = self.aligner.reference.mz
        errors = np.empty((len(rows), len(reference) * with_errors), np.float32)
        for part, stored in placed_blocks(spectra, rows):
            codes = None if batches is None else batches[part]
            warps = self.aligner.warps(instrument, stored.peaks, codes)
            block, means, beyond = self._common_means(instrument, stored, warps.error)
            true_mz = warp_peaks(block.peaks, warps.error, grid)
            if with_errors:
                errors[part] = mass_errors(block.peaks, true_mz, reference, grid)
            common[part] = at_home = means
            if self.site_common is not None:
                at_home = np.where(beyond, means, means / 2**self.site_common)
            profiles[part] = whole_profiles(self.common, at_home, true_mz, block.peaks, grid)
            divisors = self._divisors(instrument, block, warps.error, means, beyond)
            if settings.quantity == "area":
                if not np.array_equal(self._measured.mz, self.common.mz):
                    means = self.windows.means(block.intensity, warps.error, grid)
                X[part] = self.of_peaks(means * self._measured.width_da / divisors)
            elif settings.quantity == "height":
                heights = self._measured.heights(block.intensity, warps.error, grid)
                X[part] = self.of_peaks(heights / divisors)
            else:
                X[part] = self.windows.presence(true_mz)
            partial[part] = coverage.is_partial(stored)
            if partial[part].any():
                beyond = coverage.out_of_reach(self.windows, stored, warps.error, grid)
                X[part] = np.where(beyond, np.nan, X[part])
            measures[:, part] = (
                warps.matched,
                warps.shift_ppm,
                warps.before_ppm,
                warps.after_ppm,
                warps.trusted,
            )
            if settings.normalization == "peak":
                standard_found[part] = _standard(instrument).presence(true_mz)[:, 0]
        diagnostics = pd.DataFrame(
            {
                "matched_peaks": measures[0].astype(int),
                "shift_ppm": measures[1],
                "error_before_ppm": measures[2],
                "error_after_ppm": measures[3],
                "aligned": measures[4].astype(bool),
            }
        )
        if settings.normalization == "peak":
            diagnostics["reference_peak_found"] = standard_found
        if self.site is not None:
            X /= 2**self.site
        return Measured(np.maximum(X, 0, out=X), diagnostics, profiles, partial, common, errors)

    def mass_errors(self, instrument: Instrument, block: Block) -> Floats:
        """Those of ``measure``, without all else."""
        grid, error = instrument.mz, self.aligner.warps(instrument, block.peaks).error
        true_mz = warp_peaks(block.peaks, error, grid)
        return mass_errors(block.peaks, true_mz, self.aligner.reference.mz, grid)

    @property
    def _measured(self) -> Windows:
        return self.windows if self.envelopes is None else self.common

    def of_peaks(self, values: Floats) -> Floats:
        """The features, from rows of single peaks' values."""
        return values if self.envelopes is None else self.envelopes.apply(values)

    def merge(self, X: Floats, samples: Ints) -> Floats:
        """One row for each distinct code, ascending: the mean of its spectra on the final scale."""
        if self.log_base:
            X = X + self.offsets
            np.log2(X, out=X)
        return means_by(X, samples)

    def no_call_reasons(self, measured: Measured, samples: Ints) -> list[str]:
        """For each merged row, why it should get no call, or ""."""
        distance = self.novelty.distance(measured.profiles, samples)
        limit = self.novelty.limit
        reasons = [
            f"{UNLIKE} (distance {d:.3f}, limit {limit:.3f})" if d > limit else "" for d in distance
        ]
        if "reference_peak_found" in measured.diagnostics:
            found = measured.diagnostics[["reference_peak_found"]].to_numpy(float)
            for row in np.flatnonzero(means_by(found, samples) < 1):
                reasons[row] = f"{FAILED}: the reference peak is missing"
        return reasons

    def _common_means(
        self, instrument: Instrument, block: Block, error: Floats
    ) -> tuple[Block, Floats, Mask]:
        """The block without NaN, its common peaks, and which of those lie beyond a spectrum.

        These are put at their usual levels, and the spectrum on the scale of a whole one.
        """
        grid = instrument.mz
        beyond = coverage.out_of_reach(self.common, block, error, grid)
        if coverage.is_partial(block).any():
            scales: Floats = np.ones(len(block.rows))
            if instrument.settings.normalization not in ("none", "median"):
                scales = coverage.current_shares(
                    block, self.common, self.levels, grid, instrument.noise
                )
            block = coverage.filled(block, scales)
        means = self.common.means(block.intensity, error, grid)
        return block, np.where(beyond, self.levels, means), beyond

    def _divisors(
        self, instrument: Instrument, block: Block, error: Floats, means: Floats, beyond: Mask
    ) -> Floats:
        if (method := instrument.settings.normalization) == "peak":
            return _standard_levels(instrument, block, error)
        return self._quotients(method, means, beyond)

    def _quotients(self, method: str, means: Floats, beyond: Mask) -> Floats:
        # Ratios of peaks near the noise, or of too few, would only blur the ion current's result.
        clear = self.levels > 4 * self.common.noise
        if method not in ("log-mean", "quotient") or clear.sum() < 5:
            return np.ones((len(means), 1))
        noise = self.common.noise[clear]
        quotient = log_mean_quotient if method == "log-mean" else probabilistic_quotient
        values, usual = np.maximum(means[:, clear], 0) + noise, self.levels[clear] + noise
        divisors = quotient(values, usual)
        for row in np.flatnonzero(beyond.any(axis=1)):
            if (reached := ~beyond[row, clear]).sum() >= 5:
                divisors[row] = quotient(values[[row]][:, reached], usual[reached])[0]
        return divisors[:, None]


def fit_cohort(
    instrument: Instrument,
    spectra: ProcessedSpectra,
    rows: Ints,
    samples: Ints,
    batches: Ints | None = None,
    mapper: Mapper = map,
) -> Cohort:
    """Learn from ``rows`` alone. ``samples`` and ``batches`` give a code for each of them."""
    return _fit(instrument, spectra, rows, samples, batches, mapper, np.float32)[0]


def fit_and_measure(
    instrument: Instrument, spectra: ProcessedSpectra, rows: Ints, samples: Ints, batches: Ints
) -> tuple[Cohort, Floats]:
    """``fit_cohort``, and the ``X`` that its ``measure`` gives for these rows."""
    cohort, means = _fit(instrument, spectra, rows, samples, batches, map, np.float64)
    settings = instrument.settings
    already_measured = cohort._measured is cohort.common and settings.quantity == "area"
    if not already_measured or settings.normalization == "peak":
        return cohort, cohort.measure(instrument, spectra, rows, batches).X
    divisors = cohort._quotients(settings.normalization, means, np.zeros(means.shape, bool))
    return cohort, np.maximum(cohort.of_peaks(means * cohort.common.width_da / divisors), 0)


def _fit(
    instrument: Instrument,
    spectra: ProcessedSpectra,
    rows: Ints,
    samples: Ints,
    batches: Ints | None,
    mapper: Mapper,
    precision: type[np.floating[Any]],
) -> tuple[Cohort, Floats]:
    """The cohort, and each row's means in the common windows. It learns from single precision."""
    if not len(rows):
        raise InputError("no spectrum passed quality control: see the reasons for the exclusions")
    grid, settings = instrument.mz, instrument.settings
    aligner = fit_aligner(instrument, spectra, rows, batches)
    common, error, mean = common_windows(
        instrument, aligner, spectra, rows, samples, batches, mapper
    )
    means = np.empty((len(rows), len(common.mz)), precision)
    profiles = np.empty((len(rows), len(common.mz) + STRETCHES), np.float32)
    standards = np.ones(len(rows))

    def of_block(block: Block, error: Floats) -> tuple[Floats, Floats, Floats]:
        own = common.means(block.intensity, error, grid).astype(precision)
        true_mz = warp_peaks(block.peaks, error, grid)
        profile = whole_profiles(common, own.astype(np.float32), true_mz, block.peaks, grid)
        by_peak = settings.normalization == "peak"
        level = _standard_levels(instrument, block, error)[:, 0] if by_peak else np.ones(len(own))
        return own, profile.astype(np.float32), level

    def of_part(part: Ints) -> list[Floats]:
        blocks = (of_block(b, error[part[at]]) for at, b in placed_blocks(spectra, rows[part]))
        return [np.concatenate(each) for each in zip(*blocks, strict=True)]

    for part, found in in_parts(of_part, rows, mapper):
        means[part], profiles[part], standards[part] = found
    single = means.astype(np.float32, copy=False)
    levels = np.median(means_by(single, samples), axis=0, overwrite_input=True)
    windows, envelopes = feature_windows(instrument, common, single, mean)
    logged = settings.scale == "log" and settings.quantity != "presence"
    # Twice the noise keeps the logarithm from magnifying what is no signal.
    noise = windows.noise if envelopes is None else envelopes.noise(common.noise)
    offsets = 2 * logged * noise / np.median(standards)
    if settings.quantity == "area":
        offsets *= windows.width_da
    novelty = fit_novelty(profiles, samples, settings.max_distance)
    known = (aligner, common, levels, windows, offsets, 2.0 * logged, novelty)
    return Cohort(*known, envelopes=envelopes), means


def _standard(instrument: Instrument) -> Windows:
    """The window of the peak to normalize by."""
    mz = np.array([instrument.settings.normalization_mz])
    return peak_windows(mz, instrument.mz, instrument.noise)


def _standard_levels(instrument: Instrument, block: Block, error: Floats) -> Floats:
    standard = _standard(instrument)
    return np.maximum(standard.means(block.intensity, error, instrument.mz), standard.noise)
