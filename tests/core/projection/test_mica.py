import numpy as np
import pytest
import pywt
from sklearn.svm import SVC

from msclassify.core.catalogue import make
from msclassify.core.projection.mica import condition_number, least_condition
from msclassify.core.projection.wavelet import Smoothing


def noise(n, p, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def meta_profile(train, rows, wavelet, threshold, depth):
    """The definition, by PyWavelets."""
    fitted, bands = (pywt.wavedec(X, wavelet, "symmetric", depth) for X in (train, rows))
    for j in range(1, threshold + 1):
        mean = fitted[-j].mean(axis=0)
        axis = np.linalg.svd(fitted[-j] - mean, full_matrices=False)[2][0]
        bands[-j] = mean + np.outer((bands[-j] - mean) @ axis, axis)
    return pywt.waverec(bands, wavelet, "symmetric")[:, : train.shape[1]]


def row_centred(X):
    return X - X.mean(axis=1, keepdims=True)


@pytest.mark.filterwarnings("ignore:Level value")
@pytest.mark.parametrize("wavelet", ["db8", "sym8", "coif4", "bior4.4", "haar"])
@pytest.mark.parametrize("p", [200, 237])
def test_smoothing_equals_a_twelve_level_decomposition(wavelet, p):
    train, new = noise(9, p) + np.arange(p), noise(4, p, seed=1)
    expected = meta_profile(train, new, wavelet, threshold=3, depth=12)
    np.testing.assert_allclose(Smoothing(train, wavelet, 3).apply(new), expected, atol=1e-7)


def test_level_zero_changes_nothing_and_is_ica():
    X = noise(8, 150)
    np.testing.assert_allclose(Smoothing(X, "db8", 0).apply(X), X, atol=1e-12)
    mica, ica = make("mica", level=0, max_steps=3), make("ica", max_steps=3)
    np.testing.assert_allclose(mica.fit_transform(X), ica.fit_transform(X), atol=1e-5)


@pytest.mark.parametrize("wavelet", ["db8", "bior4.4"])
def test_meta_samples_factor_the_meta_profile(wavelet):
    X, new = noise(12, 301) + np.sin(np.arange(301)), noise(5, 301, seed=1)
    mica = make("mica", wavelet=wavelet).fit(X)
    A, Z = mica.transform(X), mica.components_
    centred, unseen = (row_centred(meta_profile(X, rows, wavelet, 3, 3)) for rows in (X, new))
    np.testing.assert_allclose(Z @ Z.T, np.eye(12), atol=1e-9)
    np.testing.assert_allclose(A @ Z, centred, atol=1e-9)
    np.testing.assert_allclose(A @ A.T, centred @ centred.T, atol=1e-9)
    np.testing.assert_allclose(mica.transform(new), unseen @ Z.T, atol=1e-9)
    np.testing.assert_allclose(mica.transform(new[:1]), mica.transform(new)[:1], atol=1e-12)


def test_mica_svm_is_a_linear_svm_on_the_meta_profile():
    X, new, y = noise(20, 300) / 10, noise(6, 300, seed=1), np.arange(20) % 2
    centred, unseen = (row_centred(meta_profile(X, rows, "db8", 3, 3)) for rows in (X, new))
    expected = SVC(kernel="linear", tol=1e-9).fit(centred, y).decision_function(unseen)
    np.testing.assert_allclose(
        make("mica+svm").fit(X, y).decision_function(new), expected, atol=1e-4
    )


@pytest.mark.parametrize("level", [3, "condition"])
def test_fit_is_blind_to_the_labels(level):
    X = noise(10, 250)
    first, second = (make("mica", level=level).fit(X, y) for y in (np.arange(10) % 2, None))
    np.testing.assert_array_equal(first.transform(X), second.transform(X))


@pytest.mark.parametrize("level", [3, "cv"])
def test_accuracy_on_noise_is_at_chance(level):
    y = np.arange(430) % 2
    X = noise(430, 500)
    model = make("mica+svm", level=level, max_steps=2).fit(X[:30], y[:30])
    assert abs(model.score(X[30:], y[30:]) - 0.5) < 3 * 0.5 / np.sqrt(400)


def test_condition_number_follows_its_definition():
    profiles = noise(6, 200) + np.arange(6)[:, None]
    U, s, _ = np.linalg.svd(row_centred(profiles), full_matrices=False)
    assert condition_number(profiles) == pytest.approx(
        np.linalg.cond(np.diag(1 / s) @ U.T @ profiles)
    )
    assert condition_number(row_centred(profiles)) == pytest.approx(1)


def test_condition_ties_go_to_the_lowest_level_above_one():
    assert least_condition({1: 3.80, 2: 3.90, 3: 3.83, 4: 3.81}) == 3
    assert least_condition({1: 3.0, 2: 3.9}) == 1


def test_inner_folds_find_the_level_that_removes_noise_and_spares_the_signal():
    rng, y = np.random.default_rng(0), np.arange(40) % 2
    bands = pywt.wavedec(0.1 * noise(40, 512), "db8", level=3)
    for j in (1, 2):
        bands[-j] += 8 * rng.normal(size=bands[-j].shape)
    bands[-3][:, 20:40] += 2 * y[:, None]
    bands[-3][:, 45:65] += 3 * rng.normal(size=(40, 1))  # Level 3 would keep only this.
    assert make("mica", level="cv").fit(pywt.waverec(bands, "db8"), y).level_ == 2


@pytest.mark.parametrize(("p", "level"), [(29, 0), (30, 1), (119, 2), (120, 3)])
def test_level_is_lowered_to_what_the_features_allow(p, level):
    assert make("mica", max_steps=1).fit(noise(5, p)).level_ == level


@pytest.mark.parametrize("p", [1, 2, 5, 20])
@pytest.mark.parametrize("level", [3, "condition", "cv"])
def test_a_short_panel_whose_markers_rise_together_loses_nothing(p, level):
    y = np.arange(40) % 2
    X = noise(40, p) + 3 * y[:, None]
    A = make("mica", level=level).fit_transform(X, y)
    np.testing.assert_allclose(A @ A.T, X @ X.T, atol=1e-9)


@pytest.mark.parametrize(("key", "value"), [("level", -1), ("level", "best"), ("wavelet", "db0")])
def test_bad_settings_are_named(key, value):
    with pytest.raises(ValueError, match=key):
        make("mica", **{key: value}).fit(noise(5, 50))
