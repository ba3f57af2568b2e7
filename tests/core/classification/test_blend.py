import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import msclassify as ms
from msclassify.core.solvers.joint_ranking import joint_ranking
from msclassify.core.solvers.ridge import ridge


def study(signal, n=80, p=100, seed=0):
    """Training rows, then 400 more. The first two or three features carry the signal."""
    rng = np.random.default_rng(seed)
    y, X = np.arange(n + 400) % 2, rng.normal(size=(n + 400, p))
    if signal == "shift":
        X[:, :3] += 1.5 * y[:, None]
    elif signal == "two-sided":
        X[:, :3] += 2.5 * y[:, None] * rng.choice([-1, 1], (len(y), 3))
    else:
        X[:, :2] = 0.3 * X[:, :2] + rng.normal(size=(len(y), 1)) + np.outer(y, [0.7, -0.7])
    return X[:n], y[:n], X[n:], y[n:]


@pytest.mark.parametrize("p", [5, 60])
def test_ridge_is_scikit_learns_with_equal_classes(p):
    X, y = np.random.default_rng(0).normal(size=(30, p)), np.repeat([0, 1, 2], [5, 10, 15])
    weight = 1 / (3 * np.bincount(y)[y])
    mean_eigenvalue = weight @ ((X - weight @ X) ** 2).sum(axis=1) / min(p, 29)
    peer = Ridge(0.3 * mean_eigenvalue).fit(X, np.eye(3)[y] - 1 / 3, weight)
    weights, bias = ridge(X, y, (0.3,))
    np.testing.assert_allclose(X @ weights + bias, peer.predict(X), atol=1e-8)


def test_extra_trees_agree_with_scikit_learns_and_cut_at_no_samples_value():
    X, y, new, _ = study("shift", p=10)
    ours = ms.make("extra-trees", n_trees=300).fit(X, y)
    peer = ExtraTreesClassifier(300, random_state=0).fit(X, y)
    assert np.abs(ours.predict_proba(new) - peer.predict_proba(new)).mean() < 0.04
    assert not np.isin(ours.form_.threshold, X).any()


@pytest.mark.parametrize(("signal", "markers"), [("shift", 3), ("two-sided", 3), ("ratio", 2)])
def test_the_blend_sees_each_kind_of_signal(signal, markers):
    X, y, new, truth = study(signal)
    order = joint_ranking((X - X.mean(axis=0)) / X.std(axis=0), y, np.random.default_rng(0))
    assert sorted(order) == list(range(100))
    assert set(range(markers)) <= set(order[:8])
    blend = ms.make("blend", n_features=8).fit(X, y)
    assert len(blend.form_.used()) <= 8
    assert roc_auc_score(truth, blend.predict_proba(new)[:, 1]) > 0.88
