import numpy as np
import pytest
from scipy.stats import t as student
from scipy.stats import ttest_ind, zscore
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.core.selection.mica_markers import bayes_factor


def test_bayes_factor_is_the_ratio_of_t_densities():
    spread = np.sqrt(1 + 13 * 34 / 47)
    assert bayes_factor(2.5, 13, 47) == pytest.approx(0.219783, abs=1e-6)
    assert bayes_factor(4, 13, 47) == pytest.approx(
        student.pdf(4, 45) / student.pdf(4, 45, scale=spread)
    )


def test_markers_pass_both_filters_and_each_raises_the_leave_one_out_fitness():
    y, X = np.arange(24) % 2, np.random.default_rng(0).normal(size=(24, 200))
    X[:, :40] += 0.8 * y[:, None]
    search = make("mica-markers", pool=20, n_folds=24).fit(X, y)
    t = np.abs(ttest_ind(X[y == 0], X[y == 1]).statistic)
    pool = np.argsort(-t)[:20]
    weights = np.abs(make("mica").fit(X).components_).sum(axis=0)
    assert set(search.markers_) <= set(pool[np.argsort(-weights[pool])[:10]])
    np.testing.assert_allclose(search.bayes_factors_, bayes_factor(t, 12, 24))

    assert len(search.markers_) > 1
    assert (np.diff(search.history_) > 0).all()
    for size, fitness in enumerate(search.history_, 1):
        rows = zscore(X[:, search.markers_[:size]], ddof=1)
        expected = cross_val_score(SVC(gamma=1 / size), rows, y, cv=LeaveOneOut()).mean()
        assert fitness == pytest.approx(expected)
