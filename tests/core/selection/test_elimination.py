"""The elimination loop, and the selectors built on it."""

import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.core.selection.elimination import eliminate
from msclassify.core.selection.subsample import subsamples
from msclassify.errors import InputError
from msclassify.estimator import Training


def marked(n, p, k=2, seed=0, shift=1.5):
    """Features 5, 6 and 7 carry the class."""
    y = np.arange(n) % k
    X = np.random.default_rng(seed).normal(size=(n, p))
    X[:, 5:8] += shift * (y[:, None] == (1 if k == 2 else np.arange(3)))
    return X, y


def peer_order(X, y):
    rfe = RFE(SVC(kernel="linear", tol=1e-9), n_features_to_select=1)
    return np.argsort(rfe.fit(X, y).ranking_)


def test_the_loop_lands_on_the_size_keeps_the_gram_matrix_and_breaks_ties_by_column():
    X = marked(8, 50)[0]
    X[:, 49] *= 1e9
    X -= X.mean(axis=0)
    sizes = []

    def criterion(features, gram, columns):
        sizes.append(len(columns))
        np.testing.assert_allclose(features, X[:, columns].T, rtol=1e-9)
        np.testing.assert_allclose(gram, features.T @ features, rtol=1e-9, atol=1e-9)
        return np.where(columns % 2, 0.0, 1.0)

    assert eliminate(X, criterion, 0.1, 39).tolist() == [*range(0, 50, 2), *range(1, 50, 2)]
    assert sizes[:5] == [50, 45, 41, 39, 36]
    with pytest.raises(InputError, match="step"):
        eliminate(X, criterion, 0, None)


@pytest.mark.parametrize(("n", "p", "k"), [(30, 120, 2), (45, 20, 3)])
def test_one_at_a_time_equals_scikit_learn(n, p, k):
    X, y = marked(n, p, k)
    np.testing.assert_array_equal(make("svm-rfe", step=1).fit(X, y).order_, peer_order(X, y))


@pytest.mark.parametrize("name", ["msvm-rfe-ova", "msvm-rfe-ovo", "msvm-rfe-ww"])
def test_two_classes_give_the_svm_rfe_order(name):
    X, y = marked(30, 30)
    np.testing.assert_array_equal(make(name, step=1, tol=1e-7).fit(X, y).order_, peer_order(X, y))


@pytest.mark.parametrize("form", ["ova", "ww", "bsvm", "cs", "llw"])
def test_warm_starts_give_the_order_of_fresh_fits(form):
    X, y = marked(30, 12, k=3, shift=2.5)
    left, dropped = list(range(12)), []
    while len(left) > 1:
        weights = make("svm", multiclass=form, tol=1e-6).fit(X[:, left], y).coef_
        dropped.append(left.pop((weights**2).sum(axis=0).argmin()))
    found = make("svm-rfe", multiclass=form, tol=1e-6).fit(X, y).order_
    assert found.tolist() == left + dropped[::-1]


def test_ova_rfe_takes_turns_among_the_classes():
    X, y = marked(45, 12, k=3, shift=3)
    turns = np.array([peer_order(X, y == r) for r in range(3)]).T.ravel()
    assert make("ova-rfe", step=1).fit(X, y).order_.tolist() == list(dict.fromkeys(turns))


def test_multiple_svm_rfe_scores_mean_over_sd():
    X, y = marked(40, 10)
    parts = Training(X, y, np.arange(2)).splits(10, np.random.default_rng(0))
    w = np.vstack([SVC(kernel="linear", tol=1e-9).fit(X[t], y[t]).coef_ for t, _ in parts])
    squares = w**2 / (w**2).sum(axis=1, keepdims=True)
    expected = np.argsort(-squares.mean(axis=0) / squares.std(axis=0))
    found = make("multiple-svm-rfe", step=9).fit(X, y).order_
    np.testing.assert_array_equal(found, expected)


def test_umsa_rank_equals_fresh_fits_and_scores_rise_along_the_removals():
    X, y = marked(50, 15, shift=0.8)
    left, dropped, scores = list(range(15)), [], np.zeros(15)
    while len(left) > 1:
        w = make("umsa").fit(X[:, left], y).coef_[0]
        scores[left] = np.maximum(scores[left], 2 * np.abs(w) / (w @ w))
        dropped.append(left.pop(scores[left].argmin()))
    rank = make("umsa-rank").fit(X, y)
    assert rank.order_.tolist() == left + dropped[::-1]
    np.testing.assert_allclose(rank.scores_, scores, atol=1e-5)
    assert (np.diff(rank.scores_[rank.order_]) <= 0).all()


@pytest.mark.parametrize("k", [2, 3])
def test_umsa_rank_puts_planted_features_in_the_top_five(k):
    ranks = [make("umsa-rank").fit(*marked(30 * k, 100, k, seed)).ranking_ for seed in range(20)]
    assert (np.array(ranks)[:, 5:8] <= 5).sum(axis=1).mean() > 2.6


@pytest.mark.parametrize("replace", [False, True])
def test_bootstrap_ranking_finds_stable_markers(replace):
    X, y = marked(80, 30, shift=2.5)
    X[:, 0] = 1
    rank = make("umsa-rank", n_resamples=20, replace=replace).fit(X, y)
    assert rank.rank_mean_.mean() == pytest.approx(15.5)
    assert rank.rank_median_[5:8].max() <= 3
    assert rank.stable_[5:8].all()
    assert rank.stable_.sum() <= 5
    assert (rank.rank_sd_[rank.stable_] < rank.sd_cutoff_).all()
    np.testing.assert_array_equal(rank.get_support(), rank.stable_)


def test_with_nothing_omitted_ranks_do_not_vary():
    X, y = marked(30, 20)
    rank = make("umsa-rank", n_resamples=3, omit=0).fit(X, y)
    assert not rank.rank_sd_.any()
    np.testing.assert_array_equal(rank.rank_mean_, make("umsa-rank").fit(X, y).ranking_)


def test_subsamples_keep_subjects_whole_and_every_class():
    subjects = np.repeat(np.arange(21), 2)
    data = Training(np.zeros((42, 1)), subjects // 10, np.arange(3), subjects * 3)
    for part in subsamples(data, 10, 0.3, False, np.random.default_rng(0)):
        assert np.bincount(part.y).tolist() == [14, 14, 2]
        assert set(np.bincount(part.groups)) == {0, 2}


@pytest.mark.parametrize("name", ["svm-rfe", "roc"])
def test_consensus_keeps_what_is_chosen_at_least_half_the_time(name):
    X, y = marked(80, 40, shift=2)
    consensus = make("consensus", estimator=make(name, n_features=3), n_resamples=12).fit(X, y)
    assert sorted(consensus.markers_) == [5, 6, 7] == consensus.get_support(True).tolist()
    assert consensus.frequency_.sum() == pytest.approx(3)
    with pytest.raises(InputError, match="selector"):
        make("consensus", estimator="svm").fit(X, y)
