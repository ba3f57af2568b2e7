from itertools import combinations

import numpy as np
import pytest

from msclassify import make


def study(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 7)) + np.outer(y, rng.uniform(-1.5, 1.5, 7))
    X[:, 1] = X[:, 0] + 0.3 * X[:, 1]
    return X, y


@pytest.mark.parametrize("seed", range(3))
def test_reaches_the_merit_of_an_exhaustive_search(seed):
    X, y = study(seed)
    r = np.abs(np.corrcoef(X.T, y))

    def merit(subset):
        m = len(subset)
        r_ff = np.mean([r[a, b] for a, b in combinations(subset, 2)] or [0])
        return m * r[-1, subset].mean() / np.sqrt(m + m * (m - 1) * r_ff)

    best = max((list(s) for m in range(1, 8) for s in combinations(range(7), m)), key=merit)
    fitted = make("cfs").fit(X, y)
    assert fitted.get_support(indices=True).tolist() == best
    assert fitted.merit_ == pytest.approx(merit(best))


def test_a_copy_of_a_lone_feature_adds_nothing():
    X, y = study(0)
    doubled = make("cfs").fit(X[:, [0, 0]], y)
    assert doubled.merit_ == pytest.approx(abs(np.corrcoef(X[:, 0], y)[0, 1]))
    assert doubled.get_support().sum() == 1
