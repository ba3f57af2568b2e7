import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from msclassify.core.selection.fitness import Fitness, neighbour_judge, network_judge, svm_judge
from msclassify.estimator import Training

FIRST_TWO = np.array([True, True, False])


def rng():
    return np.random.default_rng(0)


def study(n=60, k=2, shift=1.5):
    y = np.arange(n) % k
    return Training(rng().normal(size=(n, 3)) + shift * np.eye(k, 3)[y], y, np.arange(k))


def test_a_subset_is_judged_once_and_cost_only_settles_ties():
    asked = []
    fitness = Fitness(lambda s: asked.append(s) or 0.5 + 0.001 * s[2], np.array([1.0, 2.0, 900.0]))
    merits = fitness.merits(np.eye(3, dtype=bool)[[0, 1, 2, 0]])
    assert len(asked) == 3
    assert merits[2] > merits[0] == merits[3] > merits[1]


@pytest.mark.parametrize(("k", "shift"), [(2, 1.5), (3, 3)])
def test_svm_fitness_is_that_of_scikit_learn_on_the_same_folds(k, shift):
    data = study(k=k, shift=shift)
    folds = list(data.splits(5, rng()))
    called = cross_val_predict(SVC(kernel="linear"), data.X[:, :2], data.y, cv=folds)
    assert 0.6 < svm_judge(data, 5, rng())(FIRST_TWO) == (called == data.y).mean() < 1


def test_neighbour_fitness_needs_all_three_to_agree():
    data = study()
    nearest = np.argsort(cdist(data.X[:, :2], data.X[:, :2]))[:, 1:4]
    expected = (data.y[nearest] == data.y[:, None]).all(axis=1).mean()
    assert 0 < neighbour_judge(data, 3)(FIRST_TWO) == expected < 1


def test_network_fitness_sees_what_no_line_separates():
    X = rng().normal(size=(150, 3))
    data = Training(X, (np.abs(X[:, 0]) > 0.67).astype(int), np.arange(2))
    judge = network_judge(data, 3, 4, rng())
    assert judge(FIRST_TWO) > 0.8 > svm_judge(data, 3, rng())(FIRST_TWO)
    assert judge(~FIRST_TWO) < 0.65


@pytest.mark.parametrize(
    "make_judge",
    [
        lambda data: neighbour_judge(data, 3),
        lambda data: svm_judge(data, 5, rng()),
        lambda data: network_judge(data, 5, 4, rng()),
    ],
)
def test_replicates_of_noise_do_not_vouch_for_each_other(make_judge):
    subject = np.repeat(np.arange(30), 4)
    X, everything = rng().normal(size=(30, 40))[subject], np.ones(40, dtype=bool)
    assert make_judge(Training(X, subject % 2, np.arange(2)))(everything) > 0.9
    assert make_judge(Training(X, subject % 2, np.arange(2), subject))(everything) < 0.7
