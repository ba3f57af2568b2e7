import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import ndtr

import msclassify as ms
from msclassify.core.forms.linear import Linear
from msclassify.core.forms.rule import Calibration, Rule
from msclassify.validation import bounds
from msclassify.validation.design import StudyDesign
from msclassify.validation.error_estimators import (
    bias_corrected_error,
    bolstered_error,
    error_632_plus,
)
from msclassify.validation.intervals import wilson

Y = np.arange(50) % 2


def on_noise(estimator, studies, features=5000, method="ttest+dlda", **options):
    options = {"jobs": 1, "repeats": 2, "bootstraps": 12, "max_panel": 8, **options}
    noise = (np.random.default_rng(seed).normal(size=(50, features)) for seed in range(studies))
    return np.mean([ms.estimate_error(X, Y, method, estimator, **options) for X in noise])


@pytest.mark.parametrize(
    ("estimator", "studies"),
    [
        ("hold-out", 30),
        ("repeated-hold-out", 15),
        ("k-fold", 6),
        ("leave-one-out", 8),
        ("632+", 6),
        ("bias-corrected", 6),
    ],
)
def test_headline_estimators_are_at_chance_on_noise(estimator, studies):
    assert 0.41 < on_noise(estimator, studies) < 0.62


@pytest.mark.parametrize("estimator", ["resubstitution", "bolstered", "632"])
def test_the_others_are_fooled_by_selection(estimator):
    assert on_noise(estimator, 4, parameters={"ttest": {"n_features": 20}}) < 0.36


def test_632_on_one_nearest_neighbour():
    options = {"features": 5, "method": "knn", "parameters": {"knn": {"n_neighbors": 1}}}
    assert on_noise("632", 12, **options) == pytest.approx(0.316, abs=0.03)
    assert on_noise("632+", 12, **options) == pytest.approx(0.5, abs=0.05)
    assert error_632_plus(0.1, 0.3, 0.5) == pytest.approx(0.1 + 0.2 * 0.632 / (1 - 0.368 * 0.5))


def test_bias_correction_undoes_picking_the_best_of_100():
    rng = np.random.default_rng(0)
    studies = rng.integers(2, size=(8, 50, 100)).astype(float)
    assert studies.mean(axis=1).min(axis=1).mean() < 0.36
    assert np.mean(
        [bias_corrected_error(wrong, StudyDesign.of(Y), rng) for wrong in studies]
    ) == pytest.approx(0.5, abs=0.04)


def test_bolstering_a_linear_rule_matches_the_closed_form():
    rng, w = np.random.default_rng(0), np.array([1.0, 0.5])
    X = rng.normal(Y[:, None] - 0.5, size=(50, 2))
    X /= X.std(axis=0)
    rule = Rule(Linear.binary(w, 0), Calibration(1, 1, np.zeros(2)), np.ones(2) / 2, np.zeros(2))
    sigma = np.array([np.sort(cdist(X[r == Y], X[r == Y]))[:, 1].mean() / 1.1774 for r in (0, 1)])
    exact = ndtr(-(2 * Y - 1) * (X @ w) / np.linalg.norm(w) / sigma[Y]).mean()
    assert bolstered_error(rule, X, StudyDesign.of(Y), np.arange(2), rng) == pytest.approx(
        exact, abs=0.01
    )
    twins = np.tile(X, (2, 1))  # nearest neighbours at distance zero: plain resubstitution
    assert bolstered_error(
        rule, twins, StudyDesign.of(np.tile(Y, 2)), np.arange(2), rng
    ) == pytest.approx(np.mean((X @ w > 0) != Y))


def test_bounds_give_the_worked_values():
    assert bounds.rms_hold_out(25) == pytest.approx(0.1)
    assert bounds.rms_resubstitution(600, 4) == pytest.approx(0.2)
    assert bounds.rms_leave_one_out_knn(175, 1) == pytest.approx(0.2)
    assert bounds.rms_leave_one_out_histogram(50) == pytest.approx((0.228, 0.740), abs=1e-3)
    assert bounds.rms_leave_one_out_histogram(100) == pytest.approx((0.192, 0.610), abs=1e-3)
    assert bounds.design_cost(5000, 100) == pytest.approx(1.170, abs=1e-3)


@pytest.mark.parametrize("error", [0, 0.1, 0.5])
def test_subjects_needed_is_the_least_that_reaches_the_precision(error):
    n = bounds.subjects_needed(error, 0.05)
    enough, short = (wilson(error, size) for size in (n, n - 1))
    assert enough["high"] - enough["low"] <= 0.1 < short["high"] - short["low"]


def test_designed_error_peaks_while_the_bayes_error_falls():
    bayes, designed = bounds.peaking(10, 1000)
    assert (np.diff(bayes) < 0).all()
    assert 3 < designed.argmin() < 200
    assert designed[-1] > designed.min() + 0.05
