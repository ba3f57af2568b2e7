from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare, ttest_ind

from msclassify import progress
from msclassify.core.catalogue import make
from msclassify.core.forms.base import Standardize
from msclassify.core.selection.ant_colony import send_ants
from msclassify.core.selection.genetic import mutate
from msclassify.core.selection.population import t_order, top
from msclassify.errors import InputError
from msclassify.estimator import Training

SEARCHES = ["ga-knn", "ga-svm", "pso-svm", "aco-svm", "aco-ann"]
SMALL = {"population": 6, "n_generations": 4, "n_runs": 2}


def rng(seed=0):
    return np.random.default_rng(seed)


def pair_study():
    """Features 3 and 7 share a nuisance, so they separate far better together than alone."""
    y, X = np.arange(40) % 2, rng().normal(size=(40, 10))
    X[:, 7] = X[:, 3] + 0.3 * X[:, 7] - 0.6 * y
    X[:, 3] += 0.6 * y
    return Standardize.of(X).apply(X), y


@pytest.mark.parametrize("name", SEARCHES)
def test_reaches_the_exhaustive_optimum_and_never_falls_back(name):
    X, y = pair_study()
    own = {"ga-knn": {"target": 1.1}, "ga-svm": {"bootstrap": False}}.get(name, {})
    search = make(name, subset_size=2, n_runs=1, population=30, n_generations=20, **own).fit(X, y)
    judge = search._judge(Training(X, y, np.arange(2)), rng().spawn(1)[0])
    every = {pair: judge(np.isin(np.arange(10), pair)) for pair in combinations(range(10), 2)}
    assert search.fitness_ == max(every.values())
    assert list(search.subset_) == list(np.flatnonzero(search.get_support())) == [3, 7]
    assert (np.diff(search.history_[0]) >= 0).all()


@pytest.mark.parametrize("name", SEARCHES)
def test_frequencies_count_subsets_of_distinct_pooled_features(name):
    X, y = rng().normal(size=(20, 60)), np.arange(20) % 2
    search = make(name, subset_size=4, pool=9, **SMALL).fit(X, y)
    pool = np.argsort(-np.abs(ttest_ind(X[y == 0], X[y == 1]).statistic))[:9]
    assert search.frequencies_.sum() == search.frequencies_[pool].sum() == 4
    assert (np.diff(search.frequencies_[search.order_]) <= 0).all()


@pytest.mark.parametrize("name", [*SEARCHES, "pso-ga", "ga-soc", "mica-markers"])
@pytest.mark.parametrize("y", [[0, 1], [0, 0, 0, 1], list(range(20)) * 2])
def test_one_feature_and_tiny_classes(name, y):
    settings = {} if name == "mica-markers" else SMALL
    assert 0 <= make(name, **settings).fit(rng().normal(size=(len(y), 1)), y).fitness_ <= 1


def test_ga_knn_stops_at_its_target():
    search = make("ga-knn", subset_size=2, target=0.7, n_runs=3).fit(*pair_study())
    for history in search.history_:
        assert history[-1] >= 0.7 > history[:-1].max(initial=0)


def test_mutation_swaps_exactly_the_lost_features():
    subsets = top(rng().random((50, 12)), 4)
    lost = top(rng(1).random((50, 12)) + subsets, 2)
    mutants = mutate(subsets, lost, rng(2))
    np.testing.assert_array_equal(mutants & subsets, subsets & ~lost)
    assert (mutants.sum(axis=1) == 4).all()


def test_ants_draw_in_proportion_to_the_weights():
    counts = send_ants(np.log([1, 2, 7]), 5000, 1, rng()).sum(axis=0)
    assert chisquare(counts, [500, 1000, 3500]).pvalue > 0.01


def test_ants_without_pheromone_or_guide_draw_uniformly(monkeypatch):
    drawn = []
    monkeypatch.setattr(
        "msclassify.core.selection.ant_colony.send_ants",
        lambda *arguments: drawn.append(send_ants(*arguments)) or drawn[-1],
    )
    make("aco-svm", alpha=0, beta=0, subset_size=1, population=200, n_runs=1).fit(*pair_study())
    assert chisquare(np.vstack(drawn).sum(axis=0)).pvalue > 0.01


def test_an_easy_class_does_not_fill_the_pool():
    y, X = np.arange(60) % 3, rng().normal(size=(60, 20))
    X[y == 0, :10] += 9
    X[y == 1, 15] += 3
    assert 15 in t_order(Training(X, y, np.arange(3)))[:3]


@pytest.mark.parametrize(("n_runs", "total"), [(1, 4), (3, 3)])
def test_progress_counts_runs_or_else_generations(n_runs, total):
    totals = []

    class Listener:
        def track(self, items, label, total):
            totals.append(total)
            return iter(items)

    with progress.listening(Listener()):
        make("pso-svm", **{**SMALL, "n_runs": n_runs}).fit(*pair_study())
    assert totals == [total]


@pytest.mark.parametrize("setting", [{"n_runs": 0}, {"pool": 2.5}, {"evaporation": 1}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        make("aco-svm", **setting).fit(*pair_study())
