import numpy as np
import pytest

from msclassify.core.catalogue import make
from msclassify.core.selection.ga_soc import find_clusters
from msclassify.core.solvers.judges import companions_agree

SMALL = {"population": 20, "n_generations": 10, "n_runs": 1}


def test_clusters_by_hand():
    # The radius is 0.1 sqrt(5) = 0.224. The third row is within it only of the updated mean.
    patterns = np.array([[0, 1, x, 0, 0] for x in (0.0, 0.2, 0.3, 0.9)])
    _, cluster, centroids = find_clusters(patterns * [[1], [5], [2], [9]] + 7, 0.1)
    assert list(cluster) == [0, 0, 0, 1]
    assert centroids[:, 2] == pytest.approx([0.5 / 3, 0.9])


def test_singletons_ties_and_own_replicates_earn_nothing():
    cluster, y = np.array([0, 0, 0, 1, 2, 2]), np.array([0, 0, 1, 0, 1, 1])
    assert companions_agree(cluster, y, np.arange(6)) == 2
    assert companions_agree(cluster, y, np.array([0, 1, 2, 3, 4, 4])) == 0


def test_reaches_the_only_pure_pair():
    y, X = np.arange(60) % 2, np.random.default_rng(0).random((60, 10))
    X[:, 2] = np.arange(60) // 2 % 2
    X[:, 6] = X[:, 2] != y
    model = make("ga-soc", n_features=2, **{**SMALL, "n_generations": 30}).fit(X, y)
    assert (list(model.subset_), model.fitness_) == ([2, 6], 1)
    assert (np.diff(model.history_[0]) >= 0).all()


def test_an_unseen_pattern_is_novel_and_brightness_is_not():
    y = np.arange(30) % 2
    X = np.array([[1.0, 9, 3, 5, 7], [1, 9, 7, 5, 3]])[y]
    model = make("ga-soc", **SMALL).fit(X + np.random.default_rng(0).normal(0, 0.2, X.shape), y)
    rows = np.vstack([10 * X[:2], [9, 1, 3, 5, 7]])
    assert list(model.predict(rows)) == [0, 1, 0]
    assert list(model.abstains(rows)) == [False, False, True]


def test_scattered_patterns_are_not_all_called_novel():
    X = np.random.default_rng(0).normal(size=(360, 10))
    model = make("ga-soc", n_features=10, **SMALL).fit(X[:60], np.arange(60) % 2)
    assert model.abstains(X[60:]).mean() < 0.15
