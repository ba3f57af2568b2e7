"""No call for what training never showed, and a call for everything that it did."""

from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest

from msclassify import read_spectra
from msclassify.preprocessing.novelty import fit_novelty
from msclassify.simulation import draw_study
from msclassify.spectrum import Spectrum
from msclassify.store.records import read_record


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


def shares(heights):
    return heights / heights.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("count", [1, 2, 5, 40])
def test_no_prototype_is_the_profile_of_one_sample(count):
    rng = np.random.default_rng(count)
    spread = np.where(np.arange(count) < 3, 2.0, 0.1)[:, None]  # three resemble no other
    profiles = shares(np.exp(spread * rng.normal(size=(count, 60))))
    novelty = fit_novelty(profiles, np.arange(count))
    held = novelty.prototypes / novelty.weights
    assert len(held) <= count // 2
    for own in profiles**0.25:
        assert all(np.corrcoef(own, prototype)[0, 1] < 0.9999 for prototype in held)
    assert np.isfinite(novelty.distance(profiles, np.arange(count))).all()


def test_noisy_spots_are_no_reason_to_decline_but_a_missing_peak_is():
    """Ten strains differ in which of 12 peaks they have. Cultures are alike, and spots are not."""
    rng = np.random.default_rng(0)
    strains = np.hstack([np.ones((11, 40)), np.where(rng.random((11, 12)) < 0.5, 1, 0.02)])
    strains[10] = strains[0]
    strains[10, -1] = 1.02 - strains[0, -1]

    def spotted(strain, noise):
        heights = strains[strain].repeat(4, axis=0)
        profiles = shares(heights * rng.lognormal(0, noise, heights.shape))
        return profiles, np.arange(len(heights)) // 4

    novelty = fit_novelty(*spotted(np.arange(40) // 4, 0.3))
    assert (novelty.distance(*spotted(np.arange(10), 0.3)) < novelty.limit).all()
    # Seven times the variance of training. By their plain distance, most would be declined.
    assert (novelty.distance(*spotted(np.arange(10), 0.8)) < novelty.limit).sum() >= 9
    assert (novelty.distance(*spotted(np.full(10, 10), 0.3)) > novelty.limit).all()


def test_spectra_of_two_foreign_kinds_do_not_pass_as_noisy_replicates(fitted, simulated):
    mixed = [simulated(seed=3, subjects=2)[0], simulated(seed=6, subjects=2)[0]]
    assert declined(fitted, mixed) == 1


def test_a_stored_rule_gives_the_distances_that_it_did():
    with h5py.File(Path(__file__).parents[1] / "store" / "version2" / "no_call.h5") as file:
        distances = read_record(file["novelty"]).distance(file["profiles"][:], file["samples"][:])
        np.testing.assert_allclose(distances, file["distances"], atol=1e-12)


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
