import numpy as np
import pytest
from sklearn.feature_selection import f_classif

from msclassify import make
from msclassify.core.selection.korn import korn_adjusted
from msclassify.core.solvers.permuted import shuffled_labels


@pytest.mark.parametrize("k", [2, 3])
@pytest.mark.parametrize(("count", "share"), [(0, None), (2, None), (0, 0.25)])
def test_equals_the_definition_on_p_values(k, count, share):
    rng = np.random.default_rng(0)
    y = np.arange(18) % k
    X = rng.normal(size=(18, 25)) + np.outer(y, rng.normal(size=25))
    permutations = np.vstack([y, rng.permuted(np.tile(y, (40, 1)), axis=1)])
    p = f_classif(X, y)[1]
    null = np.sort([f_classif(X, labels)[1] for labels in permutations])
    expected, highest = np.empty(25), 0
    for i, j in enumerate(np.argsort(p), start=1):
        u = count if share is None else int(share * i)
        if i > u and (share is None or u == int(share * (i - 1))):
            highest = max(highest, (1 + (null[:, u] <= p[j]).sum()) / 42)
        expected[j] = highest
    np.testing.assert_allclose(korn_adjusted(X, y, permutations, count, share), expected)


def test_replicates_are_not_taken_for_evidence():
    subjects = np.arange(16).repeat(6)
    X, y = np.random.default_rng(0).normal(size=(16, 100))[subjects], subjects % 2
    X[:, 7] += 6 * y
    korn = make("korn", n_permutations=199)
    assert korn.fit(X, y).get_support().sum() > 5
    assert korn.fit(X, y, groups=subjects).get_support(indices=True).tolist() == [7]


def test_labels_move_between_subjects_or_within_one_of_several_classes():
    y, groups = np.array([0, 0, 1, 0, 1]), np.array([5, 5, 7, 9, 9])
    labellings = shuffled_labels(y, groups, 100, np.random.default_rng(0))
    assert np.unique(labellings, axis=0).tolist() == [
        [0, 0, 1, 0, 1],
        [0, 0, 1, 1, 0],
        [1, 1, 0, 0, 1],
        [1, 1, 0, 1, 0],
    ]
