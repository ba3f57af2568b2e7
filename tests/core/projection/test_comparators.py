import numpy as np
import pytest
from scipy.optimize import nnls
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA, KernelPCA
from sklearn.svm import SVC

from msclassify.core.catalogue import make

PROJECTIONS = ["mica", "pca", "kernel-pca", "ica", "kernel-ica", "nmf", "pls"]


def noise(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def assert_equal_up_to_sign(actual, expected):
    np.testing.assert_allclose(actual * np.sign(actual[0] * expected[0]), expected, atol=1e-6)


@pytest.mark.parametrize("p", [6, 80])
def test_pca_agrees_with_scikit_learn(p):
    X, new = noise(20, p) + 5, noise(4, p, seed=1)
    ours, theirs = make("pca", n_components=4).fit(X), PCA(4).fit(X)
    assert_equal_up_to_sign(ours.transform(new), theirs.transform(new))
    np.testing.assert_allclose(ours.explained_variance_, theirs.explained_variance_)


@pytest.mark.parametrize(("name", "kernel"), [("pca", "linear"), ("kernel-pca", "rbf")])
def test_full_rank_components_leave_the_svm_as_it_was(name, kernel):
    X, new, y = noise(20, 80), noise(6, 80, seed=1), np.arange(20) % 2
    ours = make(f"{name}+svm", n_components=None).fit(X, y)
    theirs = SVC(kernel=kernel, gamma=1 / X.var(axis=0).sum(), tol=1e-9).fit(X, y)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-4
    )


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_kernel_pca_agrees_with_scikit_learn(kernel):
    X, new = noise(25, 5), noise(4, 5, seed=1)
    settings = {"n_components": 3, "kernel": kernel, "gamma": 0.2}
    ours, theirs = make("kernel-pca", **settings).fit(X), KernelPCA(**settings).fit(X)
    assert_equal_up_to_sign(ours.transform(new), theirs.transform(new))


def test_ica_recovers_planted_profiles():
    profiles = np.random.default_rng(0).laplace(size=(3, 2000))
    found = make("ica").fit(noise(10, 3) @ profiles).components_
    assert (np.abs(np.corrcoef(profiles, found)[:3, 3:]).max(axis=1) > 0.99).all()


def test_kernel_ica_with_a_linear_kernel_recovers_planted_sources():
    sources = np.random.default_rng(0).uniform(size=(300, 2))
    found = make("kernel-ica", kernel="linear").fit_transform(sources @ noise(2, 5))
    assert (np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1) > 0.99).all()


@pytest.mark.parametrize("k", [2, 3])
def test_pls_agrees_with_scikit_learn(k):
    y = np.arange(24) % k
    X, new = noise(24, 60) + y[:, None] * np.linspace(0, 1, 60), noise(9, 60, seed=1)
    theirs = PLSRegression(3, scale=False, tol=1e-20, max_iter=5000).fit(X, np.eye(k)[y])
    scores, expected = make("pls").fit(X, y).transform(new), theirs.transform(new)
    np.testing.assert_allclose(np.abs(scores), np.abs(expected), atol=1e-6)
    np.testing.assert_allclose(
        make("pls-da").fit(X, y).form_.scores(new), theirs.predict(new), atol=1e-6
    )


def test_nmf_amounts_are_the_non_negative_least_squares_solution():
    X, new = np.abs(noise(30, 40)), np.abs(noise(20, 40, seed=1)) ** 3
    nmf = make("nmf").fit(X)
    expected = [nnls(nmf.components_.T, row)[0] for row in new]
    assert (nmf.components_ >= 0).all()
    np.testing.assert_allclose(nmf.transform(new), expected, atol=1e-6)


def test_nmf_ignores_the_unit_and_how_far_below_zero_logs_lie():
    X = noise(30, 40)
    expected = make("nmf").fit_transform(X)
    np.testing.assert_allclose(make("nmf").fit_transform(1000 * (X - 7)), expected, atol=1e-6)


@pytest.mark.parametrize("name", PROJECTIONS)
@pytest.mark.parametrize(
    "X", [np.zeros((6, 3)), np.full((6, 150), 0.1), noise(2, 1), noise(2, 150)]
)
def test_data_of_little_or_no_rank_gives_finite_coordinates(name, X):
    coordinates = make(name).fit(X, np.arange(len(X)) % 2).transform(X + 1)
    assert coordinates.shape[1] >= 1
    assert np.abs(coordinates).max() < 1e6


@pytest.mark.parametrize("chain", ["pca+lda", "pls+logistic", "ica+lda", "nmf+lda", "q5"])
def test_defaults_hold_up_with_as_many_features_as_rows(chain):
    y = np.arange(460) % 2
    X = noise(460, 60) + 4 * y[:, None] * np.resize([1, -1], 60) / np.sqrt(60)  # 98% at best.
    assert make(chain).fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.85


def test_a_dominant_class_does_not_swallow_the_other_after_mica():
    y = (np.arange(240) % 4 == 0).astype(int)
    X = 0.3 * (noise(240, 600) + y[:, None] * np.sin(np.arange(600) / 20) / 2)
    assert make("mica+svm", max_steps=1).fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.95
