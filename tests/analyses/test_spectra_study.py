"""From raw spectra to a model and back, on small simulated studies."""

import json
import shutil
import warnings
from dataclasses import replace

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest

import msclassify as ms
from msclassify.analyses.discover.setup import set_up
from msclassify.config.file import load_config
from msclassify.dataset import Request, open_for
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.parallel import Workers
from msclassify.record import fingerprint
from msclassify.validation.splits import outer_splits

SMALL = {"subjects": 30, "points": 3000, "resolution": 200, "peaks": 30, "markers": 3, "effect": 3}
QUICK = {"method": "roc+logistic", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw") / "study"
    return folder, ms.simulate(folder, **SMALL).population


@pytest.fixture(scope="module")
def found(study, tmp_path_factory):
    out = tmp_path_factory.mktemp("found")
    return out, ms.discover(study[0], out, **QUICK)


@pytest.fixture
def copy(study, tmp_path):
    folder = shutil.copytree(study[0], tmp_path / "copy")
    return folder, pd.read_csv(folder / "samples.csv", dtype=str)


def rewrite(path, change):
    (spectrum,) = ms.read_spectra(path)
    pd.DataFrame({"mz": spectrum.mz, "intensity": change(spectrum.mz, spectrum.intensity)}).to_csv(
        path, index=False
    )


def test_the_panel_holds_the_planted_markers_and_works_on_a_new_cohort(study, found, tmp_path):
    out, result = found
    truth = json.loads((study[0] / "truth.json").read_text())
    for marker in truth["markers"]:
        assert np.abs(result.panel["mz"] / marker["mz"] - 1).min() < 0.003
    ms.simulate(tmp_path / "later", cohort=1, **SMALL)
    later = ms.evaluate(out, tmp_path / "later", tmp_path / "scored", report=False)
    assert later.performance["auc"]["estimate"] > 0.95
    assert sorted(path.name for path in (tmp_path / "scored").iterdir()) == [
        "msclassify_files.json",
        "predictions.csv",
        "results.h5",
        "results.json",
    ]


def test_anndata_opens_the_feature_store_without_a_warning(found):
    out, result = found
    with warnings.catch_warnings(action="error"):
        data = anndata.read_h5ad(out / "features.h5ad")
    np.testing.assert_array_equal(data.X, result.table.X)
    assert (data.n_obs, data.obs["class"].nunique()) == (30, 2)
    assert data.var["mz"].is_monotonic_increasing


def test_the_model_names_no_sample_and_no_path(study, found):
    texts = []
    with h5py.File(found[0] / "model.h5") as file:
        file.visititems(
            lambda _, node: (
                texts.append(str(node[()])) if getattr(node, "dtype", None) == "O" else None
            )
        )
    assert "roc+logistic" in " ".join(texts)
    for name in (*found[1].table.samples.index, study[0].parent.name):
        assert name not in " ".join(texts)


def test_a_sample_gets_the_same_row_alone_as_in_company(study, found, copy):
    folder, sheet = copy
    model = ms.load_model(found[0])
    sheet.iloc[6:8].to_csv(folder / "one.csv", index=False)
    together = model.predict(study[0]).iloc[[3]].reset_index(drop=True)
    pd.testing.assert_frame_equal(model.predict(folder / "one.csv"), together, rtol=1e-9)


def test_bad_spectra_get_their_reasons_and_no_call(found, copy):
    folder, sheet = copy
    for name in sheet["file"][:2]:
        rewrite(folder / name, lambda mz, intensity: 0 * intensity)
    for name in sheet["file"][2:4]:
        pd.read_csv(folder / name, comment="#")[:1500].to_csv(folder / name, index=False)
    calls = found[1].model.predict(folder)
    assert calls["status"][0].startswith("failed quality control")
    assert calls["status"][1].startswith("m/z range not covered")
    assert calls["prediction"][:2].isna().all()
    assert (calls["status"][2:] == "ok").all()


def test_mzml_and_csv_give_the_same_features(found, copy):
    folder, sheet = copy
    for name in sheet["file"]:
        write_mzml((folder / name).with_suffix(".mzML"), list(ms.read_spectra(folder / name)))
        (folder / name).unlink()
    sheet.assign(file=sheet["file"].str.replace(r"\.\w+$", ".mzML", regex=True)).to_csv(
        folder / "samples.csv", index=False
    )
    np.testing.assert_allclose(ms.process(folder).X, found[1].table.X, rtol=1e-5, atol=1e-5)


def test_the_processed_folder_and_the_written_config_repeat_the_run(study, found):
    out, result = found
    assert ms.discover(out, **QUICK).performance == result.performance
    assert (
        ms.discover(study[0], config=out / "config.toml", jobs=1).performance == result.performance
    )


def test_held_out_spectra_and_labels_change_nothing_fitted(study, copy, tmp_path):
    config = load_config(None, specificity=0.9)

    def fitted(folder, stage, peaks=None):
        data = open_for(folder, None, Request(stage, Workers(1), peaks=peaks))
        return data, set_up(data, config, None)

    data, setup = fitted(study[0], tmp_path / "a")
    original, split = setup.analysis, outer_splits(setup.training.codes, config.discover)[0]
    folder, sheet = copy
    held = sheet["sample"].isin(setup.training.names[split.test])
    for name in sheet["file"][held]:
        rewrite(
            folder / name,
            lambda mz, y: np.roll(y, 2) + 9 * y.max() * np.exp(-(((mz - 5555) / 12) ** 2)),
        )
    sheet.loc[held, "class"] = "case"
    sheet.to_csv(folder / "samples.csv", index=False)
    changed = fitted(folder, tmp_path / "b", data.peak_list(np.arange(4)))[1].analysis

    (before, first), (after, second) = original.train(split), changed.train(split)
    assert not np.allclose(before.test, after.test)
    assert fingerprint(before.preprocessor) == fingerprint(after.preprocessor)
    assert first.chosen == second.chosen
    assert fingerprint(tuple(first.rules)) == fingerprint(tuple(second.rules))


def test_blind_spectra_reach_neither_instrument_nor_model(copy):
    folder, sheet = copy
    sheet.assign(split=np.where(sheet.index < 20, "test", "train")).to_csv(
        folder / "samples.csv", index=False
    )
    before = ms.discover(folder, test="split=test", **QUICK)
    for name in sheet["file"][:20]:
        rewrite(folder / name, lambda mz, y: np.convolve(y, np.ones(9), "same"))
    after = ms.discover(folder, test="split=test", **QUICK)
    assert fingerprint(replace(before.model.frozen, summary="")) == fingerprint(
        replace(after.model.frozen, summary="")
    )
    assert not before.predictions.equals(after.predictions)


def test_a_fixed_panel_is_measured_where_it_is_given(found):
    out, result = found
    fixed = ms.discover(out, **QUICK | {"features": out / "panel.csv", "method": None})
    np.testing.assert_allclose(sorted(fixed.panel["mz"]), sorted(result.panel["mz"]), atol=0.1)
    assert fixed.performance["auc"]["estimate"] > 0.9


def test_pooled_controls_and_blanks_stay_out_of_the_analysis_and_mark_peaks(found, copy):
    folder, sheet = copy
    marker = found[1].panel["mz"][0]
    role = np.select([sheet.index < 4, sheet.index < 6], ["QC", "blank"], "")
    noise = np.random.default_rng(0)
    for name in sheet["file"][role == "blank"]:
        rewrite(
            folder / name,
            lambda mz, y: (
                noise.normal(100, 1, len(mz)) + 50 * np.exp(-(((mz / marker - 1) * 330) ** 2))
            ),
        )
    sheet.assign(role=role).to_csv(folder / "samples.csv", index=False)
    result = ms.discover(folder, **QUICK)
    assert result.n_samples == 27
    np.testing.assert_allclose(
        result.statistics["mz"][result.statistics["in_blank"]], [marker], rtol=0.002
    )
    assert 0.1 < result.statistics["qc_cv"].median() < 0.7
    assert "blank" in {finding["kind"] for finding in result.findings}
