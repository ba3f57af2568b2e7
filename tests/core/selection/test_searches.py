from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import erf
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.neighbors import KNeighborsClassifier

from msclassify import InputError, make
from msclassify.core.forms.rule import softmax
from msclassify.core.selection.ann_sensitivity import sensitivity
from msclassify.core.selection.subset_search import SHRINKAGE, HeldOutAccuracy
from msclassify.core.solvers import subsets
from msclassify.core.solvers.autoencoder import autoencode, reconstruction_loss
from msclassify.core.solvers.separation import Separation
from msclassify.estimator import Training


def entangled(n, p, k, seed):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % (k + 1) % k
    return (rng.normal(size=(n, p)) + rng.normal(size=(k, p))[y] / 2) @ rng.normal(size=(p, p)), y


def weighted_fisher(X, y):
    """Loog's criterion as it is usually written."""
    classes = [X[y == r] for r in np.unique(y)]
    residuals = np.vstack([rows - rows.mean(axis=0) for rows in classes])
    inverse = np.linalg.inv(residuals.T @ residuals / (len(X) - len(classes)))
    total = 0
    for a, b in combinations(classes, 2):
        gap = a.mean(axis=0) - b.mean(axis=0)
        squared = gap @ inverse @ gap
        omega = erf(np.sqrt(squared / 8)) / (2 * squared)
        total += len(a) * len(b) / len(X) ** 2 * omega * squared
    return total


def test_the_criterion_is_loogs_and_invariant_to_invertible_linear_maps():
    X, y = entangled(40, 4, 3, seed=0)
    mapped = X @ np.random.default_rng(1).normal(size=(4, 4)) + 3
    constant = (1 / 8 + 1 / 8 + 1 / 16) / 2
    for rows in (X, mapped):
        found = Separation(rows, y, 0)(np.arange(4)[None])[0]
        assert found + constant == pytest.approx(weighted_fisher(X, y), rel=1e-5)


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("seed", range(2))
def test_plain_searches_match_scikit_learns(direction, seed):
    X, y = entangled(60, 7, 3, seed)
    criterion, everything = Separation(X, y, 0), [(np.arange(60), np.arange(60))]
    peer = SequentialFeatureSelector(
        DummyClassifier(),
        n_features_to_select=3,
        direction=direction,
        scoring=lambda _, X, y: weighted_fisher(X, y),
        cv=everything,
    )
    order = (
        subsets.forward(criterion, 7, 3)
        if direction == "forward"
        else subsets.backward(criterion, 7)
    )
    assert sorted(order[:3]) == list(peer.fit(X, y).get_support(indices=True))


@pytest.mark.parametrize("direction", ["forward", "backward"])
@pytest.mark.parametrize("ours", [True, False])
def test_wrappers_match_scikit_learns_on_the_same_folds(direction, ours):
    X, y = entangled(200, 5, 2, seed=3)
    folds = list(Training(X, y, np.arange(2)).splits(2, np.random.default_rng(0)))
    estimator = make("knn") if ours else KNeighborsClassifier(3)
    peer = SequentialFeatureSelector(
        KNeighborsClassifier(3), n_features_to_select=2, direction=direction, cv=folds
    )
    found = make(direction, n_features=2, estimator=estimator, n_folds=2).fit(X, y)
    np.testing.assert_array_equal(found.get_support(), peer.fit(X, y).get_support())


def test_floating_undoes_a_first_choice():
    merit = {(0,): 3, (0, 1): 4, (1, 2): 6, (0, 1, 2): 7, (1, 2, 3): 9}

    def criterion(candidates):
        return np.array([merit.get(tuple(subset), 0) for subset in candidates])

    assert list(subsets.forward(criterion, 4, 3)) == [0, 1, 2]
    assert [list(s) for s in subsets.floating(criterion, 4, 3)] == [[0], [1, 2], [1, 2, 3]]


def test_no_greedy_search_beats_the_best_subset():
    beaten = 0
    for seed in range(8):
        X, y = entangled(50, 8, 3, seed)
        criterion = Separation(X, y, SHRINKAGE)
        best, *greedy = (
            criterion(make(name, n_features=3).fit(X, y).get_support(indices=True)[None])[0]
            for name in ("best-subset", "forward", "backward", "floating")
        )
        assert best >= max(greedy) - 1e-12
        beaten += best > min(greedy) + 1e-12
    assert beaten


