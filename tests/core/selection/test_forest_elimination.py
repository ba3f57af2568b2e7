import numpy as np

from msclassify import make


def test_finds_two_features_that_matter_only_together():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 10))
    fitted = make("forest-elimination", n_trees=40).fit(X, X[:, 3] * X[:, 6] > 0)
    assert fitted.sizes_.tolist() == [10, 8, 7, 6, 5, 4, 3, 2]
    assert fitted.get_support(indices=True).tolist() == [3, 6]


def test_importance_is_the_accuracy_lost_to_shuffling():
    y = np.arange(100) % 2
    fitted = make("forest-elimination", n_features=1, n_trees=60).fit(np.c_[y, np.ones(100)], y)
    np.testing.assert_allclose(fitted.scores_, [0.5, 0], atol=0.04)


def test_out_of_bag_subjects_have_no_replicate_in_the_bag():
    subjects = np.arange(40).repeat(5)
    X, y = np.random.default_rng(0).normal(size=(40, 3))[subjects], subjects % 2
    selector = make("forest-elimination", n_trees=30)
    assert selector.fit(X, y).oob_errors_[0] < 0.05
    assert selector.fit(X, y, groups=subjects).oob_errors_[0] > 0.3
