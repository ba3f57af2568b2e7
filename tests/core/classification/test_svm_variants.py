"""The fuzzy, multidimensional and SCAD SVMs."""

import cvxpy as cp
import numpy as np
import pytest
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.core.solvers.membership import memberships
from msclassify.core.solvers.scad import scad_steps, weighted_l1_svm


def shifted(n, p, seed=0):
    """The first two features carry the class."""
    y = np.arange(n) % 2
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[:, :2] += 2 * y[:, None]
    return X, y


def test_memberships_by_hand():
    # Class 0 has mean 2 and variance 7 in one feature, and is constant in the other.
    X = np.array([[0, 0.1], [1, 0.1], [5, 0.1], [9, 9], [50, 50]])
    y = np.array([0, 0, 0, 1, -1])
    d = np.array([2, 1, 3])
    np.testing.assert_allclose(memberships(X, y, 2, False), [*1 - d / 3.001, 1, 0])
    gaussian = 0.001 + 0.999 * np.exp(-(d**2) / 14)
    np.testing.assert_allclose(memberships(X, y, 2, True), [*gaussian, 1, 0])
    np.testing.assert_allclose(memberships(X * [1e3, 3], y, 2, True), [*gaussian, 1, 0])


@pytest.mark.parametrize("membership", ["linear", "gaussian"])
def test_fuzzy_svm_is_a_weighted_svc_that_distrusts_an_outlier(membership):
    X, y = shifted(40, 3)
    X[4] = 6
    svm = make("fuzzy-svm", membership=membership, kernel="rbf", gamma=0.2).fit(X, y)
    peer = SVC(gamma=0.2, tol=1e-8).fit(X, y, sample_weight=svm.memberships_)
    assert svm.memberships_.argmin() == 4
    np.testing.assert_allclose(svm.decision_function(X), peer.decision_function(X), atol=1e-4)


def test_fuzzy_svm_with_full_memberships_is_svc():
    X, y = np.repeat([[0.0, 1], [0.3, 0.8]], 4, axis=0), np.repeat([0, 1], 4)
    peer = SVC(kernel="linear").fit(X, y)
    np.testing.assert_allclose(make("fuzzy-svm").fit(X, y).coef_, peer.coef_, atol=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_md_svm_axes_are_orthonormal_and_start_with_the_svm(kernel):
    X, y = shifted(30, 40)
    axes = make("md-svm", kernel=kernel, gamma=0.02, C=10).fit(X, y).axes_
    peer = SVC(kernel=kernel, gamma=0.02, C=10, tol=1e-8).fit(X, y)
    new = shifted(20, 40, seed=1)[0]
    assert np.corrcoef(axes.apply(new)[:, 0], peer.decision_function(new))[0, 1] > 1 - 1e-8
    if kernel == "linear":
        products = axes.loadings.T @ axes.loadings
    else:
        products = axes.weights.T @ axes.apply(axes.rows)
    np.testing.assert_allclose(products, np.eye(3), atol=1e-8)


@pytest.mark.parametrize("p", [4, 90])
def test_the_linear_program_solves_its_primal(p):
    X, y = shifted(21, p)
    sign, cost = 2.0 * y - 1, np.random.default_rng(1).uniform(0.02, 0.2, p)

    def objective(w, b):
        return cp.sum(cp.pos(1 - cp.multiply(sign, X @ w + b))) / len(y) + cost @ cp.abs(w)

    best = cp.Problem(cp.Minimize(objective(cp.Variable(p), cp.Variable()))).solve(cp.CLARABEL)
    found = objective(*weighted_l1_svm(X, sign, cost, np.arange(p))).value
    assert found == pytest.approx(best, rel=1e-6)


def test_the_scad_objective_never_rises():
    X, y = shifted(50, 20)
    sign, lam, a = 2.0 * y - 1, 0.1, 3.7
    start = SVC(kernel="linear").fit(X, y)
    values = []
    for w, b in [(start.coef_[0], start.intercept_), *scad_steps(X, sign, start.coef_[0], lam)]:
        t = np.minimum(np.abs(w), a * lam)
        penalty = np.where(t < lam, lam * t, (2 * a * lam * t - t**2 - lam**2) / (2 * (a - 1)))
        values.append(np.maximum(1 - sign * (X @ w + b), 0).mean() + penalty.sum())
    assert len(values) > 2
    assert (np.diff(values) < 1e-9).all()
    assert values[-1] < values[0]


def test_scad_svm_keeps_the_signal_and_a_large_penalty_keeps_nothing():
    X, y = shifted(80, 30)
    used = make("scad-svm").fit(X, y).form_.used()
    assert {0, 1} <= set(used)
    assert len(used) <= 8
    assert not make("scad-svm", penalty=10).fit(X, y).coef_.any()
