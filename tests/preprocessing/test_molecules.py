"""From peaks to molecules: isotope envelopes, chemical noise and families."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyopenms import CoarseIsotopePatternGenerator, EmpiricalFormula

import msclassify as ms
from msclassify.estimator import Training
from msclassify.preprocessing.families import related_ions, with_families
from msclassify.simulation import Design, draw_population, draw_study
from msclassify.spectrum import Spectrum
from msclassify.validation.spare_ions import worth_a_place

QUICK = {"repeats": 1, "permutations": 0, "jobs": 1}
REFLECTOR = Design(
    subjects=24, replicates=1, isotopes=True, resolution=10000, mz_min=1000, mz_max=2400,
    points=36000, drift=30, peaks=40, markers=3, effect=3,
)  # fmt: skip


@pytest.fixture(scope="module")
def overlapping():
    """Six molecules lie 1 or 2 Da above another."""
    population = draw_population(REFLECTOR, 3)
    mz = population.mz.copy()
    mz[1:36:6] = mz[0:36:6] + 1.003 * np.array([1, 2, 1, 2, 1, 2])
    return draw_study(replace(population, mz=mz), seed=3)


def test_overlapping_envelopes_are_told_apart_and_measured_apart(overlapping, fit, f1, fidelity):
    result = fit(list(overlapping), np.arange(24))
    assert f1(result.cohort.mz, overlapping) >= 0.95
    assert fidelity(result, overlapping) > 0.9
    heights = np.array([overlapping.heights(row) for row in range(24)])
    for heavier in range(1, 36, 6):
        distance = np.abs(result.cohort.mz - overlapping.population.mz[heavier])
        if distance.min() < 0.1:
            own = np.corrcoef(result.measured.X[:, distance.argmin()], heights[:, heavier])
            assert own[0, 1] > 0.7


def test_a_ripple_of_chemical_noise_gives_no_features(overlapping, fit, f1):
    ripple = 50 * np.cos(np.pi * overlapping[0].mz / 1.0005) ** 20
    result = fit([Spectrum(one.mz, one.intensity + ripple) for one in overlapping], np.arange(24))
    assert len(result.cohort.common.mz) > 500
    assert f1(result.cohort.mz, overlapping) > 0.9


def test_a_panel_holds_no_heavy_isotope_and_its_model_measures_as_training_did(
    overlapping, tmp_path
):
    spectra = list(overlapping)
    result = ms.discover(spectra, tmp_path / "out", samples=overlapping.labels, **QUICK)
    apart = np.abs(result.panel["mz"].to_numpy()[:, None] - overlapping.population.mz)
    assert apart.min(axis=1).max() < 0.1
    again = ms.process(spectra, peaks_from=tmp_path / "out/model.h5", jobs=1)
    np.testing.assert_allclose(again.X, result.table.X, atol=1e-4)
    assert "monoisotopic mass" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    every = ms.process(spectra, config={"preprocessing": {"monoisotopic": False}}, jobs=1)
    assert every.X.shape[1] > 3 * again.X.shape[1]


def peak_lists(formulas):
    """Twelve lists of these molecules with their true patterns, and their monoisotopic masses."""
    rng, molecules = np.random.default_rng(0), list(map(EmpiricalFormula, formulas))
    first = np.array([each.getMonoWeight() for each in molecules])
    made = (each.getIsotopeDistribution(CoarseIsotopePatternGenerator(5)) for each in molecules)
    shares = np.array([[peak.getIntensity() for peak in each.getContainer()] for each in made])
    mz = (first[:, None] + 1.0033 * np.arange(5)).ravel()
    mz = pd.Series(mz).groupby(np.rint(mz / 1.0005)).transform("mean").to_numpy()
    lists = []
    for _ in range(12):
        heights = 1e4 * rng.lognormal(0, 0.4, (len(first), 1)) * shares
        summed = pd.Series(heights.ravel() * rng.lognormal(0, 0.03, len(mz))).groupby(mz).sum()
        lists.append(Spectrum(summed.index[summed > 40], summed[summed > 40]))
    return lists, np.sort(first)


@pytest.mark.parametrize(
    "formulas",
    [
        # Glycans with sodium; lipids that differ by a double bond; chlorinated compounds.
        [f"C{6 * n + 16}H{10 * n + 28}N2O{5 * n + 11}Na" for n in range(3, 15)],
        [f"C{c}H{2 * c - d}NO8P" for c in range(38, 48, 2) for d in (1, 3, 5)],
        [f"C{c}H{c + 5}N3O4Cl" for c in range(20, 32)],
    ],
)
def test_lists_of_other_kinds_of_molecule(formulas):
    lists, first = peak_lists(formulas)
    found = ms.process(lists, config={"preprocessing": {"centroided": True}}, jobs=1).features["mz"]
    np.testing.assert_allclose(found, first, atol=0.1)


def test_a_deisotoped_list_keeps_molecules_that_are_1_da_apart():
    rng = np.random.default_rng(0)
    mz = np.sort(np.r_[np.linspace(1000, 2000, 30) ** 1.01, 1500.3, 1501.303, 1700.1, 1701.103])
    level = np.where(np.isin(mz, [1501.303, 1701.103]), 60, 100)
    lists = [Spectrum(mz, level * rng.lognormal(0, 0.3, len(mz))) for _ in range(12)]
    table = ms.process(lists, config={"preprocessing": {"centroided": True}}, jobs=1)
    assert table.X.shape[1] == len(mz)


def test_a_family_needs_both_mass_and_correlation():
    rng = np.random.default_rng(0)
    # A protein, its doubly charged ion and sodium adduct, an unrelated peak where the potassium
    # adduct would be, and a correlated peak of a mass that does not fit.
    peaks = pd.DataFrame({"mz": [6000.0, 3000.5, 6022.0, 6038.0, 4700.0]}, list("abcde"))
    X = rng.normal(size=(80, 5)) * 0.4
    X[:, [0, 1, 2, 4]] += rng.normal(size=(80, 1))
    found = related_ions(peaks, X).set_index("feature")["relation"]
    assert dict(found) == {"b": "the doubly charged ion", "c": "a sodium adduct"}
    assert list(with_families(peaks, X)["family"]) == list("aaade")


def test_a_second_ion_is_eligible_only_if_it_adds_to_the_first():
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    marker, level = rng.normal(size=100) + 2 * y, 3 * rng.normal(size=100)
    X = np.column_stack([marker, marker, level + y, level - y, marker])
    X += [0.8, 0.05, 0.5, 0.5, 0.5] * rng.normal(size=(100, 5))
    kept = worth_a_place(Training(X, y, np.arange(2)), np.array([0, 0, 1, 1, 2]))
    assert kept.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("method", ["blend", "roc+lda", "roc+cart"])
def test_a_panel_takes_one_ion_of_a_family_and_every_file_names_it(method, tmp_path):
    rng, y = np.random.default_rng(1), np.arange(80) % 2
    mz = np.r_[6000.0, 3000.5, 6022.0, np.linspace(7000, 9000, 27)]
    X = rng.normal(size=(80, 30))
    X[:, :3] = (X[:, 0] + 1.5 * y)[:, None] + [0.02, 0.4, 0.4] * rng.normal(size=(80, 3))
    frame = pd.DataFrame(X, columns=[f"mz_{one:.1f}" for one in mz]).rename(index="s{}".format)
    result = ms.discover(frame, tmp_path / "out", samples=y, method=method, **QUICK)
    assert list(result.panel["family"]).count("mz_6000.0") == 1
    for table in (
        pd.read_csv(tmp_path / "out/statistics.csv", index_col="feature"),
        ms.read_table(tmp_path / "out/features.h5ad").features,
    ):
        assert set(table["family"][["mz_6000.0", "mz_3000.5", "mz_6022.0"]]) == {"mz_6000.0"}
        assert table["family"].nunique() == 28
    if method == "blend":
        assert len(result.profile_model.panel) == 30


def test_a_command_that_uses_pyopenms_ends_without_its_complaints(tmp_path):
    for number, one in enumerate(peak_lists([f"C{c}H{2 * c}NO8P" for c in range(30, 50, 2)])[0]):
        np.savetxt(tmp_path / f"s{number}.txt", np.column_stack([one.mz, one.intensity]))
    command = [sys.executable, "-m", "msclassify", "process", ".", "-o", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "12 samples, 10 peaks" in done.stdout
    assert "leak" not in done.stderr
