from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from msclassify import make
from msclassify.core.solvers.statistics import pair_auc


def tied(n, p, k):
    rng = np.random.default_rng(0)
    y = rng.integers(k, size=n)
    return (rng.normal(size=(n, p)) + 0.4 * rng.normal(size=(k, p))[y]).round(1).clip(-0.5), y


@pytest.mark.parametrize("n", [40, 600])
def test_pair_auc_equals_scikit_learn(n):
    X, y = tied(n, 300, 3)
    ours = pair_auc(X, y)
    for pair, (r, s) in enumerate(combinations(range(3), 2)):
        rows = np.isin(y, [r, s])
        for j in (0, 255, 256, 299):
            assert ours[j, pair] == pytest.approx(roc_auc_score(y[rows] == s, X[rows, j]))


def test_keeps_what_passes_in_either_direction():
    X, y = tied(50, 12, 2)
    auc = np.array([roc_auc_score(y, column) for column in X.T])
    fitted = make("roc").fit(X, y)
    np.testing.assert_allclose(fitted.scores_, np.maximum(auc, 1 - auc))
    np.testing.assert_array_equal(fitted.directions_, np.sign(auc - 0.5))
    np.testing.assert_array_equal(fitted.get_support(), np.abs(auc - 0.5) >= 0.12)


@pytest.mark.parametrize("k", [2, 4])
def test_ignores_increasing_transforms_and_keeps_exactly_the_passing(k):
    X, y = tied(200, 120, k)
    fitted = make("roc", threshold=0.7).fit(X, y)
    np.testing.assert_array_equal(fitted.get_support(), fitted.scores_ >= 0.7 - 1e-12)
    transformed = make("roc", threshold=0.7, n_features=3).fit(np.exp(3 * X), y)
    np.testing.assert_array_equal(transformed.ranking_, fitted.ranking_)


def test_keeps_the_best_with_a_warning_if_none_passes():
    X, y = tied(50, 12, 2)
    with pytest.warns(UserWarning, match="keeping the best"):
        fitted = make("roc", threshold=0.99).fit(X, y)
    assert fitted.get_support(indices=True).tolist() == [fitted.scores_.argmax()]


def test_a_short_panel_covers_the_hard_pair():
    y = np.arange(90) % 3
    X = np.random.default_rng(0).normal(size=(90, 6))
    X[y == 0, :5] += 10
    X[:, 5] += np.array([1, 0, 2])[y]
    assert 5 in make("roc", n_features=2).fit(X, y).get_support(indices=True)
    plain = make("roc", cover=False).fit(X, y)
    assert plain.ranking_[5] == 6
    assert plain.pairs_[5].tolist() == [1, 2]
