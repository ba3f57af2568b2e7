"""The simulator of spectra does what its design says."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import peak_widths

from msclassify import read_spectra
from msclassify.errors import InputError
from msclassify.simulation import Design, draw_population, draw_study, simulate

SMALL = {"subjects": 4, "points": 1500, "peaks": 20}


def test_markers_differ_by_the_effect_and_other_peaks_do_not():
    population = draw_population(Design(replicates=1, technical_spread=0.0, effect=1.2))
    study = draw_study(population, 1000, seed=3)
    steady = population.prevalence == 1
    logs, case = np.log([study.heights(row)[steady] for row in range(1000)]), study.labels == 1
    effect = np.abs(logs[case].mean(axis=0) - logs[~case].mean(axis=0)) / logs[case].std(axis=0)
    assert effect == pytest.approx(
        1.2 * np.isin(np.flatnonzero(steady), population.markers), abs=0.25
    )


def test_a_peak_has_its_position_and_resolution():
    design = Design(peaks=1, markers=1, noise=0.0, drift=0.0, mz_min=3600.0, mz_max=4400.0)
    study = draw_study(draw_population(design))
    spectrum, mz = study[0], study.population.mz[0]
    near = np.abs(spectrum.mz - mz) < 25
    x, y = spectrum.mz[near], spectrum.intensity[near]
    y = y - np.linspace(y[0], y[-1], len(y))
    assert x[y.argmax()] == pytest.approx(mz, abs=0.7)
    assert mz / (peak_widths(y, [y.argmax()])[0][0] * np.diff(x).mean()) == pytest.approx(
        500, rel=0.2
    )


def test_cohorts_repeat_by_seed_and_are_otherwise_new():
    population = draw_population(Design(**SMALL))
    first, again, other = (draw_study(population, seed=seed)[3].intensity for seed in (1, 1, 2))
    assert (first == again).all()
    assert np.mean(first == other) < 0.1


@pytest.mark.parametrize(
    ("confounding", "expected"), [(0.0, [[15, 15], [15, 15]]), (1.0, [[30, 0], [0, 30]])]
)
def test_batches_are_balanced_unless_confounded(confounding, expected):
    study = draw_study(draw_population(Design(batches=2, replicates=1, confounding=confounding)))
    assert pd.crosstab(study.labels, study.batches).to_numpy().tolist() == expected


def test_every_format_holds_the_same_spectra(tmp_path):
    read = []
    for format in ("csv", "csv.gz", "mzml"):
        study = simulate(tmp_path / format, format=format, batches=2, **SMALL)
        sheet = pd.read_csv(tmp_path / format / "samples.csv")
        read.append(next(iter(read_spectra(tmp_path / format / sheet.file[5]))))
        assert read[-1].intensity.tolist() == study[5].intensity.tolist()
        assert read[-1].mz == pytest.approx(read[0].mz, rel=1e-12)
    assert sheet["class"].tolist() == [["control", "case"][label] for label in study.labels]
    assert sheet.batch.nunique() == 2
    truth = json.loads((tmp_path / "csv" / "truth.json").read_text())
    assert [m["mz"] for m in truth["markers"]] == pytest.approx(
        study.population.mz[study.population.markers]
    )


def test_force_replaces_a_simulation_and_nothing_else(tmp_path):
    simulate(tmp_path, **SMALL)
    (tmp_path / "spectra" / "mine.csv").write_text("1,2")
    with pytest.raises(InputError, match="--force"):
        simulate(tmp_path, **SMALL)
    simulate(tmp_path, force=True, replicates=1, **SMALL)
    assert len(list((tmp_path / "spectra").iterdir())) == 4 + 1
    simulate(tmp_path, force=True, **SMALL)
    (tmp_path / "samples.csv").write_text("file,sample,class\nmine.csv,a,b\n")
    with pytest.raises(InputError, match=r"samples\.csv was not written by msclassify"):
        simulate(tmp_path, force=True, **SMALL)


@pytest.mark.parametrize(
    "settings",
    [{"subjects": 1}, {"markers": 99}, {"peaks": 5000}, {"format": "xls"}, {"subject": 9}],
)
def test_impossible_designs_write_nothing(settings, tmp_path):
    with pytest.raises(InputError):
        simulate(tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


def test_the_demo_is_small_and_is_what_its_truth_says():
    demo = Path(__file__).parents[2] / "data" / "demo"
    assert sum(path.stat().st_size for path in demo.rglob("*") if path.is_file()) < 3e6
    truth = json.loads((demo / "truth.json").read_text())
    assert truth["simulated"]
    spectrum = next(iter(read_spectra(demo / truth["files"][0])))
    tallest = max((p for p in truth["peaks"] if p["prevalence"] == 1), key=lambda p: p["height"])
    near = np.abs(spectrum.mz - tallest["mz"]) < tallest["width_da"]
    assert spectrum.intensity[near].max() > tallest["height"] / 2
