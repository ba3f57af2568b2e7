"""The promises that every method of the catalogue keeps."""

import h5py
import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.utils.estimator_checks import check_estimator

import msclassify as ms
from msclassify.core.catalogue import CATALOGUE, make
from msclassify.estimator import frozen
from msclassify.simulation.tables import TablePopulation
from msclassify.store.records import read_record, write_record

pytestmark = pytest.mark.filterwarnings("ignore")
every_method = pytest.mark.parametrize("name", CATALOGUE)

# Smaller budgets for methods that repeat one step many times. They change effort, never logic.
QUICK = {
    **{
        name: {"population": 6, "n_generations": 3, "n_runs": 2}
        for name in ("ga-knn", "ga-svm", "ga-soc", "pso-svm", "aco-svm", "aco-ann")
    },
    "pso-ga": {"population": 6, "n_generations": 2, "n_runs": 1, "n_folds": 3},
    "blend": {"n_folds": 2},
    "extra-trees": {"n_trees": 10},
    "bagging": {"n_trees": 5},
    "boosted-trees": {"n_rounds": 5},
    "forest-elimination": {"n_trees": 8},
    "random-forest": {"n_trees": 10},
    "ann-sensitivity": {"n_networks": 2},
    "jdg": {"estimator": "dlda"},
    "consensus": {"n_resamples": 3},
    "scad-svm": {"penalty": 0.05},
}


def method(name):
    return make(name, random_state=0, **QUICK.get(name, {}))


def chain(name):
    """The method, followed by a classifier if it is not one."""
    suffix = "" if CATALOGUE[name].kind == "classifier" else "+logistic"
    parameters = {f"{name}__{key}": value for key, value in QUICK.get(name, {}).items()}
    return make(name + suffix, random_state=0, **parameters)


def planted(n, p, k, seed):
    """Class r is raised in feature r + 1 and lowered in the next class's."""
    y = np.arange(n) % k
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[np.arange(n), y + 1] += 3
    X[np.arange(n), (y + 1) % k + 1] -= 3
    return X, np.array(["healthy", "cancer", "benign"])[y]


@every_method
def test_passes_check_estimator(name):
    results = check_estimator(method(name), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@every_method
@pytest.mark.parametrize("k", [2, 3])
def test_finds_planted_signal_under_text_labels(name, k):
    X, y = planted(90, 5, k, seed=0)
    assert chain(name).fit(X, y).score(*planted(150, 5, k, seed=1)) > 0.8


@pytest.mark.parametrize("name", [n for n, e in CATALOGUE.items() if e.kind == "selector"])
def test_selector_ranks_every_feature_and_keeps_as_many_as_asked(name):
    X, y = planted(60, 16, 2, seed=0)
    X[:, 0] = 1
    selector = method(name).set_params(n_features=3).fit(X, y)
    assert sorted(selector.ranking_) == list(range(1, 17))
    assert selector.ranking_[0] == 16
    assert selector.get_support().sum() == 3
    assert name == "expression-filter" or selector.get_support()[[1, 2]].any()


@every_method
@pytest.mark.parametrize("k", [2, 3])
def test_wide_degenerate_data_is_untouched_and_gives_a_repeatable_storable_model(name, k, tmp_path):
    X, y = planted(18, 150, k, seed=2)
    X[:, 0] = 7
    X[:, 5] = X[:, 1]
    original, new = X.copy(), planted(10, 150, k, seed=3)[0]
    fitted = chain(name).fit(X, y)
    scores = frozen(fitted).scores(new)

    np.testing.assert_array_equal(X, original)
    assert scores.shape == (10, k)
    assert np.isfinite(scores).all()
    np.testing.assert_array_equal(frozen(chain(name).fit(X, y)).scores(new), scores)
    np.testing.assert_array_equal(fitted.classes_[scores.argmax(axis=1)], fitted.predict(new))

    with h5py.File(tmp_path / "form.h5", "w") as file:
        write_record(file, "form", frozen(fitted))
        loaded = read_record(file["form"])
    np.testing.assert_allclose(loaded.scores(new), scores, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose(loaded.scores(new[:1]), scores[:1], rtol=1e-7, atol=1e-7)

    if (used := loaded.used()) is not None:
        others = np.setdiff1d(np.arange(150), used)
        new[:, others] += 5
        np.testing.assert_allclose(loaded.scores(new), scores, rtol=1e-7, atol=1e-7)


@every_method
def test_scores_chance_on_noise_under_discover_and_predicts_from_its_file(name, tmp_path):
    suffix = "" if CATALOGUE[name].kind == "classifier" else "+logistic"
    table = TablePopulation(features=60).draw(40, seed=0)
    options = {"folds": 2, "repeats": 1, "max_panel": 3, "permutations": 0, "jobs": 1}
    config = {"methods": {name: QUICK.get(name, {})}}
    result = ms.discover(table, method=name + suffix, config=config, **options)
    assert 0.3 < result.performance["auc"]["estimate"] < 0.7  # three standard errors

    result.model.save(tmp_path / "model.h5")
    assert_frame_equal(
        ms.load_model(tmp_path / "model.h5").predict(table), result.model.predict(table)
    )
