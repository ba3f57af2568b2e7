"""The constants of an instrument, and the steps that treat each spectrum alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from msclassify.arrays import Floats
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.preprocessing import steps
from msclassify.preprocessing.alignment import landmarks
from msclassify.preprocessing.alignment_reference import consensus_reference
from msclassify.preprocessing.coverage import on_whole_grid
from msclassify.preprocessing.grid import common_grid, narrowed_from
from msclassify.preprocessing.noise import least_noise
from msclassify.preprocessing.normalization import total_ion_current
from msclassify.preprocessing.processed import (
    FAILED,
    NOT_COVERED,
    PEAK_COLUMNS,
    QUALITY_COLUMNS,
    Processed,
)
from msclassify.preprocessing.quality import quality_problem, saturation
from msclassify.preprocessing.resampling import (
    draw_centroids,
    is_centroided,
    resample,
    restore_gaps,
    width_at,
)
from msclassify.record import ADDED, Record
from msclassify.spectrum import Spectrum

SAMPLE_SIZE = 48
"""How many spectra the instrument is measured on."""
_WIDEST_SEARCH_PPM = 6000.0


@dataclass(frozen=True)
class Instrument(Record, kind="instrument"):
    """What was measured once, without labels, and is then frozen.

    ``mz`` is the common grid. Its spacing follows the peak width, so a window of so many points
    is the same number of peak widths everywhere. ``noise`` is that of a usual processed spectrum.
    If many short spectra narrowed the grid, ``narrowed`` has the range of the others and the share
    of short ones. With ``least_range``, a spectrum need cover only that share of the grid.
    """

    settings: Preprocessing
    mz: Floats
    noise: Floats
    centroided: bool
    matrix_cut_da: float
    drift_ppm: float
    max_shift_ppm: float
    narrowed: Floats | None = field(default=None, metadata=ADDED)
    least_range: float | None = field(default=None, metadata=ADDED)

    @property
    def range_caution(self) -> str:
        """What a reader should know if short spectra narrowed the range, or ""."""
        if self.narrowed is None:
            return ""
        low, high, share = self.narrowed
        return (
            f"About {share:.0%} of the spectra stop short of the m/z {low:.0f} to {high:.0f} that "
            f"the others span, so only {self.mz[0]:.0f} to {self.mz[-1]:.0f} was analysed."
        )

    def describe(self) -> dict[str, str | float]:
        """The measured values, for people."""
        places = self.mz[[0, len(self.mz) // 2, -1]]
        low, middle, high = width_at(places, self.mz)
        values = {
            "mz_min": places[0],
            "mz_max": places[2],
            "matrix_cut_da": self.matrix_cut_da,
            "peak_width_at_mz_min_da": low,
            "peak_width_at_mz_max_da": high,
            "peak_width_ppm": 1e6 * middle / places[1],
            "drift_ppm": self.drift_ppm,
            "max_shift_ppm": self.max_shift_ppm,
        }
        return {
            "spectra": "centroided" if self.centroided else "profile",
            "grid_points": len(self.mz),
            **{name: float(f"{value:.5g}") for name, value in values.items()},
        }

    def stages(self, spectrum: Spectrum) -> dict[str, Spectrum]:
        """The spectrum after each step that applies to it, and its baseline, noise and peaks."""
        trace: dict[str, Floats] = {}
        peaks = self._process(spectrum, trace).peaks
        stages = {name: Spectrum(self.mz, values) for name, values in trace.items()}
        return {"raw": spectrum, **stages, "peaks": Spectrum(peaks[:, 0], peaks[:, 1])}

    def process(self, spectrum: Spectrum) -> Processed:
        """Run the per-spectrum steps. A bad spectrum comes back with its ``problem``."""
        return self._process(spectrum, {})

    def _process(self, spectrum: Spectrum, trace: dict[str, Floats]) -> Processed:
        settings, grid = self.settings, self.mz
        mz: Floats = spectrum.mz
        intensity: Floats = spectrum.intensity
        if not len(mz):
            return self._unusable(f"{FAILED}: the spectrum is empty")
        if settings.centroided is None and is_centroided(mz, intensity) != self.centroided:
            kind = "a profile among peak lists" if self.centroided else "a peak list among profiles"
            return self._unusable(f"{FAILED}: the spectrum is {kind}")
        if not self.centroided:
            mz, intensity = restore_gaps(mz, intensity)
        # Peak lists, and exports without their zeros, do not show what range was recorded.
        sparse = self.centroided or len(mz) > len(spectrum)
        inside = slice(*mz.searchsorted([grid[0], grid[-1] * (1 + 1e-12)]))
        raw = intensity[inside]
        short = not sparse and (mz[0] > 1.01 * grid[0] or mz[-1] < 0.99 * grid[-1])
        if short and self.least_range and len(raw):
            part = slice(*grid.searchsorted([mz[0], mz[-1]]))
            if len(grid[part]) > self.least_range * len(grid):
                own = replace(self, mz=grid[part], noise=self.noise[part]).process(spectrum)
                return replace(own, intensity=on_whole_grid(own.intensity, part, len(grid)))
        if short or not len(raw):
            return self._unusable(
                f"{NOT_COVERED}: it spans {mz[0]:.0f} to {mz[-1]:.0f}, "
                f"and {grid[0]:.0f} to {grid[-1]:.0f} is needed"
            )
        if raw.max() <= 0 if self.centroided else raw.max() == raw.min():
            return self._unusable(f"{FAILED}: the spectrum is flat")
        if self.centroided:
            peak_mz, height = mz[inside], steps.transformed(raw, settings)
            peak_mz, height = peak_mz[height > 0], height[height > 0]
            signal = trace["drawn"] = draw_centroids(peak_mz, height, grid)
            # The weakest listed peak is taken to be at the limit of detection.
            noise = np.full(len(grid), height.min() / settings.snr)
            snr = height / noise[0]
            current, clipped = float(raw.sum()), 0.0
        else:
            values = trace["resampled"] = resample(mz, intensity, grid)
            if sparse:
                values[(grid < mz[0]) | (grid > mz[-1])] = 0
            signal = steps.corrected(values, grid, settings, trace)
            least = least_noise(steps.transformed(raw, settings))
            position, snr, noise = steps.detected(signal, settings, trace, least)
            peak_mz, height = (steps.at_positions(v, position) for v in (grid, signal))
            current, clipped = total_ion_current(grid, values), saturation(raw)
        kept = ~steps.excluded(peak_mz, settings)
        divisor = steps.divisor(signal, grid, settings)
        if not divisor > 0:
            return self._unusable(f"{FAILED}: no signal above the baseline")
        peaks = np.column_stack([peak_mz, np.maximum(height, 0) / divisor, snr])[kept]
        signal = trace["normalized"] = (signal / divisor).astype(np.float32)
        noise = trace["noise"] = noise / divisor
        quality = {
            "ion_current": current,
            "noise": _middle(noise[:: len(noise) // 32]),
            "peak_count": float(len(peaks)),
            "median_snr": _middle(peaks[:, 2]),
            "saturation": clipped,
        }
        return Processed(signal, peaks, quality, quality_problem(quality, peaks[:, 2], settings))

    def _unusable(self, problem: str) -> Processed:
        return Processed(
            np.zeros(len(self.mz), np.float32),
            np.empty((0, len(PEAK_COLUMNS))),
            dict.fromkeys(QUALITY_COLUMNS, np.nan),
            problem,
        )


def measure_instrument(spectra: Sequence[Spectrum], settings: Preprocessing) -> Instrument:
    """Measure range, peak width, noise and drift on a sample of a study's raw spectra."""
    spectra = [s for s in spectra if len(s) > 1 and s.mz[-1] > 0 and s.intensity.any()]
    centroided = settings.centroided
    if centroided is None:
        lists = [is_centroided(s.mz, s.intensity) for s in spectra]
        centroided = 2 * sum(lists) > len(lists)
        spectra = [s for s, listed in zip(spectra, lists, strict=True) if listed == centroided]
    spectra = [s for s in spectra if centroided or np.ptp(s.intensity) > 0]
    if not spectra:
        raise InputError("the spectra are all empty or flat: check the export from the instrument")
    grid, cut = common_grid(spectra, settings, centroided)
    instrument = Instrument(settings, grid, np.ones(len(grid)), centroided, cut, 0.0, 0.0)
    usable, peaks, noises = [], [], []
    for spectrum in spectra:
        trace: dict[str, Floats] = {}
        if not (processed := instrument._process(spectrum, trace)).problem:
            usable.append(spectrum)
            peaks.append(processed.peaks)
            noises.append(np.maximum(trace["noise"], 1e-4 * processed.intensity.max()).astype("f4"))
    if not peaks:
        raise InputError(
            f"none of the {len(spectra)} spectra examined is usable ({processed.problem})",
            "look at a few with `msclassify inspect --plot`",
            option="plot",
        )
    if len(usable) < len(spectra):  # so that a bad file has no say in the others' values
        return measure_instrument(usable, settings)
    marks = landmarks(peaks, grid)
    reference = consensus_reference(marks, grid, _WIDEST_SEARCH_PPM)
    shifts = np.abs(np.nan_to_num(reference.warps(marks, grid, "linear").shift_ppm))
    drift = float(np.quantile(shifts, 0.9) / 1.645)  # a standard deviation, were it normal
    # A later batch may be much further off than any spectrum seen here.
    search = max(6 * drift, 3e6 * float(np.median(marks.width)), 1000)
    return replace(
        instrument,
        noise=np.median(noises, axis=0).astype(float),
        drift_ppm=drift,
        narrowed=None if centroided else narrowed_from(spectra, settings, grid, cut),
        max_shift_ppm=settings.max_shift_ppm or min(search, 2 * _WIDEST_SEARCH_PPM),
    )


def _middle(values: Floats) -> float:
    return float(np.sort(values)[len(values) // 2]) if len(values) else 0.0
