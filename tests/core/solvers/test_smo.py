"""The binary dual solver, against a general solver and the duality gap."""

import cvxpy as cp
import numpy as np
import pytest

from msclassify.core.solvers.smo import smo


def problem(seed, n, p):
    rng = np.random.default_rng(seed)
    y = np.where(np.arange(n) % 3, 1.0, -1.0)
    return rng.normal(size=(n, p)) + 0.4 * y[:, None], y, rng.uniform(0.01, 3, n)


def solve(X, limit, start=None, max_steps=100_000):
    coef = np.zeros(len(X)) if start is None else start
    bias, converged = smo(X @ X.T, limit, coef, 1e-8, max_steps)
    return coef, bias, converged


@pytest.mark.parametrize(("n", "p"), [(40, 1), (40, 4), (25, 60)])
def test_weights_and_bias_solve_the_primal(n, p):
    X, y, bounds = problem(p, n, p)
    w, b = cp.Variable(p), cp.Variable()
    loss = bounds @ cp.pos(1 - cp.multiply(y, X @ w + b))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss)).solve(cp.CLARABEL)
    coef, bias, converged = solve(X, y * bounds)
    assert converged
    np.testing.assert_allclose([*coef @ X, bias], [*w.value, b.value], atol=1e-5)


def test_duality_gap_closes_from_any_start_on_ties_repeats_and_odd_scales():
    rng = np.random.default_rng(0)
    for seed in range(300):
        n, p = rng.integers(2, 60), rng.choice([1, 2, 10, 100])
        X, y, bounds = problem(seed, n, p)
        X = [X, X.round(), X[rng.integers(0, n, n)], X * 10 ** rng.uniform(-2, 2, p)][seed % 4]
        coef, bias, converged = solve(X, y * bounds, rng.normal(size=n) * (seed % 3))
        w = coef @ X
        primal = w @ w / 2 + bounds @ np.maximum(1 - y * (X @ w + bias), 0)
        assert converged
        assert abs(coef.sum()) < 1e-9
        assert ((y * coef >= -1e-12) & (y * coef <= bounds + 1e-12)).all()
        assert y @ coef - w @ w / 2 == pytest.approx(primal, rel=1e-5, abs=1e-5)


def test_an_indefinite_kernel_reaches_a_local_optimum():
    X, y, bounds = problem(0, 50, 4)
    gram, coef = np.tanh(X @ X.T - 1), np.zeros(50)
    bias, converged = smo(gram, y * bounds, coef, 1e-8, 100_000)
    margins = y * (gram @ coef + bias)
    assert np.linalg.eigvalsh(gram)[1] < -1
    assert converged
    assert (margins[y * coef > 1e-9] < 1 + 1e-6).all()
    assert (margins[y * coef < bounds - 1e-9] > 1 - 1e-6).all()


def test_a_limit_of_zero_leaves_the_sample_out():
    X, y, bounds = problem(0, 30, 3)
    bounds[20:] = 0
    coef, bias, _ = solve(X, y * bounds)
    expected, expected_bias, _ = solve(X[:20], (y * bounds)[:20])
    np.testing.assert_allclose([*coef, bias], [*expected, *[0] * 10, expected_bias], atol=1e-7)


def test_the_cap_is_reported_and_a_solution_needs_no_further_step():
    X, y, bounds = problem(0, 60, 5)
    coef, _, converged = solve(X, y * bounds, max_steps=3)
    assert not converged
    assert solve(X, y * bounds, coef)[2]
    assert solve(X, y * bounds, coef, max_steps=0)[2]
