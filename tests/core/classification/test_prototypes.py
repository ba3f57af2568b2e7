from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from msclassify import make
from msclassify.core.classification.som_fcm import fuzzy_c_means
from msclassify.core.solvers.prototypes import lvq1, self_organizing_map


def overlapping(n, k, seed=0):
    y = np.arange(n) % k
    return np.random.default_rng(seed).normal(size=(n, 3)) + np.eye(3)[y], y


@pytest.mark.parametrize("n_neighbors", [1, 3, 7])
def test_knn_is_scikit_learns_but_with_graded_scores(n_neighbors):
    X, y = overlapping(40, 2)
    new = np.vstack([X, overlapping(100, 2, seed=1)[0]])
    fitted = make("knn", n_neighbors=n_neighbors).fit(X, y)
    expected = KNeighborsClassifier(n_neighbors).fit(X, y).predict(new)
    np.testing.assert_array_equal(fitted.predict(new), expected)
    assert len(set(fitted.decision_function(new[40:]))) == 100


def test_knn_gives_a_tie_to_the_nearer_class():
    fitted = make("knn").fit([[0], [1], [2]], ["a", "b", "c"])
    assert list(fitted.predict([[0.1], [1.2], [5]])) == ["a", "b", "c"]


@pytest.mark.parametrize(("label", "moved"), [(0, [0.1, 0.2]), (1, [-0.1, -0.2])])
def test_one_lvq_step_by_hand(label, moved):
    points = np.array([[0.0, 0.0], [9.0, 9.0]])
    lvq1(points, np.arange(2), np.array([[1.0, 2.0]]), np.array([label]), np.array([0]), 0.1)
    np.testing.assert_allclose(points, [moved, [9, 9]])


def test_the_lvq_step_falls_linearly():
    points = np.zeros((1, 1))
    lvq1(points, np.array([0]), np.ones((1, 1)), np.array([0]), np.array([0, 0]), 0.5)
    assert points[0, 0] == 0.5 + 0.25 * 0.5


def test_rbf_network_with_a_narrow_unit_on_each_row_interpolates():
    X, y = overlapping(30, 3)
    fitted = make("rbf-network", n_centres=30, width=0.1).fit(X, y)
    np.testing.assert_allclose(fitted.decision_function(X), np.eye(3)[y], atol=1e-4)


def test_a_narrow_pnn_is_the_nearest_neighbour():
    X, y = overlapping(40, 3)
    new = overlapping(200, 3, seed=1)[0]
    expected = KNeighborsClassifier(1).fit(X, y).predict(new)
    np.testing.assert_array_equal(make("pnn", width=1e-4).fit(X, y).predict(new), expected)


@pytest.mark.parametrize(("priors", "weight"), [("empirical", 1), ("equal", 0.5)])
def test_pnn_by_hand(priors, weight):
    fitted = make("pnn", width=1, priors=priors).fit([[0], [3], [1]], [0, 0, 1])
    first = weight * (np.exp(-0.5) + np.exp(-2))
    assert fitted.predict_proba([[1]])[0, 1] == pytest.approx(1 / (1 + first))


@pytest.mark.parametrize("name", ["pnn", "histogram"])
def test_replicates_do_not_narrow_the_chosen_width(name):
    X, y = overlapping(40, 2)
    subjects = np.tile(np.arange(40), 2)
    twice = X[subjects] + np.random.default_rng(1).normal(scale=1e-3, size=(80, 3))
    once = make(name).fit(X, y).form_.width
    assert make(name).fit(twice, y[subjects], subjects).form_.width == pytest.approx(once, rel=0.01)
    assert make(name).fit(twice, y[subjects]).form_.width < once / 2


def test_fuzzy_c_means_never_raises_its_objective():
    X, _ = overlapping(60, 3)
    centres, objectives = X[:3], []
    for _ in range(10):
        squares = cdist(X, centres, "sqeuclidean") + 1e-300
        u = 1 / squares / (1 / squares).sum(axis=1, keepdims=True)
        objectives.append((u**2 * squares).sum())
        centres = fuzzy_c_means(X, centres, max_steps=1)
        np.testing.assert_allclose(centres, (u**2).T @ X / (u**2).sum(axis=0)[:, None])
    assert all(after < before for before, after in pairwise(objectives))


def test_the_map_never_mixes_unlike_vectors():
    rng = np.random.default_rng(0)
    kind = np.arange(200) % 4
    vectors = rng.normal(size=(4, 30))[kind] + rng.normal(scale=0.2, size=(200, 30))
    unit = self_organizing_map(vectors, 6, 20, rng)
    assert all(len(set(kind[unit == u])) == 1 for u in set(unit))


def test_som_fcm_averages_the_group_that_separates_and_its_memberships_sum_to_one():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 100))
    X[:, :10] += 3 * (y[:, None] - 0.5)
    fitted = make("som-fcm", n_units=1).fit(X, y)
    assert set(fitted.form_.used()) <= set(range(10))
    np.testing.assert_allclose(fitted.predict_proba(X).sum(axis=1), 1)
    assert fitted.score(X, y) == 1
