import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline

from msclassify.core.catalogue import make


def classes(n, p, k, seed=0):
    y = np.arange(n) % k
    return np.random.default_rng(seed).normal(size=(n, p)) + 2 * np.eye(k, p)[y], y


def test_closeness_is_one_at_a_centroid_and_a_half_midway():
    X, y = classes(20, 100, 2)
    first, second = X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)
    closeness = make("q5").fit(X, y).closeness([first, (first + second) / 2, second])
    np.testing.assert_allclose(closeness, [[1, 1 / 16], [0.5, 0.5], [1 / 16, 1]])


def test_abstains_only_when_asked_and_below_the_threshold():
    X, y = np.array([[-1.1], [-0.9], [0.9], [1.1]]), [0, 0, 1, 1]
    rows = [[1.0], [0.3], [0.1], [5.0]]  # 2^-0.49 = 0.71 and 2^-0.81 = 0.57
    assert not make("q5").fit(X, y).abstains(rows).any()
    assert list(make("q5", threshold=0.63).fit(X, y).abstains(rows)) == [False, False, True, True]


def test_two_classes_are_called_as_by_pca_lda_and_the_nearest_centroid():
    X, y = classes(30, 60, 2)
    new = classes(200, 60, 2, seed=1)[0]
    peer = make_pipeline(PCA(28), LinearDiscriminantAnalysis(), NearestCentroid()).fit(X, y)
    np.testing.assert_array_equal(
        make("q5", n_components=None).fit(X, y).predict(new), peer.predict(new)
    )


def test_one_row_a_class_is_enough():
    X, y = classes(3, 10, 3)
    np.testing.assert_array_equal(make("q5").fit(X, y).predict(X), y)
