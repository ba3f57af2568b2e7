"""Gaps, gain and units in tables of peaks."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import msclassify as ms
from msclassify.microarray import fit_adapter

QUICK = {"method": "roc+lda", "repeats": 1, "permutations": 0, "jobs": 1, "max_panel": 5}
BY_MZ = [f"mz_{2000 + 50 * k}.5" for k in range(60)]
BY_NUMBER = [f"p{k}" for k in range(60)]
LEVELS = np.random.default_rng(0).normal(10, 1.5, 60)


def draw(n, seed, names=BY_MZ, gain_sd=0.0):
    """Four markers that all rise in cases, so that a higher gain looks like disease."""
    rng, case = np.random.default_rng(seed), np.arange(n) % 2 == 1
    logs = LEVELS + rng.normal(0, 0.5, (n, 60)) + rng.normal(0, gain_sd, (n, 1))
    logs[case, :4] += 0.8
    frame = pd.DataFrame(2**logs, [f"s{seed}_{k}" for k in range(n)], names)
    return frame, np.where(case, "case", "control")


def trained(frame, labels):
    return ms.discover(frame, samples=labels, **QUICK).model


@pytest.mark.parametrize("names", [BY_MZ, BY_NUMBER])
@pytest.mark.parametrize("gain_sd", [0, 0.35])
def test_another_gain_or_unit_gives_the_same_calls(names, gain_sd):
    model, (new, labels) = trained(*draw(60, 1, names, gain_sd)), draw(200, 2, names, gain_sd)
    calls = model.predict(new)["prediction"]
    assert np.mean(calls == labels) > 0.85
    for factor in (2, 0.5, 1000):
        assert np.mean(model.predict(new * factor)["prediction"] == calls) > 0.95
    assert model.predict(np.log2(new))["status"].str.contains("units").all()


def normalized(n, seed):
    """With no gain at all. But half of the peaks rise and fall together."""
    rng, case = np.random.default_rng(seed), np.arange(n) % 2 == 1
    logs = LEVELS + rng.normal(0, 0.2, (n, 60))
    logs[:, 30:] += rng.normal(0, 0.3, (n, 1))
    logs[case, :4] += 0.4
    frame = pd.DataFrame(2**logs, [f"s{seed}_{k}" for k in range(n)], BY_MZ)
    return frame, np.where(case, "case", "control")


def test_peaks_that_rise_together_are_no_gain_and_a_doubled_table_is_the_same():
    (frame, labels), new = normalized(100, 1), normalized(200, 2)[0]
    gain = fit_adapter(frame.to_numpy(), peaks=True).gain
    assert gain.of(new.to_numpy()).std() < 0.6 * replace(gain, shape=None).of(new.to_numpy()).std()
    model = trained(frame, labels)
    pd.testing.assert_frame_equal(model.predict(2 * new), model.predict(new))


def test_a_real_gain_is_taken_out_whole():
    assert fit_adapter(draw(100, 1, gain_sd=0.35)[0].to_numpy(), peaks=True).gain.shape is None


def test_a_logged_peak_table_withstands_gain_but_not_raw_values():
    frame, labels = draw(60, 1)
    model, new = trained(np.log2(frame), labels), draw(50, 2)[0]
    pd.testing.assert_frame_equal(model.predict(np.log2(new) + 1), model.predict(np.log2(new)))
    assert model.predict(new)["prediction"].isna().all()


@pytest.mark.parametrize(("gain_sd", "least_called"), [(0, 1), (0.25, 0.6)])
def test_a_table_cut_to_the_panel_gets_the_same_calls_or_none(gain_sd, least_called):
    model, new = trained(*draw(60, 1, gain_sd=gain_sd)), draw(200, 2, gain_sd=gain_sd)[0]
    whole, cut = model.predict(new), model.predict(new[list(model.panel)])
    called = cut["status"] == "ok"
    assert called.mean() >= least_called
    assert np.mean(cut["prediction"][called] == whole["prediction"][called]) > 0.93
    assert model.predict(2 * new[list(model.panel)])["status"].str.contains("level differs").all()


@pytest.mark.parametrize("names", [BY_MZ, BY_NUMBER])
@pytest.mark.parametrize("case_share", [0.5, 0.1])
def test_a_marker_that_controls_lack_works_with_gaps_as_with_zeros(names, case_share):
    rng, case = np.random.default_rng(3), np.arange(200) < 200 * case_share
    X = 2 ** (LEVELS + rng.normal(0, 0.5, (200, 60)))
    X[rng.random(200) > np.where(case, 0.9, 0.02), 7] = np.nan
    adapter = fit_adapter(X, peaks=names is BY_MZ)
    marker = adapter.apply(X)[:, list(adapter.kept).index(7)]
    assert roc_auc_score(case, marker) > roc_auc_score(case, np.nan_to_num(X[:, 7])) - 0.01
    as_zeros = adapter.apply(np.nan_to_num(X))
    np.testing.assert_array_equal(as_zeros, adapter.apply(X))


def test_gaps_are_low_under_a_detection_limit_and_not_when_lost_at_random():
    X = draw(60, 4)[0].to_numpy()
    assert fit_adapter(np.where(X < 200, np.nan, X)).low.all()
    lost = np.random.default_rng(5).random(X.shape) < 0.08
    assert fit_adapter(np.where(lost, np.nan, X)).low.mean() < 0.05


def test_a_stored_model_predicts_as_it_did(assert_calls_as_stored):
    frozen = Path(__file__).parents[1] / "store" / "version2"
    calls = ms.load_model(frozen / "peak_table_model.h5").predict(frozen / "peak_table.csv")
    assert_calls_as_stored(calls, frozen / "peak_table_calls.csv", 1e-6)
