"""The truth that subjects are drawn from: peaks, markers and how they vary."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.simulation.design import Design
from msclassify.simulation.spectrometer import MATRIX_END_MZ, peak_width_da

_FACTORS = 4


@dataclass(frozen=True)
class Population:
    """An entry for each peak, by ascending m/z (monoisotopic, where there are isotopes)."""

    design: Design
    mz: Floats
    height: Floats
    #: The share of subjects who have the peak at all.
    prevalence: Floats
    #: Peaks by factors: shared causes make peaks rise and fall together.
    loadings: Floats
    #: The indices of the markers, and each class's change of log height at each peak.
    markers: Ints
    log_changes: Floats
    #: How many times as wide as the instrument's peaks each one is.
    breadth: Floats | float = 1.0

    def subject_heights(self, label: int, rng: np.random.Generator) -> Floats:
        """The peak heights of a new subject of that class."""
        own = np.sqrt(1 - (self.loadings**2).sum(axis=1)) * rng.normal(size=len(self.mz))
        biology = self.design.biological_spread * (own + self.loadings @ rng.normal(size=_FACTORS))
        present = rng.random(len(self.mz)) < self.prevalence
        heights: Floats = present * self.height * np.exp(biology + self.log_changes[label])
        return heights


def draw_population(design: Design, seed: int = 0) -> Population:
    """Peaks of heights from 60 to 4,000 counts, most of them weak."""
    rng = np.random.default_rng([seed, 0])
    mz = _positions(design, rng)
    height = 60 * (4000 / 60) ** rng.beta(1.2, 1.8, design.peaks)
    markers = np.sort(rng.choice(design.peaks, design.markers, replace=False))
    prevalence = np.where(rng.random(design.peaks) < 0.15, rng.uniform(0.4, 0.9, design.peaks), 1)
    prevalence[markers] = 1
    loadings = rng.normal(size=(design.peaks, _FACTORS))
    loadings *= 0.5 / np.linalg.norm(loadings, axis=1, keepdims=True)
    log_changes = np.zeros((design.classes, design.peaks))
    if design.classes > 1:
        turn = rng.permutation(design.markers)
        lap, label = np.divmod(turn, design.classes - 1)
        log_changes[1 + label, markers] = (-1) ** lap * design.effect * design.biological_spread
    broad = rng.permutation(design.peaks) < round(design.broad * design.peaks)
    breadth = np.where(broad, design.breadth, 1.0)
    return Population(design, mz, height, prevalence, loadings, markers, log_changes, breadth)


def _positions(design: Design, rng: np.random.Generator) -> Floats:
    """Uniform in flight time, beyond the matrix."""
    low, high = 1.03 * max(design.mz_min, MATRIX_END_MZ), 0.97 * design.mz_max
    placed = np.empty(0)
    if low < high:
        for mz in rng.uniform(np.sqrt(low), np.sqrt(high), 50 * design.peaks) ** 2:
            room = design.separation * peak_width_da(design, mz) + design.isotopes * (4 + mz / 600)
            if not (np.abs(placed - mz) < room).any():
                placed = np.append(placed, mz)
            if len(placed) == design.peaks:
                return np.sort(placed)
    raise InputError(f"{design.peaks} peaks do not fit: widen the range or raise the resolution")
