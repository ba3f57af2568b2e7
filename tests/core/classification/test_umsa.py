"""UMSA as a classifier and as axes."""

from itertools import combinations

import cvxpy as cp
import numpy as np
import pytest
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.errors import InputError


def overlapping(n, p, k=2):
    y = np.arange(n) % (k + 1) % k
    X = np.random.default_rng(p).normal(size=(n, p)) + 3
    X[:, 0] += y
    return X, y


@pytest.mark.filterwarnings("ignore:UMSA gives")
def test_nine_points():
    X = np.array([[3, 2, 1, 1, 0, 2, -1, 1, 1.5], [0, 1, -0.5, 2, 1, 0.5, -1, -2, 1]]).T
    y = np.array([1] * 3 + [-1] * 6)
    z = np.array([1.5163, 0.4376, -0.2236, -0.6410, -1.3858, 0.5211, -1.9635, 0.0268, -0.0182])
    distances = np.sqrt(-np.log(make("umsa", delta="distance").fit(X, y).bounds_[0]))
    np.testing.assert_allclose(distances, np.abs(z), atol=1e-4)

    def objective(umsa):
        hinge = np.maximum(1 - y * umsa.decision_function(X), 0)
        return (umsa.coef_**2).sum() / 2 + umsa.bounds_[0] @ hinge

    umsa = make("umsa", C=10).fit(X, y)
    np.testing.assert_allclose([*umsa.coef_[0], *umsa.intercept_], [1.2, -0.2, -2.6], atol=1e-6)
    assert objective(umsa) == pytest.approx(41.9534, abs=1e-4)
    assert objective(make("umsa", C=10, sigma=1e6).fit(X, y)) == pytest.approx(44.74, abs=1e-4)


@pytest.mark.parametrize(("p", "k"), [(3, 2), (70, 2), (5, 4), (70, 4)])
def test_bounds_follow_the_plain_shrunken_lda(p, k):
    X, y = overlapping(40, p, k)
    means = np.array([X[y == r].mean(axis=0) for r in range(k)])
    S = (X - means[y]).T @ (X - means[y]) / (len(y) - k)
    bounds = make("umsa", C=2, sigma=1.5, delta="distance").fit(X, y).bounds_
    for found, (r, s) in zip(bounds, combinations(range(k), 2), strict=True):
        v = np.linalg.solve(S / 2 + np.trace(S) / (2 * p) * np.eye(p), means[s] - means[r])
        rows = np.isin(y, [r, s])
        z = (X[rows] - (means[r] + means[s]) / 2) @ v
        np.testing.assert_allclose(found[rows], 2 * np.exp(-(z**2) / np.mean(z**2) / 1.5**2))
        assert not found[~rows].any()


def test_weights_solve_the_primal():
    X, y = overlapping(50, 4)
    umsa = make("umsa").fit(X, y)
    w, b = cp.Variable(4), cp.Variable()
    loss = umsa.bounds_[0] @ cp.pos(1 - cp.multiply(2 * y - 1, X @ w + b))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss)).solve(cp.CLARABEL)
    assert umsa.bounds_.min() < 0.5
    np.testing.assert_allclose(umsa.coef_[0], w.value, atol=1e-5)


@pytest.mark.parametrize(("p", "sigma"), [(4, 1e6), (500, 1)])
def test_a_wide_sigma_or_a_wide_table_gives_svc_with_quality_as_its_weights(p, sigma):
    X, y = overlapping(30, p)
    for quality in (np.ones(30), np.arange(30) % 5 / 4):
        kept = quality > 0
        peer = SVC(kernel="linear", C=1 / p, tol=1e-8).fit(X[kept], y[kept], quality[kept])
        umsa = make("umsa", C=1 / p, sigma=sigma).fit(X, y, quality=quality)
        np.testing.assert_allclose(umsa.decision_function(X), peer.decision_function(X), atol=1e-3)
        np.testing.assert_allclose(umsa.bounds_[0], quality / p)


@pytest.mark.parametrize("quality", [[1, 1], [1, -1, 1, 1], [1, np.nan, 1, 1], [0, 1, 0, 1]])
def test_bad_quality_is_refused(quality):
    with pytest.raises(InputError, match="quality"):
        make("umsa").fit(np.eye(4), [0, 1, 0, 1], quality=quality)


def test_a_collapsed_fit_warns():
    with pytest.warns(UserWarning, match="one score"):
        make("umsa").fit([[-1], [1], [0], [-2], [2]], [0, 0, 1, 0, 0])


def test_axes_are_refits_on_what_the_earlier_axes_leave():
    X, y = overlapping(30, 25)
    axes = make("umsa-axes").fit(X, y)
    np.testing.assert_allclose(axes.transform(X), (X - X.mean(axis=0)) @ axes.components_.T)
    np.testing.assert_allclose(axes.components_ @ axes.components_.T, np.eye(3), atol=1e-8)
    for axis in axes.components_:
        w = make("umsa").fit(X, y).coef_[0]
        np.testing.assert_allclose(axis, w / np.linalg.norm(w), atol=1e-5)
        X = X - np.outer(X @ axis, axis)


def test_axes_stop_when_nothing_is_left():
    X, y = overlapping(60, 2, k=3)
    components = make("umsa-axes", n_components=5).fit(X, y).components_
    assert 1 <= len(components) <= 2
    np.testing.assert_allclose(components @ components.T, np.eye(len(components)), atol=1e-8)
