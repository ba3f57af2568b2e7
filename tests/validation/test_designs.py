"""Splits, permutations, days and replicates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msclassify.config.discovery import Discovery
from msclassify.validation.batches import decouple, merge_days
from msclassify.validation.design import StudyDesign
from msclassify.validation.permutation import can_reach_significance, permuted_labels
from msclassify.validation.replication import replication_differs
from msclassify.validation.splits import bootstrap_splits, outer_splits

# Subjects 0 to 5 give both classes; the others give two samples of one.
SUBJECT = np.repeat(np.arange(30), 2)
MIXED = StudyDesign.of(np.where(SUBJECT < 6, np.arange(60), SUBJECT) % 2, SUBJECT, SUBJECT // 2 % 3)


@pytest.mark.parametrize(
    "scheme",
    [
        "k-fold",
        "hold-out",
        "repeated-hold-out",
        "leave-one-out",
        "leave-one-batch-out",
        "bootstrap",
    ],
)
def test_no_subject_straddles_a_split(scheme):
    splits = (
        bootstrap_splits(MIXED, 10, 0)
        if scheme == "bootstrap"
        else outer_splits(MIXED, Discovery(validation=scheme))
    )
    assert len(splits) == {
        "k-fold": 50,
        "hold-out": 1,
        "leave-one-out": 30,
        "leave-one-batch-out": 3,
    }.get(scheme, 10)
    for split in splits:
        assert set(SUBJECT[split.train]).isdisjoint(SUBJECT[split.test])
        assert set(split.train) | set(split.test) == set(range(60))


@given(st.integers(0, 1000))
def test_labels_move_within_batches_and_within_pairs(seed):
    y = permuted_labels(MIXED, np.random.default_rng(seed))
    pairs = y.reshape(30, 2)
    assert (pairs[:6, 0] != pairs[:6, 1]).all()
    assert (pairs[6:, 0] == pairs[6:, 1]).all()
    np.testing.assert_array_equal(np.bincount(MIXED.batch, y), np.bincount(MIXED.batch, MIXED.y))


def test_every_label_can_move():
    rng = np.random.default_rng(0)
    shares = np.mean([permuted_labels(MIXED, rng) for _ in range(300)], axis=0)
    np.testing.assert_allclose(shares, 0.5, atol=0.12)


def test_relabellings_are_counted():
    assert can_reach_significance(StudyDesign.of([0, 0, 0, 1, 1, 1]))  # 20
    assert not can_reach_significance(
        StudyDesign.of([0, 0, 0, 1, 1, 1], batches=[0, 0, 1, 0, 1, 1])
    )  # 9


def test_pairs_split_by_batch_cannot_be_relabelled():
    y = np.arange(40) % 2
    assert not can_reach_significance(StudyDesign.of(y, np.arange(40) // 2, y))


def test_sparse_days_merge_unless_they_go_with_class():
    day, dates = np.arange(48) // 4, np.arange(12.0)
    mixed, apart = (StudyDesign.of(y % 2, batches=day) for y in (np.arange(48), day))
    np.testing.assert_array_equal(merge_days(mixed, dates), day // 2)
    np.testing.assert_array_equal(merge_days(apart, dates), day)


def test_days_merge_by_the_gaps_between_them():
    day = np.arange(24) // 4
    merged = merge_days(
        StudyDesign.of(np.arange(24) % 2, batches=day), np.array([0, 300, 307, 600, 607, 608.0])
    )
    assert list(merged[::4]) == [0, 1, 1, 2, 2, 2]


def test_decoupling_keeps_the_class_effect_and_unties_the_batch_effect():
    batch, y = np.repeat([0, 0, 1, 1], [17, 3, 3, 17]), np.repeat([0, 1, 0, 1], [17, 3, 3, 17])
    X = decouple(
        np.column_stack([2.0 * y + 3 * batch, 5.0 * batch]),
        StudyDesign.of(y, batches=batch),
        np.random.default_rng(0),
    )
    np.testing.assert_allclose(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0), [2, 0], atol=1e-9)
    assert X[:, 1].std() == pytest.approx(2.5)


def test_replication_differs_only_where_the_counts_go_with_class():
    y = np.repeat([0, 1], 20)
    assert replication_differs(np.repeat(np.arange(40), [1] + [2] * 19 + [5] * 20), y)
    assert not replication_differs(np.repeat(np.arange(40), [1, 3] * 20), y)
