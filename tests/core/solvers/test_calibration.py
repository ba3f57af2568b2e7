import numpy as np
import pytest
from scipy.special import expit

from msclassify.core.forms.rule import softmax
from msclassify.core.solvers.calibration import calibrate, threshold_for
from msclassify.validation.design import StudyDesign


def probability(score, y, at):
    (calibration,), _ = calibrate(
        np.column_stack([0 * score, score])[None], y, StudyDesign.of(y).weights(False)
    )
    return softmax(calibration.logits(np.column_stack([0 * at, at])))[:, 1]


def test_gaussian_scores_get_their_posterior_under_equal_priors():
    y, at = (np.arange(8000) % 4 == 0).astype(int), np.linspace(-1.5, 1.5, 7)
    score = np.random.default_rng(0).normal(y - 0.5)
    np.testing.assert_allclose(probability(30 * score - 5, y, 30 * at - 5), expit(at), atol=0.03)


def test_scores_that_point_the_wrong_way_are_not_turned_round():
    y = np.arange(40) % 2
    low, high = probability(-1.0 * y, y, np.array([-1.0, 0.0]))
    assert 0.49 < low < high < 0.51


def test_one_wild_score_does_not_flatten_the_rest():
    y = np.arange(100) % 2
    score = 2.0 * y - 1
    score[0] = 1e4
    assert probability(score, y, np.array([1.0]))[0] > 0.7


def test_threshold_gives_the_rate_on_new_members():
    rng, everyone = np.random.default_rng(0), np.ones(24, dtype=bool)
    cuts = [threshold_for(rng.random(24), everyone, np.ones(24), 0.9) for _ in range(2000)]
    assert np.mean(cuts) == pytest.approx(0.1, abs=0.005)
