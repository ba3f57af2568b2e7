"""One cohort's peak list on another's spectra."""

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import msclassify as ms

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1, "report": False}
SMALL = {"subjects": 20, "points": 2000, "resolution": 200, "peaks": 25, "markers": 3, "effect": 4}


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    root = tmp_path_factory.mktemp("cohorts")
    first = ms.simulate(root / "first", **SMALL)
    ms.simulate(root / "later", cohort=1, **SMALL)
    ms.simulate(root / "foreign", seed=5, **SMALL | {"subjects": 2})
    return root, first, ms.process(root / "first", root / "out", jobs=1, report=False)


@pytest.mark.parametrize("route", ["table", "h5ad", "some peaks", "twice"])
def test_a_model_from_a_processed_table_predicts_raw_spectra(cohorts, route, tmp_path):
    root, _, table = cohorts
    inputs = {
        "table": lambda: table,
        "h5ad": lambda: root / "out/features.h5ad",
        "some peaks": lambda: anndata.read_h5ad(root / "out/features.h5ad")[:, 1:],
        "twice": lambda: ms.discover(table, **QUICK).table,
    }
    ms.discover(inputs[route](), tmp_path, **QUICK)
    model = ms.load_model(tmp_path)
    pd.testing.assert_frame_equal(model.predict(root / "first"), model.predict(table), rtol=1e-6)
    assert ms.evaluate(model, root / "later").performance["auc"]["estimate"] > 0.95
    assert model.predict(root / "foreign")["status"].str.startswith("unlike").all()


def test_values_that_the_user_changed_are_not_taken_for_the_peak_lists(cohorts):
    root, _, table = cohorts
    data = anndata.read_h5ad(root / "out/features.h5ad")
    data.X = StandardScaler().fit_transform(table.X)
    with pytest.raises(ms.InputError, match="made from a table"):
        ms.discover(data, **QUICK).model.predict(root / "later")


def test_a_second_cohort_on_the_first_ones_peak_list(cohorts, tmp_path):
    root, _, table = cohorts
    result = ms.discover(root / "first", tmp_path, **QUICK)
    for source in (table, root / "out", root / "out/spectra.h5"):
        later = ms.process(root / "later", peaks_from=source, jobs=1)
        assert list(later.features.index) == list(table.features.index)
    np.testing.assert_allclose(ms.process(root / "first", peaks_from=table, jobs=1).X, table.X)
    for cohort, source in (("later", result.model), ("foreign", tmp_path / "model.h5")):
        measured = ms.process(root / cohort, peaks_from=source, jobs=1)
        pd.testing.assert_frame_equal(
            result.model.predict(measured), result.model.predict(root / cohort)
        )
    with pytest.raises(ms.InputError, match="--peaks-from"):
        result.model.predict(ms.process(root / "later", jobs=1))


def test_a_pipeline_learns_its_peak_list_inside_its_own_folds(cohorts):
    study = cohorts[1]
    spectra = list(study)
    pipeline = make_pipeline(ms.PeakTransformer(), StandardScaler(), LogisticRegression())
    folds = cross_validate(
        pipeline,
        spectra,
        study.labels,
        groups=study.samples,
        cv=GroupKFold(2),
        scoring="roc_auc",
        return_estimator=True,
    )
    assert folds["test_score"].mean() > 0.9
    first, second = (fitted[0] for fitted in folds["estimator"])
    assert not np.array_equal(first.mz_, second.mz_)
    for marker in study.population.mz[study.population.markers]:
        assert np.abs(first.mz_ / marker - 1).min() < 0.003
    np.testing.assert_array_equal(first.transform(spectra[:1]), first.transform(spectra)[:1])
    framed = clone(first).set_output(transform="pandas").fit_transform(spectra)
    assert framed.columns[0].startswith("mz_")
    with pytest.raises(ms.InputError, match=r"position 1 cannot be used.*flat"):
        first.transform([spectra[0], ms.Spectrum(spectra[0].mz, 0 * spectra[0].mz)])
    with pytest.raises(ms.InputError, match="list of Spectrum"):
        first.transform(np.ones((3, 3)))


def test_estimate_error_takes_spectra(cohorts):
    study = cohorts[1]
    error = ms.estimate_error(list(study), study.labels, LogisticRegression(), repeats=1, jobs=1)
    assert error < 0.2
