import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.covariance import oas
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestCentroid

from msclassify import make
from msclassify.core.solvers.covariance import shrunk_inverse


def correlated(n, p, k=3, seed=0):
    """Unequal classes, with correlated features in unlike units."""
    rng = np.random.default_rng(seed)
    y = np.arange(n) % (k + 1) % k
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) + rng.normal(size=(k, p))[y] / 2
    return X * rng.uniform(0.5, 5, p) + 10, y


def pooled(X, y):
    parts = [X[y == r] - X[y == r].mean(axis=0) for r in np.unique(y)]
    return sum(part.T @ part for part in parts) / (len(X) - len(parts))


def posteriors(new, X, y, covariances):
    logs = [
        multivariate_normal(X[y == r].mean(axis=0), S).logpdf(new) + np.log(np.mean(y == r))
        for r, S in enumerate(covariances)
    ]
    return softmax(np.transpose(logs), axis=1)


def test_lda_without_shrinkage_is_fishers_direction():
    X, y = correlated(50, 4, k=2)
    weights = make("lda", shrinkage=0).fit(X, y).form_.weights
    expected = np.linalg.solve(pooled(X, y), X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))
    np.testing.assert_allclose(weights[:, 1] - weights[:, 0], expected, rtol=1e-5)


@pytest.mark.parametrize("p", [4, 40])
def test_lda_gives_the_posteriors_of_the_shrunk_covariance(p):
    X, y = correlated(20, p)
    S, new = pooled(X, y), correlated(30, p)[0]
    expected = posteriors(new, X, y, [0.7 * S + 0.3 * np.diag(np.diag(S))] * 3)
    found = make("lda", shrinkage=0.3).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("p", [5, 60])
def test_estimated_shrinkage_is_scikit_learns_oas(p):
    Z = correlated(25, p)[0] - 10
    assert shrunk_inverse(Z, 25, None)[0] == pytest.approx(oas(Z, assume_centered=True)[1])


def test_dlda_is_the_nearest_centroid_in_units_of_the_pooled_sd():
    X, y = correlated(40, 6)
    new, sd = correlated(300, 6)[0], np.sqrt(np.diag(pooled(X, y)))
    expected = NearestCentroid().fit(X / sd, y).predict(new / sd)
    np.testing.assert_array_equal(make("dlda").fit(X, y).predict(new), expected)
    assert (make("dlda", priors="empirical").fit(X, y).predict(new) != expected).any()


def test_nearest_centroid_is_scikit_learns():
    X, y = correlated(40, 6)
    new = correlated(300, 6)[0]
    expected = NearestCentroid().fit(X, y).predict(new)
    np.testing.assert_array_equal(make("nearest-centroid").fit(X, y).predict(new), expected)


def test_qda_without_shrinkage_gives_the_posteriors_of_the_class_covariances():
    X, y = correlated(60, 3)
    expected = posteriors(X, X, y, [np.cov(X[y == r].T) for r in range(3)])
    found = make("qda", shrinkage=0).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_wide_qda_shrinks_towards_moderated_variances():
    X, y = correlated(16, 12)
    covariances = []
    for r in range(3):
        n, S = np.sum(y == r), np.cov(X[y == r].T)
        variances = ((n - 1) * np.diag(S) + np.diag(pooled(X, y))) / n
        covariances.append(0.4 * S + 0.6 * np.diag(variances))
    new = correlated(30, 12)[0]
    found = make("qda", shrinkage=0.6).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(found, posteriors(new, X, y, covariances), atol=1e-9)


def test_naive_bayes_nears_scikit_learns_in_large_classes():
    X, y = correlated(4000, 3)
    X[y == 1] *= 1.3
    expected = GaussianNB().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(make("naive-bayes").fit(X, y).predict_proba(X), expected, atol=3e-3)


@pytest.mark.parametrize("name", ["lda", "dlda", "qda", "naive-bayes"])
def test_a_constant_feature_changes_nothing(name):
    X, y = correlated(24, 5)
    padded = np.column_stack([np.full(24, 0.1), X])
    fitted = make(name).fit(padded, y)
    np.testing.assert_allclose(fitted.predict_proba(padded), make(name).fit(X, y).predict_proba(X))
    assert list(fitted.form_.used()) == [1, 2, 3, 4, 5]


def test_pam_centroids_are_scikit_learns():
    X, y = correlated(40, 30)
    expected = NearestCentroid(shrink_threshold=0.8).fit(X, y).centroids_
    fitted = make("pam", threshold=0.8).fit(X, y)
    np.testing.assert_allclose(fitted.centroids_, expected)
    moved = np.flatnonzero(np.ptp(expected, axis=0) > 1e-12)
    assert 0 < len(moved) < 30
    np.testing.assert_array_equal(fitted.form_.used(), moved)

    s = np.sqrt(np.diag(pooled(X, y)))
    covariance = np.diag((s + np.median(s)) ** 2)
    densities = [multivariate_normal(centroid, covariance).logpdf(X) for centroid in expected]
    posterior = softmax(np.transpose(densities) + np.log(np.bincount(y)), axis=1)
    np.testing.assert_allclose(fitted.predict_proba(X), posterior)


def test_pam_with_a_huge_threshold_returns_the_priors():
    X, y = correlated(40, 5)
    found = make("pam", threshold=1e6).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, np.tile([0.5, 0.25, 0.25], (40, 1)))


def test_pam_takes_the_largest_threshold_of_least_error():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).normal(size=(40, 200))
    X[:, 7] += 12 * y
    X[:, 9] += 2 * y
    fitted = make("pam").fit(X, y)
    assert list(fitted.form_.used()) == [7]
    assert fitted.score(X, y) == 1


@pytest.mark.parametrize("name", ["pam", "weighted-voting"])
def test_a_smaller_panel_needs_no_new_fit(name):
    X, y = correlated(40, 30)
    shrunk = make(name, n_features=12).fit(X, y).shrunk(5)
    assert len(shrunk.used()) == 5
    np.testing.assert_allclose(shrunk.scores(X), make(name, n_features=5).fit(X, y).form_.scores(X))
