import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtri
from sklearn.metrics import roc_auc_score

from msclassify.validation.auc import auc, auc_difference, auc_estimate, auc_terms
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import headline


def scored(score):
    score = np.asarray(score, dtype=float)
    return HeldOut.once(np.column_stack([-score, score]), (score > 0).astype(int))


def test_delong_by_hand():
    area, terms = auc_terms(
        np.array([3, 5, 6, 1, 2, 4]), np.arange(6) < 3, np.ones(6), np.zeros(6, int)
    )
    assert area == pytest.approx(8 / 9)
    assert terms @ terms == pytest.approx(2 / 81)


@given(st.lists(st.integers(0, 4), min_size=6, max_size=30))
def test_ties_count_half(score):
    y = np.arange(len(score)) % 2
    assert auc(scored(score), StudyDesign.of(y)) == pytest.approx(roc_auc_score(y, score))


def test_several_classes_average_one_against_the_rest():
    probabilities, y = np.random.default_rng(0).dirichlet(np.ones(3), 40), np.arange(40) % 3
    held = HeldOut.once(probabilities, probabilities.argmax(axis=1))
    assert auc(held, StudyDesign.of(y)) == pytest.approx(
        roc_auc_score(y, probabilities, multi_class="ovr")
    )


def test_knowing_the_batch_earns_nothing():
    batch, y = np.repeat([0, 0, 1, 1], [17, 3, 3, 17]), np.repeat([0, 1, 0, 1], [17, 3, 3, 17])
    assert auc(scored(batch), StudyDesign.of(y)) == pytest.approx(0.85)
    assert auc(scored(batch), StudyDesign.of(y, batches=batch)) == pytest.approx(0.5)


def test_neither_repeats_nor_more_samples_of_a_subject_narrow_the_interval():
    y, sizes = np.arange(30) % 2, np.array([15, 15])
    score = np.random.default_rng(1).normal(y)
    once = auc_estimate(scored(score), StudyDesign.of(y), sizes)
    thrice, rows, turn = (
        scored(np.tile(score, 3)),
        np.tile(np.arange(30), 3),
        np.repeat(range(3), 30),
    )
    repeated = HeldOut(rows, turn, turn, thrice.probabilities, thrice.calls)
    assert auc_estimate(repeated, StudyDesign.of(y), sizes) == pytest.approx(once)
    assert auc_estimate(thrice, StudyDesign.of(y[rows], rows), sizes) == pytest.approx(once)


def test_a_perfect_score_has_an_interval():
    y = np.arange(20) % 2
    figure = auc_estimate(scored(y), StudyDesign.of(y), np.array([10, 10]))
    # By hand, 0.8 has the variance 0.16 (1 + 9 (0.2 / 1.2 + 0.8 / 1.8)) / 100, or (0.2 / 1.96)².
    assert figure == pytest.approx({"estimate": 1, "low": 0.8, "high": 1}, abs=1e-3)


def test_paired_difference_by_hand():
    # Placements differ by (1/3, 0, 0) among the cases and by (0, 0, 1/3) among the controls.
    y = [1, 1, 1, 0, 0, 0]
    difference = auc_difference(
        scored([5, 6, 7, 1, 2, 4]), scored([3, 5, 6, 1, 2, 4]), StudyDesign.of(y)
    )
    assert difference["estimate"] == pytest.approx(1 / 9)
    assert difference["p"] == pytest.approx(0.4795, abs=1e-4)


def test_one_mistake_promises_no_more_than_none():
    y, sizes = np.repeat([0, 1], 30), np.array([30, 30])
    perfect = np.arange(60.0)
    nearly = np.r_[perfect[:29], 30, 29, perfect[31:]]
    lows = [
        auc_estimate(scored(score), StudyDesign.of(y), sizes)["low"] for score in (nearly, perfect)
    ]
    assert lows[0] <= lows[1]


def test_a_nearly_perfect_area_has_an_interval_far_from_chance():
    y, fold = np.arange(60) % 2, np.arange(60) // 12
    # Each fold's model has its own scale, and just one pair is the wrong way round.
    score = y + 0.3 * fold + np.linspace(0, 0.1, 60)
    score[0] = score[1] + 1e-6
    held = HeldOut(np.arange(60), 0 * fold, fold, scored(score).probabilities, y)
    found = auc_estimate(held, StudyDesign.of(y), np.array([30.0, 30.0]))
    assert found["estimate"] == pytest.approx(179 / 180)
    assert 0.8 < found["low"] < 0.95


def test_leaving_one_out_triples_the_variance():
    y, score = np.arange(40) % 2, np.random.default_rng(0).normal(size=40)
    fixed, design, rows = scored(score), StudyDesign.of(y), np.arange(40)
    each = HeldOut(rows, 0 * rows, rows, fixed.probabilities, fixed.calls)
    thirds = auc_estimate(fixed, design, np.array([20, 20]) / 3)
    assert headline(each, design)["auc"] == pytest.approx(thirds, abs=0.02)
    assert headline(fixed, design)["auc"]["low"] > thirds["low"] + 0.05


@pytest.mark.parametrize(("n", "area"), [(10, 0.5), (10, 0.95), (30, 0.99), (100, 0.8)])
def test_a_fixed_score_has_its_true_area_within_the_interval(n, area):
    rng, y = np.random.default_rng(n), np.arange(2 * n) % 2
    design, shift = StudyDesign.of(y), 2**0.5 * ndtri(area)
    found = [
        auc_estimate(scored(rng.normal(size=2 * n) + shift * y), design, np.array([n, n]))
        for _ in range(300)
    ]
    assert np.mean([one["low"] <= area <= one["high"] for one in found]) > 0.92
