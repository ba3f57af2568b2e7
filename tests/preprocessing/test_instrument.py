"""What is measured from the spectra, and the spectra that labs really bring."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from msclassify import read_spectra
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.preprocessing.instrument import measure_instrument
from msclassify.preprocessing.processed import PEAK_COLUMNS, QUALITY_COLUMNS
from msclassify.preprocessing.resampling import is_centroided, restore_gaps, width_at
from msclassify.preprocessing.trimming import shared_range
from msclassify.simulation.spectrometer import peak_width_da
from msclassify.spectrum import Spectrum

BAD = {
    "empty": (lambda mz, y: ([], []), "failed quality control: the spectrum is empty"),
    "zero": (lambda mz, y: (mz, 0 * y), "failed quality control: the spectrum is flat"),
    "flat": (lambda mz, y: (mz, 0 * y + 7), "failed quality control: the spectrum is flat"),
    "ramp": (lambda mz, y: (mz, mz), "failed quality control"),
    "clipped": (lambda mz, y: (mz, y.clip(0, np.quantile(y, 0.9))), "failed quality control: sat"),
    "noise": (
        lambda mz, y: (mz, np.random.default_rng(0).poisson(200, len(mz))),
        "failed quality control: too few peaks",
    ),
    "short": (lambda mz, y: (mz[:2000], y[:2000]), "m/z range not covered"),
    "late": (lambda mz, y: (mz[900:], y[900:]), "m/z range not covered"),
    "list": (
        lambda mz, y: (mz[[5, 90, 700]], y[:3]),
        "failed quality control: the spectrum is a p",
    ),
}


@pytest.mark.parametrize("design", [{"resolution": 150, "peaks": 25}, {"resolution": 1200}])
def test_peak_width_and_drift_are_measured(simulated, design):
    study = simulated(subjects=20, **design)
    instrument = measure_instrument(list(study), Preprocessing())
    mz = study.population.mz
    expected = peak_width_da(study.population.design, mz)
    assert width_at(mz, instrument.mz) == pytest.approx(expected, rel=0.2)
    assert instrument.describe()["drift_ppm"] == pytest.approx(400, rel=0.35)


def test_the_matrix_region_is_cut_only_where_there_is_one(simulated, fitted):
    spectra = list(simulated(subjects=3, mz_min=50.0))
    assert 700 <= measure_instrument(spectra, Preprocessing()).mz[0] < 850
    assert measure_instrument(spectra, Preprocessing(mz_min=300.0)).mz[0] == pytest.approx(300)
    assert fitted.instrument.mz[[0, -1]] == pytest.approx([2000, 9000])


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_spectrum_is_excluded_and_changes_nothing_else(kind, fit, spectra, fitted):
    spoil, reason = BAD[kind]
    bad = Spectrum(*spoil(spectra[0].mz, spectra[0].intensity))
    place = 3 * list(BAD).index(kind)
    result = fit(
        [*spectra[:place], bad, *spectra[place:]], np.insert(np.arange(24) // 2, place, 99)
    )
    processed = result.processed[place]
    assert processed.problem.startswith(reason)
    assert tuple(processed.quality) == QUALITY_COLUMNS
    assert processed.peaks.shape[1] == len(PEAK_COLUMNS)
    assert processed.intensity.shape == result.instrument.mz.shape
    assert len(result.rows) == 24
    assert result.instrument.mz[[0, -1]] == pytest.approx([2000, 9000])
    np.testing.assert_array_equal(result.measured.X, fitted.measured.X)
    assert fitted.instrument.process(bad).problem.startswith(reason)


def test_a_few_clipped_peaks_are_reported_and_kept(fitted, spectra):
    y = spectra[0].intensity
    result = fitted.instrument.process(Spectrum(spectra[0].mz, y.clip(0, np.sort(y)[-20])))
    assert result.quality["saturation"] == pytest.approx(20 / 5000, rel=0.1)
    assert not result.problem


def test_different_lengths_grids_and_ranges(fit, spectra, study, fidelity):
    varied = []
    for row, spectrum in enumerate(spectra):
        mz = np.linspace(2000 + 2 * row, 9000 - 8 * row, 6000 + 400 * row)
        varied.append(Spectrum(mz, np.interp(mz, spectrum.mz, spectrum.intensity)))
    result = fit(varied)
    assert len(result.rows) == 24
    assert result.instrument.mz[[0, -1]] == pytest.approx([2046, 8816])
    assert fidelity(result, study) > 0.95


def test_the_shared_range_yields_to_a_group_but_not_to_one_file():
    starts = np.full(20, 1000.0)
    assert shared_range(starts, np.repeat([9000.0, 10000], [1, 19])) == (1000, 10000)
    assert shared_range(starts, np.repeat([6000.0, 10000], [5, 15])) == (1000, 6000)
    assert shared_range(starts, np.linspace(6000, 10000, 20)) == (1000, 6000)


def test_dropped_points_are_bridged_and_not_taken_for_zeros(fit, spectra, study, f1):
    rng = np.random.default_rng(0)
    masks = rng.random((24, 5000)) < 0.8
    thinned = [Spectrum(s.mz[m], s.intensity[m]) for s, m in zip(spectra, masks, strict=True)]
    assert f1(fit(thinned).cohort.mz, study) >= 0.97


def thresholded(study):
    rng, population = np.random.default_rng(1), study.population
    mz = study[0].mz
    shapes = np.exp2(
        -(
            (2 * (mz[:, None] - population.mz) / peak_width_da(population.design, population.mz))
            ** 2
        )
    )
    for row in range(len(study)):
        y = shapes @ study.heights(row) + rng.normal(0, 8, len(mz))
        yield mz, y * (y > 20)


def test_zero_runs_are_restored(study):
    mz, y = next(thresholded(study))
    first, last = np.flatnonzero(y)[[0, -1]]
    restored_mz, restored = restore_gaps(mz[y > 0], y[y > 0])
    assert np.interp(mz[first:last], restored_mz, restored).sum() == pytest.approx(
        y.sum(), rel=0.02
    )
    assert len(restored) == pytest.approx(last - first, rel=0.05)


@pytest.mark.parametrize("flanks", [0, 1])
def test_an_export_without_zero_runs_gives_the_same_peaks(flanks, fit, study, fidelity):
    whole = [Spectrum(mz, y) for mz, y in thresholded(study)]
    kept = [np.convolve(s.intensity > 0, np.ones(1 + 2 * flanks), "same") > 0 for s in whole]
    result = fit([Spectrum(s.mz[m], s.intensity[m]) for s, m in zip(whole, kept, strict=True)])
    assert len(result.rows) == 24
    assert result.cohort.mz == pytest.approx(study.population.mz, rel=3e-4)
    assert result.cohort.mz == pytest.approx(fit(whole).cohort.mz, rel=1e-4)
    assert fidelity(result, study) > 0.95
    assert all(np.isfinite(p.peaks).all() and (p.peaks >= 0).all() for p in result.processed)


def test_peak_lists_go_straight_to_alignment_whatever_their_flag(fit, study, f1, fidelity):
    rng, lists = np.random.default_rng(2), []
    for row in range(len(study)):
        mz = study.population.mz * (1 + 1e-6 * (study.error_ppm(row)[0] + rng.normal(0, 80, 40)))
        seen = study.heights(row) > 40
        lists.append(Spectrum(mz[seen], study.heights(row)[seen], {"centroided": False}))
    result = fit(lists)
    assert result.processed[3].peaks[:, 0].tolist() == lists[3].mz.tolist()
    assert f1(result.cohort.mz, study) == 1
    assert fidelity(result, study) > 0.95


def test_a_profile_flagged_as_centroided_stays_a_profile(spectra):
    flagged = [Spectrum(s.mz, s.intensity, {"centroided": True}) for s in spectra[:3]]
    assert measure_instrument(flagged, Preprocessing()).describe()["spectra"] == "profile"


def test_units_and_offsets_do_not_matter(fit, spectra, fitted):
    other = fit([Spectrum(s.mz, 1e-9 * (s.intensity - 5000)) for s in spectra])
    assert pytest.approx(fitted.measured.X, rel=1e-3) == other.measured.X


def test_threads_give_the_same_result(fitted, spectra):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(fitted.instrument.process, spectra))
    for ours, alone in zip(results, fitted.processed, strict=True):
        np.testing.assert_array_equal(ours.intensity, alone.intensity)


def test_stages_show_the_steps_that_made_the_result(fitted, spectra):
    stages = {name: s.intensity for name, s in fitted.instrument.stages(spectra[0]).items()}
    assert stages["smoothed"] - stages["baseline"] == pytest.approx(stages["corrected"])
    np.testing.assert_array_equal(stages["normalized"], fitted.processed[0].intensity)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mz_min": 9500.0}, "no m/z range is left"),
        ({"peaks_mz": (12000.0,)}, "m/z 12000, outside"),
        ({"peak_width_da": 5000.0}, "holds 1 peak widths"),
        ({"baseline": "pybaselines:nothing"}, "cannot run 'nothing'"),
        ({"snr": 1e6}, "too few peaks"),
    ],
)
def test_impossible_settings_are_explained(spectra, settings, message):
    with pytest.raises(InputError, match=message):
        measure_instrument(spectra[:2], Preprocessing(**settings))


def test_only_flat_spectra_are_refused():
    with pytest.raises(InputError, match="all empty or flat"):
        measure_instrument(
            [Spectrum([], []), Spectrum(np.arange(500), np.ones(500))], Preprocessing()
        )


def test_a_real_reflector_spectrum_is_not_ruled_by_single_ions(public_data, fit):
    path = public_data / "formats/spectra/readbrukerflexdata/hpc/fid/0_A20/1/1SRef/fid"
    spectrum = next(iter(read_spectra(path)))
    result = fit([spectrum], monoisotopic=True)
    top = spectrum.intensity.argmax()
    near = slice(top - 20, top + 20)
    above = spectrum.intensity[near] > spectrum.intensity[top] / 2
    expected = above.sum() * np.diff(spectrum.mz[near]).mean()
    assert width_at(spectrum.mz[[top]], result.instrument.mz) == pytest.approx(expected, rel=0.35)
    # Angiotensin I, without its isotopes.
    assert result.cohort.mz[np.abs(result.cohort.mz - 1298) < 2.5] == pytest.approx(
        [1296.69], abs=0.05
    )


def test_a_dense_real_peak_list_is_recognized(public_data):
    spectrum = next(iter(read_spectra(public_data / "formats/spectra/pyteomics/test.mzXML")))
    assert is_centroided(spectrum.mz, spectrum.intensity)


@pytest.mark.parametrize("ends", [(1500, 1500), (1200, 2600, 3500)])
def test_a_few_short_spectra_are_excluded_and_do_not_cut_the_study(fit, spectra, ends):
    cut = [Spectrum(s.mz[:end], s.intensity[:end]) for s, end in zip(spectra, ends, strict=False)]
    result = fit(cut + spectra[len(cut) : 16])
    problems = [p.problem.partition(":")[0] for p in result.processed]
    assert problems == ["m/z range not covered"] * len(cut) + [""] * (16 - len(cut))
    assert len(result.cohort.mz) >= 38
    assert not result.instrument.range_caution


def test_a_range_that_many_short_spectra_narrow_is_said(fit, spectra):
    cut = [Spectrum(s.mz[s.mz < 5000], s.intensity[s.mz < 5000]) for s in spectra[:8]]
    result = fit(cut + spectra[8:16])
    assert len(result.rows) == 16
    assert result.instrument.range_caution.startswith(
        "About 50% of the spectra stop short of the m/z 2000 to 9000"
    )
    assert not fit(cut + spectra[8:16], mz_max=4900.0).instrument.range_caution
