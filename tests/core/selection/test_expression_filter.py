import numpy as np
from scipy.stats import zscore

from msclassify.core.catalogue import make
from msclassify.core.selection.expression_filter import histogram_entropy

Y = np.arange(20) % 2


def test_entropy_by_hand():
    X = np.column_stack([np.arange(20.0), Y, np.ones(20)])
    np.testing.assert_allclose(histogram_entropy(X), [np.log2(10), 1, 0])


def test_each_measure_drops_its_lowest_tenth():
    X = np.tile(100 + np.arange(20.0)[:, None], 10)
    X[:, 1] -= 90  # Level.
    X[:, 3] = np.linspace(100, 118.9, 20) + np.r_[0, np.repeat([-0.9, 0.9], 9), 0]  # Range.
    X[:, 5] = np.r_[100, np.linspace(107, 113, 18), 120]  # SD.
    X[:, 7] = 100 + 20 * Y  # Entropy.
    support = make("expression-filter").fit(X, Y).get_support()
    assert list(np.flatnonzero(~support)) == [1, 3, 5, 7]


def test_rounding_error_in_z_scores_and_the_labels_decide_nothing():
    X = np.tile(np.arange(20.0)[:, None], 50) * np.linspace(1, 9, 50)
    X[-1] *= 1.013
    assert make("expression-filter").fit(zscore(X), Y).get_support().all()
    first, second = (make("expression-filter").fit(X, y).ranking_ for y in (Y, np.sort(Y)))
    np.testing.assert_array_equal(first, second)
