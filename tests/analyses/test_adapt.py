import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import msclassify as ms
from msclassify.analyses.adapt.command import adapt
from msclassify.cli import adapt as command
from msclassify.simulation import Design, at_another_site, draw_population, draw_study

QUICK = {"repeats": 1, "permutations": 0, "jobs": 1, "folds": 2}
SMALL = Design(subjects=40, replicates=1, peaks=40, points=3000, mz_min=2000, mz_max=6000, effect=2)
HOME = draw_population(SMALL, 1)
AWAY = at_another_site(HOME, gain_spread=0.7, offset_ppm=9000, seed=1)
FROZEN = Path(__file__).parents[1] / "store"


def spectra(population, n, seed):
    study = draw_study(population, n, seed)
    return list(study), study.labels


def table(population, n, seed):
    study = draw_study(population, n, seed)
    names = [f"mz_{mz:.1f}" for mz in HOME.mz]
    index = pd.Index([f"s{seed}_{row}" for row in range(n)], name="sample")
    return pd.DataFrame(map(study.heights, range(n)), index, names), study.labels


def accuracy(model, data, labels):
    return np.mean(model.predict(data, jobs=1)["prediction"].to_numpy() == labels.astype(str))


def trained(data, labels, method="roc+lda", **options):
    return ms.discover(data, samples=labels, method=method, **QUICK, **options).model


@pytest.fixture(scope="module")
def of_spectra():
    return trained(*spectra(HOME, 40, 0))


@pytest.fixture(scope="module")
def of_table():
    return trained(*table(HOME, 40, 0))


def test_a_model_of_spectra_works_at_another_site(of_spectra, tmp_path):
    (local, labels), new = spectra(AWAY, 20, 1), spectra(AWAY, 100, 2)
    result = adapt(of_spectra, local, tmp_path / "away.h5", samples=labels, jobs=1)
    assert accuracy(of_spectra, *new) < 0.7
    # One study of 100 is too few to compare with the accuracy at home; benchmarks/adapt.py does.
    assert accuracy(ms.load_model(tmp_path / "away.h5"), *new) > 0.88
    assert result.after.balanced_accuracy["estimate"] > 0.8
    assert result.after.called == 1
    assert list(result.model.panel) == list(of_spectra.panel)
    foreign = spectra(draw_population(SMALL, 2), 10, 3)[0]
    assert result.model.predict(foreign, jobs=1)["prediction"].isna().all()
    with pytest.raises(ms.InputError, match="kind"):
        adapt(of_spectra, foreign, jobs=1)


@pytest.mark.parametrize(
    ("method", "change", "settings"),
    [
        ("roc+lda", lambda X: X, {}),
        ("random-forest", lambda X: X, {}),
        ("roc+lda", lambda X: X, {"normalize": "none"}),
        ("roc+lda", lambda X: X, {"normalize": "none", "log": False}),
        ("roc+lda", lambda X: np.log2(X + 1), {}),
    ],
)
def test_a_model_of_a_table_works_at_another_site(method, change, settings):
    def drawn(*how):
        frame, labels = table(*how)
        return change(frame), labels

    model = trained(*drawn(HOME, 40, 0), method, config={"microarray": settings})
    local, labels = drawn(AWAY, 20, 1)
    at_home = accuracy(model, *drawn(HOME, 400, 2))
    # Intensities that are not logged are too skewed to show their mix of classes.
    for known in (labels, None) if settings.get("log", True) else (labels,):
        adapted = adapt(model, local, samples=known).model
        assert accuracy(adapted, *drawn(AWAY, 400, 2)) >= at_home - 0.03


@pytest.mark.parametrize("sizes", [(25, 5), (20, 0), (0, 20)])
def test_any_mix_of_classes_is_allowed_for_or_refused(of_table, sizes):
    pool, labels = table(AWAY, 60, 1)
    rows = np.r_[np.flatnonzero(labels == 0)[: sizes[0]], np.flatnonzero(labels == 1)[: sizes[1]]]
    new = table(AWAY, 400, 2)[0]
    for known in (labels[rows], None) if all(sizes) else (None,):
        try:
            model = adapt(of_table, pool.iloc[rows], samples=known).model
        except ms.InputError as error:
            assert not all(sizes) and error.option == "samples"
        else:
            assert np.mean(model.predict(new)["prediction"] == "1") == pytest.approx(0.5, abs=0.06)


def test_unlabelled_controls_from_home_make_no_false_cases(of_table):
    pool, labels = table(HOME, 240, 1)
    controls = pool[labels == 0]
    model = adapt(of_table, controls.iloc[:20]).model
    before, after = (
        np.mean(each.predict(controls.iloc[20:])["prediction"] == "1") for each in (of_table, model)
    )
    assert after <= before + 0.05


