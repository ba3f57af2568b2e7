import numpy as np
import pytest
from scipy.stats import ttest_ind

from msclassify import make

# Every SD is 1, so the SNRs are 2, 1.5, -1 and 1.25, about the midpoints 3, 2.5, 2 and 2.25.
X = np.array(
    [[0, 0, 2, 0], [1, 1, 3, 1], [2, 2, 4, 2], [4, 3, 0, 2.5], [5, 4, 1, 3.5], [6, 5, 2, 4.5]]
)
Y = np.array([0, 0, 0, 1, 1, 1])


def test_voters_come_from_both_signs_in_turn():
    assert list(make("weighted-voting").fit(X, Y).form_.used()) == [0, 2, 1, 3]


def test_votes_by_hand():
    fitted = make("weighted-voting", n_features=2).fit(X, Y)
    new = [[4, 0, 1, 0], [2, 0, 3, 0], [4, 0, 3, 0], [4, 0, 3.5, 0], [3, 0, 2, 0]]
    votes = np.array([[2, 1], [-2, -1], [2, -1], [2, -1.5], [0, 0]])
    np.testing.assert_allclose(fitted.form_.scores(np.array(new))[:, 1], votes.sum(axis=1))
    np.testing.assert_allclose(fitted.strength(new), [1, 1, 1 / 3, 1 / 7, 0])
    assert list(fitted.abstains(new)) == [False, False, False, True, True]
    assert list(fitted.predict(new)) == [1, 0, 1, 1, 0]
    assert not fitted.set_params(min_strength=0).fit(X, Y).abstains(new).any()


def test_compound_covariate_weighs_significant_features_by_t():
    y = (np.arange(40) % 4 == 0).astype(int)
    X = np.random.default_rng(0).normal(size=(40, 50)) + np.outer(y, np.linspace(-2, 2, 50))
    t, p = ttest_ind(X[y == 1], X[y == 0])
    fitted = make("compound-covariate").fit(X, y)
    np.testing.assert_array_equal(fitted.form_.used(), np.flatnonzero(p < 0.001))
    multiple = fitted.form_.weights[p < 0.001, 1] / t[p < 0.001]
    assert multiple[0] > 0
    np.testing.assert_allclose(multiple, multiple[0])

    midpoint = (X[y == 0].mean(axis=0) + X[y == 1].mean(axis=0)) / 2
    assert fitted.decision_function([midpoint])[0] == pytest.approx(0, abs=1e-12)


def test_compound_covariate_falls_back_to_the_best_feature():
    assert list(make("compound-covariate", alpha=1e-9).fit(X, Y).form_.used()) == [0]
