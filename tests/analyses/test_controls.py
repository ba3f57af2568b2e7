"""Negative controls, through every route by which a study reaches a verdict."""

import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.spectrum import Spectrum
from msclassify.validation.controls import calibration_control
from msclassify.validation.design import StudyDesign

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 19, "jobs": 1}
DESIGN = Design(
    subjects=30, replicates=1, peaks=40, points=3000, mz_min=2000, mz_max=6000, effect=3
)
POPULATION = draw_population(DESIGN, 1)


def study(ppm, seed=0):
    """The second class is miscalibrated by so much."""
    drawn = draw_study(POPULATION, seed=seed)
    spectra = [
        Spectrum(one.mz * (1 + 1e-6 * ppm * label), one.intensity)
        for one, label in zip(drawn, drawn.labels, strict=True)
    ]
    return ms.open_dataset(spectra, drawn.labels, jobs=1)


@pytest.fixture(scope="module")
def sound():
    return ms.discover(study(0), **QUICK)


def test_one_run_is_supported_without_a_note(sound):
    assert sound.verdict == "supported"
    assert [(c["name"], c["differs"]) for c in sound.summary["controls"]] == [
        ("calibration", False)
    ]


def test_a_run_for_each_class_is_confounded_from_spectra_and_from_their_stores(tmp_path):
    result = ms.discover(study(1600), tmp_path / "out", **QUICK)
    assert (result.verdict, result.performance) == ("confounded", None)
    assert result.model.verdict == "confounded"
    assert "calibration" in result.reason
    assert (tmp_path / "out/report_figures/control-calibration.svg").exists()
    shown = ms.load_result(tmp_path / "out").plots.controls["calibration"]
    apart = shown.values[shown.y == 1].mean() - shown.values[shown.y == 0].mean()
    assert apart == pytest.approx(1600, abs=450)
    for store in ("spectra.h5", "features.h5ad"):
        assert ms.discover(tmp_path / "out" / store, **QUICK).verdict == "confounded"


def test_a_lab_can_vouch_for_its_run_but_the_note_leads():
    result = ms.discover(study(1600), order="none", **QUICK)
    assert (result.verdict, result.findings[0]["kind"]) == ("supported", "negative_control")


def test_a_later_cohort_is_checked_too(sound):
    assert not ms.evaluate(sound.model, study(0, seed=1), jobs=1).confounded
    assert "calibration" in ms.evaluate(sound.model, study(1600, seed=1), jobs=1).summary["reason"]


def test_known_batches_explain_a_calibration_error():
    rng, batch = np.random.default_rng(0), np.repeat([0, 1], 50)
    y = batch ^ (np.arange(100) % 12 == 0)
    errors = (10 * batch + rng.normal(size=100))[:, None] + 0.1 * rng.normal(size=(100, 20))
    assert calibration_control(errors, StudyDesign.of(y)).separates
    assert not calibration_control(errors, StudyDesign.of(y, batches=batch)).differs


def test_different_molecules_of_similar_mass_are_no_calibration_error():
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    errors = np.outer(y, rng.uniform(-500, 700, 12)) + rng.normal(0, 10, (60, 12))
    assert not calibration_control(errors, StudyDesign.of(y)).differs
    assert calibration_control(errors[:, :5], StudyDesign.of(y)) is None


def from_zero(ringing):
    """An export that starts at m/z 0, with an electronic ripple there in the second class."""
    drawn, rng = draw_study(POPULATION), np.random.default_rng(0)
    mz = np.linspace(0, 6000**0.5, 6000) ** 2
    X = np.array([np.interp(mz, one.mz, one.intensity) for one in drawn])
    X[:, mz < 2000] += rng.normal(0, 8, (len(X), (mz < 2000).sum()))
    X[:, mz < 15] += ringing * np.outer(drawn.labels, np.sin(3 * mz[mz < 15] ** 0.5))
    return mz, X, drawn.labels


@pytest.mark.parametrize(("ringing", "verdict"), [(0, "supported"), (10, "confounded")])
def test_the_signal_below_the_lightest_ions_must_not_differ(ringing, verdict, tmp_path):
    mz, X, labels = from_zero(ringing)
    spectra = [Spectrum(mz, row) for row in X]
    assert ms.discover(spectra, tmp_path / "out", samples=labels, **QUICK).verdict == verdict
    assert ms.discover(tmp_path / "out/features.h5ad", **QUICK).verdict == verdict
    names = pd.Index([f"point{j}" for j in range(len(mz))])
    table = ms.FeatureTable(X, pd.DataFrame({"class": labels}), pd.DataFrame({"mz": mz}, names))
    (control,) = ms.discover(table, **QUICK).summary["controls"]
    assert control["separates"] == (verdict == "confounded")


def test_a_gain_below_the_lightest_ions_may_come_from_the_sample():
    mz, X, labels = from_zero(0)
    spectra = [Spectrum(mz, row * (1 + label)) for row, label in zip(X, labels, strict=True)]
    assert ms.discover(spectra, samples=labels, **QUICK).verdict == "supported"
