from itertools import pairwise

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from msclassify import make
from msclassify.core.classification import mlp
from msclassify.core.solvers.network import Objective, levenberg_marquardt

solvers = pytest.mark.parametrize("solver", ["lbfgs", "levenberg-marquardt"])


def noise(n, p, k, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p)), np.arange(n) % k


@pytest.fixture
def problem():
    X, y = noise(12, 3, 3)
    objective = Objective(X, np.eye(3)[y], 4, 0.3)
    return objective, objective.start(np.random.default_rng(0))


def test_derivatives_match_finite_differences(problem):
    objective, theta = problem
    gradient = approx_fprime(theta, lambda t: objective.cross_entropy(t)[0])
    np.testing.assert_allclose(objective.cross_entropy(theta)[1], gradient, atol=1e-5)
    jacobian = approx_fprime(theta, lambda t: objective.squared_error(t)[1])
    np.testing.assert_allclose(objective.jacobian(theta), jacobian, atol=1e-6)


def test_levenberg_marquardt_descends_to_a_stationary_point(problem):
    objective, theta = problem

    def loss(t):
        return objective.squared_error(t)[0]

    path = [theta]
    end = levenberg_marquardt(objective, theta, 200, path.append)
    assert all(loss(after) < loss(before) for before, after in pairwise(path))
    assert np.abs(approx_fprime(end, loss)).max() < 0.02 * np.abs(approx_fprime(theta, loss)).max()


def test_mlp_reaches_the_least_loss_that_scikit_learn_reaches():
    X, y = noise(90, 2, 3)
    X += 2 * np.eye(3, 2)[y]
    ours, theirs = [], []
    # There are local minima, so each gets several starts.
    for seed in range(6):
        peer = MLPClassifier([3], "tanh", solver="lbfgs", alpha=2, max_iter=500, random_state=seed)
        theirs.append(peer.fit(X, y).loss_)
        fitted = make("mlp", n_hidden=3, weight_decay=2, random_state=seed).fit(X, y)
        squares = (fitted.form_.steps[0].weights ** 2).sum() + (
            fitted.form_.scorer.weights**2
        ).sum()
        ours.append(log_loss(y, fitted.predict_proba(X)) + squares / 90)
    assert min(ours) == pytest.approx(min(theirs), rel=1e-4)


@solvers
def test_mlp_learns_exclusive_or(solver):
    X = noise(500, 2, 2)[0]
    y = X[:, 0] * X[:, 1] > 0
    assert make("mlp", solver=solver).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.9


@solvers
@pytest.mark.parametrize("restraint", [{"weight_decay": 20}, {"early_stopping": True}])
def test_decay_and_early_stopping_curb_confidence_in_noise(solver, restraint):
    X, y = noise(60, 8, 2)
    new = noise(200, 8, 2, seed=1)[0]
    free = make("mlp", solver=solver, weight_decay=0)
    assert free.fit(X, y).predict_proba(new).max(axis=1).mean() > 0.9
    assert free.set_params(**restraint).fit(X, y).predict_proba(new).max(axis=1).mean() < 0.75


def test_early_stopping_sets_whole_subjects_aside(monkeypatch):
    seen = []

    def recording(X, *rest):
        seen.append(set(X[:, 0]))
        return Objective(X, *rest)

    monkeypatch.setattr(mlp, "Objective", recording)
    X, y = noise(20, 2, 2)
    subjects = np.tile(np.arange(20), 3)
    make("mlp", early_stopping=True).fit(X[subjects], y[subjects], subjects)
    assert [len(rows) for rows in seen] == [16, 4]
    assert not seen[0] & seen[1]


def test_subsequent_ann_lets_the_pairs_network_choose_between_the_first_ones_top_two():
    X, y = noise(60, 4, 4)
    new = noise(200, 4, 4, seed=1)[0]
    first = make("mlp").fit(X, y)
    finalists = np.argsort(-first.predict_proba(new), axis=1)[:, :2]
    calls = make("subsequent-ann").fit(X, y).predict(new)
    assert (calls[:, None] == finalists).any(axis=1).all()
    assert (calls != first.predict(new)).any()

    rows, own = np.isin(finalists, [1, 3]).all(axis=1), np.isin(y, [1, 3])
    np.testing.assert_array_equal(calls[rows], make("mlp").fit(X[own], y[own]).predict(new[rows]))
