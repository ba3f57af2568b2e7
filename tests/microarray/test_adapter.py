import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose

from msclassify.config.microarray import Microarray
from msclassify.errors import InputError
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.microarray import fit_adapter
from msclassify.store.records import read_record, write_record

_rng = np.random.default_rng(0)
CHANGES = _rng.normal(0, 0.8, (30, 400))
LOGGED = _rng.normal(7, 2, 400) + CHANGES
RAW = 2**LOGGED
NOISY = RAW + _rng.normal(0, 50, RAW.shape)
NORMALIZATIONS = ["none", "median", "standardize", "quantile"]


@pytest.mark.parametrize(
    ("X", "peaks", "logs"),
    [
        (RAW, False, True),
        (NOISY, False, True),
        (NOISY * 1e-6, False, True),
        (RAW / 300, False, True),
        (2**CHANGES, False, True),
        (np.where(RAW > 200, RAW / 200, 0), True, True),
        (LOGGED, False, False),
        (LOGGED + 18, True, False),
        (LOGGED * np.log10(2), False, False),
        (np.log2(1 + np.where(RAW > 150, RAW, 0)), False, False),
        (CHANGES, False, False),
        (CHANGES * 1000, False, False),
        ((RAW - RAW.mean(axis=0)) / RAW.std(axis=0), False, False),
        (1.0 * (CHANGES > 0), True, False),
    ],
)
def test_logarithms_are_taken_of_intensities_and_ratios_only(X, peaks, logs):
    adapter = fit_adapter(X, peaks=peaks)
    assert adapter.log == logs
    assert adapter.log_base == 2 if logs else np.isnan(adapter.log_base)
    assert ("already logged" in " ".join(adapter.describe())) != logs


def test_raw_and_logged_values_give_the_same_features():
    assert_allclose(fit_adapter(RAW).apply(RAW), fit_adapter(LOGGED).apply(LOGGED), atol=1e-12)


def test_negative_values_keep_their_order_and_units_only_shift_the_result():
    adapter = fit_adapter(NOISY)
    values = adapter.apply(NOISY)
    assert (np.diff(values.ravel()[np.argsort(NOISY, axis=None)]) > 0).all()
    assert_allclose(values[NOISY > 3000], np.log2(NOISY[NOISY > 3000]), atol=1e-3)
    assert_allclose(fit_adapter(NOISY / 1024).apply(NOISY / 1024), values - 10, atol=1e-9)


def test_floor_ceiling_and_variation_filter():
    X = np.array([[-50, 90, 1000, 100], [200, 400, 4000, 550], [20000, 100, 1000, 300]])
    settings = Microarray(floor=100, ceiling=16000, min_fold=5, min_difference=500)
    adapter = fit_adapter(X, settings)
    assert_allclose(adapter.apply(X), np.log2([[100], [200], [16000]]))
    assert "varying too little: 3; 1 remain" in adapter.describe()[-1]
    assert list(fit_adapter(X, Microarray(log=False, most_variable=2)).kept) == [0, 2]


def test_missing_values_come_from_the_training_rows():
    X = np.array([[100, nan, 5], [400, nan, 5], [1600, 8, 5], [nan, nan, 5]])
    new = np.array([[nan, 1, 1], [np.inf, 1, 1], [2, 1, 1]])
    assert_allclose(fit_adapter(X).apply(new), np.log2([[400], [400], [2.5]]))
    undetected = fit_adapter(X, peaks=True).apply(np.full((1, 3), nan))
    assert_allclose(undetected, np.log2([[50, 4]]))


def test_a_finished_table_is_only_imputed():
    X = np.array([[1000, 3, nan], [nan, 3, nan], [3000, 3, 0]])
    adapter = fit_adapter(X, peaks=True, finished=True)
    assert adapter.apply(X).tolist() == [[1000, 3, 0], [2000, 3, 0], [3000, 3, 0]]


def test_quantile_normalization_by_hand():
    X = np.array([[5, 2, 3], [4, 1, 6.0]])  # sorted means: 1.5, 3.5, 5.5
    adapter = fit_adapter(X, Microarray(normalize="quantile"))
    assert adapter.rescale(X).tolist() == [[5.5, 1.5, 3.5], [3.5, 1.5, 5.5]]
    new = np.array([[7, 7, 0], [9, nan, 8]])
    np.testing.assert_equal(adapter.rescale(new), [[4.5, 4.5, 1.5], [5.5, nan, 1.5]])


@pytest.mark.parametrize("normalize", NORMALIZATIONS[1:])
def test_normalization_removes_the_brightness_of_an_array(normalize):
    for X, brighter in [(RAW, RAW * 3), (LOGGED, LOGGED + 3)]:
        adapter = fit_adapter(X, Microarray(normalize=normalize))
        assert adapter.needs_all
        assert_allclose(adapter.apply(brighter), adapter.apply(X), atol=1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [RAW, NOISY, LOGGED])
@pytest.mark.parametrize("normalize", NORMALIZATIONS)
def test_rows_are_independent_and_finite_and_the_adapter_can_be_stored(tmp_path, X, normalize):
    X = np.where(CHANGES > 1.5, nan, X)
    X[[0, -1]], X[-2], X[-3], X[:, 0] = nan, 0, -1e6, nan
    before = X.copy()
    adapter = fit_adapter(X[:20], Microarray(normalize=normalize))
    with create_hdf5(tmp_path / "a.h5") as file:
        write_record(file, "adapter", adapter)
        stored = read_record(file["adapter"])
    together = adapter.apply(X)
    assert np.isfinite(together).all()
    np.testing.assert_equal(np.vstack([stored.apply(row[None]) for row in X]), together)
    np.testing.assert_equal(X, before)


def test_by_default_a_panel_needs_no_other_feature():
    adapter, panel = fit_adapter(NOISY), np.full(NOISY.shape, nan)
    panel[:, :3] = NOISY[:, :3]
    assert not adapter.needs_all
    np.testing.assert_equal(adapter.apply(panel)[:, :3], adapter.apply(NOISY)[:, :3])


def test_hopeless_input_and_settings_are_named():
    for X, settings, message in [
        (np.ones((3, 2)), {}, "no feature is left"),
        (np.full((3, 2), nan), {}, "no values"),
        (-RAW, {"log": True}, "no value is positive"),
        (RAW, {"floor": 5, "ceiling": 1}, "floor must be below ceiling"),
        (RAW, {"normalize": "rma"}, "should be 'none', "),
    ]:
        with pytest.raises(InputError, match=message):
            fit_adapter(X, Microarray().updated(settings))
