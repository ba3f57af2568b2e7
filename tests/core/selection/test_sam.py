import numpy as np
import pytest
from scipy import stats

from msclassify import make
from msclassify.core.selection.sam import sam_q, sam_statistic


def study(p, k, n=12, seed=0):
    rng, y = np.random.RandomState(seed), np.arange(n) % k
    X = rng.normal(size=(n, p))
    X[:, :40] += np.outer(y, np.linspace(-2, 3, 40))
    return X * rng.lognormal(0, 0.6, p), y


@pytest.mark.parametrize(
    ("p", "k", "s0", "d"),  # from R's samr: its s0, and its tt of features 1, 20, 40 and 80
    [
        (600, 2, 0.182707527, [-2.3550459, -0.0813397258, 3.60139378, 0.534306507]),
        (600, 3, 0.0741069281, [2.30875656, 0.471003461, 3.20918541, 0.57530007]),
        (80, 2, 0.233831983, [-2.45119648, 1.03244061, 2.88050586, 0.0974351801]),
    ],
)
def test_equals_samr(p, k, s0, d):
    fitted = make("sam", n_features=5).fit(*study(p, k))
    assert fitted.s0_ == pytest.approx(s0)
    assert fitted.statistics_[[0, 19, 39, 79]] == pytest.approx(d)


def test_without_s0_it_is_the_pooled_t():
    X, y = study(50, 2)
    expected = stats.ttest_ind(X[y == 1], X[y == 0]).statistic
    np.testing.assert_allclose(make("sam", s0=0).fit(X, y).statistics_, expected)


@pytest.mark.parametrize("k", [2, 3])
def test_q_values_equal_a_scan_over_delta(k):
    X, y = study(100, k)
    permutations = np.random.default_rng(0).permuted(np.tile(y, (30, 1)), axis=1)
    d, s0 = sam_statistic(X, y)
    null = np.sort([sam_statistic(X, labels, s0)[0] for labels in permutations])
    ordered, e = np.sort(d), null.mean(axis=0)
    expected = np.ones(100)
    for delta in np.abs(ordered - e) - 1e-10:
        upper = ordered[(e > 0) & (ordered - e > delta)].min(initial=np.inf)
        lower = ordered[(e < 0) & (ordered < 0) & (e - ordered > delta)].max(initial=-np.inf)
        called = (d >= upper) | (d <= lower)
        false = np.median(((null >= upper) | (null <= lower)).sum(axis=1))
        expected[called] = np.minimum(expected[called], false / max(called.sum(), 1))
    assert len(set(expected)) > 5
    np.testing.assert_allclose(sam_q(X, y, permutations), expected)


def test_calls_planted_features_at_about_the_stated_false_discovery_rate():
    found, false = [], []
    for seed in range(25):
        fitted = make("sam").fit(*study(400, 2, n=30, seed=seed))
        kept = fitted.get_support()
        np.testing.assert_array_equal(kept, fitted.qvalues_ <= 0.05)
        found.append(kept[:40].sum())
        false.append(kept[40:].sum() / kept.sum())
    assert np.mean(found) > 18
    assert np.mean(false) < 0.075
