from types import SimpleNamespace

import numpy as np
import pytest

from msclassify.config.preprocessing import Preprocessing
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.preprocessing.instrument import measure_instrument
from msclassify.preprocessing.processed import InMemory
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.simulation.spectrometer import peak_width_da


@pytest.fixture(scope="session")
def simulated():
    """Make a small study: 12 subjects in duplicate, 40 peaks, 5,000 points."""

    def make(seed=0, **design):
        small = {"subjects": 12, "peaks": 40, "points": 5000, "mz_min": 2000.0, "mz_max": 9000.0}
        return draw_study(draw_population(Design(**small | design), seed), seed=seed)

    return make


@pytest.fixture(scope="session")
def study(simulated):
    return simulated()


@pytest.fixture(scope="session")
def spectra(study):
    return list(study)


@pytest.fixture(scope="session")
def fit():
    """Run every step on some spectra, by default duplicates, and return all that came of it."""

    def run(spectra, samples=None, batches=None, **settings):
        samples = np.arange(len(spectra)) // 2 if samples is None else samples
        instrument = measure_instrument(spectra[:48], Preprocessing().updated(settings))
        processed = [instrument.process(spectrum) for spectrum in spectra]
        rows = np.flatnonzero([not p.problem for p in processed])
        store = InMemory(processed)
        cohort = fit_cohort(instrument, store, rows, samples[rows], batches)

        def measure(new):
            store = InMemory([instrument.process(spectrum) for spectrum in new])
            return cohort.measure(instrument, store, np.arange(len(store.spectra)))

        return SimpleNamespace(
            instrument=instrument,
            processed=processed,
            store=store,
            rows=rows,
            cohort=cohort,
            measured=cohort.measure(instrument, store, rows, batches),
            measure=measure,
        )

    return run


@pytest.fixture(scope="session")
def fitted(fit, spectra):
    return fit(spectra)


@pytest.fixture(scope="session")
def f1():
    """The F1 of a peak list against a study's truth, a match being within half a peak width."""

    def score(found, study):
        population = study.population
        shift = np.mean([study.error_ppm(row)[0] for row in range(len(study))])
        true = population.mz * (1 + 1e-6 * shift)
        near = np.abs(found[:, None] - true) < peak_width_da(population.design, true) / 2
        return 2 * near.any(axis=0).sum() / (len(found) + len(true))

    return score


@pytest.fixture(scope="session")
def fidelity():
    """The median correlation, over peaks, of measured and planted log intensities."""

    def score(result, study):
        truth = np.log([study.heights(row) + 10 for row in result.rows])
        merged = result.cohort.merge(result.measured.X, result.rows)
        column = np.abs(result.cohort.mz[:, None] - study.population.mz).argmin(axis=0)
        return np.median(
            [np.corrcoef(merged[:, c], truth[:, k])[0, 1] for k, c in enumerate(column)]
        )

    return score
