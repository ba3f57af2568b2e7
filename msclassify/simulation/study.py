"""A cohort drawn from a population. Its spectra are made when asked for."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.simulation.population import Population
from msclassify.simulation.spectrometer import acquire
from msclassify.spectrum import Spectrum


@dataclass(frozen=True)
class SimulatedStudy:
    """A sequence of spectra. ``samples``, ``labels`` and ``batches`` have a code for each."""

    population: Population
    seed: int
    samples: Ints
    labels: Ints
    batches: Ints

    def __len__(self) -> int:
        return len(self.samples)

    def __iter__(self) -> Iterator[Spectrum]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, row: int) -> Spectrum:
        truth, rng = self.population, self._rng(4, row)
        heights, error = self.heights(row), self.error_ppm(row)
        spectrum = acquire(truth.design, truth.mz, heights, error, rng, truth.breadth)
        spectrum.metadata.update({"name": self.spectrum_name(row), "sample": self.sample_name(row)})
        return spectrum

    def sample_name(self, row: int) -> str:
        """The name of the subject that the spectrum comes from."""
        return f"S{self.samples[row] + 1:0{len(str(self.samples[-1] + 1))}d}"

    def spectrum_name(self, row: int) -> str:
        """The sample's name and the replicate's number."""
        return f"{self.sample_name(row)}_{row % self.population.design.replicates + 1}"

    def heights(self, row: int) -> Floats:
        """The true peak heights in that spectrum, before its overall gain."""
        design = self.population.design
        heights = self.population.subject_heights(self.labels[row], self._rng(0, self.samples[row]))
        change = self._rng(1, row).normal(0, design.technical_spread, design.peaks)
        if design.batches > 1:
            change += self._rng(2, self.batches[row]).normal(0, design.batch_effect, design.peaks)
        return heights * np.exp(change)

    def error_ppm(self, row: int) -> Floats:
        """The spectrum's true mass error in the middle of the range, and its tilt."""
        design = self.population.design
        error = self._rng(3, row).normal(size=2)
        if design.batches > 1:
            error += self._rng(5, self.batches[row]).normal(size=2)
        return error * (design.drift, design.drift / 2)

    def _rng(self, purpose: int, index: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, 1 + purpose, index])


def draw_study(
    population: Population, subjects: int | None = None, seed: int = 0
) -> SimulatedStudy:
    """New subjects in random order, as many as the design's unless ``subjects`` says otherwise.

    Another ``seed`` gives other subjects and other batches, with the same peaks and markers.
    """
    design = population.design
    rng = np.random.default_rng([seed, 7])
    count = subjects or design.subjects
    lap, labels = np.divmod(np.arange(count), design.classes)
    batches = lap % design.batches
    by_class = labels + design.classes * (lap % -(-design.batches // design.classes))
    batches = np.where(rng.random(count) < design.confounding, by_class % design.batches, batches)
    order = np.lexsort((rng.random(count), batches)).repeat(design.replicates)
    samples = np.arange(count).repeat(design.replicates)
    return SimulatedStudy(population, seed, samples, labels[order], batches[order])
