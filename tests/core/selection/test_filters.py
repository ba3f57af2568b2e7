from functools import partial

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.metrics import mutual_info_score

from msclassify import make
from msclassify.core.selection.random_variance import variance_prior


def study(k, n=45, p=12):
    rng = np.random.default_rng(0)
    y = np.minimum(np.arange(n) % (k + 1), k - 1)
    return (rng.normal(size=(n, p)) + 0.6 * rng.normal(size=(k, p))[y]).round(1), y


TESTS = [
    ("ttest", {}, partial(stats.ttest_ind, equal_var=False)),
    ("ttest", {"pooled": True}, stats.ttest_ind),
    ("wilcoxon", {}, partial(stats.mannwhitneyu, method="asymptotic")),
    ("ks", {}, partial(stats.ks_2samp, method="asymp")),
    ("anova", {}, stats.f_oneway),
]


@pytest.mark.parametrize(("name", "parameters", "test"), TESTS)
def test_equals_scipy(name, parameters, test):
    X, y = study(2)
    fitted, peer = make(name, **parameters).fit(X, y), test(X[y == 1], X[y == 0])
    np.testing.assert_allclose(fitted.pvalues_, peer.pvalue)
    if name == "wilcoxon":
        np.testing.assert_array_equal(np.sign(fitted.statistics_), np.sign(peer.statistic - 225))
    else:
        np.testing.assert_allclose(fitted.statistics_, peer.statistic)


def test_correlation_equals_scipy_and_ranks_like_pooled_t_and_f():
    X, y = study(2)
    fitted, peer = make("correlation").fit(X, y), stats.pearsonr(X, y[:, None], axis=0)
    np.testing.assert_allclose([fitted.statistics_, fitted.pvalues_], peer)
    for other in (make("ttest", pooled=True), make("anova")):
        np.testing.assert_array_equal(other.fit(X, y).ranking_, fitted.ranking_)


def test_of_three_classes_the_best_contrast_counts_and_its_p_value_is_tripled():
    X, y = study(3)
    t, p = np.stack([stats.ttest_ind(X[y == r], X[y != r], equal_var=False) for r in range(3)], 1)
    best = (np.abs(t).argmax(axis=0), np.arange(12))
    fitted = make("ttest").fit(X, y)
    np.testing.assert_allclose(fitted.statistics_, t[best])
    np.testing.assert_allclose(fitted.pvalues_, np.minimum(3 * p[best], 1))


def test_f_and_bss_wss_of_four_classes():
    X, y = study(4)
    f, p = f_classif(X, y)
    np.testing.assert_allclose(make("anova").fit(X, y).pvalues_, p)
    np.testing.assert_allclose(make("bss-wss").fit(X, y).scores_, f * 3 / 41)


def test_snr_by_hand():
    fitted = make("snr").fit([[9], [10], [11], [2], [4], [6]], [0, 0, 0, 1, 1, 1])
    assert fitted.statistics_ == pytest.approx([(4 - 10) / (2 + 1)])


def test_mutual_information_is_that_of_equal_bins():
    X, y = study(3)
    X += np.random.default_rng(1).normal(0, 1e-3, X.shape)
    expected = [mutual_info_score(y, column.argsort().argsort() // 9) for column in X.T]
    np.testing.assert_allclose(make("mutual-information", n_bins=5).fit(X, y).scores_, expected)


@pytest.mark.parametrize(
    "name",
    [
        "ttest",
        "wilcoxon",
        "ks",
        "anova",
        "snr",
        "correlation",
        "random-variance-t",
        "sam",
        "korn",
        "cfs",
    ],
)
@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1, 1], [0, 1], [0, 1, 1, 1]])
@pytest.mark.filterwarnings("error")
def test_constant_and_perfect_features_and_lone_rows(name, y):
    X = np.column_stack([np.full(len(y), 0.1), 0.1 + 0.6 * np.array(y)])
    fitted = make(name).fit(X, y)
    assert fitted.scores_[0] == pytest.approx(0)
    assert 0.5 < fitted.scores_[1] < np.inf
    assert getattr(fitted, "pvalues_", [1])[0] == pytest.approx(1)


@pytest.mark.parametrize("unit", [1, 1e8])
def test_the_variance_prior_is_recovered(unit):
    rng = np.random.default_rng(0)
    variances = rng.chisquare(8, 20000) / 8 / rng.gamma(3, 0.5, 20000)
    assert variance_prior(variances * unit, 8) == pytest.approx((3, 0.5 / unit), rel=0.05)


def test_random_variance_p_values_are_uniform_under_its_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6, 20000)) / np.sqrt(rng.gamma(3, 0.5, 20000))
    X[3:, :500] += 3
    y = [0, 0, 0, 1, 1, 1]
    ours, plain = (make(name).fit(X, y).pvalues_ for name in ("random-variance-t", "anova"))
    assert stats.kstest(ours[500:], "uniform").pvalue > 0.01
    assert (ours[:500] < 0.001).sum() > 2 * (plain[:500] < 0.001).sum()