def test_a_model_that_fails_on_the_local_samples_is_not_supported(of_table, tmp_path):
    model = ms.Model(replace(of_table.frozen, verdict="supported"))
    local, labels = table(AWAY, 40, 1)
    assert adapt(model, local, samples=labels).model.verdict == "supported"
    adapt(model, local, tmp_path / "bad.h5", samples=np.random.default_rng(0).permutation(labels))
    assert set(ms.predict(tmp_path / "bad.h5", local)["model_verdict"]) == {"not_supported"}


def test_the_classes_are_weighted_as_in_training_whatever_the_prevalence():
    pool, labels = table(HOME, 100, 0)
    rows = np.r_[np.flatnonzero(labels == 0), np.flatnonzero(labels == 1)[:10]]
    model = trained(pool.iloc[rows], labels[rows], prevalence=0.5)
    model = ms.Model(replace(model.frozen, class_sizes=np.array([50, 10])))
    local, labels = table(AWAY, 20, 1)
    calls = adapt(model, local, samples=labels).model.predict(table(AWAY, 400, 2)[0])
    assert np.mean(calls["prediction"] == "1") == pytest.approx(0.5, abs=0.08)


def test_a_held_out_sample_has_no_say_in_its_own_correction(of_table):
    local, labels = table(AWAY, 10, 1)
    held = adapt(of_table, local, samples=labels).after.predictions.set_index("sample")
    without = adapt(of_table, local.iloc[1:], samples=labels[1:]).model.predict(local.iloc[:1])
    assert held.loc[local.index[0], "probability_1"] == pytest.approx(without["probability_1"][0])


def test_adapting_again_starts_from_home_and_local_samples_are_recognized(of_table):
    local, labels = table(AWAY, 20, 1)
    elsewhere = adapt(of_table, table(at_another_site(HOME, seed=5), 20, 4)[0]).model
    once, twice = (adapt(model, local, samples=labels).model for model in (of_table, elsewhere))
    new = table(AWAY, 10, 2)[0]
    pd.testing.assert_frame_equal(once.predict(new), twice.predict(new))
    findings = ms.evaluate(once, local, samples=labels).findings
    assert "training_overlap" in {finding["kind"] for finding in findings}


def test_too_few_samples_or_a_missing_class_are_refused(of_table, of_spectra):
    local, labels = table(AWAY, 20, 1)
    with pytest.raises(ms.InputError, match="at least 6 usable subjects"):
        adapt(of_table, local.iloc[:5])
    with pytest.raises(ms.InputError, match="two subjects or more of every class"):
        adapt(of_table, local[labels == 0], samples=labels[labels == 0])
    with pytest.raises(ms.InputError, match="raw spectra"):
        adapt(of_spectra, local)


def test_a_model_of_version_1_is_adapted():
    model = ms.load_model(FROZEN / "version1")
    (raw,) = ms.read_spectra(FROZEN / "version1/raw/S1_1.csv")
    result = adapt(model, FROZEN / "version1/spectra.h5")
    assert result.after.balanced_accuracy["estimate"] > 0.8
    assert result.model.predict([raw])["prediction"][0] == model.predict([raw])["prediction"][0]
    assert result.model.frozen.describe()["adapted on"] == "12 local samples"


def test_the_command_reports_before_and_after_and_keeps_its_input(of_table, tmp_path):
    app, (local, labels) = typer.Typer(), table(AWAY, 20, 1)
    app.command()(command.adapt)
    home, sheet, out = (str(tmp_path / name) for name in ("model.h5", "local.csv", "away.h5"))
    of_table.save(home)
    local.assign(**{"class": labels}).to_csv(sheet)
    said = CliRunner().invoke(app, [home, sheet, "-o", out]).output
    assert "After, held out" in said
    assert "Balanced accuracy" in said
    said = CliRunner().invoke(app, [home, sheet, "-o", out, "--force", "--label", "none"]).output
    assert int(re.search(r"seem to be (\d+)% 0", said)[1]) == pytest.approx(50, abs=10)
    for model in (home, str(tmp_path)):
        assert CliRunner().invoke(app, [model, sheet, "-o", home, "--force"]).exit_code == 2
    assert ms.load_model(home).frozen.adapted_on is None


def test_a_stored_adapted_model_predicts_as_it_did(assert_calls_as_stored):
    calls = ms.predict(FROZEN / "version2/adapted_model.h5", FROZEN / "version1/raw", jobs=1)
    assert_calls_as_stored(calls, FROZEN / "version2/adapted_calls.csv")