def test_best_subset_refuses_too_many():
    with pytest.raises(InputError, match="177,100 subsets"):
        make("best-subset", n_features=6).fit(*entangled(20, 30, 2, seed=0))


def test_a_wrapper_finds_a_pair_that_only_a_curved_boundary_shows():
    X = np.random.default_rng(0).normal(size=(100, 6))
    found = make("best-subset", n_features=2, estimator="knn").fit(X, X[:, 1] * X[:, 4] > 0)
    assert list(found.get_support(indices=True)) == [1, 4]


def test_wrapper_folds_keep_subjects_whole():
    subjects = np.tile(np.arange(60), 2)
    X = np.random.default_rng(0).normal(size=(60, 3))[subjects]
    data = Training(X, subjects % 2, np.arange(2), subjects)
    criterion = make("forward", estimator=make("knn", n_neighbors=1))._criterion(data)
    assert isinstance(criterion, HeldOutAccuracy)
    assert criterion(np.arange(3)[None])[0] < 0.7


@pytest.mark.parametrize("name", ["forward", "backward", "floating", "best-subset", "jdg"])
def test_searches_prefer_a_complement_to_a_near_copy(name):
    y = np.arange(200) % 2
    X = np.random.default_rng(0).normal(size=(200, 300))
    X[:, 100] += 2.5 * y
    X[:, 101] = X[:, 100] + X[:, 101] / 10
    X[:, 200] += 1.8 * y
    kept = make(name, n_features=2).fit(X, y).get_support(indices=True)
    assert list(kept) in ([100, 200], [101, 200])


def test_jdg_keeps_the_smallest_set_that_classifies_best():
    y = np.arange(45) % 3
    X = np.random.default_rng(0).normal(size=(45, 40))
    X[:, [5, 9]] += 12 * np.eye(3, 2)[y]
    assert list(make("jdg").fit(X, y).get_support(indices=True)) == [5, 9]


def test_jdg_searches_no_further_than_the_rows_allow():
    fitted = make("jdg", n_features=15).fit(*entangled(10, 30, 2, seed=0))
    assert [len(subset) for subset in fitted.subsets_] == [1, 2, 3, 4, 5, 6, 7]
    assert fitted.get_support().sum() == 15


def test_sensitivity_matches_finite_differences():
    X, y = entangled(24, 6, 3, seed=0)
    loadings = np.random.default_rng(1).normal(size=(6, 3)) / 5
    network = make("mlp").fit(X @ loadings, y).form_
    slopes = [approx_fprime(x, lambda x: softmax(network.scores(x[None] @ loadings))[0]) for x in X]
    found = sensitivity(X @ loadings, loadings, network.steps[0], network.scorer)
    np.testing.assert_allclose(found, np.abs(slopes).mean(axis=(0, 1)), rtol=1e-4)


@pytest.mark.parametrize("name", ["ann-sensitivity", "autoencoder"])
def test_networks_rank_markers_above_a_stronger_nuisance(name):
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 200))
    X[:, :10] += 3 * y[:, None]
    X[:, 10:30] += 1.5 * np.repeat(rng.normal(size=30), 2)[:, None]
    assert list(make(name, n_features=10).fit(X, y).get_support(indices=True)) == list(range(10))


@pytest.mark.parametrize("linear", [True, False])
def test_autoencoder_gradient_matches_finite_differences(linear):
    rng = np.random.default_rng(0)
    X, theta = rng.normal(size=(9, 4)), rng.normal(size=16)
    expected = approx_fprime(theta, lambda t: reconstruction_loss(t, X, 0.1, linear)[0])
    np.testing.assert_allclose(reconstruction_loss(theta, X, 0.1, linear)[1], expected, atol=1e-5)


def test_a_linear_autoencoder_reconstructs_as_well_as_pca():
    X = entangled(50, 8, 2, seed=0)[0]
    X -= X.mean(axis=0)
    encoder, decoder = autoencode(X, 3, 0, True, 500, np.random.default_rng(0))
    least = (np.linalg.svd(X, compute_uv=False)[3:] ** 2).sum()
    assert ((X @ encoder @ decoder.T - X) ** 2).sum() == pytest.approx(least, rel=1e-4)
