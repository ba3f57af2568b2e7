"""No call for what training never showed, and a call for everything that it did."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from msclassify import read_spectra
from msclassify.simulation import draw_study
from msclassify.spectrum import Spectrum


def declined(result, spectra, replicates=2):
    no_call_reasons = result.cohort.no_call_reasons(
        result.measure(spectra), np.arange(len(spectra)) // replicates
    )
    assert all(
        not doubt or doubt.startswith("unlike anything in training") for doubt in no_call_reasons
    )
    return np.mean([bool(doubt) for doubt in no_call_reasons])


def test_other_peaks_are_declined(fitted, simulated):
    assert declined(fitted, list(simulated(seed=3, subjects=5))) == 1


def test_a_strong_peak_outside_the_list_is_noticed(fitted, spectra):
    gap = np.diff(fitted.cohort.mz).argmax()
    foreign = 30000 * np.exp(-(((spectra[0].mz - fitted.cohort.mz[gap : gap + 2].mean()) / 6) ** 2))
    assert declined(fitted, [Spectrum(s.mz, s.intensity + foreign) for s in spectra[:6]]) == 1


@pytest.mark.parametrize("change", [{"batch_effect": 0.3}, {"noise": 2.5}, {"drift": 900}], ids=str)
def test_known_classes_from_a_new_batch_are_accepted(change, fitted, study):
    design = replace(study.population.design, batches=3, **change)
    later = draw_study(replace(study.population, design=design), 20, seed=8)
    assert declined(fitted, list(later)) <= 0.05


def test_a_rare_class_is_kept_listed_and_accepted(fit, simulated):
    rare = simulated(seed=4, subjects=6)
    result = fit([*simulated(subjects=100), *list(rare)[:4]])
    assert len(result.rows) == 204
    assert declined(result, list(rare)[4:]) == 0
    assert declined(result, list(simulated(seed=6, subjects=3))) == 1
    strongest = rare.population.mz[
        np.argsort(-rare.population.height * rare.population.prevalence)[:5]
    ]
    assert (np.abs(result.cohort.mz[:, None] / strongest - 1).min(axis=0) < 0.003).all()


def test_the_limit_can_be_set(fit, spectra, simulated):
    assert declined(fit(spectra, max_distance=1), list(simulated(seed=3, subjects=2))) == 0


def test_a_fourth_species_is_declined(public_data, fit):
    folder = public_data / "studies" / "species"
    sheet = pd.read_csv(folder / "samples.csv").sort_values(["class", "sample"], kind="stable")
    spectra = pd.Series([next(iter(read_spectra(folder / file))) for file in sheet.file])
    species, sample = np.arange(96) // 24, np.arange(96) // 3
    for unseen in range(4):
        training = (species != unseen) & (sample % 4 != unseen)
        result = fit(list(spectra[training]), sample[training])
        assert declined(result, spectra[species == unseen], 3) >= 0.9
        assert declined(result, spectra[~training & (species != unseen)], 3) <= 0.05
